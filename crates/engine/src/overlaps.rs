//! What else a harness loads beside a rendered server or hook: entries that outrank it, and ones that double it.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tackroom_core::{Context, Gate, GateKind, Surface, dialect::Layering, layout::Servers};

use crate::{
    place::{Clash, Target},
    plan::is_switched_off,
    render::{Desired, Piece, Refusal},
};

/// Adds gates, doubles and refusals to the pieces.
pub fn mark(cx: &Context<'_>, targets: &[Target], desired: &mut Desired) {
    for (which, target) in targets.iter().enumerate() {
        let Some(servers) = &target.layout.mcp else { continue };
        let mut pieces = std::mem::take(&mut desired.shares[which].pieces);

        for piece in pieces.iter_mut().filter(|piece| piece.surface == Surface::Mcp) {
            let Some(entry) = piece.items.first().and_then(|item| desired.items[*item].holds.entry()) else { continue };
            rank(cx, servers, &entry.value, piece);
            piece.doubles.extend(second_copies(cx, servers, desired, &piece.name));
        }
        desired.shares[which].pieces = pieces;
    }
}

/// The files that this harness reads too, in which another harness needs the same server.
fn second_copies(cx: &Context<'_>, servers: &Servers, desired: &Desired, name: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for file in &servers.beside {
        let path = file.resolve(cx);
        let real = cx.disk.real(&path);
        let there = desired.items.iter().filter(|item| item.identity.0 == real);
        if there.filter_map(|item| item.holds.entry()?.key.last()).any(|key| key == name) {
            files.push(path);
        }
    }
    files
}

/// Looks for a server of the same name in the harness's other files.
fn rank(cx: &Context<'_>, servers: &Servers, ours: &Value, piece: &mut Piece) {
    let own_file = cx.disk.real(&servers.config.location.resolve(cx));
    let above = servers.above.iter().rev().map(|layer| (layer, true));
    let below = servers.below.iter().map(|layer| (layer, false));

    for (layer, outranks) in above.chain(below) {
        let path = layer.resolve(cx);
        if !cx.disk.exists(&path) || cx.disk.real(&path) == own_file {
            continue;
        }
        let file = cx.disk.value(&path);
        let theirs = &servers.dialect.key.iter().fold(&*file, |value, key| &value[*key])[&piece.name];
        weigh(servers, ours, &Namesake { entry: theirs, path: &path, outranks }, piece);
    }
}

/// A server of the same name in another file.
struct Namesake<'a> {
    entry: &'a Value,
    path: &'a Path,
    outranks: bool,
}

fn weigh(servers: &Servers, ours: &Value, theirs: &Namesake<'_>, piece: &mut Piece) {
    let dialect = &servers.dialect;
    let name = &piece.name;
    let shown = theirs.path.display();

    let is_local = |entry: &Value| entry.get(dialect.command_key).is_some();
    let is_whole = is_local(theirs.entry) || theirs.entry.get(dialect.url_key).is_some();
    let is_other_kind = is_whole && is_local(theirs.entry) != is_local(ours);
    let joins = dialect.layering == Layering::JoinsLists && is_whole;

    if (dialect.layering != Layering::Replaces && is_other_kind) || (joins && !theirs.outranks) {
        piece.refusal = Some(Refusal::Conflict(Clash {
            detail: format!("it would be merged with the server `{name}` in {shown} into a broken entry"),
            fix: "rename or remove that server".to_owned(),
        }));
        return;
    }
    if theirs.entry.is_null() || (theirs.entry == ours && !joins) {
        return;
    }

    if !theirs.outranks {
        piece.notes.push(format!("hides the server `{name}` in {shown}"));
    } else if is_switched_off(theirs.entry) {
        piece.gates.push(Gate::off(name, theirs.path.to_owned()));
    } else if is_whole || dialect.layering == Layering::Replaces {
        let detail = format!("the server `{name}` in {shown} outranks it");
        piece
            .gates
            .push(Gate::new(GateKind::Shadow, detail, "rename or remove that server").at(theirs.path.to_owned()));
    }
}
