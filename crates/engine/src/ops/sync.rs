//! Sync: the set-up is read from the manifest, and its versions from the lock. Init writes both from the ledger.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use tackroom_core::{Error, ErrorKind, Scope, Surface};
use tackroom_load::source::{Place, Request};
use tackroom_manifest::{Entry, Location, Pin, Source as Listed, policy, server};

use super::{
    fetching::{Fetches, Order},
    listed,
    wishes::{for_each, gather, leeway_of, named_or_living, narrow, remembered},
};
use crate::{
    job::Job,
    ledger::Record,
    listing::{Listing, entries, teammates},
    pipeline,
    report::{Report, Verb},
    resolve::{installed_version, tree_digest},
    setup::{Goal, Intent, Package, Selection, Setup, Source, Wish},
    world::World,
};

/// Writes what is installed into the manifest and the lock. Entries that are there stay as they are.
pub fn init(job: &Job, vendor: bool) -> Result<Report, Error> {
    if vendor && job.scope == Scope::User {
        return Err(Error::new(ErrorKind::Usage, "only a project can vendor its plugins").with_hint("add `--project`"));
    }
    let results = pipeline::change(job, Intent::Init { vendor }, &|world| {
        Ok(for_each(world, own_plugins(job, world), |record| {
            let mut wish = remembered(record, Goal::Installed(Source::Copy));
            wish.leeway.joinable = Selection::NOTHING;
            Ok(wish)
        }))
    })?;
    Ok(gather(job, Verb::Update, results))
}

/// Makes the scope match its manifest. With `locked` it fails, and changes nothing, if the lock would have to change.
pub fn sync(job: &Job, locked: bool) -> Result<Report, Error> {
    let fetches = Fetches::default();
    let results = pipeline::change(job, Intent::Sync, &|world| {
        let listing = Listing::read(world)?.ok_or_else(|| no_manifest(job))?;
        if locked {
            check_lock(&listing)?;
        }
        Syncer { job, world, listing: &listing }.setup(&fetches)
    })?;

    let mut report = gather(job, Verb::Update, results);
    narrow(&mut report, &job.selection);
    Ok(report)
}

/// The living plugins that no other program installed.
fn own_plugins(job: &Job, world: &World) -> Vec<String> {
    let mut names = named_or_living(world, None);
    names.retain(|name| world.ledger.record(name).is_none_or(|record| record.program == job.program.name));
    names
}

fn command(job: &Job, words: &str) -> String {
    let scope = if job.scope == Scope::User { "" } else { " --project" };
    format!("`{} {words}{scope}`", job.program.name)
}

/// Where the scope's manifest is, or would be.
pub fn manifest_path(job: &Job) -> PathBuf {
    let project = match &job.scope {
        Scope::Project { path } => Some(job.host.cwd.join(path)),
        _ => None,
    };
    Location::of(&job.host, project.as_deref()).manifest
}

fn no_manifest(job: &Job) -> Error {
    let path = manifest_path(job);
    let remedy = format!("run {} to write one from what is installed", command(job, "init"));
    Error::new(ErrorKind::Usage, "there is no manifest").with_path(path).with_hint(remedy)
}

fn check_lock(listing: &Listing) -> Result<(), Error> {
    let refuse = |cause: String| {
        let error = Error::new(ErrorKind::Config, format!("the lock would have to change: {cause}"));
        Err(error.with_path(&listing.location.lock).with_hint("run `sync` without `--locked`, and commit the lock"))
    };
    if listing.lock.is_conflicted {
        return refuse("it has a merge conflict".to_owned());
    }

    let mut stale: BTreeSet<&String> = listing.lock.pins.keys().collect();
    for (name, entry) in &listing.manifest().entries {
        let Listed::Typed(typed) = &entry.source else { continue };
        if listing.lock.pin(name, typed).is_none() {
            return refuse(format!("it has no pin for `{name}` from the manifest's source"));
        }
        stale.remove(name);
    }
    stale.first().map_or(Ok(()), |name| refuse(format!("`{name}` has left the manifest")))
}

struct Syncer<'a> {
    job: &'a Job,
    world: &'a World,
    listing: &'a Listing,
}

impl Syncer<'_> {
    fn setup(&self, fetches: &Fetches) -> Result<Setup, Error> {
        let manifest = self.listing.manifest();
        let mut fetched = fetches.all(self.job, &self.orders()?);

        // What leaves is planned first, so that its names and places are free for what comes.
        let mut setup = self.departures();
        for (name, entry) in &manifest.entries {
            let wish = self.package(name, entry, fetched.remove(name)).and_then(|package| {
                let mut wish = listed::wish(self.job, self.world, manifest, (name, entry), package)?;
                wish.choices.held = self.pin(name, entry).is_some_and(|pin| pin.held);
                Ok(wish)
            });
            setup.wishes.push((name.clone(), wish));
        }

        if self.world.store.project().is_some() && !manifest.vendor {
            self.serve_teammates(&mut setup);
        }
        Ok(setup)
    }

    fn pin(&self, name: &str, entry: &Entry) -> Option<&Pin> {
        let Listed::Typed(typed) = &entry.source else { return None };
        self.listing.lock.pin(name, typed)
    }

    /// The sources that have to be read. A folder is, to notice that it has changed.
    fn orders(&self) -> Result<BTreeMap<String, Order>, Error> {
        let mut orders = BTreeMap::new();
        for (name, entry) in &self.listing.manifest().entries {
            let Listed::Typed(typed) = &entry.source else { continue };
            let pin = self.pin(name, entry);
            let request = match self.listing.location.request(typed) {
                Ok(request) => request,
                // Our copy stands in for a folder that has gone.
                Err(error) if error.kind() == ErrorKind::Source && self.is_in_place(name, entry, None) => continue,
                Err(error) => return Err(self.listing.location.blame(entry.line, &error)),
            };

            let is_local = matches!(request.origin().place, Place::Folder(_) | Place::Harness(_));
            let is_watched = is_local && pin.is_some_and(|pin| !pin.held && pin.commit.is_none());
            if is_watched || !self.is_in_place(name, entry, Some(&request)) {
                orders.insert(name.clone(), (request, pin.and_then(|pin| pin.commit.clone())));
            }
        }
        Ok(orders)
    }

    /// Whether our copy is the locked version, with the pieces that the entry asks for.
    fn is_in_place(&self, name: &str, entry: &Entry, request: Option<&Request>) -> bool {
        let (Some(pin), Some(record)) = (self.pin(name, entry), self.world.ledger.record(name)) else { return false };
        let (settings, origin) = (&record.chosen.settings, record.chosen.origin.as_ref());
        let is_same_repository = match (request.map(|it| &it.origin().place), origin.map(|it| &it.place)) {
            (Some(asked @ Place::Git { .. }), known) => known == Some(asked),
            _ => true,
        };

        is_same_repository
            && (&record.resolved.commit, &tree_digest::of_record(&record)) == (&pin.commit, &pin.digest)
            && (&settings.pick, &settings.skip) == (&entry.pick, &entry.skip)
            && self.has_whole_copy(&record)
    }

    fn has_whole_copy(&self, record: &Record) -> bool {
        let root = self.world.files.real(&self.world.store.folder.plugin(&record.name));
        let is_suspect = self.job.force || record.is_interrupted() || !self.world.files.exists(&root);
        !record.is_uninstalled()
            && (!is_suspect || installed_version(self.world, record).is_ok_and(|it| it.digests == it.pristine))
    }

    /// The files to install an entry from. None where our copy has them.
    fn package(
        &self,
        name: &str,
        entry: &Entry,
        fetched: Option<Result<Package, Error>>,
    ) -> Result<Option<Package>, Error> {
        let tree = match (&entry.source, fetched) {
            (Listed::Typed(_), Some(fetched)) => return self.verified(name, entry, fetched?),
            (Listed::Typed(_) | Listed::Vendored, _) => return Ok(None),
            (Listed::Server(table), _) if self.server_of(name).as_ref() == Some(table) => return Ok(None),
            (Listed::Server(table), _) => server::tree(name, table),
            (Listed::Policy(policy), _) => policy.tree(&self.listing.location),
        };
        let tree = tree.map_err(|error| self.listing.location.blame(entry.line, &error))?;
        Ok(Some(Package { is_kept: true, ..Package::new(tree, name) }))
    }

    fn verified(&self, name: &str, entry: &Entry, mut package: Package) -> Result<Option<Package>, Error> {
        let Some(pin) = self.pin(name, entry) else { return Ok(Some(package)) };
        let digest = tree_digest::of_package(self.world, &package, &self.job.git(), Some(&pin.digest))?;
        if digest != pin.digest {
            let message = format!("the files of `{name}` differ from their digest in the lock, and were refused");
            let remedy = format!("if you trust the change, run {}", command(self.job, &format!("update {name}")));
            return Err(Error::new(ErrorKind::Source, message).with_hint(remedy));
        }

        package.digest = Some(digest);
        // A harness has no digest that could tell whether it has changed.
        let is_a_harness = package.origin.as_ref().is_some_and(|origin| matches!(origin.place, Place::Harness(_)));
        let is_known_folder = package.commit.is_none() && !is_a_harness && self.is_in_place(name, entry, None);
        Ok(if is_known_folder { None } else { Some(package) })
    }

    fn server_of(&self, name: &str) -> Option<serde_json::Map<String, serde_json::Value>> {
        let record = self.world.ledger.record(name).filter(|it| it.chosen.origin.is_none() && !it.is_uninstalled())?;
        server::of_tree(name, &installed_version(self.world, &record).ok()?.tree)
    }

    /// The plugins that the manifest could list, and does not.
    fn departures(&self) -> Setup {
        let is_listable = |record: &Record| {
            let is_sourceless_kind = || {
                self.world.store.project().is_some()
                    || record.name == policy::NAME
                    || self.server_of(&record.name).is_some()
            };
            record.chosen.origin.is_some() || (record.program == entries::COMMAND_LINE && is_sourceless_kind())
        };

        let mut setup = Setup::default();
        for record in self.world.ledger.all() {
            let is_leaving = record.is_interrupted() && record.is_uninstalled();
            if record.program == self.job.program.name
                && !self.listing.manifest().entries.contains_key(&record.name)
                && (is_leaving || (!record.is_uninstalled() && is_listable(&record)))
            {
                let wish = Wish { leeway: leeway_of(self.job), ..remembered(&record, Goal::TakenOut(Selection::ALL)) };
                setup.wishes.push((record.name.clone(), Ok(wish)));
            }
        }
        setup
    }

    /// Keeps the committed entries of agents that this machine lacks current too.
    fn serve_teammates(&self, setup: &mut Setup) {
        let mut servers = BTreeSet::new();
        for (name, wish) in &setup.wishes {
            if let Ok(Wish { goal: Goal::Installed(Source::Package(package)), .. }) = wish {
                let pieces = listed::pieces_of(self.world, name, Some(package)).unwrap_or_default();
                servers.extend(pieces.iter().filter_map(|piece| piece.strip_prefix("mcp/")).map(str::to_owned));
            }
        }
        for record in self.world.ledger.all() {
            let claims = record.claims.iter().filter(|claim| claim.surface() == Some(Surface::Mcp));
            servers.extend(claims.flat_map(|claim| claim.pieces.iter().cloned()));
        }

        let served = teammates::harnesses(self.world, &servers);
        for (name, wish) in &mut setup.wishes {
            let Ok(wish) = wish else { continue };
            let record = self.world.ledger.record(name);
            let joins = |id: &String| {
                wish.choices.admits(id) && !record.as_ref().is_some_and(|it| it.owned.harnesses.contains_key(id))
            };
            wish.leeway.adopts |= served.iter().any(joins);
            entries::assume(&mut wish.leeway.assumed, &served);
        }
    }
}
