//! One recipe for each agent, a file for each family.

mod claude;
mod cline;
mod codex;
mod copilot;
mod crush;
mod deepagents;
mod droid;
mod gemini;
mod goose;
mod grok;
mod hermes;
mod kimi;
mod mastracode;
mod no_account;
mod openclaw;
mod opencode;
mod openhands;
mod pi;
mod qwen;
mod vibe;
mod vscode;

use super::agent::Agent;

pub const ALL: &[&Agent] = &[
    &claude::CLAUDE,
    &codex::CODEX,
    &copilot::COPILOT,
    &gemini::GEMINI,
    &qwen::QWEN,
    &opencode::OPENCODE,
    &opencode::KILO,
    &pi::PI,
    &pi::OMP,
    &droid::DROID,
    &kimi::KIMI,
    &cline::CLINE,
    &mastracode::MASTRACODE,
    &openclaw::OPENCLAW,
    &crush::CRUSH,
    &goose::GOOSE,
    &grok::GROK,
    &hermes::HERMES,
    &vibe::VIBE,
    &openhands::OPENHANDS,
    &deepagents::DEEPAGENTS,
    &vscode::VSCODE,
    &claude::CLAUDE_FLOOR,
    &copilot::COPILOT_FLOOR,
    &no_account::AMP,
    &no_account::AUGMENT,
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::agent::{COMMAND_BY_FLAG, PROMPT};

    #[test]
    fn every_recipe_is_whole() {
        for agent in ALL {
            for tool in agent.tools.all() {
                assert!(tool.spell(&[]).is_ok(), "{} {}", agent.id, tool.0);
            }
            let prompts = agent.headless.iter().filter(|word| [PROMPT, COMMAND_BY_FLAG].contains(word));
            assert_eq!(prompts.count(), usize::from(agent.takes_turns()), "{}", agent.id);
            assert_eq!(ALL.iter().filter(|other| other.id == agent.id).count(), 1, "{}", agent.id);
        }
    }
}
