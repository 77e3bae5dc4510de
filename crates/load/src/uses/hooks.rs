//! The features that hooks use, as their handlers and their scripts show.

use std::collections::BTreeSet;

use serde_json::Value;
use tackroom_core::{
    Surface,
    feature::{Feature, Uses, hooks},
    plugin::{File, Hook, Plugin},
};

use crate::tree;

/// How much of a plugin's code is read for one handler.
const MOST_BYTES: u64 = 16 << 20;

#[rustfmt::skip]
const CODE_ENDINGS: &[&str] = &[
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "lua", "go", "jq", "ps1", "cmd", "bat",
];

const ANY_EVENT: &[&str] = &[];
const BLOCKS: &[&str] = &["block", "deny", "stopReason", "2"];
const CONTEXT: &[&str] = &["additionalContext", "additional_context"];

/// A feature, the events at which it can be used, and the words by which a script gives itself away.
static SIGNS: &[(&Feature, &[&str], &[&str])] = &[
    (&hooks::PROMPT_BLOCK, &["UserPromptSubmit"], BLOCKS),
    (&hooks::STOP_BLOCK, &["Stop"], BLOCKS),
    (&hooks::ASK, &["PreToolUse"], &["ask"]),
    (&hooks::REWRITE, &["PreToolUse"], &["updatedInput"]),
    (&hooks::TOOL_CONTEXT, &["PreToolUse"], CONTEXT),
    (&hooks::TOOL_OUTPUT, &["PostToolUse"], &["tool_response"]),
    (&hooks::LAST_MESSAGE, &["Stop"], &["last_assistant_message"]),
    (&hooks::ENV_FILE, &["SessionStart"], &["CLAUDE_ENV_FILE"]),
    (&hooks::TRANSCRIPT, ANY_EVENT, &["transcript_path"]),
];

pub(super) fn find(plugin: &Plugin, uses: &mut Uses) {
    for hook in &plugin.hooks {
        for feature in features(plugin, hook) {
            uses.add(Surface::Hooks, &hook.event, feature);
        }
    }

    let programs: Vec<_> = hooks::programs(plugin).collect();
    let pieces = [
        (Surface::Commands, &plugin.commands),
        (Surface::Skills, &plugin.skills),
        (Surface::Subagents, &plugin.subagents),
    ];
    for (surface, prompts) in pieces {
        for prompt in prompts {
            if programs.iter().any(|program| names_bare(&prompt.body, program)) {
                uses.add(surface, &prompt.name, &hooks::BIN);
            }
        }
    }
}

fn features(plugin: &Plugin, hook: &Hook) -> Vec<&'static Feature> {
    let get = |key: &str| hook.handler.get(key).unwrap_or(&Value::Null);
    let mut features = Vec::new();
    let code = match get("type").as_str() {
        Some("prompt" | "agent") => return vec![&hooks::MODEL_HANDLER],
        Some("http") => {
            features.push(&hooks::HTTP);
            Code::default()
        }
        _ => Code::of(plugin, &format!("{} {}", get("command").as_str().unwrap_or_default(), get("args"))),
    };

    for (feature, events, signs) in SIGNS {
        let is_possible = events.is_empty() || events.contains(&hook.event.as_str());
        // The loss of a guard is told even if the program that may use it cannot be read.
        let may_be_hidden =
            !code.is_the_plugins && [&hooks::PROMPT_BLOCK, &hooks::STOP_BLOCK, &hooks::REWRITE].contains(feature);
        if is_possible && (may_be_hidden || code.has_any(signs)) {
            features.push(feature);
        }
    }
    if matches!(hook.event.as_str(), "PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "PermissionRequest") {
        features.push(&hooks::IN_SUBAGENTS);
    }
    if get("asyncRewake") == true || (get("async") == true && code.has_any(CONTEXT)) {
        features.push(&hooks::ASYNC_ANSWER);
    }
    features
}

/// The words of a command line, of each script of the plugin that it names, of each that those name, and so on.
#[derive(Default)]
struct Code {
    words: BTreeSet<String>,
    /// Whether the line runs a script of the plugin, or only prints.
    is_the_plugins: bool,
}

impl Code {
    fn of(plugin: &Plugin, line: &str) -> Self {
        let mut code =
            Self { is_the_plugins: line.starts_with("echo ") || line.starts_with("printf "), ..Self::default() };
        code.add(line);

        let mut unread: Vec<_> = plugin.files.iter().filter(|(path, file)| is_code(path, file)).collect();
        let mut bytes = 0;
        while let Some(index) = unread.iter().position(|(path, _)| code.words.contains(module_name(path))) {
            let (_, file) = unread.swap_remove(index);
            bytes += file.size;
            if bytes > MOST_BYTES {
                code.is_the_plugins = false;
                break;
            }
            if let Ok(content) = tree::read(file) {
                code.is_the_plugins = true;
                code.add(&String::from_utf8_lossy(&content));
            }
        }
        code
    }

    fn add(&mut self, text: &str) {
        for word in text.split(|c: char| !is_of_a_name(c)) {
            // As in `${CLAUDE_ENV_FILE-}`.
            let word = word.trim_matches('-');
            if !self.words.contains(word) {
                self.words.insert(word.to_owned());
            }
        }
    }

    fn has_any(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.words.contains(*sign))
    }
}

fn is_of_a_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

fn is_code(path: &str, file: &File) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    match name.rsplit_once('.') {
        Some((_, ending)) => CODE_ENDINGS.contains(&ending),
        None => file.executable || path.starts_with("hooks/") || path.starts_with("scripts/"),
    }
}

/// The word by which other code names a file: `guard` for `lib/guard.py` and for `guard/index.js`.
fn module_name(path: &str) -> &str {
    let mut names = path.rsplit('/');
    let stem = names.next().and_then(|name| name.split(|c: char| !is_of_a_name(c)).find(|word| !word.is_empty()));
    match stem {
        Some("__init__" | "__main__" | "index") => names.next().or(stem).unwrap_or(path),
        _ => stem.unwrap_or(path),
    }
}

/// Whether `text` has `program` as a word of its own, and not as the end of a path.
fn names_bare(text: &str, program: &str) -> bool {
    text.match_indices(program).any(|(start, _)| {
        let continues = text[start + program.len()..].starts_with(is_of_a_name);
        !continues && !text[..start].ends_with(|c: char| is_of_a_name(c) || c == '/')
    })
}
