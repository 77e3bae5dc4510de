//! A scratch machine, so that a host's tests never touch the real home.
//!
//! ```
//! # fn main() -> Result<(), tackroom::Error> {
//! use tackroom::{Plugin, Runner, Tackroom, registry::Harness, testing::Machine};
//!
//! let machine = Machine::with(Harness::all().map(Harness::id))?;
//! let before = machine.files();
//! // In a real test: `Runner::at(env!("CARGO_BIN_EXE_mytool"))`.
//! let tackroom = Tackroom::on(machine.host(), Runner::at("mytool"))?;
//! let plugin: Plugin = Plugin::builder("mytool").instructions("Prefer mytool.").try_into()?;
//! assert!(!tackroom.install(&plugin)?.has_failures());
//! # if Harness::all().len() > 1 {
//! tackroom.uninstall("mytool")?;
//! # }
//! assert_eq!(machine.files(), before);
//! # Ok(())
//! # }
//! ```

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use tackroom_core::{Context, EmptyView};

use crate::{Error, Host, Platform, Scope};

/// A temporary home, a git project beside it, and a PATH of its own. All of it is removed on drop.
#[derive(Debug)]
pub struct Machine {
    root: PathBuf,
    platform: Platform,
    _folder: tempfile::TempDir,
}

impl Machine {
    /// A machine on which exactly these harnesses are detected.
    pub fn with(harnesses: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        Self::on(Platform::CURRENT, harnesses)
    }

    /// The same with the paths and command lines of any platform.
    pub fn on(platform: Platform, harnesses: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let folder = tempfile::tempdir().map_err(|cause| Error::io(&std::env::temp_dir(), &cause))?;
        // The temporary folder is behind a link on macOS. On Windows the resolved form has a prefix that tools dislike.
        let root =
            folder.path().canonicalize().ok().filter(|_| cfg!(unix)).unwrap_or_else(|| folder.path().to_path_buf());
        let machine = Self { root, platform, _folder: folder };
        for folder in [machine.home(), machine.bin(), machine.project().join(".git")] {
            fs::create_dir_all(&folder).map_err(|cause| Error::io(&folder, &cause))?;
        }
        harnesses.into_iter().try_for_each(|name| machine.add(name.as_ref()))?;
        Ok(machine)
    }

    /// Makes one more harness detected: by a stand-in program that prints a recent version, or else by its folder.
    pub fn add(&self, harness: &str) -> Result<(), Error> {
        let (info, host) = (crate::installer::find(harness)?.info(), self.host());
        let (path, made) = match (info.binaries.first().filter(|_| info.binary_is_proof), info.markers.first()) {
            (Some(binary), _) if self.platform == Platform::Win32 => {
                stand_in(self.bin().join(format!("{binary}.cmd")), "@echo 9999.0.0\r\n")
            }
            (Some(binary), _) => stand_in(self.bin().join(binary), "#!/bin/sh\necho 9999.0.0\n"),
            (None, Some(marker)) => {
                let path = marker.root.at(marker.rest).resolve(&Context::new(&host, &Scope::User, &EmptyView));
                let made = match path.parent().filter(|_| marker.rest.ends_with(".json")) {
                    Some(folder) => fs::create_dir_all(folder).and_then(|()| fs::write(&path, "{}\n")),
                    None => fs::create_dir_all(&path),
                };
                (path, made)
            }
            (None, None) => return Ok(()),
        };
        made.map_err(|cause| Error::io(&path, &cause))
    }

    /// The home folder.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// The project, which is also the working folder.
    pub fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    /// The only folder on PATH.
    pub fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    /// The machine as a value, for [`Tackroom::on`](crate::Tackroom::on).
    pub fn host(&self) -> Host {
        Host::new(self.home()).with_platform(self.platform).with_cwd(self.project()).with_path(self.bin())
    }

    /// A command that runs on this machine, with nothing of the real environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.project()).env("HOME", self.home()).env("PATH", self.bin());
        if cfg!(windows) {
            // Programs do not start there without the system's own folder.
            command
                .env("USERPROFILE", self.home())
                .envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        }
        command
    }

    /// All of the home and the project, as `home/…` and `project/…`, but for tackroom's own folder and parents that
    /// hold nothing else. A folder's path ends in `/`; a link has `-> target` as its content.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let (mut files, own) = (BTreeMap::new(), tackroom_engine::own_folder(&self.host()));
        list(&self.home(), "home", &own, &mut files);
        list(&self.project(), "project", &own, &mut files);
        files
    }
}

fn stand_in(path: PathBuf, script: &str) -> (PathBuf, io::Result<()>) {
    let made = fs::write(&path, script);
    #[cfg(unix)]
    let made = made.and_then(|()| fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755)));
    (path, made)
}

fn list(folder: &Path, name: &str, own: &Path, files: &mut BTreeMap<String, Vec<u8>>) {
    for path in
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| path != own)
    {
        let name = format!("{name}/{}", path.file_name().unwrap_or_default().to_string_lossy());
        if let Ok(target) = fs::read_link(&path) {
            files.insert(name, format!("-> {}", target.display()).into_bytes());
        } else if path.is_dir() {
            list(&path, &name, own, files);
            files.extend((!own.starts_with(&path)).then(|| (name + "/", Vec::new())));
        } else {
            files.insert(name, if path.is_file() { fs::read(&path).unwrap_or_default() } else { Vec::new() });
        }
    }
}
