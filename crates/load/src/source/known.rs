//! The marketplaces that Claude Code knows on this machine, for `NAME@marketplace-name`.

use std::{fs, path::PathBuf};

use tackroom_core::Host;

use crate::json::{self, Object};

/// Each marketplace by name. There are none if the list is missing or broken.
pub(super) fn marketplaces(host: &Host) -> Object {
    let root = match host.var("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => host.absolute(folder),
        None => host.home.join(".claude"),
    };
    let text = fs::read_to_string(root.join("plugins/known_marketplaces.json")).unwrap_or_default();
    json::object(&text).unwrap_or_default()
}

/// Where one of them comes from, as a source that could be typed. Its own copy is the last resort.
pub(super) fn source_of(marketplace: &serde_json::Value) -> Option<String> {
    let source = &marketplace["source"];
    let place = match source["source"].as_str()? {
        "github" => format!("https://github.com/{}.git", source["repo"].as_str()?),
        "git" => source["url"].as_str()?.to_owned(),
        "directory" => source["path"].as_str()?.to_owned(),
        "file" => PathBuf::from(source["path"].as_str()?).ancestors().nth(2)?.to_str()?.to_owned(),
        _ => marketplace["installLocation"].as_str()?.to_owned(),
    };
    Some(match source["ref"].as_str() {
        Some(reference) => format!("{place}#{reference}"),
        None => place,
    })
}
