//! Development tasks: `cargo xtask --help`.

mod api;
mod bench;
mod codegen;
mod dist;
mod explorer;
mod features;
mod live;
mod new_harness;
mod package;
mod tidy;

use std::path::Path;

use clap::Parser;

/// Development tasks for tackroom.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Add a harness: a crate that compiles, its feature, its docs page and its first snapshots
    NewHarness(new_harness::Args),
    /// Write the umbrella's lists, the support table and the harness pages
    Codegen(codegen::Args),
    /// Check the house rules
    Tidy,
    /// Check that each feature of the library compiles alone, and brings no crate that it does not need
    Features,
    /// Pack the crates, then install the command from them and from git, and try it
    Package,
    /// Check that the public interface of the last release still holds
    Api(api::Args),
    /// Build the npm packages, the wheel, the archive and the installers for one target, in target/dist
    Dist(dist::Args),
    /// Test the page of `tackroom explore` in headless Chromium
    Explorer(explorer::Args),
    /// Prove the sample plugin in real coding agents, offline, against a mock model
    Live(live::Args),
    /// The half of `live` that runs inside a namespace
    #[command(hide = true)]
    LiveInside(live::InsideArgs),
    /// Measure tackroom beside other installers, offline, and print the tables
    Bench(bench::Args),
    /// The half of `bench` that runs inside a namespace
    #[command(hide = true)]
    BenchInside(bench::InsideArgs),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::NewHarness(args) => new_harness::run(workspace_root(), &args),
        Task::Codegen(args) => codegen::run(workspace_root(), &args),
        Task::Explorer(args) => explorer::run(workspace_root(), &args),
        Task::Tidy => tidy::run(workspace_root()),
        Task::Features => features::run(workspace_root()),
        Task::Api(args) => api::run(workspace_root(), &args),
        Task::Dist(args) => dist::run(workspace_root(), &args),
        Task::Package => package::run(workspace_root()),
        Task::Live(args) => live::run(&args),
        Task::LiveInside(args) => live::run_inside(&args),
        Task::Bench(args) => bench::run(workspace_root(), &args),
        Task::BenchInside(args) => bench::run_inside(&args),
    }
}

/// The root of the workspace.
fn workspace_root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
