//! `tackroom.lock`: the commit and the tree that each source resolved to.

use std::{collections::BTreeMap, path::Path};

use serde_json::Value;
use tackroom_core::{Error, digest::sha256};

use crate::{
    Typed,
    fields::{Fields, File, opens_conflict},
};

const FORMAT: i64 = 1;
const HEADER: &str = "# Written by tackroom from tackroom.toml. Commit it, and do not edit it.\n";
const PIN_KEYS: &[&str] = &["source", "version", "commit", "digest", "held"];
const REMEDY: &str = "restore the file from git, or delete it and run `sync` to resolve every source again";

/// A lock file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lock {
    /// The pin of each plugin that has a source.
    pub pins: BTreeMap<String, Pin>,
    /// Whether the file has conflict markers. The pins that its two sides dispute are left out.
    pub is_conflicted: bool,
}

/// What one source resolved to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pin {
    /// The source that it answers, from [`Pin::source_of`]. When the manifest asks for another, the pin is void.
    pub source: String,
    /// The plugin's version, for the reader of a diff.
    pub version: Option<String>,
    /// The commit, if the files came through git; for a package of npm, `npm:` and its version.
    pub commit: Option<String>,
    /// The digest of the files.
    pub digest: String,
    /// Whether it was rolled back, and stays until an update names it.
    pub held: bool,
}

impl Pin {
    /// A source in one text. A path of one machine, or an address that may hold a token, is given by its hash.
    pub fn source_of(typed: &Typed) -> String {
        let address = typed.text.split_once('@').map_or(typed.text.as_str(), |(_, rest)| rest);
        let is_absolute =
            [address, &typed.text].iter().any(|path| path.starts_with(['/', '\\']) || path.get(1..2) == Some(":"));
        let may_hold_token =
            address.contains('?') || typed.text.split_once("://").is_some_and(|url| url.1.contains('@'));

        let mut source = typed.text.clone();
        if is_absolute || may_hold_token || typed.text.contains("file://") {
            source = format!("hashed:{}", &sha256(&typed.text)[..12]);
        }
        match (&typed.reference, &typed.path) {
            (reference, Some(path)) => format!("{source}#{}:{path}", reference.as_deref().unwrap_or_default()),
            (Some(reference), None) => format!("{source}#{reference}"),
            (None, None) => source,
        }
    }
}

impl Lock {
    /// Reads a lock. `path` is only for errors.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        if !text.lines().any(opens_conflict) {
            return Ok(Self { pins: read_pins(text, path)?, is_conflicted: false });
        }

        let [ours, theirs] = sides(text).map(|side| read_pins(&side, path).unwrap_or_default());
        let mut pins = ours;
        for (name, pin) in theirs {
            match pins.get(&name) {
                Some(other) if *other != pin => pins.remove(&name),
                _ => pins.insert(name, pin),
            };
        }
        Ok(Self { pins, is_conflicted: true })
    }

    /// The pin of a plugin, if it still answers this source.
    pub fn pin(&self, name: &str, typed: &Typed) -> Option<&Pin> {
        self.pins.get(name).filter(|pin| pin.source == Pin::source_of(typed))
    }

    /// The file's text, with LF line ends.
    pub fn render(&self) -> String {
        let mut text = format!("{HEADER}format = {FORMAT}\n");
        for (name, pin) in &self.pins {
            let key = if name.contains('.') { quoted(name) } else { name.clone() };
            text += &format!("\n[plugins.{key}]\nsource = {}\n", quoted(&pin.source));
            if let Some(version) = &pin.version {
                text += &format!("version = {}\n", quoted(version));
            }
            if let Some(commit) = &pin.commit {
                text += &format!("commit = {}\n", quoted(commit));
            }
            text += &format!("digest = {}\n", quoted(&pin.digest));
            if pin.held {
                text += "held = true\n";
            }
        }
        text
    }
}

/// A JSON string is a TOML string, but for the one control character that JSON leaves bare.
fn quoted(text: &str) -> String {
    Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

fn read_pins(text: &str, path: &Path) -> Result<BTreeMap<String, Pin>, Error> {
    let file = File { path, text };
    let document = file.parse(REMEDY)?;
    let top = file.top(&document);
    if top.number("format")?.is_some_and(|format| format > FORMAT) {
        return Err(top.fault("format", "a newer tackroom wrote this lock", "update tackroom"));
    }
    top.refuse_unknown_keys(&["format", "plugins"])?;

    let mut pins = BTreeMap::new();
    for (name, fields) in top.tables("plugins")? {
        pins.insert(name.to_owned(), read_pin(&fields)?);
    }
    Ok(pins)
}

fn read_pin(fields: &Fields<'_>) -> Result<Pin, Error> {
    fields.refuse_unknown_keys(PIN_KEYS)?;
    let required = |key| fields.text(key)?.ok_or_else(|| fields.fault(key, &format!("`{key}` is missing"), REMEDY));

    let commit = fields.text("commit")?;
    let is_full_id = |id: &str| matches!(id.len(), 40 | 64) && id.bytes().all(|digit| digit.is_ascii_hexdigit());
    if commit.as_deref().is_some_and(|id| !is_full_id(id) && !id.starts_with("npm:")) {
        return Err(fields.fault("commit", "this is not the full id of a commit", REMEDY));
    }

    Ok(Pin {
        source: required("source")?,
        version: fields.text("version")?,
        commit,
        digest: required("digest")?,
        held: fields.flag("held")?.unwrap_or(false),
    })
}

/// The two versions of a file with conflict markers.
fn sides(text: &str) -> [String; 2] {
    let mut sides = [String::new(), String::new()];
    let mut receivers = 0..2;
    for line in text.split_inclusive('\n') {
        match line.get(..7) {
            Some("<<<<<<<") => receivers = 0..1,
            Some("|||||||") => receivers = 0..0,
            Some("=======") => receivers = 1..2,
            Some(">>>>>>>") => receivers = 0..2,
            _ => sides[receivers.clone()].iter_mut().for_each(|side| side.push_str(line)),
        }
    }
    sides
}
