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
    plan::{self, Plan, Standing},
    render::{self, Desired, DesiredItem, Piece, Target},
    report::{
        Notice, Outcome, PluginReport, State, Verb,
        build::{Judge, advice, lost_approvals},
        diff,
    },
    snapshot::Snapshot,
    store::Store,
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
        let (store, job, name) = (self.store, self.job, old.name.clone());
        let plugin = loaded.map(|loaded| &loaded.plugin);
        let before = self.look();
        let (version, description) =
            plugin.map_or((&old.version, &None), |plugin| (&plugin.version, &plugin.description));
        let cx = Context::new(&store.host, &store.scope, &before.disk).for_plugin(
            &name,
            version.as_deref(),
            description.as_deref(),
        );
        let Chosen { targets, gates, others, mut warnings } =
            self.choose(verb, &mut new, &cx, plugin.is_some_and(|it| it.status_line.is_some()));
        let wanted = match loaded {
            Some(Loaded { plugin, digests, .. }) => desire(
                render::Input {
                    store,
                    cx: &cx,
                    plugin,
                    digests,
                    program: &new.program,
                    targets: &targets,
                    placement: &Default::default(),
                },
                Some(old),
            ),
            None => recorded(store, old, &targets),
        };
        let is_target = |id: &str| targets.iter().any(|target| !target.departed && target.id() == id);
        let input = plan::Input {
            store,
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
            store.project().is_none() && backend(id).is_some_and(|backend| detect::signal(backend, &cx).is_none())
        };
        let vanished: Vec<_> = plan.removed_by_user.iter().copied().filter(has_vanished).collect();
        for id in vanished.iter().filter(|_| verb != Verb::Status) {
            new.harnesses.remove(*id);
            plan.claims.retain_mut(|claim| !claim.owners.remove(*id) || !claim.owners.is_empty());
        }
        let copy = match loaded {
            Some(loaded) => self.describe(&mut new, old, loaded, &wanted, &mut plan),
            None => CopyPlan::nothing(&name),
        };
        let lost = Health { missing: Some(store.folder.plugin(&name)), ..Health::default() };
        let mut report = headline(store, &new);
        report.previous_version = old.version.clone().filter(|_| old.version != new.version && verb != Verb::Status);
        report.problems = plugin.map(|plugin| plugin.problems.clone()).unwrap_or_default();
        let is_applied = verb != Verb::Status;
        if is_applied {
            report.changes = diff::changes(&plan, job.differ);
            warnings.extend(lost_approvals(store, &cx, &plan));
            if store.project().is_some() && !plan.displacing.is_empty() {
                let message = format!("what `--force` replaced is kept in {}", self.ledger.path(&name).display());
                warnings.push(Notice::new(message, "check it for secrets before you commit"));
            }
        } else {
            report.version.clone_from(&old.version);
        }
        let program = new.program.clone();
        warnings.extend(runner_off_path(store, &new));
        // With no harness at all there is nothing to remember, and an undetected machine stays untouched.
        if self.writes && (!new.harnesses.is_empty() || old.format != 0) {
            apply::apply(Run { store, job, ledger: self.ledger, old, new, plan: &mut plan, copy: &copy })?;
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
            store,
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
        report.harnesses.sort_by(|a, b| a.id.cmp(&b.id));
        report.outdated = !is_applied && (copy.is_new_version || old.phase != Phase::Installed);
        if report.outdated {
            let (cause, verb) = if old.phase == Phase::Installed {
                ("its source folder has changed", "update")
            } else {
                ("a run was interrupted", "heal")
            };
            warnings.push(Notice::new(cause, advice(store, &program, verb)));
        }
        report.warnings = warnings;
        report.restart = report.harnesses.iter().any(|harness| harness.outcome == Outcome::Changed);
        self.name_user_scope_doubles(&mut report);
        Ok(report)
    }

    /// Fills in the record for this version, and plans our copy of it.
    fn describe(&self, new: &mut Record, old: &Record, loaded: &Loaded, wanted: &Desired, plan: &mut Plan) -> CopyPlan {
        let Loaded { plugin, digests, settings, origin, commit, stamp } = loaded;
        (new.version, new.files, new.settings, new.commit) =
            (plugin.version.clone(), digests.clone(), settings.clone(), commit.clone());
        new.origin = origin.as_ref().and_then(|origin| portable(self.store, origin));
        new.source_stamp = stamp.clone().filter(|_| self.store.project().is_none());
        (new.phase, new.claims, new.made) =
            (Phase::Installed, std::mem::take(&mut plan.claims), std::mem::take(&mut plan.made));
        // The name of the source's folder differs between teammates, and is needed no more.
        new.settings.fallback_name.clone_from(&plugin.name);
        let names =
            |claim: &Claim, text: &str| claim.holds.entry().is_some_and(|entry| plan::mentions(&entry.value, text));
        let needs_runner = wanted
            .shares
            .iter()
            .flat_map(|share| &share.pieces)
            .any(|piece| piece.uses_runner && piece.refusal.is_none());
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
        let may_replace_runner = !self.keeps_runner || !self.store.runner(&new.program).exists();
        CopyPlan::install(
            self.store,
            plugin,
            old,
            new,
            Some(&self.job.program).filter(|_| may_replace_runner),
            &is_named,
        )
    }

    /// Hooks of all scopes add up, so a plugin that is in a project and in the user's config runs them twice.
    fn name_user_scope_doubles(&self, report: &mut PluginReport) {
        let Some(user) =
            self.store.project().and_then(|_| Store::new(&self.store.host, &tackroom_core::Scope::User).ok())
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
        let plugin: Plugin = tackroom_load::load(crate::copy::tree_of(self.store, record)?, &settings)?;
        let origin = record.origin.clone().map(|origin| self.located(record, origin));
        let loaded = Loaded {
            plugin,
            digests: record.files.clone(),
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
            (&mut origin.place, crate::copy::source_folder(self.store, record))
        {
            *folder = located;
        }
        origin
    }
}

/// An origin as a record may hold it. A project records a folder only if it lies inside.
fn portable(store: &Store, origin: &Origin) -> Option<Origin> {
    let (Some(root), Place::Folder(folder)) = (store.project(), &origin.place) else { return Some(origin.clone()) };
    let real = store.links.real(folder);
    let inner = real.starts_with(root).then(|| store.to_stored(&real))?;
    Some(Origin { place: Place::Folder(if inner.is_empty() { ".".into() } else { inner.into() }), ..origin.clone() })
}

pub fn headline(store: &Store, record: &Record) -> PluginReport {
    PluginReport {
        name: record.name.clone(),
        version: record.version.clone(),
        scope: store.scope.as_str(),
        source: record.origin.as_ref().map(Origin::to_string),
        commit: record.commit.clone(),
        ..PluginReport::default()
    }
}

fn runner_off_path(store: &Store, record: &Record) -> Option<Notice> {
    let program = &record.program;
    let is_off_path =
        record.uses_runner && store.project().is_some() && super::find_program(&store.host, program).is_none();
    is_off_path.then(|| {
        Notice::new(
            format!("`{program}` is not on PATH; a project's hooks and servers do nothing without it"),
            format!("put `{program}` on PATH"),
        )
    })
}

/// The record's own claims as wants, with nothing to write them from.
fn recorded(store: &Store, record: &Record, targets: &[Target]) -> Desired {
    let mut wanted = Desired::new(targets.len());
    for claim in &record.claims {
        let path = store.to_absolute(&claim.path).into_owned();
        let identity = crate::ledger::identity(store, &record.name, &path, &claim.holds);
        let index = wanted.items.len();
        wanted.items.push(DesiredItem { path, identity, holds: claim.holds.clone(), content: None, config: None });
        let Some(surface) = claim.surface else { continue };
        for (_, share) in
            targets.iter().zip(&mut wanted.shares).filter(|(target, _)| claim.owners.contains(target.id()))
        {
            let pieces = &mut share.pieces;
            for name in claim.pieces.iter() {
                match pieces.iter_mut().find(|piece| piece.surface == surface && piece.name == *name) {
                    Some(piece) => piece.items.push(index),
                    None => {
                        let uses_copy = matches!(surface, Surface::Hooks | Surface::Mcp | Surface::StatusLine);
                        pieces.push(Piece { items: vec![index], uses_copy, ..Piece::new(surface, name) });
                    }
                }
            }
        }
    }
    wanted
}

/// Places and renders a plugin.
pub fn desire(unplaced: render::Input<'_>, record: Option<&Record>) -> Desired {
    use crate::place;
    let render::Input { store, cx, plugin, targets, .. } = unplaced;
    let mut held = Vec::new();
    for claim in record.iter().flat_map(|record| &record.claims) {
        let real = crate::ledger::real_file(store, &store.to_absolute(&claim.path), &claim.holds);
        held.push(place::HeldFile {
            real,
            surface: claim.surface,
            pieces: claim.pieces.iter().map(String::as_str).collect(),
        });
    }
    let drafter = render::Renderer::new(unplaced);
    let piece = |candidate: place::Candidate<'_>, name: &str, folder: &std::path::Path| {
        drafter.draft(candidate, name).is_some_and(|drafted| {
            drafted
                .files
                .iter()
                .all(|(file, draft)| crate::digest::is_at(&crate::paths::below(folder, file), &draft.digest))
        })
    };
    let hook_script = |path: &std::path::Path| {
        cx.disk.text(path).is_some_and(|text| {
            text.contains(tackroom_runner::VERB) && text.contains(&format!(" hook {} ", plugin.name))
        })
    };
    let ground = place::Ground::new(cx, plugin, targets, &held);
    let placement = place::place(&ground, &place::Recognisers { piece: &piece, hook_script: &hook_script });
    let mut desired = render::render(render::Input { placement: &placement, ..unplaced });
    crate::overlaps::mark(cx, targets, &mut desired);
    desired
}
