//! What `tackroom info ID --json` prints.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Facts {
    pub id: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub binaries: Vec<String>,
    pub evidence: String,
    pub checked_version: Option<String>,
    pub oldest_version: Option<String>,
    pub detection: Detection,
    config: Vec<Entry>,
    mcp: Vec<Entry>,
    hooks: Vec<Entry>,
    commands: Vec<Entry>,
    subagents: Vec<Entry>,
    skills: Vec<Entry>,
    instructions: Vec<Entry>,
    sessions: Vec<Entry>,
    pub overrides: Vec<Override>,
    pub support: Vec<Cell>,
    pub native_hooks: bool,
    pub events: Vec<Event>,
    pub losses: Vec<Loss>,
    pub gates: Vec<String>,
    pub limits: Vec<String>,
}

#[derive(Deserialize)]
pub struct Detection {
    pub binary_is_proof: bool,
    pub markers: Vec<String>,
    pub env: Vec<String>,
    pub project_markers: Vec<String>,
}

#[derive(Deserialize)]
pub struct Entry {
    pub path: String,
    pub scope: String,
    pub platforms: Option<Vec<String>>,
    pub evidence: String,
    pub note: Option<String>,
    pub writes: bool,
}

#[derive(Deserialize)]
pub struct Override {
    pub variable: String,
    pub moves: Vec<String>,
    pub to: Option<String>,
    pub platforms: Option<Vec<String>>,
    pub note: Option<String>,
}

#[derive(Deserialize)]
pub struct Cell {
    pub surface: String,
    pub scope: String,
    pub served: bool,
    pub platforms: Option<Vec<String>>,
    pub reason: Option<String>,
    pub via: Option<String>,
    pub since: Option<String>,
}

#[derive(Deserialize)]
pub struct Event {
    pub event: String,
    pub fires_at: String,
    pub first_only: bool,
    pub can: Vec<String>,
}

impl Facts {
    pub fn paths(&self) -> [(&str, &[Entry]); 8] {
        [
            ("config", &self.config),
            ("mcp", &self.mcp),
            ("hooks", &self.hooks),
            ("commands", &self.commands),
            ("subagents", &self.subagents),
            ("skills", &self.skills),
            ("instructions", &self.instructions),
            ("sessions", &self.sessions),
        ]
    }

    pub fn cells<'a>(&'a self, scope: &'a str) -> impl Iterator<Item = &'a Cell> {
        self.support.iter().filter(move |cell| cell.scope == scope)
    }

    /// The one reason for which nothing is served at `scope`.
    pub fn skips<'a>(&'a self, scope: &'a str) -> Option<&'a str> {
        let reason = self.cells(scope).next()?.reason.as_deref()?;
        self.cells(scope).all(|cell| !cell.served && cell.reason.as_deref() == Some(reason)).then_some(reason)
    }
}

impl Cell {
    /// `yes` with its conditions, or `no`.
    pub fn verdict(&self) -> String {
        if !self.served {
            return "no".to_owned();
        }
        let mut words = vec![self.via.as_ref().map_or("yes".to_owned(), |surface| format!("as {surface}"))];
        words.extend(self.since.as_ref().map(|version| format!("from {version}")));
        words.extend(self.platforms.as_ref().map(|platforms| format!("on {}", platforms.join(" and "))));
        words.join(", ")
    }
}

/// A level of evidence, as the end of "its facts were …".
pub fn how_known(evidence: &str) -> &'static str {
    match evidence {
        "ran" => "seen by running it",
        "source" => "read in its source",
        "docs" => "taken from its docs",
        _ => "reported by others",
    }
}

#[derive(Deserialize)]
pub struct Loss {
    pub feature: String,
    pub surface: String,
    pub note: String,
}
