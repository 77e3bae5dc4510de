//! Hooks and the status line, as calls to the runner.

use std::collections::BTreeSet;

use serde_json::json;
use tackroom_core::{
    Surface,
    body::Sheet,
    feature::{Note, Weight, prompts::OWN_NAMES},
    layout::{HookCall, Hooks},
    protocol::{Event, Protocol},
};

use super::{
    desired::{Piece, Refusal, is_a_guard, names_on},
    renderer::{Draft, Renderer, entry, json_text, keys},
};
use crate::{ledger::ClaimKind, place::Target};

impl Renderer<'_> {
    /// Registers the plugin's hooks, and the events that carry some of `rules`. Lists both as the harness's pieces.
    pub(super) fn hooks(&mut self, which: usize, target: &Target, rules: Vec<Piece>) {
        let mut pieces = rules;
        if let (Some(route), Some(protocol)) = (&target.layout.hooks, target.backend.info().protocol) {
            self.hand_to_runner(self.shared_hook_owner(target, route), target, &mut pieces);
            pieces.extend(self.hook_pieces(which, protocol));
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
        let sheet = self.add_sheet(which, route);
        for piece in pieces {
            let Some(carrier) = carrier(piece) else { continue };
            let own_calls = events.iter().zip(&calls).filter(|(event, _)| event.ours == carrier.ours);
            piece.items.splice(0..0, own_calls.map(|(_, item)| *item));
            piece.items.dedup();
            piece.needs.push(supports);
            if piece.surface == Surface::Hooks {
                piece.installed_as = carrier.ours.to_owned();
                piece.items.extend(sheet);
            }
        }
    }

    /// One piece for each event at which the plugin has a handler, or the runner has work for its other pieces.
    fn hook_pieces(&self, which: usize, protocol: &Protocol) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for event in names_on(self.input.plugin, Surface::Hooks) {
            if self.input.targets[which].takes_piece(Surface::Hooks, event) {
                pieces.push(self.hook_piece(which, event, protocol));
            }
        }

        let running = pieces.iter().filter(|piece| piece.refusal.is_none());
        let hooked: Vec<_> = running.map(|piece| piece.name.as_str()).collect();
        let for_hooks = tackroom_runner::duties(self.input.plugin, &hooked, protocol);
        for (event, duty) in duties(&self.sheets[which]).into_iter().chain(for_hooks) {
            if !pieces.iter().any(|piece| piece.name == event) {
                pieces.push(Piece::new(Surface::Hooks, event));
            }
            for piece in pieces.iter_mut().filter(|piece| piece.name == event) {
                if let Some(Refusal::Unsupported(reason)) = piece.refusal.take() {
                    *piece = Piece::new(Surface::Hooks, event);
                    piece.note(lost_handler(event, &reason));
                }
                piece.note(Note::remark(duty));
            }
        }
        pieces.into_iter().map(Piece::through_runner).collect()
    }

    /// The handlers of one event are one piece, which runs if any of them can.
    fn hook_piece(&self, which: usize, event: &str, protocol: &Protocol) -> Piece {
        let plugin = self.input.plugin;
        let mut notes = plugin.uses.losses(event, &self.reader(which, Surface::Hooks));
        let mut reasons = BTreeSet::new();
        let mut runs = false;
        for hook in plugin.hooks.iter().filter(|hook| hook.event == event) {
            match tackroom_runner::support(hook, protocol) {
                Ok(losses) => {
                    runs = true;
                    notes.extend(losses);
                }
                Err(reason) => drop(reasons.insert(reason)),
            }
        }
        if !runs {
            return Piece::unsupported(Surface::Hooks, event, Vec::from_iter(reasons).join("; "));
        }

        notes.extend(reasons.iter().map(|reason| lost_handler(event, reason)));
        notes.sort();
        let mut piece = Piece::new(Surface::Hooks, event);
        for note in notes {
            piece.note(note);
        }
        piece
    }

    /// The file that tells the runner of its work for the plugin's prompts, if there is any.
    fn add_sheet(&mut self, which: usize, route: &Hooks) -> Option<usize> {
        let plugin = self.input.plugin;
        let mut sheet = std::mem::take(&mut self.sheets[which]);
        if plugin.hooks.iter().any(|hook| plugin.uses.of(Surface::Hooks, &hook.event).contains(&&OWN_NAMES)) {
            sheet.names = self.names_in(which).clone();
        }

        if sheet == Sheet::default() {
            return None;
        }

        let harness = self.shared_hook_owner(&self.input.targets[which], route);
        let path = self.input.store.folder.sheet(&plugin.name, harness);
        Some(self.add_file(path, Draft::text(json_text(&json!(sheet)))))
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
    pub(super) fn shared_hook_owner(&self, target: &Target, route: &Hooks) -> &'static str {
        let file_of = |route: &Hooks| match route {
            Hooks::File(location, _) => Some(self.resolve(location)),
            _ => None,
        };
        let Some(ours) = file_of(route) else { return target.id() };

        let shares = |other: &&Target| other.layout.hooks.as_ref().and_then(file_of).is_some_and(|file| file == ours);
        self.input.targets.iter().filter(shares).map(Target::id).min().unwrap_or(target.id())
    }

    pub(super) fn status_line(&mut self, which: usize, target: &Target) {
        let plugin = self.input.plugin;
        let Some(slot) = &target.layout.status_line else { return };
        if plugin.status_line.is_none() || !target.takes_piece(Surface::StatusLine, &plugin.name) {
            return;
        }

        let value = (slot.value)(&self.invocation().status_line());
        let holds = ClaimKind::Key(entry(&slot.config, keys(slot.key), value).into());

        let mut piece = Piece::new(Surface::StatusLine, &plugin.name).through_runner();
        piece.items.push(self.add_entry(&slot.config, holds));
        piece.needs.push(self.supports(target, Surface::StatusLine));
        self.out.shares[which].pieces.push(piece);
    }
}

/// The events at which a sheet has work for the runner, and what that work is.
fn duties(sheet: &Sheet) -> Vec<(&'static str, &'static str)> {
    let mut duties = Vec::new();
    if !sheet.fills.is_empty() {
        duties.push(("UserPromptSubmit", "fills in the plugin's commands and skills when you invoke one"));
    }
    if sheet.fills.iter().any(|fill| fill.is_skill && fill.lines_without_arguments().next().is_some()) {
        duties.push(("PostToolUse", "fills in the plugin's skills when the model loads one"));
    }
    if !sheet.limits.is_empty() {
        duties.push(("PreToolUse", "keeps the plugin's subagents to their tools"));
    }
    duties
}

fn lost_handler(event: &str, reason: &str) -> Note {
    let weight = if is_a_guard(event) { Weight::Restriction } else { Weight::Loss };
    Note::new(weight, format!("a handler does not run: {reason}"))
}
