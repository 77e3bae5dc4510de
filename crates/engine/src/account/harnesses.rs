//! One plugin in each harness: its pieces, what it gave up, and the outcome.

use std::collections::BTreeSet;

use tackroom_core::{Surface, backends};

use super::{
    case::{Case, Verdict, blank},
    pieces::PieceJudge,
};
use crate::{
    ledger::{Owners, harness_of},
    place::Target,
    plan::{ItemState, Released, Vacancy},
    render::{Piece, Share},
    report::{HarnessReport, Outcome, Removed, State},
    setup::{Goal, Selection},
    targets::Absence,
};

/// Every harness that this program knows, or that the plugin is in, by id.
pub fn all(case: &Case<'_>) -> Vec<HarnessReport> {
    if let Goal::TakenOut(selection) = &case.granted.wish.goal {
        return after_taking_out(case, selection);
    }

    let mut reports = Vec::new();
    for (target, share) in case.lineup.targets.iter().zip(&case.desired.shares) {
        if !target.departed {
            reports.push(served(case, target, share));
        }
    }
    for (id, absence) in &case.lineup.absent {
        reports.push(absent(case, id, absence));
    }
    reports.sort_by(|a, b| a.id.cmp(&b.id));
    reports
}

fn served(case: &Case<'_>, target: &Target, share: &Share) -> HarnessReport {
    let id = target.id();
    let mut report = HarnessReport::new(id, Outcome::Unchanged);
    match case.plan.vacated.get(id) {
        Some(Vacancy::Away) => return HarnessReport::skipped(id, "not detected"),
        Some(Vacancy::Removed) => {
            report.reason = Some("removed by the user; left so until the next install".to_owned())
        }
        None => {}
    }

    let mut judge = PieceJudge::new(case, target);
    for piece in &share.pieces {
        let needs = judge.needs_amiss(&piece.needs);
        if piece.refusal.is_none()
            && let Some(error) = piece.items.iter().chain(&needs).find_map(|item| judge.failure(*item))
        {
            report.fail(error);
        }
        report.pieces.push(judge.piece(piece, &needs));
    }
    if let Some(error) = judge.needs_amiss(&share.extras).iter().find_map(|item| judge.failure(*item)) {
        report.fail(error);
    }
    report.notes.clone_from(&share.notes);

    add_losses(case, &mut report);
    add_disabled(case, target, &mut report);
    let copy = &case.plan.copy;
    let is_copy_changed = copy.is_new_version || !copy.writes.is_empty() || copy.health.missing.is_some();
    let is_runner_mended = copy.health.broken_runner.is_some();
    let runs_anew = |piece: &Piece| (piece.uses_copy && is_copy_changed) || (piece.uses_runner && is_runner_mended);
    settle_outcome(case, &mut report, share.pieces.iter().any(runs_anew));
    report
}

fn absent(case: &Case<'_>, id: &str, absence: &Absence) -> HarnessReport {
    let is_named = case.granted.wish.leeway.restored.names(id);
    let mut report = match absence {
        Absence::NotChosen => HarnessReport::skipped(id, "not chosen"),
        Absence::LeftOut => HarnessReport::skipped(id, "uninstalled from this harness"),
        Absence::NotYet => {
            HarnessReport { fix: Some(case.advice.heal()), ..HarnessReport::skipped(id, "the plugin is not in it yet") }
        }
        Absence::NotDetected(looked_for) => HarnessReport {
            looked_for: looked_for.clone(),
            fix: is_named.then(|| "add `--include-absent` to install for it all the same".to_owned()),
            ..HarnessReport::skipped(id, "not detected")
        },
        Absence::NoLayout(reason) => HarnessReport {
            fix: is_named.then(|| "use the other scope".to_owned()),
            ..HarnessReport::skipped(id, reason)
        },
        Absence::Failed(error) => {
            let mut report = HarnessReport::new(id, Outcome::Failed);
            report.fail(error);
            return report;
        }
    };

    if has_owner(&case.plan.changed, id) || case.plan.released.iter().any(|it| has_owner(&it.owners, id)) {
        report.outcome = Outcome::Unchanged;
        add_losses(case, &mut report);
        settle_outcome(case, &mut report, false);
    }
    report
}

fn after_taking_out(case: &Case<'_>, selection: &Selection) -> Vec<HarnessReport> {
    let owners = case.old.owned.harnesses.keys().chain(case.old.claims.iter().flat_map(|claim| &claim.owners));
    let members: BTreeSet<&str> = owners.map(|owner| harness_of(owner)).collect();
    let mut ids = members.clone();
    ids.extend(backends().iter().map(|backend| backend.info().id));

    let mut reports = Vec::new();
    for id in ids {
        let is_reachable = tackroom_core::backend(id).is_some() || case.granted.wish.leeway.forced.covers(id);
        reports.push(if !members.contains(id) {
            HarnessReport::skipped(id, "the plugin is not in it")
        } else if !selection.covers(id) || !is_reachable {
            HarnessReport::skipped(id, "not chosen")
        } else {
            let mut report = HarnessReport::new(id, Outcome::Unchanged);
            add_losses(case, &mut report);
            settle_outcome(case, &mut report, false);
            report
        });
    }
    reports
}

/// Whether a harness is among the owners, with any of its profiles.
fn has_owner(owners: &Owners, id: &str) -> bool {
    owners.iter().any(|owner| harness_of(owner) == id)
}

/// Lists the pieces that went, and those that should have gone and are still there.
fn add_losses(case: &Case<'_>, report: &mut HarnessReport) {
    let id = report.id.clone();
    for released in case.plan.released.iter().filter(|released| has_owner(&released.owners, &id)) {
        add_released(case, released, report);
    }
    for (owner, surface, name) in &case.plan.unshared {
        if case.is_applied && harness_of(owner) == id {
            report.removed.push(Removed { surface: *surface, name: name.clone() });
        }
    }

    report.removed.sort();
    report.removed.dedup();
    let pieces = &report.pieces;
    report.removed.retain(|gone| !pieces.iter().any(|piece| piece.surface == gone.surface && piece.name == gone.name));
}

fn add_released(case: &Case<'_>, released: &Released, report: &mut HarnessReport) {
    let verdict = verdict_on_released(case, released, report);
    let path = case.world.store.to_absolute(&released.claim.path);
    let Some(surface) = released.claim.surface() else {
        if matches!(released.observed.state, ItemState::Edited) {
            report.notes.push(format!("kept {}, which was edited", path.display()));
        }
        return;
    };

    for name in &released.claim.pieces {
        match &verdict {
            Some(verdict) if !is_listed(case, report, surface, name) => {
                report.pieces.push(verdict.clone().on(blank(&Piece::new(surface, name), Some(&path))));
            }
            None if case.is_applied => report.removed.push(Removed { surface, name: name.clone() }),
            _ => {}
        }
    }
}

/// None for what is gone after the run. A failure is the harness's too.
fn verdict_on_released(case: &Case<'_>, released: &Released, report: &mut HarnessReport) -> Option<Verdict> {
    let failure = match &released.observed.state {
        ItemState::Failed(error) => Some(error),
        _ => case.failure_at(&released.real),
    };
    if let Some(error) = failure {
        report.fail(error);
        return Some(Verdict::failed(State::Unknown, error));
    }

    let is_uninstall = matches!(case.granted.wish.goal, Goal::TakenOut(_)) || case.old.is_uninstalled();
    match released.observed.state {
        ItemState::Edited => {
            let force = if is_uninstall { "use `--force`".to_owned() } else { case.advice.force_all() };
            let detail = "edited since it was installed, so it was kept";
            Some(Verdict::new(State::Edited, detail, format!("remove it by hand, or {force}")))
        }
        ItemState::Current if !case.is_applied => {
            Some(Verdict::new(State::Outdated, "no longer wanted here", case.advice.update()))
        }
        _ => None,
    }
}

fn is_listed(case: &Case<'_>, report: &HarnessReport, surface: Surface, name: &str) -> bool {
    let mut namesakes = report.pieces.iter().filter(|piece| piece.surface == surface && piece.name == name);
    namesakes.any(|piece| piece.state != State::Active || !case.is_applied)
}

/// Lists the pieces that the user switched off.
fn add_disabled(case: &Case<'_>, target: &Target, report: &mut HarnessReport) {
    let Some(resolved) = case.granted.resolved() else { return };
    for (surface, name) in resolved.disabled.iter().filter(|(surface, _)| target.takes(*surface)) {
        if report.pieces.iter().any(|piece| piece.surface == *surface && piece.name == *name) {
            continue;
        }

        let piece = format!("{surface}/{name}");
        let fix = case.advice.enable(if case.granted.wish.choices.off { None } else { Some(&piece) });
        let verdict = Verdict::new(State::Disabled, "you switched it off", fix);
        report.pieces.push(verdict.on(blank(&Piece::new(*surface, name), None)));
    }
    if !resolved.disabled.is_empty() {
        report.pieces.sort_by_key(|piece| piece.surface);
    }
}

fn settle_outcome(case: &Case<'_>, report: &mut HarnessReport, runs_anew: bool) {
    if case.is_applied && report.outcome != Outcome::Failed && (runs_anew || has_owner(&case.plan.changed, &report.id))
    {
        report.outcome = Outcome::Changed;
    }
}
