use tackroom_core::{ErrorKind, Platform, Surface};
use tackroom_registry::{Category, Entry, Harness, PathScope, Paths, ResolveOptions};

use crate::machine::{Machine, harness};

fn entry(paths: &Paths, category: Category, end: &str) -> Entry {
    let found = paths.get(category).iter().find(|entry| entry.path.replace('\\', "/").ends_with(end));
    found.unwrap_or_else(|| panic!("no {end} in {:#?}", paths.get(category))).clone()
}

#[test]
fn common_names_are_understood_and_slips_get_a_suggestion() {
    for (typed, id) in [("claude-code", "claude"), ("Claude Code", "claude"), ("COPILOT", "copilot-cli")] {
        assert_eq!(harness(typed).id(), id);
    }
    for (typed, id) in [("cluade", "claude"), ("gemni", "gemini"), ("mastr", "mastracode"), ("zde", "zed")] {
        let error = Harness::get(typed).unwrap_err();
        assert_eq!((error.kind(), error.hint()), (ErrorKind::Usage, Some(&*format!("did you mean `{id}`?"))));
    }
    for typed in ["", "ünknown-thing"] {
        assert!(Harness::get(typed).unwrap_err().hint().unwrap().starts_with("use one of claude, codex, "));
    }
}

#[test]
fn raw_entries_keep_every_platform_and_tag_only_what_differs() {
    let paths = harness("gemini").paths();
    let found: Vec<_> = paths.get(Category::Config).iter().map(|it| (it.scope, it.platforms.as_deref())).collect();
    let system = |platform| (PathScope::System, Some(platform));
    let [linux, darwin, win32] = [&[Platform::Linux][..], &[Platform::Darwin], &[Platform::Win32]].map(system);
    assert_eq!(found, [(PathScope::User, None), (PathScope::Project, None), linux, darwin, win32]);
}

#[test]
fn no_path_is_listed_twice_and_sessions_are_data() {
    for harness in Harness::all() {
        for (category, entries) in harness.paths().iter() {
            for (index, entry) in entries.iter().enumerate() {
                assert!(entries[..index].iter().all(|other| other.path != entry.path), "{harness:?} {entry:?}");
                assert_eq!(entry.scope == PathScope::Data, category == "sessions", "{harness:?} {entry:?}");
            }
        }
    }
}

#[test]
fn json_has_every_category_even_when_it_is_empty() {
    let json = serde_json::to_value(harness("zed").paths()).unwrap();
    let mut keys: Vec<_> = json.as_object().unwrap().keys().collect();
    keys.sort();
    assert_eq!(keys, ["commands", "config", "hooks", "instructions", "mcp", "sessions", "skills", "subagents"]);
    assert_eq!(json["hooks"], serde_json::json!([]));
}

#[test]
fn paths_that_would_mislead_have_their_notes() {
    for (id, category, path, word) in [
        ("claude", Category::Sessions, "~/.claude/projects/<dash-encoded-cwd>/*.jsonl", "derived"),
        ("codex", Category::Skills, "~/.codex/skills/", "deprecated"),
        ("cursor", Category::Skills, ".claude/skills/", "native"),
        ("copilot-cli", Category::Skills, ".claude/skills/", "native"),
        ("opencode", Category::Skills, ".claude/skills/", "native"),
        ("mastracode", Category::Skills, ".claude/skills/", "native"),
        ("opencode", Category::Config, "~/.config/opencode/opencode.json", "Windows"),
        ("freebuff", Category::Config, "~/.config/manicode/settings.json", "Windows"),
    ] {
        let paths = harness(id).paths();
        let note = paths.get(category).iter().find(|entry| entry.path == path).and_then(|entry| entry.note);
        assert!(note.is_some_and(|note| note.contains(word)), "{id} {path}: {note:?}");
    }
}

#[test]
fn an_override_moves_paths_on_this_machine_only() {
    let mut machine = Machine::new();
    let moved = machine.file("elsewhere/config.toml", "");
    machine.set("CODEX_HOME", machine.at("elsewhere"));

    let here = harness("codex").resolve_here(&machine.host, &machine);
    let config = entry(&here, Category::Mcp, "elsewhere/config.toml");
    assert_eq!((moved.to_str(), Some("CODEX_HOME"), Some(true)), (Some(&*config.path), config.moved_by, config.exists));
    let project = entry(&here, Category::Mcp, ".codex/config.toml");
    assert_eq!((&*project.path, project.moved_by, project.exists), (".codex/config.toml", None, Some(false)));

    let other = harness("codex").resolve(&ResolveOptions::from_host(&machine.host).with_home("/home/other"));
    assert_eq!(entry(&other, Category::Mcp, "/home/other/.codex/config.toml").moved_by, None);
}

#[test]
fn a_variable_that_is_empty_or_names_the_usual_place_moves_nothing() {
    let mut machine = Machine::new();
    let usual = harness("codex").resolve_here(&machine.host, &machine);
    for value in ["".into(), machine.at("home/.codex")] {
        machine.set("CODEX_HOME", value);
        assert_eq!(harness("codex").resolve_here(&machine.host, &machine), usual);
    }
}

#[test]
fn a_file_that_is_chosen_because_it_exists_is_listed_as_written() {
    let machine = Machine::new();
    let name = "home/.config/opencode/opencode.jsonc";
    machine.file(name, "{}");
    let chosen = entry(&harness("opencode").resolve_here(&machine.host, &machine), Category::Mcp, name);
    assert_eq!((chosen.writes, chosen.exists), (true, Some(true)));
}

#[test]
fn a_path_with_a_placeholder_is_not_looked_for() {
    let machine = Machine::new();
    let paths = harness("claude").resolve_here(&machine.host, &machine);
    assert_eq!(entry(&paths, Category::Sessions, "*.jsonl").exists, None);
}

#[test]
fn every_cell_that_is_not_served_has_a_reason() {
    for harness in Harness::all() {
        assert_eq!(harness.support().len(), 2 * Surface::ALL.len());
        assert!(harness.support().iter().all(|cell| cell.served || cell.reason.is_some()), "{harness:?}");
    }
    let cells = harness("copilot-cli").support();
    let scopes = cells.iter().filter(|cell| cell.surface == Surface::StatusLine).map(|cell| (cell.scope, cell.served));
    assert_eq!(scopes.collect::<Vec<_>>(), [(PathScope::User, true), (PathScope::Project, false)]);
}

#[test]
fn events_say_where_a_hook_really_fires() {
    let fires_at = |id, event| {
        let found = harness(id).events().into_iter().find(|it| it.event == event).unwrap();
        (found.fires_at, found.first_only)
    };
    assert_eq!(fires_at("gemini", "PreToolUse"), ("BeforeTool", false));
    assert_eq!(fires_at("kimi", "SessionStart"), ("UserPromptSubmit", true));
    assert!(harness("claude").runs_hooks_natively() && !harness("gemini").runs_hooks_natively());
}
