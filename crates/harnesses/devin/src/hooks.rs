use tackroom_core::prelude::*;

pub(crate) const TOOLS: &[Tool] = &[
    Tool::named("Bash", "exec"),
    Tool::named("Read", "read"),
    Tool::named("Write", "write"),
    Tool::named("Edit", "edit"),
    Tool::named("Edit", "apply_patch").parts(Parts::Patch),
    Tool::named("Grep", "grep"),
    Tool::named("Glob", "glob"),
];

pub(crate) static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[
        Event::same("SessionStart", &[Can::Context]),
        Event::same("UserPromptSubmit", &[Can::Block, Can::Context]),
        Event::same("PreToolUse", &[Can::Block, Can::Rewrite]),
        Event::same("PermissionRequest", &[Can::Block]),
        Event::same("PostToolUse", &[Can::Context]),
        Event::named("PostCompact", "PostCompaction", &[]),
        Event::same("Stop", &[Can::Block]),
        Event::same("SessionEnd", &[]),
    ])
    .tools(TOOLS)
    .answer(answer);

/// `permissionDecision` is not documented, so every refusal is a top-level `block`.
fn answer(answer: &Answer) -> Reply {
    if let Some(reason) = answer.blocked() {
        return Reply::json(json!({ "decision": "block", "reason": reason }));
    }
    let mut undecided = answer.clone();
    undecided.decision = Decision::None;
    Reply::json(json!({ "hookSpecificOutput": undecided.standard()["hookSpecificOutput"] }))
}
