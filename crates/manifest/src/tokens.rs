//! About how many tokens a plugin adds to every session.

use serde_json::Value;
use tackroom_core::{
    Surface,
    plugin::{Plugin, Prompt},
};

/// The usual rule of thumb for English text.
const BYTES_PER_TOKEN: usize = 4;

/// Counts the instructions, and the name and description of each skill, command and subagent that the model is told of.
///
/// What a server lists and what a hook prints are known only by running them, and are not counted.
pub fn estimate(plugin: &Plugin, is_on: impl Fn(Surface, &str) -> bool) -> usize {
    let mut bytes = 0;
    if is_on(Surface::Instructions, "instructions") {
        bytes += plugin.instructions.as_ref().map_or(0, String::len);
    }

    let kinds = [
        (Surface::Skills, &plugin.skills),
        (Surface::Commands, &plugin.commands),
        (Surface::Subagents, &plugin.subagents),
    ];
    for (surface, prompts) in kinds {
        bytes += prompts.iter().filter(|prompt| is_on(surface, &prompt.name)).map(listed_bytes).sum::<usize>();
    }
    bytes.div_ceil(BYTES_PER_TOKEN)
}

fn listed_bytes(prompt: &Prompt) -> usize {
    if prompt.front.get("disable-model-invocation").is_some_and(|flag| flag == true || flag == "true") {
        return 0;
    }
    let length = |key| prompt.front.get(key).and_then(Value::as_str).map_or(0, str::len);
    prompt.name.len() + length("description") + length("when_to_use")
}
