//! What is lost when a handler runs in a harness, as far as that is known at install.

use tackroom_core::{
    plugin::Hook,
    protocol::{Can, Event, Protocol},
};

use crate::{
    events,
    handler::Handler,
    matcher::{Matcher, synonym},
};

/// Why `hook` cannot run under `protocol`, or else short notes on what is lost there.
pub fn support(hook: &Hook, protocol: &Protocol) -> Result<Vec<String>, String> {
    let carrier = protocol.carrier(&hook.event).ok_or_else(|| format!("it has no {} event", hook.event))?;
    let handler = Handler::new(hook)?;
    let matcher = match events::matched_field(&hook.event) {
        Some(_) => Matcher::new(hook.matcher.as_deref())?,
        None => Matcher::All,
    };
    if let Matcher::Names(names) = &matcher
        && events::is_about_a_tool(&hook.event)
        && !names.is_empty()
        && names.iter().all(|name| lacks(protocol, name))
    {
        return Err(format!("none of its tools is known as {}", names.join(" or ")));
    }

    let mut notes = Vec::new();
    if carrier.ours != hook.event {
        if !matcher.matches("startup") {
            return Err("it tells only of a session's start, which the matcher leaves out".to_owned());
        }
        notes.push(format!("runs at a session's first {}, so its context arrives then", carrier.ours));
    }
    // The answer of a background handler decides nothing anywhere.
    if !handler.script.in_background {
        notes.extend(lost_answers(&hook.event, carrier));
    }
    if hook.handler.get("asyncRewake").is_some_and(|value| value == true) {
        notes.push("runs in the background, but cannot wake the agent (asyncRewake)".to_owned());
    }
    let is_known = |key: &&str| Handler::KEYS.contains(key) || *key == "asyncRewake" || key.starts_with("rewake");
    let mut ignored: Vec<_> = hook.handler.keys().map(String::as_str).filter(|key| !is_known(key)).collect();
    ignored.sort();
    if !ignored.is_empty() {
        notes.push(format!("ignores {}", ignored.join(", ")));
    }
    Ok(notes)
}

fn lost_answers(name: &str, carrier: &Event) -> Vec<String> {
    let native = events::native(name).map_or(&[][..], |event| event.can);
    let can = |what| carrier.can.contains(&what);
    let lost = |what| native.contains(&what) && !can(what);
    let block = if events::is_a_stop(name) { "keep the agent going" } else { "block" };
    let losses = [
        // After a tool, the reason for a block reaches the model as context.
        (lost(Can::Block) && !(events::is_after_a_tool(name) && can(Can::Context)), block),
        (lost(Can::Ask) && !can(Can::Block), "ask"),
        (lost(Can::Context), "add context"),
        (lost(Can::Rewrite), "rewrite the input"),
    ];
    let losses: Vec<_> = losses.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)).collect();
    let cannot = (!losses.is_empty()).then(|| format!("cannot {}", losses.join(" or ")));
    cannot.into_iter().chain((lost(Can::Ask) && can(Can::Block)).then(|| "ask becomes a block".to_owned())).collect()
}

/// A tool that is not listed keeps its name. So one is known to be missing only where the harness spells its tools in
/// lower case, as its shell tool shows, and a capitalised name can never come through.
fn lacks(protocol: &Protocol, name: &str) -> bool {
    let is_capitalised = |name: &str| name.starts_with(|c: char| c.is_ascii_uppercase());
    let mut shells = protocol.tools.iter().filter(|tool| tool.ours == "Bash").peekable();
    is_capitalised(name)
        && shells.peek().is_some()
        && shells.all(|tool| !is_capitalised(tool.theirs))
        && !protocol.tools.iter().any(|tool| tool.ours == name || Some(tool.ours) == synonym(name))
}
