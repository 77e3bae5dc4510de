use serde_json::json;
use tackroom_load::review::review;

use crate::{MANIFEST, plugin};

#[test]
fn everything_that_runs_is_listed() {
    let hooks = json!({ "hooks": { "Stop": [{ "hooks": [
        { "type": "command", "command": "a\n\u{1b}[2K" },
        { "type": "command", "command": "b", "args": ["c d"] },
        { "type": "prompt", "prompt": "runs nothing" },
    ]}]}});
    let servers = json!({
        "db": { "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/s"], "env": { "NODE_OPTIONS": "-r x" } },
        "web": { "type": "http", "url": "https://h.example", "headers": { "A": "${T}" }, "headersHelper": "login" },
    });
    let skill = "---\nhooks:\n  Stop:\n    - hooks:\n        - command: own\n---\nHi!`no` !`date`\n```!\nls\n```";
    let plugin = plugin(&[
        (MANIFEST, r#"{"name": "a", "lspServers": "./lsp.json"}"#),
        ("lsp.json", r#"{"go": {"command": "gopls", "args": ["serve"]}}"#),
        ("monitors/monitors.json", r#"[{"command": "watch"}]"#),
        ("hooks/hooks.json", &hooks.to_string()),
        (".mcp.json", &servers.to_string()),
        ("skills/s/SKILL.md", skill),
        ("tackroom.json", r#"{"statusLine": {"command": "line"}}"#),
    ]);
    let expected = [
        "hook Stop: a\\n\\u{1b}[2K",
        "hook Stop: b 'c d'",
        "language server: gopls serve",
        "monitor: watch",
        "server db: NODE_OPTIONS='-r x' node ${CLAUDE_PLUGIN_ROOT}/s",
        "server web: calls https://h.example, sending A: ${T}",
        "server web: login",
        "skill s, hooks: own",
        "skill s: date",
        "skill s: ls",
        "status line: line",
    ];
    assert_eq!(review(&plugin).programs, expected);
}

#[test]
fn invisible_text_is_found_where_a_model_reads() {
    let plugin = plugin(&[
        ("commands/clean.md", "\u{feff}👩\u{200d}💻 ⚠\u{fe0f}\r\n"),
        ("commands/bidi.md", "one\nt\u{202e}w\u{200d}o"),
        ("agents/escaped.md", "---\ndescription: \"a\\u200Bb\"\n---\n"),
        ("skills/s/SKILL.md", ""),
        ("skills/s/notes.md", "\u{e0041}"),
        ("rules.txt", "\u{2066}"),
        ("tackroom.json", r#"{"instructions": "./rules.txt"}"#),
        ("README.md", "\u{200b}"),
    ]);
    let expected = [
        "commands/bidi.md:2: U+200D U+202E",
        "rules.txt:1: U+2066",
        "skills/s/notes.md:1: U+E0041",
        "agents/escaped.md, subagent escaped: U+200B",
    ];
    assert_eq!(review(&plugin).invisible, expected);
}

#[test]
fn a_file_full_of_invisible_text_is_summed_up() {
    let invisible = review(&plugin(&[("commands/a.md", &"\u{200b}\n".repeat(1000))])).invisible;
    assert_eq!((invisible.len(), invisible[10].as_str()), (11, "commands/a.md: 990 more lines"));
}
