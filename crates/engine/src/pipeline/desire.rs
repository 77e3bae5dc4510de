//! From a resolved plugin and its harnesses to the items that should be on disk.

use std::path::Path;

use tackroom_core::{Context, Surface, View};

use crate::{
    overlaps,
    paths::below,
    place::{self, Candidate, Ground, HeldFile, Placement, Recognisers, Target},
    render::{self, Desired, DesiredItem, Piece, Renderer},
    resolve::Resolved,
    world::{Located, World},
};

/// The plugin to be placed and rendered.
pub struct Subject<'a> {
    pub world: &'a World,
    pub cx: &'a Context<'a>,
    pub old: &'a Located,
    pub resolved: &'a Resolved,
    pub program: &'a str,
    pub targets: &'a [Target],
}

pub fn rendered(subject: &Subject<'_>) -> Desired {
    let Subject { world, cx, resolved, program, targets, .. } = *subject;
    let plugin = &resolved.plugin;
    let unplaced = render::Input {
        store: &world.store,
        cx,
        plugin,
        digests: &resolved.digests,
        program,
        targets,
        placement: &Placement::default(),
    };

    let drafter = Renderer::new(unplaced);
    let is_this_piece = |candidate: Candidate<'_>, name: &str, folder: &Path| {
        let Some(drafted) = drafter.draft(candidate, name) else { return false };
        let mut files = drafted.files.iter().map(|(file, draft)| (world.real(&below(folder, file)), draft.digest));
        files.all(|(real, digest)| world.files.seems_to_hold(&real, &digest).unwrap_or(false))
    };
    let call = format!(" hook {} ", plugin.name);
    let is_our_script =
        |path: &Path| world.text(path).is_some_and(|text| text.contains(tackroom_runner::VERB) && text.contains(&call));

    let held = held_files(subject.old);
    let ground = Ground::new(cx, plugin, targets, &held);
    let placement = place::place(&ground, &Recognisers { piece: &is_this_piece, hook_script: &is_our_script });

    let mut desired = render::render(render::Input { placement: &placement, ..unplaced });
    overlaps::mark(world, cx, resolved, targets, &mut desired);
    desired
}

fn held_files(old: &Located) -> Vec<HeldFile<'_>> {
    let mut held = Vec::new();
    for (identity, claim) in old.claims().filter(|(_, claim)| old.record.is_in_this_profile(claim)) {
        let pieces = claim.pieces.iter().map(String::as_str).collect();
        held.push(HeldFile { real: identity.real.clone(), surface: claim.surface(), pieces });
    }
    held
}

/// The record's own claims as the desired items, with nothing to write them from.
pub fn recorded(world: &World, old: &Located, targets: &[Target]) -> Desired {
    let mut desired = Desired::new(targets.len());
    let mut supports = vec![Vec::new(); targets.len()];

    for (identity, claim) in old.claims() {
        let path = world.store.to_absolute(&claim.path).into_owned();
        let holds = claim.holds.clone();
        let item = desired.add(DesiredItem { path, identity: identity.clone(), holds, content: None, config: None });

        for (which, _) in targets.iter().enumerate().filter(|(_, target)| claim.owners.contains(target.id())) {
            let Some(surface) = claim.surface() else {
                supports[which].push(item);
                continue;
            };
            for name in &claim.pieces {
                let piece = piece_named(&mut desired.shares[which].pieces, surface, name);
                piece.uses_runner |= old.record.owned.runner.is_some() && piece.uses_copy;
                let position = if claim.path.ends_with("SKILL.md") { 0 } else { piece.items.len() };
                piece.items.insert(position, item);
            }
        }
    }

    for (which, items) in supports.into_iter().enumerate() {
        let group = desired.add_group(items);
        let share = &mut desired.shares[which];
        share.extras.push(group);
        share.pieces.iter_mut().filter(|piece| piece.runs_files()).for_each(|piece| piece.needs.push(group));
        share.pieces.sort_by_key(|piece| piece.surface);
    }
    desired
}

fn piece_named<'p>(pieces: &'p mut Vec<Piece>, surface: Surface, name: &str) -> &'p mut Piece {
    let known = pieces.iter().position(|piece| piece.surface == surface && piece.name == name);
    let index = known.unwrap_or_else(|| {
        let uses_copy = matches!(surface, Surface::Hooks | Surface::Mcp | Surface::StatusLine);
        pieces.push(Piece { uses_copy, ..Piece::new(surface, name) });
        pieces.len() - 1
    });
    &mut pieces[index]
}

/// What an earlier release wrote still works, although this one would write it differently. So a status judges the
/// recorded items, and takes from today's rendering only what it says about each piece.
pub fn as_installed_earlier(subject: &Subject<'_>) -> Desired {
    let today = rendered(subject);
    let mut desired = recorded(subject.world, subject.old, subject.targets);

    for (share, today) in desired.shares.iter_mut().zip(today.shares) {
        let mut recorded = std::mem::take(&mut share.pieces);
        for piece in today.pieces {
            let then = recorded.iter().position(|then| then.surface == piece.surface && then.name == piece.name);
            share.pieces.push(match then.map(|index| recorded.swap_remove(index)) {
                Some(Piece { items, needs, uses_copy, .. }) => {
                    let uses_runner = piece.uses_runner && uses_copy && subject.old.record.owned.runner.is_some();
                    Piece { items, needs, refusal: None, uses_runner, ..piece }
                }
                None if piece.refusal.is_some() => Piece { items: Vec::new(), needs: Vec::new(), ..piece },
                None => Piece::unsupported(piece.surface, &piece.name, "the version that installed it left it out"),
            });
        }
        // Files of pieces that today's rendering does not list are there all the same.
        share.extras.push(desired.groups.len());
        desired.groups.push(recorded.into_iter().flat_map(|piece| piece.items).collect());
        share.notes = today.notes;
    }
    desired
}
