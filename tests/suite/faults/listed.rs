//! Sync, rollback and disable, stopped at every write and run all at once. Each also changes the manifest or its lock.

use std::{
    fs, io,
    process::Stdio,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use tackroom::{Error, Plugin, Report, Tackroom};
use tackroom_tests::{read, write};

use crate::{
    crashes::{HARNESSES, Scene},
    image::Image,
    setup::{At, BOTH, Setup, draft, succeeded},
};

#[derive(Clone, Copy, Debug)]
enum Operation {
    Sync,
    Rollback,
    Disable,
}

const ALL: [Operation; 3] = [Operation::Sync, Operation::Rollback, Operation::Disable];

impl Operation {
    fn run(self, tackroom: &Tackroom) -> Result<Report, Error> {
        match self {
            Self::Sync => tackroom.clone().on_review(|_| true).sync(),
            Self::Rollback => tackroom.rollback("demo"),
            Self::Disable => tackroom.disable("demo", &["hooks/*"]),
        }
    }

    /// A machine with a manifest, on which this operation has work to do.
    fn machine(self, at: At) -> Setup {
        let setup = Setup::new(HARNESSES, at);
        succeeded(setup.tackroom.init());
        setup.install(&source(&setup, "demo", 1));
        match self {
            Self::Sync => {
                setup.install(&Plugin::builder("old").stdio_server("old", "x", &[], &[]).try_into().unwrap());
                let folder = setup.machine.project().join("sources/demo-2");
                source(&setup, "demo-2", 2);
                let entries =
                    format!("[plugins.demo]\nsource = '{}'\n[servers.new]\ncommand = 'y'\n", folder.display());
                write(setup.tackroom.manifest_path(), entries);
            }
            Self::Rollback => drop(setup.update(&source(&setup, "demo", 2))),
            Self::Disable => {}
        }
        setup
    }
}

/// A version of `demo` in a folder of the project, where either scope may name it.
fn source(setup: &Setup, folder: &str, version: u8) -> Plugin {
    let made = setup.source(&format!("{folder}-{version}"), &draft("demo", version));
    let folder = setup.machine.project().join("sources").join(folder);
    let _ = fs::remove_dir_all(&folder);
    tackroom_tests::copy_folder(made.as_ref(), &folder);
    Plugin::from_folder(folder).unwrap()
}

/// The scene, and the machine as it was before each write.
fn film(operation: Operation, at: At) -> (Scene, Vec<Image>) {
    let setup = operation.machine(at);
    let before = Image::of(&setup);
    let frames = Arc::new(Mutex::new(Vec::new()));
    let camera = Arc::clone(&frames);
    let folders = [setup.machine.home(), setup.machine.project()];
    succeeded(operation.run(&setup.tackroom.clone().before_each_write(move |_| {
        camera.lock().unwrap().push(Image::of_folders(&folders));
        Ok(())
    })));

    let frames = std::mem::take(&mut *frames.lock().unwrap());
    assert!(frames.len() > 5, "{operation:?} has only {} writes", frames.len());
    (Scene { after: Image::of(&setup), pristine: before.clone(), setup, before }, frames)
}

#[test]
fn a_kill_at_any_write_is_finished_by_the_same_command() {
    for (operation, at) in ALL.into_iter().flat_map(|operation| BOTH.map(|at| (operation, at))) {
        let (scene, frames) = film(operation, at);
        for (index, frame) in frames.iter().enumerate() {
            let context = format!("{operation:?} at {at:?}, killed before write {index}");
            frame.put_back(&scene.setup);
            scene.assert_whole(&context);
            succeeded(operation.run(&scene.setup.tackroom));
            scene.assert_at(&scene.after, &context);
        }
    }
}

#[test]
fn a_disk_that_fills_at_any_write_is_reported_and_mended() {
    for operation in ALL {
        let (scene, frames) = film(operation, At::Project);
        for room in 0..frames.len() {
            let context = format!("{operation:?} with room for {room} writes");
            scene.before.put_back(&scene.setup);
            let writes = AtomicUsize::new(0);
            let filling = scene.setup.tackroom.clone().before_each_write(move |_| {
                if writes.fetch_add(1, Ordering::Relaxed) < room {
                    Ok(())
                } else {
                    Err(io::ErrorKind::StorageFull.into())
                }
            });
            assert!(operation.run(&filling).map_or(true, |report| report.has_failures()), "{context}");
            scene.assert_whole(&context);
            succeeded(operation.run(&scene.setup.tackroom));
            scene.assert_at(&scene.after, &context);
        }
    }
}

#[test]
fn runs_at_once_lose_no_edit_of_the_manifest() {
    for at in BOTH {
        let setup = Operation::Rollback.machine(at);
        let names = ["s1", "s2", "s3", "s4"];
        let mut commands = vec![vec!["rollback", "demo"], vec!["disable", "demo", "hooks/*"]];
        for name in names {
            commands.push(vec!["mcp", "add", name, "https://example.com/mcp"]);
            commands.push(vec!["sync", "--yes"]);
        }

        let start = |words: &Vec<&str>| setup.command(words).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        for child in commands.iter().map(start).collect::<Vec<_>>() {
            let output = child.unwrap().wait_with_output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }

        let manifest = read(setup.tackroom.manifest_path());
        assert!(names.iter().all(|name| manifest.contains(name)), "{manifest}");
        let installed = setup.tackroom.plugins().unwrap().plugins;
        assert_eq!(installed.len(), 5);
        assert!(installed[0].held && !installed[0].disabled.is_empty(), "{installed:?}");
        let report = succeeded(setup.tackroom.sync_locked());
        assert!(report.plugins.iter().all(|plugin| plugin.changes.is_empty()), "{report}");
    }
}
