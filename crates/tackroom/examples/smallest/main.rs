//! The smallest host: it installs the plugin in the folder beside this file into every agent that it finds.

fn main() -> Result<std::process::ExitCode, tackroom::Error> {
    // First of all: when an agent calls this binary as a hook, the call is served here.
    let runner = tackroom::runner();
    let plugin = tackroom::embed!("$CARGO_MANIFEST_DIR/examples/smallest/plugin");
    let report = tackroom::Tackroom::new(runner)?.install(&plugin)?;
    print!("{report}");
    Ok(u8::from(report.has_failures()).into())
}
