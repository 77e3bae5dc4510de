//! The pieces of an import that a harness loads already. It is told so, and of any second copy that it cannot avoid.

use std::{collections::BTreeMap, path::Path};

use tackroom_core::{Surface, layout::Places};

use super::renderer::Renderer;
use crate::place::{Had, Target, command_files};

impl Renderer<'_> {
    pub(super) fn note_had(&mut self, which: usize, target: &Target) {
        let mut by_place: BTreeMap<&Path, Vec<String>> = BTreeMap::new();
        for had in target.has.iter().filter(|had| target.takes(had.surface)) {
            let is_in_a_folder = matches!(had.surface, Surface::Skills | Surface::Commands | Surface::Subagents);
            let place = if is_in_a_folder { had.file.parent().unwrap_or(&had.file) } else { &had.file };
            by_place.entry(place).or_default().push(label(had));
        }

        let mut notes = Vec::new();
        for (place, pieces) in by_place {
            notes.push(format!("not added, since it has them from {}: {}", place.display(), pieces.join(", ")));
        }
        for had in &target.has {
            if let Some(copy) = self.second_copy(target, had) {
                notes.push(format!("it loads {} twice, since another harness needs {}", label(had), copy.display()));
            }
        }
        self.out.shares[which].notes.extend(notes);
    }

    /// A copy of the piece that is for another harness, in a place that this one reads too.
    fn second_copy(&self, target: &Target, had: &Had) -> Option<&Path> {
        let places = places_of(target, had.surface).filter(|places| !places.unique_names)?;
        let mut read: Vec<_> = [&places.own].into_iter().chain(&places.also).map(|it| self.resolve(it)).collect();
        // Of a chain of files it reads one.
        read.retain(|path| places.first_of.iter().all(|link| self.resolve(link) != *path));

        let pieces = self.out.shares.iter().flat_map(|share| &share.pieces);
        let copies = pieces.filter(|piece| piece.surface == had.surface && piece.name == had.name);
        let mut paths = copies.filter_map(|piece| Some(self.out.items[*piece.items.first()?].path.as_path()));
        paths.find(|path| read.iter().any(|place| path.starts_with(place)))
    }
}

fn places_of(target: &Target, surface: Surface) -> Option<&Places> {
    let layout = &target.layout;
    match surface {
        Surface::Commands => command_files(target).map(|(places, _)| places),
        Surface::Subagents => layout.subagents.as_ref().map(|(places, _)| places),
        Surface::Skills => layout.skills.as_ref(),
        Surface::Instructions => layout.instructions.as_ref().map(|instructions| &instructions.places),
        Surface::Rules => layout.rules.as_ref().map(|(places, _)| places),
        _ => None,
    }
}

fn label(had: &Had) -> String {
    match had.surface {
        Surface::Instructions | Surface::StatusLine => had.surface.to_string(),
        surface => format!("{surface}/{}", had.name),
    }
}
