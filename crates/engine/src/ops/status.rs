//! Status: the plan of an update that fetches nothing, read and not carried out.

use tackroom_core::Error;

use super::wishes::{for_each, gather_asked, narrow, remembered};
use crate::{
    job::Job,
    ledger::Record,
    pipeline::{self, Mode},
    report::{Report, Verb},
    setup::{Goal, Selection, Source, Wish},
};

/// The state of one plugin, or of all.
pub fn status(job: &Job, name: Option<&str>) -> Result<Report, Error> {
    let results = pipeline::run(job, Mode::Look, &|world| {
        let names = name.map_or_else(|| world.ledger.names_and_strays(), |name| vec![name.to_owned()]);
        Ok(for_each(world, names, |record| Ok(wish(job, record))))
    })?;

    let mut report = gather_asked(job, Verb::Status, usize::from(name.is_some()), results)?;
    narrow(&mut report, &job.selection);
    Ok(report)
}

fn wish(job: &Job, record: &Record) -> Wish {
    if record.is_uninstalled() {
        return remembered(record, Goal::TakenOut(Selection::ALL));
    }
    let mut wish = remembered(record, Goal::Installed(Source::FolderOrCopy));
    wish.leeway.joinable = job.selection.clone();
    wish
}
