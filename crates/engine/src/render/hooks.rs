//! Hooks and the status line, as calls to the runner.

use tackroom_core::{
    Surface,
    layout::{HookCall, Hooks},
    protocol::{Event, Protocol},
};

use super::{
    desired::{Piece, names_on},
    renderer::{Draft, Renderer, entry, json_text, keys},
};
use crate::{ledger::ClaimKind, place::Target};

impl Renderer<'_> {
    /// Registers the plugin's hooks, and the events that carry some of `rules`. Lists both as the harness's pieces.
    pub(super) fn hooks(&mut self, which: usize, target: &Target, rules: Vec<Piece>) {
        let mut pieces = rules;
        if let (Some(route), Some(protocol)) = (&target.layout.hooks, target.backend.info().protocol) {
            self.hand_to_runner(self.shared_hook_owner(target, route), target, &mut pieces);
            for name in names_on(self.input.plugin, Surface::Hooks) {
                if target.takes_piece(Surface::Hooks, name) {
                    pieces.push(self.hook_piece(name, protocol));
                }
            }
            self.register_pieces(which, route, protocol, &mut pieces);
        }
        self.out.shares[which].pieces.append(&mut pieces);
    }

    fn register_pieces(&mut self, which: usize, route: &Hooks, protocol: &Protocol, pieces: &mut [Piece]) {
        let carrier = |piece: &Piece| match piece.surface {
            Surface::Hooks if piece.refusal.is_none() => protocol.carrier(&piece.name),
            _ => protocol.event(piece.carrier?),
        };
        let is_used = |event: &&Event| pieces.iter().filter_map(carrier).any(|used| used.ours == event.ours);
        let events: Vec<&Event> = protocol.events.iter().filter(is_used).collect();
        if events.is_empty() {
            return;
        }

        let calls = self.register(which, route, protocol, &events);
        let supports = self.supports(&self.input.targets[which], Surface::Hooks);
        for piece in pieces {
            let Some(carrier) = carrier(piece) else { continue };
            let own_calls = events.iter().zip(&calls).filter(|(event, _)| event.ours == carrier.ours);
            piece.items.splice(0..0, own_calls.map(|(_, item)| *item));
            piece.items.dedup();
            piece.needs.push(supports);
            if piece.surface == Surface::Hooks {
                piece.installed_as = carrier.ours.to_owned();
            }
        }
    }

    /// The handlers of one event are one piece, which runs if any of them can.
    fn hook_piece(&self, event: &str, protocol: &Protocol) -> Piece {
        let mut piece = Piece::new(Surface::Hooks, event).through_runner();
        let (mut runs, mut reasons) = (false, Vec::new());
        for hook in self.input.plugin.hooks.iter().filter(|hook| hook.event == event) {
            match tackroom_runner::support(hook, protocol) {
                Ok(notes) => {
                    runs = true;
                    piece.notes.extend(notes);
                }
                Err(reason) => reasons.push(reason),
            }
        }
        reasons.sort();
        reasons.dedup();
        if !runs {
            return Piece::unsupported(Surface::Hooks, event, reasons.join("; "));
        }
        piece.notes.extend(reasons.iter().map(|reason| format!("a handler does not run: {reason}")));
        piece.notes.sort();
        piece.notes.dedup();
        piece
    }

    /// One item for each event.
    fn register(&mut self, which: usize, route: &Hooks, protocol: &Protocol, events: &[&Event]) -> Vec<usize> {
        let id = self.shared_hook_owner(&self.input.targets[which], route);
        let calls: Vec<_> = events.iter().map(|event| self.invocation().hook_call(id, protocol, event)).collect();

        let whole_file = match route {
            Hooks::File(location, document) => Some((location, json_text(&document(&calls)))),
            Hooks::Bridge(location, half) => Some((location, self.invocation().bridge(id, events, half))),
            _ => None,
        };
        if let Some((location, text)) = whole_file {
            return vec![self.add_file(self.resolve(location), Draft::text(text)); events.len()];
        }

        let mut items = Vec::new();
        for (event, call) in events.iter().zip(&calls) {
            let mark = self.invocation().hook_mark(id, event);
            items.extend(self.register_event(which, route, call, mark));
        }
        items
    }

    /// The script, or the element of a list, that calls the runner for one event.
    fn register_event(&mut self, which: usize, route: &Hooks, call: &HookCall, mark: String) -> Option<usize> {
        let place = self.input.placement.hook_place(which, call.event);
        let (config, key, element) = match route {
            Hooks::ByEvent(files, element) => {
                let (config, key) = files.get(place)?;
                (config, [keys(key), keys(&[call.event])].concat(), element)
            }
            Hooks::InList(config, key, element) => (config, keys(key), element),
            Hooks::Scripts(folder, suffixes) => {
                let suffix = suffixes.get(place)?;
                let path = self.resolve(folder).join(format!("{}{suffix}", call.event));
                return Some(self.add_file(path, Draft::script(self.invocation().hook_script(call, suffix))));
            }
            _ => return None,
        };

        let mut entry = entry(config, key, element(call));
        entry.mark = Some(mark);
        Some(self.add_entry(config, ClaimKind::Element(entry.into())))
    }

    /// Harnesses that read one hooks file share it, and its calls name the first of them, even after that one has left.
    fn shared_hook_owner(&self, target: &Target, route: &Hooks) -> &'static str {
        let file =
            |route: &Hooks| if let Hooks::File(location, _) = route { Some(self.resolve(location)) } else { None };
        let Some(ours) = file(route) else { return target.id() };
        let shares = |other: &&Target| other.layout.hooks.as_ref().and_then(file).is_some_and(|theirs| theirs == ours);
        self.input.targets.iter().filter(shares).map(Target::id).min().unwrap_or(target.id())
    }

    pub(super) fn status_line(&mut self, which: usize, target: &Target) {
        let plugin = self.input.plugin;
        let wanted = plugin.status_line.is_some() && target.takes(Surface::StatusLine);
        let Some(slot) = target.layout.status_line.as_ref().filter(|_| wanted) else { return };
        let mut piece = Piece::new(Surface::StatusLine, &plugin.name).through_runner();
        let value = (slot.value)(&self.invocation().status_line());
        piece
            .items
            .push(self.add_entry(&slot.config, ClaimKind::Key(entry(&slot.config, keys(slot.key), value).into())));
        piece.needs.push(self.supports(target, Surface::StatusLine));
        self.out.shares[which].pieces.push(piece);
    }
}
