//! From a plugin and the layouts of some harnesses to the claims that they want.

mod commands;
mod hooks;
mod instructions;
mod mcp;
mod placement;
mod prompts;
mod skills;
mod subagents;
mod text;
mod tree;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
    rc::Rc,
};

use foldhash::{HashMap, HashMapExt, HashSet};
use serde_json::Value;
use tackroom_core::{
    Backend, Context, Gate, Layout, Location, Surface,
    dialect::Syntax,
    layout::{Config, Support},
    plugin::{Content, Plugin},
};
use tackroom_edit::{Format, Tolerance};
use tackroom_runner::Invocation;

use crate::{
    ledger::{Entry, Hold, Identity, Record, identity, real_file},
    order,
    site::Site,
    sum::Sum,
};

/// A harness to render for.
pub struct Target {
    pub backend: &'static dyn Backend,
    pub layout: Layout,
    pub only: Option<Vec<Surface>>,
    /// The plugin was taken out of it, but its places may still serve others.
    pub departed: bool,
}

impl Target {
    pub fn id(&self) -> &'static str {
        self.backend.info().id
    }

    fn takes(&self, surface: Surface) -> bool {
        !self.departed && self.only.as_ref().is_none_or(|only| only.contains(&surface))
    }
}

/// One thing that should be on disk.
pub struct Want {
    pub path: PathBuf,
    pub identity: Identity,
    pub holds: Hold,
    /// The bytes of a file or a block.
    pub content: Option<Content>,
    pub config: Option<Rc<Config>>,
}

/// Why a piece is not written.
#[derive(Clone)]
pub enum Refusal {
    Unsupported(String),
    Conflict { detail: String, fix: String },
}

/// One piece in one harness.
#[derive(Clone)]
pub struct Piece {
    pub surface: Surface,
    pub name: String,
    /// Its name in the harness.
    pub installed_as: String,
    /// The wants that are the piece, the main one first.
    pub wants: Vec<usize>,
    /// Groups of wants without which it does not load.
    pub needs: Vec<usize>,
    pub refusal: Option<Refusal>,
    pub notes: Vec<String>,
    pub gates: Vec<Gate>,
    /// Other places from which the harness loads it too.
    pub doubles: Vec<PathBuf>,
    pub uses_copy: bool,
    pub uses_runner: bool,
}

impl Piece {
    pub fn new(surface: Surface, name: &str) -> Self {
        let (wants, needs, notes, gates, doubles) = Default::default();
        let (name, installed_as) = (name.to_owned(), name.to_owned());
        Self {
            surface,
            name,
            installed_as,
            wants,
            needs,
            refusal: None,
            notes,
            gates,
            doubles,
            uses_copy: false,
            uses_runner: false,
        }
    }

    fn unsupported(surface: Surface, name: &str, reason: impl Into<String>) -> Self {
        Self { refusal: Some(Refusal::Unsupported(reason.into())), ..Self::new(surface, name) }
    }

    fn through_runner(mut self) -> Self {
        (self.uses_copy, self.uses_runner) = (true, true);
        self
    }
}

/// Everything that one plugin wants. A thing that several harnesses read is wanted once.
#[derive(Default)]
pub struct Wanted {
    pub wants: Vec<Want>,
    pub groups: Vec<Vec<usize>>,
    /// The pieces of each target, in the order of the targets.
    pub pieces: Vec<Vec<Piece>>,
    /// What a target cannot be given, beyond single pieces.
    pub notes: Vec<Vec<String>>,
    pub index: HashMap<Identity, usize>,
}

/// What rendering starts from.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub site: &'a Site,
    pub cx: &'a Context<'a>,
    pub plugin: &'a Plugin,
    pub sums: &'a BTreeMap<String, Sum>,
    pub program: &'a str,
    pub targets: &'a [Target],
    pub record: Option<&'a Record>,
}

struct Renderer<'a> {
    input: Input<'a>,
    /// Our copy of the plugin, its data folder and the runner, as written text names them.
    root: String,
    data: String,
    runner: String,
    /// The real paths that the plugin holds or made.
    held: HashSet<OsString>,
    out: Wanted,
}

pub fn render(input: Input<'_>) -> Wanted {
    let Input { site, plugin, program, targets, record, .. } = input;
    let (claims, made) = record.map(|record| (&record.claims[..], &record.made.folders)).unzip();
    let claims = claims.unwrap_or_default();
    let claimed = claims.iter().map(|claim| real_file(site, &site.locate(&claim.path), &claim.holds));
    let made = made.into_iter().flatten().map(|folder| site.locate(folder).into_owned());
    let held = claimed.chain(made).map(OsString::from).collect();
    let piece_count = Surface::ALL.iter().map(|surface| names_on(plugin, *surface).len()).sum();
    let mut renderer = Renderer {
        input,
        root: site.spell(&site.folder.plugin(&plugin.name)),
        data: site.spell(&site.folder.data(&plugin.name)),
        runner: if site.project().is_some() { program.to_owned() } else { site.spell(&site.runner(program)) },
        held,
        out: Wanted {
            wants: Vec::with_capacity(claims.len()),
            groups: Vec::new(),
            pieces: targets.iter().map(|_| Vec::with_capacity(piece_count)).collect(),
            notes: vec![Vec::new(); targets.len()],
            index: HashMap::with_capacity(claims.len()),
        },
    };
    for (which, target) in targets.iter().enumerate().filter(|(_, target)| !target.departed) {
        renderer.unserved(which, target);
        renderer.servers(which, target);
        renderer.hooks(which, target);
        renderer.status_line(which, target);
        renderer.tree(which, target);
    }
    targets.iter().enumerate().for_each(|(which, target)| renderer.server_doubles(which, target));
    renderer.commands();
    renderer.subagents();
    renderer.skills();
    renderer.instructions();
    renderer.out.pieces.iter_mut().for_each(|pieces| order::sort_by_key(pieces, |piece| piece.surface));
    renderer.out
}

/// The names of a plugin's pieces on one surface. Hooks are named by their event.
pub fn names_on(plugin: &Plugin, surface: Surface) -> Vec<&str> {
    let mut names: Vec<&str> = match surface {
        Surface::Mcp => plugin.servers.iter().map(|server| server.name.as_str()).collect(),
        Surface::Hooks => plugin.hooks.iter().map(|hook| hook.event.as_str()).collect(),
        Surface::Commands => plugin.commands.iter().map(|prompt| prompt.name.as_str()).collect(),
        Surface::Subagents => plugin.subagents.iter().map(|prompt| prompt.name.as_str()).collect(),
        Surface::Skills => plugin.skills.iter().map(|prompt| prompt.name.as_str()).collect(),
        Surface::Instructions => plugin.instructions.iter().map(|_| plugin.name.as_str()).collect(),
        _ => plugin.status_line.iter().map(|_| plugin.name.as_str()).collect(),
    };
    let mut seen = HashSet::default();
    names.retain(|name| seen.insert(*name));
    names
}

pub fn format_of(syntax: Syntax) -> Format {
    match syntax {
        Syntax::Json(json) => Format::Json(Tolerance {
            comments: json.comments,
            trailing_commas: json.trailing_commas,
            bom: json.bom,
            json5: json.json5,
            escape_slashes: json.escape_slashes,
        }),
        Syntax::Yaml => Format::Yaml,
        _ => Format::Toml,
    }
}

fn keys(path: &[&str]) -> Vec<String> {
    path.iter().map(|key| (*key).to_owned()).collect()
}

fn entry(config: &Config, key: Vec<String>, value: Value) -> Entry {
    Entry { format: format_of(config.syntax), key, value, mark: None, their_keys: Vec::new() }
}

fn json_text(value: &Value) -> String {
    tackroom_edit::render(value, Format::Json(Tolerance::default())).unwrap_or_else(|_| value.to_string())
}

impl Renderer<'_> {
    fn unserved(&mut self, which: usize, target: &Target) {
        let plugin = self.input.plugin;
        for &surface in Surface::ALL.iter().filter(|surface| target.takes(**surface)) {
            if let Err(reason) = target.layout.serves(surface) {
                self.out.pieces[which]
                    .extend(names_on(plugin, surface).iter().map(|name| Piece::unsupported(surface, name, reason)));
            }
        }
        let parts: Vec<_> = plugin
            .native_parts
            .iter()
            .chain(plugin.hook_extras.keys().filter(|key| *key != "description"))
            .cloned()
            .collect();
        if target.layout.tree.is_none() && !parts.is_empty() {
            self.out.notes[which].push(format!("not carried, since it has no equal: {}", parts.join(", ")));
        }
    }

    fn invocation(&self) -> Invocation<'_> {
        let site = self.input.site;
        Invocation {
            program: &self.runner,
            plugin: &self.input.plugin.name,
            project: site.project().is_some(),
            platform: site.platform(),
        }
    }

    fn resolve(&self, location: &Location) -> PathBuf {
        location.resolve(self.input.cx)
    }

    fn real(&self, path: &Path) -> PathBuf {
        self.input.site.links.real(path)
    }

    fn is_held(&self, path: &Path) -> bool {
        self.held.contains(self.input.site.links.real_folder_of(path).as_os_str())
    }

    /// Adds a want. If another harness already wants that place, the two share its rendering.
    fn want(&mut self, path: PathBuf, holds: Hold, content: Option<Content>, config: Option<&Config>) -> usize {
        let identity = identity(self.input.site, &self.input.plugin.name, &path, &holds);
        *self.out.index.entry(identity.clone()).or_insert_with(|| {
            self.out.wants.push(Want { path, identity, holds, content, config: config.cloned().map(Rc::new) });
            self.out.wants.len() - 1
        })
    }

    fn want_file(&mut self, path: PathBuf, file: Draft) -> usize {
        self.want(path, Hold::File(file.sum), Some(file.content), None)
    }

    fn want_entry(&mut self, config: &Config, holds: Hold) -> usize {
        self.want(self.resolve(&config.location), holds, None, Some(config))
    }

    fn group(&mut self, wants: Vec<usize>) -> usize {
        self.out.groups.push(wants);
        self.out.groups.len() - 1
    }

    /// The group of all that `target` needs beside a piece of `surface` in its own place.
    fn supports(&mut self, target: &Target, surface: Surface) -> usize {
        let supports = target.layout.supports.iter().filter(|(surfaces, _)| surfaces.contains(&surface));
        let wants = supports.filter_map(|(_, support)| match support {
            Support::File(location, value) => {
                Some(self.want_file(self.resolve(location), Draft::text(json_text(value))))
            }
            Support::Key(config, key, value) => {
                Some(self.want_entry(config, Hold::Key(entry(config, key.clone(), value.clone()).into())))
            }
            Support::Element(config, key, value) => {
                Some(self.want_entry(config, Hold::Element(entry(config, key.clone(), value.clone()).into())))
            }
            _ => None,
        });
        let wants = wants.collect();
        self.group(wants)
    }

    /// A file of the plugin, as it is.
    fn copy_of(&self, relative: &str) -> Option<Draft> {
        Some(Draft {
            content: self.input.plugin.files.get(relative)?.content.clone(),
            sum: *self.input.sums.get(relative)?,
        })
    }
}

/// The content of a file that has no path yet.
#[derive(Clone)]
struct Draft {
    content: Content,
    sum: Sum,
}

impl Draft {
    fn text(text: String) -> Self {
        Self { sum: Sum::of_bytes(text.as_bytes(), false), content: Content::Bytes(text.into_bytes().into()) }
    }

    fn script(text: String) -> Self {
        let mut draft = Self::text(text);
        draft.sum.executable = true;
        draft
    }
}
