//! The loader's tests, as one binary.

mod addresses;
mod builder;
mod choice;
mod folders;
mod formats;
mod front_matter;
#[cfg(feature = "git")]
mod git;
mod hook_features;
mod layouts;
mod manifests;
#[cfg(all(feature = "git", unix))]
mod npm;
mod options;
mod pieces;
mod portable;
mod review;
mod rules;
mod sources;

use std::{fs, path::Path};

use tackroom_core::{
    Error,
    plugin::{Content, File, Part, Plugin, Process, Prompt, Server, Transport, Tree},
};
use tackroom_load::{Settings, load};

const MANIFEST: &str = ".claude-plugin/plugin.json";
const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
/// One sound piece, so that a plugin is not refused as empty.
const FILLER: (&str, &str) = ("commands/filler.md", "Say hello.");

type Files<'a> = &'a [(&'a str, &'a str)];

fn tree(files: Files<'_>) -> Tree {
    let file = |text: &str| File {
        content: Content::Bytes(text.as_bytes().to_vec().into()),
        size: text.len() as u64,
        executable: false,
    };
    files.iter().map(|(path, text)| ((*path).to_owned(), file(text))).collect()
}

fn settings() -> Settings {
    Settings { fallback_name: "demo".into(), ..Settings::default() }
}

fn try_plugin(files: Files<'_>) -> Result<Plugin, Error> {
    load(tree(files), &settings())
}

#[track_caller]
fn plugin(files: Files<'_>) -> Plugin {
    try_plugin(files).unwrap()
}

fn write(root: &Path, files: Files<'_>) {
    for (path, text) in files {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

fn names(prompts: &[Prompt]) -> Vec<&str> {
    prompts.iter().map(|prompt| prompt.name.as_str()).collect()
}

fn text(text: &str) -> Part {
    Part::Text(text.into())
}

#[track_caller]
fn process(server: &Server) -> &Process {
    match &server.transport {
        Transport::Stdio(process) => process,
        other => panic!("{other:?} is not a process"),
    }
}

/// Checks that the plugin has exactly one problem, of this weight and with this cause, and that it has a remedy.
#[track_caller]
fn assert_one_problem(plugin: &Plugin, fault: bool, cause: &str) {
    let [problem] = plugin.problems.as_slice() else { panic!("expected `{cause}`, got {:#?}", plugin.problems) };
    assert!(problem.message.contains(cause), "expected `{cause}`, got {problem:#?}");
    assert_eq!(problem.fault, fault, "{problem:#?}");
    assert!(!problem.fix.is_empty() && !problem.file.is_empty(), "{problem:#?}");
}

#[track_caller]
fn assert_says(error: &Error, words: &str) {
    assert!(error.to_string().contains(words), "expected `{words}` in: {error}");
}

/// A seeded generator, so that a failure repeats.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn text(&mut self, fragments: &[&str], most: usize) -> String {
        (0..self.below(most + 1)).map(|_| fragments[self.below(fragments.len())]).collect()
    }
}
