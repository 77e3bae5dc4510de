//! Text for the model that the harness cannot take now. It is held until an event at which it can.

use std::{fs, io};

use tackroom_core::{
    feature::hooks::{ASYNC_ANSWER, TOOL_CONTEXT},
    protocol::{Can, Decision, Event, Protocol},
};

use crate::{handler::Handler, session::Session, verdict::Verdict};

const CONTEXT: &str = ".context";
/// Text for which an agent must go on, even if it was about to stop.
const FINDINGS: &str = ".findings";

/// Whether context from before a tool call has to wait for the call's end.
pub(crate) fn delays_tool_context(protocol: &Protocol) -> bool {
    !protocol.can("PreToolUse", Can::Context) && protocol.can("PostToolUse", Can::Context)
}

/// Holds what a background handler has to say.
pub(crate) fn keep_late_answer(session: &Session<'_>, handler: &Handler<'_>, verdict: Verdict) -> io::Result<()> {
    if !session.plugin.manifest.uses(&ASYNC_ANSWER) {
        return Ok(());
    }
    if handler.wakes_with.is_some() && verdict.decision == Decision::Block {
        hold(session, FINDINGS, &verdict.reasons)?;
    }
    hold(session, CONTEXT, &verdict.context)
}

/// Holds the verdict's context if the event cannot carry it, and adds what was held if it can.
pub(crate) fn exchange(session: &Session<'_>, protocol: &Protocol, event: &Event, verdict: &mut Verdict) {
    let manifest = &session.plugin.manifest;
    let is_delayed = manifest.uses(&TOOL_CONTEXT) && delays_tool_context(protocol);
    if !is_delayed && !manifest.uses(&ASYNC_ANSWER) {
        return;
    }

    let is_refused = verdict.decision == Decision::Block && event.ours != "PostToolUse";
    if event.ours == "Stop" && event.can.contains(&Can::Block) {
        if let Some(findings) = release(session, FINDINGS) {
            verdict.decision = Decision::Block;
            verdict.reasons.push(findings);
        }
    } else if is_refused {
        // Context beside a refusal may never reach the model.
    } else if event.can.contains(&Can::Context) && event.ours != "SubagentStart" {
        verdict.context.splice(..0, [FINDINGS, CONTEXT].into_iter().filter_map(|ending| release(session, ending)));
    } else if event.ours == "PreToolUse"
        && let Err(cause) = hold(session, CONTEXT, &verdict.context)
    {
        verdict.faults.push(format!("a hook's context is lost: {cause}"));
    }
}

fn hold(session: &Session<'_>, ending: &str, texts: &[String]) -> io::Result<()> {
    if !texts.is_empty() {
        session.append(ending, &(texts.join("\n") + "\n\n"))?;
    }
    Ok(())
}

/// The file is moved first, so that only one of several runners gets the text.
fn release(session: &Session<'_>, ending: &str) -> Option<String> {
    let taken = session.file(&format!("{ending}.{}", std::process::id()));
    fs::rename(session.file(ending), &taken).ok()?;

    let text = fs::read_to_string(&taken);
    fs::remove_file(taken).ok();
    Some(text.ok()?.trim_end().to_owned())
}
