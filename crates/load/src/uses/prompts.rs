//! The features that commands, skills and subagents use.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tackroom_core::{
    Surface,
    body::{self, Part},
    feature::{Feature, Uses, prompts::*},
    plugin::{Plugin, Prompt},
};

use crate::tree;

/// A longer file beside a skill is data, and is copied as it is.
const LONGEST_SIDE_TEXT: u64 = 1 << 20;

/// Keys of the front matter, and the feature that each stands for.
const KEYS: &[(&str, &Feature)] = &[
    ("disable-model-invocation", &USER_ONLY),
    ("argument-hint", &ARGUMENT_HINT),
    ("allowed-tools", &ALLOWED_TOOLS),
    ("disallowed-tools", &DISALLOWED_TOOLS),
    ("hooks", &SKILL_HOOKS),
    ("paths", &SKILL_PATHS),
    ("context", &FORK),
    ("model", &MODEL),
    ("effort", &EFFORT),
    ("tools", &SUBAGENT_TOOLS),
    ("disallowedTools", &SUBAGENT_DENIED_TOOLS),
    ("skills", &SUBAGENT_SKILLS),
    ("maxTurns", &MAX_TURNS),
    ("isolation", &ISOLATION),
    ("memory", &MEMORY),
    ("background", &BACKGROUND),
    ("color", &COLOR),
];

pub(super) fn find(plugin: &Plugin, uses: &mut Uses) {
    let kinds = [
        (Surface::Commands, &plugin.commands),
        (Surface::Skills, &plugin.skills),
        (Surface::Subagents, &plugin.subagents),
    ];
    for (surface, prompts) in kinds {
        for prompt in prompts {
            for feature in in_body(plugin, prompt).into_iter().chain(in_front_matter(prompt)) {
                if feature.surfaces.contains(&surface) {
                    uses.add(surface, &prompt.name, feature);
                }
            }
        }
    }

    if !plugin.hooks.is_empty() && hooks_may_name_pieces(plugin) {
        for hook in &plugin.hooks {
            uses.add(Surface::Hooks, &hook.event, &OWN_NAMES);
        }
    }
}

/// What a hook prints comes from its command, from a file in a folder that the command names, or from a prompt.
fn hooks_may_name_pieces(plugin: &Plugin) -> bool {
    let commands: String = plugin.hooks.iter().map(|hook| json!(hook.handler).to_string()).collect();
    let prompts = plugin.commands.iter().chain(&plugin.skills).map(|prompt| &prompt.body);
    if prompts.chain([&commands]).any(|text| body::has_own_names(plugin, text)) {
        return true;
    }

    plugin.files.iter().any(|(path, file)| {
        let named = path.rfind('/').map_or(path.as_str(), |slash| &path[..=slash]);
        let text = || tree::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        commands.contains(named)
            && file.size <= LONGEST_SIDE_TEXT
            && text().is_ok_and(|it| body::has_own_names(plugin, &it))
    })
}

fn in_front_matter(prompt: &Prompt) -> Vec<&'static Feature> {
    let mut found = Vec::new();
    for (key, feature) in KEYS {
        if prompt.front.get(*key).is_some_and(changes_something) {
            found.push(*feature);
        }
    }
    if prompt.front.get("user-invocable").is_some_and(|value| value == false || value == "false") {
        found.push(&MODEL_ONLY);
    }
    // An empty list of tools is the tightest limit of all.
    if prompt.front.get("tools").and_then(Value::as_array).is_some_and(Vec::is_empty) {
        found.push(&SUBAGENT_TOOLS);
    }
    found
}

/// Whether a value differs from what holds without its key.
fn changes_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(is_on) => *is_on,
        Value::Number(_) => true,
        Value::String(text) => !matches!(text.trim(), "" | "false" | "inherit" | "inline"),
        Value::Array(items) => !items.is_empty() && !items.iter().any(|item| item == "*"),
        Value::Object(members) => !members.is_empty(),
    }
}

fn in_body(plugin: &Plugin, prompt: &Prompt) -> Vec<&'static Feature> {
    let parts = body::parse(prompt);
    let has = |test| body::any(&parts, test);
    let tests = [
        (&ARGUMENTS, has(|part| *part == Part::Arguments)),
        (&NUMBERED_ARGUMENTS, has(|part| matches!(part, Part::Argument(_)))),
        (&INLINE_SHELL, has(|part| matches!(part, Part::Shell(_)))),
        (&SHELL_ARGUMENTS, has(|part| matches!(part, Part::Shell(inner) if inner.iter().any(Part::is_argument)))),
        (&FILE_REFERENCE, parts.iter().any(|part| body::is_attachment(part, prompt, &plugin.files))),
        (&SESSION_ID, has(|part| *part == Part::Session)),
        (&OWN_NAMES, body::has_own_names(plugin, &prompt.body)),
        (&PLUGIN_PATHS, has(|part| *part == Part::Root) || prompt.body.contains("../")),
    ];
    tests.into_iter().filter(|(_, is_used)| *is_used).map(|(feature, _)| feature).collect()
}

/// The files beside skills that cannot be copied as they are, with their text.
pub(crate) fn side_texts(plugin: &Plugin) -> BTreeMap<String, String> {
    let mut texts = BTreeMap::new();
    for skill in &plugin.skills {
        for (path, inner) in body::companions(&plugin.files, skill) {
            let file = &plugin.files[path];
            let is_settings = inner.ends_with(".yaml");
            if !(is_settings || inner.ends_with(".md")) || file.size > LONGEST_SIDE_TEXT {
                continue;
            }

            // A file that cannot be read is reported when it is copied.
            let Ok(bytes) = tree::read(file) else { continue };
            let Ok(text) = str::from_utf8(&bytes) else { continue };
            let has_paths = ["../", "/SKILL.md", "CLAUDE_SKILL_DIR", "PLUGIN_"].iter().any(|sign| text.contains(sign));
            if is_settings || has_paths || body::has_own_names(plugin, text) {
                texts.insert(path.to_owned(), text.to_owned());
            }
        }
    }
    texts
}
