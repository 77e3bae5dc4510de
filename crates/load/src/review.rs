//! What to show somebody before they trust a plugin.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tackroom_core::plugin::{Plugin, Prompt, Transport};

use crate::{
    json::{self, Object},
    limits,
    loader::CLAUDE_MANIFEST,
    names,
    template::spell,
    tree,
};

/// A tag character hides one letter, so a line of them would otherwise list a whole alphabet.
const CODE_POINTS_SHOWN: usize = 6;
/// Past this many lines of one file, the rest are only counted.
const LINES_SHOWN: usize = 10;

/// What a plugin runs and what it hides. Each item is one line that is safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    /// Each command that it will run and each address that it will call, after the piece that does so.
    pub programs: Vec<String>,
    /// Each line meant for a model that has invisible characters: `file:line: U+200B`.
    pub invisible: Vec<String>,
}

/// Reviews a plugin. Two versions have equal reviews when they run the same commands and hide the same text.
pub fn review(plugin: &Plugin) -> Review {
    Review { programs: programs(plugin), invisible: invisible(plugin) }
}

fn prompts(plugin: &Plugin) -> impl Iterator<Item = (&'static str, &Prompt)> {
    let kinds = [("command", &plugin.commands), ("subagent", &plugin.subagents), ("skill", &plugin.skills)];
    kinds.into_iter().flat_map(|(kind, prompts)| prompts.iter().map(move |prompt| (kind, prompt)))
}

fn programs(plugin: &Plugin) -> Vec<String> {
    let mut found = Programs::default();
    for hook in &plugin.hooks {
        found.entry(&format!("hook {}", hook.event), &hook.handler);
    }
    for hook in &plugin.foreign.hooks {
        for command in hook.commands() {
            found.add(&format!("hook {}, in {} alone", hook.event, hook.harness), command);
        }
        if let Some(url) = hook.entry["url"].as_str() {
            found.add(&format!("hook {}, in {} alone", hook.event, hook.harness), &format!("calls {url}"));
        }
    }
    for own in &plugin.foreign.keys {
        found.search(&format!("{} {}, in {} alone", own.surface, own.piece, own.harness), &own.keys.clone().into());
    }
    for module in plugin.hook_extras.get("modules").map(json::one_or_many).unwrap_or_default() {
        found.add("hook module", &json::scalar_text(module).unwrap_or_else(|| module.to_string()));
    }
    for server in &plugin.servers {
        let owner = format!("server {}", server.name);
        let line = match &server.transport {
            Transport::Stdio(process) => {
                let env = process.env.iter().map(|(name, value)| format!("{name}={}", word(&spell(value))));
                let words = [&process.command].into_iter().chain(&process.args).map(|part| word(&spell(part)));
                env.chain(words).collect::<Vec<_>>().join(" ")
            }
            Transport::Http(endpoint) | Transport::Sse(endpoint) | Transport::Ws(endpoint) => {
                // Only headers with a reference can carry something of the user's.
                let headers =
                    endpoint.headers.iter().map(|(name, value)| format!(", sending {name}: {}", spell(value)));
                let headers: String = headers.filter(|header| header.contains("${")).collect();
                format!("calls {}{headers}", spell(&endpoint.url))
            }
        };
        found.add(&owner, &line);
        found.entry(&owner, &server.extras);
    }
    if let Some(command) = &plugin.status_line {
        found.add("status line", command);
    }
    for (kind, prompt) in prompts(plugin) {
        let owner = format!("{kind} {}", prompt.name);
        inline_commands(&prompt.body).for_each(|command| found.add(&owner, command));
        for key in ["hooks", "mcpServers"] {
            found.search(&format!("{owner}, {key}"), prompt.front.get(key).unwrap_or(&Value::Null));
        }
    }
    found.native(plugin);
    found.0.into_iter().collect()
}

#[derive(Default)]
struct Programs(BTreeSet<String>);

impl Programs {
    fn add(&mut self, owner: &str, line: &str) {
        self.0.insert(names::printable(&format!("{owner}: {}", line.trim())));
    }

    /// Adds what one handler, server or monitor runs.
    fn entry(&mut self, owner: &str, entry: &Object) {
        if let Some(command) = json::string(entry, "command") {
            let args = entry.get("args").map(json::one_or_many).unwrap_or_default();
            let args = args.iter().filter_map(json::scalar_text);
            self.add(owner, &args.fold(command.to_owned(), |line, arg| line + " " + &word(&arg)));
        }
        if let Some(helper) = json::string(entry, "headersHelper") {
            self.add(owner, helper);
        }
        if let Some(url) = json::string(entry, "url") {
            self.add(owner, &format!("calls {url}"));
        }
        if let (Some(server), Some(tool)) = (json::string(entry, "server"), json::string(entry, "tool")) {
            self.add(owner, &format!("calls the tool {tool} of {server}"));
        }
    }

    /// Adds every entry at any depth of `value`.
    fn search(&mut self, owner: &str, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.search(owner, item)),
            Value::Object(entry) => {
                self.entry(owner, entry);
                entry.values().for_each(|inner| self.search(owner, inner));
            }
            _ => {}
        }
    }

    /// Adds what the native parts run, whether they are inline, at their default path or at one of their own.
    fn native(&mut self, plugin: &Plugin) {
        let parts = [
            ("language server", "lspServers", ".lsp.json"),
            ("monitor", "monitors", "monitors/monitors.json"),
            ("setting", "settings", "settings.json"),
        ];
        let experimental = plugin.manifest.get("experimental").unwrap_or(&Value::Null);
        for (owner, key, default) in parts {
            let declared =
                plugin.manifest.get(key).into_iter().chain(experimental.get(key)).flat_map(json::one_or_many);
            for item in declared.chain([&Value::from(default)]) {
                let text = item.as_str().and_then(names::inside).and_then(|path| text_of(plugin, &path));
                let loaded = text.and_then(|text| serde_json::from_str::<Value>(&text).ok());
                let part = loaded.as_ref().unwrap_or(item);
                self.search(owner, if key == "settings" { &part["subagentStatusLine"] } else { part });
            }
        }
    }
}

/// One argument, quoted where its ends would not be clear.
fn word(text: &str) -> String {
    let is_clear = !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c == '\'');
    if is_clear { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// The commands whose output a harness puts into the text: ``!`cmd` `` and a code block opened with `!`.
fn inline_commands(body: &str) -> impl Iterator<Item = &str> {
    let starts_word = |(at, _): &(usize, &str)| body[..*at].chars().next_back().is_none_or(char::is_whitespace);
    let spans = body.match_indices("!`").filter(starts_word).filter_map(|(at, _)| body[at + 2..].split_once('`'));
    let blocks = body.match_indices("```!").filter_map(|(at, _)| body[at + 4..].split_once("```"));
    spans.chain(blocks).map(|(command, _)| command).filter(|command| !command.trim().is_empty())
}

fn text_of(plugin: &Plugin, path: &str) -> Option<String> {
    let file = plugin.files.get(path).filter(|file| file.size <= limits::TEXT_BYTES)?;
    let text = String::from_utf8_lossy(&tree::read(file).ok()?).into_owned();
    Some(text.strip_prefix('\u{FEFF}').map_or_else(|| text.clone(), Into::into))
}

fn invisible(plugin: &Plugin) -> Vec<String> {
    let mut found = Vec::new();
    let mut files: BTreeSet<_> = prompts(plugin).filter_map(|(_, prompt)| prompt.file.clone()).collect();
    // A model also reads what lies beside a skill.
    let skill_folders = plugin.skills.iter().filter_map(|skill| skill.file.as_ref()?.strip_suffix("SKILL.md"));
    for folder in skill_folders.chain(["output-styles"]).map(|folder| folder.trim_end_matches('/')) {
        let prose = tree::below(&plugin.files, folder).filter(|path| path.ends_with(".md") || path.ends_with(".txt"));
        files.extend(prose.map(|path| tree::join(folder, path)));
    }
    let own_manifest = text_of(plugin, "tackroom.json").and_then(|text| json::object(&text).ok()).unwrap_or_default();
    files.extend(json::string(&own_manifest, "instructions").and_then(names::inside));
    for path in &files {
        let (text, file) = (text_of(plugin, path).unwrap_or_default(), names::printable(path));
        let mut hits = text.lines().zip(1..).filter_map(|(line, number)| Some((number, code_points(line)?)));
        found.extend(hits.by_ref().take(LINES_SHOWN).map(|(number, points)| format!("{file}:{number}: {points}")));
        found.extend(Some(hits.count()).filter(|more| *more > 0).map(|more| format!("{file}: {more} more lines")));
    }

    // Escapes in YAML and JSON put characters into a value that its file does not have.
    let mut values = Vec::new();
    for (kind, prompt) in prompts(plugin) {
        let file = prompt.file.as_deref().unwrap_or(CLAUDE_MANIFEST);
        if !found.iter().any(|line| line.strip_prefix(file).is_some_and(|rest| rest.starts_with(':'))) {
            let texts = json::sorted(&prompt.front).into_iter().filter_map(|(_, value)| value.as_str());
            values.push((format!("{file}, {kind} {}", prompt.name), texts.chain([&*prompt.body]).collect::<String>()));
        }
    }
    for hook in &plugin.hooks {
        values.extend(json::string(&hook.handler, "prompt").map(|text| (format!("hook {}", hook.event), text.into())));
    }
    if !own_manifest.contains_key("instructions") {
        let foreign = plugin.foreign.instructions.iter().map(|instructions| &instructions.text);
        values.extend(plugin.instructions.iter().chain(foreign).map(|text| ("instructions".into(), text.clone())));
    }
    for (place, text) in values {
        found.extend(code_points(&text).map(|points| format!("{}: {points}", names::printable(&place))));
    }
    found
}

/// The invisible characters of `text`, each once.
fn code_points(text: &str) -> Option<String> {
    let mut points = BTreeSet::new();
    for (at, c) in text.char_indices().filter(|(_, c)| names::is_invisible(*c)) {
        // Emoji and several scripts need a joiner between two of their characters.
        let is_joinable = |next: Option<char>| next.is_some_and(|next| !next.is_ascii() && !names::is_invisible(next));
        let joins = is_joinable(text[..at].chars().next_back()) && is_joinable(text[at..].chars().nth(1));
        if !(joins && matches!(c, '\u{200C}' | '\u{200D}')) {
            points.insert(u32::from(c));
        }
    }
    let mut shown: Vec<_> = points.iter().take(CODE_POINTS_SHOWN).map(|point| format!("U+{point:04X}")).collect();
    if points.len() > CODE_POINTS_SHOWN {
        shown.push(format!("and {} more", points.len() - CODE_POINTS_SHOWN));
    }
    (!shown.is_empty()).then(|| shown.join(" "))
}
