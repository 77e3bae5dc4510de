//! Files that hold claims of ours beside the user's text: each is read once, and edited once for all its claims.

use std::{ffi::OsString, path::Path, rc::Rc};

use foldhash::HashMap;
use serde_json::Value;
use tackroom_core::{Error, ErrorKind, layout::Config};
use tackroom_edit::{Document, Format, Scaffold, Step, block};

use super::{
    Edit,
    entries::{self, Found},
};
use crate::{
    disk::Reads,
    ledger::{ClaimKind, ConfigEntry, Touched},
};

/// One change to a shared file, in terms that hold even if the file has changed meanwhile.
#[derive(Clone)]
pub struct Op {
    pub holds: ClaimKind,
    pub action: Action,
}

#[derive(Clone)]
pub enum Action {
    /// Add or replace. A block's body comes along.
    Put(String),
    /// Replace what is the user's, and keep it.
    Displace,
    /// Remove, or put back what was displaced.
    Remove(Option<String>),
}

/// All that is to be done to one shared file.
#[derive(Clone, Default)]
pub struct Job {
    pub plugin: String,
    pub ops: Vec<Op>,
    /// Known while we want something in the file.
    pub config: Option<Rc<Config>>,
    pub touched: Touched,
    /// No claim of any plugin stays in the file, so its seeds can go.
    pub drops_seeds: bool,
}

pub struct Edited {
    /// None when the file goes.
    pub after: Option<Vec<u8>>,
    pub touched: Touched,
    /// By selector, what was displaced.
    pub displaced: Vec<(String, String)>,
}

#[derive(Default)]
struct Opened {
    bytes: Option<Vec<u8>>,
    document: Option<Document>,
    verdict: Option<Result<(), Error>>,
    /// By key, the lists that have been searched. Every plugin's hooks are in the same few.
    lists: HashMap<Vec<String>, Value>,
}

#[derive(Default)]
pub struct SharedFiles {
    opened: HashMap<OsString, Result<Opened, Error>>,
    reads: Reads,
}

pub fn refusal(path: &Path, cause: &tackroom_edit::Error) -> Error {
    let line = cause.line.map(|line| format!("line {line}: ")).unwrap_or_default();
    Error::new(ErrorKind::Config, format!("{line}{}; the file was left untouched", cause.message))
        .with_path(path)
        .with_hint("mend the file, then run again")
}

fn text_of(path: &Path, bytes: Option<&[u8]>) -> Result<String, Error> {
    tackroom_edit::decode(bytes.unwrap_or_default().to_vec()).map_err(|cause| refusal(path, &cause))
}

fn parse(path: &Path, bytes: Option<&[u8]>, format: Format, scaffold: Scaffold) -> Result<Document, Error> {
    Document::parse(bytes.unwrap_or_default().to_vec(), format, scaffold).map_err(|cause| refusal(path, &cause))
}

impl SharedFiles {
    pub fn sharing(reads: Reads) -> Self {
        Self { opened: HashMap::default(), reads }
    }

    /// The files as these edits would leave them.
    pub fn after(edits: &[Edit]) -> Self {
        let opened = |edit: &Edit| Ok(Opened { bytes: edit.after.clone(), ..Opened::default() });
        Self { opened: edits.iter().map(|edit| (edit.path.clone().into(), opened(edit))).collect(), ..Self::default() }
    }

    fn open(&mut self, path: &Path) -> Result<&mut Opened, Error> {
        let open = || self.reads.read(path).map(|bytes| Opened { bytes, ..Opened::default() });
        self.opened.entry(path.into()).or_insert_with(open).as_mut().map_err(|error| error.clone())
    }

    pub fn document(&mut self, path: &Path, format: Format) -> Result<&Document, Error> {
        let opened = self.open(path)?;
        let document = match opened.document.take() {
            Some(document) => document,
            None => parse(path, opened.bytes.as_deref(), format, Scaffold::default())?,
        };
        Ok(opened.document.insert(document))
    }

    /// What is there of an entry or a block. A block's value is its body.
    pub fn find(&mut self, path: &Path, holds: &ClaimKind, plugin: &str) -> Result<Option<Found>, Error> {
        let found = match holds {
            ClaimKind::Element(entry) => entries::find_element(self.list(path, entry)?, entry),
            ClaimKind::Key(entry) => entries::find(self.document(path, entry.format)?, holds),
            ClaimKind::File(_) | ClaimKind::Block(_) => {
                block::get(&text_of(path, self.open(path)?.bytes.as_deref())?, plugin).map(|body| {
                    body.map(|body| Found { value: Value::String(body), position: None, in_company: false })
                })
            }
        };
        found.map_err(|cause| refusal(path, &cause))
    }

    fn list(&mut self, path: &Path, entry: &ConfigEntry) -> Result<&Value, Error> {
        if !self.open(path)?.lists.contains_key(&entry.key) {
            let list = self.document(path, entry.format)?.get(&entries::steps(&entry.key));
            let list = list.map_err(|cause| refusal(path, &cause))?.unwrap_or_default();
            self.open(path)?.lists.insert(entry.key.clone(), list);
        }
        Ok(&self.open(path)?.lists[&entry.key])
    }

    /// Whether the harness itself takes the file as it is.
    pub fn validate(&mut self, path: &Path, config: &Config, format: Format) -> Result<(), Error> {
        let Some((key, validator)) = config.validator else { return Ok(()) };
        if let Some(verdict) = &self.open(path)?.verdict {
            return verdict.clone();
        }
        let steps: Vec<_> = key.iter().map(|key| Step::from(*key)).collect();
        let document = self.document(path, format)?;
        let value = if document.keys().is_empty() {
            None
        } else {
            document.get(&steps).map_err(|cause| refusal(path, &cause))?
        };
        let verdict = value.map_or(Ok(()), |value| validator(&value)).map_err(|cause| {
            refusal(
                path,
                &tackroom_edit::Error { line: None, message: format!("the harness rejects this file: {cause}") },
            )
        });
        self.open(path)?.verdict.insert(verdict).clone()
    }

    /// Does a job on the file as it was read. Gives those bytes too.
    pub fn edit(&mut self, path: &Path, job: &Job) -> Result<(Option<Vec<u8>>, Edited), Error> {
        let opened = self.open(path)?;
        let (before, document) = (opened.bytes.take(), opened.document.take());
        self.opened.remove(path.as_os_str());
        self.reads.forget(path);
        let edited = job.run(path, before.as_deref(), document)?;
        Ok((before, edited))
    }
}

impl Job {
    pub fn run(&self, path: &Path, before: Option<&[u8]>, parsed: Option<Document>) -> Result<Edited, Error> {
        let mut touched = self.touched.clone();
        if before.is_none() {
            touched = Touched { created: true, ..Touched::default() };
        }
        let mut displaced = Vec::new();
        let bytes = match self.ops.iter().find_map(|op| op.holds.entry()) {
            None => self.run_on_text(text_of(path, before)?, &mut touched),
            Some(entry) => {
                let parsed = parsed.filter(|parsed| *parsed.scaffold() == touched.scaffold);
                let document =
                    parsed.map_or_else(|| parse(path, before, entry.format, touched.scaffold.clone()), Ok)?;
                self.run_on_document(document, &mut touched, &mut displaced)
            }
        };
        let bytes = bytes.map_err(|cause| refusal(path, &cause))?;
        let is_needless = touched.created && matches!(bytes.trim_ascii(), b"" | b"{}");
        Ok(Edited { after: (!is_needless).then_some(bytes), touched, displaced })
    }

    fn run_on_text(&self, mut text: String, touched: &mut Touched) -> Result<Vec<u8>, tackroom_edit::Error> {
        for op in &self.ops {
            text = match &op.action {
                Action::Put(body) => block::set(&text, &self.plugin, body, &mut touched.scaffold)?,
                Action::Remove(_) | Action::Displace => block::remove(&text, &self.plugin, &mut touched.scaffold)?,
            };
        }
        Ok(text.into_bytes())
    }

    fn run_on_document(
        &self,
        mut document: Document,
        touched: &mut Touched,
        displaced: &mut Vec<(String, String)>,
    ) -> Result<Vec<u8>, tackroom_edit::Error> {
        let is_removal = |op: &&Op| matches!(op.action, Action::Remove(_));
        for op in self.ops.iter().filter(is_removal) {
            self.run_op(op, &mut document, displaced)?;
        }
        for (key, value) in self.config.iter().flat_map(|config| &config.seeds) {
            if document.get(&[Step::from(*key)])?.is_none() {
                touched.before_seeds.extend(document.keys().into_iter().filter(|key| !touched.seeds.contains(key)));
                document.set(&[Step::from(*key)], value)?;
                touched.seeds.insert((*key).to_owned());
            }
        }
        for op in self.ops.iter().filter(|op| !is_removal(op)) {
            self.run_op(op, &mut document, displaced)?;
        }
        document.prune()?;
        if let Some(config) = self.config.as_ref().filter(|_| touched.created) {
            touched.stamps.extend(config.stamps.iter().map(|key| (*key).to_owned()));
        }
        let keys = document.keys();
        let (ours, theirs): (Vec<_>, Vec<_>) =
            keys.iter().partition(|key| touched.seeds.contains(*key) || touched.stamps.contains(*key));
        // What the user has added since may rely on a seed.
        if self.drops_seeds && theirs.iter().all(|key| touched.before_seeds.contains(*key)) {
            ours.iter().try_for_each(|key| document.remove(&[Step::from(key.as_str())]))?;
            document.prune()?;
        }
        let (bytes, scaffold) = document.finish()?;
        touched.scaffold = scaffold;
        Ok(bytes)
    }

    fn run_op(
        &self,
        op: &Op,
        document: &mut Document,
        displaced: &mut Vec<(String, String)>,
    ) -> Result<(), tackroom_edit::Error> {
        let Some(entry) = op.holds.entry() else { return Ok(()) };
        let key = entries::steps(&entry.key);
        match (&op.action, entries::find(document, &op.holds)?) {
            (Action::Remove(_), None) => Ok(()),
            (Action::Remove(Some(theirs)), Some(_)) => document.restore(&key, theirs),
            (Action::Remove(None), Some(found)) => document.remove(&found.steps(entry)),
            (Action::Displace, Some(_)) => {
                displaced.push((op.holds.selector(&self.plugin), document.displace(&key, &entry.value)?));
                Ok(())
            }
            (Action::Put(_), Some(found)) => document.set(&found.steps(entry), &entries::successor(entry, &found)),
            (_, None) if matches!(op.holds, ClaimKind::Element(_)) => document.push(&key, &entry.value),
            (_, None) => document.set(&key, &entry.value),
        }
    }

    /// Whether somebody has put something else in the very place of a change since the file was read.
    pub fn is_overtaken(&self, then: &[u8], now: &[u8]) -> bool {
        self.ops.iter().any(|op| match op.holds.entry() {
            Some(entry) => entries::find_in(now, &op.holds).is_some_and(|now| {
                !entries::is_alike(entry, &now.value)
                    && entries::find_in(then, &op.holds).is_none_or(|then| then.value != now.value)
            }),
            None => {
                let body = |bytes| block::get(&String::from_utf8_lossy(bytes), &self.plugin).ok().flatten();
                body(now).is_some_and(|now| Some(now) != body(then))
            }
        })
    }

    /// What the user would have to put into the file by hand.
    pub fn by_hand(&self) -> String {
        let shown = self.ops.iter().map(|op| {
            let verb = if matches!(op.action, Action::Remove(_)) { "remove" } else { "add" };
            let text = match (&op.holds, &op.action) {
                (ClaimKind::Key(entry) | ClaimKind::Element(entry), _) => {
                    let value = if matches!(op.holds, ClaimKind::Key(_)) {
                        entry.value.clone()
                    } else {
                        Value::Array(vec![entry.value.clone()])
                    };
                    let nested =
                        entry.key.iter().rev().fold(value, |value, key| serde_json::json!({ key.as_str(): value }));
                    tackroom_edit::render(&nested, entry.format).unwrap_or_else(|_| nested.to_string())
                }
                (_, Action::Put(body)) => {
                    block::set("", &self.plugin, body, &mut Scaffold::default()).unwrap_or_default()
                }
                _ => format!("the block marked `{}`", self.plugin),
            };
            format!("{verb} this by hand:\n{}", text.trim_end())
        });
        shown.collect::<Vec<_>>().join("\n")
    }
}
