//! The status line, deny and ask rules, and the settings that stay behind.

use std::path::Path;

use serde_json::Value;
use tackroom_core::{
    LeftBehind, Surface,
    permission::{Effect, Permission},
};

use crate::{
    files::{at, members, strings},
    hooks::HOLDS_A_TOKEN,
    piece::Body,
    places::Place,
    reader::Reader,
    secrets,
};

const OWN_FORM: &str = "they are in this agent's own form; write them under `permissions` in a plugin";
/// Where harnesses keep rules that are not in the plugin format's syntax.
const OWN_RULE_KEYS: &[&[&str]] = &[
    &["permission"],
    &["amp.permissions"],
    &["agent", "tool_permissions", "tools"],
    &["commandBlocklist"],
    &["commandDenylist"],
    &["tools", "exclude"],
];

impl Reader<'_> {
    pub(crate) fn status_line(&mut self) {
        let Some(slot) = self.places.layout.status_line.clone() else { return };
        let Some(place) = self.places.config(&slot.config.location) else { return };
        let config = self.files.config(&place.path);
        let value = at(&config, slot.key);
        let Some(command) = value["command"].as_str().or(value.as_str()) else { return };

        let command = match self.runner_line(command) {
            Some(call) => call.status_line(),
            None if secrets::in_text(command).is_empty() => Ok(Some(command.to_owned())),
            None => Err(HOLDS_A_TOKEN),
        };
        match command {
            Ok(Some(command)) => self.add(&place, &place.path, Surface::StatusLine, "status", Body::Text(command)),
            Ok(None) => {}
            Err(why) => self.leave("the status line", why, &place.path),
        }
    }

    /// Several harnesses have the plugin format's lists. One that runs the hooks in another's settings ignores its rules.
    pub(crate) fn permissions(&mut self) {
        for place in self.places.own_settings() {
            let config = self.files.config(&place.path);
            for &effect in Effect::ALL {
                for text in strings(&config["permissions"][effect.as_str()]) {
                    self.permission(&place, effect, text);
                }
            }
        }
    }

    fn permission(&mut self, place: &Place, effect: Effect, text: &str) {
        let what = format!("the {effect} rule `{text}`");
        if !secrets::in_text(text).is_empty() {
            return self.leave(what, "it seems to hold a token", &place.path);
        }
        match Permission::parse(effect, text) {
            Ok(permission) => {
                let rule = self.with_its_base(&permission, &place.path);
                self.add(place, &place.path, Surface::Permissions, &rule, Body::Permission(effect));
            }
            Err(bad) => self.leave(what, format!("it holds in no other agent; {}", bad.fix), &place.path),
        }
    }

    /// In the user's own settings, a path with one leading slash starts beside that file, and not in the project.
    fn with_its_base(&self, permission: &Permission, file: &Path) -> String {
        let cx = &self.source.cx;
        let path = permission.pattern().filter(|path| path.starts_with('/') && !path.starts_with("//"));
        let is_about_paths = matches!(permission.tool(), "Read" | "Edit");
        let (Some(path), Some(folder)) = (path, file.parent()) else { return permission.rule.clone() };
        if cx.is_project() || !self.is_native() || !is_about_paths {
            return permission.rule.clone();
        }

        let base = match folder.strip_prefix(&cx.host.home) {
            Ok(below_home) => format!("~/{}", below_home.display()),
            Err(_) => format!("/{}", folder.display()),
        };
        format!("{}({}{path})", permission.tool(), base.replace('\\', "/"))
    }

    /// Names the settings that no plugin can carry. Their values are never shown.
    pub(crate) fn unread_settings(&mut self) {
        for (path, config) in self.files.configs.clone() {
            let allowed = config["permissions"]["allow"].as_array().map_or(0, Vec::len);
            if allowed > 0 {
                self.leave(format!("allow rules ({allowed})"), "tackroom never widens what an agent may do", &path);
            }
            if OWN_RULE_KEYS.iter().any(|keys| has_content(at(&config, keys))) {
                self.leave("permission rules", OWN_FORM, &path);
            }

            let is_about_models = |key: &&str| key.starts_with("model") || matches!(*key, "provider" | "effortLevel");
            let keys: Vec<_> = members(&config).into_keys().filter(is_about_models).collect();
            if !keys.is_empty() {
                self.leave(format!("model settings ({})", keys.join(", ")), "each agent has its own models", &path);
            }
            if has_content(&config["env"]) {
                self.leave("variables (env)", "they can hold logins; set them in your shell", &path);
            }
        }

        for place in self.places.own_permissions() {
            if place.path.is_file() && !self.files.is_ours(&place.path) {
                self.leave("permission rules", OWN_FORM, &place.path);
            }
        }
        let rest =
            LeftBehind::new("logins, transcripts, history and other settings", "they are this agent's alone", None);
        self.import.left_behind.push(rest);
    }
}

fn has_content(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_content),
        Value::Object(members) => members.values().any(has_content),
        other => !other.is_null(),
    }
}
