use anyhow::Context;
use tackroom::{Host, Runner, Tackroom};

use crate::ui;

#[derive(clap::Args)]
pub struct Demo {
    /// Only these harnesses
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    harness: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Demo {
    /// The real engine, on a machine that is nothing but an empty temporary home.
    pub fn run(self, runner: Runner) -> anyhow::Result<bool> {
        let scratch =
            tempfile::Builder::new().prefix("tackroom-demo-").tempdir().context("cannot make a temporary folder")?;
        let tackroom = Tackroom::on(Host::new(scratch.path()), runner)?.include_absent(true);
        let tackroom = if self.harness.is_empty() { tackroom } else { tackroom.harnesses(&self.harness)? };
        let report = tackroom.install(&tackroom::embed!("$CARGO_MANIFEST_DIR/samples/field-notes"))?;
        let (succeeded, home) = (ui::report(&report, self.json)?, scratch.keep());
        let count: usize = report.plugins.iter().map(|plugin| plugin.changes.len()).sum();
        let farewell = format!(
            "\nThe sample went into a scratch home, as {count} files. Nothing else was touched.\nLook around, then delete it: {}",
            home.display()
        );
        if self.json {
            ui::say(&farewell)
        } else {
            ui::print(&(farewell + "\n"))?
        }
        Ok(succeeded)
    }
}
