//! A model that makes the scripted tool calls, one a request, and then says that it is done.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Recorder;
use super::http::{Request, Response};

const LAST_WORD: &str = "All done.";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Script {
    /// The agent's shell tool. A request that does not offer it (for a title, say) gets plain text.
    pub tool: String,
    /// The arguments of each call.
    pub calls: Vec<Value>,
    /// Some agents start servers in the background, so the last word waits this long for `server_log` to fill.
    pub patience: Duration,
    pub server_log: PathBuf,
}

enum Reply<'a> {
    Call { id: String, tool: &'a str, arguments: &'a Value },
    Text,
}

pub fn answer(request: &Request, script: &Script, recorder: &Recorder) -> Response {
    let Request { path, body, .. } = request;
    let endpoint = path.split('?').next().and_then(|path| path.rsplit(['/', ':']).next());
    let dialect = match endpoint {
        Some("messages") => anthropic,
        Some("responses") => responses,
        Some("completions") => chat,
        Some("streamGenerateContent") => |reply: &Reply, _: &Value| Response::events(&[gemini(reply)]),
        Some("generateContent") => |reply: &Reply, _: &Value| Response::json(&gemini(reply)),
        _ => return Response::empty("404 Not Found"),
    };
    recorder.lock().requests.push(body.clone());
    let offers_tools = body["tools"].as_array().is_some_and(|tools| !tools.is_empty());
    let offers_shell = count(&body["tools"], &|tool| tool["name"] == script.tool) > 0;
    let answered = count(body, &is_tool_result);
    let reply = match script.calls.get(answered) {
        Some(arguments) if offers_shell => {
            Reply::Call { id: format!("call_{answered}"), tool: &script.tool, arguments }
        }
        None if offers_tools => {
            await_server(script);
            recorder.lock().finished = true;
            Reply::Text
        }
        _ => Reply::Text,
    };
    dialect(&reply, body)
}

fn await_server(script: &Script) {
    let start = Instant::now();
    while start.elapsed() < script.patience && fs::metadata(&script.server_log).map_or(true, |log| log.len() == 0) {
        thread::sleep(Duration::from_millis(100));
    }
}

fn is_tool_result(value: &Value) -> bool {
    value["role"] == "tool"
        || value["type"] == "tool_result"
        || value["type"] == "function_call_output"
        || value.get("functionResponse").is_some()
}

fn count(value: &Value, matches: &dyn Fn(&Value) -> bool) -> usize {
    match value {
        _ if matches(value) => 1,
        Value::Array(items) => items.iter().map(|item| count(item, matches)).sum(),
        Value::Object(fields) => fields.values().map(|field| count(field, matches)).sum(),
        _ => 0,
    }
}

fn anthropic(reply: &Reply, request: &Value) -> Response {
    let (stop, block, delta) = match reply {
        Reply::Call { id, tool, arguments } => (
            "tool_use",
            json!({"type": "tool_use", "id": id, "name": tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
        ),
        Reply::Text => {
            ("end_turn", json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": LAST_WORD}))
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

fn responses(reply: &Reply, _: &Value) -> Response {
    let item = match reply {
        Reply::Call { id, tool, arguments } => {
            json!({"type": "function_call", "call_id": id, "name": tool, "arguments": arguments.to_string()})
        }
        Reply::Text => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LAST_WORD}]})
        }
    };
    Response::events(&[
        json!({"type": "response.created", "response": {"id": "response"}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "response"}}),
    ])
}

fn chat(reply: &Reply, request: &Value) -> Response {
    let (finish, message) = match reply {
        Reply::Call { id, tool, arguments } => {
            let function = json!({"name": tool, "arguments": arguments.to_string()});
            let call = json!({"index": 0, "id": id, "type": "function", "function": function});
            ("tool_calls", json!({"role": "assistant", "content": null, "tool_calls": [call]}))
        }
        Reply::Text => ("stop", json!({"role": "assistant", "content": LAST_WORD})),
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

fn gemini(reply: &Reply) -> Value {
    let part = match reply {
        Reply::Call { tool, arguments, .. } => json!({"functionCall": {"name": tool, "args": arguments}}),
        Reply::Text => json!({"text": LAST_WORD}),
    };
    json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plays_the_script_only_to_requests_that_offer_the_tool() {
        let script = Script { tool: "bash".into(), calls: vec![json!({"command": "first"})], ..Script::default() };
        let recorder = Recorder::default();
        let ask = |body: Value| {
            let (method, path) = ("POST".into(), "/v1/chat/completions".into());
            answer(&Request { method, path, authorization: String::new(), body }, &script, &recorder).body
        };
        let tools = json!([{"function": {"name": "bash"}}]);
        assert!(ask(json!({"messages": []})).contains(LAST_WORD));
        assert!(ask(json!({"messages": [], "tools": tools})).contains("first"));
        assert!(!recorder.lock().finished);
        assert!(ask(json!({"messages": [{"role": "tool"}], "tools": tools})).contains(LAST_WORD));
        assert!(recorder.lock().finished);
    }
}
