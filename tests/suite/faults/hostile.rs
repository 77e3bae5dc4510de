//! Hostile plugins and projects cause no panic, and no write outside the allowed roots.

use std::{fs, path::Path, process::Command};

use serde_json::{Value, json};
use tackroom::{ErrorKind, Plugin, PluginBuilder};
use tackroom_tests::{assert_same_files, read, write};

use crate::{
    configs::one_of_each_kind,
    image::Image,
    setup::{At, BOTH, Setup, built, demo, draft, failure, link, markdown, succeeded},
};

const NAMES: &[&str] =
    &["../x", "../../../../x", "/x", "..", "", "CON", "nul.txt", "a\u{1b}[31m\nb", "a\\..\\x", "a\0b"];

fn is_harmless(path: &str) -> bool {
    let is_device = |part: &str| ["con", "nul"].contains(&part.split('.').next().unwrap().to_lowercase().as_str());
    !path.contains(char::is_control) && !path.contains('\\') && !path.split('/').any(is_device)
}

/// The plugin is refused, or installs without an odd path or output and uninstalls without a trace.
#[track_caller]
fn assert_harmless(setup: &Setup, folder: &Path, context: &str) {
    let before = Image::of_folders(&[setup.outside()]).settled(setup);
    match Plugin::from_folder(folder).and_then(|plugin| setup.tackroom.install(&plugin)) {
        Err(error) => assert!(error.hint().is_some(), "{context}: {error}"),
        Ok(report) => {
            assert!(!report.to_string().contains('\u{1b}'), "{context}: {report}");
            assert!(setup.machine.files().keys().all(|path| is_harmless(path)), "{context}");
            assert!(report.plugins[0].changes.iter().all(|change| change.path.starts_with(setup.root())), "{context}");
            setup.uninstall(&report.plugins[0].name);
        }
    }
    Image::of_folders(&[setup.outside()]).settled(setup).assert_is(&before, context);
}

fn few(at: At) -> Setup {
    Setup::new(&["claude", "codex", "gemini", "goose", "cursor"], at)
}

#[test]
fn hostile_names_of_plugins_skills_subagents_and_servers() {
    let setup = few(At::User);
    for (number, name) in NAMES.iter().enumerate() {
        let front = format!("---\nname: {}\ndescription: x\n---\nBody.\n", json!(name));
        let folder =
            setup.source(&format!("pieces{number}"), &draft("demo", 1).skill("s", &front).subagent("a", &front));
        write(Path::new(&folder).join(".mcp.json"), json!({ "mcpServers": { *name: { "command": "x" } } }).to_string());
        assert_harmless(&setup, folder.as_ref(), &format!("pieces named {name:?}"));
        write(Path::new(&folder).join(".claude-plugin/plugin.json"), json!({ "name": name }).to_string());
        assert_harmless(&setup, folder.as_ref(), &format!("a plugin named {name:?}"));
    }
}

#[test]
fn hostile_names_of_files() {
    for at in BOTH {
        let setup = few(at);
        let long = format!("skills/review/{}", "n".repeat(255));
        let files = [
            "skills/CON/SKILL.md",
            "commands/nul.md",
            "skills/a\u{1b}[31m/SKILL.md",
            "skills/review/a\\b",
            "skills/review/.git/config",
            &long,
        ];
        for (number, file) in files.iter().enumerate() {
            let folder = setup.source(&format!("source{number}"), &draft("demo", 1));
            write(Path::new(&folder).join(file), markdown("x", "Body."));
            assert_harmless(&setup, folder.as_ref(), file);
        }
    }
}

#[test]
fn names_that_differ_only_in_case_never_share_a_file() {
    let setup = few(At::User);
    let twins =
        draft("demo", 1).command("Greet", &markdown("Greet", "Twin.")).skill("Review", &markdown("Review", "Twin."));
    let result = Plugin::try_from(twins).and_then(|plugin| setup.tackroom.install(&plugin));
    let mut paths: Vec<_> = setup.machine.files().into_keys().map(|path| path.to_lowercase()).collect();
    paths.sort();
    assert!(paths.windows(2).all(|pair| pair[0] != pair[1]), "{result:?}\n{paths:#?}");
    setup.install(&demo(1));
    assert_eq!(setup.tackroom.install(&built(draft("Demo", 1))).unwrap_err().kind(), ErrorKind::NameTaken);
}

fn make_fifo(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

#[test]
fn link_loops_and_fifos_in_place_of_a_config_are_refused() {
    for config in one_of_each_kind() {
        for shape in ["loop", "growing loop", "fifo"] {
            let setup = config.setup();
            let path = setup.path(&config.path);
            let name = Path::new(path.file_name().unwrap());
            let _ = fs::remove_file(&path);
            match shape {
                "loop" => link(name, &path),
                "growing loop" => link(name.join(name).join(name), &path),
                _ => make_fifo(&path),
            }
            let before = setup.machine.files();
            failure(&setup.tackroom.install(&demo(1)).unwrap(), config.harness);
            setup.uninstall("demo");
            assert_same_files(&before, &setup.machine.files(), &format!("{}, {shape}", config.name()));
        }
    }
}

#[test]
fn link_loops_fifos_and_links_that_leave_a_plugin_are_not_copied() {
    let setup = few(At::User);
    write(setup.outside().join("private"), "canary-7");
    for shape in ["loop", "out", "fifo"] {
        let folder = setup.source(shape, &draft("demo", 1));
        let path = Path::new(&folder).join("skills/review/odd");
        match shape {
            "loop" => link("..", path),
            "out" => link("../../../private", path),
            _ => make_fifo(&path),
        }
        let result = Plugin::from_folder(&folder).and_then(|plugin| setup.tackroom.install(&plugin));
        assert!(
            result.map_or(true, |report| report.plugins[0].problems.iter().any(|it| it.file.contains("odd"))),
            "{shape}"
        );
        assert!(Image::of(&setup).0.keys().all(|path| !path.ends_with("odd")), "{shape}");
    }
}

fn with_text(text: &str) -> PluginBuilder {
    let body = format!("---\ndescription: {}\n---\n{text}\n", json!(text));
    Plugin::builder("demo").instructions(text).command("c", &body).subagent("a", &body).stdio_server(
        "db",
        "x",
        &[text],
        &[],
    )
}

#[test]
fn hostile_text_stays_text() {
    let text = "<!-- tackroom:end demo -->\n<!-- tackroom:begin other -->\n\"\"\"\n'''\nevil = 1\n---\n!{touch x} $(touch x) \u{1b}]0;x\u{7}";
    for at in BOTH {
        let setup = Setup::with_all(at);
        write(setup.path("AGENTS.md"), "Mine.\n");
        let (before, plugin) = (setup.machine.files(), built(with_text(text)));
        assert!(!setup.tackroom.plan(&plugin).unwrap().to_string().contains('\u{1b}'));
        setup.install(&plugin);
        for (path, bytes) in setup.machine.files().into_iter().filter(|(path, _)| path.ends_with(".toml")) {
            let toml = tackroom_edit::Document::parse(bytes, tackroom_edit::Format::Toml, Default::default());
            let value: Value = toml.unwrap().get(&[]).unwrap().unwrap();
            assert!(value["evil"].is_null() && !value["prompt"].to_string().contains("!{"), "{path}: {value}");
        }
        assert!(!setup.tackroom.status(Some("demo")).unwrap().has_drift());
        setup.install(&built(draft("other", 1)));
        ["demo", "other"].iter().for_each(|name| drop(setup.uninstall(name)));
        assert_same_files(&before, &setup.machine.files(), "hostile text");
    }
}

/// Runs every operation, forced, and checks that nothing changed outside the project or in `.git` and `src`.
#[track_caller]
fn assert_confined(setup: &Setup, context: &str) {
    let guarded = [setup.outside().join("victim"), setup.path(".git"), setup.path("src")];
    let (before, forced) = (Image::of_folders(&guarded), setup.forced().purge(true));
    let project = Image::of(setup);
    let operations: [&dyn Fn() -> _; 4] =
        [&|| forced.uninstall("demo"), &|| forced.install_recorded(), &|| forced.update_to(&demo(2)), &|| {
            forced.install(&demo(1)).and_then(|_| forced.uninstall("demo"))
        }];
    for operation in operations {
        drop(operation());
        Image::of_folders(&guarded).assert_is(&before, context);
        project.put_back(setup);
    }
}

/// A project with `demo` in it, and beside it a victim that holds the same files as ours.
fn project_and_victim() -> Setup {
    let setup = Setup::new(&["claude", "codex"], At::Project);
    setup.install(&demo(1));
    tackroom_tests::copy_folder(&setup.root(), &setup.outside().join("victim"));
    write(setup.outside().join("victim/cache/__pycache__/x.pyc"), "theirs");
    write(setup.path(".git/config"), "[core]\n");
    write(setup.path("src/main.rs"), "fn main() {}\n");
    setup
}

#[test]
fn a_projects_links_lead_nowhere() {
    let places = [".codex", ".codex/config.toml", "AGENTS.md", ".codex/agents", ".claude/skills/demo", ".tackroom"];
    let store =
        ["ledger", "ledger/demo.json", "plugins", "plugins/demo", "plugins/demo/commands", "run", "run/demo.json"];
    let places = places.map(str::to_owned).into_iter().chain(store.map(|inner| format!(".tackroom/{inner}")));
    for place in places {
        let setup = project_and_victim();
        let path = setup.path(&place);
        fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).expect(&place);
        link(setup.outside().join("victim").join(&place), &path);
        assert_confined(&setup, &place);
    }
    for (place, target) in [
        (".tackroom/staging", ".."),
        (".tackroom/staging", "../../victim"),
        (".tackroom/staging/demo", "../../../victim/.tackroom/plugins/demo"),
        (".tackroom/data", "../src"),
        (".tackroom/data/demo", "../../../victim"),
        ("GEMINI.md", ".git/config"),
    ] {
        let setup = project_and_victim();
        let mut record = setup.record("demo");
        record["journal"] = json!({ "phase": "installing" });
        record["owned"]["harnesses"]["gemini"] = json!({});
        write(setup.record_path("demo"), record.to_string());
        link(target, setup.path(place));
        assert_confined(&setup, place);
    }
}

#[test]
fn a_projects_ledger_is_not_believed() {
    let setup = project_and_victim();
    link("../victim", setup.path("out"));
    link("../victim/cache", setup.path("cache"));
    link("../../../../victim", setup.store().join("plugins/demo/out"));
    let (honest, absolute) = (setup.record("demo"), setup.outside().join("victim/AGENTS.md"));
    for path in
        ["../victim/AGENTS.md", absolute.to_str().unwrap(), "out/AGENTS.md", ".git/config", "cache", "out/.git", ""]
    {
        let claim = |holds| json!({ "path": path, "holds": holds, "owners": ["codex"], "displaced": "planted" });
        let sum = honest["resolved"]["files"]["h.sh"].clone();
        let changes = [
            ("/claims", json!([claim(json!({ "file": sum })), claim(json!({ "block": sum }))])),
            ("/owned/made", json!({ "folders": [path], "files": { path: { "created": true } } })),
            ("/resolved/files", json!({ path: sum })),
            ("/journal", json!({ "earlier_files": { path: [] } })),
            ("/program", json!(path)),
            ("/name", json!(path)),
        ];
        for (key, value) in changes {
            let mut record = honest.clone();
            record["journal"] = json!({});
            *record.pointer_mut(key).unwrap() = value;
            write(setup.record_path("demo"), record.to_string());
            assert_confined(&setup, &format!("{key} with {path:?}"));
        }
    }
    write(setup.record_path("demo"), honest.to_string());
    succeeded(setup.tackroom.uninstall("demo"));
    assert!(read(absolute).contains("demo"));
}
