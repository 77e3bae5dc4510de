//! What another harness has already, so that an import does not give it a second one.

use std::path::{Path, PathBuf};

use tackroom_core::{Surface, layout::CommandRoute};

use crate::{
    Held, Import, Piece, Source,
    files::real,
    piece::{Body, Server},
    reader::Reader,
};

/// A harness that is about to get an import, and all that it loads today.
pub struct Holder {
    has: Import,
    /// The files and folders from which it loads hooks, whatever their protocol.
    hook_files: Vec<PathBuf>,
    commands_are_skills: bool,
}

impl Holder {
    /// Reads the harness. It holds nothing at a scope that it does not serve, or in a file that is broken.
    pub fn read(source: Source<'_>) -> Self {
        let Ok(mut reader) = Reader::new(source, true) else {
            return Self { has: Import::default(), hook_files: Vec::new(), commands_are_skills: false };
        };
        reader.read_pieces();
        reader.plugins();
        Self {
            hook_files: reader.places.hooks().iter().map(|place| real(&place.path)).collect(),
            commands_are_skills: matches!(reader.places.layout.commands, Some(CommandRoute::Skills)),
            has: reader.import,
        }
    }

    /// Whether it installed a plugin of that name by itself, or loads the plugins that the source has installed.
    pub fn has_plugin(&self, plugin: &Held, source: &Import) -> bool {
        let reads_the_list = !self.has.plugin_lists.is_disjoint(&source.plugin_lists);
        (reads_the_list && matches!(plugin, Held::Entry(_)))
            || self.has.plugins.iter().any(|own| own.name() == plugin.name())
    }

    /// The file from which it loads `piece`, or one of its own that takes that place.
    pub fn file_with<'a>(&'a self, piece: &'a Piece) -> Option<&'a Path> {
        if piece.surface == Surface::Hooks && self.hook_files.contains(&real(&piece.file)) {
            return Some(&piece.file);
        }
        self.has.pieces.iter().find(|held| self.stands_for(held, piece)).map(|held| held.file.as_path())
    }

    fn stands_for(&self, held: &Piece, piece: &Piece) -> bool {
        let is_namesake = held.name.eq_ignore_ascii_case(&piece.name);
        match (&held.body, &piece.body) {
            (Body::Server(ours), Body::Server(theirs)) => is_namesake || start_the_same(ours, theirs),
            (Body::Hook { handler: ours, .. }, Body::Hook { handler: theirs, .. }) => {
                is_namesake && ours.get("command") == theirs.get("command")
            }
            (Body::Permission(ours), Body::Permission(theirs)) => held.name == piece.name && ours <= theirs,
            (Body::Text(ours), Body::Text(theirs)) if is_for_the_model(held) && is_for_the_model(piece) => {
                real(&held.file) == real(&piece.file) || ours.contains(theirs.trim())
            }
            (Body::Skill, _) if piece.surface == Surface::Commands => self.commands_are_skills && is_namesake,
            _ => held.surface == piece.surface && is_namesake,
        }
    }
}

fn is_for_the_model(piece: &Piece) -> bool {
    matches!(piece.surface, Surface::Instructions | Surface::Rules)
}

/// Two servers that differ in their variables or headers may well be two accounts.
fn start_the_same(one: &Server, other: &Server) -> bool {
    one.entry == other.entry && one.secrets == other.secrets
}
