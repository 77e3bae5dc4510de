//! The work: the sample in a peer's format, and generated plugins and configs.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::machine::{files_below, write, write_script};

/// The files of one generated skill.
pub const FILES_PER_SKILL: usize = 6;

/// A marketplace of `count` copies of the sample, each with names of its own.
pub fn marketplace(sample: &Path, folder: &Path, count: usize) -> Result<()> {
    let mut entries = Vec::new();
    for number in 0..count {
        let name = format!("field-notes-{number}");
        let rename = |text: &str| {
            let names = ["field-notes", "notes-local", "notes-remote", "note-checker", "note-style"];
            let text = names.iter().fold(text.to_owned(), |text, old| text.replace(old, &format!("{old}-{number}")));
            text.replace("commands/", &format!("commands/n{number}-"))
        };
        for file in files_below(sample)? {
            let path = rename(&file.strip_prefix(sample)?.to_string_lossy());
            write(&folder.join(&name).join(path), rename(&fs::read_to_string(&file)?))?;
        }
        entries.push(json!({ "name": name, "source": format!("./{name}") }));
    }
    let listing = json!({ "name": "bench", "owner": { "name": "bench" }, "plugins": entries });
    write(&folder.join(".claude-plugin/marketplace.json"), listing.to_string())
}

/// A plugin of `files` files of about 7.6 kB, all in skills.
pub fn big(folder: &Path, files: usize) -> Result<()> {
    manifest(folder, "big")?;
    for skill in 0..files / FILES_PER_SKILL {
        for page in 0..FILES_PER_SKILL {
            let body = format!("This line stands for the text of page {page} of skill {skill:04}.\n").repeat(136);
            let (name, front) = match page {
                0 => ("SKILL.md".into(), format!("---\nname: skill-{skill}\ndescription: Does job {skill}.\n---\n")),
                _ => (format!("references/{page}.md"), String::new()),
            };
            write(&folder.join(format!("skills/skill-{skill}/{name}")), front + &body)?;
        }
    }
    Ok(())
}

/// A plugin whose one hook, `guard.sh` for the tool Bash, adds a byte to `~/fired`.
pub fn guard(folder: &Path) -> Result<()> {
    manifest(folder, "guard")?;
    write_script(&folder.join("guard.sh"), "read -r payload\necho >>\"$HOME/fired\"\n")?;
    let handler = json!({ "type": "command", "command": "\"${CLAUDE_PLUGIN_ROOT}/guard.sh\"" });
    let hooks = json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [handler] }] } });
    write(&folder.join("hooks/hooks.json"), hooks.to_string())
}

/// A plugin of one server, `one-entry`.
pub fn one_server(folder: &Path) -> Result<()> {
    manifest(folder, "one-entry")?;
    let servers = json!({ "mcpServers": { "one-entry": { "type": "http", "url": "http://127.0.0.1:8931/mcp" } } });
    write(&folder.join(".mcp.json"), servers.to_string())
}

fn manifest(folder: &Path, name: &str) -> Result<()> {
    write(&folder.join(".claude-plugin/plugin.json"), json!({ "name": name, "version": "1.0.0" }).to_string())
}

/// JSON of at least `bytes` bytes, shaped like the state file that an agent grows over the years.
pub fn big_config(bytes: usize) -> Result<String> {
    let prompt = r#"{"display": "Find out why the \"nightly\" build fails, and mend it", "pastedContents": {}}"#;
    let history = [prompt; 20].join(",\n        ");
    let mut text = String::from("{\n  \"projects\": {\n");
    while text.len() < bytes {
        let number = text.len();
        write!(text, "    \"/work/{number}\": {{\n      \"cost\": 1.5,\n      \"history\": [\n        {history}\n")?;
        text += "      ]\n    },\n";
    }
    Ok(text + "    \"/work\": {}\n  },\n  \"mcpServers\": {\n    \"mine\": {\"command\": \"mine\"}\n  }\n}\n")
}

/// The sample's pieces as rulesync reads them, in `.rulesync` of `folder`. It has no status line.
pub fn for_rulesync(sample: &Path, folder: &Path) -> Result<()> {
    let folder = folder.join(".rulesync");
    let read = |path: &str| fs::read_to_string(sample.join(path));
    let rooted = |text: String| text.replace("${CLAUDE_PLUGIN_ROOT}", &sample.to_string_lossy());
    for (from, to) in [("commands", "commands"), ("agents", "subagents"), ("skills", "skills")] {
        for file in files_below(&sample.join(from))? {
            let text = fs::read_to_string(&file)?.replacen("---\n", "---\ntargets: [\"*\"]\n", 1);
            write(&folder.join(to).join(file.strip_prefix(sample.join(from))?), text)?;
        }
    }
    write(
        &folder.join("rules/notes.md"),
        format!("---\nroot: true\ntargets: [\"*\"]\n---\n{}", read("instructions.md")?),
    )?;
    write(&folder.join("mcp.json"), rooted(read(".mcp.json")?))?;
    let theirs: Value = serde_json::from_str(&rooted(read("hooks/hooks.json")?))?;
    let command = |event: &str| &theirs["hooks"][event][0]["hooks"][0]["command"];
    let hooks = json!({
        "sessionStart": [{ "type": "command", "command": command("SessionStart") }],
        "preToolUse": [{ "type": "command", "matcher": "Bash", "command": command("PreToolUse") }],
    });
    write(&folder.join("hooks.json"), json!({ "version": 1, "hooks": hooks }).to_string())
}

/// A plugin whose Stop hook is given a transcript. It leaves its payload in the home.
pub fn looper(folder: &Path) -> Result<()> {
    manifest(folder, "looper")?;
    write_script(&folder.join("stop.sh"), "# For its transcript_path.\ncat >\"$HOME/payload\"\n")?;
    let handler = json!({ "type": "command", "command": "\"${CLAUDE_PLUGIN_ROOT}/stop.sh\"" });
    let hooks = json!({ "hooks": { "Stop": [{ "hooks": [handler] }] } });
    write(&folder.join("hooks/hooks.json"), hooks.to_string())
}
