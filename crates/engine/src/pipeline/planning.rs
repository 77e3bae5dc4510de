//! Plans the plugins of a set-up in turn, each against the world as the ones before it leave it.

use std::{collections::BTreeMap, rc::Rc};

use tackroom_core::{Context, Error, plugin::Server};

use super::desire::{self, Subject};
use crate::{
    ledger::{Record, Stored},
    place::{self, Target},
    plan::{self, Plan, PluginPlan, RecordsBefore, Standing},
    render::Desired,
    resolve::{Granted, Resolution, installed_version},
    setup::{Goal, Program},
    targets::{Applicant, Harnesses, Lineup},
    world::{Located, World},
};

/// What was worked out for one plugin on the way to its plan.
pub struct Workings {
    /// Its place in the resolution.
    pub index: usize,
    pub old: Rc<Located>,
    pub lineup: Lineup,
    pub desired: Desired,
}

pub struct Planned {
    pub plan: Plan,
    /// One for each of the plan's plugins.
    pub workings: Vec<Workings>,
}

pub struct Planner<'a> {
    pub world: &'a World,
    pub resolution: &'a Resolution,
    pub harnesses: &'a mut Harnesses,
    pub program: &'a Program,
    pub is_applied: bool,
}

/// What a harness may know while it serves one plugin.
pub fn context_for<'a>(world: &'a World, old: &'a Record, granted: &'a Granted) -> Context<'a> {
    match granted.resolved() {
        Some(resolved) => {
            let plugin = &resolved.plugin;
            world.context().for_plugin(&old.name, plugin.version.as_deref(), plugin.description.as_deref())
        }
        None => world.context().for_plugin(&old.name, old.resolved.version.as_deref(), None),
    }
}

impl Planner<'_> {
    /// An error names the plugin that could not be planned. It may have left traces in the world.
    pub fn plan_all(mut self) -> Result<Planned, (String, Box<Error>)> {
        let before: RecordsBefore = self.world.ledger.all().into_iter().map(|it| (it.name.clone(), it)).collect();

        let mut plugins = Vec::new();
        let mut workings = Vec::new();
        for (index, (name, granted)) in self.resolution.iter().enumerate() {
            let Ok(granted) = granted else { continue };
            let planned = self.plan_one(index, name, granted);
            let (plan, worked) = planned.map_err(|error| (name.clone(), Box::new(error)))?;
            plugins.push(plan);
            workings.push(worked);
        }
        Ok(Planned { plan: plan::finish(self.world, &before, plugins), workings })
    }

    fn plan_one(&mut self, index: usize, name: &str, granted: &Granted) -> Result<(PluginPlan, Workings), Error> {
        let world = self.world;
        let (old, standing) = starting_point(world, name)?;
        let cx = context_for(world, &old.record, granted);

        let mut lineup = Lineup::default();
        if matches!(granted.wish.goal, Goal::Installed(_)) {
            let has_status_line = granted.resolved().is_some_and(|resolved| resolved.plugin.status_line.is_some());
            let applicant = Applicant { cx: &cx, record: &old.record, wish: &granted.wish, has_status_line };
            lineup = self.harnesses.line_up(world, &applicant);
        }
        if let Some(imported) = &granted.wish.choices.imported {
            lineup.targets.iter_mut().for_each(|target| place::narrow(imported, target, &world.store, &cx));
        }
        let desired = self.desired(&cx, &old, granted, &lineup.targets);

        let mut roots = BTreeMap::new();
        if world.store.project().is_none() {
            for target in &lineup.targets {
                roots.insert(target.id(), self.harnesses.roots.of(&cx, target.id()).to_vec());
            }
        }
        let plan = plan::plugin(&plan::Input {
            world,
            old: &old,
            standing,
            wish: &granted.wish,
            resolved: granted.resolved(),
            targets: &lineup.targets,
            desired: &desired,
            program: self.program,
            is_applied: self.is_applied,
            roots: &roots,
            is_detected: &|target| self.harnesses.is_detected(target.backend, &cx),
            has_same_server: &|other, server| self.server_of(other, server) == self.server_of(name, server),
        })?;
        Ok((plan, Workings { index, old, lineup, desired }))
    }

    fn desired(&self, cx: &Context<'_>, old: &Located, granted: &Granted, targets: &[Target]) -> Desired {
        if matches!(granted.wish.goal, Goal::TakenOut(_)) {
            return Desired::new(0);
        }
        let Some(resolved) = granted.resolved() else { return desire::recorded(self.world, old, targets) };

        let subject = Subject { world: self.world, cx, old, resolved, program: &granted.wish.program, targets };
        let is_same_version = resolved.pristine == old.record.resolved.files;
        if !self.is_applied && is_same_version && old.record.is_from_an_earlier_translation() {
            return desire::as_installed_earlier(&subject);
        }
        desire::rendered(&subject)
    }

    /// A plugin's server in the version that this run brings, or else in the installed one.
    fn server_of(&self, plugin: &str, server: &str) -> Option<Server> {
        let find = |servers: &[Server]| servers.iter().find(|it| it.name == server).cloned();
        let in_run = self.resolution.iter().find(|(name, _)| name == plugin);
        if let Some(resolved) = in_run.and_then(|(_, granted)| granted.as_ref().ok()?.resolved()) {
            return find(&resolved.plugin.servers);
        }
        find(&installed_version(self.world, &*self.world.ledger.record(plugin)?).ok()?.plugin.servers)
    }
}

/// The record that a plugin's plan starts from.
fn starting_point(world: &World, name: &str) -> Result<(Rc<Located>, Standing), Error> {
    let standing = match world.ledger.get(name) {
        Some(Stored::TooNew(error, _)) => return Err(error),
        Some(Stored::Read(_)) => Standing::Recorded,
        Some(Stored::Damaged(..)) => Standing::Lost,
        None if world.ledger.has_copy(name) => Standing::Lost,
        None => Standing::Unknown,
    };

    let empty = || Rc::new(Located { record: Rc::new(Record::new(name)), identities: Vec::new() });
    let located = world.ledger.index().located(name);
    Ok((located.unwrap_or_else(empty), standing))
}
