//! One plugin against the disk: choose, render, plan, and unless only looking, apply.

use std::path::PathBuf;

use tackroom_core::{Context, Error, Surface, backend, plugin::Plugin};
use tackroom_load::source::{Origin, Place};
use tackroom_registry::detect;

use super::{Session, choose::Chosen};
use crate::{
    apply::{self, Run},
    copy::{CopyPlan, Health},
    job::Loaded,
    ledger::{Claim, Ledger, Neighbours, Phase, Record},
    order,
    plan::{self, Plan, Standing},
    render::{self, Piece, Target, Want, Wanted},
    report::{
        Notice, Outcome, PluginReport, State, Verb,
        build::{Judge, advice, lost_approvals},
        diff,
    },
    site::Site,
    snapshot::Snapshot,
};

/// What is to be reconciled.
pub struct Task<'a> {
    pub verb: Verb,
    pub old: &'a Record,
    /// The record with the caller's choices in it.
    pub new: Record,
    /// None when our copy is lost: the ledger alone then says what should be there.
    pub loaded: Option<&'a Loaded>,
    pub recovering: bool,
}

impl Session<'_> {
    pub(super) fn reconcile(&mut self, task: Task<'_>) -> Result<PluginReport, Error> {
        let Task { verb, old, mut new, loaded, recovering } = task;
        let (site, job, name) = (self.site, self.job, old.name.clone());
        let plugin = loaded.map(|loaded| &loaded.plugin);
        let before = self.look();
        let (version, description) =
            plugin.map_or((&old.version, &None), |plugin| (&plugin.version, &plugin.description));
        let cx = Context::new(&site.host, &site.scope, &before.disk).for_plugin(
            &name,
            version.as_deref(),
            description.as_deref(),
        );
        let Chosen { targets, gates, others, mut warnings } =
            self.choose(verb, &mut new, &cx, plugin.is_some_and(|it| it.status_line.is_some()));
        let wanted = match loaded {
            Some(Loaded { plugin, sums, .. }) => render::render(render::Input {
                site,
                cx: &cx,
                plugin,
                sums,
                program: &new.program,
                targets: &targets,
                record: Some(old),
            }),
            None => recorded(site, old, &targets),
        };
        let is_target = |id: &str| targets.iter().any(|target| !target.departed && target.id() == id);
        let input = plan::Input {
            site,
            record: old,
            neighbours: &Neighbours::new(self.ledger, &name),
            wanted: &wanted,
            targets: &targets,
            releases: &|owner, _| is_target(owner) || (backend(owner).is_some() && !new.harnesses.contains_key(owner)),
            respects_removal: &|id| old.phase == Phase::Installed && !(verb == Verb::Install && job.covers(id)),
            force: job.force && verb != Verb::Heal,
            recovering,
        };
        let mut plan = plan::plan(&input, &mut before.configs.borrow_mut());
        // A harness that went away with its files is no choice of the user's about the plugin: it may join again.
        let has_vanished = |id: &&str| {
            site.project().is_none() && backend(id).is_some_and(|backend| detect::signal(backend, &cx).is_none())
        };
        let vanished: Vec<_> = plan.removed_by_user.iter().copied().filter(has_vanished).collect();
        for id in vanished.iter().filter(|_| verb != Verb::Status) {
            new.harnesses.remove(*id);
            plan.claims.retain_mut(|claim| !claim.owners.remove(id) || !claim.owners.is_empty());
        }
        let copy = match loaded {
            Some(loaded) => self.describe(&mut new, old, loaded, &wanted, &mut plan),
            None => CopyPlan::nothing(&name),
        };
        let lost = Health { missing: Some(site.folder.plugin(&name)), ..Health::default() };
        let mut report = headline(site, &new);
        report.previous_version = old.version.clone().filter(|_| old.version != new.version && verb != Verb::Status);
        report.problems = plugin.map(|plugin| plugin.problems.clone()).unwrap_or_default();
        let is_applied = verb != Verb::Status;
        if is_applied {
            report.changes = diff::changes(&plan, job.differ);
            warnings.extend(lost_approvals(site, &cx, &plan));
            if site.project().is_some() && !plan.displacing.is_empty() {
                let message = format!("what `--force` replaced is kept in {}", self.ledger.path(&name).display());
                warnings.push(Notice::new(message, "check it for secrets before you commit"));
            }
        } else {
            report.version.clone_from(&old.version);
        }
        let program = new.program.clone();
        warnings.extend(runner_off_path(site, &new));
        // With no harness at all there is nothing to remember, and an undetected machine stays untouched.
        if self.writes && (!new.harnesses.is_empty() || old.format != 0) {
            apply::apply(Run { site, job, ledger: self.ledger, old, new, plan: &mut plan, copy: &copy })?;
            self.versions.save();
        }
        let is_pretended = is_applied && !self.writes && !plan.is_idle();
        let now = if is_pretended { Snapshot::after(self.ledger, &plan) } else { self.look() };
        let mut after = cx;
        after.disk = &now.disk;
        let health = if loaded.is_some() { &copy.health } else { &lost };
        let is_new_version =
            copy.is_new_version || (is_applied && (health.missing.is_some() || health.missing_runner.is_some()));
        let judge = Judge {
            site,
            cx: &after,
            configs: &now.configs,
            wanted: &wanted,
            plan: &plan,
            health,
            is_applied,
            is_new_version,
            force: job.force,
            program: &program,
        };
        let served = targets.iter().enumerate().zip(&gates).filter(|((_, target), _)| !vanished.contains(&target.id()));
        report.harnesses = served.map(|((which, target), gates)| judge.harness(which, target, gates)).collect();
        report.harnesses.extend(vanished.iter().map(|id| crate::report::HarnessReport::skipped(id, "not detected")));
        for mut other in others {
            if plan.released.iter().any(|released| released.owners.contains(&other.id))
                && other.outcome == Outcome::Skipped
            {
                other.outcome = Outcome::Unchanged;
                judge.close(&mut other, false);
            }
            report.harnesses.push(other);
        }
        order::sort_by(&mut report.harnesses, |a, b| a.id.cmp(&b.id));
        report.outdated = !is_applied && (copy.is_new_version || old.phase != Phase::Installed);
        if report.outdated {
            let (cause, verb) = if old.phase == Phase::Installed {
                ("its source folder has changed", "update")
            } else {
                ("a run was interrupted", "heal")
            };
            warnings.push(Notice::new(cause, advice(site, &program, verb)));
        }
        report.warnings = warnings;
        report.restart = report.harnesses.iter().any(|harness| harness.outcome == Outcome::Changed);
        self.name_user_scope_doubles(&mut report);
        Ok(report)
    }

    /// Fills in the record for this version, and plans our copy of it.
    fn describe(&self, new: &mut Record, old: &Record, loaded: &Loaded, wanted: &Wanted, plan: &mut Plan) -> CopyPlan {
        let Loaded { plugin, sums, settings, origin, commit, stamp } = loaded;
        (new.version, new.files, new.settings, new.commit) =
            (plugin.version.clone(), sums.clone(), settings.clone(), commit.clone());
        new.origin = origin.as_ref().and_then(|origin| portable(self.site, origin));
        new.source_stamp = stamp.clone().filter(|_| self.site.project().is_none());
        (new.phase, new.claims, new.made) =
            (Phase::Installed, std::mem::take(&mut plan.claims), std::mem::take(&mut plan.made));
        // The name of the source's folder differs between teammates, and is needed no more.
        new.settings.fallback_name.clone_from(&plugin.name);
        let names =
            |claim: &Claim, text: &str| claim.holds.entry().is_some_and(|entry| plan::mentions(&entry.value, text));
        let needs_runner = wanted.pieces.iter().flatten().any(|piece| piece.uses_runner && piece.refusal.is_none());
        new.uses_runner =
            needs_runner || (old.uses_runner && new.claims.iter().any(|claim| names(claim, tackroom_runner::VERB)));
        let found = plan.looks.iter().chain(plan.released.iter().map(|released| &released.look));
        let edited: Vec<_> = found
            .filter(|look| matches!(look.standing, Standing::Edited))
            .filter_map(|look| look.found.as_ref())
            .collect();
        let kept: Vec<_> = new.claims.iter().filter(|claim| claim.holds.entry().is_some()).collect();
        let is_named = |file: &str| {
            edited.iter().any(|found| plan::mentions(&found.value, file)) || kept.iter().any(|claim| names(claim, file))
        };
        let may_replace_runner = !self.keeps_runner || !self.site.runner(&new.program).exists();
        CopyPlan::install(
            self.site,
            plugin,
            old,
            new,
            Some(&self.job.program).filter(|_| may_replace_runner),
            &is_named,
        )
    }

    /// Hooks of all scopes add up, so a plugin that is in a project and in the user's config runs them twice.
    fn name_user_scope_doubles(&self, report: &mut PluginReport) {
        let Some(user) = self.site.project().and_then(|_| Site::new(&self.site.host, &tackroom_core::Scope::User).ok())
        else {
            return;
        };
        let Ok(record) = Ledger::new(&user).installed(&report.name) else { return };
        for harness in &mut report.harnesses {
            let is_doubling = |surface| matches!(surface, Surface::Hooks | Surface::Instructions);
            for piece in harness
                .pieces
                .iter_mut()
                .filter(|piece| is_doubling(piece.surface) && piece.state != State::Unsupported)
            {
                let is_twin = |claim: &&Claim| {
                    claim.surface == Some(piece.surface)
                        && claim.owners.contains(&harness.id)
                        && claim.pieces.contains(&piece.name)
                };
                if let Some(twin) = record.claims.iter().find(is_twin) {
                    piece.duplicates.push(PathBuf::from(&twin.path));
                    piece.notes.push("may load twice: the plugin is installed at user scope too".to_owned());
                }
            }
        }
    }

    /// The plugin as our copy has it.
    pub(super) fn stored(&self, record: &Record) -> Result<Loaded, Error> {
        let mut settings = record.settings.clone();
        settings.options.extend(self.job.options.clone());
        let plugin: Plugin = tackroom_load::load(crate::copy::tree_of(self.site, record)?, &settings)?;
        let origin = record.origin.clone().map(|origin| self.located(record, origin));
        let loaded = Loaded {
            plugin,
            sums: record.files.clone(),
            settings,
            origin,
            commit: record.commit.clone(),
            stamp: record.source_stamp.clone(),
        };
        super::same_name(record, loaded)
    }

    /// A recorded origin with its folder made absolute.
    pub(super) fn located(&self, record: &Record, mut origin: Origin) -> Origin {
        if let (Place::Folder(folder), Some(located)) =
            (&mut origin.place, crate::copy::source_folder(self.site, record))
        {
            *folder = located;
        }
        origin
    }
}

/// An origin as a record may hold it. A project records a folder only if it lies inside.
fn portable(site: &Site, origin: &Origin) -> Option<Origin> {
    let (Some(root), Place::Folder(folder)) = (site.project(), &origin.place) else { return Some(origin.clone()) };
    let real = site.links.real(folder);
    let inner = real.starts_with(root).then(|| site.spell(&real))?;
    Some(Origin { place: Place::Folder(if inner.is_empty() { ".".into() } else { inner.into() }), ..origin.clone() })
}

pub fn headline(site: &Site, record: &Record) -> PluginReport {
    PluginReport {
        name: record.name.clone(),
        version: record.version.clone(),
        scope: site.scope.as_str(),
        source: record.origin.as_ref().map(Origin::to_string),
        commit: record.commit.clone(),
        ..PluginReport::default()
    }
}

fn runner_off_path(site: &Site, record: &Record) -> Option<Notice> {
    let program = &record.program;
    let is_off_path =
        record.uses_runner && site.project().is_some() && super::find_program(&site.host, program).is_none();
    is_off_path.then(|| {
        Notice::new(
            format!("`{program}` is not on PATH; a project's hooks and servers do nothing without it"),
            format!("put `{program}` on PATH"),
        )
    })
}

/// The record's own claims as wants, with nothing to write them from.
fn recorded(site: &Site, record: &Record, targets: &[Target]) -> Wanted {
    let mut wanted =
        Wanted { pieces: vec![Vec::new(); targets.len()], notes: vec![Vec::new(); targets.len()], ..Wanted::default() };
    for claim in &record.claims {
        let path = site.locate(&claim.path).into_owned();
        let identity = crate::ledger::identity(site, &record.name, &path, &claim.holds);
        let index = wanted.wants.len();
        wanted.wants.push(Want { path, identity, holds: claim.holds.clone(), content: None, config: None });
        let Some(surface) = claim.surface else { continue };
        for (_, pieces) in
            targets.iter().zip(&mut wanted.pieces).filter(|(target, _)| claim.owners.contains(target.id()))
        {
            for name in claim.pieces.iter() {
                match pieces.iter_mut().find(|piece| piece.surface == surface && piece.name == *name) {
                    Some(piece) => piece.wants.push(index),
                    None => {
                        let uses_copy = matches!(surface, Surface::Hooks | Surface::Mcp | Surface::StatusLine);
                        pieces.push(Piece { wants: vec![index], uses_copy, ..Piece::new(surface, name) });
                    }
                }
            }
        }
    }
    wanted
}
