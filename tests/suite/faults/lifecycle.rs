//! F14 to F20: reinstall, update and uninstall. F17 is among the crashes.

use std::{fs, io};

use serde_json::{Value, json};
use tackroom::{ErrorKind, Plugin, State, Surface};
use tackroom_tests::{all_ids, assert_same_files, piece, read, write};

use crate::{
    configs::{at, holding, slot, steps},
    image::Image,
    setup::{At, BOTH, Setup, built, demo, draft, markdown, succeeded},
};

#[test]
fn a_moved_source_makes_no_duplicate_and_a_reinstall_writes_nothing() {
    for at in BOTH {
        let setup = Setup::with_all(at);
        let (first, moved) = (setup.source("first/demo", &draft("demo", 1)), setup.outside().join("demo"));
        setup.install(&Plugin::from_folder(&first).unwrap());
        let installed = setup.machine.files();
        fs::rename(first, &moved).unwrap();
        setup.install(&Plugin::from_folder(&moved).unwrap());
        assert_same_files(&installed, &setup.machine.files(), "a moved source");
        let no_writes = setup.tackroom.clone().before_each_write(|_| Err(io::ErrorKind::Other.into()));
        assert!(!succeeded(no_writes.install(&Plugin::from_folder(&moved).unwrap())).needs_restart());
    }
}

fn strip_unknown_keys(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(strip_unknown_keys),
        Value::Object(members) => {
            members.retain(|key, _| ["type", "command", "hooks", "matcher", "event"].contains(&key.as_str()));
            members.values_mut().for_each(strip_unknown_keys);
        }
        _ => {}
    }
}

#[test]
fn our_hooks_are_found_after_the_harness_has_stripped_and_reformatted_them() {
    for (config, entry) in holding("hooks") {
        let setup = config.setup();
        write(setup.path(&config.path), config.lived_in());
        setup.install(&demo(1));
        config.rewrite(&setup, |value| strip_unknown_keys(slot(value, &entry.key)));
        let theirs = at(&config.value(&setup), &entry.key)[0].clone();
        assert!(!setup.update(&demo(2)).has_drift(), "{}", config.name());
        let list = at(&config.value(&setup), &entry.key).to_string();
        assert_eq!(
            list.matches(&format!("demo {} PreToolUse", config.harness)).count(),
            1,
            "{}: {list}",
            config.name()
        );
        setup.uninstall("demo");
        assert_eq!(*at(&config.value(&setup), &entry.key), json!([theirs]), "{}", config.name());
        assert!(!read(setup.path(&config.path)).contains("demo"));
    }
}

#[test]
fn a_skill_is_where_a_harness_reads_it_once_or_the_duplicate_is_named() {
    for at in BOTH {
        let setup = Setup::with_all(at);
        let (report, host, scope) = (setup.install(&demo(1)), setup.machine.host(), setup.scope());
        let disk = tackroom::disk(&host);
        let cx = tackroom_core::Context::new(&host, &scope, &disk).for_plugin("demo", Some("1.0.0"), None);
        let mut checked = 0;
        for backend in tackroom_core::backends().iter().filter(|backend| !backend.info().named_only) {
            let Some(places) = backend.layout(&cx).ok().and_then(|layout| layout.skills) else { continue };
            let mut folders: Vec<_> = [&places.own].into_iter().chain(&places.also).map(|it| it.resolve(&cx)).collect();
            folders.sort();
            folders.dedup();
            let copies = folders.iter().filter(|folder| folder.join("review/SKILL.md").exists()).count();
            let named = piece(&report, backend.info().id, Surface::Skills, "review").duplicates.len();
            assert!(
                copies == 1 || (copies > 1 && (places.unique_names || named >= copies - 1)),
                "{}",
                backend.info().id
            );
            checked += 1;
        }
        assert!(checked > 10);
    }
}

#[test]
fn a_hook_is_not_put_where_a_second_harness_would_fire_it_again() {
    let setup = Setup::new(&["claude", "cursor", "copilot-cli", "vscode-copilot"], At::Project);
    setup.install(&demo(1));
    // Cursor and both Copilots also run the hooks in Claude Code's settings, and the Copilots share one folder.
    assert!(!read(setup.path(".claude/settings.json")).contains("PreToolUse"));
    assert_eq!(fs::read_dir(setup.path(".github/hooks")).unwrap().count(), 1);
    succeeded(tackroom_tests::tackroom(&setup.machine).install(&demo(1)));
    let report = setup.tackroom.status(Some("demo")).unwrap();
    assert_eq!(
        piece(&report, "cursor", Surface::Hooks, "PreToolUse").duplicates,
        [setup.machine.home().join(".cursor/hooks.json")]
    );
}

#[test]
fn nothing_is_left_even_with_the_source_and_the_harnesses_gone() {
    for at in BOTH {
        let setup = Setup::with_all(at);
        let before = Image::of(&setup).settled(&setup);
        setup.install(&Plugin::from_folder(setup.source("source", &draft("demo", 1))).unwrap());
        [setup.outside().join("source"), setup.machine.bin()].iter().for_each(|it| fs::remove_dir_all(it).unwrap());
        setup.uninstall("demo");
        let mut after = Image::of(&setup).settled(&setup);
        after.0.retain(|path, _| !path.ends_with(".local/share/tackroom"));
        after.assert_is(&before, "uninstalled");
    }
}

#[test]
fn the_users_hook_in_our_group_and_key_in_our_file_stay() {
    for (config, entry) in holding("hooks").into_iter().chain(holding("mcp")) {
        let setup = config.setup();
        setup.install(&demo(1));
        let is_group = entry.value["hooks"].is_array();
        config.rewrite(&setup, |value| {
            value["description"] = json!("mine");
            if is_group {
                slot(value, &entry.key)[0]["hooks"].as_array_mut().unwrap().push(entry.theirs()["hooks"][0].clone());
            }
        });
        setup.update(&demo(2));
        setup.uninstall("demo");
        let left = config.value(&setup);
        assert!(left["description"] == "mine" && !left.to_string().contains("demo"), "{}: {left}", config.name());
        assert!(!is_group || at(&left, &entry.key)[0]["hooks"] == entry.theirs()["hooks"], "{}: {left}", config.name());
    }
}

#[test]
fn only_recorded_things_go() {
    for at in BOTH {
        let setup = Setup::with_all(at);
        for folder in [".agents/skills", ".claude/skills", ".claude/skills/demo", ".kiro/skills"] {
            write(setup.path(folder).join("mine/SKILL.md"), markdown("mine", "Mine."));
        }
        let before = setup.machine.files();
        setup.install(&built(Plugin::builder("demo").stdio_server("db", "x", &[], &[])));
        let installed = Image::of(&setup);
        for name in ["", ".", "..", "../plugins", "demo/..", "*"] {
            let error = setup.forced().purge(true).uninstall(name).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::NotInstalled, "{name:?}");
        }
        Image::of(&setup).assert_is(&installed, "odd names");
        setup.uninstall("demo");
        assert_same_files(&before, &setup.machine.files(), "no skills");

        setup.install(&demo(1));
        let mut record = setup.record("demo");
        (record["claims"], record["owned"]["made"]) = (json!([]), json!({}));
        write(setup.record_path("demo"), record.to_string());
        let mut kept = setup.machine.files();
        kept.retain(|path, _| !path.contains(".tackroom") && !path.ends_with(".gitattributes"));
        setup.uninstall("demo");
        assert_same_files(&kept, &setup.machine.files(), "an empty record");
    }
}

#[test]
fn a_disabled_server_stays_disabled() {
    // Freebuff has no such switch, and rejects a file that has one. Claude Desktop cannot have version 2's remote server.
    let is_fit = |harness| !["freebuff", "claude-desktop"].contains(&harness);
    for (config, entry) in holding("mcp").into_iter().filter(|(config, _)| is_fit(config.harness)) {
        let setup = config.setup();
        setup.install(&demo(1));
        let switch = [&entry.key[..], &["enabled".to_owned()]].concat();
        let mut server = at(&config.value(&setup), &entry.key).clone();
        server["enabled"] = json!(false);
        if entry.key[0].ends_with("[]") {
            server["name"] = json!("db");
        }
        config.edit(&setup.path(&config.path), |document| document.set(&steps(&entry.key), &server));
        succeeded(setup.heal());
        assert_eq!(piece(&setup.update(&demo(2)), config.harness, Surface::Mcp, "db").state, State::Disabled);
        assert_eq!(*at(&config.value(&setup), &switch), false, "{}", config.name());
    }
}

#[test]
fn a_harness_left_out_and_an_edited_skill_stay_so() {
    for at in BOTH {
        let setup = Setup::with_all(at);
        let others = setup.tackroom.clone().harnesses(all_ids().into_iter().filter(|id| *id != "kiro")).unwrap();
        let report = succeeded(others.install(&demo(1)));
        let skills =
            report.plugins[0].harnesses.iter().flat_map(|harness| harness.pieces.iter().map(move |it| (harness, it)));
        let skills = skills.filter(|(_, it)| it.surface == Surface::Skills);
        let skills: Vec<_> =
            skills.filter_map(|(harness, it)| Some((&harness.id, it.path.as_ref()?.join("SKILL.md")))).collect();
        let edited = markdown("review", "Edited.");
        skills.iter().for_each(|(_, file)| write(file, &edited));
        let plain = tackroom_tests::tackroom(&setup.machine).scope(setup.scope());
        succeeded(if at == At::User { plain.heal() } else { plain.install_recorded() });
        for report in [succeeded(plain.update_to(&demo(2))), setup.uninstall("demo")] {
            assert!(!setup.path(".kiro/hooks").exists());
            for (harness, file) in &skills {
                assert_eq!(piece(&report, harness, Surface::Skills, "review").state, State::Edited, "{harness}");
                assert_eq!(read(file), edited);
            }
        }
    }
}
