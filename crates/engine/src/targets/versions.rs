//! The versions of the harnesses that have a floor. A binary is asked once, and its answer kept until it changes.

use std::{collections::BTreeMap, path::PathBuf, thread};

use tackroom_core::{Context, Info};
use tackroom_registry::detect;

use super::vetting::version_gates;
use crate::world::World;

const FILE: &str = "versions.json";

/// Versions by the identity of a binary.
type Cache = BTreeMap<String, Option<String>>;

#[derive(Default)]
pub struct Versions {
    by_harness: BTreeMap<&'static str, Option<String>>,
    cache: Option<Cache>,
    is_cache_changed: bool,
}

/// A binary that has to be started to learn its version.
struct Question {
    id: &'static str,
    binary: PathBuf,
    identity: String,
}

impl Versions {
    pub fn of(&self, id: &str) -> Option<&str> {
        self.by_harness.get(id)?.as_deref()
    }

    /// Finds out those that are not known yet. Binaries that have to be asked are asked side by side.
    pub fn learn(&mut self, world: &World, infos: &[&'static Info]) {
        let cx = world.context();
        let mut questions = Vec::new();
        for info in infos {
            if !self.by_harness.contains_key(info.id) {
                questions.extend(self.look_up(world, &cx, info));
            }
        }

        let host = cx.host;
        let answers: Vec<Option<String>> = thread::scope(|scope| {
            let probes: Vec<_> = questions.iter().map(|it| scope.spawn(|| detect::probe(&it.binary, host))).collect();
            probes.into_iter().map(|probe| probe.join().ok().flatten()).collect()
        });
        for (question, version) in questions.into_iter().zip(answers) {
            self.remember(world, question, version);
        }
    }

    fn look_up(&mut self, world: &World, cx: &Context<'_>, info: &'static Info) -> Option<Question> {
        self.by_harness.insert(info.id, None);
        if info.floor.is_none() && info.floors_at(cx.scope).next().is_none() {
            return None;
        }
        let binary = detect::binary(info, cx.host)?;

        // A harness that updates itself can be newer than its package says, but never older.
        if let Some(packaged) = detect::known_version(info, cx)
            && version_gates(info, cx.scope, Some(&packaged)).is_empty()
        {
            self.by_harness.insert(info.id, Some(packaged));
            return None;
        }

        let real = world.files.real(&binary);
        let stat = world.files.stat_on_disk(&real).ok()??;
        let identity = format!("{} {} {} {:?}", info.id, real.display(), stat.size, stat.modified);
        let Some(version) = self.cache(world).get(&identity).cloned() else {
            return Some(Question { id: info.id, binary, identity });
        };
        self.by_harness.insert(info.id, version);
        None
    }

    fn remember(&mut self, world: &World, question: Question, version: Option<String>) {
        let prefix = format!("{} ", question.id);
        let cache = self.cache(world);
        cache.retain(|identity, _| !identity.starts_with(&prefix));
        cache.insert(question.identity, version.clone());

        self.is_cache_changed = true;
        self.by_harness.insert(question.id, version);
    }

    fn cache(&mut self, world: &World) -> &mut Cache {
        self.cache.get_or_insert_with(|| {
            let bytes = world.files.read_on_disk(&world.store.own.join(FILE)).ok().flatten();
            bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
        })
    }

    /// The name and the text of the cache's file, if it has changed.
    pub fn changed_cache(&self) -> Option<(&'static str, String)> {
        if !self.is_cache_changed {
            return None;
        }
        Some((FILE, serde_json::to_string(&self.cache).ok()?))
    }
}
