//! The scripts that hooks and the status line start. Those in the harness's own folder go into the plugin.
//!
//! A script elsewhere on the machine is no part of the harness's set-up, so its path stays as it is.

use std::{
    fs,
    ops::Range,
    path::{Component, Path, PathBuf},
};

use serde_json::Value;
use tackroom_core::{
    Error, Surface,
    plugin::{Content, File, Tree},
};

use crate::{Piece, files, piece::Body, reader::Reader, secrets};

const EXTENSIONS: &[&str] =
    &["sh", "bash", "zsh", "fish", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "lua", "ps1", "cmd", "bat"];
/// What a script may need beside it. Logs and databases are its output.
const COMPANION_EXTENSIONS: &[&str] = &["json", "toml", "yaml", "yml", "txt", "md", "conf", "jq", "awk", "wav", "mp3"];
/// Folders that hold nothing but scripts, by custom. Elsewhere a script's neighbours may be anything.
const SCRIPT_FOLDERS: &[&str] = &["hooks", "scripts", "bin", "statusline", "status_lines"];

/// A folder whose scripts are taken, and the ways in which a command may name it.
struct Base {
    folder: PathBuf,
    spellings: Vec<String>,
}

impl Reader<'_> {
    /// Points each command at the plugin's copy of its scripts.
    pub(crate) fn scripts(&mut self) -> Result<(), Error> {
        for piece in self.import.pieces.clone() {
            for command in commands_of(&piece) {
                let mut pointed = command.clone();
                for base in self.bases(&piece.file) {
                    for (range, relative) in base.scripts_in(&pointed).into_iter().rev() {
                        base.copy(&relative, &mut self.import.files)?;
                        pointed.replace_range(range, "${CLAUDE_PLUGIN_ROOT}/files");
                    }
                }
                self.import.pointed.insert(command, pointed);
            }
        }
        Ok(())
    }

    /// The folder of the config that names a script, and those of plugins whose records are gone.
    fn bases(&self, config: &Path) -> Vec<Base> {
        let cx = &self.source.cx;
        let stored = self.source.own_folder.join("plugins");
        let mut folders: Vec<_> = files::names(&stored).into_iter().map(|name| stored.join(name)).collect();
        folders.extend(config.parent().map(Path::to_owned));
        folders.retain(|folder| *folder != cx.host.home && folder != cx.project);

        let mut bases = Vec::new();
        for folder in folders {
            let mut spellings = vec![with_slashes(&folder)];
            if let Ok(rest) = folder.strip_prefix(&cx.host.home) {
                let starts = ["~", "$HOME", "${HOME}", "\"$HOME\"", "\"${HOME}\""];
                spellings.extend(starts.map(|start| format!("{start}/{}", with_slashes(rest))));
            }
            if let Ok(rest) = folder.strip_prefix(cx.project)
                && cx.is_project()
            {
                let starts = [
                    "$CLAUDE_PROJECT_DIR/",
                    "${CLAUDE_PROJECT_DIR}/",
                    "\"$CLAUDE_PROJECT_DIR\"/",
                    "\"${CLAUDE_PROJECT_DIR}\"/",
                    "./",
                    "",
                ];
                spellings.extend(starts.map(|start| format!("{start}{}", with_slashes(rest))));
            }
            bases.push(Base { folder, spellings });
        }
        bases
    }
}

impl Base {
    /// Each script of this folder that `command` names: where the folder's name stands, and the path below it.
    fn scripts_in(&self, command: &str) -> Vec<(Range<usize>, String)> {
        let mut found: Vec<(Range<usize>, String)> = Vec::new();
        for spelling in &self.spellings {
            for (start, _) in command.match_indices(&format!("{spelling}/")) {
                let end = start + spelling.len();
                let starts_a_word = command[..start].chars().next_back().is_none_or(|c| " \t\"'=(;&|".contains(c));
                let rest = &command[end + 1..];
                let bare = rest.split(|c: char| c.is_whitespace() || "\"';&|)<>".contains(c)).next();
                let quoted = rest.split(['"', '\'']).next();

                let script = bare.into_iter().chain(quoted).find(|relative| self.is_script(relative));
                if let Some(relative) = script
                    && starts_a_word
                    && found.iter().all(|(known, _)| known.end != end)
                {
                    found.push((start..end, relative.to_owned()));
                }
            }
        }
        found.sort_by_key(|(range, _)| range.start);
        found
    }

    fn is_script(&self, relative: &str) -> bool {
        let is_inside = Path::new(relative).components().all(|name| matches!(name, Component::Normal(_)));
        // A virtual environment or a package works only where it was installed.
        let is_installed =
            relative.split('/').any(|name| matches!(name, "node_modules" | "venv" | ".venv" | "plugins"));
        let Ok(file) = on_disk(&self.folder.join(relative)) else { return false };
        let is_program = has_extension(relative, EXTENSIONS) || (file.executable && !relative.contains('.'));
        is_inside
            && !is_installed
            && is_program
            && self.folder.join(relative).is_file()
            && !secrets::is_private_file(relative)
    }

    /// Copies a script, and what it may load from beside it.
    fn copy(&self, relative: &str, tree: &mut Tree) -> Result<(), Error> {
        let mut paths = vec![relative.to_owned()];
        match relative.split_once('/') {
            Some((top, _)) if SCRIPT_FOLDERS.contains(&top) => {
                let inside =
                    files::below(&self.folder.join(top), "").into_iter().map(|(_, path)| format!("{top}/{path}"));
                let is_needed = |path: &String| has_extension(path, COMPANION_EXTENSIONS) || self.is_script(path);
                paths.extend(inside.filter(is_needed));
            }
            _ => {
                let folder = relative.rfind('/').map_or("", |at| &relative[..=at]);
                let beside = files::names(&self.folder.join(folder)).into_iter().map(|name| format!("{folder}{name}"));
                paths.extend(beside.filter(|path| self.is_script(path)));
            }
        }

        for path in paths {
            if !secrets::is_private_file(&path) && !path.contains("node_modules/") && !path.contains("logs/") {
                tree.insert(format!("files/{path}"), on_disk(&self.folder.join(&path))?);
            }
        }
        Ok(())
    }
}

/// The commands and arguments of a hook or a status line.
fn commands_of(piece: &Piece) -> Vec<String> {
    match &piece.body {
        Body::Text(command) if piece.surface == Surface::StatusLine => vec![command.clone()],
        Body::Hook { handler, .. } => {
            let command = handler.get("command").and_then(Value::as_str);
            let args = handler.get("args").into_iter().flat_map(files::strings);
            command.into_iter().chain(args).map(str::to_owned).collect()
        }
        _ => Vec::new(),
    }
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

pub(crate) fn on_disk(path: &Path) -> Result<File, Error> {
    let metadata = fs::metadata(path).map_err(|cause| Error::io(path, &cause))?;
    #[cfg(unix)]
    let executable = std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0;
    #[cfg(not(unix))]
    let executable = false;
    Ok(File { content: Content::Disk(files::real(path)), size: metadata.len(), executable })
}
