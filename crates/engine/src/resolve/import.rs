//! A harness's own set-up as a source. Only here is it known what in it is tackroom's.

use std::{fs, path::Path, sync::Arc};

use tackroom_core::{Backend, Error, Surface, backends};
use tackroom_import::{Holder, Import, Ours, Source};
use tackroom_load::source::{Origin, Place};

use crate::{
    ledger::ClaimKind,
    setup::{Imported, Package, Reading},
    world::World,
};

/// Reads harnesses at one scope.
pub struct Importer<'a> {
    world: &'a World,
    ours: Ours,
}

impl<'a> Importer<'a> {
    pub fn new(world: &'a World) -> Self {
        let mut ours = Ours::default();
        for record in world.ledger.all() {
            ours.plugins.insert(record.name.clone());
            for claim in &record.claims {
                let file = world.files.real(&world.store.to_absolute(&claim.path));
                match &claim.holds {
                    ClaimKind::File(_) => drop(ours.files.insert(file)),
                    ClaimKind::Key(entry) => ours.keys.push((file, entry.key.clone())),
                    ClaimKind::Element(entry) => ours.elements.push((file, entry.key.clone(), entry.value.clone())),
                    ClaimKind::Block(_) => {}
                }
            }
        }
        Self { world, ours }
    }

    fn source(&self, backend: &'static dyn Backend) -> Source<'_> {
        Source { backend, cx: self.world.context(), ours: &self.ours, own_folder: &self.world.store.folder.0 }
    }

    /// Reads a harness, whose set-up is or will be the plugin `name`.
    pub fn read(&self, backend: &'static dyn Backend, name: &str) -> Result<Import, Error> {
        let earlier = fs::read_to_string(self.world.store.private_file(name)).unwrap_or_default();
        tackroom_import::read(self.source(backend), &earlier)
    }

    /// What each of the other harnesses has, whether it is on this machine yet or not.
    pub fn holders(&self, import: &Import) -> Vec<(&'static str, Holder)> {
        let others = backends().iter().filter(|backend| backend.info().id != import.harness);
        others.map(|backend| (backend.info().id, Holder::read(self.source(*backend)))).collect()
    }

    /// What holds for every plugin of an import.
    pub fn reading(&self, import: &Import) -> Reading {
        let reads = import.reads.iter().filter_map(|path| self.stored(path)).collect();
        let imported = Imported { from: import.harness.to_owned(), reads, ..Imported::default() };
        Reading { imported, holders: vec![import.harness.to_owned()], ..Reading::default() }
    }

    /// The plugin that the loose pieces make up.
    pub fn package(&self, import: &Import, holders: &[(&'static str, Holder)]) -> Package {
        let mut reading = self.reading(import);
        reading.private_text = Some(import.private_text());
        reading.errors.clone_from(&import.errors);

        for (id, holder) in holders {
            for piece in &import.pieces {
                // Hooks go by their event, so a harness has one only if it has each of its handlers.
                let mut of_the_event =
                    import.pieces.iter().filter(|it| it.surface == Surface::Hooks && it.name == piece.name);
                if let Some(file) = holder.file_with(piece).and_then(|file| self.stored(file))
                    && (piece.surface != Surface::Hooks || of_the_event.all(|it| holder.file_with(it).is_some()))
                {
                    let pieces = reading.imported.has.entry((*id).to_owned()).or_default();
                    pieces.insert(format!("{}/{}", piece.surface, piece.name), file);
                }
            }
        }

        let name = tackroom_import::plugin_name(import.harness);
        let mut package = Package::new(import.tree_with_stored_secrets(&name), &name);
        package.origin =
            Some(Origin { place: Place::Harness(import.harness.to_owned()), subfolder: None, entry: None });
        package.settings.may_be_empty = true;
        package.reading = Some(Arc::new(reading));
        package
    }

    /// A path as a record holds it. A project's record names nothing outside the project.
    fn stored(&self, path: &Path) -> Option<String> {
        let store = &self.world.store;
        store.project().is_none_or(|root| path.starts_with(root)).then(|| store.to_stored(path))
    }
}

/// The plugin `name` as the harness `id` has it now.
pub fn package(world: &World, id: &str, name: &str) -> Result<Package, Error> {
    let importer = Importer::new(world);
    let import = importer.read(tackroom_registry::find(id)?, name)?;
    if import.pieces.is_empty()
        && let Some(error) = import.errors.first()
    {
        return Err(error.clone());
    }
    Ok(importer.package(&import, &importer.holders(&import)))
}
