//! Harnesses that run no hook commands, but load a JavaScript module that can call the runner.

use serde_json::json;

use crate::protocol::{Answer, Can, Decision, Protocol, Reply};

/// What every bridge speaks. The first prompt opens a session, since only a prompt can carry context.
pub const PROTOCOL: Protocol = Protocol::STANDARD.answer(answer).opens_at(Some("UserPromptSubmit"));

/// An event at which a hook can object, and add context.
pub const BLOCK_OR_ADD: &[Can] = &[Can::Block, Can::Context];

/// A tool call in a harness that cannot put a hook's question to the user.
pub const GUARD: &[Can] = &[Can::Block, Can::Context, Can::Rewrite];

/// A tool call in a harness that can.
pub const GUARD_OR_ASK: &[Can] = &[Can::Block, Can::Ask, Can::Context, Can::Rewrite];

/// `HookAnswer` of the runner's `bridge.d.ts`. It has no "allow": the harness's own permissions always apply.
fn answer(answer: &Answer) -> Reply {
    Reply::json(json!({
        "block": answer.blocked(),
        "ask": (answer.decision == Decision::Ask).then_some(&answer.reason),
        "context": answer.context,
        "input": answer.input,
        "notice": answer.notice,
    }))
}
