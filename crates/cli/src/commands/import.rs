use std::path::PathBuf;

use tackroom::{Tackroom, commands::Changes};

use crate::ui;

#[derive(clap::Args)]
pub struct Import {
    /// The harness whose set-up to take, such as claude
    id: String,
    /// Write a plain plugin into this folder, and install nothing
    #[arg(long, value_name = "DIR", conflicts_with_all = ["force", "harness", "only", "except", "skip", "include_absent"])]
    to: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
    /// Leave these harnesses out
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    except: Vec<String>,
    /// Leave these pieces out, each as SURFACE/NAME
    #[arg(long, value_name = "PIECE", value_delimiter = ',')]
    skip: Vec<String>,
    /// Serve the harnesses of `--harness` (without it, all) even where they are not detected
    #[arg(long)]
    include_absent: bool,
    /// Agree to what a plugin runs that has to be fetched from git, without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Import {
    pub fn run(self, tackroom: Tackroom) -> anyhow::Result<bool> {
        let is_agreed = self.yes || self.changes.dry_run;
        let tackroom = self.changes.apply(tackroom)?.except(&self.except)?.skip(self.skip);
        let tackroom = tackroom.include_absent(self.include_absent).on_review(move |it| ui::agrees(it, is_agreed));

        let report = match &self.to {
            Some(folder) => tackroom.import_to(&self.id, folder)?,
            None => tackroom.import(&self.id)?,
        };
        ui::report(&report, self.changes.target.json)
    }
}

/// The line that points a user with no plugin to the import that fits.
pub fn suggestion(tackroom: &Tackroom, is_project: bool) -> Option<String> {
    let id = tackroom.import_suggestion()?;
    let flag = if is_project { " --project" } else { "" };
    Some(format!("To bring what you have set up in {id} to your other agents, run `tackroom import {id}{flag}`."))
}
