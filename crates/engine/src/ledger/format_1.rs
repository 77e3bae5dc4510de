//! Reads a record of format 1. It is written as format 2 by the next run that installs, updates or heals its plugin.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use tackroom_load::{Settings, source::Origin};

use super::{
    claim::{Claim, CreatedPaths},
    record::{Chosen, Digests, Journal, Owned, Phase, Profile, Record, Resolution, RunnerFiles},
};
use crate::setup::{Choices, Only};

#[derive(Deserialize)]
pub struct Format1 {
    name: String,
    version: Option<String>,
    program: String,
    #[serde(default)]
    phase: Phase,
    origin: Option<Origin>,
    commit: Option<String>,
    settings: Settings,
    #[serde(default)]
    choices: Choices,
    /// Each harness that it is in, with the surfaces that it is limited to there.
    harnesses: BTreeMap<String, Only>,
    #[serde(default)]
    uses_runner: bool,
    files: Digests,
    #[serde(default)]
    dropped: BTreeSet<String>,
    claims: Vec<Claim>,
    #[serde(default)]
    made: CreatedPaths,
}

impl From<Format1> for Record {
    fn from(old: Format1) -> Self {
        let mut choices = old.choices;
        let mut owned = Owned { made: old.made, ..Owned::default() };
        for (id, only) in old.harnesses {
            if only != choices.only {
                choices.only_in.insert(id.clone(), only);
            }
            owned.harnesses.insert(id, Profile::default());
        }
        if old.uses_runner {
            owned.runner = Some(RunnerFiles::default());
        }

        let earlier_files = old.dropped.into_iter().map(|file| (file, Vec::new())).collect();
        Self {
            format: 1,
            name: old.name,
            program: old.program,
            chosen: Chosen { origin: old.origin, settings: old.settings, choices, ..Chosen::default() },
            resolved: Resolution {
                version: old.version,
                commit: old.commit,
                translation: 1,
                files: old.files,
                ..Resolution::default()
            },
            owned,
            claims: old.claims,
            journal: Journal { phase: old.phase, earlier_files },
            ..Self::default()
        }
    }
}
