use tackroom_core::{
    family::{
        entry_checks::{each_server, lacks_target},
        field_types::mistyped,
    },
    prelude::*,
};

pub(crate) const FILE: Root = Root::new("~/.cline/data/settings/cline_mcp_settings.json").moved_by(&[
    Override::var("CLINE_MCP_SETTINGS_PATH"),
    Override::var("CLINE_DATA_DIR").then("settings/cline_mcp_settings.json"),
    Override::var("CLINE_DIR").then("data/settings/cline_mcp_settings.json"),
]);

/// `"type": "http"` would void the file.
const MCP: Mcp = Mcp::STANDARD.http_type(Some("streamableHttp")).cwd(true).their_keys(&[
    "disabled",
    "timeout",
    "autoApprove",
    "metadata",
    "oauth",
    "oauthClient",
]);

pub(crate) fn servers() -> Servers {
    let config = Config::new(FILE.at(""), Json::STRICT);
    Servers::new(config.valid_if(&["mcpServers"], |servers| each_server(servers, fault)), MCP)
}

fn fault(entry: &Value) -> Option<&'static str> {
    // `cline mcp add` nests the same keys under `transport`.
    let transport = entry.get("transport").filter(|nested| nested.is_object()).unwrap_or(entry);
    let type_fits = match transport.get("type").map(Value::as_str) {
        None => true,
        Some(Some("stdio")) => transport["command"].is_string(),
        Some(Some("sse" | "streamableHttp")) => transport["url"].is_string(),
        Some(_) => false,
    };
    let wrong_type =
        (!type_fits).then_some("needs the `type` stdio with a `command`, or sse or streamableHttp with a `url`");
    mistyped(transport, Value::is_string).or(lacks_target(transport)).or(wrong_type)
}
