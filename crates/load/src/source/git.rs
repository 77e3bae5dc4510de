//! One shallow fetch with the user's own git. Nothing in the repository gets to run or to change a byte.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use tackroom_core::{Error, ErrorKind};

use super::{Checkout, Git, Origin, Request, no_folder, url::Url};
use crate::{limits, names};

/// For git, its credential manager and ssh in turn: fail rather than ask.
const NO_PROMPT_VARS: &[(&str, &str)] = &[
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "force"),
];
const CONFIG: &[&str] = &[
    "core.autocrlf=false",
    "core.fsmonitor=false",
    "core.longpaths=true",
    "core.sparseCheckout=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "submodule.recurse=false",
];
/// Outranks every `.gitattributes`, so that files are written as they were committed.
const ATTRIBUTES: &str = "* -text -eol -filter -ident -working-tree-encoding\n";
const MESSAGE_BYTES: usize = 2000;

/// Fetches the commit that `request` names, and writes out its folder `subfolder`.
pub(super) fn fetch(request: &Request, subfolder: &str, git: &Git) -> Result<Checkout, Error> {
    let (origin, typed) = (request.origin(), request.url_for_git());
    let url = Url::parse(&typed).ok_or_else(|| {
        Error::new(ErrorKind::Source, "the source's URL is not of a kind that is fetched")
            .with_hint("use https://, ssh://, git://, file:// or user@host:path")
    })?;
    let reference = checked_reference(origin)?;
    let program = command(git, origin)?.get_program().into();
    let folder = temporary_folder(git)?;
    let base = fs::canonicalize(folder.path()).map_err(|cause| Error::io(folder.path(), &cause))?;
    let repository = Repository { git, program, folder: folder.path(), origin, url };

    repository.run(&["init", "--quiet", "--template="])?;
    let info = folder.path().join("git/info");
    let written = fs::create_dir_all(&info).and_then(|()| fs::write(info.join("attributes"), ATTRIBUTES));
    written.map_err(|cause| Error::io(&info, &cause))?;
    repository.fetch(&typed, reference)?;
    let commit = repository.run(&["rev-parse", "--verify", "FETCH_HEAD^{commit}"])?;
    let tree = format!("{commit}:{subfolder}");
    if !repository.run(&["cat-file", "-t", &tree]).is_ok_and(|kind| kind == "tree") {
        return Err(no_folder(subfolder, origin));
    }
    let submodules = repository.survey(&tree)?;
    repository.run(&["read-tree", "--reset", "-u", &tree])?;
    Ok(Checkout { root: base.join("files"), commit, submodules, _folder: folder })
}

/// Refuses what git would read as an option, a refspec or a pattern.
fn checked_reference(origin: &Origin) -> Result<&str, Error> {
    let reference = origin.place.reference().unwrap_or("HEAD");
    let is_special = |c: char| c.is_whitespace() || c.is_control() || ":~^?*[\\".contains(c);
    if reference.is_empty() || reference.starts_with(['-', '+']) || reference.contains(is_special) {
        let error = Error::new(ErrorKind::Source, format!("`{}` is not a git ref", names::printable(reference)));
        return Err(error.with_hint("name a branch, a tag or a full commit id"));
    }
    Ok(reference)
}

fn command(git: &Git, origin: &Origin) -> Result<Command, Error> {
    git.command().ok_or_else(|| {
        Error::new(ErrorKind::Source, format!("`git` is not on PATH, and it is needed to fetch {}", origin.place))
            .with_hint("install git, or download the plugin and name its folder")
    })
}

fn temporary_folder(git: &Git) -> Result<tempfile::TempDir, Error> {
    let chosen = git.vars.get("TMPDIR").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let parent = chosen.unwrap_or_else(std::env::temp_dir);
    let folder = tempfile::Builder::new().prefix("tackroom-").tempdir_in(&parent);
    folder
        .and_then(|folder| fs::create_dir(folder.path().join("files")).map(|()| folder))
        .map_err(|cause| Error::io(&parent, &cause))
}

struct Repository<'a> {
    git: &'a Git,
    program: PathBuf,
    folder: &'a Path,
    origin: &'a Origin,
    url: Url<'a>,
}

impl Repository<'_> {
    fn spawn(&self, args: &[&str]) -> Result<Child, Error> {
        let mut command = command(self.git, self.origin)?;
        // Its messages are told apart by their English.
        command.env("LANGUAGE", "en");
        if !self.git.progress {
            command.envs(NO_PROMPT_VARS.iter().copied());
        }
        command.current_dir(self.folder).args(["--git-dir=git", "--work-tree=files"]);
        command.arg("-c").arg(format!("core.hooksPath={}", self.folder.join("no-hooks").display()));
        command.args(CONFIG.iter().flat_map(|setting| ["-c", setting])).args(args);
        let stdout = if args.first() == Some(&"fetch") { Stdio::null() } else { Stdio::piped() };
        command.stdin(Stdio::null()).stdout(stdout).stderr(Stdio::piped()).spawn().map_err(|cause| self.broken(&cause))
    }

    fn run(&self, args: &[&str]) -> Result<String, Error> {
        let output = self.spawn(args)?.wait_with_output().map_err(|cause| self.broken(&cause))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().into());
        }
        let said = self.summary(&String::from_utf8_lossy(&output.stderr));
        let error = Error::new(ErrorKind::Source, format!("git cannot unpack {}: {said}", self.origin.place));
        Err(error.with_hint("check the free space in the temporary folder, and that `git clone` takes this source"))
    }

    fn fetch(&self, url: &str, reference: &str) -> Result<(), Error> {
        let verbosity = if self.git.progress { "--progress" } else { "--quiet" };
        let mut child = self.spawn(&[
            "fetch",
            verbosity,
            "--depth=1",
            "--no-tags",
            "--no-recurse-submodules",
            "--",
            url,
            reference,
        ])?;
        let said = child.stderr.take().map(|stderr| self.relay(stderr)).unwrap_or_default();
        if child.wait().map_err(|cause| self.broken(&cause))?.success() {
            return Ok(());
        }
        let place = &self.origin.place;
        let is_missing =
            ["couldn't find remote ref", "not our ref", "unadvertised object"].iter().any(|s| said.contains(s));
        let (message, hint) = match (is_missing, reference) {
            (true, "HEAD") => (format!("{place} has no default branch"), "name a branch after a `#`"),
            (true, _) => (
                format!("{place} has no branch, tag or commit `{}`", names::printable(reference)),
                "name one that exists, as SOURCE#REF or SOURCE#REF:FOLDER; a commit needs its full id",
            ),
            (false, _) => (
                format!("git cannot fetch {place}: {}", self.summary(&said)),
                "check the address, the network and your git login; to mean a folder, start it with `./`",
            ),
        };
        Err(Error::new(ErrorKind::Source, message).with_hint(hint))
    }

    /// Shows git's progress lines as they come, and gives back the others.
    fn relay(&self, stderr: impl Read) -> String {
        let (mut said, mut line) = (String::new(), Vec::new());
        for byte in BufReader::new(stderr).bytes().map_while(Result::ok).chain([b'\n']) {
            if !matches!(byte, b'\r' | b'\n') {
                line.extend((line.len() < MESSAGE_BYTES * 10).then_some(byte));
                continue;
            }
            let text = String::from_utf8_lossy(&std::mem::take(&mut line)).into_owned();
            let is_progress = text.contains("% (") || text.trim_end().ends_with(", done.");
            if is_progress && self.git.progress {
                // A closed terminal is no reason to give up the fetch.
                let _ = write!(io::stderr(), "{}{}", names::printable(&self.url.scrub(&text)), char::from(byte));
            } else if said.len() < MESSAGE_BYTES {
                said += &(text + "\n");
            }
        }
        said
    }

    /// Checks the limits before a byte is written out, since a tiny commit can name endless files. Lists submodules.
    fn survey(&self, tree: &str) -> Result<Vec<String>, Error> {
        let mut child = self.spawn(&["ls-tree", "-r", "-t", "-l", "-z", tree])?;
        drop(child.stderr.take());
        let result = child.stdout.take().map_or(Ok(Vec::new()), |listing| survey(BufReader::new(listing)));
        // With its output closed, git ends by itself. A failure of its own shows again in the next step.
        child.wait().map_err(|cause| self.broken(&cause))?;
        result
    }

    /// What git said, on one line and without secrets.
    fn summary(&self, said: &str) -> String {
        let said = self.url.scrub(said);
        let lines = said.trim().lines().map(str::trim).take_while(|line| !line.is_empty());
        let lines: Vec<_> = lines.map(|line| line.trim_start_matches("fatal: ").trim_end_matches('.')).collect();
        if lines.is_empty() { "it gave no reason".into() } else { names::printable(&lines.join("; ")) }
    }

    fn broken(&self, cause: &io::Error) -> Error {
        let error = Error::new(ErrorKind::Source, format!("git cannot be run: {cause}"));
        error.with_path(&self.program).with_hint("repair or reinstall git")
    }
}

/// Reads records of the form `MODE TYPE ID SIZE<tab>PATH`.
fn survey(listing: impl BufRead) -> Result<Vec<String>, Error> {
    let (mut submodules, mut bytes) = (Vec::new(), 0_u64);
    for (index, record) in listing.split(0).map_while(Result::ok).enumerate() {
        let record = String::from_utf8_lossy(&record);
        let (fields, path) = record.split_once('\t').unwrap_or_default();
        bytes = bytes.saturating_add(fields.rsplit(' ').next().and_then(|size| size.parse().ok()).unwrap_or(0));
        if index >= limits::FILES {
            return Err(limits::exceeded(limits::FILES, "files and folders"));
        } else if bytes > limits::TOTAL_BYTES {
            return Err(limits::exceeded(limits::TOTAL_BYTES >> 20, "MiB of files"));
        } else if fields.contains(" commit ") {
            submodules.push(path.into());
        }
    }
    Ok(submodules)
}
