//! `tackroom detect`.

use std::{panic, thread};

use anyhow::Result;
use tackroom::{
    Host,
    registry::{self, Harness, Installation},
};

use super::{Answer, table::Table};

#[derive(clap::Args)]
pub struct Args {
    /// Name the agent that this command runs inside: by its variables, else by a single project marker
    #[arg(long)]
    current: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, host: &Host) -> Result<Answer> {
    if args.current {
        return Ok(match registry::current(host, &tackroom::disk(host)) {
            found if args.json => Answer::Json(serde_json::to_value(found)?),
            Some(found) => Answer::Text(format!("{} ({}): {}\n", found.id, found.name, found.signal)),
            None => Answer::Text("none: no agent's variable is set, and no single agent marks this folder\n".into()),
        });
    }
    let found = installations(host);
    Ok(if args.json { Answer::Json(serde_json::to_value(found)?) } else { Answer::Text(text(&found)) })
}

/// One thread for each harness, so that the slowest `--version` is all the wait there is.
fn installations(host: &Host) -> Vec<Installation> {
    let ask = |harness: Harness| harness.installation(host, &tackroom::disk(host));
    thread::scope(|scope| {
        let start = |harness| (harness, thread::Builder::new().spawn_scoped(scope, move || ask(harness)));
        let asked: Vec<_> = Harness::all().map(start).collect();
        let answers = asked.into_iter().map(|(harness, thread)| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|fault| panic::resume_unwind(fault)),
            Err(_) => ask(harness),
        });
        answers.collect()
    })
}

fn text(harnesses: &[Installation]) -> String {
    let mut table = Table::default();
    table.row(&["ID", "NAME", "VERSION", "FOUND BECAUSE"]);
    let mut absent = Vec::new();
    for harness in harnesses {
        let version = harness.version.as_deref().unwrap_or("-");
        match &harness.signal {
            Some(signal) => table.row(&[harness.id, harness.name, version, &signal.to_string()]),
            None => absent.push(harness.id),
        }
    }
    match absent.len() {
        0 => table.finish(),
        all if all == harnesses.len() => {
            "No harness is installed. `tackroom info ID` says what is looked for.\n".into()
        }
        _ => format!("{}\nNot found: {}\n", table.finish(), absent.join(", ")),
    }
}
