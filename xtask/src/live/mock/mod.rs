//! The two servers that an agent can reach: a scripted model, and the sample's http MCP server.

mod http;
mod mcp;
mod model;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use model::Script;

/// Each run has a loopback of its own, so fixed ports never clash.
const MODEL_PORT: u16 = 8099;
/// The port in the sample's `.mcp.json`.
const MCP_PORT: u16 = 8931;

/// What the servers were sent.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Traffic {
    /// The body of each request to the model.
    pub requests: Vec<Value>,
    /// The `Authorization` header of each MCP `initialize`, empty where there was none.
    pub authorizations: Vec<String>,
    /// Whether the model played its script to the end.
    pub finished: bool,
}

/// The traffic so far, shared with the servers' threads.
#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Traffic>>);

impl Recorder {
    pub fn lock(&self) -> MutexGuard<'_, Traffic> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Starts both servers, which live as long as the process.
pub fn start(script: Script) -> Result<Recorder> {
    let recorder = Recorder::default();
    let (for_model, for_mcp) = (recorder.clone(), recorder.clone());
    http::serve(MODEL_PORT, move |request| model::answer(request, &script, &for_model))?;
    http::serve(MCP_PORT, move |request| mcp::answer(request, &for_mcp))?;
    Ok(recorder)
}
