//! Several programs on one machine.

use std::fs;

use tackroom::{ErrorKind, Plugin, Runner, Tackroom, testing::Machine};

use crate::programs::{download, feed, fire, hook_line, runner, start, succeed};

/// What the `tackroom` command is: one more host, under that name. Its runner is not started here.
fn command_line(machine: &Machine) -> Tackroom {
    Tackroom::on(machine.host(), Runner::at(file_of_its_own(machine)).named("tackroom")).unwrap()
}

fn file_of_its_own(machine: &Machine) -> std::path::PathBuf {
    let path = machine.bin().join("tackroom");
    fs::write(&path, "the command line").unwrap();
    path
}

fn plugin(name: &str) -> Plugin {
    Plugin::builder(name).hook("PreToolUse", "Bash", "exit 0").try_into().unwrap()
}

#[test]
fn each_program_has_its_own_runner_and_outlives_the_others_uninstall() {
    let machine = Machine::with(["droid"]).unwrap();
    let (smallest, toolbox) = (download(&machine, "smallest"), download(&machine, "toolbox"));
    let (cli, before) = (command_line(&machine), machine.files());

    // All three at once, into the same files: the lock is one.
    let hosts = [start(&mut machine.command(&smallest)), start(machine.command(&toolbox).arg("setup"))];
    cli.install(&plugin("audit")).unwrap();
    for output in hosts.map(|host| host.wait_with_output().unwrap()) {
        assert!(output.status.success(), "{output:?}");
    }
    for (plugin, program, original) in [
        ("releases", "smallest", smallest),
        ("toolbox", "toolbox", toolbox),
        ("audit", "tackroom", machine.bin().join("tackroom")),
    ] {
        let (line, runner) = (hook_line(&machine, plugin, "PreToolUse"), runner(&machine, program));
        assert!(line.replace('\\', "/").contains(&format!("/bin/{program}")), "{line}");
        assert!(fs::read(runner).unwrap() == fs::read(original).unwrap(), "{program} has another's runner");
    }
    let names: Vec<_> = cli.status(None).unwrap().plugins.into_iter().map(|plugin| plugin.name).collect();
    assert_eq!(names, ["audit", "releases", "toolbox"]);

    cli.uninstall("releases").unwrap();
    cli.uninstall("audit").unwrap();
    assert!(fire(&machine, "toolbox", "PreToolUse", "git push --force").starts_with("blocked"));
    cli.uninstall("toolbox").unwrap();
    assert_eq!(machine.files(), before);
}

#[test]
fn a_name_that_another_program_holds_takes_force() {
    let machine = Machine::with(["droid"]).unwrap();
    let (toolbox, cli) = (download(&machine, "toolbox"), command_line(&machine));
    cli.install(&plugin("toolbox")).unwrap();
    let theirs = machine.files();

    let refused = feed(machine.command(&toolbox).arg("setup"), "");
    let complaint = String::from_utf8_lossy(&refused.stderr);
    assert!(!refused.status.success() && complaint.contains("by the program `tackroom`"), "{complaint}");
    assert_eq!(machine.files(), theirs);

    succeed(&machine, &toolbox, &["setup", "--force"]);
    assert!(fire(&machine, "toolbox", "PreToolUse", "git push --force").starts_with("blocked"));
    assert_eq!(cli.install(&plugin("toolbox")).unwrap_err().kind(), ErrorKind::NameTaken);
}
