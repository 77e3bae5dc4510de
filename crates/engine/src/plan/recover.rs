//! With the record lost, what is as wanted becomes ours again.

use std::path::Path;

use foldhash::HashSet;
use tackroom_edit::{Document, Scaffold};

use super::{Input, Look, Planner, Standing, entries::steps, mentions};
use crate::{
    ledger::{ClaimKind, Touched},
    render::DesiredItem,
};

impl Planner<'_> {
    /// An entry that names our folder or the runner shows a lost record too.
    pub(super) fn recover(&mut self) {
        let Input { store, wanted, record, .. } = self.input;
        let own_folder = store.to_stored(&store.folder.0);
        let names_us = |want: &DesiredItem| {
            want.holds.entry().is_some_and(|entry| {
                mentions(&entry.value, &own_folder) || mentions(&entry.value, tackroom_runner::VERB)
            })
        };
        let is_theirs = |look: &Look| matches!(look.standing, Standing::Theirs);
        let shows_us = record.claims.is_empty()
            && wanted.items.iter().zip(&self.plan.looks).any(|(want, look)| is_theirs(look) && names_us(want));
        if !self.input.recovering && !shows_us {
            return;
        }
        let paths = wanted.items.iter().map(|want| &want.identity.0);
        let skills: HashSet<_> = paths.filter(|path| path.ends_with("SKILL.md")).filter_map(|it| it.parent()).collect();
        // Folders named after the plugin or a skill cannot have been there before us, nor can what is in them.
        let is_ours = |folder: &&Path| {
            let inner = folder.strip_prefix(store.project().unwrap_or(&store.host.home)).unwrap_or(Path::new(""));
            let mut rests = inner.iter().skip(1).filter_map(|part| part.to_str()?.strip_prefix(record.name.as_str()));
            rests.any(|rest| rest.is_empty() || rest.starts_with('-'))
                || folder.ancestors().any(|it| skills.contains(it))
        };
        for (want, look) in wanted.items.iter().zip(&mut self.plan.looks).filter(|(_, look)| is_theirs(look)) {
            look.standing = Standing::Current;
            let (real, made) = (&want.identity.0, &mut self.plan.made);
            let mut folders = real.ancestors().skip(1).take_while(is_ours).peekable();
            if let Some(touched) = folders.peek().and_then(|_| as_if_created(want)) {
                made.files.entry(store.to_stored(real)).or_default().merge(&touched);
            }
            made.folders.extend(folders.map(|folder| store.to_stored(folder)));
        }
    }
}

/// What would have been recorded of a shared file that was created for `want`.
fn as_if_created(want: &DesiredItem) -> Option<Touched> {
    let ClaimKind::Key(entry) = &want.holds else { return None };
    let mut document = Document::parse(Vec::new(), entry.format, Scaffold::default()).ok()?;
    document.set(&steps(&entry.key), &entry.value).ok()?;
    let seeds = want.config.iter().flat_map(|config| &config.seeds).map(|(key, _)| (*key).to_owned()).collect();
    Some(Touched { created: true, scaffold: document.scaffold().clone(), seeds, ..Touched::default() })
}
