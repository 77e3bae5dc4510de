//! A plugin's origin, as a record holds it and as this machine reaches it.

use std::path::PathBuf;

use tackroom_core::Error;
use tackroom_load::source::{self, Git, Opened, Origin, Place, Request};

use crate::{paths::below, setup::Package, world::World};

/// An origin as a record may hold it. A project records a folder only if it lies inside.
pub fn portable(world: &World, origin: &Origin) -> Option<Origin> {
    let (Some(root), Place::Folder(folder)) = (world.store.project(), &origin.place) else {
        return Some(origin.clone());
    };

    let real = world.files.real(folder);
    if !real.starts_with(root) {
        return None;
    }
    let inner = if real == root { ".".to_owned() } else { world.store.to_stored(&real) };
    Some(Origin { place: Place::Folder(inner.into()), ..origin.clone() })
}

/// A recorded origin with its folder made absolute. None for a folder that a project's record may not name.
pub fn located(world: &World, origin: &Origin) -> Option<Origin> {
    let (Some(root), Place::Folder(folder)) = (world.store.project(), &origin.place) else {
        return Some(origin.clone());
    };

    let real = world.files.real(&root.join(folder));
    world.store.confine(&real).ok()?;
    Some(Origin { place: Place::Folder(real), ..origin.clone() })
}

/// The real folder that a located origin names, with its subfolder. None if it is no folder, or is gone.
pub fn folder_of(world: &World, origin: &Origin) -> Option<PathBuf> {
    let Place::Folder(folder) = &origin.place else { return None };
    let real = world.files.real(&below(folder, origin.subfolder.as_deref().unwrap_or_default()));
    world.files.is_folder_on_disk(&real).then_some(real)
}

/// Asks sources for their plugins, each source once.
pub struct Fetcher {
    pub git: Git,
    opened: Vec<(Origin, Opened)>,
}

impl Fetcher {
    pub fn new(git: Git) -> Self {
        Self { git, opened: Vec::new() }
    }

    /// The plugin at a recorded origin. None if that is a folder which is gone.
    pub fn fetch(&mut self, world: &World, origin: &Origin) -> Result<Option<Package>, Error> {
        let Some(mut origin) = located(world, origin) else { return Ok(None) };
        if matches!(origin.place, Place::Folder(_)) && folder_of(world, &origin).is_none() {
            return Ok(None);
        }

        let entry = origin.entry.take();
        let index = match self.opened.iter().position(|(known, _)| *known == origin) {
            Some(index) => index,
            None => {
                self.opened.push((origin.clone(), source::open(&Request::from(origin), &self.git)?));
                self.opened.len() - 1
            }
        };
        Ok(Some(self.opened[index].1.plugin(entry.as_deref(), &self.git)?.into()))
    }
}
