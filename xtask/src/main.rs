//! Development tasks: `cargo xtask --help`.

mod live;

use std::path::Path;

use clap::Parser;

/// Development tasks for tackroom.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Prove the sample plugin in real coding agents, offline, against a mock model
    Live(live::Args),
    /// The half of `live` that runs inside a namespace
    #[command(hide = true)]
    LiveInside(live::InsideArgs),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Live(args) => live::run(&args),
        Task::LiveInside(args) => live::run_inside(&args),
    }
}

/// The root of the workspace.
fn workspace_root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
