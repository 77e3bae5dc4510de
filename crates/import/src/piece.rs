//! What an import finds.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tackroom_core::{Error, LeftBehind, Secret, Surface, permission::Effect, plugin::Tree};

use crate::Held;

/// One harness's own set-up at one scope.
#[derive(Default)]
pub struct Import {
    /// The id of the harness.
    pub harness: &'static str,
    /// What can be carried.
    pub pieces: Vec<Piece>,
    /// The plugins that the harness installed by itself.
    pub plugins: Vec<Held>,
    /// What cannot be carried.
    pub left_behind: Vec<LeftBehind>,
    /// Each file that cannot be read, with the line and the cause.
    pub errors: Vec<Error>,
    /// The real path of every file and folder from which the harness loads pieces, whether it exists or not.
    pub reads: BTreeSet<PathBuf>,
    /// The configs that list the plugins which it installed.
    pub(crate) plugin_lists: BTreeSet<PathBuf>,
    /// The files of skills, and the scripts of hooks, by their paths in the plugin.
    pub(crate) files: Tree,
    /// Each command as the user wrote it, and as it names the plugin's copy of its scripts.
    pub(crate) pointed: BTreeMap<String, String>,
}

/// One piece, in the plugin format's words. It may hold secrets, so it has no `Debug`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    /// Its surface.
    pub surface: Surface,
    /// Its name. That of a hook is its event, and that of a deny rule is its text.
    pub name: String,
    /// The file that it came from; for a skill, its folder.
    pub file: PathBuf,
    pub(crate) body: Body,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Body {
    Server(Server),
    Hook {
        matcher: Option<String>,
        handler: Map<String, Value>,
    },
    /// A Markdown file, or the command of a status line.
    Text(String),
    Permission(Effect),
    /// Its files are in [`Import::files`].
    Skill,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Server {
    /// An entry of `.mcp.json`, with a reference in place of each secret.
    pub entry: Map<String, Value>,
    pub cwd: Option<String>,
    /// The variables that stand for its secrets. The values of a remote server's are not kept, as nothing can use them.
    pub secrets: BTreeMap<String, String>,
}

impl Server {
    pub fn is_local(&self) -> bool {
        self.entry.contains_key("command")
    }
}

impl Import {
    /// The tokens that were taken out, as they stand after an install.
    pub fn secrets(&self) -> Vec<Secret> {
        let mut secrets = Vec::new();
        for (piece, server) in self.servers() {
            for variable in server.secrets.keys() {
                secrets.push(Secret::new(&piece.name, variable, server.is_local(), &piece.file));
            }
        }
        secrets
    }

    /// The text of the file that only the user can read: the secrets of local servers for the runner, and the pieces
    /// for a later import that finds their config broken.
    pub fn private_text(&self) -> String {
        let mut secrets = Map::new();
        for (piece, server) in self.servers() {
            if server.is_local() && !server.secrets.is_empty() {
                secrets.insert(piece.name.clone(), serde_json::json!(server.secrets));
            }
        }
        let mut value = serde_json::json!({ "secrets": secrets, "pieces": self.pieces });
        value.sort_all_objects();
        format!("{value:#}\n")
    }

    pub(crate) fn servers(&self) -> impl Iterator<Item = (&Piece, &Server)> {
        self.pieces.iter().filter_map(|piece| match &piece.body {
            Body::Server(server) => Some((piece, server)),
            _ => None,
        })
    }
}

/// The pieces in an earlier [`Import::private_text`].
pub(crate) fn remembered(private_text: &str) -> Vec<Piece> {
    let value: Value = private_text.parse().unwrap_or_default();
    let pieces = value["pieces"].as_array().into_iter().flatten();
    pieces.filter_map(|piece| Piece::deserialize(piece).ok()).collect()
}
