//! What a harness can take from a plugin.

use std::path::Path;

use serde::Serialize;
use tackroom_core::{
    Backend, Info, Platform, Scope, Surface,
    feature::{self, Reader},
    layout::CommandRoute,
    protocol::{Can, Event},
};

use crate::{
    PathScope,
    paths::tags,
    sightings::{bare_layout, both_scopes},
};

/// Whether tackroom serves one surface of a harness at one scope.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Support {
    /// The surface.
    pub surface: Surface,
    /// [`PathScope::User`] or [`PathScope::Project`].
    pub scope: PathScope,
    /// Whether it is served on any platform.
    pub served: bool,
    /// The platforms on which it is served, where only some.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platforms: Option<Vec<Platform>>,
    /// Why it is not served, or not everywhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    /// The surface that carries its pieces, where that is another: commands can become skills.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<Surface>,
    /// The first version of the harness in which it works.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<&'static str>,
}

/// An event at which a plugin's hooks run in a harness.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HookEvent {
    /// Its name in the plugin format.
    pub event: &'static str,
    /// The harness's own event.
    pub fires_at: &'static str,
    /// Whether only the first firing in a session counts, for a harness whose session start cannot add context.
    pub first_only: bool,
    /// What a hook's answer can do there: `block`, `ask`, `context`, `rewrite`.
    pub can: Vec<&'static str>,
}

/// A feature of Claude Code that a harness loses on one surface.
#[derive(Serialize)]
pub(crate) struct Loss {
    feature: &'static str,
    surface: Surface,
    note: String,
}

/// What is lost on each surface, at the first scope that serves it.
pub(crate) fn losses(backend: &dyn Backend) -> Vec<Loss> {
    let scopes = both_scopes(Path::new("."));
    let on_each_platform = |scope| Platform::ALL.iter().map(move |platform| bare_layout(backend, *platform, scope));
    let layouts: Vec<_> = scopes.iter().flat_map(on_each_platform).flatten().collect();

    let mut losses = Vec::new();
    for feature in feature::all() {
        for &surface in feature.surfaces {
            let Some(layout) = layouts.iter().find(|layout| layout.serves(surface).is_ok()) else { continue };
            if let Some(note) = feature.loss(&Reader { info: backend.info(), layout, surface }) {
                losses.push(Loss { feature: feature.id, surface, note: note.text });
            }
        }
    }
    losses
}

pub(crate) fn support(backend: &dyn Backend) -> Vec<Support> {
    let mut cells = Vec::new();
    for scope in both_scopes(Path::new(".")) {
        let layouts: Vec<_> = Platform::ALL.iter().map(|on| (*on, bare_layout(backend, *on, &scope))).collect();
        let as_skills =
            layouts.iter().flat_map(|(_, it)| it).any(|it| matches!(it.commands, Some(CommandRoute::Skills)));
        for &surface in Surface::ALL {
            let (mut served_on, mut reason) = (Vec::new(), None);
            for (platform, layout) in &layouts {
                match layout.as_ref().map_err(|skip| skip.0).and_then(|layout| layout.serves(surface)) {
                    Ok(()) => served_on.push(*platform),
                    Err(why) => reason = reason.or(Some(why)),
                }
            }
            let served = !served_on.is_empty();
            let floor = backend.info().floors_at(&scope).find(|(floored, _)| served && *floored == surface);
            cells.push(Support {
                surface,
                scope: if scope == Scope::User { PathScope::User } else { PathScope::Project },
                served,
                platforms: tags(&served_on).filter(|_| served),
                reason,
                via: (as_skills && surface == Surface::Commands).then_some(Surface::Skills),
                since: floor.map(|(_, version)| version),
            });
        }
    }
    cells
}

pub(crate) fn runs_hooks_natively(backend: &dyn Backend) -> bool {
    let has_tree = |scope| bare_layout(backend, Platform::Linux, scope).is_ok_and(|layout| layout.tree.is_some());
    both_scopes(Path::new(".")).iter().any(has_tree)
}

pub(crate) fn events(info: &Info) -> Vec<HookEvent> {
    const START: &str = "SessionStart";
    let Some(protocol) = info.protocol else { return Vec::new() };
    let stand_in = protocol.opens_at.and_then(|event| protocol.event(event)).map(|carrier| HookEvent {
        event: START,
        fires_at: carrier.theirs,
        first_only: true,
        can: vec!["context"],
    });
    let is_replaced = stand_in.is_some();
    let own = protocol.events.iter().filter(|event| !(is_replaced && event.ours == START)).map(describe);
    stand_in.into_iter().chain(own).collect()
}

fn describe(event: &Event) -> HookEvent {
    let words = [(Can::Block, "block"), (Can::Ask, "ask"), (Can::Context, "context"), (Can::Rewrite, "rewrite")];
    let can = words.iter().filter(|(can, _)| event.can.contains(can)).map(|(_, word)| *word).collect();
    HookEvent { event: event.ours, fires_at: event.theirs, first_only: false, can }
}
