//! The harnesses that teammates have served in a synced project. A clone has their entries, and no ledger that says so.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use tackroom_core::{View, backends, layout::Hooks};

use crate::world::World;

/// The harnesses whose configs in the project have a hook of ours, or one of these servers.
///
/// A file that two harnesses write to proves neither.
pub fn harnesses(world: &World, servers: &BTreeSet<String>) -> BTreeSet<String> {
    let cx = world.context();
    let mut writers: BTreeMap<PathBuf, BTreeSet<&str>> = BTreeMap::new();
    let mut found = Vec::new();

    for backend in backends() {
        let Ok(layout) = backend.layout(&cx) else { continue };
        let id = backend.info().id;
        if let Some(mcp) = &layout.mcp {
            let path = mcp.config.location.resolve(&cx);
            writers.entry(path.clone()).or_default().insert(id);
            if world.exists(&path) && servers.iter().any(|name| has_key(&world.value(&path), name)) {
                found.push((path, id));
            }
        }
        let hook_configs = match &layout.hooks {
            Some(Hooks::ByEvent(configs, _)) => configs.iter().map(|(config, _)| config).collect(),
            Some(Hooks::InList(config, ..)) => vec![config],
            _ => Vec::new(),
        };
        for config in hook_configs {
            let path = config.location.resolve(&cx);
            writers.entry(path.clone()).or_default().insert(id);
            if world.text(&path).is_some_and(|text| text.contains(tackroom_runner::VERB)) {
                found.push((path, id));
            }
        }
    }
    found.into_iter().filter(|(path, _)| writers[path].len() == 1).map(|(_, id)| id.to_owned()).collect()
}

fn has_key(value: &serde_json::Value, key: &str) -> bool {
    value.as_object().is_some_and(|map| map.contains_key(key) || map.values().any(|inner| has_key(inner, key)))
}
