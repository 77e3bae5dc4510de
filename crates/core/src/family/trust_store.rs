//! Files that remember, folder by folder, what the user has trusted.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Context, Gate, GateKind, Platform};

/// The gate of a session's folder that `store` does not trust.
pub fn untrusted(cx: &Context<'_>, store: PathBuf, fix: &str) -> Gate {
    Gate::new(GateKind::FolderTrust, format!("{} is not a trusted folder", cx.session_folder().display()), fix)
        .at(store)
}

/// What a map from folders holds for exactly `folder`, however the key spells it; null if nothing.
pub fn entry_for<'a>(cx: &Context<'_>, map: &'a Value, folder: &Path) -> &'a Value {
    let real = cx.disk.real(folder);
    // A harness looks up its own working folder, in which links are already followed.
    let wanted = [spelling(cx, &real), spelling(cx, folder)];
    let named = |name: &String| map.as_object()?.iter().find(|(key, _)| spelling(cx, key.as_ref()) == *name);
    wanted.iter().find_map(named).map_or(&Value::Null, |(_, entry)| entry)
}

/// Whether `folder` is the session's folder or lies above it.
pub fn covers(cx: &Context<'_>, folder: &Path) -> bool {
    let canonical = |path| {
        let text = spelling(cx, &cx.disk.real(path));
        let text = if cx.host.platform == Platform::Darwin { text.to_lowercase() } else { text };
        text + "/"
    };
    !folder.as_os_str().is_empty() && canonical(cx.session_folder()).starts_with(&canonical(folder))
}

/// The verdict of a map from paths to `TRUST_FOLDER`, `TRUST_PARENT` or `DO_NOT_TRUST` on the session's folder.
///
/// `rank` gets each covering rule's key and the folder that it stands for. The highest decides; on a tie, distrust.
pub fn verdict_of_rules(cx: &Context<'_>, rules: &Value, rank: fn(&str, &Path) -> usize) -> Option<bool> {
    let covering = rules.as_object()?.iter().filter_map(|(key, level)| {
        let path = Path::new(key);
        let folder = if level == "TRUST_PARENT" { path.parent().unwrap_or(path) } else { path };
        covers(cx, folder).then(|| (rank(key, folder), level != "TRUST_FOLDER" && level != "TRUST_PARENT"))
    });
    covering.max().map(|(_, distrusted)| !distrusted)
}

/// A path with forward slashes and none at its end; on Windows in lower case and without the verbatim prefix.
pub fn spelling(cx: &Context<'_>, path: &Path) -> String {
    let text = path.to_string_lossy();
    let text =
        if cx.is_windows() { text.trim_start_matches(r"\\?\").replace('\\', "/").to_lowercase() } else { text.into() };
    text.trim_end_matches('/').to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{EmptyView, Host, Scope};

    fn verdict(rules: Value) -> Option<bool> {
        let host = Host::new("/home/me").with_platform(Platform::Linux).with_cwd("/src/app");
        verdict_of_rules(&Context::new(&host, &Scope::User, &EmptyView), &rules, |_, folder| folder.iter().count())
    }

    #[test]
    fn the_highest_covering_rule_decides() {
        assert_eq!(verdict(json!({ "/": "TRUST_FOLDER" })), Some(true));
        assert_eq!(verdict(json!({ "/src/other": "TRUST_PARENT" })), Some(true));
        assert_eq!(verdict(json!({ "/src": "TRUST_FOLDER", "/src/app": "DO_NOT_TRUST" })), Some(false));
        assert_eq!(verdict(json!({ "/src": "DO_NOT_TRUST", "/src/other": "TRUST_PARENT" })), Some(false));
        assert_eq!(verdict(json!({ "/src/ap": "TRUST_FOLDER", "": "TRUST_FOLDER" })), None);
    }

    #[test]
    fn a_windows_key_matches_in_any_case_and_with_either_slash() {
        let host = Host::new(r"C:\Users\me").with_platform(Platform::Win32);
        let cx = Context::new(&host, &Scope::User, &EmptyView);
        assert_eq!(entry_for(&cx, &json!({ "c:/src/App": 1 }), Path::new(r"C:\src\app")), 1);
    }
}
