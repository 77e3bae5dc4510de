//! The variables that move a harness's files.

use serde::Serialize;
use tackroom_core::{Empty, Info, Override, Platform, Root};

use crate::paths::tags;

/// A variable that moves a file or folder of a harness. Of those with the same `moves`, the first that is set wins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct EnvOverride {
    /// The variable's name.
    pub variable: &'static str,
    /// What it moves: one template, or one for each platform that differs.
    pub moves: Vec<&'static str>,
    /// Where to, such as `$XDG_CONFIG_HOME/tool`. None where the harness works the place out by a rule of its own.
    pub to: Option<String>,
    /// The platforms on which it is read, where not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platforms: Option<Vec<Platform>>,
    /// What becomes of an empty or a relative value, where that is unusual.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

pub(crate) fn of(info: &Info) -> Vec<EnvOverride> {
    info.roots.iter().flat_map(|root| root.moved_by.iter().map(|variable| describe(root, variable))).collect()
}

fn describe(root: &Root, variable: &Override) -> EnvOverride {
    let mut moves: Vec<_> = Platform::ALL.iter().filter_map(|platform| root.template(*platform)).collect();
    moves.dedup();
    let to = format!("${}/{}", variable.name, variable.then);
    let note = match variable.empty {
        Empty::Refused => Some("an empty value fails the install"),
        Empty::Disputed => Some("an empty value fails a plugin with a status line, and draws a warning otherwise"),
        _ => variable.absolute_only.then_some("a relative value is ignored"),
    };
    EnvOverride {
        variable: variable.name,
        moves,
        to: variable.by.is_none().then(|| to.trim_end_matches('/').to_owned()),
        platforms: tags(variable.on),
        note,
    }
}
