//! A call that holds several files or edits reaches scripts as one call for each.

use std::fs;

use serde_json::{Value, json};

use crate::machine::{Machine, assert_only_notice, hook};

cases![
    each_change_of_a_patch_is_a_write_or_an_edit,
    one_refused_file_refuses_the_patch,
    an_approval_must_cover_every_part,
    a_rewritten_edit_goes_back_into_its_list,
];

const PATCH: &str = "*** Begin Patch
*** Add File: new.txt
+one
+two
*** Update File: old.txt
@@ fn main
 before
-bad
+good
 after
@@
 anchor
+added
*** End of File
  *** Delete File: /gone.txt
*** Update File: from.txt
*** Move to: to.txt
*** End Patch
";

fn patch(machine: &Machine, input: Value) -> Value {
    machine.fire("rich", "PreToolUse", json!({ "tool_name": "patch", "tool_input": input })).json()
}

fn each_change_of_a_patch_is_a_write_or_an_edit() {
    for input in [json!(PATCH), json!({ "text": PATCH }), json!({ "text": PATCH.replace('\n', "\r\n") })] {
        let machine = Machine::with(&[hook("PreToolUse", "cat >>seen", json!({ "matcher": "Write|Edit" }))]);
        assert_eq!(patch(&machine, input), json!({}));

        let seen = fs::read_to_string(machine.work.join("seen")).unwrap();
        let payloads = seen.lines().map(|line| line.parse::<Value>().unwrap());
        let calls: Vec<_> = payloads.map(|payload| json!([payload["tool_name"], payload["tool_input"]])).collect();
        let file = |name: &str| machine.work.join(name);
        let expected = json!([
            ["Write", { "file_path": file("new.txt"), "content": "one\ntwo\n" }],
            ["Edit", { "file_path": file("old.txt"), "old_string": "bad", "new_string": "good" }],
            ["Edit", { "file_path": file("old.txt"), "old_string": "anchor", "new_string": "anchor\nadded" }],
            ["Write", { "file_path": "/gone.txt", "content": "" }],
            ["Edit", { "file_path": file("from.txt"), "old_string": "", "new_string": "" }],
            ["Write", { "file_path": file("to.txt"), "content": "" }],
        ]);
        assert_eq!(json!(calls), expected);
    }
}

fn one_refused_file_refuses_the_patch() {
    let machine = Machine::with(&[hook("PreToolUse", "echo no >&2; exit 2", json!({ "if": "Edit(old.txt)" }))]);
    assert_eq!(patch(&machine, json!(PATCH)), json!({ "decision": "Block", "reason": "no" }));
    assert_eq!(patch(&machine, json!(PATCH.replace("old.txt", "other.txt"))), json!({}));
    assert_eq!(patch(&machine, json!("no patch at all"))["decision"], "Block");
}

fn an_approval_must_cover_every_part() {
    let allow = r#"echo '{"hookSpecificOutput":{"permissionDecision":"allow"}}'"#;
    let machine = Machine::with(&[hook("PreToolUse", allow, json!({ "matcher": "Write" }))]);
    assert_eq!(patch(&machine, json!(PATCH)), json!({}));
    assert_eq!(patch(&machine, json!("*** Add File: a\n+a"))["decision"], "Allow");
}

fn a_rewritten_edit_goes_back_into_its_list() {
    let rewrite = r#"if grep -q secret; then echo '{"hookSpecificOutput":{"updatedInput":{"new_string":"***"}}}'; fi"#;
    let machine = Machine::with(&[hook("PreToolUse", rewrite, json!({}))]);
    let input = |second: &str| json!({ "path": "/a", "edits": [{ "after": "fine" }, { "after": second }] });
    let answer = machine.fire("rich", "PreToolUse", json!({ "tool_name": "replace", "tool_input": input("secret") }));
    assert_eq!(answer.json(), json!({ "input": input("***") }));

    assert_only_notice(&patch(&machine, json!("*** Add File: a\n+secret")), "cannot be done here");
}
