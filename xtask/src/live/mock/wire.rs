//! One reply of the model, in the form of each API.

use serde_json::{Value, json};

use super::http::Response;
use super::script::{Reply, find};

pub fn anthropic(reply: &Reply, request: &Value) -> Response {
    let (stop, block, delta) = match reply {
        Reply::Call { id, tool, arguments } => (
            "tool_use",
            json!({"type": "tool_use", "id": id, "name": tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
        ),
        Reply::Text(text) => {
            ("end_turn", json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}))
        }
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    // Claude Code joins messages that share an id.
    let id = format!("msg_{}", request["messages"].as_array().map_or(0, Vec::len));
    let message = json!({
        "id": id, "type": "message", "role": "assistant", "model": request["model"], "content": [], "usage": usage,
    });
    Response::events(&[
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}

pub fn responses(reply: &Reply, request: &Value) -> Response {
    let item = match reply {
        Reply::Call { id, tool, arguments: Value::String(input) } => {
            json!({"type": "custom_tool_call", "id": format!("ctc_{id}"), "call_id": id, "name": tool, "input": input})
        }
        Reply::Call { id, tool, arguments } if tool == "tool_search" => {
            json!({"type": "tool_search_call", "call_id": id, "execution": "client", "arguments": arguments})
        }
        Reply::Call { id, tool, arguments } => {
            let mut call =
                json!({"type": "function_call", "call_id": id, "name": tool, "arguments": arguments.to_string()});
            if let Some((namespace, name)) = in_namespace(tool, request) {
                call["namespace"] = namespace.into();
                call["name"] = name.into();
            }
            call
        }
        Reply::Text(text) => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
        }
    };
    Response::events(&[
        json!({"type": "response.created", "response": {"id": "response"}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "response", "output": [item]}}),
    ])
}

/// The namespace in which a request offers `tool`, and its name there. `tool` may be that name, or join the two.
fn in_namespace<'a>(tool: &str, request: &'a Value) -> Option<(&'a str, &'a str)> {
    for group in find(request, &|value| value["type"] == "namespace") {
        let namespace = group["name"].as_str()?;
        for name in group["tools"].as_array()?.iter().filter_map(|each| each["name"].as_str()) {
            if tool == name || tool == format!("{}__{name}", namespace.trim_end_matches('_')) {
                return Some((namespace, name));
            }
        }
    }
    None
}

pub fn chat(reply: &Reply, request: &Value) -> Response {
    let (finish, message) = match reply {
        Reply::Call { id, tool, arguments } => {
            let function = json!({"name": tool, "arguments": arguments.to_string()});
            let call = json!({"index": 0, "id": id, "type": "function", "function": function});
            ("tool_calls", json!({"role": "assistant", "content": null, "tool_calls": [call]}))
        }
        Reply::Text(text) => ("stop", json!({"role": "assistant", "content": text})),
    };
    let envelope = |object: &str, choice: Value| {
        let usage = json!({"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2});
        let model = &request["model"];
        json!({"id": "chat", "object": object, "created": 1, "model": model, "choices": [choice], "usage": usage})
    };
    if request["stream"] != true {
        let choice = json!({"index": 0, "message": message, "finish_reason": finish});
        return Response::json(&envelope("chat.completion", choice));
    }
    let mut response = Response::events(&[
        envelope("chat.completion.chunk", json!({"index": 0, "delta": message, "finish_reason": null})),
        envelope("chat.completion.chunk", json!({"index": 0, "delta": {}, "finish_reason": finish})),
    ]);
    response.body.push_str("data: [DONE]\n\n");
    response
}

pub fn gemini(reply: &Reply) -> Value {
    let part = match reply {
        Reply::Call { tool, arguments, .. } => json!({"functionCall": {"name": tool, "args": arguments}}),
        Reply::Text(text) => json!({"text": text}),
    };
    json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    })
}
