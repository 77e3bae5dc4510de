use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::is_word;
use crate::plugin::Plugin;

/// Whether a text names one of the plugin's pieces, or a tool of one of its servers, as Claude Code does.
pub fn has_own_names(plugin: &Plugin, text: &str) -> bool {
    let names_a_piece = |after: &str| {
        let mut prompts = plugin.commands.iter().chain(&plugin.skills).chain(&plugin.subagents);
        prompts.any(|prompt| after.starts_with(&prompt.name))
    };
    let start = format!("{}:", plugin.name);
    text.contains("mcp__plugin_") || text.match_indices(&start).any(|(at, _)| names_a_piece(&text[at + start.len()..]))
}

/// What Claude Code calls a plugin's pieces, and what another harness calls them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Names(pub BTreeMap<String, String>);

impl Names {
    /// How the names of a server's tools start in Claude Code.
    pub fn tool_prefix(plugin: &str, server: &str) -> String {
        format!("mcp__plugin_{plugin}_{server}__").replace(|letter| !is_word(letter) && letter != '-', "_")
    }

    /// `text`, with each whole name replaced. `plugin` is in every one of them.
    pub fn apply(&self, plugin: &str, text: &str) -> String {
        let mut found = Vec::new();
        for start in [format!("{plugin}:"), "mcp__plugin_".to_owned()] {
            for (at, _) in text.match_indices(&start) {
                let typed = text[..at].strip_suffix('/').and_then(|before| self.name_at(text, before.len()));
                found.extend(typed.or_else(|| self.name_at(text, at)));
            }
        }
        found.sort_unstable();

        let mut out = String::with_capacity(text.len());
        let mut done = 0;
        for (at, ours, theirs) in found {
            if at >= done {
                out.extend([&text[done..at], theirs]);
                done = at + ours.len();
            }
        }
        out + &text[done..]
    }

    /// The longest name that stands at `at`, and is no part of a longer word or of a path.
    fn name_at(&self, text: &str, at: usize) -> Option<(usize, &str, &str)> {
        let in_name = |letter: char| is_word(letter) || letter == '-';
        if text[..at].ends_with(|letter| in_name(letter) || letter == '/') {
            return None;
        }
        let is_there = |ours: &str| match text[at..].strip_prefix(ours) {
            Some(after) => ours.ends_with("__") || !after.starts_with(in_name),
            None => false,
        };
        let (ours, theirs) = self.0.iter().rfind(|(ours, _)| is_there(ours))?;
        Some((at, ours, theirs))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_are_replaced() {
        let pairs = [("p:go", "p-go"), ("/p:go", "$p-go"), ("p:go:far", "go-far"), ("mcp__plugin_p_s__", "s_")];
        let names = Names(pairs.iter().map(|(ours, theirs)| (ours.to_string(), theirs.to_string())).collect());

        assert_eq!(names.apply("p", "p:go, `/p:go` p:go:far mcp__plugin_p_s__list"), "p-go, `$p-go` go-far s_list");
        let others = "up:go p:gone p:go-on host/p:go mcp__plugin_q_s__list";
        assert_eq!(names.apply("p", others), others);
    }
}
