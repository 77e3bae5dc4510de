//! What the sample becomes in each harness, at each scope and on each platform.

use std::{collections::BTreeMap, fmt::Write, path::Path};

use tackroom::{
    Platform, State,
    registry::{Harness, PathScope},
};
use tackroom_tests::{read, sample_folder};

use crate::world::{SCOPES, World, each, harness};

/// A module this long is a bridge. Only its head depends on the plugin; the rest has tests of its own.
const BRIDGE_LINES: usize = 40;
const BRIDGE_HEAD: usize = 2;

/// Headings, with the text under each.
type Sections = BTreeMap<String, String>;

#[test]
fn snapshot_of_the_sample_in_each_harness() {
    if cfg!(windows) {
        return eprintln!("skipped: the snapshots spell scratch paths, and quote them, as Unix does");
    }
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    each(Harness::all().map(|harness| (harness.id().to_owned(), harness.id())), |id| {
        let text: String = SCOPES.into_iter().map(|scope| on_every_platform(id, scope)).collect();
        settings.bind(|| insta::assert_snapshot!(id, text));
    });
}

/// Linux in full, and the others by how they differ from it.
fn on_every_platform(id: &str, scope: PathScope) -> String {
    let linux = produced(id, scope, Platform::Linux);
    let mut text = format!("######## {scope}, linux\n");
    linux.iter().for_each(|(heading, body)| write!(text, "{heading}\n{body}").unwrap());
    for platform in [Platform::Darwin, Platform::Win32] {
        let other = produced(id, scope, platform);
        let verdict = if other == linux { "as linux" } else { "as linux, but for" };
        writeln!(text, "######## {scope}, {platform}: {verdict}").unwrap();
        for heading in linux.keys().filter(|heading| !other.contains_key(*heading)) {
            writeln!(text, "{heading} is not written").unwrap();
        }
        for (heading, body) in other.iter().filter(|(heading, body)| linux.get(*heading) != Some(body)) {
            write!(text, "{heading}\n{}", differing(linux.get(heading), body)).unwrap();
        }
    }
    text + "\n"
}

/// The lines of `new` that differ from those at the same place in `old`, or all of them where the two do not line up.
fn differing(old: Option<&String>, new: &str) -> String {
    let Some(old) = old.filter(|old| old.lines().count() == new.lines().count()) else { return new.to_owned() };
    let changed = old.lines().zip(new.lines()).enumerate().filter(|(_, (old, new))| old != new);
    changed.map(|(index, (_, line))| format!("line {}: {}\n", index + 1, line.trim_start())).collect()
}

fn produced(id: &str, scope: PathScope, platform: Platform) -> Sections {
    let world = World::on(platform, &[id], scope);
    let before = world.machine.files();
    let report = world.install();
    let result = harness(&report, id);

    let mut pieces = String::new();
    for line in result.reason.iter().chain(&result.notes) {
        writeln!(pieces, "{line}").unwrap();
    }
    for piece in &result.pieces {
        let name = piece.installed_as.as_ref().map_or(piece.name.clone(), |name| format!("{} as {name}", piece.name));
        let gate = piece.detail.iter().filter(|_| piece.state != State::Active);
        let detail: String = gate.chain(&piece.notes).flat_map(|remark| ["; ", remark]).collect();
        writeln!(pieces, "{} {name}: {}{detail}", piece.surface, piece.state.as_str()).unwrap();
    }

    let mut sections = Sections::from([("== report".to_owned(), pieces)]);
    for (name, bytes) in world.machine.files() {
        if !name.ends_with('/') && !name.starts_with("project/.tackroom/") && before.get(&name) != Some(&bytes) {
            let shown = name.strip_prefix("project/").map_or_else(|| name.replacen("home", "~", 1), str::to_owned);
            sections.insert(format!("==> {shown}"), abridged(&name, &String::from_utf8(bytes).unwrap()));
        }
    }
    let root = world.root().to_string_lossy().into_owned();
    for body in sections.values_mut() {
        for spelling in [root.clone(), root.replace('/', "\\\\"), root.replace('/', "\\")] {
            *body = body.replace(&spelling, "<scratch>");
        }
    }
    sections
}

fn abridged(name: &str, text: &str) -> String {
    if let Some(original) = original_of(&sample_folder(), text) {
        return format!("(the sample's {original})\n");
    }
    if (name.ends_with(".js") || name.ends_with(".ts")) && text.lines().count() > BRIDGE_LINES {
        return text.lines().take(BRIDGE_HEAD).flat_map(|line| [line, "\n"]).collect::<String>() + "(the bridge)\n";
    }
    if text.ends_with('\n') { text.to_owned() } else { format!("{text}\n(no line end)\n") }
}

/// The file below `folder` that holds exactly `text`.
fn original_of(folder: &Path, text: &str) -> Option<String> {
    folder.read_dir().unwrap().map(Result::unwrap).find_map(|entry| {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            original_of(&entry.path(), text).map(|inner| format!("{name}/{inner}"))
        } else {
            (read(entry.path()) == text).then_some(name)
        }
    })
}
