//! Settings that come from several files, of which the highest that has a key decides.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use serde_json::Value;

use crate::{Context, Gate, GateKind};

/// A stack of settings files, and the gates that its keys put up.
#[derive(Clone, Debug)]
pub struct Settings(Vec<(PathBuf, Rc<Value>)>);

impl Settings {
    /// Reads the files. A missing one says nothing.
    pub fn read(cx: &Context<'_>, lowest_first: &[PathBuf]) -> Self {
        Self(lowest_first.iter().rev().map(|file| (file.clone(), cx.disk.value(file))).collect())
    }

    /// Every value that `keys` lead to, with its file, highest first.
    pub fn all(&self, keys: &[&str]) -> Vec<(&Value, &Path)> {
        let values = self.0.iter().map(|(file, root)| (keys.iter().fold(&**root, |at, key| &at[key]), file.as_path()));
        values.filter(|(value, _)| !value.is_null()).collect()
    }

    /// The value in force, with its file.
    pub fn get(&self, keys: &[&str]) -> Option<(&Value, &Path)> {
        self.all(keys).first().copied()
    }

    /// Whether the value in force is this one.
    pub fn is(&self, keys: &[&str], value: bool) -> bool {
        self.get(keys).is_some_and(|(found, _)| *found == value)
    }

    /// The file in which the list at `keys` holds `name`. The lists of all files add up.
    pub fn listing(&self, keys: &[&str], name: &str) -> Option<&Path> {
        self.all(keys).into_iter().find(|(list, _)| holds(list, name)).map(|(_, file)| file)
    }

    /// An off switch, if the value in force is `off`.
    pub fn off_when(&self, keys: &[&str], off: bool) -> Option<Gate> {
        self.get(keys).filter(|(value, _)| **value == off).map(|(_, file)| switch(keys, file))
    }

    /// An off switch, if a list of exclusions holds `name`.
    pub fn off_if_listed(&self, keys: &[&str], name: &str) -> Option<Gate> {
        self.listing(keys, name).map(|file| switch(keys, file))
    }

    /// An off switch, if a list of all that is allowed has entries and `name` is not one.
    pub fn off_unless_listed(&self, keys: &[&str], name: &str) -> Option<Gate> {
        let (list, file) = self.get(keys)?;
        (!list.as_array()?.is_empty() && !holds(list, name)).then(|| switch(keys, file))
    }

    /// A shadow, if a file above `ours` sets `keys` too.
    pub fn outranks(&self, cx: &Context<'_>, keys: &[&str], ours: &Path) -> Option<Gate> {
        let (_, file) = self.get(keys).filter(|(_, file)| cx.disk.real(file) != cx.disk.real(ours))?;
        let key = keys.join(".");
        let detail = format!("`{key}` in {} wins", file.display());
        Some(Gate::new(GateKind::Shadow, detail, format!("remove `{key}` there")).at(file.to_path_buf()))
    }
}

/// Whether `list` is a JSON list that holds `name`.
pub fn holds(list: &Value, name: &str) -> bool {
    list.as_array().is_some_and(|names| names.iter().any(|listed| listed == name))
}

fn switch(keys: &[&str], file: &Path) -> Gate {
    Gate::off(&keys.join("."), file.to_path_buf())
}
