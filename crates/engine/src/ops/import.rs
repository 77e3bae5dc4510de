//! Import: an install whose plugins are one harness's own set-up, and which leaves that harness out.

use std::{path::Path, sync::Arc};

use tackroom_core::{Backend, Error, ErrorKind, HeldPlugin, LeftBehind, View, backends};
use tackroom_import::{Held, Import};
use tackroom_load::source::{self, Origin, Place, Request};

use super::{install::install, wishes::gather};
use crate::{
    callbacks::Review,
    job::Job,
    pipeline,
    report::{ImportReport, Notice, Report, Verb},
    resolve::Importer,
    setup::Package,
    targets::Harnesses,
    world::World,
};

/// Files that a harness puts into its copy of a plugin.
const CACHE_MARKS: &[&str] = &[".in_use", ".orphaned_at"];

/// Installs what `backend` has into every other harness.
pub fn import(job: &Job, backend: &'static dyn Backend) -> Result<Report, Error> {
    let world = pipeline::open(job)?;
    let importer = Importer::new(&world);
    let found = importer.read(backend, &tackroom_import::plugin_name(backend.info().id))?;
    let holders = importer.holders(&found);
    let mut summary = summary_of(&found);

    let mut packages = Vec::new();
    if !found.pieces.is_empty() {
        packages.push(importer.package(&found, &holders));
        summary.errors.clear();
    }
    for held in &found.plugins {
        let name = held.name();
        if world.ledger.record(&name).is_some_and(|it| !it.is_uninstalled() && it.chosen.choices.imported.is_none()) {
            summary.left_behind.push(LeftBehind::new(
                format!("the plugin {name}"),
                "tackroom has one of that name",
                None,
            ));
            continue;
        }

        let mut reading = importer.reading(&found);
        reading
            .holders
            .extend(holders.iter().filter(|(_, it)| it.has_plugin(held, &found)).map(|(id, _)| (*id).to_owned()));
        match package_of(job, held) {
            Ok(package) => packages.push(Package { reading: Some(Arc::new(reading)), ..package }),
            Err(error) => {
                let Notice { message, fix } = (&error).into();
                summary.errors.push(Notice { message: format!("the plugin {name}: {message}"), fix });
            }
        }
    }

    let mut report = if packages.is_empty() {
        gather(job, Verb::Install, Vec::new())
    } else {
        install(&agreeing_to_copies(job, &packages), &packages)?
    };
    report.import = Some(summary);
    Ok(report)
}

/// Writes what `backend` has as a plain plugin, which is named after its folder.
pub fn import_to(job: &Job, backend: &'static dyn Backend, folder: &Path) -> Result<Report, Error> {
    let world = pipeline::open(job)?;
    let usual_name = tackroom_import::plugin_name(backend.info().id);
    let found = Importer::new(&world).read(backend, &usual_name)?;

    let folder = job.host.cwd.join(folder);
    let real = world.real(&folder);
    if found.reads.iter().any(|read| real.starts_with(read) || read.parent() == Some(&real)) {
        let error = Error::new(ErrorKind::Usage, format!("{} reads this folder", backend.info().name));
        return Err(error.with_path(folder).with_hint("name a folder of its own for the plugin"));
    }

    let mut summary = summary_of(&found);
    if !found.pieces.is_empty() {
        let name = real.file_name().and_then(|name| name.to_str()).filter(|name| crate::paths::is_plain_name(name));
        tackroom_import::write_folder(&found.tree(name.unwrap_or(&usual_name)), &folder, job.dry_run)?;
        summary.folder = Some(folder);
    }
    for secret in &mut summary.secrets {
        secret.handed_over = false;
    }
    for held in &found.plugins {
        let why = format!("it has a source of its own; run `tackroom install {}`", origin_of(job, held)?);
        summary.left_behind.push(LeftBehind::new(format!("the plugin {}", held.name()), why, None));
    }

    let mut report = gather(job, Verb::Install, Vec::new());
    report.import = Some(summary);
    Ok(report)
}

/// The harness whose set-up is most worth importing, while no plugin is installed at the scope.
pub fn import_suggestion(job: &Job) -> Option<&'static str> {
    let world = pipeline::open(job).ok()?;
    if !world.ledger.names().is_empty() {
        return None;
    }

    let cx = world.context();
    let harnesses = Harnesses::new(&job.program.name, true);
    let importer = Importer::new(&world);
    let mut sizes = Vec::new();
    for &backend in backends() {
        let Ok(found) = importer.read(backend, &tackroom_import::plugin_name(backend.info().id)) else { continue };
        let size = found.pieces.len() + found.plugins.len();
        let is_detected = size > 0 && harnesses.is_detected(backend, &cx);
        let own = in_own_folders(&world, backend, &found);
        if is_detected || own > 0 {
            sizes.push((size, is_detected, own, found.harness));
        }
    }
    sizes.into_iter().max().map(|(.., id)| id)
}

/// Several harnesses read another's folders. The pieces in its own tell whose set-up it is.
fn in_own_folders(world: &World, backend: &dyn Backend, found: &Import) -> usize {
    let cx = world.context();
    let info = backend.info();
    let mut folders: Vec<_> = info.roots.iter().map(|root| root.at("").resolve(&cx)).collect();
    folders.extend(info.project_markers.iter().map(|marker| cx.project.join(marker)));
    found.pieces.iter().filter(|piece| folders.iter().any(|folder| piece.file.starts_with(folder))).count()
}

fn summary_of(found: &Import) -> ImportReport {
    let mut pieces: Vec<_> = found.pieces.iter().map(|piece| format!("{}/{}", piece.surface, piece.name)).collect();
    pieces.dedup();
    ImportReport {
        from: found.harness,
        folder: None,
        pieces,
        left_behind: found.left_behind.clone(),
        secrets: found.secrets(),
        errors: found.errors.iter().map(Into::into).collect(),
    }
}

fn origin_of(job: &Job, held: &Held) -> Result<Origin, Error> {
    match held {
        Held::Folder(folder) => Ok(Origin { place: Place::Folder(folder.clone()), subfolder: None, entry: None }),
        Held::Entry(plugin) => {
            let marketplace = Request::parse(&plugin.marketplace, &job.host.cwd)?;
            Ok(Origin { entry: Some(plugin.name.clone()), ..marketplace.origin().clone() })
        }
    }
}

/// A plugin at the version that the harness runs: from its copy if it has one, else from its source.
fn package_of(job: &Job, held: &Held) -> Result<Package, Error> {
    let origin = origin_of(job, held)?;
    let mut request = Request::from(origin.clone());

    if let (Held::Entry(plugin), Place::Git { .. }) = (held, &origin.place) {
        if let Some(copy) = plugin.copy.as_ref().filter(|copy| copy.is_dir()) {
            return Ok(Package { origin: Some(origin), ..from_copy(job, plugin, copy)? });
        }
        if let Some(commit) = &plugin.commit {
            request = request.at(commit);
        }
    }
    Ok(source::open(&request, &job.git())?.plugin(None, &job.git())?.into())
}

fn from_copy(job: &Job, plugin: &HeldPlugin, copy: &Path) -> Result<Package, Error> {
    let (mut tree, problems) = tackroom_load::read_tree(copy)?;
    tree.retain(|path, _| !CACHE_MARKS.iter().any(|mark| path.split('/').next() == Some(mark)));
    let mut package = Package { problems, commit: plugin.commit.clone(), ..Package::new(tree, &plugin.name) };

    // An entry of the marketplace can be all the manifest that a plugin has.
    if let Some(folder) = &plugin.marketplace_copy {
        let listing = Origin { place: Place::Folder(folder.clone()), subfolder: None, entry: None };
        if let Ok(opened) = source::open(&listing.into(), &job.git()) {
            let entry = opened.entries().iter().find(|entry| entry.name == plugin.name);
            package.settings.entry = entry.map(|entry| entry.fields.clone());
        }
    }
    Ok(package)
}

/// The user runs a harness's copy of a plugin already, so only one that had to be fetched is asked about.
fn agreeing_to_copies(job: &Job, packages: &[Package]) -> Job {
    let copies = packages.iter().filter(|package| package.checkout.is_none());
    let sources: Vec<_> = copies.filter_map(|package| Some(package.origin.as_ref()?.to_string())).collect();
    let ask = job.callbacks.consent.clone();

    let mut job = job.clone();
    job.callbacks.consent = Some(Arc::new(move |reviews: &[Review]| {
        let fetched: Vec<_> = reviews.iter().filter(|review| !sources.contains(&review.source)).cloned().collect();
        let answers = match &ask {
            Some(ask) if !fetched.is_empty() => ask(&fetched),
            _ => Vec::new(),
        };
        let mut answers = answers.into_iter();
        reviews.iter().map(|review| sources.contains(&review.source) || answers.next() == Some(true)).collect()
    }));
    job
}
