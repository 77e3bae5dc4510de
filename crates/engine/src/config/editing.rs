//! A shared file under edit. It is parsed once, takes the tasks of any number of plugins, and is finished once.

use std::path::Path;

use serde_json::Value;
use tackroom_core::{Error, ErrorKind, layout::Config};
use tackroom_edit::{Document, Error as EditError, Format, Step, block};

use super::{
    entries::{self, Found, steps},
    lists::Lists,
    task::{Action, Op, Task},
};
use crate::ledger::{ClaimKind, FileAdditions};

pub struct Editing {
    body: Body,
    /// While a document is open, it has the scaffold.
    additions: FileAdditions,
}

enum Body {
    Text(String),
    Document(Document, Lists),
}

/// A shared file after its tasks.
pub struct Finished {
    /// None when the file goes.
    pub bytes: Option<Vec<u8>>,
    pub additions: FileAdditions,
}

/// The entries that a task displaced, each with its selector.
pub type Displaced = Vec<(String, String)>;

pub fn refusal(path: &Path, cause: &EditError) -> Error {
    let line = cause.line.map(|line| format!("line {line}: ")).unwrap_or_default();
    Error::new(ErrorKind::Config, format!("{line}{}; the file was left untouched", cause.message))
        .with_path(path)
        .with_hint("mend the file, then run again")
}

impl Editing {
    /// Opens a file as a config of some format, or else as plain text.
    pub fn open(before: Option<&[u8]>, format: Option<Format>, additions: &FileAdditions) -> Result<Self, EditError> {
        let additions = match before {
            Some(_) => additions.clone(),
            None => FileAdditions { created: true, ..FileAdditions::default() },
        };

        let bytes = before.unwrap_or_default().to_vec();
        let body = match format {
            Some(format) => {
                Body::Document(Document::parse(bytes, format, additions.scaffold.clone())?, Lists::default())
            }
            None => Body::Text(tackroom_edit::decode(bytes)?),
        };
        Ok(Self { body, additions })
    }

    /// Opens a file, and does some tasks on it.
    pub fn replay(
        before: Option<&[u8]>,
        format: Option<Format>,
        additions: &FileAdditions,
        tasks: &[Task],
    ) -> Result<Self, EditError> {
        let mut editing = Self::open(before, format, additions)?;
        for task in tasks {
            editing.run(task)?;
        }
        Ok(editing)
    }

    pub fn document(&self) -> Option<&Document> {
        match &self.body {
            Body::Document(document, _) => Some(document),
            Body::Text(_) => None,
        }
    }

    /// The file as it stands, if it is open as plain text.
    pub fn text(&self) -> Option<&str> {
        match &self.body {
            Body::Text(text) => Some(text),
            Body::Document(..) => None,
        }
    }

    /// What is there of an entry or a block.
    pub fn find(&mut self, holds: &ClaimKind, plugin: &str) -> Result<Option<Found>, EditError> {
        match (&mut self.body, holds) {
            (Body::Document(document, lists), ClaimKind::Key(_) | ClaimKind::Element(_)) => lists.find(document, holds),
            (Body::Text(text), ClaimKind::Block(_)) => {
                Ok(block::get(text, plugin)?.map(|body| Found::of(Value::String(body))))
            }
            _ => Err(EditError { line: None, message: "links make it both a config and a file of text".to_owned() }),
        }
    }

    /// After an error, the file may be half edited.
    pub fn run(&mut self, task: &Task) -> Result<Displaced, EditError> {
        match &mut self.body {
            Body::Document(document, lists) => edit_document(document, lists, task, &mut self.additions),
            Body::Text(text) => {
                for op in &task.ops {
                    *text = match &op.action {
                        Action::PutBlock(body) => block::set(text, &task.plugin, body, &mut self.additions.scaffold)?,
                        _ => block::remove(text, &task.plugin, &mut self.additions.scaffold)?,
                    };
                }
                Ok(Displaced::new())
            }
        }
    }

    pub fn finish(self) -> Result<Finished, EditError> {
        let mut additions = self.additions;
        let bytes = match self.body {
            Body::Text(text) => text.into_bytes(),
            Body::Document(document, _) => {
                let (bytes, scaffold) = document.finish()?;
                additions.scaffold = scaffold;
                bytes
            }
        };

        let is_needless = additions.created && matches!(bytes.trim_ascii(), b"" | b"{}");
        Ok(Finished { bytes: if is_needless { None } else { Some(bytes) }, additions })
    }
}

fn edit_document(
    document: &mut Document,
    lists: &mut Lists,
    task: &Task,
    additions: &mut FileAdditions,
) -> Result<Displaced, EditError> {
    let (removals, others): (Vec<&Op>, Vec<&Op>) = task.ops.iter().partition(|op| op.is_removal());
    let mut displaced = Displaced::new();

    for op in removals {
        run_op(document, lists, op)?;
    }
    if let Some(config) = &task.config {
        add_seeds(document, config, additions)?;
    }
    for op in others {
        if let Some(theirs) = run_op(document, lists, op)? {
            displaced.push((op.holds.selector(&task.plugin), theirs));
        }
    }

    document.prune()?;
    if task.drops_seeds {
        drop_seeds(document, additions)?;
    }
    Ok(displaced)
}

/// Gives the entry that the op displaced, if it did.
fn run_op(document: &mut Document, lists: &mut Lists, op: &Op) -> Result<Option<String>, EditError> {
    let Some(entry) = op.holds.entry() else { return Ok(None) };
    let key = steps(&entry.key);

    let found = lists.find(document, &op.holds)?;
    if found.is_none() && matches!((&op.action, &op.holds), (Action::Put, ClaimKind::Element(_))) {
        document.push(&key, &entry.value)?;
        lists.note_pushed(entry);
        return Ok(None);
    }

    lists.note_changed(entry);
    match (&op.action, found) {
        (Action::Restore(theirs), _) => document.restore(&key, theirs)?,
        (Action::Remove, Some(found)) => document.remove(&found.steps(entry))?,
        (Action::Remove, None) => {}
        (Action::Displace, Some(_)) => return document.displace(&key, &entry.value).map(Some),
        (_, Some(found)) => document.set(&found.steps(entry), &entries::successor(entry, &found))?,
        (_, None) => document.set(&key, &entry.value)?,
    }
    Ok(None)
}

fn add_seeds(document: &mut Document, config: &Config, additions: &mut FileAdditions) -> Result<(), EditError> {
    for (key, value) in &config.seeds {
        if document.get(&[Step::from(*key)])?.is_some() {
            continue;
        }
        additions.before_seeds.extend(document.keys().into_iter().filter(|key| !additions.seeds.contains(key)));
        document.set(&[Step::from(*key)], value)?;
        additions.seeds.insert((*key).to_owned());
    }

    if additions.created {
        additions.stamps.extend(config.stamps.iter().map(|key| (*key).to_owned()));
    }
    Ok(())
}

fn drop_seeds(document: &mut Document, additions: &FileAdditions) -> Result<(), EditError> {
    let is_ours = |key: &String| additions.seeds.contains(key) || additions.stamps.contains(key);
    let (ours, theirs): (Vec<String>, Vec<String>) = document.keys().into_iter().partition(is_ours);

    // What the user has added since may rely on a seed.
    if ours.is_empty() || theirs.iter().any(|key| !additions.before_seeds.contains(key)) {
        return Ok(());
    }
    for key in ours {
        document.remove(&[Step::Key(key)])?;
    }
    document.prune()
}
