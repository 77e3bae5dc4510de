//! Any sequence of installs, updates and uninstalls of several plugins keeps the user's edits, and ends with nothing
//! of ours but the pieces that the user edited. On the way, overrides come and go, a harness's folder goes and returns,
//! and the home moves. Each dry run equals its real run, and no byte that the user wrote leaves the machine.
//!
//! Each edit is also made on a twin machine that never sees tackroom. `TACKROOM_SEEDS=500` tries more sequences.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
};

use serde_json::{Value, json};
use tackroom::{Host, Report, Runner, Scope, Surface, Tackroom};
use tackroom_core::{Context, EmptyView, backend};
use tackroom_tests::{all_ids, assert_same_files, read, sample_folder, write};

use crate::{
    configs::{CONFIGS, Config, steps},
    image::{Image, Node},
    setup::{At, Setup, built, draft, markdown},
};

const PLUGINS: &[&str] = &["demo", "other", "third"];
const STEPS: usize = 18;

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.below(from.len())]
    }
}

type Operation<'a> = &'a dyn Fn(Tackroom) -> Result<Report, tackroom::Error>;

struct World {
    dice: Dice,
    setup: Setup,
    twin: Setup,
    harnesses: Vec<&'static str>,
    configs: Vec<&'static Config>,
    /// Shared files that the user has changed since the start. Their layout may differ from the twin's.
    changed: BTreeSet<&'static str>,
    /// Our files that the user has edited, with their plugin and text.
    edited: BTreeMap<PathBuf, (&'static str, String)>,
    /// The user's additions: a file, and a word that must stay in it.
    words: Vec<(PathBuf, String)>,
    /// The text of edited files that `--force` has reset. It must still be somewhere.
    reset: Vec<String>,
    /// The machine as commands see it now.
    host: Host,
    story: String,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut dice = Dice(seed);
        let at = dice.pick(&[At::User, At::Project]);
        let harnesses: BTreeSet<_> = (0..4).map(|_| dice.pick(&all_ids())).collect();
        let harnesses: Vec<_> = harnesses.into_iter().collect();
        let (setup, twin) = (Setup::new(&harnesses, at), Setup::new(&harnesses, at));
        let configs: Vec<_> = CONFIGS.iter().filter(|it| it.at == at && harnesses.contains(&it.harness)).collect();
        for config in &configs {
            let mut value = config.lived_in_value();
            for entry in config.entries.iter().filter(|entry| !entry.is_element && !entry.surface.is_empty()) {
                *crate::configs::slot(&mut value, &entry.key) = entry.theirs();
            }
            let text = match dice.below(6) {
                0 => config.lived_in(),
                1 => config.lived_in().trim_end().replace('\n', "\r\n"),
                2 if config.format.is_some() => config.render(&value),
                3 => config.tolerance().map_or("", |_| "{}").to_owned(),
                _ => continue,
            };
            [&setup, &twin].iter().for_each(|it| write(it.path(&config.path), &text));
        }
        let (changed, edited, words, reset) = Default::default();
        let host = setup.machine.host();
        let story = format!("seed {seed}: {harnesses:?} at {at:?} scope");
        Self { dice, setup, twin, harnesses, configs, changed, edited, words, reset, host, story }
    }

    fn tackroom(&self) -> Tackroom {
        let runner = Runner::at(sample_folder().join("instructions.md")).named("tackroom");
        Tackroom::on(self.host.clone(), runner).unwrap().scope(self.setup.scope()).harnesses(&self.harnesses).unwrap()
    }

    fn step(&mut self, number: usize) {
        let (name, version) = (self.dice.pick(PLUGINS), self.dice.pick(&[1, 2]));
        let is_recorded = self.setup.record_path(name).exists();
        let is_installed = is_recorded && self.setup.record(name)["journal"]["phase"].is_null();
        // Two of the plugins want the very same server.
        let plugin = built(draft(name, version).stdio_server("common", "common", &[&name[..1].replace('t', "o")], &[]));
        let (harness, surface) = (self.dice.pick(&self.harnesses), self.dice.pick(Surface::ALL));
        let one = |all: Tackroom| all.harnesses([harness]).unwrap();
        let is_user = self.setup.at == At::User;

        match self.dice.below(19) {
            0 if is_installed => self.run(format!("uninstall {name} from {harness}"), &|it| one(it).uninstall(name)),
            1 if is_installed => {
                self.run(format!("uninstall {surface} of {name}"), &|it| it.only([surface]).uninstall(name))
            }
            2 | 3 if is_recorded => self.run(format!("uninstall {name}"), &|it| it.uninstall(name)),
            4 | 5 if is_installed => self.run(format!("update {name} to {version}"), &|it| it.update_to(&plugin)),
            6 | 7 if is_installed => self.edit_a_piece(name, number),
            8..=10 if !self.configs.is_empty() => self.edit_a_config(number),
            11 => self.run(format!("install {name} {version} in {harness}"), &|it| one(it).install(&plugin)),
            12 => self.force(name, None, &|it| it.install(&plugin)),
            13 => self.force(name, Some(harness), &|it| one(it).install(&plugin)),
            14 if is_user => self.toggle_an_override(harness),
            15 if is_user => self.take_a_folder_away(harness),
            16 if is_user => self.move_the_home(),
            _ => self.run(format!("install {name} {version}"), &|it| it.install(&plugin)),
        }
        self.assert_edits_stay();
    }

    fn run(&mut self, what: String, operation: Operation<'_>) {
        self.story += &format!("\n{what}");
        let attempt = |tackroom| operation(tackroom).unwrap_or_else(|error| panic!("{}\n{error}", self.story));

        let foretold = attempt(self.tackroom().dry_run(true));
        let report = attempt(self.tackroom());
        assert!(!report.has_failures(), "{}\n{report}", self.story);
        assert_eq!(without_diffs(foretold), without_diffs(report), "{}\nthe dry run differs", self.story);
    }

    /// An edit may be reset only if it is in this plugin, and in a file that this harness has.
    fn force(&mut self, name: &'static str, harness: Option<&str>, operation: Operation<'_>) {
        let mut reached = BTreeSet::new();
        if self.setup.record_path(name).exists() {
            for claim in self.setup.record(name)["claims"].as_array().unwrap() {
                let mut owners = claim["owners"].as_array().unwrap().iter().map(|owner| owner.as_str().unwrap());
                if harness.is_none_or(|id| owners.any(|owner| owner.split('@').next() == Some(id))) {
                    reached.insert(self.setup.path(claim["path"].as_str().unwrap()));
                }
            }
        }

        self.run(format!("force {name} in {harness:?}"), &|it| operation(it.force(true)));
        for path in reached {
            if self.edited.get(&path).is_some_and(|(_, text)| fs::read_to_string(&path).ok().as_ref() != Some(text)) {
                self.reset.extend(self.edited.remove(&path).map(|(_, text)| text));
            }
        }
    }

    fn toggle_an_override(&mut self, harness: &str) {
        let mut overrides = backend(harness).unwrap().info().roots.iter().flat_map(|root| root.moved_by);
        // An XDG variable would move more than this harness.
        let Some(variable) = overrides.find(|it| it.by.is_none() && it.then.is_empty() && !it.name.starts_with("XDG"))
        else {
            return;
        };

        if self.host.vars.remove(variable.name).is_none() {
            let profile = self.setup.path(&format!("profile-{harness}"));
            self.host.vars.insert(variable.name.to_owned(), profile.to_str().unwrap().to_owned());
        }
        self.run(format!("toggle {}, and heal", variable.name), &|it| it.heal());
    }

    fn take_a_folder_away(&mut self, harness: &str) {
        let info = backend(harness).unwrap().info();
        let cx = Context::new(&self.host, &Scope::User, &EmptyView);
        let mut paths: Vec<_> = info.roots.iter().map(|root| root.at("").resolve(&cx)).collect();
        paths.extend(info.binaries.iter().map(|binary| self.setup.machine.bin().join(binary)));
        paths.retain(|path| path.starts_with(self.setup.outside()) && !self.setup.store().starts_with(path));

        let mut moved = Vec::new();
        for (number, path) in paths.into_iter().enumerate() {
            let away = self.setup.outside().join(format!("away-{number}"));
            if fs::rename(&path, &away).is_ok() {
                moved.push((away, path));
            }
        }
        // Where another harness needs the folder, a heal makes it anew, and the user would have to merge the two.
        let heal = self.tackroom().dry_run(true).heal().unwrap();
        if heal.plugins.iter().all(|plugin| plugin.changes.is_empty()) {
            self.run(format!("heal while {harness} is away"), &|it| it.heal());
        }
        for (away, path) in moved.into_iter().rev() {
            fs::rename(away, path).unwrap();
        }
    }

    fn move_the_home(&mut self) {
        let (first, second) = (self.setup.machine.home(), self.setup.outside().join("moved"));
        for (from, to) in [(&first, &second), (&second, &first)] {
            fs::rename(from, to).unwrap();
            self.host.home.clone_from(to);
            for value in self.host.vars.values_mut() {
                *value = value.replace(from.to_str().unwrap(), to.to_str().unwrap());
            }
            self.run(format!("move the home to {}, and heal", to.display()), &|it| it.heal());
            assert!(!from.exists(), "{}\nthe old home was written to", self.story);
        }
    }

    fn edit_a_config(&mut self, number: usize) {
        let (config, word, choice) = (self.dice.pick(&self.configs), format!("mine{number}x"), self.dice.below(4));
        self.story += &format!("\nadd {word} to {} ({choice})", config.path);
        for path in [&self.setup, &self.twin].map(|it| it.path(&config.path)) {
            let entry = config.entries.get(choice).filter(|entry| matches!(entry.surface.as_str(), "mcp" | "hooks"));
            match (config.format, entry) {
                (None, _) => {
                    let text = fs::read_to_string(&path).unwrap_or_default();
                    write(path, if choice == 0 { format!("{word}\n{text}") } else { format!("{text}\n{word}\n") });
                }
                (_, None) if !config.takes_any_key() => return,
                (_, None) => config.edit(&path, |document| document.set(&[word.as_str().into()], &json!(true))),
                (_, Some(entry)) => {
                    let mut value: Value = entry.theirs().to_string().replace("mine", &word).parse().unwrap();
                    if entry.key[0].ends_with("[]") {
                        value["name"] = json!(word);
                    }
                    config.edit(&path, |document| match entry.is_element {
                        true => document.push(&steps(&entry.key), &value),
                        false => document.set(&steps(&entry.beside(&word)), &value),
                    });
                }
            }
        }
        if choice == 3 && config.format.is_some() {
            config.rewrite(&self.setup, |_| ());
        }
        self.changed.insert(&config.path);
        self.words.push((self.setup.path(&config.path), word));
    }

    fn edit_a_piece(&mut self, plugin: &'static str, number: usize) {
        let record = self.setup.record(plugin);
        let claims = record["claims"].as_array().unwrap().iter();
        let files = claims.filter(|claim| claim["holds"]["file"].is_string() && claim["surface"].is_string());
        let files: Vec<_> = files.map(|claim| claim["path"].as_str().unwrap()).collect();
        if files.is_empty() {
            return;
        }
        let path = self.setup.path(self.dice.pick(&files));
        self.story += &format!("\nedit {}", path.display());
        if self.dice.below(2) == 0 {
            let text = format!("{}\n{}", read(&path), " ".repeat(number + 1));
            write(&path, &text);
            self.edited.insert(path, (plugin, text));
        } else {
            let (beside, word) = (path.with_file_name(format!("mine{number}.txt")), format!("mine{number}"));
            write(self.twin.root().join(beside.strip_prefix(self.setup.root()).unwrap()), markdown(&word, ""));
            write(&beside, markdown(&word, ""));
            self.words.push((beside, word));
        }
    }

    fn assert_edits_stay(&self) {
        let text = |path| fs::read_to_string(path).unwrap_or_default();
        for (path, word) in &self.words {
            assert!(text(path).contains(word), "{}\n{} lost {word}", self.story, path.display());
        }
        for (path, (_, edited)) in &self.edited {
            assert_eq!(text(path), *edited, "{}\n{} lost its edit", self.story, path.display());
        }
        if !self.reset.is_empty() {
            let image = Image::of(&self.setup);
            for edited in &self.reset {
                let is_kept =
                    image.0.values().any(|node| matches!(node, Node::File(bytes, _) if bytes == edited.as_bytes()));
                assert!(is_kept, "{}\nan edit that was reset is nowhere", self.story);
            }
        }
    }

    fn finish(mut self) {
        for name in PLUGINS {
            if self.setup.record_path(name).exists() {
                self.run(format!("uninstall {name} at last"), &|it| it.uninstall(name));
            }
        }
        self.assert_edits_stay();
        for name in PLUGINS.iter().filter(|name| self.setup.record_path(name).exists()).collect::<Vec<_>>() {
            let has_edits = self.edited.values().any(|(plugin, _)| plugin == name);
            assert!(has_edits || self.story.contains(&format!("force {name}")), "{}\n{name} remains", self.story);
            self.force(name, None, &|it| it.uninstall(name));
        }
        self.assert_edits_stay();
        let [mut found, mut expected] = [&self.setup, &self.twin].map(|it| it.machine.files());
        let root = if self.setup.at == At::User { "home" } else { "project" };
        for config in self.configs.iter().filter(|config| self.changed.contains(config.path.as_str())) {
            for (files, setup) in [(&mut found, &self.setup), (&mut expected, &self.twin)] {
                files.insert(format!("{root}/{}", config.path), meaning(config, setup).into_bytes());
            }
        }
        assert_same_files(&expected, &found, &self.story);
    }
}

fn without_diffs(mut report: Report) -> Value {
    for change in report.plugins.iter_mut().flat_map(|plugin| &mut plugin.changes) {
        change.diff = None;
    }
    serde_json::to_value(report.plugins).unwrap()
}

/// A shared file without its layout, and without the keys that the user's own entries may have come to need.
fn meaning(config: &Config, setup: &Setup) -> String {
    if config.format.is_none() {
        return read(setup.path(&config.path)).split_whitespace().collect::<Vec<_>>().join(" ");
    }
    let mut value = config.value(setup);
    value.as_object_mut().unwrap().retain(|key, _| !config.seeds.contains(key));
    value.sort_all_objects();
    value.to_string()
}

fn try_seeds(parity: u64) {
    let count = std::env::var("TACKROOM_SEEDS").map_or(24, |count| count.parse().unwrap());
    for seed in (0..count).filter(|seed| seed % 2 == parity) {
        let mut world = World::new(seed);
        (0..STEPS).for_each(|number| world.step(number));
        world.finish();
    }
}

#[test]
fn any_sequence_keeps_the_users_edits_and_leaves_nothing_of_ours_even_seeds() {
    try_seeds(0);
}

#[test]
fn any_sequence_keeps_the_users_edits_and_leaves_nothing_of_ours_odd_seeds() {
    try_seeds(1);
}
