//! Between an entry of the manifest and the choices that a record holds.

use tackroom_core::{Error, ErrorKind, Surface, backend};
use tackroom_load::source::Origin;
use tackroom_manifest::{Entry, Manifest, Source, server};

use super::files::Listing;
use crate::{
    resolve::{Resolved, located},
    setup::{Choices, Only, Selection, StoredSurface},
    world::World,
};

/// The program whose `mcp add` makes plugins with no source. Another program's are its own, and are never listed.
pub const COMMAND_LINE: &str = "tackroom";

pub fn choices(manifest: &Manifest, entry: &Entry) -> Choices {
    let stored = |surfaces: &Vec<Surface>| surfaces.iter().copied().map(StoredSurface::Known).collect();
    Choices {
        harnesses: manifest.harnesses_of(entry),
        without: manifest.except_of(entry),
        only: entry.only.as_ref().map(stored),
        only_in: entry.only_in.iter().map(|(id, surfaces)| (id.clone(), Some(stored(surfaces)))).collect(),
        disabled: entry.disabled.clone(),
        off: !entry.enabled,
        ..Choices::default()
    }
}

/// Writes the chosen harnesses and surfaces into an entry, but for what the top of the manifest says already.
pub fn note_reach(manifest: &Manifest, choices: &Choices, entry: &mut Entry) {
    if manifest.harnesses_of(entry) != choices.harnesses {
        entry.harnesses = if choices.harnesses == manifest.harnesses { None } else { choices.harnesses.clone() };
    }
    if manifest.except_of(entry) != choices.without {
        entry.except = &choices.without - &manifest.except;
    }

    let known = |only: &Only| Some(only.as_ref()?.iter().filter_map(StoredSurface::known).collect::<Vec<_>>());
    entry.only = known(&choices.only);
    entry.only_in.clear();
    for (id, only) in &choices.only_in {
        entry.only_in.insert(id.clone(), known(only).unwrap_or_else(|| Surface::ALL.to_vec()));
    }
}

/// How the manifest names a plugin's source. None for one that no other machine could get.
pub fn source(world: &World, listing: &Listing, program: &str, resolved: &Resolved) -> Result<Option<Source>, Error> {
    let name = &resolved.plugin.name;
    if let Some(origin) = origin_of(world, resolved) {
        let known = match listing.manifest().entries.get(name).map(|entry| &entry.source) {
            Some(Source::Typed(typed)) => Some(typed),
            _ => None,
        };
        return Ok(Some(Source::Typed(listing.location.spell(&origin, known))));
    }

    if program != COMMAND_LINE {
        return Ok(None);
    }
    if let Some(table) = server::of_tree(name, &resolved.tree) {
        return Ok(Some(Source::Server(table)));
    }
    if world.store.project().is_none() {
        return Ok(None);
    }
    if listing.manifest().vendor {
        return Ok(Some(Source::Vendored));
    }
    let message = format!("`{name}` comes from outside the project, where a teammate's `sync` could not get it");
    let remedy = "move its folder into the project and install that, or run `tackroom init --project --vendor`";
    Err(Error::new(ErrorKind::Config, message).with_hint(remedy))
}

/// Where a plugin came from, with its folder made absolute.
pub fn origin_of(world: &World, resolved: &Resolved) -> Option<Origin> {
    located(world, resolved.origin.as_ref()?)
}

/// Adds harnesses to those that are served without being detected.
pub fn assume<'a>(assumed: &mut Selection, ids: impl IntoIterator<Item = &'a String>) {
    if let Some(named) = &mut assumed.harnesses {
        named.extend(ids.into_iter().filter_map(|id| backend(id)).map(|backend| backend.info().id));
    }
}
