//! The files that many small agents read and none of them owns: `.agents/skills`, and a project's `AGENTS.md`.

use tackroom_core::prelude::*;

static INFO: Info = Info::new("agents", "Shared agent files")
    .evidence(Evidence::Docs)
    .named_only(true)
    .version(Version::Unknown)
    .limits(&[
        "It is no program, so it is never detected. It is served when `--harness` or the manifest names it.",
        "`active` means that the file is where the Agent Skills and AGENTS.md conventions put it.",
    ]);

struct Agents;

impl Backend for Agents {
    fn info(&self) -> &'static Info {
        &INFO
    }

    fn layout(&self, cx: &Context<'_>) -> Result<Layout, Skip> {
        let skills = cx.either(Root::HOME.at(".agents/skills"), ".agents/skills");
        let mut layout = Layout::new().commands_as_skills().skills(skills);
        if cx.is_project() {
            layout = layout.instructions_block(Root::PROJECT.at("AGENTS.md"));
        }

        for &surface in Surface::ALL {
            layout = layout.without(surface, "agents share no file for it");
        }
        Ok(layout)
    }
}

register!(Agents);
