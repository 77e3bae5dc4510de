//! The results of `plugins` and `outdated`.

use std::fmt;

use serde::Serialize;

use super::{text::printable, types::Notice};

const SHORT_COMMIT: usize = 7;

/// What is installed at one scope.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Inventory {
    /// One entry a plugin, by name.
    pub plugins: Vec<InventoryEntry>,
}

/// One installed plugin.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct InventoryEntry {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: Option<String>,
    /// Where it came from, without the ref.
    pub source: Option<String>,
    /// The branch, tag or commit that updates stay on.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The commit that is installed.
    pub commit: Option<String>,
    /// Whether it is switched on.
    pub enabled: bool,
    /// Its pieces that are switched off.
    pub disabled: Vec<String>,
    /// Whether it was rolled back, and stays until an update names it.
    pub held: bool,
    /// The program that installed it.
    pub program: String,
    /// The harnesses that it is in.
    pub harnesses: Vec<String>,
    /// About how many tokens its text adds to every session. What servers list and hooks print is not counted.
    pub tokens: Option<usize>,
    /// Why its record or our copy cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Notice>,
}

/// What the sources have now.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Updates {
    /// One entry a plugin, by name.
    pub plugins: Vec<UpdatesEntry>,
}

/// One installed plugin beside its source.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct UpdatesEntry {
    /// Its name.
    pub name: String,
    /// Whether the source has other files for it, on the ref that it follows.
    pub outdated: bool,
    /// Whether it was rolled back, and stays until an update names it.
    pub held: bool,
    /// The version that is installed.
    pub version: Option<String>,
    /// The commit that is installed.
    pub commit: Option<String>,
    /// The source's version.
    pub latest_version: Option<String>,
    /// The source's commit.
    pub latest_commit: Option<String>,
    /// Why the source could not be asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Notice>,
}

impl Updates {
    /// Whether a source could not be asked.
    pub fn has_failures(&self) -> bool {
        self.plugins.iter().any(|plugin| plugin.error.is_some())
    }
}

impl fmt::Display for Inventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.plugins.is_empty() {
            return writeln!(f, "No plugin is installed.");
        }
        write_columns(f, &self.plugins.iter().map(InventoryEntry::cells).collect::<Vec<_>>())
    }
}

impl InventoryEntry {
    fn cells(&self) -> Vec<String> {
        let mut source = self.source.clone().unwrap_or_else(|| format!("added by {}", self.program));
        if let Some(reference) = &self.reference {
            source += &format!("#{reference}");
        }

        let mut remarks = Vec::new();
        if !self.enabled {
            remarks.push("disabled".to_owned());
        } else if let Some(tokens) = self.tokens.filter(|tokens| *tokens > 0) {
            remarks.push(format!("about {tokens} tokens a session"));
        }
        if self.enabled && !self.disabled.is_empty() {
            remarks.push(format!("{} disabled", self.disabled.join(", ")));
        }
        if self.held {
            remarks.push("held".to_owned());
        }
        remarks.extend(self.error.as_ref().map(with_fix));
        vec![self.name.clone(), edition(&self.version, &self.commit), source, remarks.join("; ")]
    }
}

impl fmt::Display for Updates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = Vec::new();
        for plugin in &self.plugins {
            let mut news = match &plugin.error {
                Some(error) => format!("error: {}", with_fix(error)),
                None if plugin.outdated => format!("-> {}", edition(&plugin.latest_version, &plugin.latest_commit)),
                None => continue,
            };
            if plugin.held {
                news += ", but held";
            }
            rows.push(vec![plugin.name.clone(), edition(&plugin.version, &plugin.commit), news]);
        }
        if rows.is_empty() { writeln!(f, "All is up to date.") } else { write_columns(f, &rows) }
    }
}

fn edition(version: &Option<String>, commit: &Option<String>) -> String {
    let commit = commit.as_ref().filter(|commit| !commit.contains(':'));
    let commit = commit.map(|commit| commit.chars().take(SHORT_COMMIT).collect::<String>());
    match (version, commit) {
        (Some(version), Some(commit)) => format!("{version} ({commit})"),
        (Some(version), None) => version.clone(),
        (None, Some(commit)) => commit,
        (None, None) => "-".to_owned(),
    }
}

fn with_fix(notice: &Notice) -> String {
    match &notice.fix {
        Some(fix) => format!("{} (fix: {fix})", notice.message),
        None => notice.message.clone(),
    }
}

fn write_columns(f: &mut fmt::Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    for row in rows {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let width = rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
            line += &format!("{cell:width$}  ");
        }
        writeln!(f, "{}", printable(&line.trim_end().replace('\n', " ")))?;
    }
    Ok(())
}
