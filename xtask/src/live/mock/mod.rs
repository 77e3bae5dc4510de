//! The two servers that an agent can reach: a scripted model, and one for the plugins' MCP server and http hook.

mod desk;
mod http;
mod mcp;
mod model;
mod script;
mod traffic;
mod wire;

use anyhow::Result;

pub use desk::DESK_REFUSAL;
pub use mcp::SEARCH_RESULT;
pub use script::{Errand, LAST_WORD, Script, Step, map_strings, quoted, results, texts};
pub use traffic::{Recorder, Traffic};

/// Each run has a loopback of its own, so fixed ports never clash.
const MODEL_PORT: u16 = 8099;
/// The port in the sample's `.mcp.json`.
const MCP_PORT: u16 = 8931;

/// Starts both servers, which live as long as the process.
pub fn start(script: Script) -> Result<Recorder> {
    let recorder = Recorder::default();
    let (for_model, for_mcp) = (recorder.clone(), recorder.clone());
    http::serve(MODEL_PORT, move |request| model::answer(request, &script, &for_model))?;
    http::serve(MCP_PORT, move |request| match request.path.as_str() {
        "/hook" => desk::answer(request),
        _ => mcp::answer(request, &for_mcp),
    })?;
    Ok(recorder)
}
