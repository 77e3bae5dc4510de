//! The name that a package is installed under. Two sources with one name both install, the second under another.

use tackroom_core::{Error, ErrorKind};
use tackroom_load::{
    Settings, all_pieces,
    source::{Origin, Place, Request},
};

use super::{copy, origin, resolved::Resolved};
use crate::{
    ledger::{Phase, Record},
    setup::{Package, Shaping},
    world::World,
};

/// How a package stands to the plugin that has its name.
enum Kinship {
    /// It is a version of that plugin.
    Same,
    /// It is another plugin, from another source.
    Other,
    /// Only `--force` lets it have the name; the text says whose that is.
    Refused(String),
}

/// Names the packages of one run.
pub struct Namer<'a> {
    world: &'a World,
    program: &'a str,
    /// Whether a package takes the name from whatever has it.
    replaces: bool,
    given: Vec<String>,
}

impl<'a> Namer<'a> {
    pub fn new(world: &'a World, program: &'a str, replaces: bool) -> Self {
        Self { world, program, replaces, given: Vec::new() }
    }

    /// The name that the user asked for; else the one that it was given before; else its own, or one from its owner.
    pub fn name(&mut self, package: &Package, asked: Option<&str>) -> Result<String, Error> {
        let own = package.name()?;
        let name = match asked {
            Some(asked) => {
                let settings = Settings { rename: Some(asked.to_owned()), ..package.settings.clone() };
                self.insist(package, tackroom_load::name(&package.tree, &settings)?)?
            }
            None => match self.renamed_before(package, &own) {
                Some(name) => name,
                None => self.first_free(package, own)?,
            },
        };

        self.check_case(&name)?;
        self.given.push(name.clone());
        Ok(name)
    }

    /// That name or none.
    fn insist(&self, package: &Package, name: String) -> Result<String, Error> {
        match self.kinship(package, &name) {
            Kinship::Same => Ok(name),
            Kinship::Other => Err(taken(&name, "from another source")),
            Kinship::Refused(holder) => Err(taken(&name, &holder)),
        }
    }

    /// Refuses a package that a caller hands over as an installed plugin's next version, if that is another's.
    pub fn check_successor(&self, package: &Package, name: &str) -> Result<(), Error> {
        let is_from_a_folder = package.origin.as_ref().is_some_and(|origin| matches!(origin.place, Place::Folder(_)));
        match self.kinship(package, name) {
            Kinship::Other if is_from_a_folder => Ok(()),
            _ => self.insist(package, name.to_owned()).map(drop),
        }
    }

    fn renamed_before(&self, package: &Package, own: &str) -> Option<String> {
        let ours = origin::portable(self.world, package.origin.as_ref()?)?;
        let is_from_here =
            |record: &Record| record.chosen.origin.as_ref().is_some_and(|theirs| is_same_spot(theirs, &ours));
        if self.world.ledger.record(own).is_some_and(|record| is_from_here(&record)) {
            return None;
        }

        let records = self.world.ledger.all();
        let renamed = records.iter().find(|record| record.chosen.settings.rename.is_some() && is_from_here(record))?;
        Some(renamed.name.clone())
    }

    fn first_free(&self, package: &Package, own: String) -> Result<String, Error> {
        match self.kinship(package, &own) {
            Kinship::Same => return Ok(own),
            Kinship::Refused(holder) => return Err(taken(&own, &holder)),
            Kinship::Other => {}
        }

        let owner = package.origin.as_ref().and_then(Origin::owner_name);
        let mut names: Vec<String> = owner.iter().map(|owner| format!("{owner}-{own}")).collect();
        names.extend((2..100).map(|number| format!("{own}-{number}")));
        let free = names.into_iter().find(|name| matches!(self.kinship(package, name), Kinship::Same));
        free.ok_or_else(|| taken(&own, "from another source"))
    }

    fn kinship(&self, package: &Package, name: &str) -> Kinship {
        if self.given.iter().any(|given| given == name) {
            return Kinship::Other;
        }
        let Some(record) = self.world.ledger.record(name) else { return Kinship::Same };
        if self.replaces || record.phase() == Phase::Remains {
            return Kinship::Same;
        }
        if record.program != self.program {
            return Kinship::Refused(format!("by the program `{}`", record.program));
        }

        let theirs = record.chosen.origin.as_ref().and_then(|origin| origin::located(self.world, origin));
        let is_folder = |origin: &Origin| matches!(origin.place, Place::Folder(_));
        match (&theirs, &package.origin) {
            (None, None) => Kinship::Same,
            (Some(theirs), None) => Kinship::Refused(format!("from {theirs}")),
            (Some(theirs), Some(ours)) if is_folder(theirs) && is_folder(ours) => {
                self.of_folders(package, &record, theirs, ours)
            }
            (Some(theirs), Some(ours)) if theirs.same_repository(ours) => Kinship::Same,
            (Some(_), Some(_)) => Kinship::Other,
            // A project does not record a folder that lies outside it.
            (None, Some(ours)) if is_folder(ours) && self.world.store.project().is_some() => {
                if self.shares_a_piece(package, &record) { Kinship::Same } else { Kinship::Other }
            }
            (None, Some(_)) => Kinship::Refused("from another source".to_owned()),
        }
    }

    /// Another folder holds the same plugin if the first has gone, or if it is a copy or another version of it.
    fn of_folders(&self, package: &Package, record: &Record, theirs: &Origin, ours: &Origin) -> Kinship {
        let folder = origin::folder_of(self.world, theirs);
        if folder.is_none() || folder == origin::folder_of(self.world, ours) {
            return Kinship::Same;
        }

        let settings = Settings { is_preview: true, ..package.settings.clone() };
        let Ok(mut new) = Resolved::load(package.tree.clone(), settings) else { return Kinship::Same };
        let is_other_version = match (&record.resolved.version, &new.plugin.version) {
            (Some(old), Some(new)) => old != new && self.shares_a_piece(package, record),
            _ => false,
        };
        let mut recorded = record.resolved.files.iter();
        let is_copy = new.hash(None).is_ok()
            && recorded.all(|(file, old)| new.digests.get(file).is_some_and(|new| new.hash == old.hash));
        if is_other_version || is_copy { Kinship::Same } else { Kinship::Other }
    }

    /// True too where that cannot be told.
    fn shares_a_piece(&self, package: &Package, record: &Record) -> bool {
        let installed = copy::load(self.world, record, &Shaping::remembered(&record.chosen.settings));
        match (installed, all_pieces(&package.tree, &package.settings)) {
            (Ok(installed), Ok(pieces)) => !tackroom_load::choice::pieces(&installed.plugin).is_disjoint(&pieces),
            _ => true,
        }
    }

    /// Some file systems would take two such names for one.
    fn check_case(&self, name: &str) -> Result<(), Error> {
        let mut known = self.world.ledger.names();
        known.extend(self.given.iter().cloned());
        let Some(twin) = known.iter().find(|other| *other != name && other.eq_ignore_ascii_case(name)) else {
            return Ok(());
        };
        let message = format!("`{name}` differs only in case from the installed `{twin}`");
        Err(Error::new(ErrorKind::NameTaken, message).with_hint(format!("uninstall `{twin}` first")))
    }
}

/// The plugins that came from a source as the user typed it: all of a marketplace's, unless it names an entry.
pub fn installed_from(world: &World, request: &Request) -> Vec<String> {
    let mut names = Vec::new();
    for record in world.ledger.all() {
        let recorded = record.chosen.origin.as_ref().and_then(|origin| origin::located(world, origin));
        if recorded.is_some_and(|recorded| recorded.is_named_by(request.origin())) {
            names.push(record.name.clone());
        }
    }
    names
}

/// Whether two origins name the same plugin, at whatever ref.
fn is_same_spot(one: &Origin, other: &Origin) -> bool {
    one.same_repository(other) && one.subfolder == other.subfolder && one.entry == other.entry
}

fn taken(name: &str, holder: &str) -> Error {
    Error::new(ErrorKind::NameTaken, format!("a plugin named `{name}` was installed {holder}"))
        .with_hint("choose another name with `--as`, or use `--force` to replace it")
}
