//! Handlers of the type `http`. The machine's `curl` makes the request, with its proxies and certificates.

use std::{
    io::{self, Write},
    process::Command,
    time::Duration,
};

use regex_lite::{Captures, Regex};
use serde_json::{Map, Value};
use tackroom_core::Host;

use crate::outcome::{End, Outcome};

/// Posts `payload`. The body of a success is the handler's answer, and anything else is a failure.
pub(crate) fn post(
    curl: Command,
    request: &Map<String, Value>,
    host: &Host,
    payload: &[u8],
    limit: Duration,
) -> Outcome {
    let mut outcome = run(curl, request, host, payload, limit).unwrap_or_else(|cause| Outcome::not_started(&cause));
    // Its status 2 is no refusal.
    if matches!(outcome.end, End::Exit(code) if code != 0) {
        outcome.end = End::Failure("got no answer".to_owned());
    }
    outcome
}

fn run(
    mut curl: Command,
    request: &Map<String, Value>,
    host: &Host,
    payload: &[u8],
    limit: Duration,
) -> io::Result<Outcome> {
    let mut body = tempfile::NamedTempFile::new()?;
    body.write_all(payload)?;

    // Headers may hold secrets, so they go through a pipe, and neither into a file nor onto the command line.
    let mut config = option("url", request.get("url").and_then(Value::as_str).unwrap_or_default());
    config += &option("data-binary", &format!("@{}", body.path().display()));
    config += &option("header", "Content-Type: application/json");
    for (name, value) in request.get("headers").and_then(Value::as_object).into_iter().flatten() {
        let value = with_variables(value.as_str().unwrap_or_default(), request, host)?;
        // A leading `@` would name a file of headers.
        config += &option("header", &format!("{}: {value}", name.trim_start_matches('@')));
    }

    curl.args(["--disable", "--silent", "--show-error", "--fail", "--globoff", "--proto", "=http,https"]);
    if host.var("NO_PROXY").or(host.var("no_proxy")).is_none() {
        curl.args(["--noproxy", "localhost,127.0.0.1,::1"]);
    }
    curl.args(["--config", "-"]);
    Ok(Outcome::of(curl, config.as_bytes(), limit))
}

fn option(name: &str, value: &str) -> String {
    let value = value.replace(['\r', '\n', '\0'], "").replace('\\', r"\\").replace('"', "\\\"");
    format!("{name} = \"{value}\"\n")
}

/// Only a variable that `allowedEnvVars` lists is filled in. Any other is empty.
fn with_variables(text: &str, request: &Map<String, Value>, host: &Host) -> io::Result<String> {
    let allowed = request.get("allowedEnvVars").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let reference = Regex::new(r"\$\{[A-Za-z_]\w*\}|\$[A-Za-z_]\w*").map_err(io::Error::other)?;
    let filled = reference.replace_all(text, |found: &Captures<'_>| {
        let name = found[0].trim_matches(['$', '{', '}']);
        if allowed.iter().any(|one| one == name) { host.raw_var(name).unwrap_or_default() } else { "" }
    });
    Ok(filled.into_owned())
}
