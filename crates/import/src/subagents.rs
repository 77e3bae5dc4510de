//! Subagents: a harness's dialect, read backwards. A limit on tools is carried, or else named.

use std::path::Path;

use serde_json::{Map, Value, json};
use tackroom_core::{
    Surface,
    dialect::{SubagentFacts, SubagentForm, Subagents, ToolList},
};
use tackroom_load::front_matter;

use crate::{
    files::{self, members, strings},
    piece::Body,
    reader::Reader,
};

const READ_ONLY_TOOLS: &[&str] = &["Read", "Grep", "Glob"];
const OUR_KEYS: &[&str] = &["name", "description", "tools", "disallowedTools", "model"];

impl Reader<'_> {
    pub(crate) fn subagents(&mut self) {
        let dialect = match &self.places.layout.subagents {
            Some((_, dialect)) => *dialect,
            None if self.is_native() => Subagents::STANDARD,
            None => return,
        };
        // Those that name their files `a.agent.md` read a plain `a.md` too.
        let suffix = if dialect.suffix.ends_with(".agent.md") { ".md" } else { dialect.suffix };

        for place in self.visit(self.places.subagents()) {
            for (file, stem) in files::below(&place.path, suffix) {
                let by_file = stem.rsplit('/').next().unwrap_or_default().trim_end_matches(".agent");
                let text =
                    if self.is_native() { self.files.text(&file) } else { self.subagent(&file, by_file, &dialect) };
                let Some(text) = text else { continue };

                let front = Value::Object(front_matter::parse(&text).front);
                if front["description"].is_null() {
                    self.leave(
                        format!("subagents/{by_file}"),
                        "it has no description, so no agent would call it",
                        &file,
                    );
                } else {
                    let name = front["name"].as_str().unwrap_or(by_file);
                    self.add(&place, &file, Surface::Subagents, name, Body::Text(text));
                }
            }
        }
    }

    fn subagent(&mut self, file: &Path, name: &str, dialect: &Subagents) -> Option<String> {
        let (mut front, body) = match dialect.form {
            SubagentForm::Toml(key) | SubagentForm::Json(key) => self.keys_and_prompt(file, key)?,
            _ => self.front_and_body(file)?,
        };
        if front.get("mode").is_some_and(|mode| mode == "primary") {
            self.leave(format!("subagents/{name}"), "it is a mode of the main agent, and no subagent", file);
            return None;
        }

        let is_read_only = take_required_keys(&mut front, dialect);
        for (ours, theirs) in dialect.renames {
            if let Some(value) = front.remove(*theirs) {
                front.insert((*ours).to_owned(), value);
            }
        }
        if !dialect.keys.contains(&"tools") {
            let unknown = read_tools(&mut front, dialect);
            if !unknown.is_empty() {
                let what = format!("tools of subagents/{name} ({})", unknown.join(", "));
                self.leave(what, "other agents have no such tools", file);
            }
        }
        if is_read_only && !front.contains_key("tools") {
            front.insert("tools".to_owned(), json!(READ_ONLY_TOOLS));
        }

        let their_model = front.get("model").and_then(Value::as_str).unwrap_or_default();
        let alias = dialect.models.iter().find(|(_, theirs)| *theirs == their_model).map(|(ours, _)| *ours);
        if let Some(alias) = alias {
            front.insert("model".to_owned(), json!(alias));
        }

        let is_known = |key: &str| match key {
            "model" => alias.is_some() || dialect.keys.contains(&key),
            _ => OUR_KEYS.contains(&key) || dialect.keys.contains(&key) || dialect.renames.iter().any(|it| it.0 == key),
        };
        self.leave_keys(&format!("subagents/{name}"), file, &mut front, &is_known);
        front.entry("name").or_insert(json!(name));
        Some(front_matter::render(&front, &body))
    }
}

/// Takes out the keys that the dialect adds to every subagent, or to a read-only one. Tells whether it is read-only.
fn take_required_keys(front: &mut Map<String, Value>, dialect: &Subagents) -> bool {
    let Some(finish) = dialect.finish else { return false };
    let added = |read_only| {
        let mut facts = SubagentFacts::default();
        facts.read_only = read_only;
        let mut keys = Map::new();
        finish(facts, &mut keys);
        keys
    };
    let always = added(false);
    let when_read_only = added(true);

    let has_all = when_read_only.iter().all(|(key, value)| front.get(key) == Some(value));
    let is_read_only = has_all && when_read_only != always;
    let required = if is_read_only { when_read_only } else { always };
    front.retain(|key, value| required.get(key) != Some(value));
    is_read_only
}

/// Puts the limit on tools into the plugin format's keys and names. Gives the tools that have no name there.
fn read_tools(front: &mut Map<String, Value>, dialect: &Subagents) -> Vec<String> {
    let (ToolList::List(key) | ToolList::Commas(key) | ToolList::Switches(key)) = dialect.tool_list else {
        return Vec::new();
    };
    let written = front.remove(key).unwrap_or_default();

    let mut allowed: Option<Vec<&str>> = match &written {
        Value::String(list) => Some(list.split(',').map(str::trim).collect()),
        Value::Array(_) => Some(strings(&written).collect()),
        _ => None,
    };
    allowed.take_if(|tools| tools.contains(&"*"));

    // Where tools are switches, a `permission` beside them can deny one too.
    let permission = front.get("permission").cloned().unwrap_or_default();
    let switches = members(&written).into_iter().chain(members(&permission));
    let off: Vec<_> =
        switches.filter(|(_, state)| **state == false || *state == "deny").map(|(tool, _)| tool).collect();
    let mut denied = in_our_words(&off, dialect);
    // One switch covers all tools that change files.
    if denied.contains(&"Edit") && !denied.contains(&"Write") && written["write"] != true {
        denied.push("Write");
    }

    let mut tools = allowed.as_deref().map(|tools| in_our_words(tools, dialect));
    if off.contains(&"*") {
        let on: Vec<_> = members(&written).into_iter().filter(|(_, state)| **state == true).map(|it| it.0).collect();
        tools = Some(in_our_words(&on, dialect));
    } else if off.contains(&"*_*") {
        let all: Vec<_> = dialect.tools.iter().map(|tool| tool.theirs).collect();
        tools = Some(in_our_words(&all, dialect).into_iter().filter(|tool| !denied.contains(tool)).collect());
    }

    if let Some(tools) = tools {
        front.insert("tools".to_owned(), json!(tools));
    } else if !denied.is_empty() {
        front.insert("disallowedTools".to_owned(), json!(denied));
    }

    let is_unknown = |name: &&str| !name.contains('*') && dialect.tools.iter().all(|tool| tool.theirs != *name);
    allowed.into_iter().flatten().chain(off).filter(is_unknown).map(str::to_owned).collect()
}

fn in_our_words(theirs: &[&str], dialect: &Subagents) -> Vec<&'static str> {
    let mut ours = Vec::new();
    for tool in dialect.tools {
        if theirs.contains(&tool.theirs) && !ours.contains(&tool.ours) {
            ours.push(tool.ours);
        }
    }
    ours
}
