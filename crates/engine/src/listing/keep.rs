//! Keeps the manifest and the lock current. A verb writes only what it is about, so edits that wait for a sync stay.

use tackroom_core::{Error, ErrorKind};
use tackroom_manifest::{Entry, Pin, Source};

use super::{entries, files::Listing};
use crate::{
    job::Job,
    resolve::{Granted, Resolution, Resolved, tree_digest},
    setup::{self, Goal, Intent, Setup},
    world::World,
};

/// Before the plan: refuses a faulty manifest, and gives an install the harnesses at its top.
pub fn prepare(job: &Job, world: &World, intent: Intent, setup: &mut Setup) -> Result<(), Error> {
    if matches!(intent, Intent::Upkeep | Intent::Sync) {
        return Ok(());
    }
    let Some(listing) = Listing::read(world)? else { return Ok(()) };
    if intent != Intent::Install {
        return Ok(());
    }

    let manifest = listing.manifest();
    for wish in setup.wishes.iter_mut().filter_map(|(_, wish)| wish.as_mut().ok()) {
        if job.selection.harnesses.is_none() {
            wish.choices.harnesses.clone_from(&manifest.harnesses);
            if world.store.project().is_some() {
                entries::assume(&mut wish.leeway.assumed, manifest.harnesses.iter().flatten());
            }
        }
        wish.choices.without.extend(manifest.except.iter().filter(|id| !job.selection.names(id)).cloned());
    }
    Ok(())
}

/// After the plan: the two files as the run leaves them. None if the scope has no manifest.
pub fn updated(job: &Job, world: &World, intent: Intent, resolution: &Resolution) -> Result<Option<Listing>, Error> {
    let found = match intent {
        Intent::Init { .. } => Some(Listing::read_or_begin(world)?),
        _ => Listing::read(world)?,
    };
    let Some(listing) = found else { return Ok(None) };
    let mut keeper = Keeper { world, listing };
    if intent == (Intent::Init { vendor: true }) {
        keeper.listing.editor.set_vendor(true)?;
    } else if intent == (Intent::Init { vendor: false }) {
        keeper.stop_vendoring()?;
    }

    for (name, outcome) in resolution {
        match outcome {
            Ok(granted) if granted.wish.program == job.program.name => keeper.note(intent, name, granted)?,
            Err(error) if intent == Intent::Uninstall && error.kind() == ErrorKind::NotInstalled => {
                keeper.drop(name)?
            }
            _ => {}
        }
    }

    let mut listing = keeper.listing;
    if intent == Intent::Sync {
        let entries = &listing.editor.manifest().entries;
        listing.lock.pins.retain(|name, _| entries.get(name).is_some_and(|it| matches!(it.source, Source::Typed(_))));
        listing.lock.is_conflicted = false;
    }
    Ok(Some(listing))
}

struct Keeper<'a> {
    world: &'a World,
    listing: Listing,
}

impl Keeper<'_> {
    fn stop_vendoring(&mut self) -> Result<(), Error> {
        let mut entries = self.listing.manifest().entries.iter();
        let Some((name, _)) = entries.find(|(_, entry)| entry.source == Source::Vendored) else {
            return self.listing.editor.set_vendor(false);
        };
        let error = Error::new(ErrorKind::Config, format!("`{name}` has no source but the committed copy"));
        Err(error.with_hint("install it from a repository or from a folder in the project, or keep `--vendor`"))
    }

    fn note(&mut self, intent: Intent, name: &str, granted: &Granted) -> Result<(), Error> {
        let listed = self.listing.manifest().entries.get(name).cloned();
        let choices = &granted.wish.choices;
        match (intent, listed, granted.resolved()) {
            (Intent::Install, _, Some(resolved)) | (Intent::Init { .. }, None, Some(resolved)) => {
                self.add(granted, resolved)
            }
            (Intent::Sync, Some(_), Some(resolved)) => {
                self.pin(granted, resolved);
                Ok(())
            }
            (Intent::Update | Intent::Rollback, Some(entry), Some(resolved)) => self.move_on(entry, granted, resolved),
            (Intent::Switch, Some(entry), _) => self
                .listing
                .editor
                .set(name, &Entry { disabled: choices.disabled.clone(), enabled: !choices.off, ..entry }),
            (Intent::Uninstall, Some(mut entry), _) => {
                let is_whole = matches!(&granted.wish.goal, Goal::TakenOut(from) if from.harnesses.is_none() && from.surfaces.is_none());
                if is_whole || self.world.ledger.record(name).is_none_or(|record| record.is_uninstalled()) {
                    return self.drop(name);
                }
                entries::note_reach(self.listing.manifest(), choices, &mut entry);
                self.listing.editor.set(name, &entry)
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, granted: &Granted, resolved: &Resolved) -> Result<(), Error> {
        let Granted { wish, .. } = granted;
        let name = &resolved.plugin.name;
        let Some(source) = entries::source(self.world, &self.listing, &wish.program, resolved)? else { return Ok(()) };

        let manifest = self.listing.manifest();
        let mut entry = manifest.entries.get(name).cloned().unwrap_or_else(|| Entry::new(source.clone()));
        entry.source = source;
        entries::note_reach(manifest, &wish.choices, &mut entry);
        entry.pick.clone_from(&resolved.settings.pick);
        entry.skip.clone_from(&resolved.settings.skip);
        entry.options.clone_from(&resolved.settings.options);
        entry.disabled.clone_from(&wish.choices.disabled);
        entry.enabled = !wish.choices.off;

        self.listing.editor.set(name, &entry)?;
        self.pin(granted, resolved);
        Ok(())
    }

    /// Notes another version, with the ref and the options that came with it.
    fn move_on(&mut self, mut entry: Entry, granted: &Granted, resolved: &Resolved) -> Result<(), Error> {
        if !matches!(granted.wish.goal, Goal::Installed(setup::Source::Package(_))) {
            return Ok(());
        }
        if let (Source::Typed(typed), Some(origin)) = (&mut entry.source, entries::origin_of(self.world, resolved))
            && !self.listing.location.request(typed).is_ok_and(|asked| asked.origin().place == origin.place)
        {
            *typed = self.listing.location.spell(&origin, Some(typed));
        }

        let options = &resolved.settings.options;
        entry.options.retain(|key, _| options.contains_key(key) || !granted.wish.shaping.options.contains_key(key));
        for key in &granted.wish.shaping.given {
            entry.options.extend(options.get(key).map(|value| (key.clone(), value.clone())));
        }

        self.listing.editor.set(&resolved.plugin.name, &entry)?;
        self.pin(granted, resolved);
        Ok(())
    }

    fn pin(&mut self, granted: &Granted, resolved: &Resolved) {
        let name = &resolved.plugin.name;
        let source = self.listing.editor.manifest().entries.get(name).map(|entry| &entry.source);
        let recorded = || self.world.ledger.record(name).map(|record| tree_digest::of_record(&record));
        let (Some(Source::Typed(typed)), Some(digest)) = (source, resolved.digest.clone().or_else(recorded)) else {
            self.listing.lock.pins.remove(name);
            return;
        };

        let pin = Pin {
            source: Pin::source_of(typed),
            version: resolved.plugin.version.clone(),
            commit: resolved.commit.clone(),
            digest,
            held: granted.wish.choices.held,
        };
        self.listing.lock.pins.insert(name.clone(), pin);
    }

    fn drop(&mut self, name: &str) -> Result<(), Error> {
        // Restrictions that were written by hand are only ever taken out by hand.
        if matches!(self.listing.manifest().entries.get(name), Some(Entry { source: Source::Policy(_), .. })) {
            return Ok(());
        }
        self.listing.lock.pins.remove(name);
        self.listing.editor.remove(name)
    }
}
