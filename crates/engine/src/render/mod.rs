//! From a plugin and its placement to the items that should be on disk. Nothing is read or written here.

mod body;
mod commands;
mod desired;
mod foreign;
mod had;
mod hooks;
mod instructions;
mod mcp;
mod names;
mod permissions;
mod prompts;
mod renderer;
mod rules;
mod skills;
mod subagents;
mod text;
mod tools;
mod tree;
mod tree_hooks;

use tackroom_core::Surface;

use desired::names_on;
pub use desired::{Desired, DesiredItem, Piece, Refusal, Share};
pub use renderer::{Input, Renderer, format_of};
pub use tree_hooks::unquoted_paths;

use crate::place::Target;

pub fn render(input: Input<'_>) -> Desired {
    let mut renderer = Renderer::new(input);

    // Prompts come first, since they can need hooks.
    for slot in &input.placement.slots {
        renderer.prompt(slot);
    }
    for (which, target) in input.targets.iter().enumerate() {
        if target.departed {
            continue;
        }
        renderer.unserved(which, target);
        renderer.servers(which, target);
        let mut rules = renderer.permissions(target);
        rules.extend(renderer.rules_by_hook(which, target));
        renderer.hooks(which, target, rules);
        renderer.status_line(which, target);
        renderer.tree(which, target);
        renderer.foreign(which, target);
        renderer.note_unlisted_skills(which);
    }
    renderer.instructions();
    renderer.rule_files();
    for (which, target) in input.targets.iter().enumerate() {
        renderer.note_had(which, target);
    }

    for share in &mut renderer.out.shares {
        share.pieces.sort_by_key(|piece| piece.surface);
    }
    renderer.out
}

impl Renderer<'_> {
    /// Lists what the harness has no place for.
    fn unserved(&mut self, which: usize, target: &Target) {
        let plugin = self.input.plugin;
        let share = &mut self.out.shares[which];

        for &surface in Surface::ALL {
            // A deny rule that is not served is a lost restriction, and is listed as one.
            if target.takes(surface)
                && surface != Surface::Permissions
                && let Err(reason) = target.layout.serves(surface)
            {
                for name in names_on(plugin, surface).into_iter().filter(|name| !target.has_piece(surface, name)) {
                    share.pieces.push(Piece::unsupported(surface, name, reason));
                }
            }
        }

        let mut parts = plugin.native_parts.clone();
        parts.extend(plugin.hook_extras.keys().filter(|key| *key != "description").cloned());
        if target.layout.tree.is_none() && !parts.is_empty() {
            share.notes.push(format!("not carried, since it has no equal: {}", parts.join(", ")));
        }
    }
}
