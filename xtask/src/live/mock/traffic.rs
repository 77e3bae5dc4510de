//! What the mocks were sent.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What the servers were sent.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Traffic {
    /// The body of each request to the model.
    pub requests: Vec<Value>,
    /// The `Authorization` header of each MCP `initialize`, empty where there was none.
    pub authorizations: Vec<String>,
    /// Whether the model has ended a turn.
    pub finished: bool,
    /// Whether it has come to the end of its script.
    pub played_all: bool,
}

/// The traffic so far, shared with the servers' threads.
#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Traffic>>);

impl Recorder {
    pub fn lock(&self) -> MutexGuard<'_, Traffic> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
