//! What the carried rules say at one event.

use std::{fs, io, path::Path};

use serde_json::Value;
use tackroom_core::{
    carried::{self, Carried},
    permission::{Effect, Permission},
    protocol::{Can, Decision, Event, Protocol},
};

use super::{files, path_rules, permissions};
use crate::{
    Folder, events,
    hook_env::HookEnv,
    payload::{Translated, translate_in},
    rule::{Folders, ToolCall},
    verdict::Verdict,
};

/// The rules of one plugin for one harness. Most plugins have none, and only a tool's events need them.
pub(crate) fn read(folder: &Folder, harness: &str, plugin: &str, event: &Event) -> Result<Carried, String> {
    if !events::is_about_a_tool(event.ours) {
        return Ok(Carried::default());
    }
    let file = Carried::file(&folder.0, harness, plugin);
    let cause = match fs::read(&file).map(|bytes| serde_json::from_slice(&bytes)) {
        Ok(Ok(carried)) => return Ok(carried),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Carried::default()),
        Ok(Err(cause)) => cause.to_string(),
        Err(cause) => cause.to_string(),
    };
    Err(format!("its rules do not hold, as {} cannot be used: {cause}; install the plugin again", file.display()))
}

pub(crate) struct Judge<'a> {
    pub carried: &'a Carried,
    pub env: &'a HookEnv<'a>,
    pub protocol: &'a Protocol,
    pub event: &'a Event,
}

impl Judge<'_> {
    /// `payload` is the harness's own, from which `translated` was made.
    pub fn verdict(&self, translated: &Translated, payload: &Value) -> Verdict {
        let mut verdict = Verdict::default();
        if self.carried.permissions.is_empty() && self.carried.rules.is_empty() {
            return verdict;
        }

        let of_a_server = self.as_call_of_a_named_server(payload);
        let translated = of_a_server.as_ref().unwrap_or(translated);
        let folders = Folders { cwd: &self.env.cwd, project: self.project(), home: &self.env.host.home };
        let parts = if translated.parts.is_empty() { std::slice::from_ref(translated) } else { &translated.parts };
        let mut calls = Vec::new();
        for part in parts {
            let call = ToolCall { names: &part.tool_names, input: &part.payload["tool_input"], folders };
            calls.push((files::touched(&call), call));
        }

        if self.is_at(carried::permission_event(self.protocol)) {
            // Deny rules come first.
            let is_about = |it: &&Permission| calls.iter().any(|(files, call)| permissions::is_about(it, call, files));
            if let Some(permission) = self.carried.permissions.iter().find(is_about) {
                verdict = self.stop(permission);
            }
        }

        if self.is_at(carried::rule_event(self.protocol)) && verdict.decision != Decision::Block {
            for rule in &self.carried.rules {
                let is_about = calls.iter().any(|(files, _)| path_rules::is_about(rule, files, folders));
                if is_about && self.is_new_to_the_session(&rule.name, translated) {
                    verdict.join(self.tell(&rule.paths, &rule.body));
                }
            }
        }
        verdict
    }

    /// Some harnesses join server and tool so that only a known server's name can be told apart.
    fn as_call_of_a_named_server(&self, payload: &Value) -> Option<Translated> {
        let servers: Vec<_> = self.carried.permissions.iter().filter_map(|it| Some(it.server_and_tool()?.0)).collect();
        if servers.is_empty() {
            return None;
        }
        let mut translated = translate_in(&self.env.cwd, self.protocol, self.event, payload.clone(), &servers)?;

        // Where a tool goes by its bare name, it may be that of any server.
        if self.protocol.mcp_tool == "{tool}" {
            let tool = translated.tool_names.first()?.clone();
            translated.tool_names.extend(servers.iter().map(|server| format!("mcp__{server}__{tool}")));
        }
        translated.tool_names.iter().any(|name| name.starts_with("mcp__")).then_some(translated)
    }

    fn is_at(&self, event: Option<&Event>) -> bool {
        event.is_some_and(|event| event.ours == self.event.ours)
    }

    /// A project's rules start at its root, even in a session that began below it.
    fn project(&self) -> &Path {
        let plugin = self.env.plugin;
        let root = plugin.root.ancestors().nth(3).filter(|_| plugin.in_project);
        root.unwrap_or(&self.env.project)
    }

    fn stop(&self, permission: &Permission) -> Verdict {
        let rule = format!("the {} rule {} of the plugin {}", permission.effect, permission.rule, self.env.plugin.name);
        let mut verdict = Verdict::default();
        if permission.effect == Effect::Deny {
            verdict.decision = Decision::Block;
            verdict.reasons.push(format!("Refused by {rule}."));
        } else if self.event.can.contains(&Can::Ask) {
            verdict.decision = Decision::Ask;
            verdict.reasons.push(format!("This call matches {rule}."));
        } else {
            verdict.decision = Decision::Block;
            verdict.reasons.push(format!("Refused by {rule}: the user must agree, and cannot be asked from here."));
        }
        verdict
    }

    /// A subagent has a context of its own, so it gets a rule once too.
    fn is_new_to_the_session(&self, rule: &str, translated: &Translated) -> bool {
        let Some(session) = self.env.session else { return true };
        let fact = format!("rule {rule} {}", translated.payload["agent_id"]);
        // With no way to remember it, a refusal would be repeated for ever.
        session.marker(&fact).set().unwrap_or(self.event.can.contains(&Can::Context))
    }

    fn tell(&self, paths: &[String], body: &str) -> Verdict {
        let rule = format!("A rule for work on files that match {}:\n\n{body}", paths.join(", "));
        let mut verdict = Verdict::default();
        if self.event.can.contains(&Can::Context) {
            verdict.context.push(rule);
        } else {
            verdict.decision = Decision::Block;
            verdict.reasons.push(format!("This call has not run yet. Read the following, then repeat it.\n\n{rule}"));
        }
        verdict
    }
}
