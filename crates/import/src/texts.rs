//! Instructions and path rules.
//!
//! Each file is one piece, so that another harness which reads it already can be spared just that file. The first that
//! is always sent becomes the instructions, and each other one a rule.

use std::{
    collections::{BTreeSet, VecDeque},
    path::{Path, PathBuf},
};

use serde_json::{Map, Value, json};
use tackroom_core::{Surface, dialect::Rules};
use tackroom_load::{front_matter, globs};

use crate::{files, piece::Body, places::Place, reader::Reader};

/// Front matter by which a rule waits until the user or the model asks for it.
const ON_REQUEST: &[(&str, &str)] = &[
    ("inclusion", "manual"),
    ("inclusion", "auto"),
    ("trigger", "manual"),
    ("trigger", "model_decision"),
    ("type", "agent_requested"),
    ("type", "manual"),
];

/// A file that waits to be read, and the name that it gives a rule.
struct Waiting {
    place: Place,
    file: PathBuf,
    name: String,
}

impl Reader<'_> {
    pub(crate) fn texts(&mut self) {
        let dialect = self.places.layout.rules.as_ref().map_or(Rules::STANDARD, |(_, dialect)| *dialect);
        let mut waiting = VecDeque::new();
        for place in self.visit([self.places.instructions(), self.places.rules()].concat()) {
            let files = if place.path.is_dir() {
                files::below(&place.path, dialect.suffix)
            } else {
                vec![(place.path.clone(), place.plugin.clone().unwrap_or_else(|| stem(&place.path)))]
            };
            waiting.extend(files.into_iter().map(|(file, name)| Waiting { place: place.clone(), file, name }));
        }

        let mut seen = BTreeSet::new();
        while let Some(next) = waiting.pop_front() {
            if !seen.insert(files::real(&next.file)) {
                continue;
            }
            let Some((front, body)) = self.front_and_body(&next.file) else { continue };
            let (body, mut included) = self.without_includes(&body, &next.file);
            // A harness that is to get an import must not be taken to have a file which it may not follow.
            if self.places.with_doubtful && !self.is_native() {
                included.clear();
            }
            for file in included {
                self.import.reads.insert(files::real(&file));
                waiting.push_back(Waiting { place: next.place.clone(), name: stem(&file), file });
            }
            if !body.is_empty() {
                self.text(&next, &Value::Object(front), &body, &dialect);
            }
        }
    }

    fn text(&mut self, text: &Waiting, front: &Value, body: &str, dialect: &Rules) {
        let name = self.free_rule_name(&text.name);
        let written = [dialect.key, "paths", "globs"].iter().find_map(|key| front.get(key)).unwrap_or(&Value::Null);
        let mut paths = match globs::read(written) {
            Ok(paths) => paths,
            Err(why) => return self.leave(format!("rules/{name}"), format!("its list of paths {why}"), &text.file),
        };
        if front["alwaysApply"] == true {
            paths.clear();
        }

        let is_on_request = ON_REQUEST.iter().any(|(key, value)| front[*key] == *value)
            || (front["alwaysApply"] == false && written.as_str().unwrap_or_default().is_empty() && paths.is_empty());
        if is_on_request {
            let why = "it is sent only on request, which other agents cannot do; make it a skill";
            return self.leave(format!("rules/{name}"), why, &text.file);
        }

        let is_first = self.import.pieces.iter().all(|piece| piece.surface != Surface::Instructions);
        if paths.is_empty() && is_first {
            return self.add(&text.place, &text.file, Surface::Instructions, &name, Body::Text(format!("{body}\n")));
        }

        let mut ours = Map::new();
        if !paths.is_empty() {
            ours.insert("paths".to_owned(), json!(paths));
        }
        let markdown = front_matter::render(&ours, &format!("{body}\n"));
        self.add(&text.place, &text.file, Surface::Rules, &name, Body::Text(markdown));
    }

    fn free_rule_name(&self, written: &str) -> String {
        let stem = written.trim_start_matches('.').to_lowercase().replace(['/', ' ', ':'], "-");
        let is_free =
            |name: &String| self.import.pieces.iter().all(|it| it.surface != Surface::Rules || it.name != *name);
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        std::iter::once(stem.clone()).chain(numbered).find(is_free).unwrap_or_default()
    }

    /// Takes out each line that is only `@file.md`, which few other agents follow, and gives those files.
    /// The markers of a block whose plugin is gone go too.
    fn without_includes(&self, body: &str, file: &Path) -> (String, Vec<PathBuf>) {
        let cx = &self.source.cx;
        let mut kept = Vec::new();
        let mut included = Vec::new();
        let mut in_code = false;
        for line in body.lines() {
            in_code ^= line.starts_with("```");
            let named = line.trim().strip_prefix('@').filter(|path| path.ends_with(".md") && !in_code);
            let path = named.map(|path| match path.strip_prefix("~/") {
                Some(below_home) => cx.host.home.join(below_home),
                None => file.with_file_name("").join(path),
            });

            // A file from outside a project must not be committed with it.
            let is_at_scope =
                |path: &PathBuf| !cx.is_project() || files::real(path).starts_with(files::real(cx.project));
            match path {
                Some(path) if path.is_file() && is_at_scope(&path) => included.push(path),
                _ if line.starts_with("<!-- tackroom:") => {}
                _ => kept.push(line),
            }
        }
        (kept.join("\n").trim().to_owned(), included)
    }
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
