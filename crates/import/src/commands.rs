//! Slash commands: a harness's dialect, read backwards.

use std::path::Path;

use serde_json::{Map, Value};
use tackroom_core::{
    Surface,
    dialect::{CommandForm, Commands, Numbering},
    layout::CommandRoute,
};
use tackroom_load::front_matter;

use crate::{files, piece::Body, reader::Reader};

/// The front matter keys that mean the same wherever they are found.
const COMMON_KEYS: &[&str] = &["description", "argument-hint"];

impl Reader<'_> {
    pub(crate) fn commands(&mut self) {
        let dialect = match &self.places.layout.commands {
            Some(CommandRoute::Files(_, dialect)) => *dialect,
            _ => Commands::STANDARD,
        };
        for place in self.visit(self.places.commands()) {
            for (file, stem) in files::below(&place.path, dialect.suffix) {
                let name = stem.replace('/', ":");
                let text = if self.is_native() { self.files.text(&file) } else { self.command(&file, &name, &dialect) };
                if let Some(text) = text {
                    self.add(&place, &file, Surface::Commands, &name, Body::Text(text));
                }
            }
        }
    }

    fn command(&mut self, file: &Path, name: &str, dialect: &Commands) -> Option<String> {
        let (mut front, body) = match dialect.form {
            CommandForm::Toml => self.keys_and_prompt(file, "prompt")?,
            CommandForm::Plain => (Map::new(), self.files.text(file)?),
            _ => self.front_and_body(file)?,
        };

        front.remove("name");
        let is_known = |key: &str| COMMON_KEYS.contains(&key) || dialect.keys.contains(&key);
        self.leave_keys(&format!("commands/{name}"), file, &mut front, &is_known);
        Some(front_matter::render(&front, &in_our_syntax(&body, dialect)))
    }

    pub(crate) fn front_and_body(&mut self, file: &Path) -> Option<(Map<String, Value>, String)> {
        let document = front_matter::parse(&self.files.text(file)?);
        Some((document.front, document.body))
    }

    /// The keys of a TOML or JSON file, and the prompt that stands under one of them.
    pub(crate) fn keys_and_prompt(&mut self, file: &Path, key: &str) -> Option<(Map<String, Value>, String)> {
        let Value::Object(mut keys) = self.files.parse(file)? else { return None };
        let Some(Value::String(prompt)) = keys.remove(key) else {
            self.leave("a file that is no prompt", format!("it has no `{key}`"), file);
            return None;
        };
        Some((keys, format!("\n{}\n", prompt.replace("\r\n", "\n").trim())))
    }

    /// Takes the keys that mean something to the harness alone out of `front`, and lists them.
    pub(crate) fn leave_keys(
        &mut self,
        piece: &str,
        file: &Path,
        front: &mut Map<String, Value>,
        is_known: &dyn Fn(&str) -> bool,
    ) {
        let mut unknown: Vec<_> = front.keys().filter(|key| !is_known(key)).cloned().collect();
        unknown.sort();
        front.retain(|key, _| is_known(key));
        if !unknown.is_empty() {
            self.leave(format!("settings of {piece} ({})", unknown.join(", ")), "other agents have no such keys", file);
        }
    }
}

/// The body with the plugin format's placeholders. It is read once, so that no replacement is replaced again.
fn in_our_syntax(body: &str, dialect: &Commands) -> String {
    let mut ours = String::new();
    let mut rest = body;
    while let Some(first) = rest.chars().next() {
        let (length, replacement) = placeholder(rest, dialect).unwrap_or((first.len_utf8(), first.to_string()));
        ours += &replacement;
        rest = &rest[length..];
    }
    ours
}

/// The placeholder that `text` starts with: its length, and the plugin format's spelling.
fn placeholder(text: &str, dialect: &Commands) -> Option<(usize, String)> {
    if let Some(theirs) = dialect.arguments
        && text.starts_with(theirs)
    {
        return Some((theirs.len(), "$ARGUMENTS".to_owned()));
    }

    if let [b'$', digit @ b'1'..=b'9', rest @ ..] = text.as_bytes()
        && dialect.numbering == Numbering::FromOne
        && !rest.first().is_some_and(u8::is_ascii_digit)
    {
        return Some((2, format!("$ARGUMENTS[{}]", digit - b'1')));
    }

    if let Some((open, close)) = dialect.inline_shell
        && let Some(inside) = text.strip_prefix(open)
    {
        // A placeholder in the command may end in the closing mark.
        let arguments = dialect.arguments.unwrap_or("$ARGUMENTS");
        let end = inside.replace(arguments, &" ".repeat(arguments.len())).find(close)?;
        let command = inside[..end].replace(arguments, "$ARGUMENTS");
        return Some((open.len() + end + close.len(), format!("!`{command}`")));
    }

    // It was only text there, and must not become a command here.
    let fenced = text.strip_prefix("```!").map(|_| (4, "``` !".to_owned()));
    fenced.or_else(|| text.starts_with("!`").then(|| (2, "! `".to_owned())))
}
