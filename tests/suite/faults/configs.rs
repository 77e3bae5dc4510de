//! Every file that `demo` shares with the user, in every harness and at both scopes. They are found by installing it,
//! so a new harness joins each test by itself.

use std::{collections::BTreeMap, fs, path::Path, sync::LazyLock};

use serde_json::{Value, json};
use tackroom_edit::{Document, Format, Scaffold, Step, Tolerance};
use tackroom_tests::{all_ids, write};

use crate::setup::{At, BOTH, Setup, demo};

#[derive(Debug)]
pub struct Config {
    pub harness: &'static str,
    pub at: At,
    /// From the home or the project.
    pub path: String,
    /// None for text with a marked block.
    pub format: Option<Format>,
    pub entries: Vec<Entry>,
    /// Top-level keys that the file must have.
    pub seeds: Vec<String>,
}

#[derive(Debug)]
pub struct Entry {
    pub surface: String,
    pub key: Vec<String>,
    pub value: Value,
    pub is_element: bool,
}

pub static CONFIGS: LazyLock<Vec<Config>> = LazyLock::new(|| {
    let configs: Vec<_> = all_ids().into_iter().flat_map(|id| BOTH.map(|at| discover(id, at))).flatten().collect();
    for format in [None, Some(Format::Toml), Some(Format::Yaml), Some(Format::Json(Tolerance::default()))] {
        assert!(configs.iter().any(|config| config.format == format), "no config in {format:?}");
    }
    configs
});

fn discover(harness: &'static str, at: At) -> Vec<Config> {
    let setup = Setup::new(&[harness], at);
    setup.install(&demo(1));
    if !setup.record_path("demo").exists() {
        return Vec::new();
    }
    let (record, mut configs) = (setup.record("demo"), BTreeMap::new());
    for claim in record["claims"].as_array().unwrap() {
        let spelled = claim["path"].as_str().unwrap();
        let path = setup.path(spelled).strip_prefix(setup.root()).unwrap().to_str().unwrap().to_owned();
        let (kind, held) = claim["holds"].as_object().unwrap().iter().next().unwrap();
        // What lies in a folder named after the plugin is not the user's.
        if kind == "file" || path.contains("demo") {
            continue;
        }
        let format = serde_json::from_value(held["format"].clone()).unwrap();
        let seeds =
            serde_json::from_value(record["owned"]["made"]["files"][spelled]["seeds"].clone()).unwrap_or_default();
        let config =
            configs.entry(path.clone()).or_insert(Config { harness, at, path, format, entries: Vec::new(), seeds });
        config.entries.extend(config.format.map(|_| Entry {
            surface: claim["surface"].as_str().unwrap_or_default().to_owned(),
            key: serde_json::from_value(held["key"].clone()).unwrap(),
            value: without_its_name(&held["key"][0], held["value"].clone()),
            is_element: kind == "element",
        }));
    }
    configs.into_values().collect()
}

/// The configs that hold a piece of `surface`, each with that entry.
pub fn holding(surface: &str) -> Vec<(&'static Config, &'static Entry)> {
    let found: Vec<_> = CONFIGS.iter().filter_map(|config| Some((config, config.entry(surface)?))).collect();
    assert!(!found.is_empty());
    found
}

/// One config for each way of writing a file: its format, and whether it holds keys or lists.
pub fn one_of_each_kind() -> Vec<&'static Config> {
    let mut kinds = BTreeMap::new();
    // Some harnesses allow only keys that they know, which would limit what these files can hold.
    for config in CONFIGS.iter().filter(|config| config.takes_any_key()) {
        let has_list = config.entries.iter().any(|entry| entry.is_element);
        kinds.entry((format!("{:?}", config.format), has_list)).or_insert(config);
    }
    kinds.into_values().collect()
}

impl Config {
    pub fn setup(&self) -> Setup {
        Setup::new(&[self.harness], self.at)
    }

    pub fn name(&self) -> String {
        format!("{} of {} at {:?} scope", self.path, self.harness, self.at)
    }

    pub fn entry(&self, surface: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.surface == surface)
    }

    /// What the harness takes beyond strict JSON; none for the other formats.
    pub fn tolerance(&self) -> Option<Tolerance> {
        if let Some(Format::Json(tolerance)) = self.format { Some(tolerance) } else { None }
    }

    pub fn takes_any_key(&self) -> bool {
        !(self.harness == "codex" && self.path.ends_with("hooks.json"))
    }

    /// The user's own: a setting, a server `mine`, and a hook that runs `mine`.
    pub fn lived_in_value(&self) -> Value {
        let mut value = json!({ "description": "x" });
        for entry in self.entries.iter().filter(|entry| matches!(entry.surface.as_str(), "mcp" | "hooks")) {
            match entry.is_element {
                true => *slot(&mut value, &entry.key) = json!([entry.theirs()]),
                false => *slot(&mut value, &entry.beside("mine")) = entry.theirs(),
            }
        }
        value
    }

    pub fn lived_in(&self) -> String {
        self.format.map_or_else(|| "# Mine\n\nUse tabs.\n".to_owned(), |_| self.render(&self.lived_in_value()))
    }

    pub fn render(&self, value: &Value) -> String {
        tackroom_edit::render(&with_named_lists(value), self.format.unwrap()).unwrap()
    }

    pub fn parse(&self, bytes: &[u8]) -> Value {
        if self.tolerance() == Some(Tolerance::default()) {
            // A reader that is not ours, where there is one.
            return serde_json::from_slice(bytes).unwrap_or_else(|cause| panic!("{}: {cause}", self.name()));
        }
        let mut value = self.open(bytes.to_vec()).get(&[]).unwrap().unwrap();
        for key in self.entries.iter().map(|entry| &entry.key[0]) {
            if let Some(list) = key.strip_suffix("[]").and_then(|name| value.as_object_mut()?.remove(name)) {
                value[key] = by_name(list);
            }
        }
        value
    }

    fn open(&self, bytes: Vec<u8>) -> Document {
        Document::parse(bytes, self.format.unwrap(), Scaffold::default())
            .unwrap_or_else(|cause| panic!("{}: {cause}", self.name()))
    }

    pub fn value(&self, setup: &Setup) -> Value {
        self.parse(&fs::read(setup.path(&self.path)).unwrap())
    }

    /// Changes the file as a person would: in one place.
    pub fn edit(&self, path: &Path, change: impl FnOnce(&mut Document) -> Result<(), tackroom_edit::Error>) {
        let mut document = self.open(fs::read(path).unwrap_or_default());
        change(&mut document).unwrap();
        write(path, document.finish().unwrap().0);
    }

    /// Changes the file as a harness would: by writing all of it anew.
    pub fn rewrite(&self, setup: &Setup, change: impl FnOnce(&mut Value)) {
        let mut value = self.value(setup);
        change(&mut value);
        write(setup.path(&self.path), self.tolerance().map_or_else(|| self.render(&value), |_| value.to_string()));
    }
}

impl Entry {
    /// An entry of the same shape that runs `mine`.
    pub fn theirs(&self) -> Value {
        fn disown(value: &Value) -> Value {
            match value {
                Value::String(text) if text.contains("demo") || text.starts_with("db") => json!("mine"),
                Value::Array(items) => items.iter().map(disown).collect(),
                Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), disown(value))).collect(),
                _ => value.clone(),
            }
        }
        disown(&self.value)
    }

    pub fn beside(&self, name: &str) -> Vec<String> {
        [&self.key[..self.key.len() - 1], &[name.to_owned()]].concat()
    }
}

/// The tests see a list whose elements have names, such as Vibe's servers, as a map under the key `list[]`.
fn by_name(list: Value) -> Value {
    let Value::Array(elements) = list else { return list };
    let name_of = |element: &mut Value| element.as_object_mut().unwrap().remove("name").unwrap();
    elements.into_iter().map(|mut it| (name_of(&mut it).as_str().unwrap().to_owned(), it)).collect()
}

fn with_named_lists(value: &Value) -> Value {
    let Value::Object(members) = value else { return value.clone() };
    let named = |(name, element): (&String, &Value)| {
        let mut element = element.clone();
        element["name"] = json!(name);
        element
    };

    let mut file = json!({});
    for (key, member) in members {
        match (key.strip_suffix("[]"), member.as_object()) {
            (Some(list), Some(elements)) => file[list] = elements.iter().map(named).collect(),
            (list, _) => file[list.unwrap_or(key)] = member.clone(),
        }
    }
    file
}

fn without_its_name(first_key: &Value, mut value: Value) -> Value {
    if first_key.as_str().unwrap().ends_with("[]") {
        value.as_object_mut().unwrap().remove("name");
    }
    value
}

pub fn steps(key: &[String]) -> Vec<Step> {
    key.iter().map(|key| Step::from(key.as_str())).collect()
}

pub fn at<'v>(value: &'v Value, key: &[String]) -> &'v Value {
    key.iter().fold(value, |value, key| &value[key])
}

pub fn slot<'v>(value: &'v mut Value, key: &[String]) -> &'v mut Value {
    key.iter().fold(value, |value, key| &mut value[key])
}

/// Gives the user a file of their own in every place that these harnesses share with us.
pub fn move_in(setup: &Setup, harnesses: &[&str]) -> Vec<&'static Config> {
    let mut configs: Vec<_> =
        CONFIGS.iter().filter(|it| it.at == setup.at && harnesses.contains(&it.harness)).collect();
    configs.sort_by_key(|config| &config.path);
    configs.dedup_by_key(|config| &config.path);
    configs.iter().for_each(|config| write(setup.path(&config.path), config.lived_in()));
    configs
}
