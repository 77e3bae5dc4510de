//! Instructions, as a file of our own or a marked block.

use std::path::Path;

use tackroom_core::{
    Surface,
    plugin::{Content, Prompt},
};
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
        let Some(text) = &plugin.instructions else { return };
        let text = self.with_variables(text, &Prompt::default());

        for file in &placed.files {
            let writer = &self.input.targets[file.writer];
            let mut written = Piece::new(Surface::Instructions, &plugin.name);
            written.items.push(self.add_instructions(writer, &file.path, &text));
            written.needs.push(self.supports(writer, Surface::Instructions));

            for served in &file.served {
                let mut piece = written.clone();
                piece.doubles.clone_from(&served.doubles);
                piece.gates.extend(served.shadow.clone());
                self.out.shares[served.target].pieces.push(piece);
            }
        }

        for (target, clash) in &placed.refused {
            let mut piece = Piece::new(Surface::Instructions, &plugin.name);
            piece.refusal = Some(Refusal::Conflict(clash.clone()));
            self.out.shares[*target].pieces.push(piece);
        }
    }

    fn add_instructions(&mut self, writer: &Target, path: &Path, text: &str) -> usize {
        if let Some(header) = writer.layout.instructions.as_ref().and_then(|instructions| instructions.header) {
            return self.add_file(path.to_owned(), Draft::text(format!("{header}{}\n", text.trim_end())));
        }

        let body = block::normalise(text).into_bytes();
        let holds = ClaimKind::Block(FileDigest::of_bytes(&body, false));
        self.add(path, holds, Some(Content::Bytes(body.into())), None)
    }
}
