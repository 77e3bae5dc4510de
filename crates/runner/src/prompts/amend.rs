//! Adds that work to the answer of the plugin's own hooks.

use std::{cell::LazyCell, fs, io, path::Path};

use serde_json::Value;
use tackroom_core::{
    body::Sheet,
    dialect::Skills,
    protocol::{Answer, Decision},
};

use super::{fill::Filler, invocation, limit};
use crate::{Folder, hook_env::HookEnv};

/// `payload` is in the plugin format's words, and `tools` are the names of the tool that it is about.
pub(crate) fn amend(answer: &mut Answer, env: &HookEnv<'_>, folder: &Folder, payload: &Value, tools: &[String]) {
    let Some(harness) = env.harness.and_then(tackroom_core::backend).map(|backend| backend.info()) else { return };
    let plugin = &env.plugin.name;
    let mut fault = None;
    let sheet = LazyCell::new(|| {
        read(&folder.sheet(plugin, harness.id)).unwrap_or_else(|why| {
            fault = Some(format!("{plugin}: {why}"));
            Sheet::default()
        })
    });

    for text in answer.context.iter_mut().chain([&mut answer.reason]) {
        if text.contains(&format!("{plugin}:")) || text.contains("mcp__plugin_") {
            *text = sheet.names.apply(plugin, text);
        }
    }

    match answer.event.as_str() {
        _ if answer.decision == Decision::Block => {}
        "PreToolUse" if payload["agent_type"].is_string() => keep_limit(answer, &sheet, payload, tools),
        "UserPromptSubmit" => fill_typed(answer, &sheet, env, &harness.skills, payload),
        "PostToolUse" if invocation::may_load_a_skill(payload) => fill_loaded(answer, &sheet, env, payload),
        _ => {}
    }

    drop(sheet);
    append(&mut answer.notice, fault);
}

fn read(path: &Path) -> Result<Sheet, String> {
    let unusable = |cause: String| format!("cannot use {}: {cause}; install the plugin again", path.display());
    match fs::read(path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(|cause| unusable(cause.to_string())),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Sheet::default()),
        Err(cause) => Err(unusable(cause.to_string())),
    }
}

fn keep_limit(answer: &mut Answer, sheet: &Sheet, payload: &Value, tools: &[String]) {
    let subagent = payload["agent_type"].as_str().unwrap_or_default();
    let Some(limit) = sheet.limits.get(subagent) else { return };
    if let Some(why) = limit::refusal(limit, tools, &payload["tool_input"]) {
        answer.decision = Decision::Block;
        answer.reason = format!("the subagent {subagent} {why}");
        answer.input = None;
    }
}

fn fill_typed(answer: &mut Answer, sheet: &Sheet, env: &HookEnv<'_>, skills: &Skills, payload: &Value) {
    for fill in &sheet.fills {
        if let Some(arguments) = invocation::typed_arguments(fill, &env.plugin.name, skills, payload) {
            let text = Filler::new(env, fill, arguments, payload).context(fill.lines.iter());
            append(&mut answer.context, text);
            return;
        }
    }
}

/// What a model says never becomes an argument of a shell command that nobody approves.
fn fill_loaded(answer: &mut Answer, sheet: &Sheet, env: &HookEnv<'_>, payload: &Value) {
    for fill in sheet.fills.iter().filter(|fill| fill.is_skill && invocation::loads(fill, payload)) {
        let text = Filler::new(env, fill, "", payload).context(fill.lines_without_arguments());
        append(&mut answer.context, text);
    }
}

fn append(text: &mut Option<String>, more: Option<String>) {
    let Some(more) = more else { return };
    *text = Some(match text.take() {
        Some(first) => format!("{first}\n\n{more}"),
        None => more,
    });
}
