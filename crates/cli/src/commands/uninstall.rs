use tackroom::{Tackroom, commands::Changes};

use crate::ui;

#[derive(clap::Args)]
pub struct Uninstall {
    /// The plugins, each by its name or by the source that `install` took
    #[arg(value_name = "NAME", required_unless_present = "all")]
    names: Vec<String>,
    /// Every plugin
    #[arg(long, conflicts_with = "names")]
    all: bool,
    #[command(flatten)]
    changes: Changes,
    /// Remove its data folder even if there is something in it
    #[arg(long)]
    purge: bool,
}

impl Uninstall {
    pub fn run(self, tackroom: Tackroom) -> anyhow::Result<bool> {
        let tackroom = self.changes.apply(tackroom)?.purge(self.purge);
        let names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        let report = if self.all { tackroom.uninstall_all()? } else { tackroom.uninstall_many(&names)? };
        ui::report(&report, self.changes.target.json)
    }
}
