//! From what a person types to a harness.

use tackroom_core::{Backend, Error, ErrorKind, Info, backends};

/// The harness with this id, alias or product name, in any letter case.
pub fn find(name: &str) -> Result<&'static dyn Backend, Error> {
    let typed = plain(name);
    let all = || backends().iter().copied();
    let found = all()
        .find(|backend| backend.info().id == typed)
        .or_else(|| all().find(|backend| names(backend.info()).any(|known| known == typed)));
    found.ok_or_else(|| {
        let ids: Vec<_> = all().map(|backend| backend.info().id).collect();
        let hint = match nearest(&typed) {
            Some(id) => format!("did you mean `{id}`?"),
            None if ids.is_empty() => "build this program with the feature of that harness".to_owned(),
            None => format!("use one of {}", ids.join(", ")),
        };
        Error::new(ErrorKind::Usage, format!("`{}` is not a known harness", name.escape_debug())).with_hint(hint)
    })
}

fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '_'], "-")
}

fn names(info: &Info) -> impl Iterator<Item = String> {
    [info.id, info.name].into_iter().chain(info.aliases.iter().copied()).map(plain)
}

/// The id of the harness whose name or program is a slip or two away, or else starts with what was typed.
fn nearest(typed: &str) -> Option<&'static str> {
    let slips = typed.len().div_ceil(3).min(3);
    let distance = |known: String| match strsim::osa_distance(typed, &known) {
        near if near <= slips => Some(near),
        _ => (typed.len() >= 3 && known.starts_with(typed)).then_some(slips + 1),
    };
    let scored = backends().iter().map(|backend| backend.info()).filter_map(|info| {
        let programs = info.binaries.iter().copied().map(plain);
        Some((names(info).chain(programs).filter_map(distance).min()?, info.id))
    });
    scored.min().map(|(_, id)| id)
}
