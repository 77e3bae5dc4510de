//! The real command line under a real `kill -9` and on a really full disk, and the order of its syncs.

use std::{
    fs,
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{Command, Stdio},
};

use tackroom_tests::{read, write};

use crate::{
    crashes::{Scene, lived_in},
    image::Image,
    setup::{At, PROGRAM, Setup, draft, skipped, system_program},
};

/// `program` in front of the command line.
fn under(setup: &Setup, program: &Path, options: &[&str], arguments: &[&str]) -> Command {
    let mut command = setup.machine.command(program);
    command.args(options).arg(PROGRAM).args(arguments).arg("--project").stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn strace() -> Option<std::path::PathBuf> {
    let works = |path: &std::path::PathBuf| {
        Command::new(path).args(["-o", "/dev/null", "true"]).status().is_ok_and(|it| it.success())
    };
    system_program("strace").filter(works)
}

/// Runs `test` for a forced install, an update and an uninstall in turn, with the machine as it is before each.
fn for_each_operation(test: impl Fn(&Scene, &[&str])) {
    let setup = lived_in(At::Project);
    let [first, second] = [1, 2].map(|version| setup.source(&format!("v{version}"), &draft("demo", version)));
    let pristine = Image::of(&setup);
    let mut scene = Scene { setup, before: pristine.clone(), after: pristine.clone(), pristine };
    for arguments in [&["install", &first, "--force"][..], &["install", &second], &["uninstall", "demo"]] {
        scene.before = scene.after.clone();
        scene.before.put_back(&scene.setup);
        assert!(scene.setup.command(arguments).output().unwrap().status.success());
        scene.after = Image::of(&scene.setup);
        scene.before.put_back(&scene.setup);
        test(&scene, arguments);
    }
    scene.after.settled(&scene.setup).assert_is(&scene.pristine.settled(&scene.setup), "all three");
}

fn assert_recovers(scene: &Scene, arguments: &[&str], context: &str) {
    scene.assert_whole(context);
    let output = scene.setup.command(arguments).output().unwrap();
    let was_done = String::from_utf8_lossy(&output.stderr).contains("is not installed");
    assert!(output.status.success() || was_done, "{context}: {output:?}");
    scene.assert_at(&scene.after, context);
    scene.before.put_back(&scene.setup);
}

#[test]
fn a_real_kill_in_the_midst_of_the_work_is_survived() {
    for_each_operation(|scene, arguments| {
        let record = scene.setup.record_path("demo");
        let at_rest = fs::read(&record).ok();
        let mut child = scene.setup.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while fs::read(&record).ok() == at_rest && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert_recovers(scene, arguments, &format!("{arguments:?} killed once its record changed"));
    });
}

#[test]
fn a_real_kill_at_each_rename_and_removal_is_survived() {
    let Some(strace) = strace() else { return skipped("strace is missing or may not trace") };
    for_each_operation(|scene, arguments| {
        let mut kills = 0;
        for calls in ["/^rename", "/^unlink"] {
            for turn in 1.. {
                let inject = format!("inject={calls}:signal=KILL:when={turn}");
                let status =
                    under(&scene.setup, &strace, &["-o", "/dev/null", "-e", &inject], arguments).status().unwrap();
                assert_recovers(scene, arguments, &format!("{arguments:?} with {inject}"));
                if status.signal() != Some(9) {
                    break;
                }
                kills += 1;
            }
        }
        assert!(kills > 10, "only {kills} kills");
    });
}

#[test]
fn the_users_files_are_synced_before_the_ledger_calls_them_done() {
    let Some(strace) = strace() else { return skipped("strace is missing or may not trace") };
    for_each_operation(|scene, arguments| {
        let (setup, log) = (&scene.setup, scene.setup.outside().join("calls"));
        let options = ["-f", "-y", "-o", log.to_str().unwrap(), "-e", "trace=/^(rename|unlink|f(data)?sync)"];
        assert!(under(setup, &strace, &options, arguments).status().unwrap().success());
        let log = read(log);
        let calls: Vec<_> = log.lines().collect();
        let find = |from: usize, call: &str, text: String| {
            let found = calls[from..].iter().position(|line| line.contains(call) && line.contains(&text));
            from + found.unwrap_or_else(|| panic!("{arguments:?}: no {call} of {text} after line {from} in\n{log}"))
        };
        let replaced = |from, path: &Path| {
            let synced = find(from, "sync(", format!(".{}.tackroom-tmp>", path.file_name().unwrap().display()));
            let renamed = find(synced, "rename", format!("\"{}\"", path.display()));
            find(renamed, "sync(", format!("<{}>", path.parent().unwrap().display()))
        };
        let record = setup.record_path("demo");
        let opened = replaced(0, &record);
        let closed = calls.iter().rposition(|line| line.contains(&format!("\"{}\"", record.display()))).unwrap();
        let files = [".codex/config.toml", ".codex/hooks.json", "AGENTS.md"].into_iter();
        for file in files.chain((arguments[0] == "uninstall").then_some(".claude/rules/demo.md")) {
            assert!(replaced(opened, &setup.path(file)) < closed, "{arguments:?}: {file} in\n{log}");
        }
    });
}

/// Copies the project to a small disk, leaves `$3` pages free, runs the command there, and copies the outcome back.
const ON_A_FULL_DISK: &str = r#"
PATH=$1; project=$2; free=$3; shift 3
cp -a "$project" "$project.kept" && mount -t tmpfs -o size=1m small "$project" && cp -a "$project.kept/." "$project" || exit 99
rm -r "$project.kept"; cd "$project"
head -c $((free * 4096)) /dev/zero > room; cat /dev/zero > filler; rm room
"$@"; status=$?
rm filler; cp -a "$project" "$project.full"; exit $status
"#;

#[test]
fn a_really_full_disk_is_survived() {
    let can_mount = |unshare: &std::path::PathBuf| {
        let folder = tempfile::tempdir().unwrap();
        let output = Command::new(unshare).args(["-rm", "mount", "-t", "tmpfs", "small"]).arg(folder.path()).output();
        output.is_ok_and(|output| output.status.success())
    };
    let Some(unshare) = system_program("unshare").filter(can_mount) else {
        return skipped("no small disk can be mounted here");
    };
    let tools = std::env::var("PATH").unwrap();
    for_each_operation(|scene, arguments| {
        let (setup, script) = (&scene.setup, scene.setup.outside().join("full.sh"));
        // The tools need the real PATH, and the command must not see it.
        write(&script, ON_A_FULL_DISK.replace("\"$@\";", &format!("PATH='{}' \"$@\";", setup.machine.bin().display())));
        let project = setup.root();
        for free in (0..).step_by(2) {
            let options =
                ["-rm", "/bin/sh", script.to_str().unwrap(), &tools, project.to_str().unwrap(), &format!("{free}")];
            let status = under(setup, &unshare, &options, arguments).status().unwrap();
            fs::remove_dir_all(&project).unwrap();
            fs::rename(project.with_extension("full"), &project).unwrap();
            assert_recovers(scene, arguments, &format!("{arguments:?} with {free} pages free"));
            if status.success() {
                assert!(free > 0, "the disk was not full");
                break;
            }
            assert!(status.code() == Some(1) && free < 200, "{status}");
        }
    });
}
