//! Instructions, as a file of our own or a marked block.

use std::path::Path;

use tackroom_core::{Surface, plugin::Content};
use tackroom_edit::block;

use super::{
    desired::{Piece, Refusal},
    renderer::{Draft, Renderer},
};
use crate::{digest::FileDigest, ledger::ClaimKind, place::Target};

impl Renderer<'_> {
    pub(super) fn instructions(&mut self) {
        let plugin = self.input.plugin;
        let placed = &self.input.placement.instructions;
        let targets = self.input.targets;

        for (index, file) in placed.files.iter().enumerate() {
            let readers: Vec<_> =
                file.served.iter().filter(|it| targets[it.target].takes_instructions(plugin)).collect();
            let mut texts = self.rules_in_instructions(index);
            let for_a_reader = readers.iter().find_map(|served| plugin.instructions_for(targets[served.target].id()));
            if let Some(text) = plugin.instructions.as_deref().or(for_a_reader)
                && (!readers.is_empty() || texts.is_empty())
            {
                let readers: Vec<_> = readers.iter().map(|served| served.target).collect();
                texts.insert(0, self.plain_text(&readers, text).trim_end().to_owned());
            }
            if texts.is_empty() {
                continue;
            }

            let writer = &targets[file.writer];
            let mut written = Piece::new(Surface::Instructions, &plugin.name);
            written.items.push(self.add_instructions(writer, &file.path, &texts.join("\n\n")));
            written.needs.push(self.supports(writer, Surface::Instructions));
            self.list_rules_in_instructions(index, &written);

            for served in readers {
                let mut piece = written.clone();
                piece.doubles.clone_from(&served.doubles);
                piece.gates.extend(served.shadow.clone());
                self.out.shares[served.target].pieces.push(piece);
            }
        }

        for (target, clash) in &placed.refused {
            let refusal = Refusal::Conflict(clash.clone());
            self.refuse_rules(*target, &refusal);
            if targets[*target].takes_instructions(plugin) {
                let mut piece = Piece::new(Surface::Instructions, &plugin.name);
                piece.refusal = Some(refusal);
                self.out.shares[*target].pieces.push(piece);
            }
        }
    }

    fn add_instructions(&mut self, writer: &Target, path: &Path, text: &str) -> usize {
        if let Some(header) = writer.layout.instructions.as_ref().and_then(|instructions| instructions.header) {
            return self.add_file(path.to_owned(), Draft::text(format!("{header}{}\n", text.trim_end())));
        }

        let body = block::normalise(text).into_bytes();
        let holds =
            ClaimKind::Block(FileDigest::of_bytes(block::words(&String::from_utf8_lossy(&body)).as_bytes(), false));
        self.add(path, holds, Some(Content::Bytes(body.into())), None)
    }
}
