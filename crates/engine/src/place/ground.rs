//! What placing starts from: the plugin, its harnesses, what it holds already, and a view of the disk.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use tackroom_core::{Context, Gate, GateKind, Location, Surface, layout::Places, plugin::Plugin};

use super::{
    cover::{Reader, Spot},
    target::Target,
};

/// A file that the plugin holds, or holds an entry of.
pub struct HeldFile<'a> {
    pub real: PathBuf,
    pub surface: Option<Surface>,
    /// The pieces that it is part of.
    pub pieces: Vec<&'a str>,
}

/// Why a piece has no place, and the way out.
#[derive(Clone)]
pub struct Clash {
    pub detail: String,
    pub fix: String,
}

/// One harness that a placed piece reaches.
#[derive(Clone)]
pub struct Served {
    pub target: usize,
    /// Other places from which the harness loads the piece too.
    pub doubles: Vec<PathBuf>,
    /// A piece of the same name that outranks it.
    pub shadow: Option<Gate>,
    /// Whether it reads the place only because a link leads there from one of its own.
    pub through_link: bool,
}

pub struct Ground<'a> {
    pub cx: &'a Context<'a>,
    pub plugin: &'a Plugin,
    pub targets: &'a [Target],
    pub held: &'a [HeldFile<'a>],
    /// The folders that take the whole plugin, each with its target.
    pub trees: Vec<(usize, Spot)>,
    held_paths: HashSet<&'a Path>,
}

impl<'a> Ground<'a> {
    pub fn new(cx: &'a Context<'a>, plugin: &'a Plugin, targets: &'a [Target], held: &'a [HeldFile<'a>]) -> Self {
        let held_paths = held.iter().map(|file| file.real.as_path()).collect();
        let mut ground = Self { cx, plugin, targets, held, trees: Vec::new(), held_paths };

        for (index, target) in targets.iter().enumerate() {
            if let Some(tree) = &target.layout.tree {
                ground.trees.push((index, ground.spot(tree)));
            }
        }
        ground
    }

    pub fn spot(&self, location: &Location) -> Spot {
        let path = location.resolve(self.cx);
        Spot { real: self.cx.disk.real(&path), path }
    }

    pub fn spots(&self, locations: &[Location]) -> Vec<Spot> {
        locations.iter().map(|location| self.spot(location)).collect()
    }

    /// `path` in its real folder. A link at `path` itself is not followed.
    pub fn in_real_folder(&self, path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => self.cx.disk.real(folder).join(name),
            _ => path.to_path_buf(),
        }
    }

    pub fn is_held(&self, path: &Path) -> bool {
        !self.held_paths.is_empty() && self.held_paths.contains(self.in_real_folder(path).as_path())
    }

    pub fn is_link(&self, path: &Path) -> bool {
        self.cx.disk.real(path) != self.in_real_folder(path)
    }

    /// Whether anything is at `path`, even a link that leads nowhere.
    pub fn is_occupied(&self, path: &Path) -> bool {
        self.cx.disk.exists(path) || self.is_link(path)
    }

    /// What the plugin holds on a surface, outside the folders that take all of it.
    pub fn held_on(&self, surface: Surface) -> impl Iterator<Item = &HeldFile<'a>> {
        self.held.iter().filter(move |file| {
            file.surface == Some(surface) && !self.trees.iter().any(|(_, tree)| file.real.starts_with(&tree.real))
        })
    }

    pub fn is_in_use(&self, surface: Surface, spot: &Spot) -> bool {
        self.held_on(surface).any(|file| file.real.starts_with(&spot.real))
    }

    /// Whether a place has most of those of `names` that are installed. With none installed, any piece counts.
    ///
    /// The skills of one plugin can lie in different folders, and those of one folder must not draw the others to it.
    pub fn holds_most_of(&self, surface: Surface, names: &[&str], spot: &Spot) -> bool {
        let mut is_here = std::collections::BTreeMap::new();
        for file in self.held_on(surface) {
            for piece in file.pieces.iter().filter(|piece| names.contains(piece)) {
                *is_here.entry(*piece).or_insert(false) |= file.real.starts_with(&spot.real);
            }
        }
        if is_here.is_empty() {
            return self.is_in_use(surface, spot);
        }
        is_here.values().filter(|is_here| **is_here).count() * 2 > is_here.len()
    }

    /// How one harness reads a surface. One that was left out counts only while its own place is in use.
    pub fn reader(&self, index: usize, surface: Surface, places: &Places) -> Option<Reader> {
        let target = &self.targets[index];
        let own = self.spot(&places.own);
        let is_lending = target.departed && self.is_in_use(surface, &own);
        if !target.takes(surface) && !is_lending {
            return None;
        }

        Some(Reader {
            target: index,
            own: Some(own),
            also: self.spots(&places.also),
            maybe: self.spots(&places.maybe),
            chain: self.spots(&places.first_of),
            unique_names: places.unique_names,
            lends_only: is_lending,
        })
    }

    /// The gate for something of somebody else's at `path`, which outranks our piece at `ours`.
    pub fn shadow(&self, path: PathBuf, ours: &Path) -> Option<Gate> {
        let disk = self.cx.disk;
        if !disk.exists(&path) {
            return None;
        }

        let real = disk.real(&path);
        if ours.starts_with(&real) || self.held.iter().any(|file| file.real.starts_with(&real)) {
            return None;
        }

        let detail = format!("{} outranks it", path.display());
        Some(Gate::new(GateKind::Shadow, detail, "rename or remove that one").at(path))
    }
}
