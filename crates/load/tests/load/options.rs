use serde_json::json;
use tackroom_core::{
    Error,
    plugin::{Part, Plugin, Template},
};
use tackroom_load::{Settings, load};

use crate::{FILLER, Files, MANIFEST, assert_one_problem, assert_says, process, settings, text, tree};

const NEEDED: Files<'_> = &[("host", "${HOME}"), ("token", "MY_TOKEN")];

fn configured(files: Files<'_>, options: Files<'_>) -> Result<Plugin, Error> {
    let manifest = json!({ "name": "a", "userConfig": {
        "host": { "type": "string", "required": true },
        "token": { "type": "string", "required": true, "sensitive": true },
        "port": { "type": "number", "default": 80, "min": 1, "max": 99 },
        "debug": { "type": "boolean" },
    }});
    let mut files = tree(files);
    files.extend(tree(&[FILLER, (MANIFEST, &manifest.to_string())]));
    let options = options.iter().map(|(key, value)| ((*key).into(), (*value).into())).collect();
    load(files, &Settings { options, ..settings() })
}

fn hook(handler: &str) -> Plugin {
    let file = format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{{"type": "command", {handler}}}]}}]}}}}"#);
    configured(&[("hooks/hooks.json", &file)], NEEDED).unwrap()
}

#[test]
fn a_value_is_text_and_a_secret_is_a_reference() {
    let arg = "${user_config.host}:${user_config.port}${user_config.debug}/${user_config.token}";
    let servers = json!({ "db": { "command": "x", "args": [arg] } }).to_string();
    let plugin = configured(&[(".mcp.json", &servers)], NEEDED).unwrap();
    let token = Part::Var { name: "MY_TOKEN".into(), default: None };
    assert_eq!(process(&plugin.servers[0]).args, [Template(vec![text("${HOME}:80/"), token.clone()])]);
    assert_eq!(plugin.options["token"], Template(vec![token]));
    assert_eq!(plugin.options.keys().collect::<Vec<_>>(), ["host", "port", "token"]);
}

#[test]
fn a_hook_takes_options_only_as_arguments() {
    let plugin = hook(r#""command": "x", "args": ["${user_config.port}", "${CLAUDE_PLUGIN_ROOT:-.}"]"#);
    assert_eq!(plugin.hooks[0].handler["args"], json!(["80", "${CLAUDE_PLUGIN_ROOT:-.}"]));
    let refused = [
        (r#""command": "x ${user_config.port}""#, "shell command"),
        (r#""command": "x", "args": ["${user_config.token}"]"#, "comes from a variable"),
    ];
    for (handler, cause) in refused {
        let plugin = hook(handler);
        assert_eq!(plugin.hooks, []);
        assert_one_problem(&plugin, true, cause);
    }
}

#[test]
fn a_body_gets_values_but_no_secret() {
    let plugin = configured(&[("agents/a.md", "${user_config.port} ${user_config.token} ${X:-}")], NEEDED).unwrap();
    assert_eq!(plugin.subagents[0].body, "80 ${user_config.token} ${X:-}");
    assert_one_problem(&plugin, false, "stays as written");
}

#[test]
fn a_missing_value_names_the_flag() {
    assert_says(&configured(&[], &[]).unwrap_err(), "--set host=VALUE --set token=VALUE");
}

#[test]
fn a_bad_value_is_refused_and_never_repeated() {
    let cases = [
        ("token", "ghp_canary123", "name, in capitals, of a variable"),
        ("token", "SK-CANARY", "name, in capitals, of a variable"),
        ("port", "canary", "a number"),
        ("port", "NaN", "a number"),
        ("port", "0", "at least 1"),
        ("port", "100", "at most 99"),
        ("debug", "canary", "`true` or `false`"),
        ("typo", "canary", "its options are debug, host, port, token"),
    ];
    for (key, value, cause) in cases {
        let error = configured(&[], &[NEEDED, &[(key, value)]].concat()).unwrap_err();
        assert_says(&error, cause);
        assert!(!format!("{error:?}").contains(value), "{error}");
    }
}
