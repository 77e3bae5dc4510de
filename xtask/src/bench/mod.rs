//! `cargo xtask bench`: whole processes of tackroom and its peers, side by side. docs/performance.md has the method.

mod contenders;
mod growth;
mod kit;
mod machine;
mod measure;
mod plugins;
mod report;
mod row;
mod rows;
mod setups;
mod transcript;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::live::cache::Cache;
use crate::live::offline::{self, Job};
use growth::Work;
use kit::{Choices, Kit};
use row::Row;

/// The arguments of `cargo xtask bench`.
#[derive(clap::Args)]
pub struct Args {
    /// The rows to measure [default: all]
    #[arg(value_name = "ROW")]
    rows: Vec<Row>,
    /// The binary to measure [default: build it, with the release profile]
    #[arg(long, value_name = "PATH")]
    tackroom: Option<PathBuf>,
    /// The released binary to measure beside it [default: build it from its commit]
    #[arg(long, value_name = "PATH")]
    released: Option<PathBuf>,
    /// Try the rows with one round each and a tenth of the plugins; the figures mean little
    #[arg(long, conflicts_with = "write")]
    quick: bool,
    /// Only build and fetch what the rows need
    #[arg(long, conflicts_with = "write")]
    prepare: bool,
    /// Measure every row, and put the tables into docs/performance.md
    #[arg(long, conflicts_with = "rows")]
    write: bool,
}

/// One trip into the sandbox.
#[derive(Debug, Serialize, Deserialize)]
enum Task {
    Row(Row),
    Growth(Work),
}

/// The arguments of the inner half.
#[derive(clap::Args)]
pub struct InsideArgs {
    /// The programs and the task, in JSON
    order: String,
}

/// Measures and prints. A missed target is a figure like any other; work that was not done is an error.
pub fn run(root: &Path, args: &Args) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the benchmark needs Linux, for its namespaces");
    let rows = if args.rows.is_empty() { Row::value_variants() } else { &args.rows };
    let cache = Cache::open()?;
    let scratch = tempfile::Builder::new().prefix("bench-").tempdir_in(&cache.root)?;
    let choices =
        Choices { tackroom: args.tackroom.as_deref(), released: args.released.as_deref(), is_quick: args.quick };
    let kit = Kit::provide(root, &cache, scratch.path(), rows, &choices)?;
    if args.prepare {
        return Ok(());
    }
    machine::link_tools(scratch.path())?;
    let setting = report::setting(scratch.path())?;

    let (mut lines, mut series, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for &row in rows {
        let works: &[Work] = match row {
            Row::Plugins if args.quick => &[Work::Plugins(1), Work::Plugins(10)],
            Row::Files if args.quick => &[Work::Files(60), Work::Files(600)],
            Row::Plugins => &[Work::Plugins(1), Work::Plugins(10), Work::Plugins(100)],
            Row::Files => &[Work::Files(600), Work::Files(6000)],
            _ => {
                let measured = in_sandbox::<Vec<_>>(&kit, &Task::Row(row));
                lines.extend(measured.map_err(|fault| faults.push(format!("{fault:#}"))).unwrap_or_default());
                continue;
            }
        };
        let points = works.iter().map(|&work| in_sandbox(&kit, &Task::Growth(work)));
        series.push(points.map_while(|point| point.map_err(|fault| faults.push(format!("{fault:#}"))).ok()).collect());
    }

    let text = report::render(&setting, &lines, &series);
    print!("{text}");
    ensure!(faults.is_empty(), "not everything was measured\n{}", faults.join("\n"));
    if args.write {
        let page = root.join("docs/performance.md");
        let spliced = report::splice(&fs::read_to_string(&page)?, &text).with_context(|| page.display().to_string())?;
        fs::write(&page, spliced)?;
    }
    Ok(())
}

fn in_sandbox<T: DeserializeOwned>(kit: &Kit, task: &Task) -> Result<T> {
    eprintln!("measuring {task:?}");
    let argv = vec![kit.xtask.display().to_string(), "bench-inside".into(), serde_json::to_string(&(kit, task))?];
    let env = [("PATH".into(), "/usr/bin:/bin".into())].into();
    let logs = kit.scratch.join("logs");
    let outcome = offline::run(&kit.xtask, &Job { argv, env, cwd: kit.scratch.clone(), ..Job::default() }, &logs)?;
    if let Some(fault) = outcome.fault {
        bail!("{task:?}: {fault}\n{}", offline::read_log(&logs.join("stderr")));
    }
    Ok(serde_json::from_str(&outcome.output)?)
}

/// The inner half: measures one task, and prints its figures as JSON.
pub fn run_inside(args: &InsideArgs) -> Result<()> {
    ensure!(std::process::id() < 50, "only `cargo xtask bench` starts this, in a namespace");
    let (kit, task): (Kit, Task) = serde_json::from_str(&args.order)?;
    let figures = match task {
        Task::Row(row) => serde_json::to_string(&rows::measure(&kit, row)?),
        Task::Growth(work) => serde_json::to_string(&growth::measure(&kit, work)?),
    };
    println!("{}", figures?);
    Ok(())
}
