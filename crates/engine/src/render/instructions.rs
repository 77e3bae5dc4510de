//! Instructions, as a file of our own or a marked block. No file of ours may hide one of the user's.

use tackroom_core::{
    Surface,
    plugin::{Content, Prompt},
};
use tackroom_edit::block;

use super::{
    Draft, Piece, Refusal, Renderer,
    placement::{Reader, Spot, place},
};
use crate::{ledger::Hold, sum::Sum};

impl Renderer<'_> {
    pub(super) fn instructions(&mut self) {
        let (plugin, targets) = (self.input.plugin, self.input.targets);
        let Some(text) = &plugin.instructions else { return };
        let text = self.with_variables(text, &Prompt::default());
        let mut readers =
            self.readers(Surface::Instructions, &|target| target.layout.instructions.as_ref().map(|it| &it.places));
        readers.iter_mut().for_each(follow_chain);
        let refusals: Vec<_> = readers.iter().map(|reader| self.hiding(reader.own.as_ref()?, &readers)).collect();
        for (reader, _) in readers.iter_mut().zip(&refusals).filter(|(_, refusal)| refusal.is_some()) {
            reader.own = None;
        }
        let placements = place(&readers, &[]);
        for placement in &placements {
            let writer = &targets[readers[placement.writer].target];
            let path = placement.spot.path.clone();
            let mut piece = Piece::new(Surface::Instructions, &plugin.name);
            piece.wants.push(match writer.layout.instructions.as_ref().and_then(|it| it.header) {
                Some(header) => self.want_file(path, Draft::text(format!("{header}{}\n", text.trim_end()))),
                None => {
                    let body = block::normalise(&text).into_bytes();
                    self.want(path, Hold::Block(Sum::of_bytes(&body, false)), Some(Content::Bytes(body.into())), None)
                }
            });
            piece.needs.push(self.supports(writer, Surface::Instructions));
            for reader in placement.served.iter().map(|reader| &readers[*reader]) {
                let mut piece = piece.clone();
                piece.doubles = reader.doubles(&placement.spot, &placements).into_iter().map(Into::into).collect();
                let above = targets[reader.target].layout.instructions.iter().flat_map(|it| &it.places.above);
                piece.gates.extend(above.filter_map(|file| self.shadow(self.resolve(file), &piece)).next());
                self.out.pieces[reader.target].push(piece);
            }
        }
        for (which, (reader, refusal)) in readers.iter().zip(refusals).enumerate() {
            if !reader.lends_only && placements.iter().all(|placement| !placement.served.contains(&which)) {
                self.out.pieces[reader.target]
                    .push(Piece { refusal, ..Piece::new(Surface::Instructions, &plugin.name) });
            }
        }
    }

    /// Why `file` may not be created: some harness would read it instead of a file of the user's.
    fn hiding(&self, file: &Spot, readers: &[Reader]) -> Option<Refusal> {
        if file.real.exists() {
            return None;
        }
        readers.iter().filter(|reader| !reader.lends_only).find_map(|reader| {
            let winner = reader.chain.iter().position(|link| link.real.exists())?;
            let hidden = &reader.chain[winner].path;
            let hides =
                reader.chain[..winner].iter().any(|link| link.is_at(&file.real)) && !self.input.cx.disk.is_ours(hidden);
            let (new, hidden, harness) =
                (file.path.display(), hidden.display(), self.input.targets[reader.target].backend.info().name);
            hides.then(|| Refusal::Conflict {
                detail: format!("creating {new} would hide {hidden} from {harness}"),
                fix: format!("create {new} yourself, for example as a link to {hidden}, and install again"),
            })
        })
    }
}

/// Of a chain, a harness reads the first file that exists: that one takes the block, and later ones are not read.
fn follow_chain(reader: &mut Reader) {
    let Some(winner) = reader.chain.iter().position(|link| link.real.exists()) else { return };
    let in_chain = |spot: &Spot| reader.chain.iter().any(|link| link.is_at(&spot.real));
    let is_unread = |spot: &Spot| in_chain(spot) && !spot.is_at(&reader.chain[winner].real);
    reader.also.retain(|spot| !is_unread(spot));
    reader.maybe.retain(|spot| !is_unread(spot));
    if reader.own.as_ref().is_some_and(in_chain) {
        reader.own = Some(reader.chain[winner].clone());
    }
}
