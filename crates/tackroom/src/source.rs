use serde::Serialize;
use tackroom_core::Error;
use tackroom_engine::Job;
use tackroom_load::source::{self, Git, Opened, Request};

use crate::Plugin;

/// Where plugins live, as a user would type it: a folder, `owner/repo[/folder]`, a git URL, or a page of a forge.
///
/// `NAME@` before one of those is an entry of a marketplace, and `@NAME` after one is a single skill. All but folders
/// take the `git` feature.
#[derive(Clone)]
pub struct Source {
    text: String,
    reference: Option<String>,
    subfolder: Option<String>,
}

impl Source {
    /// A source from its text. `#REF` and `#REF:FOLDER` may follow a repository.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), reference: None, subfolder: None }
    }

    /// Pins a branch, a tag or a commit.
    #[must_use]
    pub fn reference(mut self, reference: impl Into<String>) -> Self {
        self.reference = Some(reference.into());
        self
    }

    /// Looks in a folder of the source.
    #[must_use]
    pub fn subfolder(mut self, path: impl Into<String>) -> Self {
        self.subfolder = Some(path.into());
        self
    }

    pub(crate) fn open(&self, job: &Job) -> Result<Catalog, Error> {
        let request = Request::parse_on(&self.text, &job.host)?;
        let request = self.reference.iter().fold(request, Request::reference);
        let request = self.subfolder.iter().fold(request, Request::subfolder);
        let git = job.git();
        Ok(Catalog { opened: source::open(&request, &git)?, git })
    }
}

/// An opened [`Source`]: one plugin, or a marketplace of many.
pub struct Catalog {
    opened: Opened,
    git: Git,
}

/// One entry of a marketplace.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: Option<String>,
    /// What it is for.
    pub description: Option<String>,
}

impl Catalog {
    /// The entries of its marketplace, if it has one.
    pub fn listings(&self) -> Vec<Listing> {
        let entries = self.opened.entries().iter();
        entries
            .map(|it| Listing {
                name: it.name.clone(),
                version: it.version.clone(),
                description: it.description.clone(),
            })
            .collect()
    }

    /// The skills that lie in none of its marketplace's plugins. [`plugin`](Self::plugin) takes each as `skills/NAME`.
    pub fn unlisted_skills(&self) -> Vec<String> {
        self.opened.unlisted_skills()
    }

    /// Whether it is a marketplace of several plugins and no entry was named, so that [`plugin`](Self::plugin) needs one.
    pub fn needs_choice(&self) -> bool {
        self.opened.needs_choice()
    }

    /// The plugin of one entry, or with none the one that the source names. An entry that lives elsewhere is fetched.
    ///
    /// `skills/NAME` means that one skill, from anywhere in the source.
    pub fn plugin(&self, entry: Option<&str>) -> Result<Plugin, Error> {
        Ok(Plugin(self.opened.plugin(entry, &self.git)?.into()))
    }
}
