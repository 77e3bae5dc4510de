//! F1 to F13: damage to what the user had, and config that the harness then refuses.

use std::{
    fs,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use tackroom::{Outcome, Plugin, State, Surface};
use tackroom_edit::Format;
use tackroom_tests::{assert_same_files, piece, read, write};

use crate::{
    configs::{CONFIGS, at, holding, one_of_each_kind, slot, steps},
    image::Image,
    odd_files::{assert_landed, refusal, round_trip},
    setup::{At, BOTH, Setup, built, demo, draft, failure, link, markdown, mode, set_mode, succeeded},
};

#[test]
fn the_users_settings_and_hooks_stay_and_ours_come_after() {
    for config in CONFIGS.iter() {
        let installed = round_trip(config, &config.lived_in());
        for entry in config.entries.iter().filter(|entry| entry.surface == "hooks") {
            assert_eq!(at(&config.parse(installed.as_bytes()), &entry.key)[0], entry.theirs(), "{}", config.name());
        }
    }
}

#[test]
fn an_unreadable_config_is_not_taken_as_empty() {
    for config in CONFIGS.iter().filter(|config| config.format.is_some()) {
        let mut wrong_type = json!({});
        let entry = &config.entries[0];
        let container = &entry.key[..entry.key.len() - usize::from(!entry.is_element)];
        *slot(&mut wrong_type, container) = json!("x");
        let wrong_type = wrong_type.is_object().then(|| config.render(&wrong_type));
        for text in ["{\"a\":1,,}", "[]"].into_iter().chain(wrong_type.as_deref()) {
            refusal(config, text.as_bytes());
        }
    }
}

#[test]
fn the_other_harnesses_go_ahead_and_the_exit_status_is_not_0() {
    let setup = Setup::new(&["codex", "cursor"], At::User);
    write(setup.path(".cursor/mcp.json"), "{\"a\":1,,}");
    let output = setup.command(&["install", &setup.source("source", &draft("demo", 1))]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains(".cursor/mcp.json: line 1"));
    assert!(read(setup.path(".codex/config.toml")).contains("db-server"));
}

#[test]
fn comments_and_layout_stay() {
    for config in CONFIGS.iter() {
        let text = match config.format {
            Some(Format::Json(takes)) => {
                let (comment, comma) =
                    (if takes.comments { "// mine" } else { "" }, if takes.trailing_commas { "," } else { "" });
                let number = if config.takes_any_key() { ", \"n\":1.0" } else { "" };
                format!("{{ {comment}\n\"description\":\"http://h/*x*/\"{number}{comma} }}")
            }
            Some(_) => config.lived_in().lines().map(|line| format!("# why\n{line}\n")).collect(),
            None => continue,
        };
        round_trip(config, &text);
    }
}

#[test]
fn a_taken_slot_is_kept_or_with_force_given_back() {
    for (config, entry) in holding("status-line") {
        let (setup, mut value) = (config.setup(), config.lived_in_value());
        let path = setup.path(&config.path);
        *slot(&mut value, &entry.key) = entry.theirs();
        write(&path, config.render(&value));
        let before = setup.machine.files();
        let report = setup.install(&demo(1));
        assert_eq!(piece(&report, config.harness, Surface::StatusLine, "demo").state, State::Conflict);
        assert_eq!(*at(&config.value(&setup), &entry.key), entry.theirs());

        succeeded(setup.forced().install(&demo(1)));
        assert!(at(&config.value(&setup), &entry.key).to_string().contains("demo"), "{}", config.name());
        setup.update(&demo(2));
        setup.uninstall("demo");
        assert_same_files(&before, &setup.machine.files(), &config.name());

        succeeded(setup.forced().install(&demo(1)));
        let newer: Value = entry.theirs().to_string().replace("mine", "newer").parse().unwrap();
        config.edit(&path, |document| document.set(&steps(&entry.key), &newer));
        setup.uninstall("demo");
        assert_eq!(*at(&config.value(&setup), &entry.key), newer, "{}", config.name());
    }
}

#[test]
fn a_block_without_its_end_is_refused_and_a_whole_one_changes_only_inside() {
    for config in CONFIGS.iter().filter(|config| config.format.is_none()) {
        let message = refusal(config, b"Mine.\n<!-- tackroom:begin demo -->\nMore of mine.\n");
        assert!(message.contains("line 2") && message.contains("no end marker"), "{message}");
        let setup = config.setup();
        let path = setup.path(&config.path);
        write(&path, "Above.\n");
        setup.install(&demo(1));
        let text = read(&path) + "Below.\n";
        write(&path, &text);
        setup.update(&demo(2));
        assert_eq!(read(&path), text.replace("Text 1", "Text 2"), "{}", config.name());
    }
}

#[test]
fn linked_instruction_files_get_one_block() {
    let setup = Setup::with_all(At::Project);
    write(setup.path("AGENTS.md"), "Mine.\n");
    ["CLAUDE.md", "GEMINI.md", "QWEN.md"].iter().for_each(|name| link("AGENTS.md", setup.path(name)));
    let before = setup.machine.files();
    setup.install(&demo(1));
    assert_eq!(read(setup.path("AGENTS.md")).matches("Text 1 of demo.").count(), 1);
    setup.uninstall("demo");
    assert_same_files(&before, &setup.machine.files(), "linked instructions");
}

#[test]
fn the_users_server_of_the_same_name_is_a_conflict_and_survives() {
    for (config, entry) in holding("mcp") {
        let (setup, mut value) = (config.setup(), config.lived_in_value());
        *slot(&mut value, &entry.key) = entry.theirs();
        write(setup.path(&config.path), config.render(&value));
        let before = setup.machine.files();
        assert_eq!(piece(&setup.install(&demo(1)), config.harness, Surface::Mcp, "db").state, State::Conflict);
        assert_eq!(*at(&config.value(&setup), &entry.key), entry.theirs());
        succeeded(setup.forced().uninstall("demo"));
        assert_same_files(&before, &setup.machine.files(), &config.name());
    }
}

#[test]
fn a_skill_whose_name_is_taken_is_installed_under_another() {
    for (at, is_link) in [(At::User, false), (At::Project, true)] {
        let setup = Setup::with_all(at);
        let report = setup.tackroom.plan(&demo(1)).unwrap();
        let skills =
            report.plugins[0].harnesses.iter().flat_map(|harness| harness.pieces.iter().map(move |it| (harness, it)));
        let skills = skills
            .filter(|(_, it)| it.surface == Surface::Skills)
            .filter_map(|(harness, it)| Some((harness, it.path.as_ref()?)));
        let shared: Vec<_> = skills.filter(|(_, folder)| !folder.to_string_lossy().contains("demo")).collect();
        assert!(shared.len() > 10);
        write(setup.path("dots/review/SKILL.md"), markdown("review", "Mine."));
        for (_, folder) in &shared {
            match folder.exists() {
                true => {}
                false if is_link => link(setup.path("dots/review"), folder),
                false => write(folder.join("SKILL.md"), markdown("review", "Mine.")),
            }
        }
        let (before, report) = (setup.machine.files(), setup.install(&demo(1)));
        for (harness, folder) in shared {
            let skill = piece(&report, &harness.id, Surface::Skills, "review");
            assert_eq!(skill.installed_as.as_deref(), Some("demo-review"), "{}", harness.id);
            assert!(read(folder.join("SKILL.md")).contains("Mine."));
        }
        setup.uninstall("demo");
        assert_same_files(&before, &setup.machine.files(), "a taken skill");
    }
}

#[test]
fn another_plugins_server_is_not_taken_even_by_force() {
    let setup = Setup::new(&["codex"], At::User);
    setup.install(&built(draft("other", 1)));
    let (before, report) = (setup.machine.files(), succeeded(setup.forced().install(&demo(1))));
    assert_eq!(piece(&report, "codex", Surface::Mcp, "db").state, State::Conflict);
    assert_eq!(piece(&report, "codex", Surface::Skills, "review").installed_as.as_deref(), Some("demo-review"));
    setup.uninstall("demo");
    assert_same_files(&before, &setup.machine.files(), "another plugin");
}

#[test]
fn every_hop_of_a_link_is_followed_and_kept() {
    for config in CONFIGS.iter() {
        let setup = config.setup();
        write(setup.path("dots/s"), config.lived_in());
        link("../dots/s", setup.path("ro/s"));
        let _ = fs::remove_file(setup.path(&config.path));
        link(setup.path("ro/s"), setup.path(&config.path));
        set_mode(&setup.path("ro"), 0o555);
        let before = setup.machine.files();
        setup.install(&demo(1));
        assert!(setup.path(&config.path).is_symlink() && setup.path("ro/s").is_symlink(), "{}", config.name());
        assert_landed(config, &setup, &config.name());
        setup.uninstall("demo");
        assert_same_files(&before, &setup.machine.files(), &config.name());
        set_mode(&setup.path("ro"), 0o755);
    }
}

#[test]
fn two_harness_folders_linked_to_one_place_are_written_once() {
    let setup = Setup::new(&["codex", "kiro"], At::User);
    fs::create_dir(setup.path("skills")).unwrap();
    [".codex/skills", ".kiro/skills"].iter().for_each(|folder| link(setup.path("skills"), setup.path(folder)));
    let (before, report) = (setup.machine.files(), setup.install(&demo(1)));
    let written = report.plugins[0].changes.iter().filter(|change| change.path.ends_with("review/SKILL.md"));
    assert_eq!(written.map(|change| &change.path).collect::<Vec<_>>(), [&setup.path("skills/review/SKILL.md")]);
    succeeded(setup.tackroom.clone().harnesses(["codex"]).unwrap().uninstall("demo"));
    assert!(setup.path(".kiro/skills/review/SKILL.md").exists());
    setup.uninstall("demo");
    assert_same_files(&before, &setup.machine.files(), "linked folders");
}

#[test]
fn a_read_only_config_is_left_alone_and_the_entry_is_shown() {
    for config in CONFIGS.iter() {
        let setup = config.setup();
        let target = setup.path("store/s");
        write(&target, config.lived_in());
        let _ = fs::remove_file(setup.path(&config.path));
        link(&target, setup.path(&config.path));
        set_mode(&target, 0o444);
        set_mode(&setup.path("store"), 0o555);
        let before = Image::of_folders(&[setup.path("store"), setup.path(&config.path)]);
        let message = failure(&setup.tackroom.install(&demo(1)).unwrap(), config.harness);
        assert!(message.contains("read-only") && message.contains("by hand") && message.contains("demo"), "{message}");
        Image::of_folders(&[setup.path("store"), setup.path(&config.path)]).assert_is(&before, &config.name());
        set_mode(&setup.path("store"), 0o755);
    }
}

#[test]
fn a_hook_that_cannot_be_taken_out_keeps_its_script() {
    let setup = Setup::new(&["codex"], At::User);
    let before = setup.machine.files();
    setup.install(&demo(1));
    set_mode(&setup.path(".codex/hooks.json"), 0o444);
    assert!(failure(&setup.tackroom.uninstall("demo").unwrap(), "codex").contains("remove this by hand"));
    assert!(
        ["bin/tackroom", "run/demo.json", "plugins/demo/h.sh"].iter().all(|file| setup.store().join(file).exists())
    );
    set_mode(&setup.path(".codex/hooks.json"), 0o644);
    setup.uninstall("demo");
    assert_same_files(&before, &setup.machine.files(), "made writable again");
}

#[test]
fn a_private_config_and_its_temporary_file_stay_private_and_scripts_stay_executable() {
    for config in one_of_each_kind() {
        let setup = config.setup();
        let path = setup.path(&config.path);
        write(&path, config.lived_in());
        set_mode(&path, 0o600);
        let temporary = path.with_file_name(format!(".{}.tackroom-tmp", path.file_name().unwrap().display()));
        let modes = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&modes);
        let watching = setup.tackroom.clone().before_each_write(move |_| {
            seen.lock().unwrap().extend(temporary.exists().then(|| mode(&temporary)));
            Ok(())
        });
        succeeded(watching.install(&demo(1)));
        let mut modes = modes.lock().unwrap();
        modes.dedup();
        assert_eq!((&modes[..], mode(&path)), (&[0o600][..], 0o600), "{}", config.name());
        assert_ne!(mode(&setup.store().join("plugins/demo/h.sh")) & 0o100, 0);
        assert!(config.at == At::Project || mode(&setup.record_path("demo")) == 0o600);
        setup.uninstall("demo");
        assert_eq!(mode(&path), 0o600);
    }
}

#[test]
fn a_bom_and_crlf_are_kept_and_matched() {
    for config in CONFIGS.iter() {
        let bom = if config.tolerance().is_none_or(|takes| takes.bom) { "\u{feff}" } else { "" };
        let installed = round_trip(config, &format!("{bom}{}", config.lived_in().replace('\n', "\r\n")));
        assert_eq!(installed.matches('\n').count(), installed.matches("\r\n").count(), "{}", config.name());
        assert_eq!(installed.matches('\u{feff}').count(), bom.chars().count());
    }
}

#[test]
fn a_skill_with_crlf_is_read_and_no_script_gets_crlf() {
    for at in BOTH {
        let setup = Setup::with_all(at);
        let skill = "\u{feff}---\r\nname: review\r\ndescription: Reads well.\r\n---\r\nBody.\r\n";
        let plugin = Plugin::builder("demo").skill("review", skill).hook("Stop", "", "true");
        let report = setup.install(&built(plugin));
        let folder = piece(&report, "codex", Surface::Skills, "review").path.clone().unwrap();
        let text = read(folder.join("SKILL.md"));
        assert!(text.starts_with("---") && text.contains("description: Reads well."), "{text:?}");
        assert!(setup.machine.files().values().all(|bytes| !bytes.starts_with(b"#!") || !bytes.contains(&b'\r')));
    }
}

#[test]
fn every_spelling_of_a_toml_key_is_the_same_entry() {
    let plugin = |argument| built(Plugin::builder("demo").stdio_server("db", "x", &[argument], &[("A", "1")]));
    for at in BOTH {
        for theirs in ["[mcp_servers.\"db\"]\ncommand = \"y\"\n", "mcp_servers.db.command = \"y\"\n"] {
            let setup = Setup::new(&["codex"], at);
            write(setup.path(".codex/config.toml"), theirs);
            assert_eq!(piece(&setup.install(&plugin("a")), "codex", Surface::Mcp, "db").state, State::Conflict);
            assert_eq!(read(setup.path(".codex/config.toml")), theirs);
        }
        let setup = Setup::new(&["codex"], at);
        let path = setup.path(".codex/config.toml");
        write(&path, "model = \"m\"\n");
        setup.install(&plugin("a"));
        write(
            &path,
            "model = \"m\"\n\n[mcp_servers.'db']\nargs = ['a']\ncommand = 'x'\n\n[mcp_servers.db.env]\nA = \"1\"\n",
        );
        assert_eq!(setup.install(&plugin("a")).plugins[0].harness("codex").unwrap().outcome, Outcome::Unchanged);
        setup.update(&plugin("b"));
        assert!(read(&path).contains("\"b\"") && read(&path).matches("A =").count() == 1, "{}", read(&path));
        setup.uninstall("demo");
        assert_eq!(read(&path), "model = \"m\"\n");
    }
}

#[test]
fn an_update_from_a_command_to_an_address_leaves_no_hybrid() {
    for (config, entry) in holding("mcp") {
        let (updated, fresh) = (config.setup(), config.setup());
        updated.install(&demo(1));
        updated.update(&demo(2));
        if piece(&fresh.install(&demo(2)), config.harness, Surface::Mcp, "db").state == State::Unsupported {
            assert_same_files(&fresh.machine.files(), &updated.machine.files(), &config.name());
            continue;
        }
        let found = at(&config.value(&updated), &entry.key).clone();
        assert_eq!(found, *at(&config.value(&fresh), &entry.key), "{}", config.name());
        assert!(found.to_string().contains("https://db.example") && !found.to_string().contains("db-server"));
    }
}
