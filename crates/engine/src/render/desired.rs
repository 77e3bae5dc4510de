//! What rendering gives: the items that should be on disk, and the pieces that they make up.

use std::{path::PathBuf, rc::Rc};

use foldhash::HashMap;
use tackroom_core::{
    Gate, Surface,
    feature::{Note, Weight},
    layout::Config,
    plugin::{Content, Plugin},
};

use crate::{
    ledger::{ClaimKind, Identity},
    place::Clash,
};

/// One thing that should be on disk: a file, a key, an element of a list, or a marked block.
pub struct DesiredItem {
    pub path: PathBuf,
    pub identity: Identity,
    pub holds: ClaimKind,
    /// The bytes of a file or a block.
    pub content: Option<Content>,
    pub config: Option<Rc<Config>>,
}

/// Why a piece is not written.
#[derive(Clone)]
pub enum Refusal {
    Unsupported(String),
    Conflict(Clash),
}

/// One piece in one harness.
#[derive(Clone)]
pub struct Piece {
    pub surface: Surface,
    pub name: String,
    /// Its name in the harness.
    pub installed_as: String,
    /// For a rule that the runner carries: the event at which it does. The gates of that hook are the piece's.
    pub carrier: Option<&'static str>,
    /// The items that are the piece, the main one first.
    pub items: Vec<usize>,
    /// Groups of items without which it does not load.
    pub needs: Vec<usize>,
    pub refusal: Option<Refusal>,
    pub notes: Vec<String>,
    /// Those of the notes that tell of a lost guard or restriction.
    pub lost_restrictions: Vec<String>,
    pub gates: Vec<Gate>,
    /// Other places from which the harness loads it too.
    pub doubles: Vec<PathBuf>,
    pub uses_copy: bool,
    pub uses_runner: bool,
}

impl Piece {
    pub fn new(surface: Surface, name: &str) -> Self {
        Self {
            surface,
            name: name.to_owned(),
            installed_as: name.to_owned(),
            carrier: None,
            items: Vec::new(),
            needs: Vec::new(),
            refusal: None,
            notes: Vec::new(),
            lost_restrictions: Vec::new(),
            gates: Vec::new(),
            doubles: Vec::new(),
            uses_copy: false,
            uses_runner: false,
        }
    }

    pub fn unsupported(surface: Surface, name: &str, reason: impl Into<String>) -> Self {
        let mut piece = Self { refusal: Some(Refusal::Unsupported(reason.into())), ..Self::new(surface, name) };
        if surface == Surface::Hooks && is_a_guard(name) {
            piece.note(Note::new(Weight::Restriction, "this guard checks no tool call"));
        }
        piece
    }

    /// Adds a note, unless it is there already.
    pub fn note(&mut self, note: Note) {
        let text = note.to_string();
        if self.notes.contains(&text) {
            return;
        }
        if note.weight == Weight::Restriction {
            self.lost_restrictions.push(text.clone());
        }
        self.notes.push(text);
    }

    /// Whether it is a program, which any file beside it may be part of.
    pub fn runs_files(&self) -> bool {
        matches!(self.surface, Surface::Hooks | Surface::Mcp)
    }

    pub fn through_runner(self) -> Self {
        Self { uses_copy: true, uses_runner: true, ..self }
    }
}

/// All that one plugin has for one harness.
#[derive(Clone, Default)]
pub struct Share {
    pub pieces: Vec<Piece>,
    /// Groups of items that it gets for parts which are on no surface, such as language servers.
    pub extras: Vec<usize>,
    /// What it cannot be given, beyond single pieces.
    pub notes: Vec<String>,
}

/// Everything that one plugin should have on disk. An item that several harnesses read is here once.
#[derive(Default)]
pub struct Desired {
    pub items: Vec<DesiredItem>,
    pub groups: Vec<Vec<usize>>,
    /// One for each target, in their order.
    pub shares: Vec<Share>,
    index: HashMap<Identity, usize>,
}

impl Desired {
    pub fn new(targets: usize) -> Self {
        Self { shares: vec![Share::default(); targets], ..Self::default() }
    }

    /// Adds an item, and gives its index. Where one is at that place already, the first stands for both.
    pub fn add(&mut self, item: DesiredItem) -> usize {
        if let Some(index) = self.index.get(&item.identity) {
            return *index;
        }

        self.index.insert(item.identity.clone(), self.items.len());
        self.items.push(item);
        self.items.len() - 1
    }

    pub fn add_group(&mut self, items: Vec<usize>) -> usize {
        self.groups.push(items);
        self.groups.len() - 1
    }
}

/// Whether hooks at this event decide if a tool runs.
pub fn is_a_guard(event: &str) -> bool {
    matches!(event, "PreToolUse" | "PermissionRequest")
}

/// The names of a plugin's pieces on one surface. Hooks are named by their event.
pub fn names_on(plugin: &Plugin, surface: Surface) -> Vec<&str> {
    let mut names: Vec<&str> = match surface {
        Surface::Mcp => plugin.servers.iter().map(|server| server.name.as_str()).collect(),
        Surface::Hooks => plugin.hooks.iter().map(|hook| hook.event.as_str()).collect(),
        Surface::Commands => plugin.commands.iter().map(|prompt| prompt.name.as_str()).collect(),
        Surface::Subagents => plugin.subagents.iter().map(|prompt| prompt.name.as_str()).collect(),
        Surface::Skills => plugin.skills.iter().map(|prompt| prompt.name.as_str()).collect(),
        Surface::Instructions => plugin.instructions.iter().map(|_| plugin.name.as_str()).collect(),
        Surface::StatusLine => plugin.status_line.iter().map(|_| plugin.name.as_str()).collect(),
        Surface::Permissions => plugin.permissions.iter().map(|permission| permission.rule.as_str()).collect(),
        Surface::Rules => plugin.rules.iter().map(|rule| rule.name.as_str()).collect(),
        _ => Vec::new(),
    };

    let mut seen = foldhash::HashSet::default();
    names.retain(|name| seen.insert(*name));
    names
}
