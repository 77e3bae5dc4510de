//! A name for a prompt that is nobody else's. A piece keeps the name that it has.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use foldhash::{HashMap, HashSet};
use tackroom_core::{Surface, plugin::Prompt};

use super::{
    cover::Spot,
    forms::Form,
    ground::{Clash, Ground},
};
use crate::paths::{below, slug};

/// One prompt in one folder, in the dialect of one harness.
#[derive(Clone)]
pub struct Candidate<'a> {
    pub form: Form,
    pub surface: Surface,
    pub prompt: &'a Prompt,
    /// The target whose dialect is written.
    pub writer: usize,
    /// The targets that read it there.
    pub readers: Rc<[usize]>,
}

/// Says whether a folder already has this very piece under a name. Only the renderer can tell.
pub type IsThere<'a> = &'a dyn Fn(Candidate<'_>, &str, &Path) -> bool;

/// The folder that a name is sought in, and what else bears on it.
pub struct Room<'a> {
    pub folder: &'a Spot,
    /// Folders whose names its readers see too.
    pub neighbours: Vec<PathBuf>,
    /// A harness that reads this skill folder, and has the commands as files too.
    pub command_file_reader: Option<&'static str>,
}

pub struct Named {
    pub name: String,
    /// Why it is not the name in the plugin.
    pub note: Option<String>,
}

pub struct Namer<'a> {
    ground: &'a Ground<'a>,
    is_there: IsThere<'a>,
    /// The main files that pieces of this plugin have just been given.
    given: HashSet<PathBuf>,
    /// The files that each piece has now.
    held: HashMap<(Surface, &'a str), Vec<&'a Path>>,
}

impl<'a> Namer<'a> {
    pub fn new(ground: &'a Ground<'a>, is_there: IsThere<'a>) -> Self {
        let mut held: HashMap<_, Vec<_>> = HashMap::default();
        for surface in [Surface::Commands, Surface::Subagents, Surface::Skills] {
            for file in ground.held_on(surface) {
                for piece in &file.pieces {
                    held.entry((surface, *piece)).or_default().push(file.real.as_path());
                }
            }
        }
        Self { ground, is_there, given: HashSet::default(), held }
    }

    /// The prompt's own name, or else `<plugin>-<name>`.
    pub fn name(&mut self, candidate: &Candidate<'_>, room: &Room<'_>) -> Result<Named, Clash> {
        let writer = &self.ground.targets[candidate.writer];
        let plain = candidate.form.plain_name(self.ground.plugin, writer, candidate.prompt);
        let prefixed = slug(&format!("{}-{plain}", self.ground.plugin.name));

        let Some(name) = self.pick(candidate, room, &plain, &prefixed) else {
            let detail = format!("both `{plain}` and `{prefixed}` are taken in {}", room.folder.path.display());
            return Err(Clash { detail, fix: "rename or remove one of those".to_owned() });
        };
        self.given.insert(self.main_file(candidate, &room.folder.real, name));

        let note = if name != plain {
            let reason = self.obstacle(candidate, room, &plain);
            let reason = reason.unwrap_or_else(|| "it keeps the name that it was first given".to_owned());
            Some(format!("installed as `{name}`, because {reason}"))
        } else if let Some(harness) = room.command_file_reader {
            Some(format!("{harness} finds a skill and a command named `{name}`, and may expand neither"))
        } else if name != candidate.prompt.name {
            Some(format!("installed as `{name}`"))
        } else {
            None
        };
        Ok(Named { name: name.to_owned(), note })
    }

    fn pick<'n>(
        &self,
        candidate: &Candidate<'_>,
        room: &Room<'_>,
        plain: &'n str,
        prefixed: &'n str,
    ) -> Option<&'n str> {
        let is_reserved = candidate.form.reserved(&self.ground.targets[candidate.writer]).contains(&plain);
        if !is_reserved && self.has_here(candidate, room, plain) {
            return Some(plain);
        }
        if self.has_here(candidate, room, prefixed) {
            return Some(prefixed);
        }

        // A piece that moves to another folder takes its name along.
        for name in [plain, prefixed] {
            if candidate.form.is_skill() && self.has_elsewhere(candidate, name) && self.is_free(candidate, room, name) {
                return Some(name);
            }
        }

        if self.obstacle(candidate, room, plain).is_none() {
            return Some(plain);
        }
        self.is_free(candidate, room, prefixed).then_some(prefixed)
    }

    /// Why a piece that is new to the folder cannot have its own name there.
    fn obstacle(&self, candidate: &Candidate<'_>, room: &Room<'_>, plain: &str) -> Option<String> {
        let writer = &self.ground.targets[candidate.writer];
        if candidate.form.reserved(writer).contains(&plain) {
            return Some(format!("{} has a `{plain}` of its own", writer.name()));
        }
        if let Some(harness) = room.command_file_reader {
            return Some(format!("{harness} reads this folder too, and has the command `{plain}` as a file"));
        }
        if !self.is_free(candidate, room, plain) {
            return Some(format!("`{plain}` is taken"));
        }
        None
    }

    fn main_file(&self, candidate: &Candidate<'_>, folder: &Path, name: &str) -> PathBuf {
        below(folder, &candidate.form.main_file(&self.ground.targets[candidate.writer], name))
    }

    fn has_here(&self, candidate: &Candidate<'_>, room: &Room<'_>, name: &str) -> bool {
        let main = self.main_file(candidate, &room.folder.real, name);
        self.ground.is_held(&main) && !self.given.contains(&main)
    }

    fn has_elsewhere(&self, candidate: &Candidate<'_>, name: &str) -> bool {
        let main = self.main_file(candidate, Path::new(""), name);
        let files = self.held.get(&(candidate.surface, candidate.prompt.name.as_str()));
        files.is_some_and(|files| files.iter().any(|file| file.ends_with(&main)))
    }

    fn is_free(&self, candidate: &Candidate<'_>, room: &Room<'_>, name: &str) -> bool {
        !self.given.contains(&self.main_file(candidate, &room.folder.real, name))
            && self.is_vacant(candidate, &room.folder.real, name)
            && room.neighbours.iter().all(|folder| self.is_vacant(candidate, folder, name))
    }

    /// Whether `folder` has no piece of this name, or only ours, or the very same one.
    fn is_vacant(&self, candidate: &Candidate<'_>, folder: &Path, name: &str) -> bool {
        let ground = self.ground;
        let entry = below(folder, &candidate.form.entry(&ground.targets[candidate.writer], name));
        if !ground.is_occupied(&entry) {
            return true;
        }

        let main = self.main_file(candidate, folder, name);
        if ground.is_held(&main) {
            return true;
        }

        // Without a `SKILL.md` it is no skill, and only what somebody left in the folder of one.
        let is_folder = !ground.is_link(&entry) && ground.cx.disk.text(&entry).is_none();
        let is_whole_plugin = ground.cx.disk.exists(&entry.join(".claude-plugin/plugin.json"));
        if candidate.form.is_skill() && is_folder && !is_whole_plugin && !ground.is_occupied(&main) {
            return true;
        }

        (self.is_there)(candidate.clone(), name, folder)
    }
}
