//! The two files of one scope, read and checked.

use tackroom_core::Error;
use tackroom_manifest::{Editor, Location, Lock, Manifest};

use crate::{vcs::Rewrite, world::World};

const FIRST_TEXT: &str = "# The plugins and servers that `tackroom sync` installs.\n";

pub struct Listing {
    pub location: Location,
    pub editor: Editor,
    pub lock: Lock,
    manifest_text: Option<String>,
    lock_text: Option<String>,
    lock_as_read: Lock,
}

impl Listing {
    /// None if the scope has no manifest.
    pub fn read(world: &World) -> Result<Option<Self>, Error> {
        let location = Location::of(&world.store.host, world.store.project());
        match location.read(&location.manifest)? {
            Some(text) => Self::of(location, Some(text)).map(Some),
            None => Ok(None),
        }
    }

    /// The same, with an empty manifest in place of none.
    pub fn read_or_begin(world: &World) -> Result<Self, Error> {
        let location = Location::of(&world.store.host, world.store.project());
        let text = location.read(&location.manifest)?;
        Self::of(location, text)
    }

    fn of(location: Location, manifest_text: Option<String>) -> Result<Self, Error> {
        let editor = Editor::open(manifest_text.as_deref().unwrap_or(FIRST_TEXT), &location.manifest)?;
        let lock_text = location.read(&location.lock)?;
        let lock = Lock::parse(lock_text.as_deref().unwrap_or_default(), &location.lock)?;
        Ok(Self { location, editor, lock_as_read: lock.clone(), lock, manifest_text, lock_text })
    }

    /// The texts of both files, to tell whether another run has changed them.
    pub fn texts(world: &World) -> [Option<String>; 2] {
        let location = Location::of(&world.store.host, world.store.project());
        [&location.manifest, &location.lock].map(|path| location.read(path).ok().flatten())
    }

    pub fn manifest(&self) -> &Manifest {
        self.editor.manifest()
    }

    /// The files whose text has changed. The lock comes first: a pin with no entry is dropped, but an entry with no pin
    /// would be resolved anew.
    pub fn rewrites(self, world: &World) -> Vec<Rewrite> {
        let mut rewrites = Vec::new();
        if self.lock != self.lock_as_read || self.manifest_text.is_none() {
            let mut text = self.lock.render();
            if self.lock_text.as_ref().is_some_and(|old| old.contains("\r\n")) {
                text = text.replace('\n', "\r\n");
            }
            rewrites.push(Rewrite {
                path: world.files.real(&self.location.lock),
                old: self.lock_text,
                new: Some(text),
            });
        }

        let new = Some(self.editor.text().to_owned());
        rewrites.push(Rewrite { path: world.files.real(&self.location.manifest), old: self.manifest_text, new });
        rewrites.retain(|rewrite| rewrite.old != rewrite.new);
        rewrites
    }
}
