//! One pass over a harness's set-up. Each surface is read in a module of its own.

use std::path::Path;

use tackroom_core::{Backend, Context, Error, ErrorKind, GateKind, LeftBehind, Placed, Surface};

use crate::{
    Import, Ours, Piece,
    files::{self, Files},
    piece::{self, Body},
    places::{Locator, Place},
    secrets,
};

/// The harness to read, and what the reader must know of tackroom's own.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The harness.
    pub backend: &'static dyn Backend,
    /// The machine and the scope, for no plugin in particular.
    pub cx: Context<'a>,
    /// What tackroom installed at that scope.
    pub ours: &'a Ours,
    /// tackroom's folder at that scope.
    pub own_folder: &'a Path,
}

/// Reads a harness's own set-up. `earlier` is the [`Import::private_text`] of the last import, or empty.
///
/// A file that cannot be read is one of [`Import::errors`], and keeps the pieces that it gave earlier.
pub fn read(source: Source<'_>, earlier: &str) -> Result<Import, Error> {
    let mut reader = Reader::new(source, false)?;
    reader.read_pieces();
    reader.skills_with_their_files()?;
    reader.plugins();
    reader.unread_settings();
    reader.visit_doubtful_places();

    for piece in piece::remembered(earlier) {
        if reader.files.errors.iter().any(|error| error.path() == Some(&piece.file)) {
            reader.keep(piece);
        }
    }
    reader.import.pieces.sort_by_key(|piece| piece.surface);
    reader.scripts()?;

    reader.import.errors = reader.files.errors;
    Ok(reader.import)
}

pub(crate) struct Reader<'a> {
    pub source: Source<'a>,
    pub places: Locator<'a>,
    pub files: Files<'a>,
    pub import: Import,
}

impl<'a> Reader<'a> {
    pub fn new(source: Source<'a>, with_doubtful_places: bool) -> Result<Self, Error> {
        let info = source.backend.info();
        let layout = source.backend.layout(&source.cx).map_err(|skip| {
            let message = format!("{} cannot be read at {} scope: {}", info.name, source.cx.scope.as_str(), skip.0);
            let hint = if source.cx.is_project() { "leave out --project" } else { "add --project" };
            Error::new(ErrorKind::Usage, message).with_hint(hint)
        })?;
        Ok(Self {
            source,
            places: Locator::new(source.backend, source.cx, layout, with_doubtful_places),
            files: Files::new(source.ours),
            import: Import { harness: info.id, ..Import::default() },
        })
    }

    pub fn read_pieces(&mut self) {
        self.servers();
        self.hooks();
        self.commands();
        self.subagents();
        self.skills();
        self.texts();
        self.status_line();
        self.permissions();
    }

    /// Notes that the harness loads pieces from these places.
    pub fn visit(&mut self, places: Vec<Place>) -> Vec<Place> {
        self.import.reads.extend(places.iter().map(|place| files::real(&place.path)));
        places
    }

    /// Nothing is taken from a place that it reads only by version or by setting, but a copy there could reach it.
    fn visit_doubtful_places(&mut self) {
        let all = Locator::new(self.source.backend, self.source.cx, self.places.layout.clone(), true);
        self.visit([all.instructions(), all.subagents(), all.rules()].concat());
        if all.layout.skills.as_ref().is_some_and(|places| !places.unique_names) {
            self.visit(all.skills());
        }
    }

    /// Adds a piece from `file`, which is `place` or lies in it, unless the user switched it off in the harness.
    pub fn add(&mut self, place: &Place, file: &Path, surface: Surface, name: &str, body: Body) {
        let cx = self.source.cx;
        let cx = place.plugin.as_ref().map_or(cx, |plugin| cx.for_plugin(plugin, None, None));
        let main_file = if surface == Surface::Skills { file.join("SKILL.md") } else { file.to_owned() };
        let gates = self.source.backend.gates(&cx, &Placed::new(surface, name, &main_file));

        match gates.into_iter().find(|gate| gate.kind == GateKind::OffSwitch) {
            Some(gate) => self.leave(format!("{surface}/{name}"), format!("it is {}", gate.detail), file),
            None => self.keep(Piece { surface, name: name.to_owned(), file: file.to_owned(), body }),
        }
    }

    fn keep(&mut self, piece: Piece) {
        let is_twin = |known: &&Piece| match piece.surface {
            Surface::Hooks => known.name == piece.name && known.body == piece.body,
            Surface::StatusLine => known.surface == piece.surface,
            _ => known.surface == piece.surface && known.name.eq_ignore_ascii_case(&piece.name),
        };
        let Some(twin) = self.import.pieces.iter().find(is_twin) else {
            return self.import.pieces.push(piece);
        };

        let is_a_copy = twin.body == piece.body && piece.surface != Surface::Skills;
        if !is_a_copy && files::real(&twin.file) != files::real(&piece.file) {
            let why = format!("the one in {} has the same name, and is taken", twin.file.display());
            self.leave(format!("{}/{}", piece.surface, piece.name), why, &piece.file);
        }
    }

    pub fn leave(&mut self, what: impl Into<String>, why: impl Into<String>, path: &Path) {
        let what = secrets::masked(&what.into());
        let left = LeftBehind::new(what, why, Some(path));
        if !self.import.left_behind.contains(&left) {
            self.import.left_behind.push(left);
        }
    }

    /// Whether the harness's own files are in the plugin format already.
    pub fn is_native(&self) -> bool {
        self.places.layout.tree.is_some()
    }
}
