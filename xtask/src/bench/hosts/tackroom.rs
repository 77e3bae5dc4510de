//! The smallest real host of tackroom. `cargo xtask bench` builds it outside the workspace.

use std::{env, error::Error};

use tackroom::Tackroom;

fn main() -> Result<(), Box<dyn Error>> {
    let tackroom = Tackroom::new(tackroom::runner())?;
    let plugin = tackroom::embed!("$CARGO_MANIFEST_DIR/plugin");
    let report = match env::args().nth(1).as_deref() {
        Some("install") => tackroom.install(&plugin)?,
        Some("heal") => tackroom.self_heal(&plugin)?,
        Some("uninstall") => tackroom.uninstall("field-notes")?,
        _ => return Err("say install, heal or uninstall".into()),
    };
    print!("{report}");
    Ok(())
}
