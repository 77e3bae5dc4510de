//! The user agrees to a plugin from git: at first, and when what it runs has changed.

use tackroom_core::{Error, ErrorKind};
use tackroom_load::{review::review, source::Origin};

use super::{copy, resolved::Resolved};
use crate::{
    callbacks::{Consent, Review},
    setup::{Agreement, Shaping},
    world::World,
};

/// What the user has to be asked about a plugin, if anything.
pub fn question(world: &World, resolved: &Resolved, agreement: Agreement) -> Option<Review> {
    let is_fetched = resolved.commit.is_some();
    if agreement == Agreement::Given || (agreement == Agreement::ForFetched && !is_fetched) {
        return None;
    }

    let origin = resolved.origin.as_ref();
    let found = review(&resolved.plugin);
    if !is_fetched && found.programs.is_empty() && found.invisible.is_empty() {
        return None;
    }

    if let Some(record) = world.ledger.record(&resolved.plugin.name)
        && (!is_fetched || same_repository(record.chosen.origin.as_ref(), origin))
        && let Ok(installed) = copy::load(world, &record, &Shaping::remembered(&record.chosen.settings))
        && review(&installed.plugin) == found
    {
        return None;
    }

    let unrecorded = if is_fetched { "a marketplace outside the project" } else { "the project's manifest" };
    Some(Review {
        name: resolved.plugin.name.clone(),
        source: origin.map_or_else(|| unrecorded.to_owned(), ToString::to_string),
        programs: found.programs,
        invisible: found.invisible,
    })
}

fn same_repository(one: Option<&Origin>, other: Option<&Origin>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one.same_repository(other))
}

/// Puts all questions of a run to the user at once, and none twice.
#[derive(Default)]
pub struct Asker {
    answers: Vec<(Review, bool)>,
}

impl Asker {
    pub fn ask(&mut self, consent: Option<&Consent>, mut questions: Vec<Review>) {
        questions.retain(|question| !self.answers.iter().any(|(asked, _)| asked == question));
        if let Some(consent) = consent
            && !questions.is_empty()
        {
            let answers = consent(&questions);
            self.answers.extend(questions.into_iter().zip(answers));
        }
    }

    pub fn check(&self, question: &Review) -> Result<(), Error> {
        if self.answers.iter().any(|(asked, is_agreed)| asked == question && *is_agreed) {
            return Ok(());
        }
        let message = format!("`{}` was not agreed to; nothing was changed", question.name);
        Err(Error::new(ErrorKind::NotAgreed, message)
            .with_hint("read what it runs, then confirm on a terminal or pass `--yes`"))
    }
}
