//! Plugins in the formats of other agents: what is common goes everywhere, and the rest to its own agent.

use std::process::Command;

use serde_json::{Value, json};
use tackroom_tests::{assert_same_files, read, write};

use crate::shell::{Shell, harness, pieces};

fn publish(shell: &Shell, files: &[(&str, &str)]) {
    for (path, text) in files {
        write(shell.project().join("kit").join(path), text);
    }
}

fn json_at(shell: &Shell, path: &str) -> Value {
    serde_json::from_str(&read(shell.home().join(path))).unwrap()
}

#[test]
fn a_hook_in_an_agents_own_protocol_runs_there_and_is_reported_elsewhere() {
    let cases = [
        (
            "cursor",
            ".cursor-plugin/plugin.json",
            "stop",
            json!({ "command": "./hooks/h.sh" }),
            ".cursor/hooks.json",
            "/command",
        ),
        (
            "copilot-cli",
            "plugin.json",
            "agentStop",
            json!({ "bash": "${PLUGIN_ROOT}/hooks/h.sh" }),
            ".copilot/hooks/kit.json",
            "/bash",
        ),
        (
            "gemini",
            "gemini-extension.json",
            "AfterAgent",
            json!({ "hooks": [{ "type": "command", "command": "${extensionPath}/hooks/h.sh" }] }),
            ".gemini/extensions/kit/hooks/hooks.json",
            "/hooks/0/command",
        ),
    ];
    for (id, manifest, event, element, config, pointer) in cases {
        let shell = Shell::with(&[id, "claude"]);
        let hooks = json!({ "hooks": { event: [element] } }).to_string();
        let script = ("hooks/h.sh", "#!/bin/sh\necho ran\n");
        publish(
            &shell,
            &[(manifest, r#"{"name": "kit"}"#), ("hooks/hooks.json", &hooks), script, ("skills/a/SKILL.md", "A.")],
        );
        let before = shell.files();

        let report = shell.report(&["install", "./kit"]);
        assert!(pieces(&report, id).contains(&format!("hooks {event} active")), "{report}");
        assert!(pieces(&report, "claude").contains(&format!("hooks {event} unsupported")), "{report}");
        let written = json_at(&shell, config)["hooks"][event][0].clone();
        let line = written.pointer(pointer).and_then(Value::as_str).unwrap();
        assert_eq!(Command::new("/bin/sh").args(["-c", line]).output().unwrap().stdout, b"ran\n", "{line}");

        shell.ok(&["status", "--check"]);
        shell.ok(&["uninstall", "kit"]);
        assert_same_files(&before, &shell.files(), id);
    }
}

#[test]
fn gemini_loses_nothing_of_its_own_extension() {
    let shell = Shell::with(&["gemini", "claude"]);
    let manifest = json!({ "name": "kit", "plan": { "directory": "plans" },
        "mcpServers": { "db": { "command": "db", "includeTools": ["read"] } } });
    publish(
        &shell,
        &[
            ("gemini-extension.json", &manifest.to_string()),
            ("commands/git/sum.toml", "prompt = 'Sum up {{args}}: !{git status}'"),
            (
                "agents/scout.md",
                "---\nname: scout\ndescription: d\ntools: [list_directory]\ntemperature: 0.5\n---\nLook.",
            ),
            ("policies/ask.toml", "[[rule]]\n"),
        ],
    );
    let before = shell.files();

    let report = shell.report(&["install", "./kit"]);
    let extension = shell.home().join(".gemini/extensions/kit");
    let written = json_at(&shell, ".gemini/extensions/kit/gemini-extension.json");
    assert_eq!((&written["plan"], &written["mcpServers"]["db"]["includeTools"]), (&manifest["plan"], &json!(["read"])));
    assert!(read(extension.join("commands/git/sum.toml")).contains("Sum up {{args}}: !{git status}"));
    assert!(
        ["list_directory", "temperature: 0.5"]
            .iter()
            .all(|text| read(extension.join("agents/scout.md")).contains(text))
    );
    assert!(extension.join("policies/ask.toml").exists());

    let claude = harness(&report, "claude");
    assert!(claude["pieces"][0]["lost_restrictions"].to_string().contains("includeTools"), "{claude}");
    assert!(claude["notes"].to_string().contains("policies/ask.toml"), "{claude}");
    shell.ok(&["status", "--check"]);
    shell.ok(&["uninstall", "kit"]);
    assert_same_files(&before, &shell.files(), "an extension");
}

#[test]
fn a_context_file_beside_a_common_manifest_goes_to_its_own_agent() {
    let shell = Shell::with(&["gemini", "codex"]);
    let manifest = r#"{"name": "kit"}"#;
    publish(
        &shell,
        &[
            (".claude-plugin/plugin.json", manifest),
            ("gemini-extension.json", manifest),
            ("GEMINI.md", "Be brief."),
            ("skills/a/SKILL.md", "A."),
        ],
    );

    assert_eq!(pieces(&shell.report(&["install", "./kit"]), "codex"), ["skills a active"]);
    assert_eq!(read(shell.home().join(".gemini/extensions/kit/GEMINI.md")), "Be brief.\n");
}
