//! `docs/support.md`: every harness by surface, by hook event and by feature.

use super::{
    facts::Facts,
    features,
    markdown::{Page, prose},
};

/// The surfaces that the plugin formats themselves have.
const COUNTED: [&str; 5] = ["mcp", "hooks", "commands", "subagents", "skills"];

pub fn render(harnesses: &[Facts]) -> String {
    let mut page = Page::new("Support");
    let counted = harnesses.iter().flat_map(|harness| harness.cells("user"));
    let counted: Vec<_> = counted.filter(|cell| COUNTED.contains(&cell.surface.as_str())).collect();
    page.paragraph(&format!(
        "At user scope tackroom fills **{} of {} cells**: {} harnesses by {}.\n\
         `tackroom info ID` prints one harness's row, and each name below leads to its paths, gates and limits.",
        counted.iter().filter(|cell| cell.served).count(),
        counted.len(),
        harnesses.len(),
        COUNTED.join(", "),
    ));
    page.heading("User scope");
    surfaces(&mut page, harnesses, "user");
    page.heading("Project scope");
    surfaces(&mut page, harnesses, "project");
    page.heading("Hook events");
    events(&mut page, harnesses);
    page.heading("Features");
    features::render(&mut page, harnesses);
    page.finish()
}

fn link(harness: &Facts) -> String {
    format!("[{id}](harnesses/{id}.md)", id = harness.id)
}

fn surfaces(page: &mut Page, harnesses: &[Facts], scope: &str) {
    let names = harnesses.iter().take(1).flat_map(|harness| harness.cells(scope)).map(|cell| cell.surface.as_str());
    let row = |harness| [link(harness)].into_iter().chain(harness.cells(scope).map(|cell| cell.verdict())).collect();
    page.table(&["harness"].into_iter().chain(names).collect::<Vec<_>>(), harnesses.iter().map(row));

    page.paragraph("Why not:");
    page.table(&["harness", "surface", "reason"], harnesses.iter().flat_map(|harness| reasons(harness, scope)));
}

/// One row for each reason of a harness, with the surfaces that share it.
fn reasons(harness: &Facts, scope: &str) -> Vec<Vec<String>> {
    if let Some(reason) = harness.skips(scope) {
        return vec![vec![harness.id.clone(), "all".to_owned(), prose(reason)]];
    }
    let mut grouped: Vec<(&str, Vec<&str>)> = Vec::new();
    for cell in harness.cells(scope) {
        let Some(reason) = cell.reason.as_deref() else { continue };
        match grouped.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, surfaces)) => surfaces.push(&cell.surface),
            None => grouped.push((reason, vec![&cell.surface])),
        }
    }
    grouped.iter().map(|(reason, surfaces)| vec![harness.id.clone(), surfaces.join(", "), prose(reason)]).collect()
}

fn events(page: &mut Page, harnesses: &[Facts]) {
    let served_by =
        |name: &str| harnesses.iter().filter(|it| it.events.iter().any(|event| event.event == name)).count();
    let mut names: Vec<_> = harnesses.iter().flat_map(|it| &it.events).map(|event| event.event.as_str()).collect();
    names.sort_by_key(|name| (std::cmp::Reverse(served_by(name)), *name));
    names.dedup();

    page.paragraph(
        "What a hook's answer can do at each event: **B**lock, **A**sk the user, add **C**ontext, **R**ewrite the \
         tool's input.\nAt `runs` the hook runs and its answer has no effect. At an empty cell it does not \
         run.\nA `*` marks a session start that runs at the first firing of another event.",
    );
    let cell = |harness: &Facts, name: &str| match harness.events.iter().find(|event| event.event == name) {
        _ if harness.native_hooks => "native".to_owned(),
        None => String::new(),
        Some(event) if event.can.is_empty() => "runs".to_owned(),
        Some(event) => {
            let initials: String = event.can.iter().filter_map(|word| word.chars().next()).collect();
            initials.to_uppercase() + if event.first_only { "\\*" } else { "" }
        }
    };
    let with_hooks = harnesses.iter().filter(|harness| harness.native_hooks || !harness.events.is_empty());
    let row = |harness| [link(harness)].into_iter().chain(names.iter().map(|name| cell(harness, name))).collect();
    page.table(&[&["harness"], &names[..]].concat(), with_hooks.map(row));
}
