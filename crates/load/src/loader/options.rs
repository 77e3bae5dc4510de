//! `userConfig`: the values that the user sets, and the `${user_config.KEY}` references to them.

use std::collections::BTreeMap;

use serde_json::Value;
use tackroom_core::{
    Error, ErrorKind,
    plugin::{Part, Template},
};

use super::{
    manifest::Manifest,
    reader::{Flaw, Loader, Site, flaw},
};
use crate::{
    Settings,
    json::{self, Object},
    names, template,
};

const PREFIX: &str = "user_config.";

impl Loader {
    fn declared_options<'a>(&mut self, manifest: &'a Manifest) -> BTreeMap<&'a str, &'a Object> {
        let mut declared = BTreeMap::new();
        for (file, config) in manifest.values("userConfig") {
            let Some(config) = config.as_object() else {
                self.fault(Site::file(file).near("userConfig"), flaw("`userConfig` is not an object", "make it one"));
                continue;
            };
            for (key, option) in json::sorted(config) {
                match option.as_object().filter(|_| names::is_identifier(key)) {
                    Some(option) => drop(declared.entry(key).or_insert(option)),
                    None => {
                        let fix = "name it with letters, digits and `_`, and describe it in an object";
                        self.fault(Site::file(file).near(key), flaw(format!("the option `{key}` is not valid"), fix));
                    }
                }
            }
        }
        declared
    }

    pub(super) fn refused_options(
        &mut self,
        manifest: &Manifest,
        given: &BTreeMap<String, String>,
    ) -> BTreeMap<String, Error> {
        let declared = self.declared_options(manifest);
        let mut refused = BTreeMap::new();
        for (key, value) in given {
            let error = match declared.get(key.as_str()) {
                Some(option) => given_value(key, option, value).err(),
                None => Some(unknown(&self.plugin.name, key, &declared)),
            };
            refused.extend(error.map(|error| (key.clone(), error)));
        }
        refused
    }

    pub(super) fn options(&mut self, manifest: &Manifest, settings: &Settings) -> Result<(), Error> {
        let given = &settings.options;
        let declared = self.declared_options(manifest);
        if let Some(key) = given.keys().find(|key| !declared.contains_key(key.as_str())) {
            return Err(unknown(&self.plugin.name, key, &declared));
        }

        let mut missing = Vec::new();
        for (key, option) in declared {
            self.option_keys.insert(key.into());
            let value = match given.get(key) {
                Some(value) => Some(given_value(key, option, value)?),
                None => option.get("default").and_then(default_text).map(|text| template::template(&text)),
            };
            match value {
                Some(value) => drop(self.plugin.options.insert(key.into(), value)),
                None if settings.is_preview && is_set(option, "required") => {
                    let stand_in = if is_set(option, "sensitive") {
                        format!("${{{}}}", key.to_uppercase())
                    } else {
                        format!("<{key}>")
                    };
                    self.plugin.options.insert(key.into(), template::template(&stand_in));
                }
                None if is_set(option, "required") => missing.push((key, is_set(option, "sensitive"))),
                None => {}
            }
        }
        if missing.is_empty() { Ok(()) } else { Err(required(&self.plugin.name, &missing)) }
    }

    /// Parses every reference in a value of a server, with options filled in.
    pub(super) fn template(&self, text: &str) -> Result<Template, Flaw> {
        self.scan(text, &|name, default| template::part(name, default))
    }

    /// Fills in the options, and leaves every other reference as written.
    pub(super) fn fill(&self, text: &str) -> Result<String, Flaw> {
        let secret = text.split("${").skip(1).find_map(|stretch| {
            let key = stretch.strip_prefix(PREFIX)?.split(['}', ':']).next()?;
            self.is_from_variable(key).then_some(key)
        });
        if let Some(key) = secret {
            let fix = format!("read CLAUDE_PLUGIN_OPTION_{} in a hook's script instead", key.to_uppercase());
            return Err(flaw(format!("the option `{key}` comes from a variable, and cannot be written here"), fix));
        }
        Ok(template::spell(&self.scan(text, &|_, _| None)?))
    }

    /// As [`Self::fill`], for every string in `value`.
    pub(super) fn fill_all(&self, value: &mut Value) -> Result<(), Flaw> {
        match value {
            Value::String(text) => self.fill(text).map(|filled| *text = filled),
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.fill_all(item)),
            Value::Object(map) => {
                let keys: Vec<String> = json::sorted(map).into_iter().map(|(key, _)| key.into()).collect();
                keys.iter().try_for_each(|key| map.get_mut(key).map_or(Ok(()), |item| self.fill_all(item)))
            }
            _ => Ok(()),
        }
    }

    /// Fills in the options in text for a model. What cannot be filled in stays as written, with a warning.
    pub(super) fn fill_prose(&mut self, site: Site<'_>, text: &str) -> String {
        let mut unfilled = None;
        let filled = template::scan(text, &mut |name, default| {
            let key = name.strip_prefix(PREFIX)?;
            let parts = self.option(key, default).filter(|_| !self.is_from_variable(key));
            if parts.is_none() {
                unfilled.get_or_insert_with(|| key.to_owned());
            }
            parts
        });
        if let Some(key) = unfilled {
            let message = format!("`${{{PREFIX}{key}}}` stays as written: that option is sensitive or not declared");
            self.warn(site, flaw(message, "declare it in `userConfig`, and keep secrets out of text for a model"));
        }
        template::spell(&filled)
    }

    fn is_from_variable(&self, key: &str) -> bool {
        self.plugin.options.get(key).is_some_and(|value| value.0.iter().any(|part| matches!(part, Part::Var { .. })))
    }

    fn scan(&self, text: &str, other: &dyn Fn(&str, Option<&str>) -> Option<Part>) -> Result<Template, Flaw> {
        let mut undeclared = None;
        let template = template::scan(text, &mut |name, default| match name.strip_prefix(PREFIX) {
            Some(key) if self.option_keys.contains(key) => self.option(key, default),
            Some(key) => {
                undeclared.get_or_insert_with(|| key.to_owned());
                None
            }
            None => other(name, default).map(|part| vec![part]),
        });
        match undeclared {
            Some(key) => Err(flaw(format!("the option `{key}` is not declared"), "add it to `userConfig`")),
            None => Ok(template),
        }
    }

    /// The value of a declared option, which is empty if it has none.
    ///
    /// Its bytes count as text of the plugin, so that many references to one long value cannot exhaust memory.
    fn option(&self, key: &str, default: Option<&str>) -> Option<Vec<Part>> {
        if !self.option_keys.contains(key) || self.count_text(0).is_err() {
            return None;
        }
        let value = self.plugin.options.get(key).cloned().unwrap_or_else(|| Template::text(default.unwrap_or("")));
        self.count_text(template::spell(&value).len()).ok()?;
        Some(value.0)
    }
}

/// Refuses an option in a shell command, where its value would be read as code.
pub(super) fn refuse_in_shell(command: &str) -> Result<(), Flaw> {
    if command.contains("${user_config.") {
        let fix = "pass it in a hook's `args`, or read CLAUDE_PLUGIN_OPTION_<KEY> in the script";
        return Err(flaw("`${user_config.…}` is not allowed in a shell command", fix));
    }
    Ok(())
}

fn is_set(option: &Object, flag: &str) -> bool {
    option.get(flag) == Some(&Value::Bool(true))
}

fn default_text(default: &Value) -> Option<String> {
    match default {
        Value::Array(items) => Some(items.iter().filter_map(json::scalar_text).collect::<Vec<_>>().join(",")),
        _ => json::scalar_text(default),
    }
}

/// No message here repeats the value: it may be a secret that was given by mistake.
fn given_value(key: &str, option: &Object, value: &str) -> Result<Template, Error> {
    let refuse = |expected: &str, example: &str| {
        let error = Error::new(ErrorKind::Usage, format!("the option `{key}` must be {expected}"));
        Err(error.with_hint(format!("pass --set {key}={example}")))
    };
    if is_set(option, "sensitive") {
        // Most tokens are valid identifiers too, but few are all in capitals.
        if !names::is_identifier(value) || value.contains(|c: char| c.is_ascii_lowercase()) {
            return refuse("the name, in capitals, of a variable that holds the secret", "VARIABLE_NAME");
        }
        return Ok(Template(vec![Part::Var { name: value.into(), default: None }]));
    }
    let bound = |name| option.get(name).and_then(Value::as_f64);
    let items = if is_set(option, "multiple") { value.split(',').collect() } else { vec![value] };
    for item in items {
        match (json::string(option, "type"), item.parse::<f64>().ok().filter(|number| number.is_finite())) {
            (Some("boolean"), _) if !matches!(item, "true" | "false") => return refuse("`true` or `false`", "true"),
            (Some("number"), None) => return refuse("a number", "NUMBER"),
            (Some("number"), Some(number)) => match (bound("min"), bound("max")) {
                (Some(min), _) if number < min => return refuse(&format!("at least {}", option["min"]), "NUMBER"),
                (_, Some(max)) if number > max => return refuse(&format!("at most {}", option["max"]), "NUMBER"),
                _ => {}
            },
            _ if item.is_empty() && is_set(option, "required") => return refuse("given a value", "VALUE"),
            _ => {}
        }
    }
    Ok(Template::text(value))
}

fn unknown(plugin: &str, key: &str, declared: &BTreeMap<&str, &Object>) -> Error {
    let known = declared.keys().copied().collect::<Vec<_>>().join(", ");
    let hint = if known.is_empty() { "it has no options".into() } else { format!("its options are {known}") };
    let message = format!("`{plugin}` has no option `{}`", names::printable(key));
    Error::new(ErrorKind::Usage, message).with_hint(format!("leave it out: {hint}"))
}

fn required(plugin: &str, missing: &[(&str, bool)]) -> Error {
    let keys: Vec<_> = missing.iter().map(|(key, _)| format!("`{key}`")).collect();
    let flags: Vec<_> = missing.iter().map(|(key, _)| format!("--set {key}=VALUE")).collect();
    let mut hint = format!("pass {}", flags.join(" "));
    for (key, _) in missing.iter().filter(|(_, is_sensitive)| *is_sensitive) {
        hint += &format!("; `{key}` is sensitive, so its VALUE is the name of a variable");
    }
    Error::new(ErrorKind::Usage, format!("`{plugin}` needs a value for {}", keys.join(", "))).with_hint(hint)
}
