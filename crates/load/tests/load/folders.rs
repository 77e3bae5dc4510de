use std::{fs, path::Path};

use tackroom_core::ErrorKind;
use tackroom_load::{Settings, limits, load, read_tree};

use crate::{names, write};

#[test]
fn the_sample_loads_without_a_problem() {
    let (tree, left_out) = read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../samples/field-notes")).unwrap();
    let plugin = load(tree, &Settings::default()).unwrap();
    assert_eq!((left_out, &plugin.problems), (vec![], &vec![]));
    assert_eq!((&*plugin.name, plugin.servers.len(), plugin.hooks.len()), ("field-notes", 2, 2));
    let prompts = [&plugin.commands, &plugin.subagents, &plugin.skills].map(|prompts| names(prompts));
    assert_eq!(prompts.concat(), ["note", "recap", "note-checker", "note-style"]);
    assert!(plugin.instructions.unwrap().starts_with("FIELD-NOTES-RULE"));
    assert!(plugin.status_line.unwrap().contains("status_line.py"));
}

#[test]
fn folders_that_nest_too_deep_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), &[(&("a/".repeat(limits::DEPTH) + "x"), "")]);
    assert_eq!(read_tree(folder.path()).unwrap().0.len(), 1);
    fs::create_dir(folder.path().join("a/".repeat(limits::DEPTH + 1))).unwrap();
    assert_eq!(read_tree(folder.path()).unwrap_err().kind(), ErrorKind::Limit);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::{
        fs::{PermissionsExt, symlink},
        net::UnixListener,
    };

    use super::*;

    #[test]
    fn links_inside_are_followed_and_the_rest_is_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("plugin");
        write(&root, &[("d/run", "x"), ("../secret", ""), (".git/config", ""), (".tackroom/x", "")]);
        write(&root, &[("a\\b", ""), ("aux.txt", ""), ("new\nline", "")]);
        fs::set_permissions(root.join("d/run"), fs::Permissions::from_mode(0o755)).unwrap();
        let links = [
            ("e", "d"),
            ("f", "e/run"),
            ("d/up", ".."),
            ("gone", "x"),
            ("out", "../secret"),
            ("own", "own"),
            ("t", ".git"),
        ];
        for (link, target) in links {
            symlink(target, root.join(link)).unwrap();
        }
        let _socket = UnixListener::bind(root.join("s")).unwrap();

        let (tree, problems) = read_tree(&root).unwrap();
        assert_eq!(tree.keys().collect::<Vec<_>>(), ["d/run", "e/run", "f"]);
        assert!(tree.values().all(|file| file.executable && file.size == 1));
        let expected = [
            ("a\\b", "backslash"),
            ("aux.txt", "reserved"),
            ("d/up", "loops back"),
            ("e/up", "loops back"),
            ("gone", "dangles"),
            ("new\\nline", "control character"),
            ("out", "leads out"),
            ("own", "loops"),
            ("s", "socket"),
            ("t", "`.git`"),
        ];
        assert_eq!(problems.len(), expected.len(), "{problems:#?}");
        for (problem, (file, cause)) in problems.iter().zip(expected) {
            assert!(problem.fault && problem.file == file && problem.message.contains(cause), "{problem:?}");
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn names_that_other_systems_cannot_hold_are_left_out() {
        use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), &[("Docs/a", ""), ("docs/b", "")]);
        fs::write(folder.path().join(OsStr::from_bytes(b"\xff")), "").unwrap();
        let (tree, problems) = read_tree(folder.path()).unwrap();
        assert_eq!(tree.keys().collect::<Vec<_>>(), ["Docs/a"]);
        assert!(problems[0].message.contains("only in case") && problems[1].message.contains("not UTF-8"));
    }

    #[test]
    fn links_that_multiply_hit_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        for level in 0..30 {
            let here = folder.path().join(level.to_string());
            fs::create_dir(&here).unwrap();
            for name in ["a", "b"] {
                symlink(format!("../{}", level + 1), here.join(name)).unwrap();
            }
        }
        assert_eq!(read_tree(folder.path()).unwrap_err().kind(), ErrorKind::Limit);
    }

    #[test]
    fn a_huge_file_is_refused_unread() {
        let folder = tempfile::tempdir().unwrap();
        fs::File::create(folder.path().join("sparse")).unwrap().set_len(limits::TOTAL_BYTES + 1).unwrap();
        assert_eq!(read_tree(folder.path()).unwrap_err().kind(), ErrorKind::Limit);
    }
}
