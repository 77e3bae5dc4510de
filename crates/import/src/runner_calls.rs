//! Entries that call tackroom's runner. Such a line names one harness and one plugin, and is of no use elsewhere.
//!
//! While the plugin is installed, the entry is ours. If its record is gone, the pieces behind the call are the user's.

use std::{collections::BTreeMap, fs, path::PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tackroom_core::plugin::{Hook, Part, Process, Template};
use tackroom_runner::{Folder, VERB};

use crate::{piece::Server, reader::Reader};

const ORPHAN: &str = "it calls tackroom for a plugin that is gone";

pub(crate) struct RunnerCall {
    pub is_ours: bool,
    /// The words after the plugin's name.
    details: Vec<String>,
    root: PathBuf,
    /// What the runner would read.
    manifest: Value,
}

impl Reader<'_> {
    pub(crate) fn runner_call(&self, words: &[String]) -> Option<RunnerCall> {
        let at = words.iter().position(|word| word == VERB)?;
        let [_format, _action, plugin, details @ ..] = &words[at + 1..] else { return None };

        let folder = Folder(self.source.own_folder.to_owned());
        let manifest = fs::read_to_string(folder.manifest(plugin)).ok().and_then(|text| text.parse().ok());
        Some(RunnerCall {
            is_ours: self.source.ours.plugins.contains(plugin),
            details: details.to_vec(),
            root: folder.plugin(plugin),
            manifest: manifest.unwrap_or_default(),
        })
    }

    pub(crate) fn runner_line(&self, line: &str) -> Option<RunnerCall> {
        self.runner_call(&line.split_whitespace().map(str::to_owned).collect::<Vec<_>>())
    }
}

impl RunnerCall {
    pub fn server(&self) -> Result<Option<Server>, &'static str> {
        if self.is_ours {
            return Ok(None);
        }
        let name = self.details.first().ok_or(ORPHAN)?;
        let process = Process::deserialize(&self.manifest["servers"][name]).map_err(|_| ORPHAN)?;

        let args: Vec<_> = process.args.iter().map(|argument| self.spell(argument)).collect();
        let env: BTreeMap<_, _> = process.env.iter().map(|(name, value)| (name, self.spell(value))).collect();
        let mut entry = Map::new();
        entry.insert("command".to_owned(), json!(self.spell(&process.command)));
        entry.insert("args".to_owned(), json!(args));
        entry.insert("env".to_owned(), json!(env));
        Ok(Some(Server { entry, cwd: process.cwd.map(|cwd| self.spell(&cwd)), secrets: BTreeMap::new() }))
    }

    /// All of the plugin's hooks, since one registered event can carry several.
    pub fn hooks(&self) -> Result<Vec<Hook>, &'static str> {
        if self.is_ours {
            return Ok(Vec::new());
        }
        let mut hooks = Vec::<Hook>::deserialize(&self.manifest["hooks"]).map_err(|_| ORPHAN)?;
        for hook in &mut hooks {
            if let Some(Value::String(command)) = hook.handler.get_mut("command") {
                *command = self.rooted(command);
            }
        }
        Ok(hooks)
    }

    pub fn status_line(&self) -> Result<Option<String>, &'static str> {
        if self.is_ours {
            return Ok(None);
        }
        Ok(Some(self.rooted(self.manifest["status_line"].as_str().ok_or(ORPHAN)?)))
    }

    fn rooted(&self, command: &str) -> String {
        command.replace("${CLAUDE_PLUGIN_ROOT}", &self.root.to_string_lossy())
    }

    fn spell(&self, template: &Template) -> String {
        template.expand(|part| match part {
            Part::Text(text) => text.clone(),
            Part::Root => self.root.to_string_lossy().into_owned(),
            Part::Data => "${CLAUDE_PLUGIN_DATA}".to_owned(),
            Part::Project => "${CLAUDE_PROJECT_DIR}".to_owned(),
            Part::Program => "${TACKROOM_PROGRAM}".to_owned(),
            Part::Var { name, default: None } => format!("${{{name}}}"),
            Part::Var { name, default: Some(default) } => format!("${{{name}:-{default}}}"),
        })
    }
}
