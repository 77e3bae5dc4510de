//! What the user should know about a plugin beyond its single pieces.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    rc::Rc,
};

use serde_json::Value;
use tackroom_core::{Context, GateKind, Placed, Surface, View, backend};

use super::case::Case;
use crate::{
    config::handlers,
    ledger::{Phase, Profile, harness_of},
    plan::Shift,
    report::Notice,
    setup::Goal,
    world::find_program,
};

/// How many saved or foreign files are named one by one.
const MAX_NAMED: usize = 5;

pub fn all(case: &Case<'_>) -> Vec<Notice> {
    let mut notices: Vec<Notice> = case.lineup.warnings.iter().map(Notice::from).collect();

    if case.is_applied {
        notices.extend(case.granted.resolved().iter().flat_map(|resolved| &resolved.warnings).map(Notice::from));
        notices.extend(case.plan.shifts.iter().flat_map(|shift| lost_approvals(case, shift)));
        notices.extend(what_was_saved(case));
    } else {
        notices.extend(other_profiles(case));
    }

    match case.granted.wish.goal {
        Goal::TakenOut(_) => notices.extend(what_stays(case)),
        Goal::Installed(_) => notices.extend(runner_off_path(case)),
    }
    notices
}

fn what_was_saved(case: &Case<'_>) -> Vec<Notice> {
    let store = &case.world.store;
    let mut notices = Vec::new();

    let keepsakes = &case.plan.keepsakes;
    for keepsake in keepsakes.iter().take(MAX_NAMED) {
        let message = format!("what you had in {} is kept as {}", keepsake.from.display(), keepsake.to.display());
        notices.push(Notice { message, fix: None });
    }
    if keepsakes.len() > MAX_NAMED {
        let message =
            format!("{} more are kept in {}", keepsakes.len() - MAX_NAMED, store.kept(&case.old.name).display());
        notices.push(Notice { message, fix: None });
    }

    if case.plan.displaces {
        let record = store.record(&case.old.name);
        let message = format!("what `--force` replaced is kept in {}, and comes back at uninstall", record.display());
        let fix = store.project().map(|_| "check it for secrets before you commit".to_owned());
        notices.push(Notice { message, fix });
    }
    notices
}

/// What an uninstall leaves, beyond edited pieces.
fn what_stays(case: &Case<'_>) -> Vec<Notice> {
    let mut notices = Vec::new();
    let Some(record) = &case.plan.record else { return notices };

    let foreign = &case.plan.copy.foreign;
    if !foreign.is_empty() {
        let named: Vec<_> = foreign.iter().take(MAX_NAMED).map(|path| path.display().to_string()).collect();
        let rest = if foreign.len() > MAX_NAMED { " and more" } else { "" };
        let message = format!("kept {}{rest}, which is not as it was installed", named.join(", "));
        notices.push(Notice::new(message, format!("move it away, or {}", case.advice.force_uninstall())));
    }

    let data = case.world.store.folder.data(&record.name);
    if record.is_uninstalled() && !case.granted.wish.leeway.purges && !case.world.names(&data).is_empty() {
        notices.push(Notice::new(
            format!("its data in {} was kept", data.display()),
            "remove it by hand, or use `--purge`",
        ));
    }

    let Goal::TakenOut(selection) = &case.granted.wish.goal else { return notices };
    let members = record.owned.harnesses.keys().map(|owner| harness_of(owner));
    let unknown: BTreeSet<&str> = members.filter(|id| selection.covers(id) && backend(id).is_none()).collect();
    if !unknown.is_empty() {
        let message =
            format!("it stays in {}, which this program was not built with", Vec::from_iter(unknown).join(", "));
        notices.push(Notice::new(message, format!("uninstall it with `{}`, or use `--force`", record.program)));
    }
    notices
}

fn other_profiles(case: &Case<'_>) -> Vec<Notice> {
    let mut notices = Vec::new();
    if case.old.phase() == Phase::Remains {
        return notices;
    }

    for (owner, profile) in case.old.owned.harnesses.iter().filter(|(owner, _)| harness_of(owner) != *owner) {
        let id = harness_of(owner);
        let harness = backend(id).map_or(id, |backend| backend.info().name);
        let message =
            format!("it is also in another profile of {harness}, at {}, which is left as it is", place_of(profile));
        notices.push(Notice { message, fix: None });
    }
    notices
}

fn place_of(profile: &Profile) -> &str {
    profile.roots.first().map(|root| root.real.as_str()).or(profile.inside.as_deref()).unwrap_or_default()
}

fn runner_off_path(case: &Case<'_>) -> Option<Notice> {
    let store = &case.world.store;
    store.project()?;
    let record = case.plan.record.as_deref().unwrap_or(case.old);
    record.owned.runner.as_ref()?;

    let program = &record.program;
    if find_program(&store.host, program).is_some() {
        return None;
    }
    let message = format!("`{program}` is not on PATH; a project's hooks and servers do nothing without it");
    Some(Notice::new(message, format!("put `{program}` on PATH")))
}

/// The approvals that the user's own hooks lose by moving up in their list.
fn lost_approvals(case: &Case<'_>, shift: &Shift) -> Vec<Notice> {
    let path = case.world.store.to_absolute(&shift.claim.path);
    let event = shift.claim.pieces.first().map_or("", String::as_str);

    let mut cx = *case.cx;
    let disk = BeforeShift { disk: case.cx.disk, path: &path, file: &shift.file };
    cx.disk = &disk;

    let mut notices = Vec::new();
    for (element, group) in shift.list.iter().enumerate().skip(shift.removed + 1) {
        for (handler, entry) in handlers(group).iter().enumerate() {
            let mut placed = Placed::new(Surface::Hooks, event, &path);
            placed.entry = Some(entry);
            placed.position = Some((element, handler));
            notices.extend(shift.claim.owners.iter().filter_map(|id| lost_approval(&cx, id, placed, &path)));
        }
    }
    notices
}

/// The disk, with one config as it was before our hook left it.
struct BeforeShift<'a> {
    disk: &'a dyn View,
    path: &'a Path,
    file: &'a Rc<Value>,
}

impl View for BeforeShift<'_> {
    fn exists(&self, path: &Path) -> bool {
        self.disk.exists(path)
    }

    fn text(&self, path: &Path) -> Option<String> {
        self.disk.text(path)
    }

    fn value(&self, path: &Path) -> Rc<Value> {
        if path == self.path { Rc::clone(self.file) } else { self.disk.value(path) }
    }

    fn real(&self, path: &Path) -> PathBuf {
        self.disk.real(path)
    }
}

fn lost_approval(cx: &Context<'_>, id: &str, before: Placed<'_>, path: &Path) -> Option<Notice> {
    let backend = backend(id)?;
    let hash_gate =
        |placed: &Placed<'_>| backend.gates(cx, placed).into_iter().find(|it| it.kind == GateKind::ContentHash);
    if hash_gate(&before).is_some() {
        return None;
    }

    let mut after = before;
    after.position = before.position.map(|(element, handler)| (element - 1, handler));
    let gate = hash_gate(&after)?;
    let message = format!(
        "your {} hook `{}` moved up in {}, so {} needs your approval for it again",
        before.name,
        before.entry?["command"].as_str().unwrap_or("?"),
        path.display(),
        backend.info().name
    );
    Some(Notice::new(message, gate.fix))
}
