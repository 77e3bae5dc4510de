//! `cargo xtask dist`: one binary, packed for npm, for Python and as an archive. docs/releasing.md has the whole story.

mod npm;
mod release;
mod targets;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::codegen::{
    crates::{files_below, manifest},
    read, write,
};
use release::{Release, succeed};
use targets::Platform;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

#[derive(clap::Args)]
pub struct Args {
    /// The Rust target [default: this machine's]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The Cargo profile; `dev` is quick, and serves to try the packaging
    #[arg(long, value_name = "NAME", default_value = "release")]
    profile: String,
    /// The address of the GitHub repository whose release will hold the files; the installers download from there
    #[arg(long, value_name = "URL")]
    repository: Option<String>,
}

pub fn run(root: &Path, args: &Args) -> Result<()> {
    let target = match &args.target {
        Some(target) => target.clone(),
        None => succeed(Command::new("rustc").args(["--print", "host-tuple"]))?.trim().to_owned(),
    };
    let workspace = manifest(root)?;
    let field = |key: &str| workspace["workspace"]["package"][key].as_str().map(str::to_owned).context(key.to_owned());
    let scratch = tempfile::tempdir()?;
    let release = Release {
        root,
        version: field("version")?,
        license: field("license")?,
        repository: args.repository.clone(),
        platform: Platform::of(&target)?,
        target,
        out: root.join("target/dist"),
        scratch: scratch.path(),
    };
    if release.out.exists() {
        fs::remove_dir_all(&release.out)?;
    }

    // maturin builds the one binary, and the other packages take it out of the wheel.
    let wheel = build_wheel(&release, args)?;
    let binary = unpack_binary(&release, &wheel)?;
    check_needs_no_runtime(&release, &binary)?;
    npm::pack_launcher(&release)?;
    npm::pack_native(&release, &binary)?;
    pack_archive(&release, &binary)?;
    write_installers(&release)?;
    write_checksums(&release.out)?;

    for file in files_below(&release.out, &[])? {
        println!("{:>9} {}", fs::metadata(&file)?.len(), file.strip_prefix(root)?.display());
    }
    Ok(())
}

fn build_wheel(release: &Release, args: &Args) -> Result<PathBuf> {
    let mut maturin = Command::new("maturin");
    maturin.current_dir(release.root.join("packaging/pypi"));
    maturin.args(["build", "--locked", "--strip", "--profile", &args.profile, "--out"]).arg(&release.out);
    if let Some(target) = &args.target {
        maturin.args(["--target", target]);
    }
    if release.platform.os == "linux" {
        // A static binary asks nothing of the system, which `check_needs_no_runtime` makes sure of.
        maturin.args(["--auditwheel", "skip", "--compatibility", "manylinux_2_17"]);
        if release.target.ends_with("-musl") {
            maturin.arg("musllinux_1_1");
        }
    }
    if release.platform.os != "darwin" {
        maturin.args(["--", "-C", "target-feature=+crt-static"]);
    }
    succeed(&mut maturin)?;
    files_below(&release.out, &[])?.pop().context("maturin made no wheel")
}

fn unpack_binary(release: &Release, wheel: &Path) -> Result<PathBuf> {
    let folder = release.scratch.join("wheel");
    succeed(Command::new(PYTHON).args(["-m", "zipfile", "-e"]).arg(wheel).arg(&folder))?;
    let binary = files_below(&folder, &[])?.into_iter().find(|file| file.ends_with(release.platform.binary_name()));
    let binary = binary.context("the wheel holds no binary")?;
    #[cfg(unix)]
    fs::set_permissions(&binary, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(binary)
}

fn check_needs_no_runtime(release: &Release, binary: &Path) -> Result<()> {
    match release.platform.os {
        "linux" => {
            let headers = succeed(Command::new("readelf").args(["--program-headers", "--dynamic"]).arg(binary))?;
            ensure!(!headers.contains("INTERP") && !headers.contains("NEEDED"), "the Linux binary is not static");
        }
        "win32" => {
            let text = String::from_utf8_lossy(&fs::read(binary)?).to_lowercase();
            ensure!(!text.contains("vcruntime140.dll"), "the Windows binary needs the Visual C++ runtime");
        }
        _ => {}
    }
    Ok(())
}

/// The installers and the `binstall` metadata of crates/cli/Cargo.toml know this name and layout.
fn pack_archive(release: &Release, binary: &Path) -> Result<()> {
    let name = format!("tackroom-v{}-{}", release.version, release.target);
    fs::copy(binary, release.stage(&name)?.join(release.platform.binary_name()))?;

    let mut pack = Command::new("tar");
    if release.platform.os == "win32" {
        pack = Command::new(PYTHON);
        pack.args(["-m", "zipfile", "-c"]).arg(release.out.join(format!("{name}.zip")));
    } else {
        pack.arg("-czf").arg(release.out.join(format!("{name}.tar.gz")));
    }
    succeed(pack.arg(&name).current_dir(release.scratch))?;
    Ok(())
}

fn write_installers(release: &Release) -> Result<()> {
    let url = match &release.repository {
        Some(repository) => format!("{repository}/releases/download/v{}", release.version),
        None => String::new(),
    };
    for name in ["install.sh", "install.ps1"] {
        let script = read(&release.root.join("packaging").join(name))?;
        write(&release.out.join(name), &script.replace("@URL@", &url))?;
    }
    Ok(())
}

fn write_checksums(folder: &Path) -> Result<()> {
    let mut lines = String::new();
    for file in files_below(folder, &[])? {
        lines += &format!("{:x}  {}\n", Sha256::digest(fs::read(&file)?), file.strip_prefix(folder)?.display());
    }
    write(&folder.join("SHA256SUMS"), &lines)
}

#[test]
fn the_page_for_authors_shows_the_examples_that_are_tried() {
    let root = crate::workspace_root();
    let page = read(&root.join("docs/guide-packages.md")).unwrap();
    for file in files_below(&root.join("packaging/examples"), &["__pycache__"]).unwrap() {
        assert!(page.contains(&read(&file).unwrap()), "docs/guide-packages.md lacks {}", file.display());
    }
}
