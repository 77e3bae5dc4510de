//! What commands, subagents and skills share: from a slot to its files, and to a piece for each harness it serves.

use tackroom_core::plugin::Prompt;

use super::{
    desired::{Piece, Refusal},
    renderer::{Drafted, Renderer},
};
use crate::{
    paths::below,
    place::{Candidate, Clash, Form, Served, Slot, Target},
};

impl Renderer<'_> {
    /// A prompt's files under a name. None if the harness has no dialect for it.
    pub fn draft(&self, candidate: Candidate<'_>, name: &str) -> Option<Drafted> {
        self.draft_for(&self.input.targets[candidate.writer], candidate.form, candidate.prompt, name)
    }

    fn draft_for(&self, target: &Target, form: Form, prompt: &Prompt, name: &str) -> Option<Drafted> {
        match form {
            Form::Command => self.command(target, prompt, name),
            Form::Subagent => self.subagent(target, prompt, name),
            Form::Skill => Some(self.skill(prompt, name)),
            Form::CommandAsSkill => Some(self.command_as_skill(prompt, name)),
        }
    }

    pub(super) fn prompt(&mut self, slot: &Slot<'_>) {
        let written = self.write_prompt(slot);

        for served in &slot.served {
            let mut piece = written.clone();
            piece.doubles.clone_from(&served.doubles);
            piece.gates.extend(served.shadow.clone());
            if piece.refusal.is_none() {
                piece.refusal = self.other_dialect(slot, served, &written.installed_as);
            }
            self.out.shares[served.target].pieces.push(piece);
        }
    }

    fn write_prompt(&mut self, slot: &Slot<'_>) -> Piece {
        let Candidate { surface, prompt, writer, .. } = slot.candidate;
        let mut piece = Piece::new(surface, &prompt.name);

        let named = match &slot.name {
            Ok(named) => named,
            Err(clash) => {
                piece.refusal = Some(Refusal::Conflict(clash.clone()));
                return piece;
            }
        };
        let Some(drafted) = self.draft(slot.candidate, &named.name) else {
            return Piece::unsupported(surface, &prompt.name, "it cannot be spelled");
        };

        piece.installed_as.clone_from(&named.name);
        piece.notes.extend(named.note.clone());
        piece.notes.extend(drafted.notes);
        for (file, draft) in drafted.files {
            piece.items.push(self.add_file(below(&slot.folder, &file), draft));
        }
        if slot.is_writers_own {
            piece.needs.push(self.supports(&self.input.targets[writer], surface));
        }
        piece
    }

    /// Refuses a harness that a link leads to another's folder, if it would have the piece written differently.
    fn other_dialect(&self, slot: &Slot<'_>, served: &Served, name: &str) -> Option<Refusal> {
        if !served.through_link {
            return None;
        }

        let Candidate { form, prompt, writer, .. } = slot.candidate;
        let main_file = |target: usize| {
            let (file, draft) = self.draft_for(&self.input.targets[target], form, prompt, name)?.files.swap_remove(0);
            Some((file, draft.digest))
        };
        if main_file(writer) == main_file(served.target) {
            return None;
        }

        Some(Refusal::Conflict(Clash {
            detail: format!(
                "a link leads to {}, where it is written as {} needs it",
                slot.folder.display(),
                self.input.targets[writer].name()
            ),
            fix: "replace the link with a folder of its own, and install again".to_owned(),
        }))
    }
}
