//! Whether a harness is installed, and at which version.

mod probe;
mod version;

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use serde::{Serialize, Serializer};
use tackroom_core::{Backend, Context, Host, Info, Location, Marker, Platform};

pub use probe::probe;
pub use version::{is_older, known_version};

use crate::sightings::is_folder;

/// What gave a harness away.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Signal {
    /// Its program is on PATH.
    Binary {
        /// The program.
        #[serde(serialize_with = "lossy")]
        path: PathBuf,
    },
    /// A file or folder of its own is there.
    Marker {
        /// The file or folder.
        #[serde(serialize_with = "lossy")]
        path: PathBuf,
    },
    /// A variable that it sets for its children is set.
    Variable {
        /// The variable's name.
        name: &'static str,
    },
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary { path } => write!(f, "{} is on PATH", path.display()),
            Self::Marker { path } => write!(f, "{} exists", path.display()),
            Self::Variable { name } => write!(f, "{name} is set"),
        }
    }
}

/// serde refuses a path that is not UTF-8, and one odd folder must not cost the whole answer.
fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// The first of the harness's programs that is on PATH. It costs one `stat` for each name and distinct folder.
///
/// A relative folder on PATH is passed over: what it holds belongs to whichever project the user happens to be in.
pub fn binary(info: &Info, host: &Host) -> Option<PathBuf> {
    let suffixes = match host.platform {
        Platform::Win32 => host.var("PATHEXT").unwrap_or(".com;.exe;.bat;.cmd").to_ascii_lowercase(),
        _ => String::new(),
    };
    let suffixes = || suffixes.split(';').filter(|suffix| !suffix.is_empty() || host.platform != Platform::Win32);
    let is_new = |(index, folder): &(usize, &PathBuf)| folder.has_root() && !host.path[..*index].contains(folder);
    info.binaries.iter().find_map(|name| {
        let folders = host.path.iter().enumerate().filter(is_new);
        folders
            .flat_map(|(_, folder)| suffixes().map(move |suffix| folder.join(format!("{name}{suffix}"))))
            .find(|file| is_program(file, host.platform))
    })
}

fn is_program(file: &Path, platform: Platform) -> bool {
    fs::metadata(file).is_ok_and(|found| found.is_file() && (platform == Platform::Win32 || is_executable(&found)))
}

#[cfg(unix)]
fn is_executable(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    true
}

/// What shows that the harness is installed. A marker inside the project counts at project scope only.
pub fn signal(backend: &dyn Backend, cx: &Context<'_>) -> Option<Signal> {
    let info = backend.info();
    let program = info.binary_is_proof.then(|| binary(info, cx.host)).flatten();
    program.map(|path| Signal::Binary { path }).or_else(|| {
        let path = markers(info, cx).find_map(|(marker, location)| sign(marker, &location, cx))?;
        Some(Signal::Marker { path })
    })
}

/// Everything that [`signal`] looks for, in words.
pub fn looked_for(backend: &dyn Backend, cx: &Context<'_>) -> Vec<String> {
    let info = backend.info();
    let programs = info.binaries.iter().filter(|_| info.binary_is_proof);
    let mut signs: Vec<_> = programs.map(|name| format!("`{name}` on PATH")).collect();
    for (_, location) in markers(info, cx) {
        let path = location.resolve(cx).display().to_string();
        if !signs.contains(&path) {
            signs.push(path);
        }
    }
    signs
}

/// The markers that apply on this platform and at this scope.
fn markers<'a>(info: &'a Info, cx: &'a Context<'_>) -> impl Iterator<Item = (&'static Marker, Location)> + 'a {
    info.markers.iter().map(|marker| (marker, marker.root.at(marker.rest))).filter(|(marker, location)| {
        let has_a_place = marker.root.template(cx.host.platform).is_some() || marker.root.moved(cx).is_some();
        has_a_place && (cx.is_project() || !location.in_project())
    })
}

/// The marker itself; or, where tackroom or another program accounts for it, an entry that only the harness makes.
fn sign(marker: &Marker, location: &Location, cx: &Context<'_>) -> Option<PathBuf> {
    let path = location.resolve(cx);
    if !cx.disk.exists(&path) || (is_folder(location) && cx.disk.text(&path).is_some()) {
        return None;
    }
    let first_there = |entries: &[&str]| entries.iter().map(|name| location.join(name)).find(|at| cx.is_theirs(at));
    if cx.disk.is_ours(&path) || first_there(marker.foreign).is_some() {
        return first_there(marker.proof).map(|proof| proof.resolve(cx));
    }
    Some(path)
}
