//! The runner's input. The first line is a matcher, and the rest is a harness's payload.
//!
//! The payload goes through every event of every registered protocol. What comes out has the fields that scripts
//! count on, and every protocol can spell an answer to it.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::{Map, Value};
// Linking the library is what registers the harnesses.
use tackroom as _;
use tackroom_core::{
    plugin::Hook,
    protocol::{Answer, Decision, Event, Protocol},
};

fuzz_target!(|input: &str| {
    let (matcher, payload) = input.split_once('\n').unwrap_or((input, ""));
    let protocols: Vec<_> = tackroom_core::backends().iter().filter_map(|backend| backend.info().protocol).collect();
    assert!(!protocols.is_empty());
    match serde_json::from_str::<Value>(payload) {
        Ok(payload) => {
            for protocol in protocols {
                protocol.events.iter().for_each(|event| translate(protocol, event, &payload));
            }
        }
        // Where another event carries SessionStart, the matcher is run as well as compiled.
        Err(_) => protocols.into_iter().for_each(|protocol| try_matcher(protocol, matcher)),
    }
});

fn translate(protocol: &Protocol, event: &Event, payload: &Value) {
    let Some(translated) = tackroom_runner::translate(protocol, event, payload.clone(), &["notes", "my-db"]) else {
        return;
    };
    assert_eq!(translated.payload["hook_event_name"], event.ours);
    for key in ["cwd", "session_id", "transcript_path"] {
        assert!(!translated.payload[key].is_null(), "no {key} in {}", translated.payload);
    }
    if event.ours == "PreToolUse" {
        assert_eq!(translated.payload["tool_name"], translated.tool_names[0]);
    }
    let mut answer = Answer::new(event.ours, event.theirs);
    answer.payload = payload.clone();
    answer.input = translated.payload.get("tool_input").filter(|input| input.is_object()).cloned();
    answer.reason = "a reason".into();
    for decision in [Decision::None, Decision::Block] {
        answer.decision = decision;
        (protocol.answer)(&answer);
    }
}

fn try_matcher(protocol: &Protocol, matcher: &str) {
    let handler: Map<_, _> =
        [("type", "command"), ("command", "true")].into_iter().map(|(key, value)| (key.into(), value.into())).collect();
    for event in ["PreToolUse", "SessionStart"] {
        let hook = Hook { event: event.into(), matcher: Some(matcher.into()), handler: handler.clone() };
        if let Err(reason) = tackroom_runner::support(&hook, protocol) {
            assert!(!reason.is_empty());
        }
    }
}
