//! A scratch repository, and the calls to git in it.

use std::{
    fs,
    io::{self, BufReader, Read, Write},
    path::Path,
    process::{Child, Stdio},
};

use tackroom_core::{Error, ErrorKind};

use crate::{
    names,
    source::{origin::Origin, programs::Git, url::Url},
};

/// For git, its credential manager and ssh in turn: fail rather than ask.
const NO_PROMPT_VARS: &[(&str, &str)] = &[
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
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

pub(super) struct Repository<'a> {
    git: &'a Git,
    folder: &'a Path,
    pub origin: &'a Origin,
    /// The URL with any token. It is for git's eyes only.
    pub typed_url: &'a str,
    url: Url<'a>,
}

impl<'a> Repository<'a> {
    pub fn new(git: &'a Git, folder: &'a Path, origin: &'a Origin, typed_url: &'a str) -> Result<Self, Error> {
        let url = Url::parse(typed_url).ok_or_else(|| {
            Error::new(ErrorKind::Source, "the source's URL is not of a kind that is fetched")
                .with_hint("use https://, ssh://, git://, file:// or user@host:path")
        })?;
        Ok(Self { git, folder, origin, typed_url, url })
    }

    /// Starts the repository anew, with this hash function whatever the user's default is.
    pub fn init(&self, hash: &str) -> Result<(), Error> {
        let own = self.folder.join("git");
        if own.exists() {
            fs::remove_dir_all(&own).map_err(|cause| Error::io(&own, &cause))?;
        }
        self.run(&["init", "--quiet", "--template=", &format!("--object-format={hash}")])?;

        let info = own.join("info");
        let written = fs::create_dir_all(&info).and_then(|()| fs::write(info.join("attributes"), ATTRIBUTES));
        written.map_err(|cause| Error::io(&info, &cause))
    }

    pub fn commit_of(&self, name: &str) -> Result<String, Error> {
        self.run(&["rev-parse", "--verify", &format!("{name}^{{commit}}")])
    }

    pub fn spawn(&self, args: &[&str]) -> Result<Child, Error> {
        let mut command = self.git.command().ok_or_else(|| {
            Error::new(
                ErrorKind::Source,
                format!("`git` is not on PATH, and it is needed to fetch {}", self.origin.place),
            )
            .with_hint("install git, or download the plugin and name its folder")
        })?;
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

    pub fn run(&self, args: &[&str]) -> Result<String, Error> {
        let output = self.spawn(args)?.wait_with_output().map_err(|cause| self.broken(&cause))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().into());
        }
        let said = self.summary(&String::from_utf8_lossy(&output.stderr));
        let error = Error::new(ErrorKind::Source, format!("git cannot unpack {}: {said}", self.origin.place));
        Err(error.with_hint("check the free space in the temporary folder, and that `git clone` takes this source"))
    }

    /// Fetches `refs`, and gives git's words if it fails.
    pub fn fetch(&self, options: &[&str], refs: &[&str]) -> Result<Option<String>, Error> {
        let verbosity = if self.git.progress { "--progress" } else { "--quiet" };
        let start = ["fetch", verbosity, "--no-tags", "--no-recurse-submodules"];
        let mut child = self.spawn(&[&start[..], options, &["--", self.typed_url], refs].concat())?;

        let said = child.stderr.take().map(|stderr| self.relay(stderr)).unwrap_or_default();
        let status = child.wait().map_err(|cause| self.broken(&cause))?;
        Ok(if status.success() { None } else { Some(said) })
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

    /// What git said, on one line and without secrets. Its first paragraph is the cause; of the rest, a command helps.
    pub fn summary(&self, said: &str) -> String {
        let said = self.url.scrub(said);
        let mut lines = said.trim().lines().map(str::trim);
        let mut kept: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
        kept.extend(lines.filter(|line| line.starts_with("git config")));

        let kept: Vec<_> = kept.iter().map(|line| line.trim_start_matches("fatal: ").trim_end_matches('.')).collect();
        if kept.is_empty() { "it gave no reason".into() } else { names::printable(&kept.join("; ")) }
    }

    pub fn broken(&self, cause: &io::Error) -> Error {
        Error::new(ErrorKind::Source, format!("git cannot be run: {cause}")).with_hint("repair or reinstall git")
    }
}
