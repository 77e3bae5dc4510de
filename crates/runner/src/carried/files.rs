//! The files that a tool call reads or writes, as far as the call spells them out.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{
    rule::{Folders, Match, Rule, ToolCall},
    shell::{self, Word},
};

const READING_TOOLS: &[&str] = &["Read", "NotebookRead"];
const SEARCHING_TOOLS: &[&str] = &["Grep", "Glob", "LS"];
const WRITING_TOOLS: &[&str] = &["Edit", "Write", "MultiEdit", "NotebookEdit"];

/// Programs that read each file which they are given.
#[rustfmt::skip]
const READERS: &[&str] = &[
    "base64", "bat", "cat", "cmp", "column", "comm", "cut", "diff", "head", "hexdump", "less", "md5sum", "more", "nl",
    "od", "paste", "sha1sum", "sha256sum", "sort", "strings", "tac", "tail", "uniq", "wc", "xxd",
];
/// Programs whose first operand is a pattern or a script, and whose others are files to read.
const FILTERS: &[&str] = &["awk", "egrep", "fgrep", "grep", "jq", "rg", "sed"];
const LISTERS: &[&str] = &["file", "find", "ls", "stat"];
const WRITERS: &[&str] = &["mkdir", "rm", "rmdir", "tee", "touch", "truncate"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// Its content reaches the model.
    Read,
    /// It is listed, or searched as a folder.
    Search,
    /// A file tool changes it.
    Edit,
    /// A shell command changes it.
    ShellWrite,
}

pub(super) struct Touched {
    pub access: Access,
    pub path: PathBuf,
}

impl Touched {
    /// Whether the file fits the pattern of a rule, by its own name or by that of what it links to.
    pub fn matches(&self, pattern: &str, folders: Folders<'_>) -> bool {
        let names = ["Read".to_owned()];
        let rule = Rule { tool: "Read", pattern: Some(pattern) };
        let fits = |path: &Path, folders| {
            let input = json!({ "file_path": path.to_string_lossy() });
            rule.selects(&ToolCall { names: &names, input: &input, folders }) == Match::Yes
        };
        if fits(&self.path, folders) {
            return true;
        }

        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let [cwd, project, home] = [folders.cwd, folders.project, folders.home].map(real);
        fits(&real(&self.path), Folders { cwd: &cwd, project: &project, home: &home })
    }
}

pub(super) fn touched(call: &ToolCall<'_>) -> Vec<Touched> {
    let is_one_of = |tools: &[&str]| call.names.iter().any(|name| tools.contains(&name.as_str()));
    let access = if is_one_of(WRITING_TOOLS) {
        Access::Edit
    } else if is_one_of(READING_TOOLS) {
        Access::Read
    } else if is_one_of(SEARCHING_TOOLS) {
        Access::Search
    } else if is_one_of(&["Bash"]) {
        return by_shell(call.input["command"].as_str().unwrap_or_default(), call.folders);
    } else {
        return Vec::new();
    };

    let mut paths: Vec<_> =
        ["file_path", "notebook_path", "path"].iter().filter_map(|key| call.input[*key].as_str()).collect();
    // A tool whose key for the file is not known must not get past a rule.
    if paths.is_empty() && access != Access::Search {
        paths.extend(call.input.as_object().into_iter().flatten().filter_map(|(_, value)| Value::as_str(value)));
    }
    paths.into_iter().map(|path| Touched { access, path: resolve(path, call.folders.cwd, call.folders) }).collect()
}

fn by_shell(line: &str, folders: Folders<'_>) -> Vec<Touched> {
    // A `cd` may not have run, or only in a subshell, so each file is looked for in every folder so far.
    let mut working_folders = vec![folders.cwd.to_owned()];
    let mut files = Vec::new();
    for command in shell::commands(&with_home(line)) {
        let words: Vec<&str> = command.iter().map(|word| Word::text(word).unwrap_or_default()).collect();
        if let (["cd", folder], Some(current)) = (&words[..], working_folders.last()) {
            working_folders.push(resolve(folder, current, folders));
        }
        files.extend(operands(&words).into_iter().map(|(access, file)| (access, file.to_owned())));
    }
    for redirection in shell::redirections(&with_home(line)) {
        files.push((if redirection.writes { Access::ShellWrite } else { Access::Read }, redirection.file));
    }

    let mut touched = Vec::new();
    for (access, file) in files.into_iter().filter(|(_, file)| !file.is_empty()) {
        for folder in working_folders.iter().take(8) {
            touched.push(Touched { access, path: resolve(&file, folder, folders) });
        }
    }
    touched
}

/// The parser knows no variable, and takes a leading `~` for a pattern. This spelling reaches [`resolve`] as `~/`.
fn with_home(line: &str) -> String {
    line.replace("${HOME}/", "~/").replace("$HOME/", "~/").replace(" ~/", " '~'/").replace(">~/", ">'~'/")
}

/// The files among the words of one command.
fn operands<'w>(words: &[&'w str]) -> Vec<(Access, &'w str)> {
    let program = words[0].rsplit('/').next().unwrap_or_default();
    let (options, mut files): (Vec<&str>, Vec<&str>) = words[1..].iter().partition(|word| word.starts_with('-'));

    let mut destination = None;
    let access = match program {
        "sed" if options.iter().any(|option| option.starts_with("-i") || option.starts_with("--in-place")) => {
            Access::ShellWrite
        }
        "cp" => {
            destination = files.pop();
            Access::Read
        }
        "mv" => {
            let both = files.iter().flat_map(|file| [(Access::Search, *file), (Access::ShellWrite, *file)]);
            return both.collect();
        }
        "git" if matches!(files.first(), Some(&"diff" | &"show" | &"blame")) => Access::Read,
        _ if READERS.contains(&program) || FILTERS.contains(&program) => Access::Read,
        _ if LISTERS.contains(&program) => Access::Search,
        _ if WRITERS.contains(&program) => Access::ShellWrite,
        _ => return Vec::new(),
    };

    match program {
        // Its later words are tests.
        "find" => files = words[1..].iter().copied().take_while(|word| !word.starts_with('-')).collect(),
        _ if FILTERS.contains(&program) && !files.is_empty() => drop(files.remove(0)),
        _ => {}
    }
    let mut operands: Vec<_> = files.into_iter().map(|file| (access, file)).collect();
    operands.extend(destination.map(|file| (Access::ShellWrite, file)));
    operands
}

fn resolve(path: &str, cwd: &Path, folders: Folders<'_>) -> PathBuf {
    match path.strip_prefix("~/") {
        Some(below_home) => folders.home.join(below_home),
        None => cwd.join(path),
    }
}
