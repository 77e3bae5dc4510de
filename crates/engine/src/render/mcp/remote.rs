//! The entry of a server that has an address.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};
use tackroom_core::{
    dialect::{Field, Mcp},
    feature::{Note, Weight},
    plugin::{Endpoint, Part, Template},
};

use super::speller::{Spelled, Speller};

impl Speller<'_> {
    pub(super) fn remote(&mut self, endpoint: &Endpoint, url_key: &str) -> Spelled<Map<String, Value>> {
        let dialect = self.dialect;
        let url = self.without_defaults(&endpoint.url);
        let mut entry = Map::new();
        entry.insert(url_key.to_owned(), json!(self.spell(&url, Field::Url)?));

        let mut headers = BTreeMap::new();
        for (header, value) in &endpoint.headers {
            let value = self.without_defaults(value);
            if !name_variable(header, &value, dialect, &mut entry) {
                headers.insert(header, value);
            }
        }
        self.add_headers(&headers, &mut entry)?;

        let variables = variables_in(headers.values().chain([&url]));
        if let Some(key) = dialect.pass_key
            && !variables.is_empty()
        {
            entry.insert(key.to_owned(), json!(variables));
        }
        Ok(entry)
    }

    fn add_headers(&mut self, headers: &BTreeMap<&String, Template>, entry: &mut Map<String, Value>) -> Spelled<()> {
        let mut spelled = Map::new();
        for (header, value) in headers {
            spelled.insert((*header).clone(), json!(self.spell(value, Field::Headers)?));
        }
        let Some((outer, inner)) = self.dialect.headers_key.split_first() else { return Ok(()) };
        if spelled.is_empty() {
            return Ok(());
        }

        let mut value = Value::Object(spelled);
        for key in inner.iter().rev() {
            value = json!({ *key: value });
        }
        entry.insert((*outer).to_owned(), value);
        Ok(())
    }

    /// A remote server has no launcher to fall back on, so it keeps the reference and loses the default.
    fn without_defaults(&mut self, template: &Template) -> Template {
        let mut template = template.clone();
        if self.dialect.defaults {
            return template;
        }

        for part in &mut template.0 {
            if let Part::Var { name, default } = part
                && default.take().is_some()
            {
                self.piece.note(Note::new(Weight::Loss, format!("{name} must be set: its default is not carried")));
            }
        }
        template
    }
}

/// Puts a header that is one variable under the harness's key for such a header. Says whether it has one.
fn name_variable(header: &str, value: &Template, dialect: &Mcp, entry: &mut Map<String, Value>) -> bool {
    if let [Part::Text(scheme), Part::Var { name, .. }] = &value.0[..]
        && scheme == "Bearer "
        && header.eq_ignore_ascii_case("authorization")
        && let Some(key) = dialect.bearer_key
    {
        entry.insert(key.to_owned(), json!(name));
        return true;
    }

    if let [Part::Var { name, .. }] = &value.0[..]
        && let Some(key) = dialect.header_vars_key
    {
        entry.entry(key).or_insert(json!({}))[header] = json!(name);
        return true;
    }
    false
}

fn variables_in<'t>(templates: impl Iterator<Item = &'t Template>) -> BTreeSet<&'t str> {
    let mut names = BTreeSet::new();
    for part in templates.flat_map(|template| &template.0) {
        if let Part::Var { name, .. } = part {
            names.insert(name.as_str());
        }
    }
    names
}
