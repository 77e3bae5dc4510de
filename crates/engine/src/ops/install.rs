//! Install and update.

use std::{collections::BTreeMap, rc::Rc};

use tackroom_core::{Error, ErrorKind};
use tackroom_load::{
    review::review,
    source::{self, Opened, Origin, Place, Request},
};

use super::{Session, choose::note_choices, gather, reading, reconcile::Task, same_name, writing};
use crate::{
    job::{Job, Loaded, Package, Review},
    ledger::{FORMAT, Phase, Record, Stored},
    report::{Notice, PluginReport, Report, Verb},
};

/// Installs each package, or brings it up to date if it is installed.
pub fn install(job: &Job, packages: &[Package]) -> Result<Report, Error> {
    let no_options = BTreeMap::new();
    // Asking the user comes before the lock, so that nobody waits for the answer.
    let loaded: Vec<_> = reading(job, |session| {
        let load = |package: &Package| {
            let has_options = package.has_options()?;
            let record = has_options.then(|| session.ledger.installed(&package.name()?)).and_then(Result::ok);
            session.agreed(
                package.load(&job.options, record.as_ref().map_or(&no_options, |record| &record.settings.options))?,
            )
        };
        Ok(packages.iter().map(|package| (package.settings.fallback_name.clone(), load(package))).collect())
    })?;
    if let [(_, Err(error))] = loaded.as_slice() {
        return Err(error.clone());
    }
    let results = writing(job, job.lock_patience, |session| {
        Ok(loaded.into_iter().map(|(name, loaded)| (name, loaded.and_then(|loaded| session.install(loaded)))).collect())
    })?;
    gather(job, Verb::Install, packages.len() == 1, results)
}

/// Installs what the ledger already lists, from our copies alone: for a fresh clone of a project.
pub fn restore(job: &Job) -> Result<Report, Error> {
    let results: Vec<_> = writing(job, job.lock_patience, |session| {
        let (names, here) = (session.living(None), session.harnesses_here());
        let mut restore = |name: &str| {
            let record = session.ledger.installed(name)?;
            let loaded = session.stored(&record)?;
            let mut new = record.without_claims();
            note_choices(&mut new, job, false);
            // Whoever installed it chose among their own harnesses, not against a teammate's.
            new.choices.harnesses.iter_mut().for_each(|chosen| chosen.extend(here.iter().map(|id| (*id).to_owned())));
            session.reconcile(Task { verb: Verb::Install, old: &record, new, loaded: Some(&loaded), recovering: false })
        };
        Ok(names.into_iter().map(|name| (name.clone(), restore(&name))).collect())
    })?;
    if results.is_empty() {
        let error = Error::new(ErrorKind::Usage, format!("no plugin is recorded at {} scope", job.scope.as_str()));
        return Err(error.with_hint("name a source to install"));
    }
    gather(job, Verb::Install, false, results)
}

/// Updates from each plugin's recorded source, or with `package` from that.
pub fn update(job: &Job, name: Option<&str>, package: Option<&Package>) -> Result<Report, Error> {
    let given = package.map(Package::name).transpose()?;
    let name = name.or(given.as_deref());
    // Fetching comes before the lock too. A fetched tree lives as long as its package.
    let fetched: Vec<_> = reading(job, |session| {
        let mut opened = Vec::new();
        let mut fetch = |name: &str| {
            let record = session.ledger.installed(name)?;
            let package = match package {
                Some(package) => Some(package.clone()),
                None => session.fetch(&record, &mut opened)?,
            };
            let load = |package: &Package| {
                session.agreed(same_name(&record, package.load(&job.options, &record.settings.options)?)?)
            };
            Ok((package.as_ref().map(load).transpose()?, package))
        };
        Ok(session.living(name).into_iter().map(|name| (name.clone(), fetch(&name))).collect())
    })?;
    let results = writing(job, job.lock_patience, |session| {
        let mut update = |name: &str, fetched: Result<(Option<Loaded>, Option<Package>), Error>| {
            let ((loaded, _package), record) = (fetched?, session.ledger.installed(name)?);
            if record.phase == Phase::Remains {
                return Err(Error::new(ErrorKind::NotInstalled, format!("`{name}` was uninstalled"))
                    .with_hint("install it again"));
            }
            let Some(loaded) = loaded else {
                let mut report = session.renew(Verb::Update, &record, &session.stored(&record)?)?;
                report.warnings.push(Notice::new(
                    "its source cannot be asked again, so our copy was used",
                    "install from the source to get a new version",
                ));
                return Ok(report);
            };
            if package.is_some() {
                session.check_name(&record, &loaded)?;
            }
            session.renew(Verb::Update, &record, &loaded.hashed(Some(&record))?)
        };
        Ok(fetched.into_iter().map(|(name, fetched)| (name.clone(), update(&name, fetched))).collect())
    })?;
    gather(job, Verb::Update, name.is_some(), results)
}

impl Session<'_> {
    /// The plugin that was named, or else all that have not been uninstalled.
    fn living(&self, name: Option<&str>) -> Vec<String> {
        let ledger = self.ledger;
        let is_living = |name: &String| !matches!(ledger.get(name), Stored::Read(record) if matches!(record.phase, Phase::Remains | Phase::Uninstalling));
        name.map_or_else(
            || ledger.names_and_strays().into_iter().filter(is_living).collect(),
            |name| vec![name.to_owned()],
        )
    }

    fn install(&mut self, loaded: Loaded) -> Result<PluginReport, Error> {
        let name = loaded.plugin.name.clone();
        let (old, recovering) = match self.ledger.get(&name) {
            Stored::Read(record) => (record, false),
            Stored::TooNew(error, _) => return Err(error),
            Stored::Damaged(_) => (Rc::new(Record { name: name.clone(), ..Record::default() }), true),
            Stored::Absent => {
                (Rc::new(Record { name: name.clone(), ..Record::default() }), self.store.folder.plugin(&name).exists())
            }
        };
        if let Some(twin) =
            self.ledger.names().iter().find(|other| **other != name && other.eq_ignore_ascii_case(&name))
        {
            let message = format!("`{name}` differs only in case from the installed `{twin}`");
            return Err(Error::new(ErrorKind::NameTaken, message).with_hint(format!("uninstall `{twin}` first")));
        }
        self.check_name(&old, &loaded)?;
        let mut new = Record { format: FORMAT, program: self.job.program.name.clone(), ..old.without_claims() };
        note_choices(&mut new, self.job, true);
        let loaded = loaded.hashed(Some(&old))?;
        self.reconcile(Task { verb: Verb::Install, old: &old, new, loaded: Some(&loaded), recovering })
    }

    /// Reconciles an installed plugin within the choices that were made for it.
    pub(super) fn renew(&mut self, verb: Verb, old: &Record, loaded: &Loaded) -> Result<PluginReport, Error> {
        let mut new = old.without_claims();
        if verb != Verb::Heal {
            note_choices(&mut new, self.job, false);
        }
        self.reconcile(Task { verb, old, new, loaded: Some(loaded), recovering: false })
    }

    /// A name stays with the program and the repository that first installed it.
    fn check_name(&self, old: &Record, loaded: &Loaded) -> Result<(), Error> {
        if self.job.force || old.format == 0 || old.phase == Phase::Remains {
            return Ok(());
        }
        let is_git = |origin: &Origin| matches!(origin.place, Place::Git { .. });
        let holder = match (&old.origin, &loaded.origin) {
            _ if old.program != self.job.program.name => format!("by the program `{}`", old.program),
            (Some(theirs), Some(ours)) if !theirs.same_repository(ours) && (is_git(theirs) || is_git(ours)) => {
                format!("from {theirs}")
            }
            (Some(theirs), None) => format!("from {theirs}"),
            (None, Some(ours)) if is_git(ours) || self.store.project().is_none() => "from another source".to_owned(),
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::NameTaken, format!("a plugin named `{}` was installed {holder}", old.name))
            .with_hint("use `--force` to replace it"))
    }

    /// The plugin from its recorded source; none if that is a folder that is gone, or there is none.
    pub(super) fn fetch(&self, record: &Record, opened: &mut Vec<(Origin, Opened)>) -> Result<Option<Package>, Error> {
        let Some(origin) = record.origin.clone() else { return Ok(None) };
        if matches!(origin.place, Place::Folder(_))
            && !crate::copy::source_folder(self.store, record).is_some_and(|folder| folder.is_dir())
        {
            return Ok(None);
        }
        let (mut origin, git) = (self.located(record, origin), self.job.git());
        let entry = origin.entry.take();
        let index = match opened.iter().position(|(known, _)| *known == origin) {
            Some(index) => index,
            None => {
                opened.push((origin.clone(), source::open(&Request::from(origin), &git)?));
                opened.len() - 1
            }
        };
        opened[index].1.plugin(entry.as_deref(), &git).map(|fetched| Some(fetched.into()))
    }

    /// Has the user agree to a plugin from git: at first, and when what it runs has changed.
    fn agreed(&self, loaded: Loaded) -> Result<Loaded, Error> {
        let Some(origin) = loaded.origin.as_ref().filter(|_| loaded.commit.is_some()) else { return Ok(loaded) };
        let (name, found) = (&loaded.plugin.name, review(&loaded.plugin));
        let known = self
            .ledger
            .installed(name)
            .ok()
            .filter(|record| record.origin.as_ref().is_some_and(|old| old.same_repository(origin)));
        if known.and_then(|record| self.stored(&record).ok()).is_some_and(|old| review(&old.plugin) == found) {
            return Ok(loaded);
        }
        let question = Review {
            name: name.clone(),
            source: origin.to_string(),
            programs: found.programs,
            invisible: found.invisible,
        };
        if self.job.consent.as_ref().is_some_and(|consent| consent(&question)) || self.job.differ.is_some() {
            return Ok(loaded);
        }
        let error = Error::new(
            ErrorKind::NotAgreed,
            format!("`{name}` comes from git, and was not agreed to; nothing was changed"),
        );
        Err(error.with_hint("read what it runs, then confirm on a terminal or pass `--yes`"))
    }
}
