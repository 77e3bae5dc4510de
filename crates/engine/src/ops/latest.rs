//! Where an update gets its versions: from the manifest's source if there is one, and all side by side.

use std::collections::BTreeMap;

use tackroom_core::{Error, ErrorKind};
use tackroom_load::source::{Place, Request};
use tackroom_manifest::Source as Listed;

use super::{
    fetching::Fetches,
    listed,
    wishes::{leeway_of, remembered},
};
use crate::{
    job::Job,
    ledger::Stored,
    listing::{Listing, entries},
    resolve::located,
    setup::{Agreement, Goal, Setup, Source, Wish},
    world::World,
};

/// Gives the wishes of an update their packages. A plugin that is listed and not installed yet joins them.
pub fn bring(job: &Job, world: &World, named: Option<&str>, setup: &mut Setup, fetches: &Fetches) -> Result<(), Error> {
    let listing = Listing::read(world)?;
    if job.force {
        take_up_conflicted(job, world, setup);
    }
    let mut requests = recorded_requests(world, setup);
    if let Some(listing) = &listing {
        requests.extend(listed_requests(job, world, listing, named)?);
    }
    if named.is_none() {
        hold(listing.as_ref(), setup, &mut requests);
    }
    if let Some(reference) = &job.reference {
        let Some((name, request)) = requests.pop_first() else { return check_movable(setup) };
        requests.insert(name, request.reference(reference));
    }

    let orders = requests.into_iter().map(|(name, request)| (name, (request, None))).collect();
    for (name, package) in fetches.all(job, &orders) {
        let index = setup.wishes.iter().position(|(known, _)| *known == name);
        let installed = index.and_then(|index| setup.wishes[index].1.clone().ok());
        let entry = listing.as_ref().and_then(|it| Some((it.manifest(), it.manifest().entries.get(&name)?)));

        let wish = match (package, installed, entry) {
            (Err(error), ..) => Err(error),
            (Ok(package), Some(mut wish), _) => {
                if entry.is_some() {
                    wish.shaping.rename = package.name().is_ok_and(|own| own != name).then(|| name.clone());
                }
                if entry.is_some() && world.store.project().is_some() && !is_from(world, &name, package.origin.as_ref())
                {
                    wish.leeway.agreement = Agreement::ForAnySource;
                }
                wish.goal = Goal::Installed(Source::Package(Box::new(package)));
                Ok(wish)
            }
            (Ok(package), None, Some((manifest, entry))) => {
                listed::wish(job, world, manifest, (&name, entry), Some(package))
            }
            (Ok(_), None, None) => continue,
        };
        match index {
            Some(index) => setup.wishes[index].1 = wish,
            None => setup.wishes.push((name, wish)),
        }
    }
    Ok(())
}

/// A record with a merge conflict still says where its plugin is from, and what was chosen.
fn take_up_conflicted(job: &Job, world: &World, setup: &mut Setup) {
    for (name, wish) in &mut setup.wishes {
        if let Some(Stored::Damaged(_, Some(salvaged))) = world.ledger.get(name)
            && salvaged.chosen.origin.is_some()
        {
            let mut leeway = leeway_of(job);
            entries::assume(&mut leeway.assumed, salvaged.owned.harnesses.keys());
            *wish = Ok(Wish { leeway, ..remembered(&salvaged, Goal::Installed(Source::Origin)) });
        }
    }
}

/// Passes over what the lock holds, though the rollback was on another machine.
fn hold(listing: Option<&Listing>, setup: &mut Setup, requests: &mut BTreeMap<String, Request>) {
    for (name, wish) in &mut setup.wishes {
        if let Ok(wish) = wish
            && listing.is_some_and(|listing| listing.lock.pins.get(name).is_some_and(|pin| pin.held))
        {
            requests.remove(name);
            wish.goal = Goal::Installed(Source::Copy);
        }
    }
}

fn is_from(world: &World, name: &str, origin: Option<&tackroom_load::source::Origin>) -> bool {
    let recorded = world.ledger.record(name).and_then(|record| located(world, record.chosen.origin.as_ref()?));
    recorded.as_ref() == origin
}

/// A folder that has gone is left to `resolve`, which has our copy stand in for it.
fn recorded_requests(world: &World, setup: &Setup) -> BTreeMap<String, Request> {
    let mut requests = BTreeMap::new();
    for (name, wish) in &setup.wishes {
        if wish.as_ref().is_ok_and(|wish| matches!(wish.goal, Goal::Installed(Source::Origin)))
            && let Some(origin) =
                world.ledger.get(name).and_then(|it| located(world, it.claimant()?.chosen.origin.as_ref()?))
            && !matches!(&origin.place, Place::Folder(_) if crate::resolve::folder_of(world, &origin).is_none())
        {
            requests.insert(name.clone(), origin.into());
        }
    }
    requests
}

fn listed_requests(
    job: &Job,
    world: &World,
    listing: &Listing,
    named: Option<&str>,
) -> Result<Vec<(String, Request)>, Error> {
    let mut requests = Vec::new();
    for (name, entry) in &listing.manifest().entries {
        let Listed::Typed(typed) = &entry.source else { continue };
        let record = world.ledger.record(name);
        let is_held = listing.lock.pin(name, typed).is_some_and(|pin| pin.held)
            || record.as_ref().is_some_and(|record| record.chosen.choices.held);
        let is_meant = named.map_or(!is_held, |named| named == name);
        if !is_meant || record.as_ref().is_some_and(|record| record.program != job.program.name) {
            continue;
        }

        match listing.location.request(typed) {
            Ok(request) => requests.push((name.clone(), request)),
            Err(error) if error.kind() == ErrorKind::Source && record.is_some() => {}
            Err(error) => return Err(listing.location.blame(entry.line, &error)),
        }
    }
    Ok(requests)
}

/// Refuses `--ref` for a plugin with no source. One that is not installed has its own error.
fn check_movable(setup: &Setup) -> Result<(), Error> {
    let Some((name, Ok(_))) = setup.wishes.first() else { return Ok(()) };
    let error = Error::new(ErrorKind::Usage, format!("`{name}` has no repository in which to find that ref"));
    Err(error.with_hint("install it from git"))
}
