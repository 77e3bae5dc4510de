//! From each server to an entry in a harness's config.

use serde_json::{Map, Value, json};
use tackroom_core::{
    Surface,
    feature::{Note, Weight},
    layout::Servers,
    plugin::{Server, Transport},
};

use super::speller::{Spelled, Speller};
use crate::{
    config::is_alike,
    ledger::{ClaimKind, ConfigEntry},
    place::{Clash, Target},
    render::{
        desired::{Piece, Refusal},
        renderer::{Renderer, entry, keys},
    },
};

impl Renderer<'_> {
    pub(in crate::render) fn servers(&mut self, which: usize, target: &Target) {
        let Some(servers) = &target.layout.mcp else { return };
        if !target.takes(Surface::Mcp) {
            return;
        }

        let supports = self.supports(target, Surface::Mcp);
        for server in &self.input.plugin.servers {
            if target.takes_piece(Surface::Mcp, &server.name) {
                let piece = self.server(target, server, servers, supports);
                self.out.shares[which].pieces.push(piece);
            }
        }
    }

    fn server(&mut self, target: &Target, server: &Server, servers: &Servers, supports: usize) -> Piece {
        let piece = Piece::new(Surface::Mcp, &server.name);
        let mut speller = Speller { renderer: self, dialect: &servers.dialect, piece };
        let mut value = match speller.server(server) {
            Ok(value) => value,
            Err(reason) => return Piece::unsupported(Surface::Mcp, &server.name, reason),
        };
        let mut piece = speller.piece;
        for (key, own) in self.own_keys(target, Surface::Mcp, &server.name) {
            value[key] = own;
        }

        let mut key = keys(servers.dialect.key);
        key.push(server.name.clone());
        let mut entry = entry(&servers.config, key, value);
        entry.their_keys = keys(servers.dialect.their_keys);

        let item = self.add_entry(&servers.config, ClaimKind::Key(entry.clone().into()));
        piece.refusal = self.other_spelling(item, servers, &entry);
        piece.items.push(item);
        piece.needs.push(supports);
        piece
    }

    /// Refuses a server whose file is, by a link, that of another harness which spells it differently.
    fn other_spelling(&self, item: usize, servers: &Servers, ours: &ConfigEntry) -> Option<Refusal> {
        let first = &self.out.items[item];
        let path = self.resolve(&servers.config.location);
        if first.path == path || is_alike(ours, &first.holds.entry()?.value) {
            return None;
        }

        Some(Refusal::Conflict(Clash {
            detail: format!(
                "{} and {} are one file, by a link, and the two harnesses spell this server differently",
                path.display(),
                first.path.display()
            ),
            fix: "replace the link with a file of its own, and install again".to_owned(),
        }))
    }
}

impl Speller<'_> {
    fn server(&mut self, server: &Server) -> Spelled<Value> {
        let dialect = self.dialect;
        let (kind, mut entry) = match &server.transport {
            Transport::Stdio(process) => (dialect.stdio_type, self.local(&server.name, process)?),
            Transport::Http(endpoint) => (dialect.http_type, self.remote(endpoint, dialect.url_key)?),
            Transport::Sse(endpoint) if dialect.sse => {
                (dialect.sse_type, self.remote(endpoint, dialect.sse_url_key.unwrap_or(dialect.url_key))?)
            }
            Transport::Ws(endpoint) if dialect.native => (Some("ws"), self.remote(endpoint, dialect.url_key)?),
            Transport::Sse(_) => return Err("it has no SSE transport".to_owned()),
            Transport::Ws(_) => return Err("it has no WebSocket transport".to_owned()),
        };

        if let Some(kind) = kind {
            entry.insert(dialect.type_key.to_owned(), json!(kind));
        }
        self.add_extras(&server.extras, &mut entry);
        if let Some(finish) = dialect.finish {
            finish(&server.name, &mut entry)?;
        }
        Ok(Value::Object(entry))
    }

    /// Keys that only the plugin's own format knows.
    fn add_extras(&mut self, extras: &Map<String, Value>, entry: &mut Map<String, Value>) {
        if self.dialect.native {
            entry.extend(extras.clone());
        } else if !extras.is_empty() {
            let mut lost: Vec<_> = extras.keys().map(String::as_str).collect();
            lost.sort_unstable();
            self.piece.note(Note::new(Weight::Loss, format!("not carried: {}", lost.join(", "))));
        }
    }
}
