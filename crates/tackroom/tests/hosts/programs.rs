//! Starting the examples, and what they install, as a user and an agent would.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    sync::Mutex,
};

use serde_json::{Value, json};
use tackroom::testing::Machine;

/// A child that is forked during a copy holds the new file open, and Linux then refuses to run that file.
static COPYING_OR_FORKING: Mutex<()> = Mutex::new(());

/// A copy of an example, in a folder that is not on the machine's PATH.
pub fn download(machine: &Machine, example: &str) -> PathBuf {
    let name = format!("{example}{}", env::consts::EXE_SUFFIX);
    let built = env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(&name);
    assert!(built.exists(), "{} is not built: run `cargo test` without `--test`", built.display());
    let copy = machine.bin().with_file_name("downloads").join(name);
    fs::create_dir_all(copy.parent().unwrap()).unwrap();
    let _alone = COPYING_OR_FORKING.lock().unwrap();
    fs::copy(built, &copy).unwrap();
    copy
}

/// Makes another program of this one, which runs all the same, by adding `tail` to its file.
#[cfg(not(target_os = "macos"))]
pub fn upgrade(program: &Path, tail: &[u8]) {
    let _alone = COPYING_OR_FORKING.lock().unwrap();
    fs::File::options().append(true).open(program).unwrap().write_all(tail).unwrap();
}

/// Starts a command with pipes.
pub fn start(command: &mut Command) -> Child {
    let _alone = COPYING_OR_FORKING.lock().unwrap();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Runs a command to its end.
pub fn feed(command: &mut Command, input: &str) -> Output {
    let mut child = start(command);
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

/// What a program prints. It must succeed.
#[track_caller]
pub fn succeed(machine: &Machine, program: &Path, args: &[&str]) -> String {
    let output = feed(machine.command(program).args(args), "");
    assert!(output.status.success(), "{args:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// A JSON file below the home.
#[track_caller]
pub fn config(machine: &Machine, path: &str) -> Value {
    serde_json::from_slice(&fs::read(machine.home().join(path)).unwrap()).unwrap()
}

/// The line that Droid has registered for one event of a plugin. On Windows it is a line for `cmd.exe`.
#[track_caller]
pub fn hook_line(machine: &Machine, plugin: &str, event: &str) -> String {
    let hooks = config(machine, ".factory/hooks.json");
    let groups = hooks.get("hooks").unwrap_or(&hooks)[event].as_array().into_iter().flatten();
    let mut lines = groups.filter_map(|group| group["hooks"][0]["command"].as_str());
    let line = lines.find(|line| line.contains(&format!(" hook {plugin} ")));
    line.unwrap_or_else(|| panic!("no {event} hook of {plugin} in {hooks}")).to_owned()
}

/// Fires that hook as Droid does, and gives all that it says. `shell_command` is what the model wants to run.
#[track_caller]
pub fn fire(machine: &Machine, plugin: &str, event: &str, shell_command: &str) -> String {
    let payload = json!({
        "hook_event_name": event, "session_id": "one", "cwd": machine.project(), "source": "startup",
        "tool_name": "Execute", "tool_input": { "command": shell_command },
    });
    let output = feed(&mut shell(machine, &hook_line(machine, plugin, event)), &payload.to_string());
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let is_block = output.status.code() == Some(2) || said.contains(r#""deny""#);
    assert!(is_block || output.status.success(), "{}: {said}", output.status);
    if is_block { format!("blocked: {said}") } else { said.trim().trim_end_matches("{}").to_owned() }
}

#[cfg(not(windows))]
fn shell(machine: &Machine, line: &str) -> Command {
    let mut shell = machine.command("/bin/sh");
    shell.args(["-c", line]);
    shell
}

#[cfg(windows)]
fn shell(machine: &Machine, line: &str) -> Command {
    let mut shell = machine.command("cmd.exe");
    std::os::windows::process::CommandExt::raw_arg(&mut shell, format!("/d /s /c \"{line}\""));
    shell
}

/// The server as Droid would start it.
#[track_caller]
pub fn server(machine: &Machine, name: &str) -> Command {
    let entry = &config(machine, ".factory/mcp.json")["mcpServers"][name];
    let mut command = machine.command(entry["command"].as_str().unwrap());
    command.args(entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()));
    command
}

/// The file of a program's runner.
pub fn runner(machine: &Machine, program: &str) -> PathBuf {
    let own = tackroom::__private::own_folder(&machine.host());
    own.join("bin").join(format!("{program}{}", env::consts::EXE_SUFFIX))
}
