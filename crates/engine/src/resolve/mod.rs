//! From wishes to loaded plugins and pinned commits, with the user's consent. No harness is known here.

mod consent;
mod copy;
#[cfg(feature = "import")]
mod import;
mod naming;
mod origin;
mod package;
mod resolved;
#[cfg(feature = "manifest")]
pub mod tree_digest;
mod trim;

use tackroom_core::{Error, ErrorKind};
use tackroom_load::source::{Git, Place};

#[cfg(feature = "import")]
pub use import::Importer;
pub use naming::{Namer, installed_from};
#[cfg(feature = "manifest")]
pub use origin::{folder_of, located};
pub use package::load as load_package;
pub use resolved::Resolved;

use crate::{
    callbacks::Consent,
    ledger::{Digests, Record},
    setup::{Goal, Package, Setup, Shaping, Source, Wish},
    world::World,
};
use consent::Asker;
use origin::Fetcher;

/// One wish, and the version of the plugin that it comes to.
pub struct Granted {
    pub wish: Wish,
    pub version: Version,
}

pub enum Version {
    Loaded(Box<Resolved>),
    /// It is being taken out, which the ledger alone is enough for.
    NotNeeded,
    /// It cannot be loaded, so the ledger alone says what should be there.
    Lost(Error),
}

impl Granted {
    pub fn resolved(&self) -> Option<&Resolved> {
        match &self.version {
            Version::Loaded(resolved) => Some(resolved),
            Version::NotNeeded | Version::Lost(_) => None,
        }
    }
}

/// Each plugin of a set-up by name, with what its wish comes to.
pub type Resolution = Vec<(String, Result<Granted, Error>)>;

/// It can resolve a set-up a second time without fetching or asking again.
pub struct Resolver {
    fetcher: Fetcher,
    asker: Asker,
    consent: Option<Consent>,
    /// A dry run shows what would be asked, and goes on whatever the answer.
    needs_agreement: bool,
}

impl Resolver {
    pub fn new(git: Git, consent: Option<Consent>, needs_agreement: bool) -> Self {
        Self { fetcher: Fetcher::new(git), asker: Asker::default(), consent, needs_agreement }
    }

    pub fn resolve(&mut self, world: &World, setup: Setup) -> Resolution {
        let mut resolution = Resolution::new();
        for (name, wish) in setup.wishes {
            let granted = wish.and_then(|wish| Ok(Granted { version: self.version(world, &name, &wish)?, wish }));
            resolution.push((name, granted));
        }

        self.obtain_consent(world, &mut resolution);
        for (name, outcome) in &mut resolution {
            if let Ok(granted) = outcome {
                keep_from_its_source(world, name, granted);
            }
        }
        for (_, outcome) in &mut resolution {
            if let Ok(Granted { wish, version: Version::Loaded(resolved) }) = outcome
                && let Err(error) = resolved.switch_off(&wish.choices)
            {
                *outcome = Err(error);
            }
        }
        resolution
    }

    fn obtain_consent(&mut self, world: &World, resolution: &mut Resolution) {
        let mut questions = Vec::new();
        for (index, (_, outcome)) in resolution.iter().enumerate() {
            if let Ok(granted) = outcome
                && matches!(granted.wish.goal, Goal::Installed(Source::Package(_) | Source::Origin))
                && let Some(question) = granted
                    .resolved()
                    .and_then(|resolved| consent::question(world, resolved, granted.wish.leeway.agreement))
            {
                questions.push((index, question));
            }
        }

        self.asker.ask(self.consent.as_ref(), questions.iter().map(|(_, question)| question.clone()).collect());
        for (index, question) in questions {
            if self.needs_agreement
                && let Err(error) = self.asker.check(&question)
            {
                resolution[index].1 = Err(error);
            }
        }
    }

    fn version(&mut self, world: &World, name: &str, wish: &Wish) -> Result<Version, Error> {
        let Goal::Installed(source) = &wish.goal else { return Ok(Version::NotNeeded) };
        let record = || world.ledger.installed(name);

        let resolved = match source {
            Source::Package(package) => self.new_version(world, name, package, wish)?,
            Source::Origin => self.at_origin(world, &*record()?, wish)?,
            Source::Copy => copy::load(world, &*record()?, &wish.shaping)?,
            Source::FolderOrCopy => match self.in_folder_or_copy(world, &*record()?, &wish.shaping) {
                Ok(resolved) => resolved,
                Err(error) => return Ok(Version::Lost(error)),
            },
        };
        check_name(name, &resolved)?;
        Ok(Version::Loaded(Box::new(resolved)))
    }

    fn at_origin(&mut self, world: &World, record: &Record, wish: &Wish) -> Result<Resolved, Error> {
        if let Some(origin) = &record.chosen.origin
            && let Some(package) = self.fetcher.fetch(world, origin)?
        {
            return self.new_version(world, &record.name, &package, wish);
        }

        let mut resolved = copy::load(world, record, &wish.shaping)?;
        let warning = Error::new(ErrorKind::Source, "its source cannot be asked again, so our copy was used");
        resolved.warnings.push(warning.with_hint("install from the source to get a new version"));
        Ok(resolved)
    }

    fn new_version(&self, world: &World, name: &str, package: &Package, wish: &Wish) -> Result<Resolved, Error> {
        let mut resolved = self.whole_version(world, name, package, wish)?;
        resolved.digest.clone_from(&package.digest);
        #[cfg(feature = "manifest")]
        if resolved.digest.is_none() && resolved.origin.is_some() {
            resolved.digest = Some(tree_digest::of_package(world, package, &self.fetcher.git, None)?);
        }
        Ok(resolved)
    }

    /// The installed version stays until the new one is whole, unless the user insists.
    fn whole_version(&self, world: &World, name: &str, package: &Package, wish: &Wish) -> Result<Resolved, Error> {
        let record = world.ledger.record(name);
        let git = &self.fetcher.git;
        if wish.leeway.forces_any() {
            return forced_version(world, package, &wish.shaping, record.as_deref(), git);
        }

        let resolved = package::load(world, package, &wish.shaping, record.as_deref(), git)?;
        if resolved.plugin.problems.iter().any(|problem| problem.fault)
            && let Some(record) = record.filter(|record| !record.is_uninstalled())
            && let Ok(installed) = copy::load(world, &record, &wish.shaping)
        {
            package::check_whole(&resolved.plugin, &installed.plugin)?;
        }
        Ok(resolved)
    }

    fn in_folder_or_copy(&mut self, world: &World, record: &Record, shaping: &Shaping) -> Result<Resolved, Error> {
        match self.in_folder(world, record, shaping) {
            Some(resolved) => Ok(resolved),
            None => copy::load(world, record, shaping),
        }
    }

    /// The plugin as its source folder has it now. None if reading that would fetch, or fails.
    fn in_folder(&mut self, world: &World, record: &Record, shaping: &Shaping) -> Option<Resolved> {
        let origin = record.chosen.origin.as_ref()?;
        if !matches!(origin.place, Place::Folder(_) | Place::Harness(_))
            || record.chosen.choices.held
            || record.resolved.commit.is_some()
        {
            return None;
        }
        let package = self.fetcher.fetch(world, origin).ok()??;
        let mut resolved = package::load(world, &package, shaping, Some(record), &self.fetcher.git).ok()?;
        check_name(&record.name, &resolved).ok()?;

        // A checkout may have changed line ends, and Windows has no exec bit. Neither makes a new version.
        let recorded = &record.resolved.files;
        if !is_part_of(&resolved.digests, recorded) {
            return Some(resolved);
        }
        if recorded.len() == resolved.digests.len() {
            resolved.digests.clone_from(recorded);
            resolved.pristine.clone_from(recorded);
            return Some(resolved);
        }

        // Format 1 copied files that are left out today. That is no new version either.
        let is_only_leaner = resolved.reading.is_none()
            && recorded.keys().all(|file| package.tree.contains_key(file) || tackroom_load::is_litter(file));
        if is_only_leaner { None } else { Some(resolved) }
    }
}

/// An imported plugin stays out of the harness that it came from, and out of the places which that one reads.
fn keep_from_its_source(world: &World, name: &str, granted: &mut Granted) {
    if let Some(reading) = granted.resolved().and_then(|resolved| resolved.reading.clone()) {
        return granted.wish.choices.follow(&reading);
    }

    // A manifest says no more of an import than that it leaves the source out.
    let choices = &mut granted.wish.choices;
    if let Some(imported) = world.ledger.record(name).and_then(|record| record.chosen.choices.imported.clone())
        && choices.without.contains(&imported.from)
    {
        choices.imported = Some(imported);
    }
}

/// The installed version of a plugin, with every piece.
pub fn installed_version(world: &World, record: &Record) -> Result<Resolved, Error> {
    copy::load(world, record, &Shaping::remembered(&record.chosen.settings))
}

/// A new version with whatever it lacks, and without the remembered options that it does not take.
fn forced_version(
    world: &World,
    package: &Package,
    shaping: &Shaping,
    record: Option<&Record>,
    git: &Git,
) -> Result<Resolved, Error> {
    let refused = package::refused_keys(package, shaping);
    let mut shaping = shaping.clone();
    shaping.options.retain(|key, _| !refused.contains(key));

    let mut resolved = package::load(world, package, &shaping, record, git)?;
    for key in refused {
        let message = format!("this version does not take what you set for `{key}`, so that is forgotten");
        resolved.warnings.push(Error::new(ErrorKind::Plugin, message));
    }
    Ok(resolved)
}

fn is_part_of(part: &Digests, whole: &Digests) -> bool {
    part.iter().all(|(file, digest)| whole.get(file).is_some_and(|known| known.hash == digest.hash))
}

fn check_name(name: &str, resolved: &Resolved) -> Result<(), Error> {
    if resolved.plugin.name == name {
        return Ok(());
    }
    let message = format!("the source of `{name}` now holds a plugin named `{}`", resolved.plugin.name);
    Err(Error::new(ErrorKind::Plugin, message).with_hint("uninstall the old name and install the new one"))
}
