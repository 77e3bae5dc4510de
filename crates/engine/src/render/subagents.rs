//! Subagents: only the keys, tool names and models that the harness knows.

use serde_json::{Map, Value, json};
use tackroom_core::{
    Surface,
    dialect::{SubagentFacts, SubagentForm, Subagents},
    feature::{
        Note,
        prompts::{MODEL, SESSION_MODEL},
    },
    plugin::Prompt,
};
use tackroom_load::front_matter;

use super::{
    body::without_inputs,
    renderer::{Draft, Drafted, Renderer, json_text},
    text::{description, toml_file},
    tools,
};
use crate::place::Candidate;

impl Renderer<'_> {
    pub(super) fn subagent(&self, candidate: &Candidate<'_>, name: &str) -> Option<Drafted> {
        let (_, dialect) = self.input.targets[candidate.writer].layout.subagents.as_ref()?;
        let mut drafted = Drafted::default();

        let mut front = front_of(candidate.prompt, dialect, name, &mut drafted.notes);
        let mut facts = SubagentFacts::default();
        if let Some(limit) = tools::limit_of(self.input.plugin, candidate.prompt) {
            facts.read_only = tools::is_read_only(&limit);
            if let Some((key, value)) = tools::spell(&limit, dialect, &mut drafted.notes) {
                front.insert(key.to_owned(), value);
            }
        }
        if let Some(finish) = dialect.finish {
            finish(facts, &mut front);
        }
        front.extend(self.own_keys(&self.input.targets[candidate.writer], Surface::Subagents, &candidate.prompt.name));

        let mut body = self.system_prompt(candidate);
        if dialect.has_inputs {
            body = without_inputs(&body);
        }

        drafted.files.push((format!("{name}{}", dialect.suffix), Draft::text(file_text(front, &body, dialect.form))));
        Some(drafted)
    }

    /// Its body, and then the skills that Claude Code would load into it.
    fn system_prompt(&self, candidate: &Candidate<'_>) -> String {
        let plugin = self.input.plugin;
        let plain = |prompt: &Prompt| {
            let names = self.names_for(&candidate.readers, &prompt.body);
            self.source(&names, prompt).plain(&prompt.body)
        };

        let mut body = plain(candidate.prompt);
        if body.trim().is_empty() {
            body = format!("{}\n", description(candidate.prompt, &mut Vec::new()));
        }

        for name in preloaded(candidate.prompt) {
            let own_name = name.strip_prefix(&format!("{}:", plugin.name)).unwrap_or(name);
            let text = match plugin.skills.iter().find(|skill| skill.name == own_name) {
                Some(skill) => {
                    let heading =
                        format!("# The skill {own_name}\n\nIts relative paths start at ${{CLAUDE_SKILL_DIR}}");
                    plain(&Prompt { body: format!("{heading}\n\n{}", skill.body.trim()), ..skill.clone() })
                }
                None => format!("Load the skill `{name}` before you start."),
            };
            body = format!("{}\n\n{text}\n", body.trim_end());
        }
        body
    }
}

fn preloaded(prompt: &Prompt) -> Vec<&str> {
    match prompt.front.get("skills") {
        Some(Value::String(names)) => names.split([',', ' ']).filter(|name| !name.is_empty()).collect(),
        Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}

fn front_of(prompt: &Prompt, dialect: &Subagents, name: &str, notes: &mut Vec<Note>) -> Map<String, Value> {
    let mut front = Map::new();
    front.insert("name".to_owned(), json!(name));
    front.insert("description".to_owned(), json!(description(prompt, notes)));

    let unchanged = dialect.keys.iter().map(|key| (*key, *key));
    for (ours, theirs) in unchanged.chain(dialect.renames.iter().copied()) {
        if let Some(value) = prompt.front.get(ours) {
            front.insert(theirs.to_owned(), value.clone());
        }
    }

    let model = prompt.front.get("model").and_then(Value::as_str).unwrap_or("inherit");
    match dialect.models.iter().find(|(alias, _)| *alias == model) {
        Some((_, theirs)) => drop(front.insert("model".to_owned(), json!(theirs))),
        None if model != "inherit" && !front.contains_key("model") => notes.push(Note::loss(&MODEL, SESSION_MODEL)),
        None => {}
    }
    front
}

fn file_text(mut front: Map<String, Value>, body: &str, form: SubagentForm) -> String {
    match form {
        SubagentForm::Toml(key) => {
            front.insert(key.to_owned(), json!(body.trim_start_matches('\n')));
            toml_file(&front, key)
        }
        SubagentForm::Json(key) => {
            front.insert(key.to_owned(), json!(body.trim()));
            json_text(&Value::Object(front))
        }
        _ => front_matter::render(&front, body),
    }
}
