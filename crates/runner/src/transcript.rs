//! A transcript in Claude Code's shape, for scripts that read `transcript_path`.
//!
//! Each event adds its own lines and nothing is read back, so the cost does not grow with the session.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tackroom_core::{
    digest::sha256,
    feature::hooks::{LAST_MESSAGE, TRANSCRIPT},
    protocol::{Event, LastMessage, Protocol},
};

use crate::{
    json,
    payload::{Translated, text_of},
    session::Session,
};

const ENDING: &str = ".jsonl";

/// The ending of the file that has the length and the digest of the text at the last stop.
const SAID_ENDING: &str = ".said";

/// How much of the end of a harness's own transcript is searched: a little, and then more.
const TAIL_BYTES: [u64; 2] = [32 << 10, 4 << 20];

/// How long, and how often, a harness's own transcript is waited for.
const PAUSE: Duration = Duration::from_millis(20);
const MOST_PAUSES: usize = 100;

/// The events that add to a transcript, and the one that clears it.
pub(crate) const EVENTS: &[&str] = &["UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"];

pub(crate) fn is_kept(protocol: &Protocol) -> bool {
    !matches!(protocol.last_message, LastMessage::Unknown)
}

/// Gives the payload the model's last words and our transcript, as far as the plugin's hooks use them.
pub(crate) fn supply(session: &Session<'_>, protocol: &Protocol, translated: &mut Translated) -> io::Result<()> {
    let manifest = &session.plugin.manifest;
    if manifest.uses(&TRANSCRIPT) || manifest.uses(&LAST_MESSAGE) {
        fill_last_message(protocol, &mut translated.payload);
        if matches!(protocol.last_message, LastMessage::AfterEarlierOnes) {
            drop_earlier_messages(session, &mut translated.payload)?;
        }
    }
    if !manifest.uses(&TRANSCRIPT) || !is_kept(protocol) {
        return Ok(());
    }

    let path = json!(session.append(ENDING, &lines(translated))?.to_string_lossy());
    for part in &mut translated.parts {
        part.payload["transcript_path"] = path.clone();
    }
    translated.payload["transcript_path"] = path;
    Ok(())
}

/// A plugin's own SessionEnd hook may leave a process behind that still reads the file. That one is pruned later.
pub(crate) fn clear_at_end(session: &Session<'_>, event: &Event) {
    let manifest = &session.plugin.manifest;
    if event.ours == "SessionEnd" && manifest.uses(&TRANSCRIPT) && !manifest.has_hooks_on("SessionEnd") {
        fs::remove_file(session.file(ENDING)).ok();
        fs::remove_file(session.file(SAID_ENDING)).ok();
        fs::remove_dir(session.folder()).ok();
    }
}

fn lines(translated: &Translated) -> String {
    let payload = &translated.payload;
    let line = |role: &str, content: Value| {
        let message = json!({ "role": role, "content": content });
        let is_of_subagent = payload["agent_id"].is_string();
        let entry = json!({
            "type": role, "message": message, "isSidechain": is_of_subagent,
            "sessionId": payload["session_id"], "cwd": payload["cwd"],
        });
        format!("{entry}\n")
    };
    let id = &payload["tool_use_id"];
    let tool_use = |call: &Translated| json!({ "type": "tool_use", "id": id, "name": call.payload["tool_name"], "input": call.payload["tool_input"] });

    match payload["hook_event_name"].as_str() {
        Some("UserPromptSubmit") => line("user", payload["prompt"].clone()),
        Some("PostToolUse") => {
            let calls = if translated.parts.is_empty() { std::slice::from_ref(translated) } else { &translated.parts };
            let result =
                json!({ "type": "tool_result", "tool_use_id": id, "content": text_of(&payload["tool_response"]) });
            line("assistant", calls.iter().map(tool_use).collect()) + &line("user", json!([result]))
        }
        Some("Stop") => {
            line("assistant", json!([{ "type": "text", "text": text_of(&payload["last_assistant_message"]) }]))
        }
        _ => String::new(),
    }
}

fn fill_last_message(protocol: &Protocol, payload: &mut Value) {
    let LastMessage::InTranscript(message_in) = protocol.last_message else { return };
    if payload["hook_event_name"] != "Stop" || payload["last_assistant_message"].is_string() {
        return;
    }

    let path = payload["transcript_path"].as_str().unwrap_or_default().to_owned();
    if let Some(mark) = (protocol.transcript_mark)(payload)
        && !path.is_empty()
    {
        wait_for(&mark, &path);
    }

    for length in TAIL_BYTES {
        let Ok(tail) = tail(&path, length) else { return };
        if let Some(text) = tail.lines().rev().find_map(|line| message_in(&json::parse(line).ok()?)) {
            payload["last_assistant_message"] = json!(text);
            return;
        }
    }
}

/// Else a hook that objects to what the model said would find those words at every stop, and never let it end.
fn drop_earlier_messages(session: &Session<'_>, payload: &mut Value) -> io::Result<()> {
    let Some(all) = payload["last_assistant_message"].as_str().map(str::to_owned) else { return Ok(()) };
    let record = session.file(SAID_ENDING);

    // `stop_hook_active` does not tell: a tool call between two stops may reset it.
    if let Some((length, digest)) = fs::read_to_string(&record).unwrap_or_default().split_once(' ')
        && let Some((earlier, rest)) = all.split_at_checked(length.parse().unwrap_or(0))
        && let Some(last) = rest.strip_prefix('\n')
        && sha256(earlier) == digest
    {
        payload["last_assistant_message"] = json!(last);
    }

    fs::remove_file(&record).ok();
    session.append(SAID_ENDING, &format!("{} {}", all.len(), sha256(&all)))?;
    Ok(())
}

fn wait_for(mark: &str, path: &str) {
    for _ in 0..MOST_PAUSES {
        if tail(path, TAIL_BYTES[0]).is_ok_and(|tail| tail.contains(mark)) {
            return;
        }
        thread::sleep(PAUSE);
    }
}

fn tail(path: &str, length: u64) -> io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(length)))?;

    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
