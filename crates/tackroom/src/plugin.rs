use std::path::Path;

use include_dir::{Dir, DirEntry};
use tackroom_core::Error;
use tackroom_engine::Package;
use tackroom_load::source::{self, Git, Origin, Place};

use crate::PluginBuilder;

/// A plugin to install: a tree in one of the plugin formats that tackroom reads, or a plain folder of skills.
///
/// It comes from a folder, from [`embed!`](crate::embed), from [`Plugin::builder`], or from a
/// [`Catalog`](crate::Catalog). In its servers and hooks, `${TACKROOM_PROGRAM}` is the installing binary.
#[derive(Clone, Debug)]
pub struct Plugin(pub(crate) Package);

/// The [`Plugin`] in a folder of your crate, compiled into the binary: `embed!("$CARGO_MANIFEST_DIR/plugin")`.
///
/// A file is made executable if it starts with `#!`, is a native program, or is started by a hook or server. Cargo
/// notices a changed file by itself, but an added one only with `cargo::rerun-if-changed=plugin` in a build script.
#[macro_export]
macro_rules! embed {
    ($folder:tt) => {{
        use $crate::__private::include_dir;
        static FOLDER: include_dir::Dir<'static> = include_dir::include_dir!($folder);
        $crate::Plugin::embedded(&FOLDER, env!("CARGO_PKG_NAME"))
    }};
}

impl Plugin {
    /// The plugin in a folder. The folder may be deleted after the install.
    pub fn from_folder(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = std::path::absolute(&folder).map_err(|cause| Error::io(folder.as_ref(), &cause))?;
        let origin = Origin { place: Place::Folder(folder), subfolder: None, entry: None };
        let no_git = Git { path: Vec::new(), vars: Default::default(), progress: false };
        Ok(Self(source::open(&origin.into(), &no_git)?.plugin(None, &no_git)?.into()))
    }

    /// A plugin written in code. Finish it with `try_into()`.
    pub fn builder(name: &str) -> PluginBuilder {
        PluginBuilder::new(name)
    }

    /// Its name, from its manifest.
    pub fn name(&self) -> Result<String, Error> {
        self.0.name()
    }

    #[doc(hidden)]
    pub fn embedded(folder: &'static Dir<'static>, fallback_name: &str) -> Self {
        let (mut files, mut entries) = (Vec::new(), folder.entries().iter().collect::<Vec<_>>());
        while let Some(entry) = entries.pop() {
            match entry {
                DirEntry::Dir(inner) => entries.extend(inner.entries()),
                DirEntry::File(file) => files.push((file.path().to_string_lossy().replace('\\', "/"), file.contents())),
            }
        }
        Self(Package::new(tackroom_load::embedded_tree(files), fallback_name))
    }
}

impl TryFrom<PluginBuilder> for Plugin {
    type Error = Error;

    fn try_from(builder: PluginBuilder) -> Result<Self, Error> {
        Ok(Self(Package::new(builder.tree()?, "plugin")))
    }
}
