//! Hooks: `hooks/hooks.json`, and what the manifest adds.

use std::collections::BTreeSet;

use serde_json::Value;
use tackroom_core::{Error, Surface, plugin::Hook};

use super::{
    fields::{required_string, string_list},
    manifest::Manifest,
    options,
    reader::{Flaw, Loader, Site, flaw},
};
use crate::{
    json::{self, Object},
    names,
};

const DEFAULT_FILE: &str = "hooks/hooks.json";
const SHAPE: &str = r#"write each event as [{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]"#;

impl Loader {
    pub(super) fn hooks(&mut self, manifest: &Manifest) -> Result<(), Error> {
        let mut files = BTreeSet::from([DEFAULT_FILE.to_owned()]);
        let mut inline = Vec::new();
        if !self.read_files.contains(DEFAULT_FILE) {
            self.hook_file(DEFAULT_FILE)?;
        }
        for (file, item) in manifest.items("hooks") {
            self.count_piece()?;
            let site = Site::on(Surface::Hooks, file).near("hooks");
            match item {
                Value::Object(events) if events.contains_key("hooks") => {
                    let fix = "put the events directly under the manifest's `hooks`";
                    self.fault(site, flaw("inline hooks inside a second `hooks` key never run", fix));
                }
                // A marketplace entry often repeats the manifest.
                Value::Object(events) if inline.contains(&events) => {}
                Value::Object(events) => {
                    inline.push(events);
                    self.events(file, events)?;
                }
                path => match self.resolve_file(site, path) {
                    Some(path) if files.insert(path.clone()) => self.hook_file(&path)?,
                    _ => {}
                },
            }
        }
        Ok(())
    }

    fn hook_file(&mut self, file: &str) -> Result<(), Error> {
        let site = Site::on(Surface::Hooks, file);
        let Some(mut top) = self.json(site)? else { return Ok(()) };
        top.retain(|key, _| key != "$schema" && key != "description");
        match top.remove("hooks") {
            Some(Value::Object(events)) => self.events(file, &events)?,
            None if top.is_empty() || top.contains_key("modules") => {}
            _ => {
                let fix = r#"wrap the events: {"hooks": {"PreToolUse": […]}}"#;
                self.fault(site.line(1), flaw("the file has no `hooks` object", fix));
                return Ok(());
            }
        }
        self.plugin.hook_extras.extend(top);
        Ok(())
    }

    pub(super) fn events(&mut self, file: &str, events: &Object) -> Result<(), Error> {
        for (event, groups) in json::sorted(events) {
            let site = Site::on(Surface::Hooks, file).piece(event);
            match groups.as_array() {
                Some(groups) if names::is_identifier(event) && names::piece_name_flaw(event).is_none() => {
                    groups.iter().try_for_each(|group| self.group(site, event, group))?;
                    continue;
                }
                Some(_) => self.fault(site, flaw(format!("`{event}` is not the name of an event"), "correct it")),
                None => self.fault(site, flaw(format!("`{event}` is not a list"), SHAPE)),
            }
            self.count_piece()?;
        }
        Ok(())
    }

    fn group(&mut self, site: Site<'_>, event: &str, group: &Value) -> Result<(), Error> {
        let (Some(handlers), matcher @ (Value::Null | Value::String(_))) =
            (group["hooks"].as_array(), &group["matcher"])
        else {
            let message = format!("a group of `{event}` has no `hooks` list, or a `matcher` that is not a string");
            self.fault(site, flaw(message, SHAPE));
            return self.count_piece();
        };
        let matcher = matcher.as_str();
        for handler in handlers {
            self.count_piece()?;
            self.count_text(matcher.map_or(0, str::len))?;
            match self.handler(handler) {
                Ok(handler) => {
                    self.plugin.hooks.push(Hook { event: event.into(), matcher: matcher.map(Into::into), handler });
                }
                Err(flaw) => self.fault(handler["command"].as_str().map_or(site, |command| site.near(command)), flaw),
            }
        }
        Ok(())
    }

    fn handler(&self, written: &Value) -> Result<Object, Flaw> {
        let mut handler = written.as_object().cloned().ok_or_else(|| flaw("a handler is not an object", SHAPE))?;
        if required_string(&handler, "type")? == "command" {
            let command = required_string(&handler, "command")?;
            string_list(&handler, "args")?;
            if !handler.contains_key("args") {
                options::refuse_in_shell(command)?;
            }
        }
        if handler.get("timeout").is_some_and(|timeout| !timeout.as_f64().is_some_and(|seconds| seconds > 0.0)) {
            return Err(flaw("`timeout` is not a positive number", "give it in seconds, without quotes"));
        }
        for (key, _) in written.as_object().map(json::sorted).unwrap_or_default() {
            handler.get_mut(key).map_or(Ok(()), |value| self.fill_all(value))?;
        }
        Ok(handler)
    }
}
