//! Servers and status lines: programs that take over the runner's own streams.

use std::process::Command;

use crate::{handler::Script, hook::Call, hook_env::HookEnv, shell, stored};

pub(crate) fn serve(call: &Call<'_>, server: &str) -> Result<u8, String> {
    let (folder, plugin) = call.find(None)?;
    let process = plugin.manifest.servers.get(server);
    let process =
        process.ok_or_else(|| format!("it has no stdio server named {server:?}; install the plugin again"))?;
    let host = stored::with_secrets(call.host, &folder, &plugin, server);
    let env = HookEnv::new(&plugin, &host, call.exe, None);
    let added: Vec<_> = process.env.iter().map(|(name, value)| (name.as_str(), env.expand(value))).collect();
    let mut command = Command::new(shell::program(&env.expand(&process.command), call.host));
    command.args(process.args.iter().map(|arg| env.expand(arg)));
    env.prepare(&mut command, &added);
    if let Some(cwd) = &process.cwd {
        command.current_dir(env.cwd.join(env.expand(cwd)));
    }
    // The command may hold a secret by now, so the message names the server.
    hand_over(command)
        .map_err(|cause| format!("the server {server} could not start: {cause}; check its command and cwd"))
}

pub(crate) fn status_line(call: &Call<'_>) -> Result<u8, String> {
    let (_, plugin) = call.find(None)?;
    let command = plugin.manifest.status_line.as_deref().ok_or("it has no status line; install the plugin again")?;
    let script = Script { command, ..Script::default() };
    let command = HookEnv::new(&plugin, call.host, call.exe, None).script(&script);
    hand_over(command).map_err(|cause| format!("the status line could not start: {cause}"))
}

#[cfg(unix)]
fn hand_over(mut command: Command) -> std::io::Result<u8> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn hand_over(mut command: Command) -> std::io::Result<u8> {
    Ok(command.status()?.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}
