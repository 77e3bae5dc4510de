//! One value of a server's entry, so that the harness expands what the plugin meant it to and nothing else.

use tackroom_core::{
    dialect::{Field, Mcp, Vars},
    plugin::{Part, Template},
};

use crate::render::{desired::Piece, renderer::Renderer};

/// Text in the dialect, or why it cannot be said there.
pub type Spelled<T> = Result<T, String>;

/// Spells one server, and notes on its piece what that takes.
pub struct Speller<'a> {
    pub renderer: &'a Renderer<'a>,
    pub dialect: &'a Mcp,
    pub piece: Piece,
}

impl Speller<'_> {
    pub fn spell(&mut self, template: &Template, field: Field) -> Spelled<String> {
        let mut text = String::new();
        for (index, part) in template.0.iter().enumerate() {
            text += &self.part(part, template.0.get(index + 1), field)?;
        }

        if self.dialect.runs_bang && matches!(field, Field::Env | Field::Headers) && text.starts_with('!') {
            return Err("it would run a value that starts with `!` as a command".to_owned());
        }
        Ok(text)
    }

    fn part(&mut self, part: &Part, next: Option<&Part>, field: Field) -> Spelled<String> {
        let renderer = self.renderer;
        let is_native = self.dialect.native;
        // A project's files name no path of this machine.
        let has_paths = renderer.input.store.project().is_none();

        match part {
            Part::Root if is_native => Ok("${CLAUDE_PLUGIN_ROOT}".to_owned()),
            Part::Data if is_native => Ok("${CLAUDE_PLUGIN_DATA}".to_owned()),
            Part::Project if is_native => Ok("${CLAUDE_PROJECT_DIR}".to_owned()),
            Part::Root | Part::Data if has_paths => {
                self.piece.uses_copy = true;
                self.literal(if *part == Part::Root { &renderer.root } else { &renderer.data }, field)
            }
            Part::Root | Part::Data | Part::Project => Err("it cannot name that folder".to_owned()),
            Part::Program => {
                self.piece.uses_runner = true;
                self.literal(&renderer.runner, field)
            }
            Part::Text(text) => self.literal(text, field),
            Part::Var { name, default } => self.reference(name, default.as_deref(), next, field),
        }
    }

    fn literal(&self, text: &str, field: Field) -> Spelled<String> {
        let openers: &[&str] = match self.dialect.vars {
            _ if !self.dialect.expands.contains(&field) => &[],
            Vars::EnvCurly => &["{env:", "{file:"],
            Vars::Bare => &["$"],
            _ if self.dialect.expands_bare => &["$", "`"],
            _ => &["${"],
        };
        match openers.iter().find(|opener| text.contains(**opener)) {
            Some(opener) => Err(format!("it would act on the `{opener}` in text that must stay as it is")),
            None => Ok(text.to_owned()),
        }
    }

    fn reference(&self, name: &str, default: Option<&str>, next: Option<&Part>, field: Field) -> Spelled<String> {
        let dialect = self.dialect;
        if !dialect.expands.contains(&field) || (dialect.unset_is_fatal && field == Field::Env) {
            return Err(no_reference(name, field));
        }

        match (default, dialect.vars) {
            (Some(default), _) if dialect.defaults => Ok(format!("${{{name}:-{}}}", self.literal(default, field)?)),
            (Some(_), _) => Err(no_reference(name, field)),
            (None, Vars::Bare) if !ends_a_name(next) => Err(no_reference(name, field)),
            (None, Vars::Bare) => Ok(format!("${name}")),
            (None, Vars::EnvBraces) => Ok(format!("${{env:{name}}}")),
            (None, Vars::EnvCurly) => Ok(format!("{{env:{name}}}")),
            (None, _) => Ok(format!("${{{name}}}")),
        }
    }
}

/// Whether a bare `$NAME` can stand before this part without running into it.
fn ends_a_name(next: Option<&Part>) -> bool {
    match next {
        Some(Part::Text(text)) => text.starts_with([' ', '/', ':', '-', '.', ',']),
        Some(_) => false,
        None => true,
    }
}

fn no_reference(name: &str, field: Field) -> String {
    let place = match field {
        Field::Url => "a server's address",
        Field::Headers => "a header",
        _ => "a server's entry",
    };
    format!("it cannot refer to ${{{name}}} in {place}, and the value is never written down")
}
