//! Where a harness loads each kind of piece from, according to its layout and its paths.

use std::path::PathBuf;

use tackroom_core::{
    Backend, Category, Context, Layout, Location,
    layout::{CommandRoute, Hooks, Permissions, Places},
};

use crate::files;

/// A layout for no plugin has this where a plugin's name would go. Here it stands for any name.
const ANY_PLUGIN: &str = "<plugin>";

/// One file or folder.
#[derive(Clone)]
pub(crate) struct Place {
    pub path: PathBuf,
    /// The extension or plugin of the harness's that it belongs to.
    pub plugin: Option<String>,
}

/// A harness's places at one scope. In each list, the first of two pieces of one name wins.
pub(crate) struct Locator<'a> {
    pub cx: Context<'a>,
    pub layout: Layout,
    listed: Vec<(Category, Location)>,
    /// Whether places count that it reads only by version or by setting.
    pub with_doubtful: bool,
}

impl<'a> Locator<'a> {
    pub fn new(backend: &dyn Backend, cx: Context<'a>, layout: Layout, with_doubtful: bool) -> Self {
        Self { cx, layout, listed: backend.paths(), with_doubtful }
    }

    pub fn servers(&self) -> Vec<Place> {
        let Some(servers) = &self.layout.mcp else { return Vec::new() };
        let mut files: Vec<_> = servers.above.iter().rev().collect();
        // A harness that reads whole plugins has our servers inside one, and those are imported as plugins.
        if self.layout.tree.is_none() {
            files.push(&servers.config.location);
        }
        files.extend(servers.below.iter().rev());
        files.extend(&servers.beside);
        self.find(files, Some(Category::Mcp))
    }

    /// Files and folders of hooks.
    pub fn hooks(&self) -> Vec<Place> {
        let own = match &self.layout.hooks {
            Some(Hooks::ByEvent(configs, _)) => configs.iter().map(|(config, _)| &config.location).collect(),
            Some(Hooks::InList(config, ..)) => vec![&config.location],
            Some(Hooks::File(location, _) | Hooks::Scripts(location, _) | Hooks::Bridge(location, _)) => vec![location],
            _ => Vec::new(),
        };
        self.find(own, Some(Category::Hooks))
    }

    pub fn commands(&self) -> Vec<Place> {
        let places = match &self.layout.commands {
            Some(CommandRoute::Files(places, _)) => Some(places),
            _ => None,
        };
        self.find(self.folders(places), Some(Category::Commands))
    }

    pub fn subagents(&self) -> Vec<Place> {
        let places = self.layout.subagents.as_ref().map(|(places, _)| places);
        self.find(self.folders(places), Some(Category::Subagents))
    }

    pub fn skills(&self) -> Vec<Place> {
        self.find(self.folders(self.layout.skills.as_ref()), Some(Category::Skills))
    }

    pub fn rules(&self) -> Vec<Place> {
        self.find(self.folders(self.layout.rules.as_ref().map(|(places, _)| places)), None)
    }

    /// Files and folders of instructions. The user's one main file comes before files that are named after a plugin.
    pub fn instructions(&self) -> Vec<Place> {
        let Some(instructions) = &self.layout.instructions else { return Vec::new() };
        let chain = &instructions.places.first_of;
        let winner = chain.iter().find(|file| self.cx.exists(file)).map(|file| file.resolve(&self.cx));
        let chain: Vec<_> = chain.iter().map(|file| file.resolve(&self.cx)).collect();

        let mut files = self.folders(Some(&instructions.places));
        files.extend(instructions.places.first_of.iter().find(|file| self.cx.exists(file)));
        let mut places = self.find(files, Some(Category::Instructions));
        places.retain(|place| winner.as_ref().is_none_or(|read| *read == place.path || !chain.contains(&place.path)));
        places.sort_by_key(|place| place.plugin.is_some());
        places
    }

    /// Its files of deny rules in a form of its own.
    pub fn own_permissions(&self) -> Vec<Place> {
        match &self.layout.permissions {
            Some(Permissions::File(location, _)) => self.find(vec![location], None),
            _ => Vec::new(),
        }
    }

    /// The configs that are the harness's own, and no other tool's.
    pub fn own_settings(&self) -> Vec<Place> {
        let layout = &self.layout;
        let mut configs = Vec::new();
        if let Some(Permissions::Native(config)) = &layout.permissions {
            configs.push(config);
        }
        if let Some(Hooks::ByEvent(files, _)) = &layout.hooks {
            configs.extend(files.iter().map(|(config, _)| config));
        }
        configs.extend(layout.status_line.as_ref().map(|slot| &slot.config));
        self.find(configs.into_iter().map(|config| &config.location).collect(), None)
    }

    /// The config of the status line, if it is at this scope.
    pub fn config(&self, location: &Location) -> Option<Place> {
        self.find(vec![location], None).pop()
    }

    fn folders<'p>(&self, places: Option<&'p Places>) -> Vec<&'p Location> {
        let Some(places) = places else { return Vec::new() };
        let mut folders: Vec<_> = places.above.iter().collect();
        folders.push(&places.own);
        folders.extend(&places.also);
        if self.with_doubtful {
            folders.extend(&places.maybe);
        }
        folders
    }

    /// Those of `locations`, and of the listed paths of `category`, that are at the scope.
    fn find(&self, locations: Vec<&Location>, category: Option<Category>) -> Vec<Place> {
        let listed = self.listed.iter().filter(|(listed, _)| Some(*listed) == category).map(|(_, location)| location);
        let mut places: Vec<Place> = Vec::new();
        for location in locations.into_iter().chain(listed).filter(|location| self.is_at_scope(location)) {
            for place in self.expand(location) {
                if places.iter().all(|known| known.path != place.path) {
                    places.push(place);
                }
            }
        }
        places
    }

    fn is_at_scope(&self, location: &Location) -> bool {
        if self.cx.is_project() {
            return location.in_project();
        }
        // The rest are the whole machine's.
        let root = location.root.template(self.cx.host.platform).unwrap_or_default().to_ascii_uppercase();
        root.starts_with('~') || (root.starts_with('%') && !root.starts_with("%PROGRAM"))
    }

    /// The place itself, or one for each name that stands where a plugin's would.
    fn expand(&self, location: &Location) -> Vec<Place> {
        let Some((before, after)) = location.rest.split_once(ANY_PLUGIN) else {
            return vec![Place { path: location.resolve(&self.cx), plugin: None }];
        };
        let (folder, prefix) = before.rsplit_once('/').unwrap_or(("", before));
        let suffix = after.split('/').next().unwrap_or_default();

        // The pattern itself leads to no file, and tells where a plugin of ours would reach this harness.
        let mut places = vec![Place { path: location.resolve(&self.cx), plugin: None }];
        for name in files::names(&location.root.at(folder).resolve(&self.cx)) {
            if let Some(plugin) = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix)) {
                let path = location.root.at(location.rest.replace(ANY_PLUGIN, plugin)).resolve(&self.cx);
                places.push(Place { path, plugin: Some(plugin.to_owned()) });
            }
        }
        places
    }
}
