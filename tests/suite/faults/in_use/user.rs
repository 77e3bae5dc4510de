//! A user at a scratch machine, who types commands.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::Output,
};

use serde_json::Value;
use tackroom::{PluginBuilder, testing::Machine};
use tackroom_tests::{copy_folder, read, sample_folder, write};

use crate::{
    image::{Image, Node},
    setup::{At, PROGRAM, Setup},
};

pub struct User {
    pub setup: Setup,
    /// Added to the environment of each command.
    pub vars: BTreeMap<&'static str, PathBuf>,
}

impl User {
    pub fn with(harnesses: &[&str]) -> Self {
        Self::at(At::User, harnesses)
    }

    pub fn at(at: At, harnesses: &[&str]) -> Self {
        Self { setup: Setup::new(harnesses, at), vars: BTreeMap::new() }
    }

    pub fn machine(&self) -> &Machine {
        &self.setup.machine
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.setup.path(relative)
    }

    pub fn outside(&self, relative: &str) -> PathBuf {
        self.setup.outside().join(relative)
    }

    /// A copy of the sample that can be changed.
    pub fn sample(&self) -> String {
        copy_folder(&sample_folder(), &self.outside("field-notes"));
        self.outside("field-notes").to_str().unwrap().to_owned()
    }

    pub fn source(&self, folder: &str, plugin: PluginBuilder) -> String {
        self.setup.source(folder, &plugin)
    }

    /// Runs the words as they are, with no flag for the scope.
    pub fn type_in(&self, words: &[&str]) -> Output {
        self.machine().command(PROGRAM).envs(&self.vars).args(words).output().unwrap()
    }

    pub fn run(&self, words: &[&str]) -> Output {
        self.setup.command(words).envs(&self.vars).output().unwrap()
    }

    #[track_caller]
    pub fn ok(&self, words: &[&str]) -> String {
        let output = self.run(words);
        assert!(output.status.success(), "{words:?} failed:\n{}", said(&output));
        said(&output)
    }

    #[track_caller]
    pub fn fails(&self, words: &[&str]) -> String {
        let output = self.run(words);
        assert!(!output.status.success(), "{words:?} passed:\n{}", said(&output));
        said(&output)
    }

    #[track_caller]
    pub fn json(&self, words: &[&str]) -> Value {
        let output = self.run(&[words, &["--json"]].concat());
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{words:?}:\n{}", said(&output)))
    }

    /// The first plugin of a report.
    #[track_caller]
    pub fn report(&self, words: &[&str]) -> Value {
        self.json(words)["plugins"][0].take()
    }

    /// The files of the home and the project that have this text, tackroom's own among them.
    pub fn files_with(&self, text: &str) -> Vec<PathBuf> {
        let has_it = |node: &Node| matches!(node, Node::File(bytes, _) if str::from_utf8(bytes).is_ok_and(|it| it.contains(text)));
        Image::of(&self.setup).0.into_iter().filter(|(_, node)| has_it(node)).map(|(path, _)| path).collect()
    }
}

pub fn said(output: &Output) -> String {
    format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr))
}

#[track_caller]
pub fn piece<'r>(plugin: &'r Value, harness: &str, surface: &str, name: &str) -> &'r Value {
    let harness = plugin["harnesses"].as_array().unwrap().iter().find(|it| it["id"] == harness);
    let mut pieces = harness.into_iter().flat_map(|harness| harness["pieces"].as_array().unwrap());
    pieces
        .find(|it| it["surface"] == surface && it["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {plugin:#}"))
}

#[track_caller]
pub fn replace(path: impl AsRef<Path>, from: &str, to: &str) {
    let text = read(&path);
    assert!(text.contains(from), "{} has no {from:?}", path.as_ref().display());
    write(path, text.replace(from, to));
}

pub fn append(path: impl AsRef<Path>, text: &str) {
    write(&path, read(&path) + text);
}

pub fn edit_json(path: impl AsRef<Path>, change: impl FnOnce(&mut Value)) {
    let mut value: Value = read(&path).parse().unwrap();
    change(&mut value);
    write(path, format!("{value:#}\n"));
}
