//! Rebuilds when a file is added to the embedded sample, and keeps the binary's start short.

use std::{env, path::Path, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=samples");
    link_unwinder_statically();
}

/// Loading `libgcc_s` is a tenth of a healthy heal. Where the same code is at hand as an archive, that is linked instead.
fn link_unwinder_statically() {
    let target = env::var("TARGET").unwrap_or_default();
    // Only the machine's own `cc` is known to fit the archive.
    let is_usual_linker = env::var_os("RUSTC_LINKER").is_none() && env::var("HOST").is_ok_and(|host| host == target);
    if !target.ends_with("-linux-gnu") || !is_usual_linker {
        return;
    }
    let Ok(found) = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output() else { return };
    let archive = String::from_utf8_lossy(&found.stdout);
    if Path::new(archive.trim()).is_file() {
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,{},--no-whole-archive", archive.trim());
    }
}
