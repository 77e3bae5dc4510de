//! What the verbs share: the wish that changes nothing, and one report for several plugins.

use tackroom_core::{Error, ErrorKind};

use crate::{
    job::Job,
    ledger::Record,
    pipeline::Results,
    report::{Outcome, PluginReport, Report, Verb},
    setup::{Goal, Leeway, Selection, Setup, Shaping, Wish},
    world::World,
};

/// The choices that a record remembers, with no leeway.
pub fn remembered(record: &Record, goal: Goal) -> Wish {
    Wish {
        goal,
        choices: record.chosen.choices.clone(),
        shaping: Shaping::remembered(&record.chosen.settings),
        program: record.program.clone(),
        leeway: Leeway::NONE,
    }
}

/// What `--force`, `--include-absent` and `--harness` allow.
pub fn leeway_of(job: &Job) -> Leeway {
    let if_given = |flag: bool| if flag { job.selection.clone() } else { Selection::NOTHING };
    Leeway {
        forced: if_given(job.force),
        joinable: job.selection.clone(),
        assumed: if_given(job.include_absent),
        restored: if_given(job.selection.harnesses.is_some()),
        replaces_runner: true,
        purges: job.purge,
        ..Leeway::NONE
    }
}

/// A wish for each of some installed plugins.
pub fn for_each(world: &World, names: Vec<String>, wish: impl Fn(&Record) -> Result<Wish, Error>) -> Setup {
    let mut setup = Setup::default();
    for name in names {
        let wish = world.ledger.installed(&name).and_then(|record| wish(&record));
        setup.wishes.push((name, wish));
    }
    setup
}

/// The plugin that was named, or else all that have not been uninstalled.
pub fn named_or_living(world: &World, name: Option<&str>) -> Vec<String> {
    if let Some(name) = name {
        return vec![name.to_owned()];
    }
    let mut names = world.ledger.names_and_strays();
    names.retain(|name| !world.ledger.record(name).is_some_and(|record| record.is_uninstalled()));
    names
}

pub fn check_living(record: &Record) -> Result<(), Error> {
    if record.phase() != crate::ledger::Phase::Remains {
        return Ok(());
    }
    Err(Error::new(ErrorKind::NotInstalled, format!("`{}` was uninstalled", record.name)).with_hint("install it again"))
}

/// One report for several plugins. One that failed is listed with its error.
pub fn gather(job: &Job, verb: Verb, results: Results) -> Report {
    let mut plugins = Vec::new();
    for (name, result) in results {
        plugins.push(result.unwrap_or_else(|error| PluginReport {
            name,
            scope: job.scope.as_str(),
            error: Some((&error).into()),
            ..PluginReport::default()
        }));
    }
    Report { plugins, dry_run: job.dry_run && verb != Verb::Status, import: None, verb }
}

/// The same, but where one plugin was asked for, its error is the operation's.
pub fn gather_asked(job: &Job, verb: Verb, asked: usize, results: Results) -> Result<Report, Error> {
    if asked == 1
        && let [(_, Err(error))] = results.as_slice()
    {
        return Err(error.clone());
    }
    Ok(gather(job, verb, results))
}

/// Shows only the harnesses and surfaces that were named.
pub fn narrow(report: &mut Report, selection: &Selection) {
    let keeps_failures = report.verb != Verb::Status;
    for plugin in &mut report.plugins {
        plugin.harnesses.retain(|it| selection.covers(&it.id) || (keeps_failures && it.outcome == Outcome::Failed));
        for harness in &mut plugin.harnesses {
            harness.pieces.retain(|piece| selection.covers_surface(Some(piece.surface)));
        }
    }
}
