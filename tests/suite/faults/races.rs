//! F10: other runs and running harnesses write at the same time.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::Stdio,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use serde_json::json;
use tackroom::{ErrorKind, Plugin, Progress, Tackroom};
use tackroom_tests::{assert_same_files, read, write};

use crate::{
    configs::{CONFIGS, at, holding, move_in, one_of_each_kind, steps},
    image::Image,
    odd_files::assert_landed,
    setup::{At, BOTH, Setup, demo, failure, succeeded},
};

/// Has `meddle` run before each of the first `times` steps that touch `path`.
fn meddling(setup: &Setup, path: PathBuf, times: usize, meddle: impl Fn(usize) + Send + Sync + 'static) -> Tackroom {
    let count = AtomicUsize::new(0);
    setup.tackroom.clone().before_each_write(move |written| {
        let turn = if written == path { count.fetch_add(1, Ordering::Relaxed) } else { times };
        if turn < times {
            meddle(turn);
        }
        Ok(())
    })
}

#[test]
fn sixteen_processes_all_land_and_all_leave() {
    for at in BOTH {
        let harnesses = ["codex", "cursor", "goose"];
        let setup = Setup::new(&harnesses, at);
        move_in(&setup, &["codex"]);
        let (before, names) = (setup.machine.files(), (10..26).map(|number| format!("p{number}")).collect::<Vec<_>>());
        let all_at_once = |verb, arguments: &[String]| {
            let start = |argument: &String| {
                setup.command(&[verb, argument]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
            };
            for child in arguments.iter().map(start).collect::<Vec<_>>() {
                let output = child.unwrap().wait_with_output().unwrap();
                assert!(output.status.success(), "{output:?}");
            }
        };
        let plugin =
            |name| Plugin::builder(name).stdio_server(name, "x", &[], &[]).hook("Stop", "", "true").instructions(name);
        all_at_once("install", &names.iter().map(|name| setup.source(name, &plugin(name))).collect::<Vec<_>>());
        for file in [".codex/config.toml", ".codex/hooks.json", ".cursor/mcp.json", ".cursor/hooks.json"] {
            assert!(names.iter().all(|name| read(setup.path(file)).contains(name)), "{file}");
        }
        assert!(!setup.tackroom.status(None).unwrap().has_drift());
        all_at_once("uninstall", &names);
        assert_same_files(&before, &setup.machine.files(), "sixteen plugins");
    }
}

#[test]
fn what_a_harness_writes_between_our_read_and_our_rename_survives() {
    for config in CONFIGS.iter() {
        let setup = config.setup();
        let path = setup.path(&config.path);
        let text = |turn: usize| format!("Saved {turn} times.");
        let saved = move |turn| match config.format {
            Some(_) => config.render(&json!({ "description": text(turn) })),
            None => text(turn),
        };
        // The file does not exist when it is read, and is saved three times while we work.
        let target = path.clone();
        succeeded(meddling(&setup, path.clone(), 3, move |turn| write(&target, saved(turn))).install(&demo(1)));
        assert_landed(config, &setup, &config.name());
        setup.uninstall("demo");
        assert_eq!(read(&path), saved(2), "{}", config.name());
    }
}

#[test]
fn a_file_that_we_created_is_not_removed_once_a_harness_writes_to_it() {
    for config in one_of_each_kind().into_iter().filter(|config| config.format.is_some()) {
        let setup = config.setup();
        setup.install(&demo(1));
        let path = setup.path(&config.path);
        let add = move |_| config.edit(&path, |document| document.set(&["theme".into()], &json!("x")));
        succeeded(meddling(&setup, setup.path(&config.path), 1, add).uninstall("demo"));
        let left = config.value(&setup);
        assert!(left["theme"] == "x" && !left.to_string().contains("demo"), "{}: {left}", config.name());
    }
}

#[test]
fn a_server_that_takes_our_name_meanwhile_is_not_written_over() {
    for (config, entry) in holding("mcp").into_iter().take(8) {
        let setup = config.setup();
        let path = setup.path(&config.path);
        let add = move |_| config.edit(&path, |document| document.set(&steps(&entry.key), &entry.theirs()));
        let report = meddling(&setup, setup.path(&config.path), 1, add).install(&demo(1)).unwrap();
        assert!(failure(&report, config.harness).contains("same entry"));
        setup.install(&demo(1));
        setup.uninstall("demo");
        assert_eq!(*at(&config.value(&setup), &entry.key), entry.theirs(), "{}", config.name());
    }
}

#[test]
fn a_harness_that_never_stops_writing_wins() {
    let setup = Setup::new(&["codex"], At::User);
    let path = setup.path(".codex/config.toml");
    let target = path.clone();
    let busy = meddling(&setup, path.clone(), usize::MAX, move |turn| write(&target, format!("turn = {turn}\n")));
    assert!(failure(&busy.install(&demo(1)).unwrap(), "codex").contains("keeps writing"));
    assert_eq!(read(&path).lines().count(), 1);
    succeeded(setup.heal());
    assert!(read(&path).contains("db-server"));
}

fn hold_the_lock(setup: &Setup) -> File {
    fs::create_dir_all(setup.store()).unwrap();
    let lock = File::create(setup.store().join("lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn waiting_for_the_lock_is_said_and_has_a_limit() {
    let setup = Setup::new(&["codex"], At::User);
    let lock = hold_the_lock(&setup);
    let before = Image::of(&setup);
    let error = setup.tackroom.clone().lock_timeout(Duration::from_millis(30)).install(&demo(1)).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Busy, Some(&*setup.store().join("lock"))));
    Image::of(&setup).assert_is(&before, "no lock");
    // The lock is given up only once the waiting has been told of.
    let lock = Mutex::new(lock);
    let patient = setup.tackroom.clone().on_progress(move |progress| {
        if progress == Progress::Waiting {
            lock.lock().unwrap().unlock().unwrap();
        }
    });
    succeeded(patient.install(&demo(1)));
}

#[test]
fn a_heal_never_waits() {
    let setup = Setup::new(&["codex"], At::User);
    setup.install(&demo(1));
    let script = setup.path(".codex/hooks.json");
    fs::remove_file(&script).unwrap();
    let lock = hold_the_lock(&setup);
    succeeded(setup.tackroom.clone().on_progress(|progress| assert_ne!(progress, Progress::Waiting)).heal());
    assert!(!script.exists());
    lock.unlock().unwrap();
    succeeded(setup.heal());
    assert!(script.exists());
}
