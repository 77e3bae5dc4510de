//! Gemini CLI and its forks, whose commands have `{{args}}`, `!{a shell command}` and `@{a file}`.

use crate::dialect::Commands;

/// The dialect in Markdown. `a/b.md` is `/a:b`.
pub const COMMANDS: Commands = Commands::STANDARD
    .arguments(Some("{{args}}"))
    .inline_shell(Some(("!{", "}")))
    .inline_file(Some(("@{", "}")))
    .defuse(&[("!{", "! {"), ("@{", "@ {"), ("{{args}}", "{{ args }}")])
    .nested(true)
    .reserved(&[
        "about",
        "agents",
        "auth",
        "bug",
        "clear",
        "compress",
        "copy",
        "directory",
        "docs",
        "editor",
        "extensions",
        "help",
        "hooks",
        "ide",
        "init",
        "mcp",
        "memory",
        "model",
        "permissions",
        "plan",
        "quit",
        "restore",
        "resume",
        "settings",
        "skills",
        "stats",
        "theme",
        "tools",
        "vim",
    ]);
