//! Finds the `${…}` references in a plugin's text.

use tackroom_core::plugin::{Part, Template};

use crate::names;

/// Parses the references to the plugin's folders, the project, the installing program and the user's variables.
///
/// Anything else, a lone `$VAR` included, stays text.
pub fn template(text: &str) -> Template {
    scan(text, &mut |name, default| part(name, default).map(|part| vec![part]))
}

/// What `${name}` or `${name:-default}` means in a Claude tree.
pub(crate) fn part(name: &str, default: Option<&str>) -> Option<Part> {
    Some(match name {
        "CLAUDE_PLUGIN_ROOT" | "PLUGIN_ROOT" => Part::Root,
        "CLAUDE_PLUGIN_DATA" | "PLUGIN_DATA" => Part::Data,
        "CLAUDE_PROJECT_DIR" => Part::Project,
        "TACKROOM_PROGRAM" => Part::Program,
        _ if names::is_identifier(name) => Part::Var { name: name.into(), default: default.map(Into::into) },
        _ => return None,
    })
}

/// Gives the parts for a reference's name and default, or `None` to leave it as text.
pub(crate) type Resolve<'a> = dyn FnMut(&str, Option<&str>) -> Option<Vec<Part>> + 'a;

/// Splits `text` at its references in one pass. Neighbouring text is joined.
pub(crate) fn scan(text: &str, resolve: &mut Resolve<'_>) -> Template {
    let mut stretches = text.split("${");
    let mut parts = Vec::new();
    push_text(&mut parts, stretches.next().unwrap_or_default());
    for stretch in stretches {
        let found = stretch.split_once('}').and_then(|(inner, after)| {
            let (name, default) = inner.split_once(":-").map_or((inner, None), |(name, rest)| (name, Some(rest)));
            Some((resolve(name, default)?, after))
        });
        let (resolved, after) = found.unwrap_or_else(|| (vec![Part::Text("${".into())], stretch));
        for part in resolved {
            match part {
                Part::Text(text) => push_text(&mut parts, &text),
                reference => parts.push(reference),
            }
        }
        push_text(&mut parts, after);
    }
    if parts.is_empty() { Template::text("") } else { Template(parts) }
}

/// The template as a Claude tree spells it.
pub(crate) fn spell(template: &Template) -> String {
    template.expand(|part| match part {
        Part::Text(text) => text.clone(),
        Part::Root => "${CLAUDE_PLUGIN_ROOT}".into(),
        Part::Data => "${CLAUDE_PLUGIN_DATA}".into(),
        Part::Project => "${CLAUDE_PROJECT_DIR}".into(),
        Part::Program => "${TACKROOM_PROGRAM}".into(),
        Part::Var { name, default: None } => format!("${{{name}}}"),
        Part::Var { name, default: Some(default) } => format!("${{{name}:-{default}}}"),
    })
}

fn push_text(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        _ if text.is_empty() => {}
        Some(Part::Text(last)) => last.push_str(text),
        _ => parts.push(Part::Text(text.into())),
    }
}
