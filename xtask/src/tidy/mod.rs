//! `cargo xtask tidy`: the house rules that the compiler does not hold.

mod circles;
mod layers;
mod paths;
mod source;

use std::path::Path;

use anyhow::{Result, ensure};
use toml_edit::Item;

use crate::codegen::{
    crates::{Crate, HARNESSES},
    read,
};
use source::{first_used, is_test, without_tests};

/// The crates that serve every harness alike.
const NEUTRAL: [&str; 6] = ["core", "edit", "load", "registry", "runner", "engine"];

/// Code that reaches the machine, or that depends on the platform for which it was built.
#[rustfmt::skip]
const IMPURE: &[&str] = &[
    "std::fs", "std::env", "std::io", "std::net", "std::os", "std::process", "std::thread", "std::time",
    "fs::", "env::", "io::", "net::", "process::", "thread::", "env!(", "print!(", "println!(", "dbg!(",
    "eprint!(", "eprintln!(", "option_env!(",
    ".exists()", ".try_exists()", ".is_dir()", ".is_file()", ".is_symlink()", ".metadata()", ".symlink_metadata()",
    ".canonicalize()", ".read_dir()", ".read_link()",
    "target_os", "target_family", "cfg(unix", "cfg(windows", "cfg(not(", "cfg!(", "Platform::CURRENT",
];

/// What kindred harnesses share goes by their name, and so do the formats and folders that plugins are published in.
const NAMING_HARNESSES: &[&str] = &[
    "crates/core/src/family",
    "crates/load/src/loader/formats",
    "crates/load/src/loader/layouts.rs",
    "crates/load/src/marketplace",
    "crates/load/src/source/known.rs",
];

/// The plugin format has its name and its variables from the harness that it was made for.
const FORMAT_WORDS: &[&str] = &[
    "Claude Code",
    ".claude-plugin",
    "CLAUDE_MANIFEST",
    "CLAUDE_CODE_GIT_BASH_PATH",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PLUGIN_",
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_ENV_FILE",
    "CLAUDE_SESSION_ID",
    "CLAUDE_SKILL_DIR",
];

/// Ids that are also plain words, or the name of the plugin format. They count only inside a string.
const PLAIN_WORDS: &[&str] = &["augment", "claude", "cursor"];

pub fn run(root: &Path) -> Result<()> {
    let faults = [faults(root)?, layers::faults(root)?].concat();
    ensure!(faults.is_empty(), "the house rules are broken:\n{}", faults.join("\n"));
    Ok(())
}

/// One line for each broken rule on crates and harnesses.
pub fn faults(root: &Path) -> Result<Vec<String>> {
    let harnesses = Crate::all_in(&root.join(HARNESSES))?;
    let others = Crate::all_in(&root.join("crates"))?;
    let ids: Vec<_> = harnesses.iter().map(|harness| harness.name.as_str()).collect();
    let shown = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
    let mut faults = Vec::new();
    let mut scan = |member: &Crate, rule: &dyn Fn(&str) -> Option<String>| -> Result<()> {
        for file in member.sources()?.iter().filter(|file| !is_test(file.strip_prefix(&member.folder).unwrap_or(file)))
        {
            if NAMING_HARNESSES.iter().any(|path| file.starts_with(root.join(path))) {
                continue;
            }
            let text = read(file)?;
            let found = without_tests(&text).filter_map(|(number, line)| Some((number, rule(line)?)));
            faults.extend(found.map(|(number, fault)| format!("{}:{number}: {fault}", shown(file))));
        }
        Ok(())
    };
    for harness in &harnesses {
        scan(harness, &|line| {
            Some(format!("`{}`: a harness knows the machine only by its Context", first_used(line, IMPURE)?))
        })?;
    }
    for member in others.iter().filter(|member| NEUTRAL.contains(&member.name.as_str())) {
        scan(member, &|line| Some(format!("names `{}`: state the fact in that harness's crate", named(line, &ids)?)))?;
    }
    for harness in &harnesses {
        let manifest = shown(&harness.folder.join("Cargo.toml"));
        let extra = dependencies(harness.manifest.as_item()).into_iter().filter(|name| name != "tackroom-core");
        faults.extend(extra.map(|name| format!("{manifest}: depends on `{name}`: a harness has core alone")));
        if harness.folder.join("build.rs").exists() {
            faults.push(format!("{}: a harness has no build script", shown(&harness.folder)));
        }
    }
    let undocumented = harnesses.iter().chain(&others).filter(|member| !member.folder.join("README.md").exists());
    faults.extend(undocumented.map(|member| format!("{}: no README.md", shown(&member.folder))));
    Ok(faults)
}

/// The harness that a line names, in any spelling: `qwen-code`, `QWEN_HOME`, `isQwen`.
fn named<'a>(line: &str, ids: &[&'a str]) -> Option<&'a str> {
    let line = FORMAT_WORDS.iter().fold(line.to_owned(), |line, word| line.replace(word, " "));
    let in_strings: Vec<_> = line.split('"').skip(1).step_by(2).collect();
    let (everywhere, in_strings) = (words(&line), words(&in_strings.join(" ")));
    // The harness `agents` is a shared folder and no program. Its id is also the plugin format's word for subagents.
    ids.iter().copied().filter(|id| *id != "agents").find(|id| {
        let name = words(id.trim_end_matches("-cli").trim_end_matches("-code"));
        if PLAIN_WORDS.contains(id) { in_strings.contains(&name) } else { everywhere.contains(&name) }
    })
}

/// The words of `text` in lower case, with one space before and after each.
fn words(text: &str) -> String {
    let mut spaced = String::new();
    for (previous, c) in " ".chars().chain(text.chars()).zip(text.chars()) {
        if previous.is_lowercase() && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    format!(" {} ", spaced.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// The names in every dependency table, those of targets included.
fn dependencies(table: &Item) -> Vec<String> {
    let members = |key| table.get(key).and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter());
    let kinds = ["dependencies", "dev-dependencies", "build-dependencies"];
    let own = kinds.into_iter().flat_map(members).map(|(name, _)| name.to_owned());
    own.chain(members("target").flat_map(|(_, target)| dependencies(target))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codegen::write;

    #[test]
    fn a_harness_is_found_in_any_spelling_but_not_inside_a_word() {
        let ids = ["amp", "claude", "cursor", "qwen-code"];
        for (line, expected) in [
            (r#"if id == "amp" {"#, Some("amp")),
            (r#"host.var("QWEN_HOME")"#, Some("qwen-code")),
            ("fn isQwen()", Some("qwen-code")),
            (r#"home.join(".claude/skills")"#, Some("claude")),
            (r#"home.join(".cursor")"#, Some("cursor")),
            ("let example = timestamp + cursor;", None),
            (r#"[".claude-plugin", "CLAUDE_PLUGIN_ROOT"]"#, None),
        ] {
            assert_eq!(named(line, &ids), expected, "{line}");
        }
    }

    #[test]
    fn each_broken_rule_is_reported_with_its_place() {
        let root = tempfile::tempdir().unwrap();
        let put = |path: &str, text: &str| write(&root.path().join("crates").join(path), text).unwrap();
        put("harnesses/acme/Cargo.toml", "[dependencies]\ntackroom-core = '1'\n[target.x.dependencies]\nlibc = '1'");
        put("harnesses/acme/src/lib.rs", "// no fs::read\nlet x = fs::read(p);\n");
        put("core/Cargo.toml", "");
        put("core/README.md", "");
        put("core/src/family/mod.rs", "pub mod acme;\n");
        put("core/src/lib.rs", "#[cfg(test)]\nmod tests {\n    acme();\n}\nconst ACME_HOME: u8 = 0;\n");
        let faults = faults(root.path()).unwrap().join("\n").replace('\\', "/");
        assert_eq!(
            faults.lines().collect::<Vec<_>>(),
            [
                "crates/harnesses/acme/src/lib.rs:2: `fs::`: a harness knows the machine only by its Context",
                "crates/core/src/lib.rs:5: names `acme`: state the fact in that harness's crate",
                "crates/harnesses/acme/Cargo.toml: depends on `libc`: a harness has core alone",
                "crates/harnesses/acme: no README.md",
            ]
        );
    }
}
