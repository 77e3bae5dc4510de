//! Whether a harness can be served at all: its overrides and its version.

use std::{collections::BTreeMap, path::PathBuf, thread};

use tackroom_core::{Context, Empty, Error, ErrorKind, Gate, GateKind, Info, Scope, Surface};
use tackroom_registry::detect;

use crate::{
    apply::{Writer, put_text},
    disk,
    report::Notice,
    store::Store,
};

/// Refuses a variable that is set to nothing, where the harness would then use the working folder.
pub fn check_overrides(info: &Info, cx: &Context<'_>, has_status_line: bool) -> Result<Option<Notice>, Error> {
    let mut warning = None;
    for variable in info.roots.iter().flat_map(|root| root.moved_by) {
        let is_empty = cx.host.raw_var(variable.name).is_some() && cx.host.var(variable.name).is_none();
        if !is_empty || variable.empty == Empty::Unset || !variable.on.contains(&cx.host.platform) {
            continue;
        }
        let message = format!(
            "{} is set but empty, so {} may look for its config in the working folder",
            variable.name, info.name
        );
        let fix = format!("unset {}, or set it to a folder", variable.name);
        if variable.empty != Empty::Disputed || has_status_line {
            return Err(Error::new(ErrorKind::Config, message).with_hint(fix));
        }
        warning = Some(Notice::new(message, fix));
    }
    Ok(warning)
}

/// What a version is too old for: one surface, or with none the whole harness.
pub fn version_gates(info: &Info, scope: &Scope, found: Option<&str>) -> Vec<(Option<Surface>, Gate)> {
    let floors = info
        .floor
        .map(|floor| (None, floor))
        .into_iter()
        .chain(info.floors_at(scope).map(|(surface, floor)| (Some(surface), floor)));
    let gate = |(surface, floor)| {
        let found = found.filter(|found| detect::is_older(found, floor))?;
        let detail = format!("{} {found} is installed, and {floor} or later is needed", info.name);
        Some((surface, Gate::new(GateKind::Version, detail, format!("upgrade {}", info.name))))
    };
    floors.filter_map(gate).collect()
}

/// The versions of harnesses that have a floor, remembered by the identity of their binary.
pub struct Versions {
    path: PathBuf,
    known: Option<BTreeMap<String, Option<String>>>,
    is_changed: bool,
}

impl Versions {
    pub fn new(store: &Store) -> Self {
        Self { path: store.own.join("versions.json"), known: None, is_changed: false }
    }

    /// One version for each of `infos`. Binaries that have to be asked are asked side by side.
    pub fn of(&mut self, infos: &[&Info], cx: &Context<'_>, may_probe: bool) -> Vec<Option<String>> {
        let mut versions = vec![None; infos.len()];
        let mut unknown = Vec::new();
        for (index, info) in infos
            .iter()
            .enumerate()
            .filter(|(_, info)| info.floor.is_some() || info.floors_at(cx.scope).next().is_some())
        {
            let Some(binary) = detect::binary(info, cx.host) else { continue };
            // A harness that updates itself can be newer than its package says, but never older.
            versions[index] =
                detect::known_version(info, cx).filter(|found| version_gates(info, cx.scope, Some(found)).is_empty());
            let Some(found) = binary.metadata().ok().filter(|_| versions[index].is_none()) else { continue };
            let identity =
                format!("{} {} {} {:?}", info.id, cx.disk.real(&binary).display(), found.len(), found.modified().ok());
            match self.known().get(&identity) {
                Some(version) => versions[index].clone_from(version),
                None => unknown.push((index, identity, binary)),
            }
        }
        let host = cx.host;
        thread::scope(|scope| {
            let probes: Vec<_> = unknown
                .iter()
                .filter(|_| may_probe)
                .map(|(.., binary)| scope.spawn(move || detect::probe(binary, host)))
                .collect();
            for ((index, identity, _), probe) in unknown.iter().zip(probes) {
                versions[*index] = probe.join().ok().flatten();
                let prefix = format!("{} ", infos[*index].id);
                self.known().retain(|old, _| !old.starts_with(&prefix));
                self.known().insert(identity.clone(), versions[*index].clone());
                self.is_changed = true;
            }
        });
        versions
    }

    fn known(&mut self) -> &mut BTreeMap<String, Option<String>> {
        let read = || serde_json::from_str(str::from_utf8(&disk::read(&self.path).ok()??).ok()?).ok();
        self.known.get_or_insert_with(|| read().unwrap_or_default())
    }

    /// It is only a cache, so failing to write it is no failure.
    pub fn save(&mut self) {
        if let Some(text) =
            std::mem::take(&mut self.is_changed).then(|| serde_json::to_string(&self.known).ok()).flatten()
        {
            let _ = put_text(Writer(None), &self.path, &text);
        }
    }
}
