use std::{io, path::Path, sync::Arc, time::Duration};

use serde_json::Value;
use tackroom_core::{Backend, Error, ErrorKind, Host, Scope, Surface};
use tackroom_engine::{
    self as engine, Job, Package, Progress, Review,
    report::{Diagnosis, Report},
};

use crate::{Catalog, Plugin, Runner, Source, harnesses::FEATURES};

/// The operations, on one machine and at one scope.
///
/// An `Err` means that nothing could be done. A harness that fails while the others go on is in the [`Report`]: ask
/// [`Report::has_failures`].
#[derive(Clone)]
pub struct Tackroom {
    pub(crate) job: Job,
}

impl Tackroom {
    /// For this machine, at user scope, with every harness that was compiled in.
    pub fn new(runner: Runner) -> Result<Self, Error> {
        Self::on(crate::current_host()?, runner)
    }

    /// The same for any machine, such as a scratch home.
    pub fn on(host: Host, runner: Runner) -> Result<Self, Error> {
        Ok(Self { job: Job::new(host, runner.0?) })
    }

    fn with(mut self, change: impl FnOnce(&mut Job)) -> Self {
        change(&mut self.job);
        self
    }

    /// The machine.
    pub fn host(&self) -> &Host {
        &self.job.host
    }

    /// Sets the scope.
    #[must_use]
    pub fn scope(self, scope: Scope) -> Self {
        self.with(|job| job.scope = scope)
    }

    /// Limits the operation to some harnesses, by id or common name. An install remembers the choice. For an update it
    /// limits what is forced and what is shown.
    ///
    /// A harness whose feature is off is an error that names the feature.
    pub fn harnesses(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let ids = ids_of(names)?;
        Ok(self.with(|job| job.selection.harnesses = Some(ids)))
    }

    /// Limits the operation to some surfaces. An install remembers the choice.
    #[must_use]
    pub fn only(self, surfaces: impl IntoIterator<Item = Surface>) -> Self {
        let asked: Vec<_> = surfaces.into_iter().collect();
        self.with(|job| {
            job.selection.surfaces =
                Some(Surface::ALL.iter().copied().filter(|surface| asked.contains(surface)).collect())
        })
    }

    /// Has an install leave some harnesses out. It remembers that.
    pub fn except(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let ids = ids_of(names)?;
        Ok(self.with(|job| job.picks.except = ids))
    }

    /// Has an install take only these pieces, each as `SURFACE/NAME`, or as `NAME` where that is unique. It remembers that.
    #[must_use]
    pub fn pick(self, pieces: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with(|job| job.picks.pick = Some(pieces.into_iter().map(Into::into).collect()))
    }

    /// Has an install leave these pieces out. It remembers that.
    #[must_use]
    pub fn skip(self, pieces: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with(|job| job.picks.skip = pieces.into_iter().map(Into::into).collect())
    }

    /// Has an install give the plugin this name in place of its own.
    #[must_use]
    pub fn name_as(self, name: impl Into<String>) -> Self {
        self.with(|job| job.picks.name = Some(name.into()))
    }

    /// Gives a value to one of the plugin's `userConfig` keys. For a sensitive key it is the name of a variable.
    #[must_use]
    pub fn set(self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.with(|job| drop(job.options.insert(key.into(), value.into())))
    }

    /// Replaces what is in the way (uninstall puts it back), resets or removes edited pieces, and takes over a name.
    #[must_use]
    pub fn force(self, yes: bool) -> Self {
        self.with(|job| job.force = yes)
    }

    /// Installs for harnesses that are not detected too.
    #[must_use]
    pub fn include_absent(self, yes: bool) -> Self {
        self.with(|job| job.include_absent = yes)
    }

    /// Has uninstall remove the plugin's data folder even if there is something in it.
    #[must_use]
    pub fn purge(self, yes: bool) -> Self {
        self.with(|job| job.purge = yes)
    }

    /// Has doctor start each local server and complete the MCP handshake.
    #[must_use]
    pub fn probe(self, yes: bool) -> Self {
        self.with(|job| job.probe = yes)
    }

    /// Writes nothing. Reports say what would happen, with the diff of each file.
    #[must_use]
    pub fn dry_run(self, yes: bool) -> Self {
        self.with(|job| job.dry_run = yes)
    }

    /// Lets `git` show its progress and ask for a login on the terminal.
    #[must_use]
    pub fn git_prompts(self, yes: bool) -> Self {
        self.with(|job| job.git_prompts = yes)
    }

    /// How long to wait for another run's lock. It is one minute unless set, and a heal never waits.
    #[must_use]
    pub fn lock_timeout(self, timeout: Duration) -> Self {
        self.with(|job| job.lock_patience = timeout)
    }

    /// Is told of waiting for the lock, and of files being written.
    #[must_use]
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.with(|job| job.callbacks.listener = Some(Arc::new(listener)))
    }

    /// Decides on a plugin from git: before its first install, and when an update changes what it runs. Without this,
    /// such a plugin is refused.
    #[must_use]
    pub fn on_review(self, agrees: impl Fn(&Review) -> bool + Send + Sync + 'static) -> Self {
        let each = move |reviews: &[Review]| reviews.iter().map(&agrees).collect();
        self.with(|job| job.callbacks.consent = Some(Arc::new(each)))
    }

    /// The same as [`on_review`](Self::on_review), but with one answer for all plugins of a run.
    #[must_use]
    pub fn on_reviews(self, agrees: impl Fn(&[Review]) -> bool + Send + Sync + 'static) -> Self {
        let all = move |reviews: &[Review]| vec![agrees(reviews); reviews.len()];
        self.with(|job| job.callbacks.consent = Some(Arc::new(all)))
    }

    /// Runs before each change to the disk, and can fail it. For tackroom's own crash tests; not stable.
    #[doc(hidden)]
    #[must_use]
    pub fn before_each_write(self, hook: impl Fn(&Path) -> io::Result<()> + Send + Sync + 'static) -> Self {
        self.with(|job| job.callbacks.fault_hook = Some(Arc::new(hook)))
    }

    /// Fetches a source. Nothing in it is run.
    pub fn open(&self, source: &Source) -> Result<Catalog, Error> {
        source.open(&self.job)
    }

    /// What [`install`](Self::install) would do, with the diff of each file.
    pub fn plan(&self, plugin: &Plugin) -> Result<Report, Error> {
        self.clone().dry_run(true).install(plugin)
    }

    /// Installs a plugin into every harness that is there, or brings it up to date. With nothing to change, it writes
    /// nothing.
    pub fn install(&self, plugin: &Plugin) -> Result<Report, Error> {
        engine::install(&self.job, std::slice::from_ref(&plugin.0))
    }

    /// Installs several plugins in one run. One that cannot be loaded is reported, and the others go on.
    pub fn install_all(&self, plugins: &[Plugin]) -> Result<Report, Error> {
        engine::install(&self.job, &packages(plugins))
    }

    /// Adds this machine's harnesses to the plugins that are already recorded, offline: for a fresh clone of a project.
    pub fn install_recorded(&self) -> Result<Report, Error> {
        engine::restore(&self.job)
    }

    /// Installs one harness's own set-up into every other, and leaves that harness as it is. It stays the source, so an
    /// [`update`](Self::update) carries its changes across. [`Report::import`] lists what was left behind.
    #[cfg(feature = "import")]
    pub fn import(&self, harness: &str) -> Result<Report, Error> {
        engine::import(&self.job, find(harness)?)
    }

    /// Writes one harness's own set-up into `folder` as a plain plugin. It installs nothing, and overwrites nothing.
    #[cfg(feature = "import")]
    pub fn import_to(&self, harness: &str, folder: &Path) -> Result<Report, Error> {
        engine::import_to(&self.job, find(harness)?, folder)
    }

    /// The harness with the most to [`import`](Self::import), while no plugin is installed at this scope.
    #[cfg(feature = "import")]
    pub fn import_suggestion(&self) -> Option<&'static str> {
        engine::import_suggestion(&self.job)
    }

    /// Updates one plugin, or all, from the source that each came from, within the choices made at install.
    pub fn update(&self, name: Option<&str>) -> Result<Report, Error> {
        engine::update(&self.job, name, None)
    }

    /// Updates an installed plugin to this version of it, within the choices made at install.
    pub fn update_to(&self, plugin: &Plugin) -> Result<Report, Error> {
        engine::update(&self.job, None, Some(&plugin.0))
    }

    /// Takes a plugin out, and leaves every file outside tackroom's own folder as it was before. Pieces that the user
    /// edited stay, and are reported.
    pub fn uninstall(&self, name: &str) -> Result<Report, Error> {
        engine::uninstall(&self.job, Some(&[name]))
    }

    /// Takes several plugins out in one run. Each is named as for [`uninstall`](Self::uninstall), or by its source.
    pub fn uninstall_many(&self, names: &[&str]) -> Result<Report, Error> {
        engine::uninstall(&self.job, Some(names))
    }

    /// Takes every plugin of the scope out.
    pub fn uninstall_all(&self) -> Result<Report, Error> {
        engine::uninstall(&self.job, None)
    }

    /// Switches some pieces of a plugin off in every harness, or with none the whole plugin. It needs no network.
    pub fn disable(&self, name: &str, pieces: &[&str]) -> Result<Report, Error> {
        engine::disable(&self.job, name, pieces)
    }

    /// Switches some pieces of a plugin on again, or with none all of it.
    pub fn enable(&self, name: &str, pieces: &[&str]) -> Result<Report, Error> {
        engine::enable(&self.job, name, pieces)
    }

    /// What is active and what is not, for one plugin or all, read from the harnesses' own files.
    pub fn status(&self, name: Option<&str>) -> Result<Report, Error> {
        engine::status(&self.job, name)
    }

    /// Restores what is missing of this plugin, adopts harnesses that have appeared, and brings the install up to
    /// `plugin` when that is newer or has changed. It never undoes a choice of the user's, and never waits.
    ///
    /// It is meant for a session-start hook: the report prints nothing when all is well.
    pub fn self_heal(&self, plugin: &Plugin) -> Result<Report, Error> {
        engine::heal(&self.job, Some(&plugin.0))
    }

    /// The same for every installed plugin, each from tackroom's copy of it.
    pub fn heal(&self) -> Result<Report, Error> {
        engine::heal(&self.job, None)
    }

    /// Checks the machine, and one plugin or all.
    pub fn doctor(&self, name: Option<&str>) -> Result<Diagnosis, Error> {
        engine::doctor(&self.job, name)
    }

    /// The faults of some plugins, and what each harness would serve, change or lose. Nothing is installed.
    pub fn check(&self, plugins: &[Plugin]) -> Result<Report, Error> {
        engine::check(&self.job, &packages(plugins))
    }

    /// Runs a plugin's hooks for one event, from a copy in `scratch`. `made_up` has `tool`, `input` and `prompt`, or a
    /// whole `payload`. For `tackroom hook test`; not stable.
    #[doc(hidden)]
    pub fn try_hook(
        &self,
        plugin: &Plugin,
        harness: &str,
        event: &str,
        made_up: &Value,
        scratch: &Path,
    ) -> Result<tackroom_runner::Trace, Error> {
        let backend = find(harness)?;
        let payload = made_up.get("payload").cloned().unwrap_or_else(|| {
            let (tool, prompt) = (made_up["tool"].as_str(), made_up["prompt"].as_str());
            tackroom_runner::made_up_payload(
                backend.info().protocol,
                event,
                tool,
                made_up["input"].clone(),
                prompt,
                &self.job.host.cwd,
            )
        });
        engine::try_hook(&self.job, &plugin.0, backend, event, payload, scratch)
    }
}

fn ids_of(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<&'static str>, Error> {
    names.into_iter().map(|name| Ok(find(name.as_ref())?.info().id)).collect()
}

fn packages(plugins: &[Plugin]) -> Vec<Package> {
    plugins.iter().map(|plugin| plugin.0.clone()).collect()
}

pub(crate) fn find(name: &str) -> Result<&'static dyn Backend, Error> {
    tackroom_registry::find(name).map_err(|unknown| match FEATURES.iter().find(|id| id.eq_ignore_ascii_case(name)) {
        Some(feature) => {
            Error::new(ErrorKind::Usage, format!("this program was built without the harness `{feature}`"))
                .with_hint(format!("turn on the feature `{feature}` of the tackroom crate"))
        }
        None => unknown,
    })
}
