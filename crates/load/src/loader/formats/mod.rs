//! The plugin formats of other agents. Each module says what its manifest declares, in the words of [`Declared`].

mod codex;
mod copilot;
mod cursor;
mod declared;
mod gemini;
mod gemini_command;

use tackroom_core::{Error, ErrorKind};

pub(super) use self::declared::{Declared, Format, HookStyle, Source, Translated};
use super::reader::{Loader, Site};

const FORMATS: &[&Format] = &[&codex::FORMAT, &cursor::FORMAT, &gemini::FORMAT, &copilot::FORMAT];

/// The manifests of other agents, but for a bare `plugin.json`, which many programs have.
pub(crate) fn manifest_files() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().flat_map(|format| format.manifests).copied().filter(|file| *file != "plugin.json")
}

/// Reads each such manifest of the tree. A broken one is an error only where no other describes the tree.
pub(super) fn read_all(loader: &mut Loader, has_own_manifest: bool) -> Result<Vec<Declared>, Error> {
    let mut found = Vec::new();
    let mut broken = None;
    for format in FORMATS {
        let Some(file) = format.manifests.iter().find(|file| (format.is_manifest)(loader, file)) else { continue };
        match loader.json(Site::file(file))? {
            Some(written) => {
                let mut declared = Declared::new(format, file, &written);
                (format.read)(loader, &written, &mut declared);
                found.push(declared);
            }
            None => broken = loader.plugin.problems.last().cloned(),
        }
    }

    match broken {
        Some(fault) if found.is_empty() && !has_own_manifest => {
            Err(Error::new(ErrorKind::Plugin, fault.message).with_path(fault.file).with_hint(fault.fix))
        }
        _ => Ok(found),
    }
}
