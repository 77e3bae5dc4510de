//! One crate's public items as lines that stay the same when a private module is renamed.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result};
use public_api::PublicItem;
use serde_json::Value;

use crate::codegen::read;

/// Traits that only the compiler can name.
const UNSTABLE_TRAITS: [&str; 3] = [" Freeze for ", " UnsafeUnpin for ", " StructuralPartialEq for "];

pub struct Line {
    pub text: String,
    /// The item of a module that this line is, or belongs to, as `crate::Name`.
    pub owner: String,
    /// The types of our crates that it names, spelled like an owner.
    pub inner_types: Vec<String>,
}

/// With `keeps_places`, the module that an item is in counts too.
pub fn lines(json: &Path, keeps_places: bool) -> Result<Vec<Line>> {
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build();
    let api = api.context("cannot read rustdoc's JSON: the `public-api` crate must fit this version of Rust")?;
    let docs: Value = serde_json::from_str(&read(json)?)?;
    let by_id: HashMap<_, _> = api.items().map(|item| (item.id().0, item)).collect();
    let entry = |item: &PublicItem| &docs["index"][item.id().0.to_string()];
    let krate = json.file_stem().unwrap_or_default().to_string_lossy();

    let mut lines = Vec::new();
    for item in api.items() {
        let mut owner = item;
        while let Some(parent) = owner.parent_id().and_then(|id| by_id.get(&id.0))
            && entry(parent)["inner"].get("module").is_none()
        {
            owner = parent;
        }

        let written = item.to_string();
        let mut text = shorten(&written, keeps_places && owner.id() == item.id());
        if UNSTABLE_TRAITS.iter().any(|name| text.replace('!', "").contains(name)) {
            continue;
        }
        if let Some(names) = closed_members(entry(item), &docs) {
            text += &format!(" {{ {} }}", names.join(", "));
        }

        let mut inner_types = our_types(&written);
        inner_types.extend(entry(item)["inner"]["use"]["source"].as_str().map(our_types).unwrap_or_default());
        let owner = format!("{krate}::{}", entry(owner)["name"].as_str().unwrap_or_default());
        lines.push(Line { text, owner, inner_types });
    }
    Ok(lines)
}

/// The members that a user has to spell out in full, so that one more would break their program: all variants or
/// fields of an exhaustive type, and the required items of a trait.
fn closed_members(item: &Value, docs: &Value) -> Option<Vec<String>> {
    let inner = &item["inner"];
    let is_open =
        |shape: &Value| item["attrs"].to_string().contains("non_exhaustive") || shape["has_stripped_fields"] == true;
    let shapes =
        [&inner["enum"], &inner["struct"]["kind"]["plain"], &inner["variant"]["kind"]["struct"], &inner["trait"]];
    let shape = shapes.into_iter().find(|shape| shape.is_object() && !is_open(shape))?;

    let ids = ["variants", "fields", "items"].into_iter().find_map(|key| shape[key].as_array())?;
    let members = ids.iter().map(|id| &docs["index"][id.to_string()]);
    let required = members.filter(|member| member["inner"]["function"]["has_body"] != true);
    let mut names: Vec<_> = required.filter_map(|member| member["name"].as_str()).map(str::to_owned).collect();
    names.sort();
    Some(names)
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == ':'
}

/// Takes the modules out of each path, or of each but the first: `alloc::vec::Vec::new` becomes `Vec::new`.
fn shorten(line: &str, mut keeps_first: bool) -> String {
    let mut short = String::new();
    for word in line.split_inclusive(|c| !is_in_path(c)) {
        if word.contains("::") && std::mem::take(&mut keeps_first) {
            short += word;
            continue;
        }
        let mut rest = word;
        while let Some((module, after)) = rest.split_once("::")
            && module.starts_with(char::is_lowercase)
        {
            rest = after;
        }
        short += rest;
    }
    short
}

fn our_types(line: &str) -> Vec<String> {
    let paths = line.split(|c| !is_in_path(c)).filter(|word| word.starts_with("tackroom_"));
    let crate_and_type = |path: &str| {
        let name = path.split(':').find(|part| part.starts_with(char::is_uppercase))?;
        Some(format!("{}::{name}", path.split(':').next()?))
    };
    paths.filter_map(crate_and_type).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn modules_are_left_out_but_for_the_place_of_a_stable_item() {
        let line = "pub fn tackroom::registry::find(&str) -> core::option::Option<tackroom_engine::report::Report>";
        assert_eq!(shorten(line, true), "pub fn tackroom::registry::find(&str) -> Option<Report>");
        assert_eq!(shorten("pub tackroom_load::tree::Tree::files: usize", false), "pub Tree::files: usize");
        assert_eq!(our_types(line), ["tackroom_engine::Report"]);
    }

    #[test]
    fn one_more_member_shows_only_where_it_would_break_a_program() {
        let docs = json!({ "index": {
            "1": { "name": "provided", "inner": { "function": { "has_body": true } } },
            "2": { "name": "required", "inner": { "function": { "has_body": false } } },
            "3": { "name": "Red" },
        } });
        let members = |item| closed_members(&item, &docs).map(|names| names.join(" "));
        assert_eq!(members(json!({ "inner": { "trait": { "items": [1, 2] } } })).unwrap(), "required");
        assert_eq!(members(json!({ "inner": { "enum": { "variants": [3] } } })).unwrap(), "Red");
        assert_eq!(members(json!({ "attrs": ["non_exhaustive"], "inner": { "enum": { "variants": [3] } } })), None);
    }
}
