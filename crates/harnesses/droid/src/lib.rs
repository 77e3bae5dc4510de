//! Factory Droid.

use tackroom_core::prelude::*;

const HOME: Root = Root::new("~/.factory").moved_by(&[Override::var("FACTORY_HOME_OVERRIDE").then(".factory")]);

static PROTOCOL: Protocol = Protocol::STANDARD
    .events(&[Event::same("SessionStart", &[Can::Context]), Event::same("PreToolUse", &[Can::Block, Can::Ask])])
    .tools(&[Tool::named("Bash", "Execute"), Tool::named("Write", "Create")]);

static INFO: Info = Info::new("droid", "Factory Droid")
    .evidence(Evidence::Ran)
    .checked(Some("0.215.0"))
    .binaries(&["droid"])
    .markers(&[HOME.marker("")])
    .roots(&[HOME])
    .protocol(Some(&PROTOCOL));

const MCP: Mcp = Mcp::STANDARD.expands(&[Field::Env, Field::Headers]);

struct Droid;

impl Backend for Droid {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let root = cx.either(HOME.at(""), ".factory");
        let config = |name| Config::new(root.join(name), Json::COMMENTS);
        let shared = cx.either(Root::HOME.at(".agents"), ".agents");
        Ok(Layout::new()
            .mcp(Servers::new(config("mcp.json"), MCP).layers([HOME.at("mcp.json"), Root::PROJECT.at(".factory/mcp.json")]))
            .hooks(Hooks::ByEvent(vec![(config("hooks.json"), &[]), (config("settings.json"), &["hooks"])], HookCall::group))
            .commands(root.join("commands"), Commands::STANDARD)
            .skills(Places::new(root.join("skills")).also([shared.join("skills")]))
            .status_line(config("settings.json"), &["statusLine"]))
    }
}

register!(Droid);
