//! A scratch machine at one scope, and the ways to run a check over the registry or over the rows of a table.

use std::{
    collections::BTreeMap,
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde_json::Value;
use tackroom::{
    HarnessReport, Host, PieceReport, Platform, Plugin, Report, Runner, Scope, Tackroom, View,
    registry::{Harness, PathScope},
    testing::Machine,
};
use tackroom_tests::{all_ids, piece, sample, sample_folder, write};

pub const SAMPLE: &str = "field-notes";
pub const SCOPES: [PathScope; 2] = [PathScope::User, PathScope::Project];

pub struct World {
    pub machine: Machine,
    pub host: Host,
    pub scope: Scope,
    /// The harnesses that every command names, where one of them is served only so.
    named: Option<Vec<String>>,
}

impl World {
    /// A machine of the current platform on which exactly `ids` are detected.
    pub fn new(ids: &[&str], scope: PathScope) -> Self {
        Self::on(Platform::CURRENT, ids, scope)
    }

    pub fn on(platform: Platform, ids: &[&str], scope: PathScope) -> Self {
        let machine = Machine::on(platform, ids).unwrap();
        let scope = if scope == PathScope::User { Scope::User } else { Scope::Project { path: machine.project() } };
        let needs_naming = ids.iter().any(|id| tackroom_tests::is_named_only(id));
        let named = needs_naming.then(|| ids.iter().map(|id| (*id).to_owned()).collect());
        Self { host: machine.host(), machine, scope, named }
    }

    pub fn with_all(scope: PathScope) -> Self {
        Self::new(&all_ids(), scope)
    }

    /// The folder that holds the home, the project and PATH.
    pub fn root(&self) -> PathBuf {
        self.machine.home().parent().unwrap().to_owned()
    }

    /// A path as tables spell it: from `~` for the home, from `@` for a folder outside it, else from the project.
    pub fn path(&self, spelled: &str) -> PathBuf {
        let (start, rest) = match spelled.split_at_checked(1) {
            Some(("~", rest)) => (self.machine.home(), rest),
            Some(("@", rest)) => (self.root().join("elsewhere"), rest),
            _ => (self.machine.project(), spelled),
        };
        rest.split('/').filter(|name| !matches!(*name, "" | ".")).fold(start, |path, name| path.join(name))
    }

    /// Writes a file. With a `/` at its end, the path is made as a folder.
    pub fn put(&self, spelled: &str, text: &str) {
        if spelled.ends_with('/') {
            fs::create_dir_all(self.path(spelled)).unwrap();
        } else {
            write(self.path(spelled), text);
        }
    }

    /// Sets variables spelled as `NAME=value NAME=value`. A value that starts with `@` is a path.
    pub fn export(&mut self, variables: &str) {
        for (name, value) in variables.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
            let value = if value.starts_with('@') { self.path(value).display().to_string() } else { value.into() };
            self.host.vars.insert(name.to_owned(), value);
        }
    }

    /// Writes a config, with `PROJECT`, `ABOVE` and `HOME` in its text standing for those folders.
    #[cfg(unix)]
    pub fn put_config(&self, spelled: &str, text: &str) {
        let folders = [("PROJECT", self.machine.project()), ("ABOVE", self.root()), ("HOME", self.machine.home())];
        let fill = |text: String, (name, path): &(&str, PathBuf)| text.replace(name, &path.display().to_string());
        let (path, text) = (self.path(spelled), folders.iter().fold(text.replace(r"\n", "\n"), fill));
        // What is there already stays, as it would when the tool itself adds a setting.
        let merged = match (fs::read_to_string(&path), text.parse::<Value>()) {
            (Ok(_), Ok(new)) => merged(self.value(&path), new).to_string(),
            (Ok(old), Err(_)) => format!("{old}\n{text}\n"),
            (Err(_), _) => text,
        };
        write(path, merged);
    }

    /// A config in any format, as JSON.
    pub fn value(&self, path: &Path) -> Value {
        (*tackroom::disk(&self.host).value(path)).clone()
    }

    pub fn tackroom(&self) -> Tackroom {
        let runner = Runner::at(sample_folder().join("instructions.md")).named("tackroom");
        let tackroom = Tackroom::on(self.host.clone(), runner).unwrap().scope(self.scope.clone());
        match &self.named {
            Some(ids) => tackroom.harnesses(ids).unwrap(),
            None => tackroom,
        }
    }

    #[track_caller]
    pub fn install(&self) -> Report {
        self.install_plugin(&sample())
    }

    #[track_caller]
    pub fn install_plugin(&self, plugin: &Plugin) -> Report {
        succeeded(self.tackroom().install(plugin).unwrap())
    }

    #[track_caller]
    pub fn uninstall(&self) -> Report {
        succeeded(self.tackroom().uninstall(SAMPLE).unwrap())
    }

    #[track_caller]
    pub fn status(&self) -> Report {
        succeeded(self.tackroom().status(None).unwrap())
    }

    /// When each file and folder last changed, tackroom's own included.
    pub fn stamps(&self) -> BTreeMap<PathBuf, SystemTime> {
        let (mut stamps, mut open) = (BTreeMap::new(), vec![self.root()]);
        while let Some(path) = open.pop() {
            open.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
            stamps.insert(path.clone(), path.symlink_metadata().unwrap().modified().unwrap());
        }
        stamps
    }

    /// Runs `action`, and fails if it makes, removes or rewrites anything.
    #[track_caller]
    pub fn without_a_write<T>(&self, what: &str, action: impl FnOnce(Tackroom) -> T) -> T {
        let before = self.stamps();
        let result = action(self.tackroom().before_each_write(|path| panic!("{} is written", path.display())));
        let after = self.stamps();
        let touched: Vec<_> =
            before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).collect();
        assert!(touched.is_empty(), "{what} touched {touched:?}");
        result
    }
}

#[cfg(unix)]
fn merged(old: Value, new: Value) -> Value {
    let (Value::Object(mut old), Value::Object(new)) = (old, new.clone()) else { return new };
    for (key, value) in new {
        let below = old.remove(&key).unwrap_or_default();
        old.insert(key, merged(below, value));
    }
    old.into()
}

/// The piece of the sample that tables mean by a surface's name.
#[track_caller]
pub fn sample_piece<'r>(report: &'r Report, id: &str, surface: &str) -> &'r PieceReport {
    let name = match surface {
        "mcp" => "notes-local",
        "hooks" => "PreToolUse",
        "commands" => "note",
        "subagents" => "note-checker",
        "skills" => "note-style",
        _ => SAMPLE,
    };
    piece(report, id, surface.parse().unwrap(), name)
}

#[track_caller]
pub fn succeeded(report: Report) -> Report {
    assert!(!report.has_failures(), "{report}");
    report
}

#[track_caller]
pub fn harness<'r>(report: &'r Report, id: &str) -> &'r HarnessReport {
    report.plugins[0].harness(id).unwrap_or_else(|| panic!("{id} is not in the report:\n{report}"))
}

/// The pieces of one harness that are on disk, with their paths.
pub fn written<'r>(report: &'r Report, id: &str) -> impl Iterator<Item = (&'r PieceReport, &'r Path)> {
    harness(report, id).pieces.iter().filter_map(|piece| Some((piece, piece.path.as_deref()?)))
}

/// One line for each piece of a harness, to compare two reports by.
pub fn states(report: &Report, id: &str) -> Vec<String> {
    let line = |piece: &PieceReport| format!("{} {}: {}", piece.surface, piece.name, piece.state.as_str());
    harness(report, id).pieces.iter().map(line).collect()
}

pub fn serves(harness: Harness, scope: PathScope) -> bool {
    harness.support().iter().any(|cell| cell.scope == scope && cell.served)
}

/// Runs every case, and then fails with the names of all that failed.
#[track_caller]
pub fn each<T>(cases: impl IntoIterator<Item = (String, T)>, check: impl Fn(T)) {
    let (mut count, mut failed) = (0, Vec::new());
    for (name, case) in cases {
        count += 1;
        if catch_unwind(AssertUnwindSafe(|| check(case))).is_err() {
            eprintln!("^ in: {name}\n");
            failed.push(name);
        }
    }
    assert!(count > 0, "there is no case");
    assert!(failed.is_empty(), "{} of {count} cases failed:\n{}", failed.len(), failed.join("\n"));
}

/// Runs `check` on a fresh machine for every registered harness, at each scope that it serves.
#[track_caller]
pub fn each_harness(check: impl Fn(&'static str, &World)) {
    let cells = Harness::all().flat_map(|harness| SCOPES.map(|scope| (harness, scope)));
    let cases = cells.filter(|(harness, scope)| serves(*harness, *scope));
    each(cases.map(|(harness, scope)| (format!("{} at {scope} scope", harness.id()), (harness.id(), scope))), |case| {
        check(case.0, &World::new(&[case.0], case.1));
    });
}

/// Runs `check` on each row of a table. `|` parts the cells, and a line that starts with `#` is a comment.
#[track_caller]
pub fn each_row<const CELLS: usize>(table: &str, check: impl Fn([&str; CELLS])) {
    let rows = table.lines().map(str::trim).filter(|row| !row.is_empty() && !row.starts_with('#'));
    each(rows.map(|row| (row.to_owned(), row)), |row| {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        check(cells.try_into().expect("the row has another number of cells"));
    });
}

pub fn scope_named(name: &str) -> PathScope {
    SCOPES.into_iter().find(|scope| scope.to_string() == name).expect("a scope")
}

/// The names of the listed files that hold `text`, but for the copies in a project's `.tackroom`.
pub fn holding(files: &BTreeMap<String, Vec<u8>>, text: &str) -> Vec<String> {
    let outside = files.iter().filter(|(name, _)| !name.starts_with("project/.tackroom/"));
    outside.filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(text)).map(|(name, _)| name.clone()).collect()
}
