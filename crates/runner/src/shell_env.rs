//! `CLAUDE_ENV_FILE` and a plugin's `bin/`, for the agent's shell commands.
//!
//! Both become files of the session, and a command gets a prelude that reads them: `. /…/demo.env.sh; make`. The
//! prelude holds only plain commands, so a harness that splits the line still applies the user's rules to the rest.

use std::{fs, io, path::PathBuf};

use serde_json::{Value, json};
use tackroom_core::{
    feature::hooks::ENV_FILE,
    protocol::{Can, Event, Shell},
};

use crate::{
    session::{Session, entries},
    shell::quote,
    verdict::Verdict,
};

const ENDING: &str = ".env.sh";
const BIN_ENDING: &str = ".bin.env.sh";

/// The file that SessionStart scripts may add to, if the plugin has one that does.
pub(crate) fn env_file(session: &Session<'_>) -> Option<PathBuf> {
    if !session.plugin.manifest.uses(&ENV_FILE) {
        return None;
    }
    session.append(ENDING, "").ok()
}

/// Takes off the prelude that a plugin has put on a shell call, so that scripts see the command as the model wrote it.
///
/// The model can write such a line too. So only the session's very prelude counts, which every call gets anyway.
pub(crate) fn take_prelude(session: &Session<'_>, payload: &mut Value) {
    if let Some(line) = shell_line(payload)
        && line.starts_with(". ")
        && let Some(rest) = line.strip_prefix(&prelude(session))
    {
        payload["tool_input"]["command"] = json!(rest);
    }
}

/// Puts the session's prelude before a shell call.
pub(crate) fn apply(session: &Session<'_>, event: &Event, payload: &Value, verdict: &mut Verdict) {
    let Some(line) = shell_line(payload) else { return };
    if event.ours != "PreToolUse" || !event.can.contains(&Can::Rewrite) || cfg!(windows) {
        return;
    }

    let manifest = &session.plugin.manifest;
    if manifest.programs.iter().any(|program| line.contains(program))
        && let Err(cause) = put_bin_on_path(session)
    {
        verdict.faults.push(format!("its bin/ is not on PATH: {cause}"));
    }

    // The last rewrite wins in most harnesses, so any plugin that rewrites brings the files of all.
    if !manifest.uses(&ENV_FILE) && manifest.programs.is_empty() && verdict.input.is_none() {
        return;
    }
    let prelude = prelude(session);
    if prelude.is_empty() {
        return;
    }

    let input = verdict.input.get_or_insert_with(|| payload["tool_input"].clone());
    if let Some(line) = input["command"].as_str() {
        input["command"] = json!(prelude + line);
    }
}

fn shell_line(payload: &Value) -> Option<&str> {
    if payload["tool_name"] == "Bash" { payload["tool_input"]["command"].as_str() } else { None }
}

fn put_bin_on_path(session: &Session<'_>) -> io::Result<()> {
    if session.file(BIN_ENDING).exists() {
        return Ok(());
    }
    // Last on PATH, as in Claude Code, so that it shadows nothing of the user's.
    let bin = quote(&session.plugin.root.join("bin").to_string_lossy(), Shell::Posix);
    let code = format!("case :$PATH: in *:{bin}:*) ;; *) export PATH=\"$PATH\":{bin} ;; esac\n");
    session.append(BIN_ENDING, &code)?;
    Ok(())
}

fn prelude(session: &Session<'_>) -> String {
    let mut files: Vec<_> = entries(&session.folder()).map(|entry| entry.path()).collect();
    files.sort();

    let mut prelude = String::new();
    for file in files {
        let path = file.to_string_lossy();
        if path.ends_with(ENDING) && fs::metadata(&file).is_ok_and(|metadata| metadata.len() > 0) {
            prelude += &format!(". {}; ", quote(&path, Shell::Posix));
        }
    }
    prelude
}
