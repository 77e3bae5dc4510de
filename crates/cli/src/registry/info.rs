//! `tackroom info`.

use anyhow::Result;
use serde_json::Value;
use tackroom::{
    Platform,
    registry::{Evidence, Harness, PathScope, Support},
};

use super::{Answer, paths, table::Table};

#[derive(clap::Args)]
pub struct Args {
    /// The harness, as `tackroom list` names it
    id: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Answer> {
    let harness = Harness::get(&args.id)?;
    let facts = serde_json::to_value(harness)?;
    if args.json {
        return Ok(Answer::Json(facts));
    }
    let sentences = |sentences: &[&str]| sentences.iter().map(|sentence| format!("  - {sentence}\n")).collect();
    let sections = [
        ("support at user scope", support(harness, PathScope::User)),
        ("support at project scope", support(harness, PathScope::Project)),
        ("hook events", events(harness)),
        ("overrides, strongest first", overrides(harness)),
        ("gates", sentences(harness.gates())),
        ("limits", sentences(harness.limits())),
    ];
    let mut text = format!("{} ({})\n{}", harness.name(), harness.id(), summary(harness, &facts["detection"]));
    text += &paths::text(&harness.paths(), |entry| entry.platforms.as_deref().map(only_on));
    for (heading, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        text += &format!("\n{heading}\n{body}");
    }
    Ok(Answer::Text(text))
}

fn only_on(platforms: &[Platform]) -> String {
    format!("only on {}", platforms.iter().map(|platform| platform.as_str()).collect::<Vec<_>>().join(" and "))
}

fn summary(harness: Harness, detection: &Value) -> String {
    let listed = |key: &str| {
        detection[key].as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
    };
    let evidence = match harness.evidence() {
        Evidence::Ran => "seen by running it",
        Evidence::Source => "read in its source",
        Evidence::Docs => "taken from its docs",
        _ => "reported by others",
    };
    let version = harness.checked_version().map(|version| format!(" ({version})")).unwrap_or_default();
    let facts = [
        ("also understood", harness.aliases().join(", ")),
        ("evidence", format!("{evidence}{version}")),
        ("oldest version", harness.oldest_version().unwrap_or_default().to_owned()),
        ("programs", harness.binaries().join(", ")),
        ("install markers", listed("markers")),
        ("sets for children", listed("env")),
        ("project markers", listed("project_markers")),
    ];
    let mut table = Table::default();
    facts.iter().filter(|(_, value)| !value.is_empty()).for_each(|(fact, value)| table.row(&["", fact, value]));
    table.finish()
}

fn support(harness: Harness, scope: PathScope) -> String {
    let cells: Vec<_> = harness.support().into_iter().filter(|cell| cell.scope == scope).collect();
    let shared = cells.first().and_then(|cell| cell.reason);
    if let Some(reason) = shared.filter(|_| cells.iter().all(|cell| !cell.served && cell.reason == shared)) {
        return format!("  none: {reason}\n");
    }
    let mut table = Table::default();
    cells.iter().for_each(|cell| table.row(&["", cell.surface.as_str(), &verdict(cell)]));
    table.finish()
}

fn verdict(cell: &Support) -> String {
    let mut words = vec![if cell.served { "yes" } else { "no" }.to_owned()];
    words.extend(cell.via.map(|surface| format!("as {surface}")));
    words.extend(cell.since.map(|version| format!("from {version}")));
    words.extend(cell.platforms.as_deref().map(only_on));
    words.join(", ") + &cell.reason.map(|reason| format!(": {reason}")).unwrap_or_default()
}

fn events(harness: Harness) -> String {
    if harness.runs_hooks_natively() {
        return "  all: it runs a plugin's hooks as they are\n".to_owned();
    }
    let mut table = Table::default();
    for event in harness.events() {
        let when = if event.first_only { "the first " } else { "" };
        let can = if event.can.is_empty() { String::new() } else { format!("can: {}", event.can.join(", ")) };
        table.row(&["", event.event, &format!("at {when}{}", event.fires_at), &can]);
    }
    table.finish()
}

fn overrides(harness: Harness) -> String {
    let mut table = Table::default();
    for it in harness.overrides() {
        let to = it.to.map(|to| format!(" to {to}")).unwrap_or_default();
        table.row(&["", it.variable, &format!("moves {}{to}", it.moves.join(" or "))]);
        for note in it.platforms.as_deref().map(only_on).as_deref().into_iter().chain(it.note) {
            table.under(2, &format!("  {note}"));
        }
    }
    table.finish()
}
