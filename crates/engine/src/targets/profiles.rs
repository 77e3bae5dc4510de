//! A harness's root under another override is one more place, and no move.
//!
//! Say a plugin was installed with `ACME_HOME=work`, and this run has no such variable. The record is then read with
//! `acme@1` as the owner of all that is in `work`. No run touches that but an uninstall, or one with the variable set.

use std::{collections::BTreeMap, path::Path};

use tackroom_core::{Context, Surface, backend};

use crate::{
    ledger::{Claim, Profile, Record, Root, harness_of},
    world::World,
};

/// The roots that harnesses have in this run.
#[derive(Default)]
pub struct Roots(BTreeMap<String, Vec<Root>>);

impl Roots {
    pub fn of(&mut self, cx: &Context<'_>, id: &str) -> &[Root] {
        if !self.0.contains_key(id) {
            let mut roots = Vec::new();
            for root in backend(id).iter().flat_map(|backend| backend.info().roots) {
                let path = root.at("").resolve(cx);
                let real = cx.disk.real(&path);
                roots.push(Root {
                    path: path.to_string_lossy().into_owned(),
                    real: real.to_string_lossy().into_owned(),
                });
            }
            self.0.insert(id.to_owned(), roots);
        }
        &self.0[id]
    }
}

/// Reads every record of the user's so that a harness's plain id stands for the profile that this run sees.
pub fn bring_into_view(world: &mut World) {
    if world.store.project().is_some() {
        return;
    }

    let mut roots = Roots::default();
    let switched: Vec<_> = world.ledger.all().iter().filter_map(|record| switch(world, &mut roots, record)).collect();
    for record in switched {
        world.ledger.reinterpret(record);
    }
}

/// The record as this run sees it. None if that is how it is written.
pub fn switch(world: &World, roots: &mut Roots, record: &Record) -> Option<Record> {
    let cx = world.context();
    let mut switched: Option<Record> = None;

    for (owner, profile) in &record.owned.harnesses {
        let id = harness_of(owner);
        if owner != id || backend(id).is_none() {
            continue;
        }
        let current = roots.of(&cx, id);
        let profile = with_guessed_root(world, record, id, profile, current);
        if !is_current(world, &profile, current) {
            set_aside(switched.get_or_insert_with(|| record.clone()), id, profile);
        }
    }

    for (owner, profile) in &record.owned.harnesses {
        let id = harness_of(owner);
        let has_current = switched.as_ref().unwrap_or(record).owned.harnesses.contains_key(id);
        if owner != id && !has_current && is_current(world, profile, roots.of(&cx, id)) {
            rename(switched.get_or_insert_with(|| record.clone()), owner, id);
        }
    }
    switched
}

fn is_current(world: &World, profile: &Profile, current: &[Root]) -> bool {
    if let Some(inside) = &profile.inside {
        let inside = world.files.real(Path::new(inside));
        return current.iter().any(|root| inside.starts_with(&root.real));
    }

    profile.roots.iter().all(|then| {
        current.iter().any(|now| {
            let is_same_folder = || now == then || world.files.real(Path::new(&then.real)) == Path::new(&now.real);
            // The folder behind a link was moved, and the link with it.
            let has_moved = || now.path == then.path && !world.files.exists(Path::new(&then.real));
            is_same_folder() || has_moved()
        })
    })
}

/// Format 1 did not record roots. If all that a harness has for itself is outside today's, it had another then.
fn with_guessed_root(world: &World, record: &Record, id: &str, profile: &Profile, current: &[Root]) -> Profile {
    let mut profile = profile.clone();
    let can_move = backend(id).is_some_and(|it| it.info().roots.iter().any(|root| !root.moved_by.is_empty()));
    if !record.is_from_an_earlier_translation() || !can_move {
        return profile;
    }

    let shared_skills = world.store.host.home.join(".agents");
    let is_its_own = |claim: &&Claim| {
        let is_borrowed =
            matches!(claim.surface(), Some(Surface::Skills | Surface::Instructions)) && claim.owners.len() > 1;
        claim.owners.contains(id) && !is_borrowed && !Path::new(&claim.path).starts_with(&shared_skills)
    };
    let is_in_a_root = |claim: &Claim| {
        let real = world.files.real(Path::new(&claim.path));
        current.iter().any(|root| Path::new(&claim.path).starts_with(&root.path) || real.starts_with(&root.real))
    };

    let own: Vec<&Claim> = record.claims.iter().filter(is_its_own).collect();
    if let Some(first) = own.first()
        && !own.iter().any(|claim| is_in_a_root(claim))
    {
        profile.inside = Some(first.path.clone());
    }
    profile
}

/// Makes the profile that has a harness's plain id one of its others.
fn set_aside(record: &mut Record, id: &str, profile: Profile) {
    // A link on the way may lead elsewhere now, so the claims get the paths that they really had.
    for claim in record.claims.iter_mut().filter(|claim| claim.owners.contains(id)) {
        for root in profile.roots.iter().filter(|root| root.path != root.real) {
            if let Ok(inner) = Path::new(&claim.path).strip_prefix(&root.path) {
                claim.path = Path::new(&root.real).join(inner).to_string_lossy().into_owned();
                break;
            }
        }
    }

    let mut names = (1..).map(|number| format!("{id}@{number}"));
    let name = names.find(|name| !record.owned.harnesses.contains_key(name)).unwrap_or_default();
    record.owned.harnesses.insert(id.to_owned(), profile);
    rename(record, id, &name);
}

fn rename(record: &mut Record, from: &str, to: &str) {
    if let Some(profile) = record.owned.harnesses.remove(from) {
        record.owned.harnesses.insert(to.to_owned(), profile);
    }
    for claim in &mut record.claims {
        if claim.owners.remove(from) {
            claim.owners.insert(to.to_owned());
        }
    }
}
