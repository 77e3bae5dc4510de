//! Where a harness has several places for the hook of one event: which of them takes ours.

use std::path::Path;

use tackroom_core::layout::{Config, Hooks};

use super::{ground::Ground, target::Target};

/// For each event in the harness's words, the index of the config or of the script suffix that takes it.
pub fn place(
    ground: &Ground<'_>,
    target: &Target,
    is_our_script: &dyn Fn(&Path) -> bool,
) -> Vec<(&'static str, usize)> {
    let mut chosen = Vec::new();
    let Some(protocol) = target.backend.info().protocol else { return chosen };

    for event in protocol.events {
        let index = match &target.layout.hooks {
            Some(Hooks::ByEvent(files, _)) if files.len() > 1 => config_with_event(ground, files, event.theirs),
            Some(Hooks::Scripts(folder, suffixes)) => {
                let folder = folder.resolve(ground.cx);
                let scripts: Vec<_> =
                    suffixes.iter().map(|end| folder.join(format!("{}{end}", event.theirs))).collect();
                let ours = scripts.iter().position(|script| ground.is_held(script) || is_our_script(script));
                ours.or_else(|| scripts.iter().position(|script| !ground.is_occupied(script)))
            }
            _ => None,
        };
        if let Some(index) = index {
            chosen.push((event.theirs, index));
        }
    }
    chosen
}

/// The first file that already has a list for the event.
fn config_with_event(ground: &Ground<'_>, files: &[(Config, &[&str])], event: &str) -> Option<usize> {
    files.iter().position(|(config, key)| {
        let file = ground.cx.read(&config.location);
        let events = key.iter().fold(&*file, |value, key| &value[*key]);
        !events[event].is_null()
    })
}
