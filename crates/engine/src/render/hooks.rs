//! Hooks and the status line, as calls to the runner.

use std::path::PathBuf;

use tackroom_core::{
    Location, Surface,
    layout::{Config, HookCall, Hooks},
    protocol::{Event, Protocol},
};

use super::{Draft, Piece, Renderer, Target, entry, json_text, keys, names_on};
use crate::{ledger::Hold, sum};

impl Renderer<'_> {
    pub(super) fn hooks(&mut self, which: usize, target: &Target) {
        let (Some(route), Some(protocol)) = (&target.layout.hooks, target.backend.info().protocol) else { return };
        if !target.takes(Surface::Hooks) {
            return;
        }
        let names = names_on(self.input.plugin, Surface::Hooks);
        let mut pieces: Vec<_> = names.iter().map(|name| self.hook_piece(name, protocol)).collect();
        let carrier = |piece: &Piece| protocol.carrier(&piece.name).filter(|_| piece.refusal.is_none());
        let is_used = |event: &&Event| pieces.iter().filter_map(carrier).any(|used| used.ours == event.ours);
        let events: Vec<&Event> = protocol.events.iter().filter(is_used).collect();
        if !events.is_empty() {
            let wants = self.register(target, route, protocol, &events);
            let supports = self.supports(target, Surface::Hooks);
            for piece in &mut pieces {
                let Some(carrier) = carrier(piece) else { continue };
                piece.wants = events
                    .iter()
                    .zip(&wants)
                    .filter(|(event, _)| event.ours == carrier.ours)
                    .map(|(_, want)| *want)
                    .collect();
                piece.wants.dedup();
                piece.installed_as = carrier.ours.to_owned();
                piece.needs.push(supports);
            }
        }
        self.out.pieces[which].append(&mut pieces);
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

    /// One want for each event.
    fn register(&mut self, target: &Target, route: &Hooks, protocol: &Protocol, events: &[&Event]) -> Vec<usize> {
        let id = self.spokesman(target, route);
        let calls: Vec<_> = events.iter().map(|event| self.invocation().hook_call(id, protocol, event)).collect();
        let mut one_file =
            |location, text| vec![self.want_file(self.resolve(location), Draft::text(text)); events.len()];
        match route {
            Hooks::File(location, document) => return one_file(location, json_text(&document(&calls))),
            Hooks::Bridge(location, half) => {
                let text = self.invocation().bridge(id, events, half);
                return vec![self.want_file(self.resolve(location), Draft::text(text)); events.len()];
            }
            _ => {}
        }
        let wants = events.iter().zip(&calls).filter_map(|(event, call)| {
            let (config, key, element) = match route {
                Hooks::ByEvent(files, element) => {
                    let (config, key) = self.file_with_event(files, event.theirs)?;
                    (config, [keys(key), keys(&[event.theirs])].concat(), element)
                }
                Hooks::InList(config, key, element) => (config, keys(key), element),
                Hooks::Scripts(folder, suffixes) => {
                    let (path, script) = self.free_script(folder, suffixes, call)?;
                    return Some(self.want_file(path, script));
                }
                _ => return None,
            };
            let mut entry = entry(config, key, element(call));
            entry.mark = Some(self.invocation().hook_mark(id, event));
            Some(self.want_entry(config, Hold::Element(entry.into())))
        });
        wants.collect()
    }

    /// Harnesses that read one hooks file share it, and its calls name the first of them, even after that one has left.
    fn spokesman(&self, target: &Target, route: &Hooks) -> &'static str {
        let file =
            |route: &Hooks| if let Hooks::File(location, _) = route { Some(self.resolve(location)) } else { None };
        let Some(ours) = file(route) else { return target.id() };
        let shares = |other: &&Target| other.layout.hooks.as_ref().and_then(file).is_some_and(|theirs| theirs == ours);
        self.input.targets.iter().filter(shares).map(Target::id).min().unwrap_or(target.id())
    }

    fn file_with_event<'f>(
        &self,
        files: &'f [(Config, &'static [&'static str])],
        event: &str,
    ) -> Option<&'f (Config, &'static [&'static str])> {
        let has_event = |(config, key): &&(Config, &[&str])| {
            !key.iter().fold(&*self.input.cx.read(&config.location), |value, key| &value[*key])[event].is_null()
        };
        files.iter().filter(|_| files.len() > 1).find(has_event).or(files.first())
    }

    /// The script that we already hold for this event, else the first name that is free.
    fn free_script(&self, folder: &Location, suffixes: &[&str], call: &HookCall) -> Option<(PathBuf, Draft)> {
        let folder = self.resolve(folder);
        let script = |suffix: &&str| {
            (folder.join(format!("{}{suffix}", call.event)), Draft::script(self.invocation().hook_script(call, suffix)))
        };
        let scripts = || suffixes.iter().map(script);
        let ours = scripts().find(|(path, script)| self.is_held(path) || sum::is_at(path, &script.sum));
        ours.or_else(|| scripts().find(|(path, _)| path.symlink_metadata().is_err())).or_else(|| scripts().next())
    }

    pub(super) fn status_line(&mut self, which: usize, target: &Target) {
        let plugin = self.input.plugin;
        let wanted = plugin.status_line.is_some() && target.takes(Surface::StatusLine);
        let Some(slot) = target.layout.status_line.as_ref().filter(|_| wanted) else { return };
        let mut piece = Piece::new(Surface::StatusLine, &plugin.name).through_runner();
        let value = (slot.value)(&self.invocation().status_line());
        piece.wants.push(self.want_entry(&slot.config, Hold::Key(entry(&slot.config, keys(slot.key), value).into())));
        piece.needs.push(self.supports(target, Surface::StatusLine));
        self.out.pieces[which].push(piece);
    }
}
