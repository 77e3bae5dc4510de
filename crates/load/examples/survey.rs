//! Loads every plugin in the folders that are named, and prints each refusal and problem.
//!
//! `cargo run -p tackroom-load --example survey -- FOLDER…`

use std::{env, error::Error};

use tackroom_load::{
    load,
    marketplace::Location,
    review::review,
    source::{self, Git, Request},
};

fn main() -> Result<(), Box<dyn Error>> {
    let git = Git::default();
    for folder in env::args().skip(1) {
        let opened = source::open(&Request::parse(&folder, &env::current_dir()?)?, &git)?;
        let local = opened.entries().iter().filter(|entry| matches!(entry.location, Location::Folder(_)));
        let root = (!opened.needs_choice()).then_some(None);
        for name in root.into_iter().chain(local.map(|entry| Some(entry.name.as_str()))) {
            let loaded = opened.plugin(name, &git).and_then(|one| Ok((load(one.tree, &one.settings)?, one.problems)));
            let (plugin, left_out) = match loaded {
                Ok(loaded) => loaded,
                Err(error) => {
                    println!("refused {}: {error}", name.unwrap_or(&folder));
                    continue;
                }
            };
            let prompts = [&plugin.commands, &plugin.subagents, &plugin.skills].map(Vec::len);
            let (servers, hooks) = (plugin.servers.len(), plugin.hooks.len());
            println!(
                "loaded {}: {servers} servers, {hooks} hooks, {prompts:?} commands, subagents, skills",
                plugin.name
            );
            for problem in left_out.iter().chain(&plugin.problems) {
                let kind = if problem.fault { "fault" } else { "warning" };
                println!("  {kind} {}:{}: {}", problem.file, problem.line.unwrap_or(1), problem.message);
            }
            let review = review(&plugin);
            review.programs.iter().for_each(|line| println!("  runs {line}"));
            review.invisible.iter().for_each(|line| println!("  hides {line}"));
        }
    }
    Ok(())
}
