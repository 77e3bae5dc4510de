//! The parts of a Claude tree that are on no surface, and that only a reader of the whole tree can use.

use std::collections::BTreeSet;

use tackroom_core::plugin::Plugin;

use crate::tree;

pub(crate) const FOLDERS: &[&str] = &["bin", "monitors", "output-styles", "themes", "workflows"];
pub(crate) const KEYS: &[&str] = &[
    "binaries",
    "channels",
    "experimental",
    "lspServers",
    "monitors",
    "outputStyles",
    "settings",
    "themes",
    "workflows",
];

/// Takes these parts out of the plugin's manifest and list, and gives their files.
///
/// `bin/` stays, since any piece can call its programs by their bare names. Hook modules are a piece of their own.
pub(crate) fn take_out(plugin: &mut Plugin) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    for part in std::mem::take(&mut plugin.native_parts) {
        if part == "modules" {
            plugin.native_parts.push(part);
        } else if KEYS.contains(&part.as_str()) {
            plugin.manifest.remove(&part);
        } else if plugin.files.contains_key(&part) {
            files.insert(part);
        } else if let Some(folder) = part.strip_suffix('/')
            && folder != "bin"
        {
            files.extend(tree::below(&plugin.files, folder).map(|path| tree::join(folder, path)));
        }
    }
    files
}
