//! Which features a hook is found to use.

use tackroom_core::Surface;

use crate::{Files, plugin};

fn features(event: &str, handler: &str, scripts: Files<'_>) -> Vec<&'static str> {
    let hooks = format!(r#"{{"hooks":{{"{event}":[{{"hooks":[{handler}]}}]}}}}"#);
    let plugin = plugin(&[&[("hooks/hooks.json", hooks.as_str())], scripts].concat());
    plugin.uses.of(Surface::Hooks, event).iter().map(|feature| feature.id).collect()
}

const MAIN: &str = r#"{"type":"command","command":"python3 ${CLAUDE_PLUGIN_ROOT}/hooks/main.py"}"#;

#[test]
fn a_hook_uses_what_its_own_scripts_and_their_imports_mention() {
    let reader = ("lib/reader.py", "open(payload['transcript_path'])");
    assert_eq!(features("Stop", MAIN, &[("hooks/main.py", "from lib.reader import read"), reader]), ["transcript"]);
    assert_eq!(features("Stop", MAIN, &[("hooks/main.py", "pass"), reader]), [""; 0]);
    assert_eq!(features("SessionStart", MAIN, &[("hooks/main.py", "env['CLAUDE_ENV_FILE']")]), ["env-file"]);
    assert_eq!(features("Stop", MAIN, &[("hooks/main.py", "env['CLAUDE_ENV_FILE']")]), [""; 0]);
}

#[test]
fn a_program_that_cannot_be_read_may_be_a_guard() {
    let outside = r#"{"type":"command","command":"some-guard"}"#;
    assert_eq!(features("PreToolUse", outside, &[]), ["hook-rewrite", "subagent-hooks"]);
    assert_eq!(features("PreToolUse", MAIN, &[("hooks/main.py", "pass")]), ["subagent-hooks"]);
    assert_eq!(features("Stop", r#"{"type":"prompt","prompt":"Done?"}"#, &[]), ["prompt-hook"]);
}

#[test]
fn a_prompt_uses_bin_only_by_a_bare_name() {
    let plugin = plugin(&[
        ("bin/stamp", "#!/bin/sh"),
        ("commands/bare.md", "Run `stamp now`."),
        ("commands/path.md", "Run `./bin/stamp`, and add a timestamp."),
    ]);
    let uses_bin = |name| plugin.uses.of(Surface::Commands, name).iter().any(|feature| feature.id == "plugin-bin");
    assert!(uses_bin("bare") && !uses_bin("path"));
}
