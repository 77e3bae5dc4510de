//! Which pieces of a plugin the user wants: `--pick` and `--skip`.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use tackroom_core::{
    Error, ErrorKind, Surface,
    plugin::{Plugin, Problem, Prompt},
};

use crate::{Settings, names, native, reach, tree};

/// The pieces that are one of a kind go by their surface's name.
const INSTRUCTIONS: &str = "instructions";
const STATUS_LINE: &str = "status-line";
const HOOK_MODULES: &str = "modules";

/// Every piece of a plugin as `SURFACE/NAME`. Hooks go by their event.
pub fn pieces(plugin: &Plugin) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut add = |surface: Surface, name: &str| found.insert(format!("{surface}/{name}"));
    for server in &plugin.servers {
        add(Surface::Mcp, &server.name);
    }
    for hook in &plugin.hooks {
        add(Surface::Hooks, &hook.event);
    }
    for hook in &plugin.foreign.hooks {
        add(Surface::Hooks, &hook.event);
    }
    if plugin.hook_extras.contains_key(HOOK_MODULES) {
        add(Surface::Hooks, HOOK_MODULES);
    }
    for (surface, prompts) in prompts(plugin) {
        for prompt in prompts {
            add(surface, &prompt.name);
        }
    }
    if plugin.instructions.is_some() || plugin.foreign.instructions.is_some() {
        add(Surface::Instructions, INSTRUCTIONS);
    }
    if plugin.status_line.is_some() {
        add(Surface::StatusLine, STATUS_LINE);
    }
    for permission in &plugin.permissions {
        add(Surface::Permissions, &permission.rule);
    }
    for rule in &plugin.rules {
        add(Surface::Rules, &rule.name);
    }
    found
}

/// Whether `typed` means `piece`. It is `SURFACE/NAME`, `SURFACE/*` or `NAME`.
pub fn means(typed: &str, piece: &str) -> bool {
    let (surface, name) = piece.split_once('/').unwrap_or(("", piece));
    match typed.split_once('/') {
        Some((typed_surface, typed_name)) => typed_surface == surface && (typed_name == name || typed_name == "*"),
        None => typed == name,
    }
}

/// The piece that `typed` means among `pieces`, in the form to remember. A name that fits none, or two, is an error.
pub fn exact_piece(typed: &str, pieces: &BTreeSet<String>) -> Result<String, Error> {
    let found: Vec<&str> = pieces.iter().map(String::as_str).filter(|piece| means(typed, piece)).collect();
    let shown = names::printable(typed);
    match found.as_slice() {
        [] => {
            let hint = names::suggestion(typed, pieces.iter().map(String::as_str));
            Err(Error::new(ErrorKind::Usage, format!("there is no piece `{shown}`")).with_hint(hint))
        }
        _ if typed.ends_with("/*") => Ok(typed.to_owned()),
        [piece] => Ok((*piece).to_owned()),
        _ => {
            let error = Error::new(ErrorKind::Usage, format!("`{shown}` names more than one piece"));
            Err(error.with_hint(format!("write {}", found.join(" or "))))
        }
    }
}

impl Settings {
    pub(crate) fn has_choice(&self) -> bool {
        self.picks() || !self.skip.is_empty()
    }

    /// Whether some pieces are named, and all others are unwanted.
    pub(crate) fn picks(&self) -> bool {
        self.pick.is_some() || self.skill.is_some()
    }

    /// Whether this skill is picked by its very name.
    pub(crate) fn names_skill(&self, name: &str) -> bool {
        let is_named = |typed: &String| typed.strip_prefix("skills/").unwrap_or(typed) == name;
        self.pick.iter().flatten().chain(&self.skill).any(is_named)
    }

    /// The same choice, with each skill that is called by its own `name` called by its folder's instead.
    fn by_folder_names(&self, plugin: &Plugin) -> Self {
        let pieces = pieces(plugin);
        let by_folder = |typed: &String| {
            let name = typed.strip_prefix("skills/").unwrap_or(typed);
            match plugin.skills.iter().find(|skill| own_name(skill) == Some(name)) {
                Some(skill) if !pieces.iter().any(|piece| means(typed, piece)) => format!("skills/{}", skill.name),
                _ => typed.clone(),
            }
        };

        let mut settings = self.clone();
        if let Some(skill) = &self.skill {
            settings.pick = Some(BTreeSet::from([format!("skills/{skill}")]));
        }
        settings.pick = settings.pick.map(|pick| pick.iter().map(by_folder).collect());
        settings.skip = self.skip.iter().map(by_folder).collect();
        settings
    }

    /// Whether an earlier load with these settings can have dropped files of this surface.
    pub(crate) fn may_drop_files_of(&self, surface: Surface) -> bool {
        let is_on_surface = |typed: &String| typed.split_once('/').is_none_or(|(name, _)| name == surface.as_str());
        self.picks() || self.skip.iter().any(is_on_surface)
    }

    fn wants(&self, surface: Surface, name: &str) -> bool {
        let piece = format!("{surface}/{name}");
        let is_among = |typed: &BTreeSet<String>| typed.iter().any(|typed| means(typed, &piece));
        self.pick.as_ref().is_none_or(is_among) && !is_among(&self.skip)
    }
}

/// Takes the pieces that were not chosen out of `plugin`, with those of their files that no chosen piece refers to.
///
/// `read_files` are the files that the plugin was read from.
pub(crate) fn apply(plugin: &mut Plugin, settings: &Settings, read_files: &BTreeSet<String>) {
    let settings = &settings.by_folder_names(plugin);
    let unchosen = files_of_unchosen(plugin, settings);
    warn_of_missing_picks(plugin, settings);
    drop_pieces(plugin, settings);

    let mut spare = unchosen.clone();
    if settings.picks() {
        spare.extend(native::take_out(plugin));
        spare.extend(files_beside_the_pieces(plugin, read_files));
    }
    let needed = if spare.is_empty() { BTreeSet::new() } else { reach::needed_files(plugin, &spare) };
    plugin.files.retain(|path, _| !spare.contains(path) || needed.contains(path));
    list_chosen_in_manifest(plugin, unchosen.iter().any(|path| needed.contains(path)));
}

/// The `name` in a piece's front matter.
pub(crate) fn own_name(prompt: &Prompt) -> Option<&str> {
    prompt.front.get("name")?.as_str()
}

/// The rest of the repository around a few picked skills. It is empty if a piece can reach the plugin's root.
fn files_beside_the_pieces(plugin: &Plugin, read_files: &BTreeSet<String>) -> Vec<String> {
    let all_prompts = || prompts(plugin).into_iter().flat_map(|(_, prompts)| prompts);
    let has_only_prompts = pieces(plugin).len() == all_prompts().count();
    if !has_only_prompts || all_prompts().any(|prompt| prompt.body.contains("PLUGIN_ROOT")) {
        return Vec::new();
    }

    let folders: Vec<&str> =
        plugin.skills.iter().filter_map(|skill| skill.file.as_ref()?.strip_suffix("SKILL.md")).collect();
    let stays = |path: &str| {
        read_files.contains(path)
            || path.starts_with("bin/")
            || path.starts_with("LICENSE")
            || folders.iter().any(|folder| path.starts_with(folder))
    };
    plugin.files.keys().filter(|path| !stays(path)).cloned().collect()
}

fn prompts(plugin: &Plugin) -> [(Surface, &[Prompt]); 3] {
    [(Surface::Commands, &plugin.commands), (Surface::Subagents, &plugin.subagents), (Surface::Skills, &plugin.skills)]
}

/// The files that belong to unchosen pieces alone, broken pieces included.
fn files_of_unchosen(plugin: &Plugin, settings: &Settings) -> BTreeSet<String> {
    let mut sources = Vec::new();
    for (surface, prompts) in prompts(plugin) {
        for prompt in prompts {
            sources.extend(prompt.file.as_deref().map(|file| (file, settings.wants(surface, &prompt.name))));
        }
    }
    for problem in &plugin.problems {
        if problem.file.ends_with(".md") && is_about_unchosen(problem, settings) {
            sources.push((&problem.file, false));
        }
    }

    let (mut chosen, mut unchosen) = (BTreeSet::new(), BTreeSet::new());
    for (file, is_chosen) in sources {
        let owner = if is_chosen { &mut chosen } else { &mut unchosen };
        owner.insert(file.to_owned());
        if let Some(folder) = file.strip_suffix("/SKILL.md") {
            owner.extend(tree::below(&plugin.files, folder).map(|path| tree::join(folder, path)));
        }
    }
    &unchosen - &chosen
}

fn is_about_unchosen(problem: &Problem, settings: &Settings) -> bool {
    match (problem.surface, &problem.piece) {
        (Some(surface), Some(name)) => !settings.wants(surface, name),
        _ => false,
    }
}

fn warn_of_missing_picks(plugin: &mut Plugin, settings: &Settings) {
    let pieces = pieces(plugin);
    for typed in settings.pick.iter().flatten() {
        let is_skipped = settings.skip.iter().any(|skipped| means(skipped, typed));
        if !is_skipped && !pieces.iter().any(|piece| means(typed, piece)) {
            let message = format!("`{}` was picked, but this version has no such piece", names::printable(typed));
            plugin.problems.push(Problem::new(".", message, "install the plugin again with another `--pick`"));
        }
    }
}

fn drop_pieces(plugin: &mut Plugin, settings: &Settings) {
    plugin.servers.retain(|server| settings.wants(Surface::Mcp, &server.name));
    plugin.hooks.retain(|hook| settings.wants(Surface::Hooks, &hook.event));
    plugin.foreign.hooks.retain(|hook| settings.wants(Surface::Hooks, &hook.event));
    plugin.foreign.keys.retain(|keys| settings.wants(keys.surface, &keys.piece));
    plugin.commands.retain(|command| settings.wants(Surface::Commands, &command.name));
    plugin.subagents.retain(|subagent| settings.wants(Surface::Subagents, &subagent.name));
    plugin.skills.retain(|skill| settings.wants(Surface::Skills, &skill.name));
    plugin.permissions.retain(|permission| settings.wants(Surface::Permissions, &permission.rule));
    plugin.rules.retain(|rule| settings.wants(Surface::Rules, &rule.name));
    if !settings.wants(Surface::Hooks, HOOK_MODULES) {
        plugin.hook_extras.remove(HOOK_MODULES);
        plugin.native_parts.retain(|part| part != HOOK_MODULES);
    }
    if !settings.wants(Surface::Instructions, INSTRUCTIONS) {
        plugin.instructions = None;
        plugin.foreign.instructions = None;
    }
    if !settings.wants(Surface::StatusLine, STATUS_LINE) {
        plugin.status_line = None;
    }
    plugin.problems.retain(|problem| !is_about_unchosen(problem, settings));
}

/// Keeps a harness that reads the whole tree from finding more than was chosen.
fn list_chosen_in_manifest(plugin: &mut Plugin, has_unchosen_files: bool) {
    if let Some(Value::Object(described)) = plugin.manifest.get_mut("commands") {
        described.retain(|name, fields| {
            let file = fields["source"].as_str().and_then(|source| source.strip_prefix("./"));
            plugin
                .commands
                .iter()
                .any(|command| command.name == *name || (file.is_some() && command.file.as_deref() == file))
        });
    } else if has_unchosen_files {
        let mut described = Map::new();
        for command in &plugin.commands {
            let source = command.file.as_ref().map(|file| format!("./{file}"));
            described.insert(command.name.clone(), json!({ "source": source }));
        }
        plugin.manifest.insert("commands".into(), described.into());
    }
    if !has_unchosen_files {
        return;
    }

    let subagents = plugin.subagents.iter().filter_map(|subagent| subagent.file.as_deref());
    plugin.manifest.insert("agents".into(), subagents.map(|file| format!("./{file}")).collect());
    let skills = plugin.skills.iter().filter_map(|skill| skill.file.as_deref());
    plugin.manifest.insert("skills".into(), skills.map(|file| format!("./{}", tree::parent(file))).collect());
}
