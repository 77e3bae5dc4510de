//! Reads and checks `tackroom.toml`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use tackroom_core::{Error, Surface};
use tackroom_load::Builder;

use crate::{
    Entry, Manifest, Source, Typed,
    fields::{Fields, File},
    policy, server,
};

const TOP_KEYS: &[&str] = &["harnesses", "except", "vendor", "permissions", "rules", "plugins", "servers"];
const PLUGIN_KEYS: &[&str] = &["source", "ref", "path", "pick", "skip", "only", "only_in", "options"];
/// What plugins and servers both take.
const SHARED_KEYS: &[&str] = &["harnesses", "except", "disabled", "enabled"];

impl Manifest {
    /// Reads a manifest. `path` is only for errors.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let file = File { path, text };
        let document = file.parse("mend that line; the file is TOML")?;
        let top = file.top(&document);
        top.refuse_unknown_keys(TOP_KEYS)?;

        let mut manifest = Self {
            harnesses: harnesses(&top, "harnesses")?,
            except: harnesses(&top, "except")?.unwrap_or_default(),
            vendor: top.flag("vendor")?.unwrap_or(false),
            ..Self::default()
        };

        if let Some(entry) = policy::read(&top)? {
            manifest.entries.insert(policy::NAME.to_owned(), entry);
        }
        for (name, fields) in top.tables("plugins")? {
            fields.refuse_unknown_keys(&[PLUGIN_KEYS, SHARED_KEYS].concat())?;
            let source = plugin_source(name, &fields, manifest.vendor)?;
            manifest.add(name, &fields, source)?;
        }
        for (name, fields) in top.tables("servers")? {
            fields.refuse_unknown_keys(&[server::KEYS, SHARED_KEYS].concat())?;
            manifest.add(name, &fields, Source::Server(server::read(&fields)?))?;
        }
        Ok(manifest)
    }

    fn add(&mut self, name: &str, fields: &Fields<'_>, source: Source) -> Result<(), Error> {
        Builder::new(name).tree().map_err(|error| fields.blame("", &error))?;
        if let Some((twin, other)) = self.entries.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)) {
            let cause = format!("the name `{name}` is taken by `{twin}` on line {}", other.line);
            return Err(fields.fault("", &cause, "rename one of the two"));
        }

        let entry = Entry {
            source,
            line: fields.line,
            harnesses: harnesses(fields, "harnesses")?,
            except: harnesses(fields, "except")?.unwrap_or_default(),
            only: surfaces(fields, "only")?,
            only_in: surfaces_by_harness(fields)?,
            pick: fields.list("pick")?.map(BTreeSet::from_iter),
            skip: pieces(fields, "skip")?,
            disabled: pieces(fields, "disabled")?,
            enabled: fields.flag("enabled")?.unwrap_or(true),
            options: fields.pairs("options")?,
        };
        self.entries.insert(name.to_owned(), entry);
        Ok(())
    }
}

fn plugin_source(name: &str, fields: &Fields<'_>, is_vendored: bool) -> Result<Source, Error> {
    match fields.text("source")? {
        Some(text) if !text.trim().is_empty() => {
            Ok(Source::Typed(Typed { text, reference: fields.text("ref")?, path: fields.text("path")? }))
        }
        None if is_vendored => Ok(Source::Vendored),
        _ => Err(fields.fault(
            "source",
            &format!("`{}` has no source", name.escape_debug()),
            "add `source = \"owner/repo\"`, a git URL or a folder",
        )),
    }
}

fn harnesses(fields: &Fields<'_>, key: &str) -> Result<Option<BTreeSet<String>>, Error> {
    let Some(names) = fields.list(key)? else { return Ok(None) };
    let mut ids = BTreeSet::new();
    for name in names {
        let backend = tackroom_registry::find(&name).map_err(|error| fields.blame(key, &error))?;
        ids.insert(backend.info().id.to_owned());
    }
    Ok(Some(ids))
}

fn surfaces_by_harness(fields: &Fields<'_>) -> Result<BTreeMap<String, Vec<Surface>>, Error> {
    let mut limits = BTreeMap::new();
    let Some(table) = fields.table("only_in")? else { return Ok(limits) };
    for name in table.keys() {
        let backend = tackroom_registry::find(name).map_err(|error| table.blame(name, &error))?;
        limits.insert(backend.info().id.to_owned(), surfaces(&table, name)?.unwrap_or_default());
    }
    Ok(limits)
}

fn surfaces(fields: &Fields<'_>, key: &str) -> Result<Option<Vec<Surface>>, Error> {
    let Some(names) = fields.list(key)? else { return Ok(None) };
    let mut surfaces = BTreeSet::new();
    for name in names {
        surfaces.insert(name.parse::<Surface>().map_err(|error| fields.blame(key, &error))?);
    }
    Ok(Some(surfaces.into_iter().collect()))
}

fn pieces(fields: &Fields<'_>, key: &str) -> Result<BTreeSet<String>, Error> {
    Ok(fields.list(key)?.into_iter().flatten().collect())
}
