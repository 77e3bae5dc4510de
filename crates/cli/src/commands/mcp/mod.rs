//! MCP servers without a plugin around them. Each is installed as a plugin of one server, under the server's name.

mod add;
mod list;
mod tokens;

use tackroom::Tackroom;

#[derive(clap::Subcommand)]
pub enum Mcp {
    /// Add a server: `add NAME -- COMMAND ARGS...`, `add NAME URL`, or a README's JSON as text, a file or `-`
    Add(Box<add::Add>),
    /// List the servers that tackroom has installed, and their state in each harness
    List(list::List),
    /// Take out a server that `mcp add` added
    Remove(list::Remove),
}

impl Mcp {
    pub fn run(self, tackroom: Tackroom) -> anyhow::Result<bool> {
        match self {
            Self::Add(add) => add.run(tackroom),
            Self::List(list) => list.run(tackroom),
            Self::Remove(remove) => remove.run(tackroom),
        }
    }
}
