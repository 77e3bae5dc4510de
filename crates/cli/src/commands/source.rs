//! From what the user typed to plugins: the source, its options, and the choice among a marketplace's entries.

use tackroom::{Catalog, Error, Listing, Plugin, Source, Tackroom};

use super::usage;
use crate::ui;

#[derive(clap::Args)]
pub struct Location {
    /// The branch, tag or commit of a git source; updates stay on it
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// The folder of the source that holds the plugin
    #[arg(long, visible_alias = "subdir", value_name = "FOLDER")]
    path: Option<String>,
}

impl Location {
    pub fn open(&self, tackroom: &Tackroom, text: &str) -> Result<Catalog, Error> {
        let source = self.reference.iter().fold(Source::new(text), Source::reference);
        tackroom.open(&self.path.iter().fold(source, Source::subfolder))
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// A value for the plugin's userConfig; for a sensitive key, the name of a variable
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Options {
    pub fn apply(&self, tackroom: Tackroom) -> Result<Tackroom, Error> {
        self.set.iter().try_fold(tackroom, |tackroom, pair| {
            let (key, value) =
                pair.split_once('=').ok_or_else(|| usage("a `--set` has no `=`", "write `--set KEY=VALUE`"))?;
            Ok(tackroom.set(key, value))
        })
    }
}

/// The plugins of these entries, and whether all could be had. One that cannot is named, and the others go on.
pub fn plugins_of(catalog: &Catalog, entries: &[Listing]) -> (Vec<Plugin>, bool) {
    let fetch = |entry: &Listing| {
        catalog.plugin(Some(&entry.name)).inspect_err(|error| ui::say(&format!("error: {}: {error}", entry.name))).ok()
    };
    let plugins: Vec<_> = entries.iter().filter_map(fetch).collect();
    let is_whole = plugins.len() == entries.len();
    (plugins, is_whole)
}

/// Has the user pick among a marketplace's entries. Without a terminal they are listed, and that is wrong usage.
pub fn pick(catalog: &Catalog, json: bool) -> anyhow::Result<Vec<Listing>> {
    let listings = catalog.listings();
    let width = listings.iter().map(|entry| entry.name.len()).max().unwrap_or_default();
    let line = |entry: &Listing| {
        let about: String = entry
            .description
            .iter()
            .flat_map(|text| text.lines().next().unwrap_or_default().chars().take(80))
            .collect();
        format!("{:width$}  {about}", entry.name).trim_end().to_owned()
    };
    let no_choice =
        || usage("the source is a marketplace, and no plugin was named", "use NAME@SOURCE for one entry, or `--all`");
    if !ui::can_ask() {
        let text = listings.iter().map(|entry| line(entry) + "\n").collect::<String>();
        ui::print(&if json {
            serde_json::to_string_pretty(&listings)? + "\n"
        } else {
            tackroom::__private::printable(&text)
        })?;
        return Err(no_choice().into());
    }
    listings.iter().enumerate().for_each(|(index, entry)| ui::say(&format!("{:4}  {}", index + 1, line(entry))));
    let answer =
        ui::ask("Which ones? Give numbers or names:").filter(|answer| !answer.is_empty()).ok_or_else(no_choice)?;
    let picked = answer.split([' ', ',']).filter(|word| !word.is_empty()).map(|word| {
        let by_number = word.parse::<usize>().ok().and_then(|number| listings.get(number.checked_sub(1)?));
        let entry = by_number.or_else(|| listings.iter().find(|entry| entry.name == word));
        entry
            .cloned()
            .ok_or_else(|| usage(format!("`{word}` is not in the list"), "give a number or a name from it").into())
    });
    picked.collect()
}
