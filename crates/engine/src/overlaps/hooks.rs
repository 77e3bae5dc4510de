//! Hooks that the user has set up by hand, and that the plugin brings too.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tackroom_core::{
    Category, Context, View,
    layout::Hooks,
    plugin::{Hook, Plugin},
};

use crate::{place::Target, render::Piece, world::World};

/// The configs that are there, of all in which a harness finds the user's hooks.
pub fn files(world: &World, cx: &Context<'_>, target: &Target) -> Vec<PathBuf> {
    let mut files = Vec::new();
    match &target.layout.hooks {
        Some(Hooks::ByEvent(configs, _)) => files.extend(configs.iter().map(|(config, _)| config.location.resolve(cx))),
        Some(Hooks::InList(config, ..)) => files.push(config.location.resolve(cx)),
        _ => {
            let paths = target.backend.paths().into_iter().filter(|(category, _)| *category == Category::Hooks);
            files.extend(paths.map(|(_, file)| file.resolve(cx)));
        }
    }

    files.retain(|path| matches!(world.files.stat_on_disk(&world.real(path)), Ok(Some(_))));
    files
}

/// Names a file in which the user runs one of this event's commands already.
pub fn find_twin(world: &World, files: &[PathBuf], plugin: &Plugin, target: &Target, piece: &mut Piece) {
    let carrier = target.backend.info().protocol.and_then(|protocol| protocol.carrier(&piece.name));
    let event = carrier.map_or(piece.name.as_str(), |event| event.theirs);

    for path in files {
        let mut commands = Vec::new();
        let file = world.first_value(path);
        collect_commands(&file, event, false, &mut commands);

        let mut ours = plugin.hooks.iter().filter(|hook| hook.event == piece.name);
        if ours.any(|hook| commands.iter().any(|theirs| is_same_command(hook, theirs))) {
            piece.doubles.push(path.clone());
        }
    }
}

/// The commands below a key that is the event, or beside a value that is. Calls to a runner are none of the user's.
fn collect_commands<'v>(value: &'v Value, event: &str, is_at_event: bool, commands: &mut Vec<&'v str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_commands(item, event, is_at_event, commands)),
        Value::Object(members) => {
            let is_at_event = is_at_event || members.get("event").is_some_and(|named| named == event);
            if is_at_event && let Some(command) = members.get("command").and_then(Value::as_str) {
                commands.extend(Some(command).filter(|command| !command.contains(tackroom_runner::VERB)));
            }
            for (key, member) in members {
                collect_commands(member, event, is_at_event || key == event, commands);
            }
        }
        _ => {}
    }
}

/// The same line, or one that runs a script with the name of the plugin's.
fn is_same_command(ours: &Hook, theirs: &str) -> bool {
    let Some(command) = ours.handler.get("command").and_then(Value::as_str) else { return false };
    let mut scripts = command.split_whitespace().filter(|word| word.contains("PLUGIN_ROOT")).filter_map(file_name);
    command.trim() == theirs.trim()
        || scripts.any(|script| theirs.split_whitespace().any(|word| file_name(word) == Some(script)))
}

fn file_name(word: &str) -> Option<&str> {
    let name = Path::new(word.trim_matches(['"', '\'', ';'])).file_name()?.to_str()?;
    name.contains('.').then_some(name)
}
