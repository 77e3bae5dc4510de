//! Slash commands as files: placeholders in the harness's syntax, and no template that the author did not write.

use serde_json::{Map, json};
use tackroom_core::{
    dialect::{CommandForm, Commands, Numbering},
    plugin::Prompt,
    protocol::Shell,
};
use tackroom_load::front_matter;

use super::{
    renderer::{Draft, Drafted, Renderer},
    text::{description, note_lost_keys, rewrite, toml_file},
};
use crate::place::{Form, Target, command_files};

impl Renderer<'_> {
    fn command_body(&self, prompt: &Prompt, dialect: &Commands, notes: &mut Vec<String>) -> String {
        let mut note = |text: String| notes.extend((!notes.contains(&text)).then_some(text));
        rewrite(&prompt.body, &mut |rest| {
            if let Some(variable) = self.variable_at(rest, prompt) {
                return Some(variable);
            }
            if let Some((length, index)) = positional_at(rest) {
                let spelled = match dialect.numbering {
                    Numbering::FromZero => format!("${index}"),
                    Numbering::FromOne => format!("${}", index + 1),
                    _ => {
                        note("it has no placeholder for a single argument, so those stay as text".to_owned());
                        rest[..length].to_owned()
                    }
                };
                return Some((length, spelled));
            }
            if rest.starts_with("$ARGUMENTS") {
                return Some((
                    "$ARGUMENTS".len(),
                    dialect.arguments.unwrap_or("(the text after these instructions)").to_owned(),
                ));
            }
            if let Some(command) =
                rest.strip_prefix("!`").and_then(|after| after.split_once('`')).map(|(command, _)| command)
            {
                let inlined = self.inline_shell(command, prompt, dialect);
                if inlined.is_none() {
                    note("its inline shell commands stay as text".to_owned());
                }
                return Some(inlined.map_or((2, "! `".to_owned()), |inlined| (command.len() + 3, inlined)));
            }
            let (text, harmless) = dialect.defuse.iter().find(|(text, _)| rest.starts_with(text))?;
            note(format!("`{text}` is written as `{harmless}`, so that it stays text"));
            Some((text.len(), (*harmless).to_owned()))
        })
    }

    /// The author's own inline command in the harness's syntax, if it means the same there.
    fn inline_shell(&self, command: &str, prompt: &Prompt, dialect: &Commands) -> Option<String> {
        let (open, close) = dialect.inline_shell?;
        let expanded = self.with_variables(command, prompt);
        let root_is_a_word = tackroom_runner::quote(&self.root, Shell::Posix) == self.root;
        let has_arguments = expanded
            .match_indices('$')
            .any(|(at, _)| positional_at(&expanded[at..]).is_some() || expanded[at..].starts_with("$ARGUMENTS"));
        let is_faithful = (expanded == command || root_is_a_word)
            && !has_arguments
            && !expanded.contains(close)
            && !expanded.contains('\n');
        (is_faithful && !(open.ends_with('{') && expanded.contains('{'))).then(|| format!("{open}{expanded}{close}"))
    }
}

/// `$N` or `$ARGUMENTS[N]` at the start of `text`: its length and its index from 0.
fn positional_at(text: &str) -> Option<(usize, usize)> {
    let (start, end) = if text.starts_with("$ARGUMENTS[") { ("$ARGUMENTS[".len(), "]") } else { (1, "") };
    let digits = text.starts_with('$').then(|| text[start..].bytes().take_while(u8::is_ascii_digit).count())?;
    // Longer numbers are prices.
    let is_index = digits == 1 && text[start + digits..].starts_with(end);
    Some((start + digits + end.len(), text[start..start + digits].parse().ok().filter(|_| is_index)?))
}

impl Renderer<'_> {
    pub(super) fn command(&self, target: &Target, prompt: &Prompt, name: &str) -> Option<Drafted> {
        let (_, dialect) = command_files(target)?;
        let mut notes = Vec::new();
        let body = self.command_body(prompt, dialect, &mut notes);
        let mut front: Map<_, _> =
            dialect.keys.iter().filter_map(|key| Some(((*key).to_owned(), prompt.front.get(*key)?.clone()))).collect();
        front.remove("name");
        if dialect.keys.contains(&"description") {
            // Some harnesses end the front matter at the next `---`, even inside a value.
            front.insert("description".to_owned(), json!(description(prompt, &mut notes).replace("---", "--")));
        }
        note_lost_keys(prompt, &|key| dialect.keys.contains(&key), &mut notes);
        let text = match dialect.form {
            CommandForm::Plain => body.trim_start_matches('\n').to_owned(),
            CommandForm::Toml => {
                front.insert("prompt".to_owned(), json!(body.trim_start_matches('\n')));
                toml_file(&front, "prompt")
            }
            _ => front_matter::render(&front, &body),
        };
        Some(Drafted { files: vec![(Form::Command.main_file(target, name), Draft::text(text))], notes })
    }
}
