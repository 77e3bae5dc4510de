//! The rules on how modules depend on each other, and on the machine.

use std::path::Path;

use anyhow::{Context, Result};

use super::{
    circles::{Module, Modules},
    paths::mentions,
    source::{first_used, is_test, without_tests},
};
use crate::codegen::{crates::files_below, read};

/// Whose modules import one way: the source folder of a crate, and a module in it.
const ONE_WAY: &[(&str, &str)] = &[("crates/engine/src", ""), ("crates/load/src", ""), ("xtask/src", "live")];

const ENGINE: &str = "crates/engine/src";

/// The engine's modules that only compute.
const PURE: &[&str] = &["place", "render", "plan"];

/// Code that reaches the disk, the environment or another process.
#[rustfmt::skip]
const IO: &[&str] = &[
    "std::fs", "std::env", "std::net", "std::process", "fs::", "env::", "net::", "process::", "tempfile::", "which::",
    "tackroom_load::read",
    ".exists()", ".try_exists()", ".is_dir()", ".is_file()", ".is_symlink()", ".metadata()", ".symlink_metadata()",
    ".canonicalize()", ".read_dir()", ".read_link()",
    "Path::exists", "Path::is_dir", "Path::is_file", "Path::is_symlink", "Path::metadata", "Path::canonicalize",
];

pub fn faults(root: &Path) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for (folder, within) in ONE_WAY {
        for circle in modules_in(&root.join(folder))?.circles(&module_of(Path::new(within))) {
            faults.push(format!("{folder}: modules import in a circle: {circle}"));
        }
    }
    faults.extend(io_in_pure_modules(root)?);
    Ok(faults)
}

fn modules_in(folder: &Path) -> Result<Modules> {
    let mut modules = Modules(Default::default());
    for file in files_below(folder, &[])? {
        let relative = file.strip_prefix(folder)?;
        if is_test(relative) || file.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let text = read(&file)?;
        let code: Vec<_> = without_tests(&text).map(|(_, line)| line).collect();
        let named = mentions(&code.join("\n")).with_context(|| format!("cannot read {} as Rust", file.display()))?;
        modules.0.insert(module_of(relative), named);
    }
    Ok(modules)
}

fn module_of(file: &Path) -> Module {
    let mut module: Module = file.with_extension("").iter().map(|part| part.to_string_lossy().into_owned()).collect();
    if module == ["lib"] || module == ["main"] || module.last().is_some_and(|name| name == "mod") {
        module.pop();
    }
    module
}

fn io_in_pure_modules(root: &Path) -> Result<Vec<String>> {
    let folder = root.join(ENGINE);
    let mut unseen = PURE.to_vec();
    let mut faults = Vec::new();
    for file in files_below(&folder, &[])? {
        let relative = file.strip_prefix(&folder)?;
        let top = module_of(relative).into_iter().next().unwrap_or_default();
        if is_test(relative) || !PURE.contains(&top.as_str()) {
            continue;
        }
        unseen.retain(|name| *name != top);
        for (number, line) in without_tests(&read(&file)?) {
            // What a claim `holds` is no path.
            if let Some(word) = first_used(&line.replace("holds.is_file()", ""), IO) {
                faults.push(format!("{ENGINE}/{}:{number}: `{word}`: `{top}` does no I/O", relative.display()));
            }
        }
    }

    // Otherwise a new name would end the rule in silence.
    faults.extend(unseen.iter().map(|name| format!("{ENGINE}: has no module `{name}`: bring {} up to date", file!())));
    Ok(faults)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codegen::write;

    #[test]
    fn circles_and_io_are_reported_with_their_place_but_not_in_tests() {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in [
            ("crates/engine/src/lib.rs", "fn f() { std::fs::read(p); }"),
            ("crates/engine/src/place.rs", "use crate::plan::Plan;\nfn f() { world.exists(p); p.exists(); }"),
            (
                "crates/engine/src/plan/mod.rs",
                "#[cfg(test)]\nmod tests {\n    use crate::place::f;\n    use std::fs;\n}",
            ),
            ("crates/engine/src/plan/tests.rs", "use crate::place::f;\nuse std::fs;"),
            ("crates/engine/src/plan/keys.rs", "use std::{env, fmt};\nfn f() { env::var(v); }"),
            ("crates/load/src/lib.rs", ""),
            ("xtask/src/main.rs", "fn main() { live::run() }"),
            ("xtask/src/live/mod.rs", "fn run() { crate::root(); }"),
            ("xtask/src/live/a.rs", "use super::b::B;"),
            ("xtask/src/live/b.rs", "use crate::live::a::A;"),
        ] {
            write(&root.path().join(path), text).unwrap();
        }
        let found = faults(root.path()).unwrap().join("\n").replace('\\', "/");
        assert_eq!(
            found.lines().collect::<Vec<_>>(),
            [
                "xtask/src: modules import in a circle: `live::a` uses `live::b`, `live::b` uses `live::a`",
                "crates/engine/src/place.rs:2: `.exists()`: `place` does no I/O",
                "crates/engine/src/plan/keys.rs:2: `env::`: `plan` does no I/O",
                "crates/engine/src: has no module `render`: bring xtask/src/tidy/layers.rs up to date",
            ]
        );
    }
}
