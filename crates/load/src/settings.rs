//! What the user and the source say about a plugin.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// All that loading depends on besides the tree. The same tree and settings always give the same plugin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The name of a plugin without a manifest: its folder's or its marketplace entry's.
    pub fallback_name: String,
    /// Its marketplace entry, without `source`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<Map<String, Value>>,
    /// Values for its `userConfig`. For a sensitive key, the value is the name of a variable.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, String>,
    /// The name to install it under, in place of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rename: Option<String>,
    /// The only pieces to load, each as `SURFACE/NAME`, `SURFACE/*` or `NAME`. One that is missing is a warning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pick: Option<BTreeSet<String>>,
    /// The pieces to leave out, written as those of `pick`.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub skip: BTreeSet<String>,
    /// The one skill that its address names, as in `owner/repo@skill`. The plugin is that skill, under that name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<String>,
    /// Whether it may have no piece, as an imported set-up from which the user has removed the last one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub may_be_empty: bool,
    /// Whether only the formats and layouts of version 0.1 are read. Settings that 0.1 stored lack the key, and what
    /// it installed must load as it did then, until it is updated.
    #[serde(default = "stored_without_the_key")]
    pub released_rules: bool,
    /// Whether the plugin is only looked at, so that a required option may be without a value.
    #[serde(skip)]
    pub is_preview: bool,
}

fn stored_without_the_key() -> bool {
    true
}
