//! From a plan and the harnesses' own files to the state of each piece.

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
};

use tackroom_core::{Context, Error, Gate, GateKind, Placed, Surface};

use super::{HarnessReport, Notice, Outcome, PieceReport, Removed, State};
use crate::{
    copy::Health,
    disk::is_same,
    ledger::ClaimKind,
    plan::{Look, Plan, Released, SharedFiles, Standing, handlers, is_switched_off},
    render::{Desired, DesiredItem, Piece, Refusal, Target},
    store::Store,
};

/// A state, why, and the way out.
struct Verdict(State, String, String);

pub struct Judge<'a> {
    pub store: &'a Store,
    /// With the disk as it is after the plan.
    pub cx: &'a Context<'a>,
    pub configs: &'a RefCell<SharedFiles>,
    pub wanted: &'a Desired,
    pub plan: &'a Plan,
    pub health: &'a Health,
    /// Whether the plan is carried out. Otherwise pieces are described as they are.
    pub is_applied: bool,
    pub is_new_version: bool,
    pub force: bool,
    /// The installing program, for advice.
    pub program: &'a str,
}

/// How to have `program` do what our command line calls `verb`.
pub fn advice(store: &Store, program: &str, verb: &str) -> String {
    match (program, store.project()) {
        ("tackroom", None) => format!("run `tackroom {verb}`"),
        ("tackroom", Some(_)) => format!("run `tackroom {} --project`", if verb == "heal" { "install" } else { verb }),
        _ => format!("have {program} install it again"),
    }
}

impl Judge<'_> {
    fn advice(&self, verb: &str) -> String {
        advice(self.store, self.program, verb)
    }

    pub fn harness(&self, which: usize, target: &Target, extra_gates: &[(Option<Surface>, Gate)]) -> HarnessReport {
        let id = target.id();
        let mut report = HarnessReport::new(id, Outcome::Unchanged);
        let is_removed = self.plan.removed_by_user.contains(id);
        let is_applied = self.is_applied && !is_removed;
        let mut groups: Vec<Option<Vec<usize>>> = vec![None; self.wanted.groups.len()];
        for piece in &self.wanted.shares[which].pieces {
            // Of a group that may have thousands of files, only those that are not as wanted matter.
            let mut needs = Vec::new();
            for &group in &piece.needs {
                let amiss = || {
                    self.wanted.groups[group]
                        .iter()
                        .copied()
                        .filter(|want| self.verdict(*want, is_applied).is_some())
                        .take(64)
                        .collect()
                };
                needs.extend(groups[group].get_or_insert_with(amiss).iter().copied());
            }
            let failure = piece
                .items
                .iter()
                .chain(&needs)
                .find_map(|want| self.failure(*want))
                .filter(|_| piece.refusal.is_none());
            failure.into_iter().for_each(|error| report.fail(error));
            let mut piece = self.piece(target, piece, &needs, is_applied, extra_gates);
            if is_removed && piece.state == State::Missing {
                (piece.detail, piece.fix) =
                    (Some("the plugin was removed from this harness by hand".to_owned()), Some(self.advice("install")));
            }
            report.pieces.push(piece);
        }
        if is_removed {
            report.reason = Some("removed by the user; left so until the next install".to_owned());
        }
        report.notes = self.wanted.shares[which].notes.clone();
        self.close(
            &mut report,
            self.is_new_version && self.wanted.shares[which].pieces.iter().any(|piece| piece.uses_copy),
        );
        report
    }

    /// Adds what the harness gave up, and settles the outcome.
    pub fn close(&self, report: &mut HarnessReport, is_changed: bool) {
        let (plan, id) = (self.plan, report.id.clone());
        for released in plan.released.iter().filter(|released| released.owners.contains(&id)) {
            self.released(released, report);
        }
        report.removed.extend(
            plan.unshared.iter().filter(|(owner, _)| *owner == id && self.is_applied).map(|(_, piece)| piece.clone()),
        );
        report.removed.sort_by(Ord::cmp);
        report.removed.dedup();
        report
            .removed
            .retain(|gone| !report.pieces.iter().any(|piece| piece.surface == gone.surface && piece.name == gone.name));
        let mut writers = plan
            .writes
            .iter()
            .map(|it| &it.owners)
            .chain(plan.edits.iter().map(|it| &it.owners))
            .chain([&plan.changed]);
        if self.is_applied
            && report.outcome != Outcome::Failed
            && (is_changed || writers.any(|owners| owners.contains(&id)))
        {
            report.outcome = Outcome::Changed;
        }
    }

    fn released(&self, released: &Released, report: &mut HarnessReport) {
        let Released { claim, real, look, .. } = released;
        let failure =
            if let Standing::Failed(error) = &look.standing { Some(error) } else { self.plan.failures.get(real) };
        let verdict = match (failure, &look.standing) {
            (Some(error), _) => {
                report.fail(error);
                Some(failed(State::Unknown, error))
            }
            (None, Standing::Edited) => Some(Verdict(
                State::Edited,
                "edited since it was installed, so it was kept".into(),
                "remove it by hand, or with `--force`".into(),
            )),
            (None, Standing::Current) if !self.is_applied => {
                Some(Verdict(State::Outdated, "no longer wanted here".into(), self.advice("update")))
            }
            _ => None,
        };
        let path = self.store.to_absolute(&claim.path);
        let Some(surface) = claim.surface else {
            return report.notes.extend(
                matches!(look.standing, Standing::Edited).then(|| format!("kept {}, which was edited", path.display())),
            );
        };
        for name in claim.pieces.iter() {
            let is_listed = report.pieces.iter().any(|piece| {
                piece.surface == surface && piece.name == *name && (piece.state != State::Active || !self.is_applied)
            });
            match &verdict {
                Some(verdict) if !is_listed => {
                    let mut piece = blank(&Piece::new(surface, name), Some(&path));
                    decide(&mut piece, verdict);
                    report.pieces.push(piece);
                }
                None if self.is_applied => report.removed.push(Removed { surface, name: name.clone() }),
                _ => {}
            }
        }
    }

    fn failure(&self, want: usize) -> Option<&Error> {
        match &self.plan.looks[want].standing {
            Standing::Failed(error) => Some(error),
            Standing::Current | Standing::Theirs => None,
            _ => self.plan.failures.get(&self.wanted.items[want].identity.0),
        }
    }

    /// What is amiss with one want.
    fn verdict(&self, want: usize, is_applied: bool) -> Option<Verdict> {
        let standing = &self.plan.looks[want].standing;
        let path = self.wanted.items[want].path.display();
        if let Some(error) = self.failure(want) {
            let state = match standing {
                Standing::Failed(_) if !self.is_applied => State::Unknown,
                Standing::Stale => State::Outdated,
                _ => State::Missing,
            };
            return Some(failed(state, error));
        }
        let is_forced = is_applied && self.force;
        Some(match standing {
            Standing::Taken(Some(plugin)) => Verdict(
                State::Conflict,
                format!("the plugin `{plugin}` has this place in {path}"),
                format!("take `{plugin}` out of this harness first"),
            ),
            Standing::Taken(None) if !self.plan.displacing.contains(&want) || !is_applied => Verdict(
                State::Conflict,
                format!("{path} has one of your own in this place"),
                "rename yours, or use `--force`; uninstall then puts it back".into(),
            ),
            Standing::Edited if !is_forced => {
                Verdict(State::Edited, format!("edited in {path}, and left so"), "`--force` resets it".into())
            }
            _ if is_applied => return None,
            Standing::New if self.is_new_version => {
                Verdict(State::Outdated, "not installed yet".into(), self.advice("update"))
            }
            Standing::New => Verdict(State::Missing, format!("not in {path}"), self.advice("update")),
            Standing::Missing => Verdict(State::Missing, format!("gone from {path}"), self.advice("heal")),
            Standing::Stale => Verdict(State::Outdated, "not what the plugin has now".into(), self.advice("update")),
            _ => return None,
        })
    }

    /// What is amiss with our copy or the runner, for a piece that needs them.
    fn copy_verdict(&self, piece: &Piece) -> Option<Verdict> {
        let Health { missing, edited, missing_runner } = self.health;
        let gone =
            missing.as_ref().filter(|_| piece.uses_copy).or(missing_runner.as_ref().filter(|_| piece.uses_runner));
        match (gone, edited.as_ref().filter(|_| piece.uses_copy)) {
            (Some(path), _) => Some(Verdict(
                State::Missing,
                format!("it needs {}, which is gone", path.display()),
                self.advice("heal"),
            )),
            (_, Some(path)) => Some(Verdict(
                State::Edited,
                format!("{} differs from what was installed", path.display()),
                self.advice("update"),
            )),
            _ => (self.is_new_version && piece.uses_copy)
                .then(|| Verdict(State::Outdated, "the plugin's files have changed".into(), self.advice("update"))),
        }
    }

    fn piece(
        &self,
        target: &Target,
        piece: &Piece,
        needs: &[usize],
        is_applied: bool,
        extra_gates: &[(Option<Surface>, Gate)],
    ) -> PieceReport {
        let main = piece.items.first().map(|want| (&self.wanted.items[*want], &self.plan.looks[*want]));
        let mut report = blank(piece, main.map(|(want, _)| &*want.path));
        let runs_files = matches!(piece.surface, Surface::Hooks | Surface::Mcp);
        let of_needs = needs
            .iter()
            .filter_map(|want| self.verdict(*want, is_applied))
            .filter(|verdict| runs_files || verdict.0 != State::Edited);
        let of_wants = piece.items.iter().filter_map(|want| self.verdict(*want, is_applied));
        let of_copy = (!is_applied).then(|| self.copy_verdict(piece)).flatten();
        let verdict = match &piece.refusal {
            Some(Refusal::Unsupported(reason)) => Some(Verdict(State::Unsupported, reason.clone(), String::new())),
            Some(Refusal::Conflict(crate::place::Clash { detail, fix })) => {
                Some(Verdict(State::Conflict, detail.clone(), fix.clone()))
            }
            None => of_copy.into_iter().chain(of_needs).chain(of_wants).max_by_key(|verdict| verdict.0),
        };
        // Some off switches are an edit of our own file.
        let is_switched_off_in_place = |(want, look): (&DesiredItem, &Look)| {
            let files = || {
                piece
                    .items
                    .iter()
                    .chain(needs)
                    .map(|want| &self.wanted.items[*want])
                    .filter(|want| matches!(want.holds, ClaimKind::File(_)))
            };
            let is_that = |gate: &Gate| {
                gate.kind == GateKind::OffSwitch && files().any(|file| gate.path.as_ref() == Some(&file.path))
            };
            self.gates(target, piece, want, look).iter().any(is_that)
        };
        if let Some(verdict) = verdict.filter(|it| it.0 != State::Edited || !main.is_some_and(is_switched_off_in_place))
        {
            decide(&mut report, &verdict);
            return report;
        }
        let mut gates = piece.gates.clone();
        gates.extend(
            extra_gates
                .iter()
                .filter(|(surface, _)| surface.is_none_or(|on| on == piece.surface))
                .map(|(_, gate)| gate.clone()),
        );
        if let Some((want, look)) = main {
            gates.extend(self.gates(target, piece, want, look));
            report.notes.extend(
                matches!(look.standing, Standing::Theirs)
                    .then(|| "you had the same one already, and it stays yours".to_owned()),
            );
        }
        gates.sort_by_key(|gate| gate.kind);
        match gates.first().map(|gate| gate.kind) {
            Some(kind) => {
                let state = state_behind(kind);
                gates.retain(|gate| state_behind(gate.kind) == state);
                gates.dedup();
                let join = |text: fn(&Gate) -> &str, glue| gates.iter().map(text).collect::<Vec<_>>().join(glue);
                decide(
                    &mut report,
                    &Verdict(state, join(|gate| &gate.detail, "; "), join(|gate| &gate.fix, "; then ")),
                );
                report.gate = Some(kind);
            }
            None => report.detail = Some(report.notes.join("; ")).filter(|notes| !notes.is_empty()),
        }
        report
    }

    fn gates(&self, target: &Target, piece: &Piece, want: &DesiredItem, look: &Look) -> Vec<Gate> {
        let edit = self.plan.edits.iter().find(|edit| self.is_applied && is_same(&edit.path, &want.identity.0));
        let anew;
        let found = match (edit, &want.holds) {
            // Only the file's new text says where in a list an element has come to stand.
            (Some(edit), ClaimKind::Element(_)) => {
                anew = self.configs.borrow_mut().find(&edit.path, &want.holds, self.cx.plugin.name).ok().flatten();
                anew.as_ref()
            }
            _ => look.found.as_ref(),
        };
        let is_rewritten = edit.is_some()
            && matches!(want.holds, ClaimKind::Key(_))
            && !matches!(look.standing, Standing::Current | Standing::Theirs);
        let value = if is_rewritten {
            want.holds.entry().map(|entry| &entry.value)
        } else {
            found.map(|found| found.innermost())
        };
        let mut placed = Placed::new(piece.surface, &piece.installed_as, &want.path);
        placed.entry = value.filter(|_| want.holds.entry().is_some());
        placed.position = found.and_then(|found| found.position);
        let mut gates = target.backend.gates(self.cx, &placed);
        let was_ours = !matches!(look.standing, Standing::Taken(_));
        if let Some(found) =
            found.filter(|found| was_ours && (is_switched_off(&found.value) || is_switched_off(found.innermost())))
        {
            let switch = if found.innermost()["disabled"] == true { "disabled" } else { "enabled" };
            gates.push(Gate::off(switch, want.path.clone()));
        }
        gates
    }
}

/// The approvals that the user's own hooks lose by moving up in their list. `cx` has the disk before the plan.
pub fn lost_approvals(store: &Store, cx: &Context<'_>, plan: &Plan) -> Vec<Notice> {
    let mut notices = Vec::new();
    for shift in &plan.shifts {
        let (path, event) =
            (store.to_absolute(&shift.claim.path), shift.claim.pieces.first().map_or("", String::as_str));
        let later = shift.list.iter().enumerate().skip(shift.removed + 1);
        let later = later.flat_map(|(element, value)| {
            handlers(value).iter().enumerate().map(move |(handler, value)| (element, handler, value))
        });
        for ((element, handler, value), backend) in
            later.flat_map(|it| shift.claim.owners.iter().filter_map(move |id| Some((it, tackroom_core::backend(id)?))))
        {
            let hash_gate = |element| {
                let mut placed = Placed::new(Surface::Hooks, event, &path);
                (placed.entry, placed.position) = (Some(value), Some((element, handler)));
                backend.gates(cx, &placed).into_iter().find(|gate| gate.kind == GateKind::ContentHash)
            };
            if let Some(gate) = hash_gate(element - 1).filter(|_| hash_gate(element).is_none()) {
                let (command, harness) = (value["command"].as_str().unwrap_or("?"), backend.info().name);
                let message = format!(
                    "your {event} hook `{command}` moved up in {}, so {harness} needs your approval for it again",
                    path.display()
                );
                notices.push(Notice::new(message, gate.fix));
            }
        }
    }
    notices
}

fn state_behind(kind: GateKind) -> State {
    match kind {
        GateKind::OffSwitch => State::Disabled,
        GateKind::Shadow => State::Shadowed,
        GateKind::Unreadable => State::Unknown,
        _ => State::Gated,
    }
}

fn failed(state: State, error: &Error) -> Verdict {
    let Notice { message, fix } = error.into();
    Verdict(state, message, fix.unwrap_or_default())
}

fn decide(report: &mut PieceReport, Verdict(state, detail, fix): &Verdict) {
    (report.state, report.detail, report.fix) =
        (*state, Some(detail.clone()), Some(fix.clone()).filter(|fix| !fix.is_empty()));
}

/// A piece as rendering alone knows it.
pub fn blank(piece: &Piece, path: Option<&Path>) -> PieceReport {
    let holder =
        |path: &Path| -> PathBuf { path.parent().filter(|_| path.ends_with("SKILL.md")).unwrap_or(path).to_path_buf() };
    let mut notes = piece.notes.clone();
    notes.extend(piece.doubles.iter().map(|double| format!("may load twice: it also reads {}", double.display())));
    PieceReport {
        surface: piece.surface,
        name: piece.name.clone(),
        installed_as: Some(piece.installed_as.clone())
            .filter(|name| *name != piece.name && piece.surface != Surface::Hooks),
        state: State::Active,
        path: path.map(holder),
        detail: None,
        fix: None,
        gate: None,
        notes,
        lost_restrictions: piece.lost_restrictions.clone(),
        duplicates: piece.doubles.clone(),
    }
}
