//! The whole plugin in its own format, for a harness that reads that.

use std::path::Path;

use foldhash::HashSet;
use serde_json::Value;
use tackroom_core::{
    Surface,
    body::{self, Names},
    plugin::{Content, Plugin, Prompt},
};
use tackroom_load::front_matter;

use super::{
    body::Source,
    desired::Piece,
    renderer::{Draft, Renderer, json_text},
    tree_hooks::HOOKS,
};
use crate::{paths::below, place::Target};

const MANIFEST: &str = ".claude-plugin/plugin.json";
/// Files that are written anew from the loaded plugin, or that would make the copy something else than one plugin.
const REPLACED: &[&str] = &[MANIFEST, HOOKS, ".mcp.json", ".claude-plugin/marketplace.json"];

impl Renderer<'_> {
    pub(super) fn tree(&mut self, which: usize, target: &Target) {
        let Some(folder) = target.layout.tree.as_ref().map(|folder| self.resolve(folder)) else { return };
        let mut pieces = self.native_hooks(target, &folder);
        pieces.extend(self.native_prompts(target, &folder));

        let is_a_server = |piece: &Piece| piece.surface == Surface::Mcp;
        let has_servers = self.out.shares[which].pieces.iter().any(|it| is_a_server(it) && it.refusal.is_none());
        let has_parts = !self.input.plugin.native_parts.is_empty() && target.only.is_none();
        if pieces.is_empty() && !has_servers && !has_parts {
            return;
        }

        let manifest = self.add_manifest(target, &folder);
        let mut rest = self.add_other_files(&folder);
        rest.push(manifest);
        let needs = self.out.add_group(rest);

        let share = &mut self.out.shares[which];
        if has_parts {
            share.extras.push(needs);
        }
        for server in share.pieces.iter_mut().filter(|piece| is_a_server(piece)) {
            server.needs.push(needs);
        }
        for mut piece in pieces {
            // A prompt can be written inside the manifest.
            if piece.items.is_empty() {
                piece.items.push(manifest);
            }
            piece.needs.push(needs);
            share.pieces.push(piece);
        }
    }

    fn add_manifest(&mut self, target: &Target, folder: &Path) -> usize {
        let mut manifest = self.input.plugin.manifest.clone();
        for (surface, key, _) in kinds(self.input.plugin) {
            if !target.takes(surface) {
                manifest.remove(key);
            }
        }
        self.add_file(below(folder, MANIFEST), Draft::text(json_text(&Value::Object(manifest))))
    }

    /// The files that belong to no one piece.
    fn add_other_files(&mut self, folder: &Path) -> Vec<usize> {
        let plugin = self.input.plugin;
        let mut spoken_for: HashSet<&str> = REPLACED.iter().copied().collect();
        for (_, _, prompts) in kinds(plugin) {
            spoken_for.extend(prompts.iter().flat_map(|prompt| files_of(plugin, prompt)));
        }

        let mut items = Vec::new();
        for path in plugin.files.keys() {
            if spoken_for.contains(path.as_str()) || is_a_skill(path) || self.is_other_manifest(path) {
                continue;
            }
            if let Some(draft) = self.copy_of(path) {
                items.push(self.add_file(below(folder, path), draft));
            }
        }
        items
    }

    /// With a second manifest, some readers of this folder would take the other format and lose pieces.
    fn is_other_manifest(&self, path: &str) -> bool {
        path == "plugin.json" && self.file_holds(path, "agent-plugins.org")
    }

    fn file_holds(&self, path: &str, text: &str) -> bool {
        match &self.input.plugin.files[path].content {
            Content::Bytes(bytes) => String::from_utf8_lossy(bytes).contains(text),
            Content::Disk(file) => self.input.cx.disk.text(file).is_some_and(|found| found.contains(text)),
        }
    }

    fn native_prompts(&mut self, target: &Target, folder: &Path) -> Vec<Piece> {
        let plugin = self.input.plugin;
        let is_searched = self.is_searched_by_another(folder);

        let mut pieces = Vec::new();
        for (surface, _, prompts) in kinds(plugin).into_iter().filter(|(surface, ..)| target.takes(*surface)) {
            for prompt in prompts.iter().filter(|prompt| !target.has_piece(surface, &prompt.name)) {
                let mut piece = Piece::new(surface, &prompt.name);
                for (index, path) in files_of(plugin, prompt).into_iter().enumerate() {
                    let mended = if index == 0 { self.mended(prompt, path, is_searched) } else { None };
                    if let Some(draft) = mended.or_else(|| self.copy_of(path)) {
                        piece.items.push(self.add_file(below(folder, path), draft));
                    }
                }
                pieces.push(piece);
            }
        }
        pieces
    }

    /// Whether another harness would find the skills in this tree, and might take them over its own copies.
    fn is_searched_by_another(&self, tree: &Path) -> bool {
        let searchers = self.input.targets.iter().filter(|target| target.backend.info().skills.at_any_depth);
        let places = searchers.filter_map(|target| target.layout.skills.as_ref());
        places.flat_map(|places| &places.also).any(|folder| tree.starts_with(self.resolve(folder)))
    }

    /// A prompt written anew, where the file as it is would not do.
    fn mended(&self, prompt: &Prompt, path: &str, is_searched: bool) -> Option<Draft> {
        let plugin = self.input.plugin;
        let skill_folder = body::skill_folder(prompt);

        // Claude Code names a skill by its folder, and another reader passes over one that has no name.
        let mut front = prompt.front.clone();
        if is_searched && skill_folder.is_some_and(|folder| !folder.is_empty()) {
            front.remove("name");
        }

        // Harnesses that do find the skills in here expand no variable.
        let is_read_by_others = skill_folder.is_some() && prompt.body.contains("PLUGIN_ROOT}");
        let has_foreign_variable = ["${PLUGIN_", "${TACKROOM_PROGRAM}"].iter().any(|name| prompt.body.contains(name));
        if is_read_by_others || has_foreign_variable {
            let names = Names::default();
            let body = Source { link_folder: None, ..self.source(&names, prompt) }.plain(&prompt.body);
            return Some(Draft::text(front_matter::render(&front, &body)));
        }

        let is_loose = plugin.problems.iter().any(|problem| problem.file == path);
        let has_options = !plugin.options.is_empty() && self.file_holds(path, "${user_config.");
        if is_loose || has_options || front != prompt.front {
            return Some(Draft::text(front_matter::render(&front, &prompt.body)));
        }
        None
    }
}

/// Each kind of prompt, with its key in the manifest.
fn kinds(plugin: &Plugin) -> [(Surface, &'static str, &[Prompt]); 3] {
    [
        (Surface::Commands, "commands", &plugin.commands),
        (Surface::Subagents, "agents", &plugin.subagents),
        (Surface::Skills, "skills", &plugin.skills),
    ]
}

/// A prompt's files, the main one first.
fn files_of<'p>(plugin: &'p Plugin, prompt: &'p Prompt) -> Vec<&'p str> {
    let mut files = Vec::from_iter(prompt.file.as_deref());
    // All of a plugin lies beside a skill at its root, and belongs to no one piece.
    if prompt.file.as_deref() != Some("SKILL.md") {
        files.extend(body::companions(&plugin.files, prompt).into_iter().map(|(path, _)| path));
    }
    files
}

/// Marketplace entries can share one `skills/` folder, each listing its own. The others must not load.
fn is_a_skill(path: &str) -> bool {
    path.starts_with("skills/") && path.ends_with("/SKILL.md") && path.matches('/').count() == 2
}
