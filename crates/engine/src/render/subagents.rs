//! Subagents: only the keys, tool names and models that the harness knows. A lost restriction is always said.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use tackroom_core::{
    dialect::{SubagentFacts, SubagentForm, Subagents, ToolList},
    plugin::Prompt,
};
use tackroom_load::front_matter;

use super::{
    renderer::{Draft, Drafted, Renderer, json_text},
    text::{description, note_lost_keys, toml_file},
};
use crate::place::Target;

/// The plugin format's tools that change nothing.
const READING_TOOLS: &[&str] =
    &["Read", "Grep", "Glob", "LS", "NotebookRead", "WebFetch", "WebSearch", "TodoWrite", "Skill"];

impl Renderer<'_> {
    pub(super) fn subagent(&self, target: &Target, prompt: &Prompt, name: &str) -> Option<Drafted> {
        let (_, dialect) = target.layout.subagents.as_ref()?;
        let mut notes = Vec::new();
        let mut front = Map::new();
        front.insert("name".to_owned(), json!(name));
        front.insert("description".to_owned(), json!(description(prompt, &mut notes)));
        let carried = || dialect.keys.iter().map(|key| (*key, *key)).chain(dialect.renames.iter().copied());
        front.extend(carried().filter_map(|(ours, theirs)| Some((theirs.to_owned(), prompt.front.get(ours)?.clone()))));
        let model = prompt.front.get("model").and_then(Value::as_str).unwrap_or("inherit");
        let their_model = dialect.models.iter().find(|(alias, _)| *alias == model);
        front.extend(their_model.map(|(_, theirs)| ("model".to_owned(), json!(theirs))));
        let is_carried = |key: &str| match key {
            "tools" | "disallowedTools" => true,
            "model" if model == "inherit" || their_model.is_some() => true,
            _ => carried().any(|(ours, _)| ours == key),
        };
        note_lost_keys(prompt, &is_carried, &mut notes);
        let facts = limit_tools(prompt, dialect, &mut front, &mut notes);
        if let Some(finish) = dialect.finish {
            finish(facts, &mut front);
        }
        let body = self.with_variables(&prompt.body, prompt);
        let body = if body.trim().is_empty() { format!("{}\n", description(prompt, &mut Vec::new())) } else { body };
        let text = match dialect.form {
            SubagentForm::Toml(key) => {
                front.insert(key.to_owned(), json!(body.trim_start_matches('\n')));
                toml_file(&front, key)
            }
            SubagentForm::Json(key) => {
                front.insert(key.to_owned(), json!(body.trim()));
                json_text(&Value::Object(front))
            }
            _ => front_matter::render(&front, &body),
        };
        Some(Drafted { files: vec![(format!("{name}{}", dialect.suffix), Draft::text(text))], notes })
    }
}

fn tools_at<'p>(prompt: &'p Prompt, key: &str) -> Option<Vec<&'p str>> {
    let tools: Vec<_> = prompt.front.get(key)?.as_array()?.iter().filter_map(Value::as_str).collect();
    (!tools.contains(&"*")).then_some(tools)
}

fn limit_tools(
    prompt: &Prompt,
    dialect: &Subagents,
    front: &mut Map<String, Value>,
    notes: &mut Vec<String>,
) -> SubagentFacts {
    let denied = tools_at(prompt, "disallowedTools").unwrap_or_default();
    let mut allowed = tools_at(prompt, "tools");
    allowed.iter_mut().for_each(|allowed| allowed.retain(|tool| !denied.contains(tool)));
    let mut facts = SubagentFacts::default();
    facts.read_only = allowed.as_ref().is_some_and(|allowed| allowed.iter().all(|tool| READING_TOOLS.contains(tool)));
    if (allowed.is_none() && denied.is_empty()) || dialect.keys.contains(&"tools") {
        return facts;
    }
    let theirs = |tools: &[&str]| -> BTreeSet<&'static str> {
        dialect.tools.iter().filter(|row| tools.contains(&row.ours)).map(|row| row.theirs).collect()
    };
    let limited = match (dialect.tool_list, &allowed) {
        (ToolList::Switches(key), _) => {
            let on = allowed.iter().flat_map(|allowed| {
                [("*", false)].into_iter().chain(theirs(allowed).into_iter().map(|tool| (tool, true)))
            });
            let off = theirs(&denied).into_iter().map(|tool| (tool, false));
            Some((key, Value::Object(on.chain(off).map(|(tool, state)| (tool.to_owned(), json!(state))).collect())))
        }
        (ToolList::List(key), Some(allowed)) => Some((key, json!(theirs(allowed)))),
        (ToolList::Commas(key), Some(allowed)) => {
            Some((key, json!(Vec::from_iter(theirs(allowed)).join(", ")))).filter(|(_, list)| list != "")
        }
        _ => None,
    };
    let Some((key, value)) = limited else {
        notes.push("its limit on tools is not carried, so it has more access than the plugin gave it".to_owned());
        return facts;
    };
    front.insert(key.to_owned(), value);
    // A rule such as `Bash(git *)` has no row. Leaving it out narrows; granting the whole tool would widen.
    let unknown =
        |tools: &[&str]| tools.iter().filter(|tool| theirs(&[tool]).is_empty()).copied().collect::<Vec<_>>().join(", ");
    match (allowed.as_deref().map(unknown), unknown(&denied)) {
        (Some(lost), _) if !lost.is_empty() => notes.push(format!("it goes without these tools: {lost}")),
        (None, lost) if !lost.is_empty() => {
            notes.push(format!("it has more access: these tools cannot be denied: {lost}"))
        }
        _ => {}
    }
    facts
}
