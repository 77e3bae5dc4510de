//! `tackroom paths`.

use std::path::PathBuf;

use anyhow::Result;
use tackroom::{
    Host, Platform,
    registry::{Entry, Harness, Paths, ResolveOptions},
};

use super::{Answer, table::Table};

#[derive(clap::Args)]
pub struct Args {
    /// The harness, as `tackroom list` names it
    id: String,
    /// Resolve for another platform, with no overrides
    #[arg(long, value_name = "linux|darwin|win32")]
    platform: Option<String>,
    /// Resolve for another home folder, with no overrides
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, host: &Host) -> Result<Answer> {
    let harness = Harness::get(&args.id)?;
    let platform = args.platform.as_deref().map_or(Ok(host.platform), str::parse::<Platform>)?;
    let home = args.home.as_ref().unwrap_or(&host.home);
    let is_here = platform == host.platform && *home == host.home;
    let paths = if is_here {
        harness.resolve_here(host, &tackroom::disk(host))
    } else {
        harness.resolve(&ResolveOptions::from_host(host).with_platform(platform).with_home(home))
    };
    if args.json {
        return Ok(Answer::Json(serde_json::to_value(paths)?));
    }
    let machine = if is_here {
        "on this machine (✓ exists)".to_owned()
    } else {
        format!("on {platform}, with the home {}", home.display())
    };
    Ok(Answer::Text(format!("{} {machine}\n{}", harness.name(), text(&paths, |_| None))))
}

/// Each category that has entries, with their notes and whatever else `remark` says of them.
pub fn text(paths: &Paths, remark: fn(&Entry) -> Option<String>) -> String {
    let mut table = Table::default();
    for (category, entries) in paths.iter().filter(|(_, entries)| !entries.is_empty()) {
        table.row(&[]);
        table.under(0, category);
        for entry in entries {
            let mark = if entry.exists == Some(true) { "✓" } else { "" };
            let remark = entry.moved_by.map(|variable| format!("moved by {variable}")).or_else(|| remark(entry));
            let remark = remark.map(|remark| format!("  ({remark})")).unwrap_or_default();
            table.row(&[mark, &entry.scope.to_string(), &format!("{}{remark}", entry.path)]);
            if let Some(note) = entry.note {
                table.under(2, &format!("  {note}"));
            }
        }
    }
    table.finish()
}
