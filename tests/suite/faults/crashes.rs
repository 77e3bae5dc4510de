//! Any moment may be the last: each operation is stopped at every write in turn.

use std::{
    io,
    path::Path,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use tackroom::{Error, ErrorKind, Report, Tackroom};
use tackroom_tests::write;

use crate::{
    configs::{move_in, steps},
    image::{Image, Node},
    setup::{At, Setup, demo, succeeded},
};

/// A whole tree and JSON, TOML and a list of hooks, YAML and a hooks file.
pub const HARNESSES: &[&str] = &["claude", "codex", "goose"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Install,
    Update,
    Uninstall,
}

impl Operation {
    fn run(self, tackroom: &Tackroom) -> Result<Report, Error> {
        match self {
            Self::Install => tackroom.clone().force(true).install(&demo(1)),
            Self::Update => tackroom.update_to(&demo(2)),
            Self::Uninstall => tackroom.uninstall("demo"),
        }
    }
}

/// A machine whose user has configs, a status line and a server `db`, so that `--force` has things to put back.
pub fn lived_in(at: At) -> Setup {
    let setup = Setup::new(HARNESSES, at);
    for config in move_in(&setup, HARNESSES) {
        for entry in config.entries.iter().filter(|entry| !entry.is_element) {
            config.edit(&setup.path(&config.path), |document| document.set(&steps(&entry.key), &entry.theirs()));
        }
    }
    write(setup.path(".claude/rules/demo.md"), "My own rule.\n");
    crate::setup::set_mode(&setup.path(".claude/rules/demo.md"), 0o600);
    setup
}

/// One operation on one machine, with the machine as it is at first, before the operation, and after it.
pub struct Scene {
    pub setup: Setup,
    pub pristine: Image,
    pub before: Image,
    pub after: Image,
}

impl Scene {
    pub fn assert_whole(&self, context: &str) {
        let (now, store) = (Image::of(&self.setup), self.setup.store());
        let is_shared =
            |path: &&Path| !path.starts_with(&store) && !path.starts_with(self.setup.machine.home().join(".local"));
        for path in [&now, &self.before].iter().flat_map(|it| it.0.keys()).map(|path| path.as_path()).filter(is_shared)
        {
            let node = now.0.get(path);
            let is_fine = [self.before.0.get(path), self.after.0.get(path)].contains(&node)
                || path.to_string_lossy().ends_with(".tackroom-tmp");
            assert!(is_fine, "{context}: {} is neither old nor new: {:?}", path.display(), now.text(path));
            assert_hooks_have_their_files(&self.setup, &now, path, context);
        }
    }

    pub fn assert_at(&self, image: &Image, context: &str) {
        Image::of(&self.setup).settled(&self.setup).assert_is(&image.settled(&self.setup), context);
    }

    /// The record must be as good as that of a run which was never stopped.
    fn assert_reversible(&self, context: &str) {
        if self.setup.record_path("demo").exists() {
            self.setup.uninstall("demo");
        }
        self.assert_at(&self.pristine, &format!("{context}, then uninstalled"));
    }
}

fn assert_hooks_have_their_files(setup: &Setup, now: &Image, path: &Path, context: &str) {
    let Some(text) = now.text(path).filter(|_| !path.to_string_lossy().ends_with(".tackroom-tmp")) else { return };
    let mut needed = Vec::new();
    let mut add_scripts = |text: &str, root: &Path| {
        needed.extend(["h.sh", "g.sh"].iter().filter(|script| text.contains(*script)).map(|script| root.join(script)));
    };
    if text.contains("tackroom-runner") {
        let manifest = setup.store().join("run/demo.json");
        add_scripts(&now.text(&manifest).unwrap_or_default(), &setup.store().join("plugins/demo"));
        needed.push(manifest);
        needed.extend((setup.at == At::User).then(|| setup.store().join("bin/tackroom")));
    } else if path.ends_with("hooks/hooks.json") {
        add_scripts(&text, path.ancestors().nth(2).unwrap());
    }
    for file in needed {
        let is_there = matches!(now.0.get(&file), Some(Node::File(bytes, _)) if !bytes.is_empty());
        assert!(is_there, "{context}: {} needs {}, which is missing", path.display(), file.display());
    }
}

/// The scene, and the machine as it was before each write.
fn film(operation: Operation, at: At) -> (Scene, Vec<Image>) {
    let setup = lived_in(at);
    let pristine = Image::of(&setup);
    if operation != Operation::Install {
        succeeded(Operation::Install.run(&setup.tackroom));
    }
    let (before, frames) = (Image::of(&setup), Arc::new(Mutex::new(Vec::new())));
    let (camera, folders) = (Arc::clone(&frames), [setup.machine.home(), setup.machine.project()]);
    succeeded(operation.run(&setup.tackroom.clone().before_each_write(move |_| {
        camera.lock().unwrap().push(Image::of_folders(&folders));
        Ok(())
    })));
    let frames = std::mem::take(&mut *frames.lock().unwrap());
    assert!(frames.len() > 20, "only {} writes", frames.len());
    (Scene { after: Image::of(&setup), setup, pristine, before }, frames)
}

fn rerun(scene: &Scene, operation: Operation, context: &str) {
    match operation.run(&scene.setup.tackroom) {
        Err(error) if operation == Operation::Uninstall && error.kind() == ErrorKind::NotInstalled => {}
        result => assert!(result.as_ref().is_ok_and(|report| !report.has_failures()), "{context}: {result:?}"),
    }
    scene.assert_at(&scene.after, &format!("{context}, then run again"));
}

/// A heal finishes what the ledger had begun. Before that, nothing but our own folder was touched.
fn heal(scene: &Scene, context: &str) -> bool {
    let setup = &scene.setup;
    let phase = setup.record_path("demo").exists().then(|| setup.record("demo")["journal"]["phase"].clone());
    let Some(phase) = phase.filter(|phase| !phase.is_null()) else { return false };
    // A project has no heal, and there an install does not finish an uninstall.
    let healed = if setup.at == At::Project && phase == "uninstalling" {
        setup.tackroom.uninstall("demo")
    } else {
        setup.heal()
    };
    assert!(healed.as_ref().is_ok_and(|report| !report.has_failures()), "{context}: {healed:?}");
    scene.assert_at(&scene.after, &format!("{context}, then healed"));
    true
}

fn stop_at_every_write(operation: Operation, at: At) {
    let (scene, frames) = film(operation, at);
    for (step, frame) in frames.iter().enumerate() {
        let context = format!("{operation:?} killed before write {step}");
        frame.put_back(&scene.setup);
        scene.assert_whole(&context);
        if heal(&scene, &context) && step % 4 == 1 {
            scene.assert_reversible(&format!("{context}, then healed"));
        }

        frame.put_back(&scene.setup);
        rerun(&scene, operation, &context);
        if step % 4 == 3 {
            scene.assert_reversible(&context);
        }

        let (context, count) = (format!("{operation:?} failing from write {step} on"), AtomicUsize::new(0));
        scene.before.put_back(&scene.setup);
        let failing = scene.setup.tackroom.clone().before_each_write(move |_| {
            if count.fetch_add(1, Ordering::Relaxed) < step { Ok(()) } else { Err(io::ErrorKind::StorageFull.into()) }
        });
        assert!(operation.run(&failing).map_or(true, |report| report.has_failures()), "{context}: it claims success");
        scene.assert_whole(&context);
        if step % 2 == 0 || !heal(&scene, &context) {
            rerun(&scene, operation, &context);
        }
    }
}

#[test]
fn an_install_stopped_at_any_write_is_finished_at_user_scope() {
    stop_at_every_write(Operation::Install, At::User);
}

#[test]
fn an_install_stopped_at_any_write_is_finished_in_a_project() {
    stop_at_every_write(Operation::Install, At::Project);
}

#[test]
fn a_half_done_update_is_finished_at_user_scope() {
    stop_at_every_write(Operation::Update, At::User);
}

#[test]
fn a_half_done_update_is_finished_in_a_project() {
    stop_at_every_write(Operation::Update, At::Project);
}

#[test]
fn an_uninstall_stopped_at_any_write_is_finished_at_user_scope() {
    stop_at_every_write(Operation::Uninstall, At::User);
}

#[test]
fn an_uninstall_stopped_at_any_write_is_finished_in_a_project() {
    stop_at_every_write(Operation::Uninstall, At::Project);
}

#[test]
fn a_stopped_install_or_update_can_be_uninstalled_instead() {
    for operation in [Operation::Install, Operation::Update] {
        let (scene, frames) = film(operation, At::Project);
        for (step, frame) in frames.iter().enumerate() {
            frame.put_back(&scene.setup);
            let result = scene.setup.tackroom.uninstall("demo");
            assert!(result.map_or_else(|error| error.kind() == ErrorKind::NotInstalled, |it| !it.has_failures()));
            scene.assert_at(&scene.pristine, &format!("{operation:?} killed before write {step}, then uninstalled"));
        }
    }
}

#[test]
fn a_stopped_uninstall_can_be_installed_again_instead() {
    let (scene, frames) = film(Operation::Uninstall, At::User);
    for (step, frame) in frames.iter().enumerate() {
        let context = format!("uninstall killed before write {step}");
        frame.put_back(&scene.setup);
        succeeded(Operation::Install.run(&scene.setup.tackroom));
        scene.assert_at(&scene.before, &context);
        scene.assert_reversible(&context);
    }
}

#[test]
fn one_write_that_fails_leaves_no_hook_without_its_script() {
    let (scene, frames) = film(Operation::Update, At::User);
    for step in 0..frames.len() {
        let (context, count) = (format!("write {step} alone failed"), AtomicUsize::new(0));
        scene.before.put_back(&scene.setup);
        let failing = scene.setup.tackroom.clone().before_each_write(move |_| {
            if count.fetch_add(1, Ordering::Relaxed) == step { Err(io::ErrorKind::Other.into()) } else { Ok(()) }
        });
        assert!(Operation::Update.run(&failing).map_or(true, |report| report.has_failures()), "{context}: unsaid");
        scene.assert_whole(&context);
        rerun(&scene, Operation::Update, &context);
    }
}
