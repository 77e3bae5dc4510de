//! The walks that a [`Validator`](crate::layout::Validator) makes over the user's entries.

use serde_json::Value;

/// Fails on the first server of a map in which `fault` finds something, and names it.
pub fn each_server(servers: &Value, fault: fn(&Value) -> Option<&'static str>) -> Result<(), String> {
    let mut servers = servers.as_object().into_iter().flatten();
    servers
        .try_for_each(|(name, entry)| fault(entry).map_or(Ok(()), |fault| Err(format!("the server `{name}` {fault}"))))
}

/// Fails on the first handler in `{"<event>": [{"hooks": [handler]}]}` in which `fault` finds something.
pub fn each_handler(events: &Value, fault: fn(&Value) -> Option<&'static str>) -> Result<(), String> {
    events.as_object().into_iter().flatten().try_for_each(|(event, groups)| {
        let handlers = groups.as_array().into_iter().flatten().filter_map(|group| group["hooks"].as_array());
        handlers.flatten().find_map(fault).map_or(Ok(()), |fault| Err(format!("a {event} hook {fault}")))
    })
}

/// The fault of a server that is neither local nor remote.
pub fn lacks_target(entry: &Value) -> Option<&'static str> {
    (!entry["command"].is_string() && !entry["url"].is_string()).then_some("has neither `command` nor `url`")
}
