//! A lost, damaged or too-new ledger removes nothing.

use std::fs;

use serde_json::json;
use tackroom::{ErrorKind, State, Surface};
use tackroom_tests::{piece, read, write};

use crate::{
    configs::{at, holding, move_in, slot},
    crashes::{HARNESSES, lived_in},
    image::Image,
    setup::{At, BOTH, Setup, built, demo, draft, succeeded},
};

#[test]
fn a_lost_or_damaged_record_is_reported_and_an_install_takes_over() {
    for at in BOTH {
        for damage in [None, Some(""), Some("{\"format\": 1, \"name\": \"de"), Some("<<<<<<< HEAD\n{}"), Some("[]")] {
            let setup = Setup::new(HARNESSES, at);
            let configs = move_in(&setup, HARNESSES);
            setup.install(&demo(1));
            let (installed, path) = (Image::of(&setup), setup.record_path("demo"));
            damage.map_or_else(|| fs::remove_file(&path).unwrap(), |text| write(&path, text));
            let damaged = Image::of(&setup);
            let tackroom = setup.forced();
            for result in [tackroom.uninstall("demo"), tackroom.update_to(&demo(2)), tackroom.status(Some("demo"))] {
                let error = result.unwrap_err();
                assert_eq!((error.kind(), error.path()), (ErrorKind::Ledger, Some(&*path)));
                assert!(error.message().contains("nothing was removed") && error.hint().unwrap().contains("install"));
            }
            drop(setup.heal());
            Image::of(&setup).assert_is(&damaged, &format!("{damage:?}"));

            setup.install(&demo(1));
            Image::of(&setup).settled(&setup).assert_is(&installed.settled(&setup), "taken over");
            setup.uninstall("demo");
            for (path, bytes) in setup.machine.files() {
                assert!(!path.contains("demo") && !String::from_utf8_lossy(&bytes).contains("demo"), "{path}");
            }
            assert!(configs.iter().all(|config| read(setup.path(&config.path)).len() >= config.lived_in().len()));
        }
    }
}

#[test]
fn without_a_record_an_entry_that_differs_is_not_taken_over() {
    let setup = Setup::new(&["codex"], At::User);
    setup.install(&demo(1));
    fs::remove_dir_all(setup.store()).unwrap();
    let path = setup.path(".codex/config.toml");
    write(&path, read(&path).replace("db-server", "my-server"));
    assert_eq!(piece(&setup.install(&demo(1)), "codex", Surface::Mcp, "db").state, State::Conflict);
    setup.uninstall("demo");
    assert!(read(&path).contains("my-server") && !read(setup.path(".codex/hooks.json")).contains("demo"));
}

#[test]
fn without_a_record_force_replaces_our_hook_and_not_the_list_that_it_is_in() {
    for (config, entry) in holding("hooks") {
        let setup = config.setup();
        write(setup.path(&config.path), config.lived_in());
        setup.install(&demo(1));
        fs::remove_file(setup.record_path("demo")).unwrap();
        config.rewrite(&setup, |value| slot(value, &entry.key)[1]["timeout"] = json!(7));
        succeeded(setup.forced().install(&demo(1)));
        let list = at(&config.value(&setup), &entry.key).clone();
        assert!(list[0] == entry.theirs() && list[1]["timeout"] != 7 && list[2].is_null(), "{}: {list}", config.name());
    }
}

#[test]
fn a_damaged_record_that_holds_a_displaced_entry_is_kept_aside() {
    let setup = lived_in(At::User);
    succeeded(setup.forced().install(&demo(1)));
    let damaged = read(setup.record_path("demo")) + "}";
    write(setup.record_path("demo"), &damaged);
    setup.install(&demo(1));
    assert_eq!(read(setup.record_path("demo").with_extension("damaged")), damaged);
}

#[test]
fn a_record_that_is_too_new_is_left_whole_and_its_claims_are_respected() {
    for at in BOTH {
        let setup = Setup::new(HARNESSES, at);
        setup.install(&demo(1));
        let mut record = setup.record("demo");
        (record["format"], record["owned"]) = (json!(3), json!("of another shape"));
        record["claims"].as_array_mut().unwrap().push(json!({ "path": "x", "holds": { "unheard_of": 1 } }));
        write(setup.record_path("demo"), record.to_string());
        // A heal's cache, which cannot speak for such a record.
        fs::remove_file(setup.store().join("checkup.json")).ok();
        let (before, forced) = (Image::of(&setup), setup.forced());
        for result in [forced.install(&demo(2)), forced.update_to(&demo(2)), forced.uninstall("demo")] {
            assert!(result.unwrap_err().message().contains("format 3"));
        }
        let report = succeeded(forced.install(&built(draft("other", 1))));
        assert_eq!(piece(&report, "codex", Surface::Mcp, "db").state, State::Conflict);
        let status = setup.tackroom.status(None).unwrap();
        assert!(status.plugins[0].error.is_some() && status.plugins[1].error.is_none());
        setup.uninstall("other");
        Image::of(&setup).assert_is(&before, "too new");
    }
}
