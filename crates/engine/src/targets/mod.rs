//! Which harnesses a plugin goes into: those that it is in, and those that are there and were chosen.

mod profiles;
mod versions;
mod vetting;

use std::{cell::RefCell, collections::BTreeMap};

use tackroom_core::{Backend, Context, Error, ErrorKind, Surface, backends};
use tackroom_registry::detect;

pub use profiles::{Roots, bring_into_view, switch};
pub use versions::Versions;
pub use vetting::{check_overrides, version_gates};

use crate::{ledger::Record, place::Target, setup::Wish, world::World};

/// Why a harness is no target.
pub enum Absence {
    NotChosen,
    LeftOut,
    /// With all that was looked for.
    NotDetected(Vec<String>),
    /// It would join, but this run only looks.
    NotYet,
    /// It serves nothing at this scope, for this reason.
    NoLayout(&'static str),
    Failed(Error),
}

#[derive(Default)]
pub struct Lineup {
    pub targets: Vec<Target>,
    pub absent: Vec<(&'static str, Absence)>,
    pub warnings: Vec<Error>,
}

/// The plugin that harnesses are chosen for.
pub struct Applicant<'a> {
    pub cx: &'a Context<'a>,
    pub record: &'a Record,
    pub wish: &'a Wish,
    pub has_status_line: bool,
}

/// What one run has learnt about the harnesses of the machine.
pub struct Harnesses {
    /// The name of the running program.
    program: String,
    /// Whether the run describes things as they are, so that no harness joins.
    only_looks: bool,
    detected: RefCell<BTreeMap<&'static str, bool>>,
    pub versions: Versions,
    pub roots: Roots,
}

impl Harnesses {
    pub fn new(program: &str, only_looks: bool) -> Self {
        Self {
            program: program.to_owned(),
            only_looks,
            detected: RefCell::default(),
            versions: Versions::default(),
            roots: Roots::default(),
        }
    }

    pub fn is_detected(&self, backend: &dyn Backend, cx: &Context<'_>) -> bool {
        *self.detected.borrow_mut().entry(backend.info().id).or_insert_with(|| detect::signal(backend, cx).is_some())
    }

    pub fn line_up(&mut self, world: &World, applicant: &Applicant<'_>) -> Lineup {
        let mut lineup = Lineup::default();
        for &backend in backends() {
            match self.admit(backend, applicant).and_then(|()| vet(backend, applicant, &mut lineup.warnings)) {
                Ok(target) => lineup.targets.push(target),
                Err(absence) => lineup.absent.push((backend.info().id, absence)),
            }
        }
        self.check_versions(world, &mut lineup);

        for &backend in backends() {
            if applicant.wish.choices.without.contains(backend.info().id)
                && let Ok(layout) = backend.layout(applicant.cx)
            {
                lineup.targets.push(Target { departed: true, ..Target::new(backend, layout, None) });
            }
        }
        lineup
    }

    fn admit(&self, backend: &'static dyn Backend, applicant: &Applicant<'_>) -> Result<(), Absence> {
        let Applicant { cx, record, wish, .. } = applicant;
        let id = backend.info().id;

        if wish.choices.without.contains(id) {
            return Err(Absence::LeftOut);
        }
        if !wish.choices.admits(id) {
            return Err(Absence::NotChosen);
        }
        if record.owned.harnesses.contains_key(id) {
            return Ok(());
        }

        // Another program's runner may not know this harness.
        if !wish.leeway.joinable.covers(id) || wish.program != self.program {
            return Err(Absence::NotChosen);
        }
        if backend.info().named_only {
            let was_chosen = wish.choices.harnesses.as_ref().is_some_and(|chosen| chosen.contains(id));
            if !was_chosen && !wish.leeway.joinable.names(id) {
                return Err(Absence::NotChosen);
            }
        } else if !wish.leeway.assumed.covers(id) && !self.is_detected(backend, cx) {
            return Err(Absence::NotDetected(detect::looked_for(backend, cx)));
        }
        if self.only_looks && backend.layout(cx).is_ok() && check_overrides(backend.info(), cx, false).is_ok() {
            return Err(Absence::NotYet);
        }
        Ok(())
    }

    fn check_versions(&mut self, world: &World, lineup: &mut Lineup) {
        let infos: Vec<_> = lineup.targets.iter().map(|target| target.backend.info()).collect();
        self.versions.learn(world, &infos);

        // A project's files must not depend on one machine's versions, so there a floor only holds pieces back.
        let floor_fails = world.store.project().is_none() && !self.only_looks;
        for mut target in std::mem::take(&mut lineup.targets) {
            target.version_gates =
                version_gates(target.backend.info(), &world.store.scope, self.versions.of(target.id()));
            match target.version_gates.iter().find(|(surface, _)| surface.is_none()) {
                Some((_, gate)) if floor_fails => {
                    let error = Error::new(ErrorKind::Config, &gate.detail).with_hint(&gate.fix);
                    lineup.absent.push((target.id(), Absence::Failed(error)));
                }
                _ => lineup.targets.push(target),
            }
        }
    }
}

fn vet(backend: &'static dyn Backend, applicant: &Applicant<'_>, warnings: &mut Vec<Error>) -> Result<Target, Absence> {
    let layout = backend.layout(applicant.cx).map_err(|skip| Absence::NoLayout(skip.0))?;
    let target = Target::new(backend, layout, applicant.wish.choices.surfaces_in(backend.info().id));

    let takes_line = applicant.has_status_line && target.takes(Surface::StatusLine);
    warnings.extend(check_overrides(backend.info(), applicant.cx, takes_line).map_err(Absence::Failed)?);
    Ok(target)
}
