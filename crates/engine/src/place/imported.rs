//! What an import changes about a harness's places: the source gets nothing, and no harness gets a piece twice.

use std::path::PathBuf;

use tackroom_core::{
    Context, Layout, Location, Surface,
    layout::{CommandRoute, Hooks, Places},
};

use super::target::{Had, Target};
use crate::{setup::Imported, store::Store};

const CLOSED: &str = "its place for this is one that the imported harness reads, which would get it twice";

/// Tells a target what it has already, and takes from its layout each place that the source reads.
pub fn narrow(imported: &Imported, target: &mut Target, store: &Store, cx: &Context<'_>) {
    if target.id() == imported.from {
        return;
    }
    for (piece, file) in imported.has.get(target.id()).into_iter().flatten() {
        let Some((Ok(surface), name)) = piece.split_once('/').map(|(surface, name)| (surface.parse(), name)) else {
            continue;
        };
        // A plugin has one of each of these, which goes by the plugin's name.
        let name = if matches!(surface, Surface::Instructions | Surface::StatusLine) { cx.plugin.name } else { name };
        target.has.push(Had { surface, name: name.to_owned(), file: store.to_absolute(file).into_owned() });
    }

    let named = imported.reads.iter().map(|path| path.replace("<plugin>", cx.plugin.name));
    let closed = Closed { paths: named.map(|path| cx.disk.real(&store.to_absolute(&path))).collect(), cx };
    closed.take_from(&mut target.layout);
}

struct Closed<'a> {
    paths: Vec<PathBuf>,
    cx: &'a Context<'a>,
}

impl Closed<'_> {
    fn has(&self, location: &Location) -> bool {
        let real = self.cx.disk.real(&location.resolve(self.cx));
        self.paths.iter().any(|closed| real.starts_with(closed))
    }

    fn take_from(&self, layout: &mut Layout) {
        let mut lost = Vec::new();
        // A folder that takes a whole plugin is that harness's alone, even where others look into its parent.
        if layout.tree.is_none() && layout.mcp.take_if(|servers| self.has(&servers.config.location)).is_some() {
            lost.push(Surface::Mcp);
        }
        if layout.hooks.take_if(|hooks| self.has_hooks(hooks)).is_some() {
            lost.extend([Surface::Hooks, Surface::Permissions]);
        }
        if layout.skills.take_if(|places| !self.keeps_a_folder(places)).is_some() {
            lost.push(Surface::Skills);
        }
        if layout.subagents.take_if(|(places, _)| !self.keeps_a_folder(places)).is_some() {
            lost.push(Surface::Subagents);
        }
        if layout.instructions.take_if(|instructions| !self.keeps_a_file(&mut instructions.places)).is_some() {
            lost.extend([Surface::Instructions, Surface::Rules]);
        }
        layout.rules.take_if(|(places, _)| !self.keeps_a_folder(places));

        let has_skills = layout.skills.is_some();
        let is_lost = |route: &mut CommandRoute| match route {
            CommandRoute::Files(places, _) => !self.keeps_a_folder(places),
            _ => !has_skills,
        };
        if layout.commands.take_if(is_lost).is_some() {
            lost.push(Surface::Commands);
        }

        layout.reasons.splice(0..0, lost.into_iter().map(|surface| (surface, CLOSED)));
    }

    fn has_hooks(&self, hooks: &Hooks) -> bool {
        match hooks {
            Hooks::ByEvent(configs, _) => configs.iter().any(|(config, _)| self.has(&config.location)),
            Hooks::InList(config, ..) => self.has(&config.location),
            Hooks::File(location, _) | Hooks::Scripts(location, _) | Hooks::Bridge(location, _) => self.has(location),
            _ => false,
        }
    }

    /// Takes the closed folders out of `places`, and tells whether one is left.
    fn keeps_a_folder(&self, places: &mut Places) -> bool {
        self.demote(places);
        if !self.has(&places.own) {
            return true;
        }
        if places.also.is_empty() {
            return false;
        }
        let closed = std::mem::replace(&mut places.own, places.also.remove(0));
        places.maybe.push(closed);
        true
    }

    /// The same for instructions, where no other file can stand in for the harness's own.
    fn keeps_a_file(&self, places: &mut Places) -> bool {
        self.demote(places);
        let own = places.own.resolve(self.cx);
        let is_in_chain = places.first_of.iter().any(|file| file.resolve(self.cx) == own);
        let winner = places.first_of.iter().find(|file| is_in_chain && self.cx.exists(file));
        !self.has(winner.unwrap_or(&places.own))
    }

    fn demote(&self, places: &mut Places) {
        let closed: Vec<_> = places.also.extract_if(.., |place| self.has(place)).collect();
        places.maybe.extend(closed);
    }
}
