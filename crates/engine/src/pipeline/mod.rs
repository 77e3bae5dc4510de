//! The one way from a set-up to a report: resolve, then place, render and plan each plugin, then one commit.
//!
//! A status and a dry run stop before the commit.

mod beside;
mod desire;
mod planning;
#[cfg(feature = "manifest")]
mod succession;

use std::time::Duration;

use tackroom_core::{Error, ErrorKind, backends};

pub use desire::{Subject, rendered};

use crate::{
    account::{self, Advice, Case, Detail},
    commit::{self, Trouble, Troubles, Writer},
    job::Job,
    paths::is_plain_name,
    plan::Plan,
    report::PluginReport,
    resolve::{Resolution, Resolver},
    setup::{Intent, Setup},
    targets::{self, Harnesses},
    world::{HealCache, World},
};
use beside::Beside;
use planning::{Planned, Planner, context_for};

/// How far a run goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// It describes things as they are.
    Look,
    /// It describes things as they would be.
    DryRun,
    /// It changes them, after waiting so long for the lock.
    Write(Duration),
}

/// Each plugin of the set-up by name, with its report or with the reason why nothing could be done for it.
pub type Results = Vec<(String, Result<PluginReport, Error>)>;

/// A verb: it reads the ledger, and says what is wanted. It is asked again if the ledger changes meanwhile.
pub type Edit<'a> = &'a dyn Fn(&World) -> Result<Setup, Error>;

impl Mode {
    /// For a command that changes things.
    pub fn of(job: &Job) -> Self {
        if job.dry_run { Self::DryRun } else { Self::Write(job.lock_patience) }
    }
}

/// The job's scope, with each harness in the profile that this run sees.
pub fn open(job: &Job) -> Result<World, Error> {
    let mut world = open_unread(job)?;
    targets::bring_into_view(&mut world);
    Ok(world)
}

/// The same without reading the ledger.
pub fn open_unread(job: &Job) -> Result<World, Error> {
    if let Some(pair) = backends().windows(2).find(|pair| pair[0].info().id == pair[1].info().id) {
        let message = format!("two backends are registered as `{}`", pair[0].info().id);
        return Err(Error::new(ErrorKind::Usage, message).with_hint("give one of them another id"));
    }
    if !is_plain_name(&job.program.name) {
        let message = format!("`{}` cannot be the name of a runner", job.program.name);
        return Err(Error::new(ErrorKind::Usage, message).with_hint("use letters, digits, `.`, `_` and `-`"));
    }
    World::open(&job.host, &job.scope)
}

/// Runs a verb that changes nothing of what was chosen.
pub fn run(job: &Job, mode: Mode, edit: Edit<'_>) -> Result<Results, Error> {
    run_for(job, mode, Intent::Upkeep, edit)
}

/// Runs a verb that changes things, and keeps the manifest current.
pub fn change(job: &Job, intent: Intent, edit: Edit<'_>) -> Result<Results, Error> {
    #[cfg(feature = "manifest")]
    let edit = &|world: &World| {
        let mut setup = edit(world)?;
        crate::listing::keep::prepare(job, world, intent, &mut setup)?;
        Ok(setup)
    };
    run_for(job, Mode::of(job), intent, edit)
}

/// What a sync's wishes depend on besides the ledger.
fn manifest_texts(world: &World, intent: Intent) -> [Option<String>; 2] {
    #[cfg(feature = "manifest")]
    if intent == Intent::Sync {
        return crate::listing::Listing::texts(world);
    }
    let _ = (world, intent);
    [None, None]
}

fn run_for(job: &Job, mode: Mode, intent: Intent, edit: Edit<'_>) -> Result<Results, Error> {
    // Fetching and asking the user come before the lock, so that nobody waits for those.
    let world = open(job)?;
    let mut resolver = Resolver::new(job.git(), job.callbacks.consent.clone(), mode != Mode::DryRun);
    let texts = manifest_texts(&world, intent);
    let resolution = resolver.resolve(&world, edit(&world)?);
    // A manifest is agreed to as a whole.
    let mut errors = resolution.iter().filter_map(|(_, granted)| granted.as_ref().err());
    if intent == Intent::Sync
        && let Some(refusal) = errors.find(|error| error.kind() == ErrorKind::NotAgreed)
    {
        return Err(refusal.clone());
    }

    let harnesses = Harnesses::new(&job.program.name, mode == Mode::Look);
    let mut run = Run { job, mode, intent, world, resolution, harnesses };
    let has_work = run.resolution.iter().any(|(_, granted)| granted.is_ok())
        || matches!(intent, Intent::Sync | Intent::Init { .. })
        || (intent == Intent::Uninstall && !run.resolution.is_empty());
    match mode {
        Mode::Write(patience) if has_work => {
            let _lock = commit::lock(&run.world.store, &job.callbacks, patience)?;
            if run.catch_up()? || manifest_texts(&run.world, intent) != texts {
                run.resolution = resolver.resolve(&run.world, edit(&run.world)?);
            }
            run.write()
        }
        Mode::DryRun => run.preview(),
        _ => {
            let planned = run.plan()?;
            Ok(run.report(&planned, &Troubles::default()))
        }
    }
}

struct Run<'a> {
    job: &'a Job,
    mode: Mode,
    intent: Intent,
    world: World,
    resolution: Resolution,
    harnesses: Harnesses,
}

impl Run<'_> {
    /// Looks at the disk anew once the lock is held. Says whether another run has changed our own files meanwhile.
    fn catch_up(&mut self) -> Result<bool, Error> {
        let now = open_unread(self.job)?;
        let is_changed = now.ledger.listing() != self.world.ledger.listing();
        let has_recovered = commit::recover(&now, Writer(self.job.callbacks.fault_hook.as_ref()))?;

        if is_changed || has_recovered {
            self.world = open(self.job)?;
            return Ok(true);
        }
        now.ledger.adopt_records_of(&self.world.ledger);
        self.world = now;
        Ok(false)
    }

    /// A plugin that cannot be planned costs only itself: the others are planned again without it.
    fn plan(&mut self) -> Result<Planned, Error> {
        loop {
            let planner = Planner {
                world: &self.world,
                resolution: &self.resolution,
                harnesses: &mut self.harnesses,
                program: &self.job.program,
                is_applied: self.mode != Mode::Look,
            };
            match planner.plan_all() {
                Ok(planned) => return Ok(planned),
                Err((name, error)) => self.leave_out(&name, *error)?,
            }
        }
    }

    fn leave_out(&mut self, plugin: &str, error: Error) -> Result<(), Error> {
        if let Some((_, granted)) = self.resolution.iter_mut().find(|(name, granted)| name == plugin && granted.is_ok())
        {
            *granted = Err(error);
        }
        self.world = open(self.job)?;
        Ok(())
    }

    fn preview(&mut self) -> Result<Results, Error> {
        #[cfg(feature = "manifest")]
        let successions = succession::find(&self.world, &self.resolution);
        let planned = self.plan()?;
        let beside = Beside::plan(self.job, &self.world, self.intent, &self.resolution, &planned.plan)?;

        let mut results = self.report(&planned, &Troubles::default());
        beside.report(&self.world, Detail::Diffs, &mut results);
        #[cfg(feature = "manifest")]
        succession::report(self.intent, &self.resolution, &successions, &mut results);
        Ok(results)
    }

    fn write(&mut self) -> Result<Results, Error> {
        #[cfg(feature = "manifest")]
        let successions = succession::find(&self.world, &self.resolution);
        let (planned, beside) = loop {
            let planned = self.plan()?;
            let beside = Beside::plan(self.job, &self.world, self.intent, &self.resolution, &planned.plan)?;
            match commit::prepare(&self.world.store, &planned.plan, &self.job.callbacks) {
                Ok(()) => break (planned, beside),
                Err((name, error)) => self.leave_out(&name, *error)?,
            }
        };

        #[cfg(feature = "manifest")]
        {
            succession::keep(self.job, &self.world, self.intent, &successions)?;
            succession::forget_uninstalled(self.job, &self.world, &self.resolution)?;
        }
        self.settle_private_files(&planned)?;
        let write_beside = || beside.write(self.job, &self.world, &planned.plan);
        let mut troubles = commit::commit(&self.world, &planned.plan, &self.job.callbacks, &write_beside)?;
        self.install_packages(&mut troubles);
        self.save_caches(&planned.plan);

        let mut results = self.report(&planned, &troubles);
        beside.report(&self.world, Detail::Paths, &mut results);
        #[cfg(feature = "manifest")]
        succession::report(self.intent, &self.resolution, &successions, &mut results);
        Ok(results)
    }

    /// This comes before the commit, so that no server lacks its token and no token outlives its record.
    fn settle_private_files(&self, planned: &Planned) -> Result<(), Error> {
        let store = &self.world.store;
        let writer = Writer(self.job.callbacks.fault_hook.as_ref());
        for (plan, workings) in planned.plan.plugins.iter().zip(&planned.workings) {
            let resolved = self.resolution[workings.index].1.as_ref().ok().and_then(|granted| granted.resolved());
            if plan.record.as_ref().is_none_or(|record| record.is_uninstalled()) {
                commit::private::remove(store, writer, &plan.name)?;
            } else if let Some(text) = resolved.and_then(|it| it.reading.as_ref()?.private_text.as_ref()) {
                commit::private::write(store, writer, &plan.name, text)?;
            }
        }
        Ok(())
    }

    /// For each plugin that the user has agreed to, and that starts programs.
    fn install_packages(&self, troubles: &mut Troubles) {
        // A session waits for its heal, so that fetches nothing.
        if self.mode == Mode::Write(Duration::ZERO) {
            return;
        }

        let store = &self.world.store;
        for (name, granted) in self.resolution.iter() {
            let Some(resolved) = granted.as_ref().ok().and_then(|granted| granted.resolved()) else { continue };
            let plugin = &resolved.plugin;
            if !plugin.files.contains_key("package.json") || (plugin.hooks.is_empty() && plugin.servers.is_empty()) {
                continue;
            }

            let trouble = troubles.entry(name.clone()).or_default();
            if trouble.of_plugin.is_none() {
                trouble.of_packages = tackroom_runner::packages::install(&store.folder.plugin(name), &store.host).err();
            }
        }
    }

    /// Failing to write a cache is no failure.
    fn save_caches(&self, plan: &Plan) {
        let store = &self.world.store;
        if plan.plugins.iter().any(|plugin| plugin.record.is_some())
            && let Some((name, text)) = self.harnesses.versions.changed_cache()
        {
            let _ = Writer(None).put_text(&store.own.join(name), &text);
        }

        if !plan.records.is_empty() && store.project().is_none() {
            let path = HealCache::path(store);
            let _ = match open(self.job).ok().and_then(|now| HealCache::text_for(&now)) {
                Some(text) => Writer(None).put_text(&path, &text),
                None => Writer(None).remove(&path),
            };
        }
    }

    fn report(&self, planned: &Planned, troubles: &Troubles) -> Results {
        let mut results = Results::new();
        let mut done = planned.workings.iter().enumerate().peekable();
        for (index, (name, granted)) in self.resolution.iter().enumerate() {
            let result = match (granted, done.next_if(|(_, workings)| workings.index == index)) {
                (Err(error), _) => Err(error.clone()),
                (Ok(_), Some((which, _))) => self.report_one(planned, which, troubles.get(name)),
                (Ok(_), None) => continue,
            };
            results.push((name.clone(), result));
        }
        results
    }

    fn report_one(&self, planned: &Planned, which: usize, trouble: Option<&Trouble>) -> Result<PluginReport, Error> {
        let no_trouble = Trouble::default();
        let trouble = trouble.unwrap_or(&no_trouble);
        if let Some(error) = &trouble.of_plugin {
            return Err(error.clone());
        }

        let world = &self.world;
        let workings = &planned.workings[which];
        let plan = &planned.plan.plugins[which];
        let granted = self.resolution[workings.index].1.as_ref().map_err(Error::clone)?;
        let mut report = account::plugin_report(&Case {
            world,
            cx: &context_for(world, &workings.old.record, granted),
            old: &workings.old.record,
            granted,
            lineup: &workings.lineup,
            desired: &workings.desired,
            plan,
            trouble,
            is_applied: self.mode != Mode::Look,
            advice: Advice::new(world, &plan.name, &granted.wish.program),
        });

        report.changes = match self.mode {
            Mode::Look => Vec::new(),
            Mode::DryRun => account::changes(world, &planned.plan, plan, Detail::Diffs),
            Mode::Write(_) => account::changes(world, &planned.plan, plan, Detail::Paths),
        };
        Ok(report)
    }
}
