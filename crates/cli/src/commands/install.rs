use tackroom::{Error, Plugin, Tackroom, commands::Changes};

use super::{
    choice::Choice,
    picker,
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
        Ok(tackroom
            .include_absent(self.include_absent)
            .on_reviews(move |reviews| ui::agrees_to_all(reviews, is_agreed)))
    }
}

#[derive(clap::Args)]
pub struct Install {
    /// A folder, owner/repo, a git URL or a pasted page; NAME@SOURCE for an entry of a marketplace, SOURCE@NAME for
    /// one skill. With `--project` and none: what the project records
    source: Vec<String>,
    #[command(flatten)]
    location: Location,
    /// Every entry of a marketplace
    #[arg(long, requires = "source")]
    all: bool,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    common: Common,
}

impl Install {
    pub fn run(self, tackroom: Tackroom) -> anyhow::Result<bool> {
        let mut tackroom = self.choice.apply(self.common.apply(tackroom)?)?;
        let target = &self.common.changes.target;
        if self.source.is_empty() {
            if !target.project && target.dir.is_none() {
                return Err(usage(
                    "there is nothing to install",
                    "name a source, or use `--project` in a project that records plugins",
                )
                .into());
            }
            return ui::report(&tackroom.install_recorded()?, target.json);
        }
        if self.source.len() > 1 && self.location.is_given() {
            return Err(usage("`--ref` and `--path` fit only one source", "write each as SOURCE#REF:FOLDER").into());
        }

        let mut plugins = Vec::new();
        let mut is_whole = true;
        let mut is_picked_already = true;
        for source in &self.source {
            match self.plugins_of(&tackroom, source) {
                Ok(found) => {
                    plugins.extend(found.plugins);
                    is_whole &= found.is_whole;
                    is_picked_already &= found.is_picked_already;
                }
                Err(error) if self.source.len() == 1 => return Err(error),
                Err(error) => {
                    ui::say(&format!("error: {error}"));
                    is_whole = false;
                }
            }
        }

        let picked = self.choice.picked();
        if !picked.is_empty() && !is_picked_already {
            tackroom = tackroom.pick(picked);
        }
        Ok(!plugins.is_empty() && ui::report(&tackroom.install_all(&plugins)?, target.json)? && is_whole)
    }

    fn plugins_of(&self, tackroom: &Tackroom, source: &str) -> anyhow::Result<Found> {
        let catalog = self.location.open(tackroom, source)?;
        if catalog.needs_choice() && !self.all && self.choice.names_only_skills() {
            let skills = self.choice.picked().into_iter().map(|skill| catalog.plugin(Some(&skill)));
            return Ok(Found { plugins: skills.collect::<Result<_, _>>()?, is_whole: true, is_picked_already: true });
        }
        if catalog.needs_choice() {
            source::note_unlisted_skills(&catalog);
        }

        let (plugins, is_whole) = match catalog.listings() {
            listings if self.all && !listings.is_empty() => source::plugins_of(&catalog, &listings),
            listings if catalog.needs_choice() => {
                source::plugins_of(&catalog, &picker::pick(listings, self.common.changes.target.json)?)
            }
            _ => (vec![catalog.plugin(None)?], true),
        };
        Ok(Found { plugins, is_whole, is_picked_already: false })
    }
}

/// The plugins that one source means.
struct Found {
    plugins: Vec<Plugin>,
    /// Whether all of them could be had.
    is_whole: bool,
    /// Whether each is one of the picked skills, and nothing else.
    is_picked_already: bool,
}

#[derive(clap::Args)]
pub struct Update {
    /// The plugin; without one, all
    name: Option<String>,
    /// Move to this branch, tag or commit; later updates stay on it
    #[arg(long = "ref", value_name = "REF", requires = "name")]
    reference: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl Update {
    pub fn run(self, tackroom: Tackroom) -> anyhow::Result<bool> {
        let tackroom = self.common.apply(tackroom)?;
        let report = match (&self.name, &self.reference) {
            (Some(name), Some(reference)) => tackroom.update_to_ref(name, reference)?,
            (name, _) => tackroom.update(name.as_deref())?,
        };
        ui::report(&report, self.common.changes.target.json)
    }
}
