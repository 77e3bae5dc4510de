//! The far end of an `http` hook. It denies a command that holds `ask-the-desk`.

use serde_json::json;

use super::http::{Request, Response};

pub const DESK_REFUSAL: &str = "THE-DESK says no";

pub fn answer(request: &Request) -> Response {
    let command = request.body["tool_input"]["command"].as_str().unwrap_or_default();
    if !command.contains("ask-the-desk") {
        return Response::json(&json!({}));
    }
    Response::json(&json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": DESK_REFUSAL,
    }}))
}
