//! The files that we share with the user, as the plan so far leaves them. Each is read and parsed once.

use std::{cell::RefCell, collections::BTreeMap, path::PathBuf, rc::Rc};

use serde_json::Value;
use tackroom_core::{Error, layout::Config};
use tackroom_edit::{Document, Error as EditError, Format};

use crate::{
    config::{Editing, Finished, Found, Task, refusal, steps},
    ledger::{ClaimKind, FileAdditions},
};

/// The bytes of a file; none if there is no file.
pub type Bytes = Option<Rc<Vec<u8>>>;

/// By real path.
pub type SharedFiles = RefCell<BTreeMap<std::ffi::OsString, Result<Rc<RefCell<SharedFile>>, Error>>>;

/// One shared file, and the tasks that the plan has for it so far.
pub struct SharedFile {
    path: PathBuf,
    before: Bytes,
    /// What the ledger says that we had added before this run.
    additions: FileAdditions,
    tasks: Vec<Task>,
    format: Option<Format>,
    editing: Option<Editing>,
    /// Whether the harness itself takes the file.
    verdict: Option<Result<(), Error>>,
}

/// All that a plan does to one shared file.
pub struct ConfigEdit {
    pub path: PathBuf,
    pub format: Option<Format>,
    pub before: Bytes,
    pub additions_before: FileAdditions,
    pub tasks: Vec<Task>,
    pub after: Result<(Bytes, FileAdditions), Error>,
}

pub fn slice(bytes: &Bytes) -> Option<&[u8]> {
    bytes.as_deref().map(Vec::as_slice)
}

impl SharedFile {
    pub fn new(path: PathBuf, before: Option<Vec<u8>>, additions: FileAdditions) -> Self {
        let before = before.map(Rc::new);
        Self { path, before, additions, tasks: Vec::new(), format: None, editing: None, verdict: None }
    }

    pub fn is_edited(&self) -> bool {
        !self.tasks.is_empty()
    }

    fn replay(&self) -> Result<Editing, EditError> {
        Editing::replay(slice(&self.before), self.format, &self.additions, &self.tasks)
    }

    /// The first format that the file can be read in is the one that it keeps for this run.
    fn editing(&mut self, format: Option<Format>) -> Result<&mut Editing, Error> {
        let editing = match self.editing.take() {
            Some(editing) => editing,
            None => {
                if !self.is_edited() {
                    self.format = format;
                }
                self.replay().map_err(|cause| refusal(&self.path, &cause))?
            }
        };
        Ok(self.editing.insert(editing))
    }

    pub fn find(&mut self, holds: &ClaimKind, plugin: &str) -> Result<Option<Found>, Error> {
        let format = holds.entry().map(|entry| entry.format);
        self.editing(format)?.find(holds, plugin).map_err(|cause| refusal(&self.path, &cause))
    }

    /// Reads something from the file as a config. None if it is open as plain text.
    pub fn with_document<T>(&mut self, format: Format, read: impl FnOnce(&Document) -> T) -> Result<Option<T>, Error> {
        Ok(self.editing(Some(format))?.document().map(read))
    }

    /// The value at `key` of a file that is being edited as a config.
    pub fn value_at(&mut self, key: &[&str]) -> Option<Value> {
        self.editing(self.format).ok()?.document()?.get(&steps(key)).ok()?
    }

    /// Refuses a file that cannot be parsed, or that the harness itself would throw away.
    pub fn validate(&mut self, config: &Config, format: Format) -> Result<(), Error> {
        self.editing(Some(format))?;
        let Some((key, validator)) = config.validator else { return Ok(()) };
        if let Some(verdict) = &self.verdict {
            return verdict.clone();
        }

        let judge = |document: &Document| {
            if document.keys().is_empty() {
                return Ok(());
            }
            let Some(value) = document.get(&steps(key))? else { return Ok(()) };
            validator(&value)
                .map_err(|cause| EditError { line: None, message: format!("the harness rejects this file: {cause}") })
        };
        let verdict = self.with_document(format, judge)?.unwrap_or(Ok(()));
        self.verdict.insert(verdict.map_err(|cause| refusal(&self.path, &cause))).clone()
    }

    /// Does a task, and gives the entries that it displaced. One that fails leaves the file as the others left it.
    pub fn run(&mut self, task: Task) -> Result<Vec<(String, String)>, Error> {
        match self.editing(task.format())?.run(&task) {
            Ok(displaced) => {
                self.tasks.push(task);
                Ok(displaced)
            }
            Err(cause) => {
                self.editing = None;
                Err(refusal(&self.path, &cause))
            }
        }
    }

    /// The bytes after the tasks so far. For a config they are done again, so that is for rare readers.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        if !self.is_edited() {
            return slice(&self.before).map(<[u8]>::to_vec);
        }
        if let Some(text) = self.editing.as_ref().and_then(Editing::text) {
            return Some(text.into());
        }
        self.replay().and_then(Editing::finish).ok()?.bytes
    }

    /// Ends the editing. From then on, this is the file as the plan leaves it.
    pub fn finish(&mut self) -> ConfigEdit {
        let editing = self.editing.take().map_or_else(|| self.replay(), Ok);
        let after = match editing.and_then(Editing::finish) {
            Ok(Finished { bytes, additions }) => Ok((bytes.map(Rc::new), additions)),
            Err(cause) => Err(refusal(&self.path, &cause)),
        };

        let edit = ConfigEdit {
            path: self.path.clone(),
            format: self.format,
            before: self.before.clone(),
            additions_before: self.additions.clone(),
            tasks: std::mem::take(&mut self.tasks),
            after,
        };
        if let Ok((bytes, additions)) = &edit.after {
            self.before.clone_from(bytes);
            self.additions.clone_from(additions);
        }
        edit
    }
}

impl ConfigEdit {
    pub fn changes_bytes(&self) -> bool {
        self.after.as_ref().is_ok_and(|(after, _)| *after != self.before)
    }
}
