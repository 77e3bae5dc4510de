//! Which harness this process runs inside.

use std::{cmp::Reverse, path::Path};

use serde::Serialize;
use tackroom_core::{Host, Info, View};

use crate::{Harness, Signal};

/// A harness, and what gave it away.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Detected {
    /// Its id, for [`Harness::get`].
    pub id: &'static str,
    /// What its maker calls it.
    pub name: &'static str,
    /// The variable or the marker.
    pub signal: Signal,
}

impl Detected {
    fn new(info: &Info, signal: Signal) -> Self {
        Self { id: info.id, name: info.name, signal }
    }
}

/// The harness that this process runs inside: the one that the environment names, else the only one with a marker in
/// the working folder, else none.
pub fn current(host: &Host, disk: &dyn View) -> Option<Detected> {
    from_env(host).or_else(|| {
        let mut found = from_project(&host.cwd, disk);
        found.pop().filter(|_| found.is_empty())
    })
}

/// The harness whose variables are set. Only those that an agent sets for its children count.
///
/// A fork that also sets its parent's variables comes before the parent. Where one agent has started another, the
/// environment does not say which is nearer: the one with more of its variables set wins, and then the first by id.
pub fn from_env(host: &Host) -> Option<Detected> {
    let matches = Harness::all().map(|harness| (harness.info(), set_signals(harness.info(), host)));
    let matches: Vec<_> = matches.filter(|(_, set)| !set.is_empty()).collect();
    let has_a_fork_here = |parent: &Info| {
        let others = matches.iter().filter(|(other, _)| other.id != parent.id);
        let mut borrowed = others.flat_map(|(other, _)| other.borrowed_signals);
        borrowed.any(|signal| parent.env_signals.iter().any(|own| is_same_signal(own, signal)))
    };
    let (info, set) = matches.iter().min_by_key(|(info, set)| (has_a_fork_here(info), Reverse(set.len()), info.id))?;
    Some(Detected::new(info, Signal::Variable { name: set.first()? }))
}

/// Every harness with a marker of its own directly in `folder`, by id.
///
/// A marker that two harnesses list names neither, and nor does one that tackroom created.
pub fn from_project(folder: &Path, disk: &dyn View) -> Vec<Detected> {
    let detected = |harness: Harness| Some(Detected::new(harness.info(), harness.detect_project(folder, disk)?));
    Harness::all().filter_map(detected).collect()
}

/// The names of the harness's signals that hold.
pub(crate) fn set_signals(info: &Info, host: &Host) -> Vec<&'static str> {
    let holds = |signal: &&'static str| {
        let (name, wanted) = split(signal);
        host.var(name).filter(|value| wanted.is_none_or(|wanted| wanted == *value)).map(|_| name)
    };
    info.env_signals.iter().filter_map(holds).collect()
}

pub(crate) fn project_marker(info: &Info, folder: &Path, disk: &dyn View) -> Option<Signal> {
    let owners = |marker| Harness::all().filter(|harness| harness.info().project_markers.contains(marker)).count();
    let own = info.project_markers.iter().filter(|marker| owners(marker) == 1);
    let mut paths = own.map(|marker| folder.join(marker.trim_end_matches('/')));
    paths.find(|path| disk.exists(path) && !disk.is_ours(path)).map(|path| Signal::Marker { path })
}

fn split(signal: &str) -> (&str, Option<&str>) {
    signal.split_once('=').map_or((signal, None), |(name, value)| (name, Some(value)))
}

/// `NAME` and `NAME=1` are one signal; `NAME=a` and `NAME=b` are two.
fn is_same_signal(left: &str, right: &str) -> bool {
    let ((left, left_value), (right, right_value)) = (split(left), split(right));
    left == right && (left_value.is_none() || right_value.is_none() || left_value == right_value)
}
