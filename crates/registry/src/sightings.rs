//! Every place that a backend names, gathered from its own list and from its layouts.

use std::path::Path;

use tackroom_core::{
    Backend, Category, Context, EmptyView, Host, Layout, Location, Platform, Scope, Skip, Surface,
    layout::{CommandRoute, Hooks, Places, Support},
};

const TREE: &str = "the folder of one whole plugin, in the plugin's own format";
const AS_SKILLS: &str = "commands are installed here as skills";
const SUPPORT: &str = "registers a plugin, so that its pieces load";
const MAYBE: &str = "not relied on: it is read only in some versions, settings or forms";

/// One mention of a place.
pub(crate) struct Sighting {
    pub category: Category,
    pub location: Location,
    pub is_folder: bool,
    /// Whether tackroom installs there.
    pub writes: bool,
    /// What to say when no mention of the place has a note of its own.
    pub usual_note: Option<&'static str>,
}

/// A location as a template. One in the project is relative.
pub(crate) fn template(location: &Location, is_folder: bool, platform: Platform) -> Option<String> {
    let path = match (location.root.template(platform)?, location.rest.trim_matches('/')) {
        ("", "") => ".".to_owned(),
        (path, "") | ("", path) => path.to_owned(),
        (root, rest) => format!("{}/{rest}", root.trim_end_matches('/')),
    };
    Some(with_slash(path, is_folder))
}

/// Ends the path of a folder in a slash.
pub(crate) fn with_slash(path: String, is_folder: bool) -> String {
    if is_folder && !path.ends_with('/') { path + "/" } else { path }
}

/// Whether a location says by itself that it is a folder: by its slash, or as a root that has no file's extension.
pub(crate) fn is_folder(location: &Location) -> bool {
    let mut templates = Platform::ALL.iter().filter_map(|platform| location.root.template(*platform));
    location.rest.ends_with('/')
        || (location.rest.is_empty() && templates.all(|at| Path::new(at).extension().is_none()))
}

/// User scope, then the project at `root`.
pub(crate) fn both_scopes(root: &Path) -> [Scope; 2] {
    [Scope::User, Scope::Project { path: root.to_owned() }]
}

/// The layout on a machine that has no variables and no files.
pub(crate) fn bare_layout(backend: &dyn Backend, platform: Platform, scope: &Scope) -> Result<Layout, Skip> {
    backend.layout(&Context::new(&Host::new("~").with_platform(platform), scope, &EmptyView))
}

/// The places that a backend lists for the registry.
pub(crate) fn listed(backend: &dyn Backend) -> impl Iterator<Item = Sighting> {
    backend.paths().into_iter().map(|(category, location)| Sighting {
        category,
        // Skills always lie in folders, with or without the slash.
        is_folder: is_folder(&location)
            || (category == Category::Skills && Path::new(&location.rest).extension().is_none()),
        location,
        writes: false,
        usual_note: None,
    })
}

/// The places that a layout names. A scope that is skipped has none.
pub(crate) fn in_layout(layout: Result<Layout, Skip>) -> Vec<Sighting> {
    let Ok(layout) = layout else { return Vec::new() };
    let mut found = Found(Vec::new());
    if let Some(tree) = &layout.tree {
        for category in [Category::Hooks, Category::Commands, Category::Subagents, Category::Skills] {
            found.written(category, tree, Kind::Folder, Some(TREE));
        }
    }
    if let Some(servers) = &layout.mcp {
        found.written(Category::Mcp, &servers.config.location, Kind::File, None);
        found.read(Category::Mcp, servers.below.iter().chain(&servers.above), Kind::File, None);
    }
    if let Some(hooks) = &layout.hooks {
        found.hooks(hooks);
    }
    match (&layout.commands, &layout.skills) {
        (Some(CommandRoute::Files(places, _)), _) => found.places(Category::Commands, places, Kind::Folder),
        (Some(_), Some(skills)) => {
            let folder = skills.own.clone().note(AS_SKILLS);
            found.written(Category::Commands, &folder, Kind::Folder, None);
        }
        _ => {}
    }
    if let Some((places, _)) = &layout.subagents {
        found.places(Category::Subagents, places, Kind::Folder);
    }
    if let Some(places) = &layout.skills {
        found.places(Category::Skills, places, Kind::Folder);
    }
    if let Some(instructions) = &layout.instructions {
        found.places(Category::Instructions, &instructions.places, Kind::File);
    }
    if let Some(status_line) = &layout.status_line {
        found.written(Category::Config, &status_line.config.location, Kind::File, None);
    }
    for (surfaces, support) in &layout.supports {
        let location = match support {
            Support::File(location, _) => location,
            Support::Key(config, ..) | Support::Element(config, ..) => &config.location,
            _ => continue,
        };
        for surface in surfaces.iter().filter(|surface| layout.serves(**surface).is_ok()) {
            found.written(category_of(*surface), location, Kind::File, Some(SUPPORT));
        }
    }
    found.0
}

fn category_of(surface: Surface) -> Category {
    match surface {
        Surface::Mcp => Category::Mcp,
        Surface::Hooks => Category::Hooks,
        Surface::Commands => Category::Commands,
        Surface::Subagents => Category::Subagents,
        Surface::Skills => Category::Skills,
        Surface::Instructions => Category::Instructions,
        _ => Category::Config,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Folder,
}

struct Found(Vec<Sighting>);

impl Found {
    fn add(&mut self, category: Category, at: &Location, kind: Kind, writes: bool, usual_note: Option<&'static str>) {
        let is_folder = kind == Kind::Folder || at.rest.ends_with('/');
        self.0.push(Sighting { category, location: at.clone(), is_folder, writes, usual_note });
    }

    fn written(&mut self, category: Category, location: &Location, kind: Kind, note: Option<&'static str>) {
        self.add(category, location, kind, true, note);
    }

    fn read<'a>(
        &mut self,
        category: Category,
        locations: impl IntoIterator<Item = &'a Location>,
        kind: Kind,
        note: Option<&'static str>,
    ) {
        locations.into_iter().for_each(|location| self.add(category, location, kind, false, note));
    }

    fn places(&mut self, category: Category, places: &Places, kind: Kind) {
        self.written(category, &places.own, kind, None);
        self.read(category, &places.also, kind, None);
        self.read(category, &places.maybe, kind, Some(MAYBE));
        self.read(category, &places.first_of, kind, Some("one of several files of which only the first is read"));
        self.read(category, &places.above, kind, None);
    }

    fn hooks(&mut self, hooks: &Hooks) {
        let mut add = |location, kind| self.written(Category::Hooks, location, kind, None);
        match hooks {
            Hooks::ByEvent(files, _) => files.iter().for_each(|(config, _)| add(&config.location, Kind::File)),
            Hooks::InList(config, ..) => add(&config.location, Kind::File),
            Hooks::File(file, _) | Hooks::Bridge(file, _) => add(file, Kind::File),
            Hooks::Scripts(folder, _) => add(folder, Kind::Folder),
            _ => {}
        }
    }
}
