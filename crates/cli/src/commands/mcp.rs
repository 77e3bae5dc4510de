use tackroom::{Error, Plugin, Tackroom, commands::Changes};

use super::usage;
use crate::ui;

#[derive(clap::Subcommand)]
pub enum Mcp {
    /// Add a server: `add NAME -- COMMAND ARGS...` or `add NAME URL`. `uninstall NAME` removes it
    Add(Add),
}

#[derive(clap::Args)]
pub struct Add {
    /// The server's name
    name: String,
    /// The address of a remote server
    #[arg(required_unless_present = "command", conflicts_with_all = ["command", "env"])]
    url: Option<String>,
    /// A variable for a local server. Write '${TOKEN}' to refer to one of yours; KEY alone passes yours on
    #[arg(long, short, value_name = "KEY=VALUE")]
    env: Vec<String>,
    /// A header for a remote server, which may refer to '${TOKEN}'
    #[arg(long, short = 'H', value_name = "NAME: VALUE", conflicts_with = "command")]
    header: Vec<String>,
    #[command(flatten)]
    changes: Changes,
    /// Serve the harnesses of `--harness` (without it, all) even where they are not detected
    #[arg(long)]
    include_absent: bool,
    /// The program of a local server, and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

impl Mcp {
    pub fn run(self, tackroom: Tackroom) -> anyhow::Result<bool> {
        let Self::Add(add) = self;
        let tackroom = add.changes.apply(tackroom)?.include_absent(add.include_absent);
        let plugin = add.plugin(&tackroom)?;
        ui::report(&tackroom.install(&plugin)?, add.changes.target.json)
    }
}

impl Add {
    /// A plugin of one server, with the server's name.
    fn plugin(&self, tackroom: &Tackroom) -> Result<Plugin, Error> {
        let builder = Plugin::builder(&self.name);
        if let Some((program, args)) = self.command.split_first() {
            let env: Vec<_> = self
                .env
                .iter()
                .map(|pair| {
                    pair.split_once('=')
                        .map_or((&**pair, format!("${{{pair}}}")), |(key, value)| (key, value.to_owned()))
                })
                .collect();
            let env: Vec<_> = env.iter().map(|(key, value)| (*key, value.as_str())).collect();
            // Agents start in other folders, where `./server` would be nothing.
            let is_relative = (program.starts_with("./") || program.starts_with("../"))
                && !self.changes.target.project
                && self.changes.target.dir.is_none();
            let program = if is_relative {
                tackroom.host().absolute(program.trim_start_matches("./")).display().to_string()
            } else {
                program.clone()
            };
            return builder
                .stdio_server(&self.name, &program, &args.iter().map(String::as_str).collect::<Vec<_>>(), &env)
                .try_into();
        }
        let url =
            self.url.as_deref().filter(|url| ["http://", "https://", "${"].iter().any(|start| url.starts_with(start)));
        let url = url.ok_or_else(|| {
            usage(
                "a server's address starts with http:// or https://",
                "for a local server, put `--` before its command",
            )
        })?;
        let headers = self.header.iter().map(|header| {
            let (name, value) = header
                .split_once([':', '='])
                .ok_or_else(|| usage("a header has no `:`", "write `--header 'NAME: VALUE'`"))?;
            Ok((name.trim(), value.trim()))
        });
        builder.http_server(&self.name, url, &headers.collect::<Result<Vec<_>, Error>>()?).try_into()
    }
}
