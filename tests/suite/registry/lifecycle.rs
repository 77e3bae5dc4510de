//! Install, dry run, update and uninstall, in every harness at each scope that it serves.

use std::{collections::BTreeSet, fs, path::Path};

use tackroom::{
    Outcome, Platform, Plugin, Report, State,
    registry::{Harness, PathScope},
};
use tackroom_tests::{all_ids, assert_same_files, copy_folder, read, sample, sample_folder, write};

use crate::world::{
    SAMPLE, SCOPES, World, each, each_harness, harness, holding, scope_named, serves, states, succeeded, written,
};

#[test]
fn the_registered_ids_are_the_folders_of_the_harness_crates() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("crates").join("harnesses");
    let folders = fs::read_dir(crates).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    let folders: BTreeSet<_> = folders.map(|entry| entry.file_name().into_string().unwrap()).collect();
    assert_eq!(Vec::from_iter(Harness::all().map(Harness::id)), Vec::from_iter(&folders));
}

#[test]
fn every_piece_is_on_disk_or_has_a_reason() {
    each_harness(|id, world| {
        let report = world.install();
        assert_eq!(harness(&report, id).outcome, Outcome::Changed);
        let pieces = &harness(&report, id).pieces;
        assert_eq!(pieces.len(), 10, "the sample has ten pieces:\n{report}");
        for piece in pieces {
            match piece.state {
                State::Unsupported => assert!(piece.detail.is_some(), "{piece:?}"),
                State::Active => assert!(piece.path.as_ref().is_some_and(|path| path.exists()), "{piece:?}"),
                State::Gated | State::Unknown => assert!(piece.detail.is_some() && piece.fix.is_some(), "{piece:?}"),
                _ => panic!("nothing on a fresh machine explains {piece:?}"),
            }
        }
        assert_eq!(states(&world.status(), id), states(&report, id));
    });
}

#[test]
fn a_second_install_and_the_reading_commands_write_nothing() {
    each_harness(|id, world| {
        world.install();
        let again = world.without_a_write("a second install", |tackroom| tackroom.install(&sample()).unwrap());
        assert_eq!(harness(&again, id).outcome, Outcome::Unchanged);
        assert!(!world.without_a_write("status", |tackroom| tackroom.status(None).unwrap()).has_drift());
        world.without_a_write("doctor", |tackroom| tackroom.doctor(None).unwrap());
        world.without_a_write("an update", |tackroom| succeeded(tackroom.update_to(&sample()).unwrap()));
    });
}

#[test]
fn a_dry_run_writes_nothing_and_foretells_the_real_run() {
    let changes = |report: &Report| -> Vec<_> {
        report.plugins[0].changes.iter().map(|change| (change.path.clone(), change.action)).collect()
    };
    each_harness(|id, world| {
        let dry = world.without_a_write("a dry run", |tackroom| tackroom.plan(&sample()).unwrap());
        let real = world.install();
        assert_eq!((changes(&dry), states(&dry, id)), (changes(&real), states(&real, id)));
        assert!(!changes(&dry).is_empty());
        for change in &dry.plugins[0].changes {
            let diff = change.diff.as_deref().unwrap_or_else(|| panic!("{change:?} has no diff"));
            let body = diff.lines().skip_while(|line| !line.starts_with("@@")).skip(1);
            let foretold: Vec<_> = body.filter_map(|line| line.strip_prefix(['+', ' '])).collect();
            assert_eq!(foretold, read(&change.path).lines().collect::<Vec<_>>(), "{}", change.path.display());
        }

        let dry = world.without_a_write("a dry run", |tackroom| tackroom.dry_run(true).uninstall(SAMPLE).unwrap());
        assert_eq!(changes(&dry), changes(&world.uninstall()));
    });
}

#[test]
fn uninstall_gives_back_the_first_tree() {
    each_harness(|id, world| {
        let first = world.machine.files();
        world.install();
        assert_ne!(world.machine.files(), first);
        assert_eq!(harness(&world.uninstall(), id).outcome, Outcome::Changed);
        assert_same_files(&first, &world.machine.files(), "after uninstall");
    });
}

/// Renames a server, a skill and a subagent, and drops a command, a server and a hook.
fn make_second_version(source: &Path) {
    let rename = |from: &str, to: &str| fs::rename(source.join(from), source.join(to)).unwrap();
    let replace = |file: &str, old, new| write(source.join(file), read(source.join(file)).replace(old, new));
    rename("skills/note-style", "skills/wording");
    replace("skills/wording/SKILL.md", "note-style", "wording");
    rename("agents/note-checker.md", "agents/auditor.md");
    replace("agents/auditor.md", "note-checker", "auditor");
    fs::remove_file(source.join("commands/recap.md")).unwrap();
    write(source.join(".mcp.json"), r#"{"mcpServers": {"notebook": {"command": "notebook"}}}"#);
    write(
        source.join("hooks/hooks.json"),
        r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "guard"}]}]}}"#,
    );
    replace("instructions.md", "a dated note", "a note");
    replace(".claude-plugin/plugin.json", "0.1.0", "0.2.0");
}

#[test]
fn an_update_leaves_what_a_fresh_install_of_the_new_version_would() {
    let outside_our_folder = |world: &World| {
        let mut files = world.machine.files();
        files.retain(|name, _| !name.starts_with("project/.tackroom/"));
        // A config keeps the order in which its entries came.
        for (name, bytes) in files.iter_mut().filter(|(name, _)| is_config(Path::new(name))) {
            *bytes = tackroom_core::digest::sorted_json(&world.value(&world.root().join(name))).into_bytes();
        }
        files
    };
    each_harness(|id, world| {
        let (first, source) = (world.machine.files(), world.path("@/source"));
        copy_folder(&sample_folder(), &source);
        world.install_plugin(&Plugin::from_folder(&source).unwrap());
        make_second_version(&source);

        let report = succeeded(world.tackroom().update_to(&Plugin::from_folder(&source).unwrap()).unwrap());
        assert_eq!(harness(&report, id).outcome, Outcome::Changed);
        let updated = outside_our_folder(world);
        let old = ["note-style", "note-checker", "recap"];
        let stale: Vec<_> = updated.keys().filter(|name| old.iter().any(|old| name.contains(old))).collect();
        assert!(stale.is_empty(), "{stale:?}");

        world.uninstall();
        assert_same_files(&first, &world.machine.files(), "after uninstall");
        world.install_plugin(&Plugin::from_folder(&source).unwrap());
        assert_same_files(&outside_our_folder(world), &updated, "a fresh install against the update");
    });
}

pub fn is_config(path: &Path) -> bool {
    path.extension().is_some_and(|suffix| ["json", "jsonc", "toml", "yaml"].iter().any(|known| suffix == *known))
}

#[test]
fn an_undetected_harness_is_a_clean_skip() {
    let cases = all_ids().into_iter().flat_map(|id| SCOPES.map(|scope| (format!("{id} at {scope}"), (id, scope))));
    each(cases, |(id, scope)| {
        let world = World::new(&[], scope);
        let first = world.machine.files();
        let report = succeeded(world.tackroom().harnesses([id]).unwrap().install(&sample()).unwrap());
        let skipped = harness(&report, id);
        assert_eq!((skipped.outcome, skipped.reason.as_deref()), (Outcome::Skipped, Some("not detected")));
        assert!(skipped.pieces.is_empty() && !skipped.looked_for.is_empty(), "{skipped:?}");
        assert_same_files(&first, &world.machine.files(), "after a skip");
    });
}

#[test]
fn what_we_create_is_no_sign_of_any_harness() {
    each_harness(|id, like| {
        let world = World::new(&[], scope_named(like.scope.as_str()));
        let insisting = world.tackroom().harnesses([id]).unwrap().include_absent(true);
        assert_eq!(harness(&insisting.install(&sample()).unwrap(), id).outcome, Outcome::Changed);

        let disk = tackroom::disk(&world.host);
        let signs: Vec<_> = Harness::all().filter_map(|other| other.detect_installed(&world.host, &disk)).collect();
        assert!(signs.is_empty(), "{signs:?}");
    });
}

#[test]
fn every_written_path_lies_under_an_entry_of_the_registry() {
    each_harness(|id, world| {
        let report = world.install();
        let paths = Harness::get(id).unwrap().resolve_here(&world.host, &tackroom::disk(&world.host));
        let entries = paths.iter().flat_map(|(_, entries)| entries);
        let entries: Vec<_> =
            entries.map(|entry| world.machine.project().join(entry.path.replace("<plugin>", SAMPLE))).collect();

        let own_folder = tackroom::__private::own_folder(&world.host);
        let own_folders = [world.path(".tackroom"), world.path(".gitattributes"), own_folder];
        let changed = report.plugins[0].changes.iter().map(|change| change.path.as_path());
        for path in changed.chain(written(&report, id).map(|(_, path)| path)) {
            let is_listed = entries.iter().any(|entry| path.starts_with(entry));
            assert!(
                is_listed || own_folders.iter().any(|own| path.starts_with(own)),
                "no entry covers {}",
                path.display()
            );
        }
    });
}

#[test]
fn a_project_holds_no_path_of_the_machine_and_is_the_same_on_every_platform() {
    let served = Harness::all().filter(|harness| serves(*harness, PathScope::Project)).map(Harness::id);
    let alone = served.map(|id| (id.to_owned(), vec![id]));
    each(alone.chain([("all together".to_owned(), all_ids())]), |ids| {
        let [linux, darwin, win32] = [Platform::Linux, Platform::Darwin, Platform::Win32].map(|platform| {
            let world = World::on(platform, &ids, PathScope::Project);
            let first = world.machine.files();
            world.install();
            let (project, home) = world.machine.files().into_iter().partition(|(name, _)| name.starts_with("project/"));
            let first_home = first.into_iter().filter(|(name, _)| name.starts_with("home/")).collect();
            assert_same_files(&first_home, &home, "the home after an install in a project");

            let scratch = world.root().file_name().unwrap().to_string_lossy().into_owned();
            for (name, bytes) in &project {
                let text = String::from_utf8_lossy(bytes);
                let names_source = text.contains(&*sample_folder().to_string_lossy());
                assert!(!text.contains(&scratch) && !names_source, "{name} holds a path of this machine:\n{text}");
            }
            project
        });
        assert_same_files(&linux, &darwin, "linux against darwin");
        assert_same_files(&linux, &win32, "linux against win32");
    });
}

#[test]
fn a_secret_stays_a_reference() {
    for scope in SCOPES {
        let mut world = World::with_all(scope);
        world.host = world.host.with_var("NOTES_TOKEN", "made-up-secret");
        let report = world.install();
        let files = world.machine.files();
        assert!(!holding(&files, "NOTES_TOKEN").is_empty());
        assert_eq!(holding(&files, "made-up-secret"), [""; 0]);
        assert!(!format!("{report}{report:?}").contains("made-up-secret"));
    }
}
