//! A host that adds an agent of its own, "Acme", to those that tackroom ships.

use std::process::ExitCode;

use tackroom::{Plugin, Tackroom};

/// This could as well be a crate. The host then says `use acme_backend as _;`, or the linker leaves it out.
mod acme {
    use tackroom::backend::*;

    const HOME: Root = Root::new("~/.acme").moved_by(&[Override::var("ACME_HOME")]);

    static INFO: Info = Info::new("acme", "Acme").binaries(&["acme"]).markers(&[HOME.marker("")]).roots(&[HOME]);

    struct Acme;

    impl Backend for Acme {
        fn info(&self) -> &'static Info {
            &INFO
        }

        fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
            let root = cx.either(HOME.at(""), ".acme");
            let settings = Config::new(root.join("settings.json"), Json::JSONC);
            Ok(Layout::new()
                .mcp(Servers::new(settings, Mcp::STANDARD.key(&["servers"])))
                .skills(root.join("skills"))
                .without(Surface::Hooks, "it has no hooks"))
        }
    }

    register!(Acme);
}

fn main() -> Result<ExitCode, tackroom::Error> {
    let runner = tackroom::runner();
    let plugin: Plugin = Plugin::builder("wiki").http_server("wiki", "https://wiki.example/mcp", &[]).try_into()?;
    let tackroom = Tackroom::new(runner)?;
    let is_uninstall = std::env::args().any(|arg| arg == "uninstall");
    let report = if is_uninstall { tackroom.uninstall("wiki")? } else { tackroom.install(&plugin)? };
    print!("{report}");
    Ok(u8::from(report.has_failures()).into())
}
