use tackroom::{Error, Tackroom, commands::Changes};

use super::{
    source::{self, Location, Options},
    usage,
};
use crate::ui;

/// What `install` and `update` share.
#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    changes: Changes,
    /// Serve the harnesses of `--harness` (without it, all) even where they are not detected
    #[arg(long)]
    include_absent: bool,
    #[command(flatten)]
    options: Options,
    /// Agree to what a plugin from git runs, without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Common {
    fn apply(&self, tackroom: Tackroom) -> Result<Tackroom, Error> {
        let is_agreed = self.yes || self.changes.dry_run;
        let tackroom = self.options.apply(self.changes.apply(tackroom)?)?;
        Ok(tackroom.include_absent(self.include_absent).on_review(move |review| ui::agrees(review, is_agreed)))
    }
}

#[derive(clap::Args)]
pub struct Install {
    /// A folder, owner/repo, a git URL, or NAME@ one of those. With `--project` and none: what the project records
    source: Option<String>,
    #[command(flatten)]
    location: Location,
    /// Every entry of a marketplace
    #[arg(long, requires = "source")]
    all: bool,
    #[command(flatten)]
    common: Common,
}

impl Install {
    pub fn run(self, tackroom: Tackroom) -> anyhow::Result<bool> {
        let (tackroom, target) = (self.common.apply(tackroom)?, &self.common.changes.target);
        let Some(source) = &self.source else {
            if !target.project && target.dir.is_none() {
                return Err(usage(
                    "there is nothing to install",
                    "name a source, or use `--project` in a project that records plugins",
                )
                .into());
            }
            return ui::report(&tackroom.install_recorded()?, target.json);
        };
        let catalog = self.location.open(&tackroom, source)?;
        let entries = match catalog.listings() {
            listings if self.all && !listings.is_empty() => listings,
            _ if catalog.needs_choice() => source::pick(&catalog, target.json)?,
            _ => return ui::report(&tackroom.install(&catalog.plugin(None)?)?, target.json),
        };
        let (plugins, is_whole) = source::plugins_of(&catalog, &entries);
        Ok(!plugins.is_empty() && ui::report(&tackroom.install_all(&plugins)?, target.json)? && is_whole)
    }
}

#[derive(clap::Args)]
pub struct Update {
    /// The plugin; without one, all
    name: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl Update {
    pub fn run(self, tackroom: Tackroom) -> anyhow::Result<bool> {
        ui::report(&self.common.apply(tackroom)?.update(self.name.as_deref())?, self.common.changes.target.json)
    }
}
