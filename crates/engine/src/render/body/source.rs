//! What is known at install: the plugin's paths, and the names of its pieces.

use tackroom_core::{
    body::{self, Names, Part},
    plugin::Plugin,
};

/// Characters that end a path in Markdown.
const AROUND_A_PATH: &[char] = &[' ', '\t', '\n', '\r', '(', ')', '[', ']', '<', '>', '`', '"', '\'', '#', '*', '@'];

/// Where a text comes from, and what its references become.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub plugin: &'a Plugin,
    /// Our copy of the plugin, its data folder and the installing program, as written text names them.
    pub root: &'a str,
    pub data: &'a str,
    pub program: &'a str,
    pub names: &'a Names,
    /// The folder in the plugin of the skill that the text belongs to.
    pub skill_folder: Option<&'a str>,
    /// The folder in the plugin that its relative links start from.
    pub link_folder: Option<&'a str>,
}

impl Source<'_> {
    /// A text that nobody invokes, such as a subagent's prompt or a file beside a skill.
    pub fn plain(&self, text: &str) -> String {
        let mut out = String::with_capacity(text.len());
        for part in body::parse_plain(text, self.skill_folder) {
            match &part {
                Part::Text(text) => out += &self.prose(text),
                _ => out += self.path(&part).unwrap_or_default(),
            }
        }
        out
    }

    /// Literal text, with links and names that hold in the other harness.
    pub fn prose(&self, text: &str) -> String {
        self.names.apply(&self.plugin.name, &self.with_links(text))
    }

    /// The path that a part stands for, if it is one.
    pub fn path(&self, part: &Part) -> Option<&str> {
        match part {
            Part::Root => Some(self.root),
            Part::Data => Some(self.data),
            Part::Program => Some(self.program),
            Part::Project => Some("."),
            _ => None,
        }
    }

    /// A skill is copied without its surroundings, so links to those lead into our copy of the plugin.
    fn with_links(&self, text: &str) -> String {
        if !text.contains("../") && !text.contains("/SKILL.md") {
            return text.to_owned();
        }

        let mut out = String::with_capacity(text.len());
        for word in text.split_inclusive(AROUND_A_PATH) {
            let link = word.trim_end_matches(AROUND_A_PATH).trim_end_matches(['.', ',', ';', ':']);
            match self.left_behind(link) {
                Some(path) => out.extend([self.root, "/", &path, &word[link.trim_end_matches('/').len()..]]),
                None => out += word,
            }
        }
        out
    }

    /// The file of the plugin that a link leads to, if the skill's copy lacks it.
    fn left_behind(&self, link: &str) -> Option<String> {
        // A bare `../` is more often a `cd` in the user's project.
        let leads_up = link.starts_with("../") && !link.trim_matches(['.', '/']).is_empty();
        if link.starts_with('/') || !(leads_up || link.ends_with("/SKILL.md")) {
            return None;
        }

        let path = body::locate(&self.plugin.files, self.link_folder?, link)?;
        let skill_folder = self.skill_folder?;
        let is_copied = match path.strip_prefix(skill_folder) {
            Some(inner) => !inner.ends_with("/SKILL.md"),
            None => skill_folder.strip_suffix('/') == Some(&path),
        };
        if is_copied { None } else { Some(path) }
    }
}

#[cfg(test)]
pub mod tests {
    use tackroom_core::plugin::{Content, File};

    use super::*;

    /// Runs `test` on the source of the skill `skills/a`.
    pub fn with_source<T>(root: &str, test: impl FnOnce(Source<'_>) -> T) -> T {
        let mut plugin = Plugin { name: "p".into(), ..Plugin::default() };
        for path in ["references/x.md", "skills/a/own.md", "skills/a/deep/SKILL.md", "skills/b/SKILL.md"] {
            plugin
                .files
                .insert(path.into(), File { content: Content::Bytes(Vec::new().into()), size: 0, executable: false });
        }
        let names = Names([("p:b".to_owned(), "p-b".to_owned())].into());
        let folder = Some("skills/a/");
        let (data, program) = ("/data", "tackroom");
        test(Source { plugin: &plugin, root, data, program, names: &names, skill_folder: folder, link_folder: folder })
    }

    #[test]
    fn links_that_the_copy_would_break_lead_to_our_copy() {
        let plain = |text: &str| with_source("/r", |source| source.plain(text));

        assert_eq!(
            plain("[x](../../references/x.md#top), `../../references/`."),
            "[x](/r/references/x.md#top), `/r/references/`."
        );
        assert_eq!(
            plain("See ../b/SKILL.md and deep/SKILL.md."),
            "See /r/skills/b/SKILL.md and /r/skills/a/deep/SKILL.md."
        );
        assert_eq!(plain("$CLAUDE_PLUGIN_ROOT/references p:b"), "/r/references p-b");

        let others = "own.md ../a/own.md ../missing.md ../../../../etc/passwd cd ../";
        assert_eq!(plain(others), others);
    }
}
