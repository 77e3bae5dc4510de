use tackroom::{Tackroom, commands::Changes};

use crate::ui;

#[derive(clap::Args)]
pub struct Uninstall {
    /// The plugin
    name: String,
    #[command(flatten)]
    changes: Changes,
    /// Remove its data folder even if there is something in it
    #[arg(long)]
    purge: bool,
}

impl Uninstall {
    pub fn run(self, tackroom: Tackroom) -> anyhow::Result<bool> {
        ui::report(&self.changes.apply(tackroom)?.purge(self.purge).uninstall(&self.name)?, self.changes.target.json)
    }
}
