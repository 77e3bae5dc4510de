//! Update: a new version, within the choices that were made. `--harness` and `--only` remove nothing.

use tackroom_core::Error;

use super::wishes::{check_living, for_each, gather_asked, leeway_of, named_or_living, narrow, remembered};
use crate::{
    job::Job,
    ledger::Record,
    pipeline,
    report::{Report, Verb},
    resolve::Namer,
    setup::{Goal, Intent, Package, Source, Wish},
    world::World,
};

/// Updates from each plugin's recorded source, or with `package` from that.
pub fn update(job: &Job, name: Option<&str>, package: Option<&Package>) -> Result<Report, Error> {
    let given = package.map(Package::name).transpose()?;
    let name = name.or(given.as_deref());
    #[cfg(feature = "manifest")]
    let fetches = super::fetching::Fetches::default();
    let results = pipeline::change(job, Intent::Update, &|world| {
        #[cfg_attr(not(feature = "manifest"), expect(unused_mut))]
        let mut setup = for_each(world, named_or_living(world, name), |record| {
            if record.chosen.choices.held && name.is_none() {
                return Ok(remembered(record, Goal::Installed(Source::Copy)));
            }
            wish(job, world, record, package)
        });
        #[cfg(feature = "manifest")]
        if package.is_none() {
            super::latest::bring(job, world, name, &mut setup, &fetches)?;
        }
        Ok(setup)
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
    wish.choices.held = false;
    wish.shaping.give(&job.options);
    wish.leeway = leeway_of(job);
    Ok(wish)
}
