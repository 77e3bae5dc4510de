//! Tells from a payload that a command or a skill is being invoked.

use serde_json::Value;
use tackroom_core::{body::Fill, dialect::Skills};

use crate::shell::{self, Word};

/// Programs with which a model that has no tool for it reads a skill.
const READERS: &[&str] = &["cat", "sed", "head", "nl", "Get-Content", "type"];

/// The arguments, if the user's prompt invokes `fill`. Harnesses show the typed line, the expanded text, or both.
pub(super) fn typed_arguments<'p>(fill: &Fill, plugin: &str, skills: &Skills, payload: &'p Value) -> Option<&'p str> {
    let opening = Fill::opening(plugin, &fill.name);
    let in_prompt = |prompt: &'p str| {
        if let Some(after) = prompt.trim_start().strip_prefix(&fill.typed)
            && after.chars().next().is_none_or(char::is_whitespace)
        {
            return Some(after);
        }
        if let Some((_, after)) = prompt.split_once(&opening) {
            return Some(after.split_once(Fill::CLOSING)?.0);
        }
        let (name, arguments) = (skills.invocation?)(prompt)?;
        (name == fill.name).then_some(arguments)
    };

    let mut prompts = ["submitted_prompt", "prompt"].into_iter().filter_map(|key| payload[key].as_str());
    prompts.find_map(in_prompt).map(str::trim)
}

/// A quick test, which spares every other tool call the reading of the sheet.
pub(super) fn may_load_a_skill(payload: &Value) -> bool {
    let input = &payload["tool_input"];
    let names_one = |key: &str| input[key].as_str().is_some_and(|text| text.contains("SKILL.md"));
    is_the_skill_tool(payload) || names_one("file_path") || names_one("command")
}

/// Whether a tool call has just loaded `fill`: by a tool for skills, or by reading its file.
pub(super) fn loads(fill: &Fill, payload: &Value) -> bool {
    let input = &payload["tool_input"];
    if is_the_skill_tool(payload) {
        return input["skill"] == fill.name || input["name"] == fill.name;
    }

    let is_its_file = |path: &str| path.replace('\\', "/").ends_with(&format!("/skills/{}/SKILL.md", fill.name));
    match payload["tool_name"].as_str() {
        Some("Read") => input["file_path"].as_str().is_some_and(is_its_file),
        Some("Bash") => shell::commands(input["command"].as_str().unwrap_or_default()).iter().any(|command| {
            let mut words = command.iter().filter_map(Word::text);
            words.next().is_some_and(|program| READERS.contains(&program)) && words.any(is_its_file)
        }),
        _ => false,
    }
}

fn is_the_skill_tool(payload: &Value) -> bool {
    payload["tool_name"].as_str().is_some_and(|tool| tool.eq_ignore_ascii_case("skill"))
}
