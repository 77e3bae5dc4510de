//! The table of Claude Code's features by harness.

use std::collections::BTreeSet;

use tackroom_core::feature::{self, Feature, Weight};

use super::{
    facts::Facts,
    markdown::{Page, prose},
};

pub fn render(page: &mut Page, harnesses: &[Facts]) {
    page.paragraph(
        "What becomes of each feature of Claude Code that a piece can use. At ✓ it is carried. At `lost`, a piece that \
         uses it gets a\nnote that ends in the feature's name. A cell that names surfaces loses it only on those. At an \
         empty cell the harness takes no\nsuch piece. [translation.md](translation.md) says how features are carried.",
    );
    let mut columns = vec!["feature"];
    columns.extend(harnesses.iter().map(|harness| harness.id.as_str()));
    page.table(&columns, feature::all().map(|feature| row(feature, harnesses)));

    page.paragraph("A loss in bold is that of a guard or a restriction, which reports show apart.");
    let legend = feature::all()
        .map(|feature| vec![format!("`{}`", feature.id), feature.written.to_owned(), what_is_lost(feature, harnesses)]);
    page.table(&["feature", "what the plugin has", "what is lost"], legend);
}

fn row(feature: &Feature, harnesses: &[Facts]) -> Vec<String> {
    let mut row = vec![format!("`{}`", feature.id)];
    row.extend(harnesses.iter().map(|harness| cell(feature, harness)));
    row
}

fn cell(feature: &Feature, harness: &Facts) -> String {
    let is_served = |surface: &str| harness.support.iter().any(|cell| cell.served && cell.surface == surface);
    let served = feature.surfaces.iter().filter(|surface| is_served(surface.as_str())).count();
    let losses = harness.losses.iter().filter(|loss| loss.feature == feature.id);
    let lost_on: Vec<_> = losses.map(|loss| loss.surface.as_str()).collect();

    match lost_on.len() {
        _ if served == 0 => String::new(),
        0 => "✓".to_owned(),
        count if count == served => "lost".to_owned(),
        _ => lost_on.join(", "),
    }
}

fn what_is_lost(feature: &Feature, harnesses: &[Facts]) -> String {
    let losses = harnesses.iter().flat_map(|harness| &harness.losses).filter(|loss| loss.feature == feature.id);
    let notes: BTreeSet<_> = losses.map(|loss| prose(&loss.note)).collect();
    let text = Vec::from_iter(notes).join("; or ");
    if feature.weight == Weight::Restriction && !text.is_empty() { format!("**{text}**") } else { text }
}
