//! Files that one harness reads in a way of its own, where a plain edit would cost the user something.

use serde_json::json;
use tackroom::{Outcome, Platform, State, Surface, registry::PathScope};
use tackroom_tests::{piece, read, sample};

use crate::world::{SAMPLE, World, harness};

fn user_of(id: &str) -> World {
    World::on(Platform::Linux, &[id], PathScope::User)
}

#[test]
fn claude_desktop_gets_no_entry_with_a_url() {
    let world = user_of("claude-desktop");
    let source = world.path("@/source");
    tackroom_tests::write(source.join(".claude-plugin/plugin.json"), r#"{"name": "two"}"#);
    let servers = json!({ "near": { "command": "near" }, "far": { "type": "http", "url": "https://far.example" } });
    tackroom_tests::write(source.join(".mcp.json"), json!({ "mcpServers": servers }).to_string());

    let report = world.install_plugin(&tackroom::Plugin::from_folder(&source).unwrap());
    assert_eq!(piece(&report, "claude-desktop", Surface::Mcp, "far").state, State::Unsupported);
    let config = world.value(&world.path("~/.config/Claude/claude_desktop_config.json"));
    assert_eq!(config, json!({ "mcpServers": { "near": { "command": "near", "args": [] } } }));
}

#[test]
fn the_packaged_claude_desktop_is_served_in_its_own_folder_and_is_unknown() {
    let world = World::on(Platform::Win32, &["claude-desktop"], PathScope::User);
    let folder = "~/AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/";
    world.put(folder, "");

    let report = world.install();
    let server = piece(&report, "claude-desktop", Surface::Mcp, "notes-local");
    assert_eq!(server.state, State::Unknown);
    assert_eq!(server.path, Some(world.path(folder).join("claude_desktop_config.json")));
}

#[test]
fn hermes_is_served_in_its_active_profile() {
    let world = user_of("hermes");
    world.put("~/.hermes/active_profile", "work\n");
    world.put("~/.hermes/profiles/work/", "");

    world.install();
    assert!(read(world.path("~/.hermes/profiles/work/config.yaml")).contains("notes-local"));
    assert!(!world.path("~/.hermes/config.yaml").exists());
}

#[test]
fn instructions_do_not_take_the_place_of_the_persona_of_hermes() {
    let world = user_of("hermes");
    world.put("~/.hermes/config.yaml", "model: any\n");
    assert_eq!(piece(&world.install(), "hermes", Surface::Instructions, SAMPLE).state, State::Unsupported);
    assert!(!world.path("~/.hermes/SOUL.md").exists());

    world.put("~/.hermes/SOUL.md", "You are Hermes.\n");
    assert_eq!(piece(&world.install(), "hermes", Surface::Instructions, SAMPLE).state, State::Active);
    assert!(read(world.path("~/.hermes/SOUL.md")).starts_with("You are Hermes.\n"));
}

#[test]
fn hooks_at_the_top_of_the_file_of_openhands_are_not_hidden() {
    let world = user_of("openhands");
    world.put("~/.openhands/hooks.json", r#"{"Stop": [{"hooks": [{"command": "theirs"}]}]}"#);

    world.install();
    let file = world.value(&world.path("~/.openhands/hooks.json"));
    assert!(file["hooks"].is_null() && file["Stop"].is_array() && file["PreToolUse"].is_array(), "{file}");
}

#[test]
fn an_event_is_never_spelled_in_two_ways_for_openhands() {
    let world = user_of("openhands");
    let theirs = r#"{"pre_tool_use": [{"hooks": [{"command": "theirs"}]}]}"#;
    world.put("~/.openhands/hooks.json", theirs);

    let report = world.tackroom().install(&sample()).unwrap();
    assert_eq!(harness(&report, "openhands").outcome, Outcome::Failed);
    assert_eq!(read(world.path("~/.openhands/hooks.json")), theirs);
}

#[test]
fn a_server_in_the_list_of_vibe_is_known_by_its_name() {
    let world = user_of("mistral-vibe");
    let config = world.path("~/.vibe/config.toml");
    let theirs = "[[mcp_servers]]\nname = 'notes-local' # mine\ncommand = 'mine'\n\n[[mcp_servers]]\nname = 'other'\n";
    world.put("~/.vibe/config.toml", theirs);
    let names = || -> Vec<_> {
        let servers = world.value(&config)["mcp_servers"].clone();
        servers.as_array().unwrap().iter().map(|server| server["name"].clone()).collect()
    };

    let report = world.tackroom().install(&sample()).unwrap();
    assert_eq!(piece(&report, "mistral-vibe", Surface::Mcp, "notes-local").state, State::Conflict);
    assert!(read(&config).starts_with(theirs));
    assert_eq!(names(), ["notes-local", "other", "notes-remote"]);

    world.tackroom().force(true).install(&sample()).unwrap();
    assert_eq!(world.value(&config)["mcp_servers"][0]["command"][0], "python3");
    assert_eq!(names(), ["notes-local", "other", "notes-remote"]);

    world.uninstall();
    assert_eq!(read(&config), theirs);
}

#[test]
fn the_shared_files_are_served_only_when_named() {
    let world = World::new(&["claude"], PathScope::User);
    let skill = world.path("~/.agents/skills/note-style/SKILL.md");

    let insisting = world.tackroom().include_absent(true).plan(&sample()).unwrap();
    assert_eq!(harness(&insisting, "agents").outcome, Outcome::Skipped);
    world.install();
    assert!(!skill.exists());

    world.tackroom().harnesses(["agents"]).unwrap().install(&sample()).unwrap();
    world.tackroom().update(None).unwrap();
    assert_eq!(piece(&world.status(), "agents", Surface::Skills, "note-style").state, State::Active);
    assert!(skill.exists());
}
