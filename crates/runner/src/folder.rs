//! Where an installed plugin lies, and the one file that the runner reads about it.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tackroom_core::{
    Host, Platform,
    feature::{Feature, hooks},
    plugin::{Hook, Plugin, Process, Template, Transport},
};

use crate::FORMAT;

/// Our own folder, or a project's `.tackroom`.
#[derive(Clone, Debug)]
pub struct Folder(pub PathBuf);

impl Folder {
    /// The user's own: `$TACKROOM_HOME`, else `tackroom` in the platform's folder for data.
    pub fn of_user(host: &Host) -> Self {
        if let Some(chosen) = host.var("TACKROOM_HOME") {
            return Self(host.absolute(chosen));
        }

        let absolute = |name| host.var(name).map(PathBuf::from).filter(|path| path.has_root());
        let base = absolute("XDG_DATA_HOME").unwrap_or_else(|| match host.platform {
            Platform::Win32 => absolute("LOCALAPPDATA").unwrap_or_else(|| host.home.join("AppData").join("Local")),
            _ => host.home.join(".local").join("share"),
        });
        Self(base.join("tackroom"))
    }

    /// The copy of a plugin.
    pub fn plugin(&self, name: &str) -> PathBuf {
        self.0.join("plugins").join(name)
    }

    /// A plugin's data folder.
    pub fn data(&self, name: &str) -> PathBuf {
        self.0.join("data").join(name)
    }

    /// The file that holds a plugin's [`manifest`].
    pub fn manifest(&self, name: &str) -> PathBuf {
        self.0.join("run").join(format!("{name}.json"))
    }

    /// The file that holds the runner's work for a plugin's prompts in one harness, if there is any.
    pub fn sheet(&self, name: &str, harness: &str) -> PathBuf {
        self.0.join("run").join(harness).join("sheets").join(format!("{name}.json"))
    }

    /// What the runner remembers about sessions.
    pub fn sessions(&self) -> PathBuf {
        self.data(".sessions")
    }
}

/// All that the runner needs to know of a plugin, as JSON with no path of this machine in it.
pub fn manifest(plugin: &Plugin) -> String {
    let mut value = serde_json::to_value(Manifest::of(plugin)).unwrap_or_default();
    value.sort_all_objects();
    format!("{value:#}\n")
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    format: u64,
    pub hooks: Vec<Hook>,
    pub servers: BTreeMap<String, Process>,
    /// Only their names, to recognise their tools.
    remote_servers: Vec<String>,
    pub status_line: Option<String>,
    pub options: BTreeMap<String, Template>,
    /// The ids of the features that the runner works for only when a hook uses them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    features: Vec<String>,
    /// The names of the programs in the plugin's `bin/`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<String>,
}

impl Manifest {
    pub fn of(plugin: &Plugin) -> Self {
        let mut manifest = Self {
            format: FORMAT,
            hooks: plugin.hooks.clone(),
            status_line: plugin.status_line.clone(),
            options: plugin.options.clone(),
            programs: hooks::programs(plugin).map(str::to_owned).collect(),
            ..Self::default()
        };
        for feature in hooks::ON_DEMAND {
            if hooks::is_used(plugin, feature) {
                manifest.features.push(feature.id.to_owned());
            }
        }
        for server in &plugin.servers {
            match &server.transport {
                Transport::Stdio(process) => drop(manifest.servers.insert(server.name.clone(), process.clone())),
                _ => manifest.remote_servers.push(server.name.clone()),
            }
        }
        manifest
    }

    pub fn uses(&self, feature: &Feature) -> bool {
        self.features.iter().any(|id| id == feature.id)
    }

    pub fn has_hooks_on(&self, event: &str) -> bool {
        self.hooks.iter().any(|hook| hook.event == event)
    }

    pub fn server_names(&self) -> Vec<&str> {
        self.servers.keys().chain(&self.remote_servers).map(String::as_str).collect()
    }

    fn read(path: &Path) -> Result<Self, String> {
        let unusable = |cause: String| format!("cannot use {}: {cause}; install the plugin again", path.display());
        let text = fs::read_to_string(path).map_err(|cause| unusable(cause.to_string()))?;
        let cause = match serde_json::from_str::<Self>(&text) {
            Ok(manifest) if manifest.format == FORMAT => return Ok(manifest),
            Ok(_) => "it states no known format".to_owned(),
            Err(cause) => cause.to_string(),
        };
        match text.parse::<Value>().ok().and_then(|value| value["format"].as_u64()) {
            Some(format) if format > FORMAT => {
                Err(format!("{} is in the newer format {format}; upgrade the program that runs it", path.display()))
            }
            _ => Err(unusable(cause)),
        }
    }
}

/// A plugin that is ready to run.
pub(crate) struct Installed {
    pub name: String,
    pub root: PathBuf,
    pub data: PathBuf,
    pub manifest: Manifest,
    /// Whether it lies in a project, whose data must stay out of git.
    pub in_project: bool,
}

impl Installed {
    /// Finds a plugin of the user's beside the runner, or one of a project in or above one of `starts`.
    pub fn find(name: &str, scope: &str, exe: &Path, starts: &[PathBuf]) -> Result<(Folder, Self), String> {
        if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':', '\0']) {
            return Err(format!("{name:?} is not the name of a plugin"));
        }
        let folder = match scope {
            "user" => exe.ancestors().nth(2).filter(|_| exe.is_absolute()).map(|own| Folder(own.to_owned())),
            "project" => starts
                .iter()
                .filter(|start| start.is_absolute())
                .flat_map(|start| start.ancestors())
                .map(|above| Folder(above.join(".tackroom")))
                .find(|folder| folder.manifest(name).is_file()),
            _ => return Err(format!("{scope:?} is not a scope")),
        };
        let folder = folder.ok_or_else(|| format!("it is not installed for this {scope}; install the plugin again"))?;
        let manifest = Manifest::read(&folder.manifest(name))?;
        let (root, data) = (folder.plugin(name), folder.data(name));
        if !root.is_dir() {
            return Err(format!("{} is gone; install the plugin again", root.display()));
        }
        Ok((folder, Self { name: name.to_owned(), root, data, manifest, in_project: scope == "project" }))
    }

    /// Creates a folder directly under `data/`.
    pub fn create(&self, folder: &Path) -> io::Result<()> {
        if !folder.is_dir() {
            fs::create_dir_all(folder)?;
        }
        let ignore = folder.with_file_name(".gitignore");
        if self.in_project
            && let Ok(mut file) = fs::File::create_new(ignore)
        {
            file.write_all(b"*\n")?;
        }
        Ok(())
    }
}
