//! The operations on a set-up as a whole. They take the `manifest` feature.

use std::path::PathBuf;

use tackroom_core::Error;
use tackroom_engine::{
    self as engine,
    report::{Inventory, Report, Updates},
};

use crate::Tackroom;

impl Tackroom {
    /// Writes `tackroom.toml` and `tackroom.lock` from what is installed, or adds to them what they lack. From then on
    /// every operation keeps both current. A project stops committing the files that [`sync`](Self::sync) can make.
    pub fn init(&self) -> Result<Report, Error> {
        engine::init(&self.job, false)
    }

    /// The same for a project that commits the plugins' files too.
    pub fn init_vendored(&self) -> Result<Report, Error> {
        engine::init(&self.job, true)
    }

    /// Makes the scope match its manifest, at the locked commits. What another program installed stays.
    ///
    /// A project's manifest is not trusted, so what it would run goes to [`on_review`](Self::on_review) first.
    pub fn sync(&self) -> Result<Report, Error> {
        engine::sync(&self.job, false)
    }

    /// The same, but it fails and changes nothing if the lock would have to change.
    pub fn sync_locked(&self) -> Result<Report, Error> {
        engine::sync(&self.job, true)
    }

    /// Where the scope's manifest is, or would be.
    pub fn manifest_path(&self) -> PathBuf {
        engine::manifest_path(&self.job)
    }

    /// Lists what is installed.
    pub fn plugins(&self) -> Result<Inventory, Error> {
        engine::plugins(&self.job)
    }

    /// Asks the source of one plugin, or of each, whether it has something new. Nothing is changed.
    pub fn outdated(&self, name: Option<&str>) -> Result<Updates, Error> {
        engine::outdated(&self.job, name)
    }

    /// Updates a plugin to a branch, a tag or a commit, on which later updates stay.
    pub fn update_to_ref(&self, name: &str, reference: &str) -> Result<Report, Error> {
        let mut job = self.job.clone();
        job.reference = Some(reference.to_owned());
        engine::update(&job, Some(name), None)
    }

    /// Brings back the version before, offline and with today's choices. It stays until an update names the plugin.
    pub fn rollback(&self, name: &str) -> Result<Report, Error> {
        engine::rollback(&self.job, name)
    }
}
