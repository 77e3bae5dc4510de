//! Update: a new version, within the choices that were made. `--harness` and `--only` remove nothing.

use tackroom_core::Error;

use super::wishes::{check_living, for_each, gather_asked, leeway_of, named_or_living, narrow, remembered};
use crate::{
    job::Job,
    ledger::Record,
    pipeline::{self, Mode},
    report::{Report, Verb},
    resolve::Namer,
    setup::{Goal, Package, Source, Wish},
    world::World,
};

/// Updates from each plugin's recorded source, or with `package` from that.
pub fn update(job: &Job, name: Option<&str>, package: Option<&Package>) -> Result<Report, Error> {
    let given = package.map(Package::name).transpose()?;
    let name = name.or(given.as_deref());
    let results = pipeline::run(job, Mode::of(job), &|world| {
        Ok(for_each(world, named_or_living(world, name), |record| wish(job, world, record, package)))
    })?;

    let mut report = gather_asked(job, Verb::Update, usize::from(name.is_some()), results)?;
    narrow(&mut report, &job.selection);
    Ok(report)
}

fn wish(job: &Job, world: &World, record: &Record, package: Option<&Package>) -> Result<Wish, Error> {
    check_living(record)?;
    let source = match package {
        Some(package) => {
            Namer::new(world, &job.program.name, job.force).check_successor(package, &record.name)?;
            Source::Package(Box::new(package.clone()))
        }
        None => Source::Origin,
    };

    let mut wish = remembered(record, Goal::Installed(source));
    wish.shaping.give(&job.options);
    wish.leeway = leeway_of(job);
    Ok(wish)
}
