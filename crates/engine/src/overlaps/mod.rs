//! What a harness loads beside a rendered piece: entries that outrank it, and things of the user's that double it.

mod hooks;
mod servers;

use std::path::Path;

use tackroom_core::{Context, Surface, View, plugin::Plugin};

use crate::{
    paths::below,
    place::Target,
    render::{Desired, DesiredItem, Piece},
    resolve::Resolved,
    world::World,
};
use servers::ServerSearch;

/// Adds gates, doubles and refusals to the pieces.
pub fn mark(world: &World, cx: &Context<'_>, resolved: &Resolved, targets: &[Target], desired: &mut Desired) {
    for (target, share) in targets.iter().zip(&mut desired.shares) {
        mark_servers(world, cx, target, &desired.items, &mut share.pieces);
        mark_hooks(world, cx, &resolved.plugin, target, &mut share.pieces);
        if let Some(folder) = &resolved.folder {
            leave_to_source(world, cx, &resolved.plugin, folder, target, &mut share.pieces);
        }
    }
}

fn served(pieces: &mut [Piece], surface: Surface) -> impl Iterator<Item = &mut Piece> {
    pieces
        .iter_mut()
        .filter(move |piece| piece.surface == surface && piece.refusal.is_none() && !piece.items.is_empty())
}

fn mark_servers(world: &World, cx: &Context<'_>, target: &Target, items: &[DesiredItem], pieces: &mut [Piece]) {
    let Some(servers) = &target.layout.mcp else { return };
    let search = ServerSearch { world, cx, target, servers };

    for piece in served(pieces, Surface::Mcp) {
        let item = &items[piece.items[0]];
        let Some(entry) = item.holds.entry() else { continue };
        search.rank(&entry.value, piece);
        piece.doubles.extend(search.second_copies(items, &piece.name));
        search.find_twin(item, entry, piece);
    }
}

fn mark_hooks(world: &World, cx: &Context<'_>, plugin: &Plugin, target: &Target, pieces: &mut [Piece]) {
    if plugin.hooks.is_empty() {
        return;
    }
    let files = hooks::files(world, cx, target);
    for piece in served(pieces, Surface::Hooks) {
        hooks::find_twin(world, &files, plugin, target, piece);
    }
}

/// A skill whose source lies in a folder that the harness reads is there already, and a copy would load twice.
fn leave_to_source(
    world: &World,
    cx: &Context<'_>,
    plugin: &Plugin,
    folder: &Path,
    target: &Target,
    pieces: &mut [Piece],
) {
    let mut read = Vec::new();
    if let Some(places) = &target.layout.skills {
        read.extend([&places.own].into_iter().chain(&places.also).map(|place| world.real(&place.resolve(cx))));
    }
    if let Some(tree) = &target.layout.tree {
        read.extend(tree.resolve(cx).parent().map(|parent| world.real(parent)));
    }
    read.retain(|place| place.starts_with(folder) || folder.parent() == Some(place));
    if read.is_empty() {
        return;
    }

    for piece in served(pieces, Surface::Skills) {
        let skill = plugin.skills.iter().find(|skill| skill.name == piece.name);
        let Some(file) = skill.and_then(|skill| skill.file.as_deref()) else { continue };
        let source = below(folder, file);
        if world.exists(&source) && read.iter().any(|place| source.ancestors().nth(2) == Some(place)) {
            let note = format!("{} reads it from its source, {}", target.name(), source.display());
            *piece = Piece { notes: vec![note], ..Piece::new(Surface::Skills, &piece.name) };
        }
    }
}
