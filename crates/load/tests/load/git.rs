//! Real git, against repositories in a scratch folder. No protocol but `file` is allowed.

use std::{env, fs, path::PathBuf, process::Command};

use serde_json::json;
use tackroom_core::{Error, ErrorKind};
use tackroom_load::{
    read, read_tree,
    source::{Fetched, Git, Request, ignored_files, open},
};

use crate::{Files, MARKETPLACE, assert_says, write};

struct Forge {
    folder: tempfile::TempDir,
    git: Git,
}

impl Forge {
    fn new() -> Option<Self> {
        if Command::new("git").arg("--version").output().is_err() {
            assert!(!std::env::var("CI").is_ok_and(|value| value == "true"), "this test needs git, and CI skips none");
            eprintln!("skipped: git is not installed");
            return None;
        }
        let folder = tempfile::tempdir().unwrap();
        let base = folder.path().to_str().unwrap().replace('\\', "/");
        let config = format!(
            "[user]\nname = t\nemail = t@example.com\n[init]\ndefaultBranch = main\n\
             [url \"file://{base}/\"]\ninsteadOf = https://github.com/\ninsteadOf = git@h.example:\n\
             insteadOf = ssh://git@h.example/\ninsteadOf = https://me:canary@h.example/\n"
        );
        write(folder.path(), &[("config", &config), ("tmp/.keep", "")]);
        let path = env::var("PATH").unwrap();
        let vars = [
            ("HOME", base.clone()),
            ("TMPDIR", format!("{base}/tmp")),
            ("GIT_CONFIG_GLOBAL", format!("{base}/config")),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_ALLOW_PROTOCOL", "file".into()),
            ("SYSTEMROOT", env::var("SYSTEMROOT").unwrap_or_default()),
            ("PATH", path.clone()),
        ];
        let vars = vars.map(|(name, value)| (name.to_owned(), value)).into();
        Some(Self { folder, git: Git { path: env::split_paths(&path).collect(), vars, progress: false } })
    }

    fn path(&self, repository: &str) -> PathBuf {
        self.folder.path().join(format!("o/{repository}.git"))
    }

    fn url(&self, repository: &str) -> String {
        format!("file://{}", self.path(repository).display()).replace('\\', "/")
    }

    fn run(&self, repository: &str, args: &[&str]) -> String {
        let mut command = Command::new("git");
        let output = command.env_clear().envs(&self.git.vars).current_dir(self.path(repository)).args(args).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    fn commit(&self, repository: &str, files: Files<'_>) -> String {
        write(&self.path(repository), files);
        for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "x"]] {
            self.run(repository, args);
        }
        self.run(repository, &["rev-parse", "HEAD"])
    }

    fn get(&self, source: &str) -> Result<Fetched, Error> {
        open(&Request::parse(source, self.folder.path())?, &self.git)?.plugin(None, &self.git)
    }

    fn leftovers(&self) -> usize {
        fs::read_dir(self.folder.path().join("tmp")).unwrap().count() - 1
    }
}

fn skill(fetched: &Fetched) -> String {
    String::from_utf8(read(&fetched.tree["SKILL.md"]).unwrap().into_owned()).unwrap()
}

#[test]
fn every_form_fetches_its_commit_and_folder() {
    let Some(forge) = Forge::new() else { return };
    let old = forge.commit("r", &[("SKILL.md", "old"), ("p/q/SKILL.md", "old inner")]);
    forge.run("r", &["tag", "-am", "x", "v1"]);
    forge.run("r", &["branch", "a/b"]);
    let unnamed = forge.commit("r", &[("SKILL.md", "middle")]);
    let new = forge.commit("r", &[("SKILL.md", "new"), ("p/q/SKILL.md", "new inner")]);
    let cases = [
        ("o/r".into(), "new", &new, "r"),
        (forge.url("r"), "new", &new, "r"),
        ("git@h.example:o/r.git#v1".into(), "old", &old, "r"),
        ("ssh://git@h.example/o/r.git#a/b:p/q".into(), "old inner", &old, "q"),
        (format!("o/r#{unnamed}"), "middle", &unnamed, "r"),
        ("o/r#:p/q".into(), "new inner", &new, "q"),
        ("https://github.com/o/r/tree/v1/p/q".into(), "old inner", &old, "q"),
        ("https://me:canary@h.example/o/r.git".into(), "new", &new, "r"),
        ("./o/r.git#v1".into(), "old", &old, "r"),
    ];
    for (source, text, commit, name) in cases {
        let fetched = forge.get(&source).unwrap();
        assert_eq!((&*skill(&fetched), fetched.commit.as_ref()), (text, Some(commit)), "{source}");
        assert_eq!((&*fetched.settings.fallback_name, forge.leftovers()), (name, 1));
        assert!(!format!("{fetched:?}").contains("canary"));
    }
    assert_eq!(forge.leftovers(), 0);
}

#[test]
fn a_short_id_and_a_page_of_a_branch_with_a_slash_are_found() {
    let Some(forge) = Forge::new() else { return };
    let old = forge.commit("r", &[("SKILL.md", "old"), ("p/SKILL.md", "old inner")]);
    forge.run("r", &["branch", "fix/a/typo"]);
    forge.commit("r", &[("SKILL.md", "new"), ("p/SKILL.md", "new inner")]);

    assert_eq!(forge.get(&format!("o/r#{}", &old[..7])).unwrap().commit, Some(old.clone()));
    let page = forge.get("https://github.com/o/r/blob/fix/a/typo/p/SKILL.md?plain=1#L3").unwrap();
    assert_eq!((&*skill(&page), &*page.origin.to_string()), ("old inner", "https://github.com/o/r#fix/a/typo:p"));
    assert_eq!(skill(&forge.get("https://github.com/o/r/tree/fix/a/typo").unwrap()), "old");
    assert_eq!(skill(&forge.get("o/r/p").unwrap()), "new inner");

    let pinned = Request::parse("o/r#main", forge.folder.path()).unwrap().at(&old);
    let pinned = open(&pinned, &forge.git).unwrap().plugin(None, &forge.git).unwrap();
    assert_eq!((&*skill(&pinned), &*pinned.origin.to_string()), ("old", "https://github.com/o/r.git#main"));
}

#[test]
fn a_server_that_refuses_a_fetch_by_id_still_gives_the_commit() {
    let Some(forge) = Forge::new() else { return };
    let old = forge.commit("r", &[("SKILL.md", "old")]);
    forge.commit("r", &[("SKILL.md", "new")]);
    forge.run("r", &["config", "--global", "protocol.version", "0"]);
    assert_eq!(skill(&forge.get(&format!("o/r#{old}")).unwrap()), "old");
}

#[test]
fn either_hash_function_works_whatever_the_default_is() {
    let Some(mut forge) = Forge::new() else { return };
    forge.commit("one", &[("SKILL.md", "sha1")]);
    forge.git.vars.insert("GIT_DEFAULT_HASH".into(), "sha256".into());
    let long = forge.commit("two", &[("SKILL.md", "sha256")]);
    assert_eq!(long.len(), 64);

    assert_eq!(skill(&forge.get("o/one").unwrap()), "sha1");
    for source in ["o/two".to_owned(), format!("o/two#{long}"), format!("o/two#{}", &long[..12])] {
        assert_eq!(skill(&forge.get(&source).unwrap()), "sha256", "{source}");
    }
}

#[test]
fn a_submodule_that_holds_pieces_is_fetched_at_its_commit() {
    let Some(forge) = Forge::new() else { return };
    let pinned = forge.commit("far", &[("SKILL.md", "pinned")]);
    forge.commit("far", &[("SKILL.md", "later")]);
    let modules = format!(
        "[submodule \"a\"]\npath = skills/a\nurl = ../far.git\n[submodule \"b\"]\npath = skills/b\nurl = {}\n",
        forge.url("far")
    );
    forge.commit("r", &[(".gitmodules", &modules)]);
    for path in ["skills/a", "skills/b"] {
        forge.run("r", &["update-index", "--add", "--cacheinfo", &format!("160000,{pinned},{path}")]);
    }
    forge.run("r", &["commit", "-qm", "x"]);

    let whole = forge.get("o/r").unwrap();
    assert_eq!(*read(&whole.tree["skills/a/SKILL.md"]).unwrap(), *b"pinned");
    assert!(whole.problems[0].message.contains("on this machine") && !whole.tree.contains_key("skills/b/SKILL.md"));
    assert_eq!(skill(&forge.get("o/r/skills/a").unwrap()), "pinned");
}

#[test]
#[cfg(unix)]
fn a_link_out_of_the_folder_is_followed_within_the_repository() {
    let Some(forge) = Forge::new() else { return };
    write(&forge.path("r"), &[("shared/SKILL.md", "shared"), ("p/README.md", "")]);
    std::os::unix::fs::symlink("../shared/SKILL.md", forge.path("r").join("p/SKILL.md")).unwrap();
    std::os::unix::fs::symlink("../../git/config", forge.path("r").join("p/out")).unwrap();
    forge.commit("r", &[]);

    let fetched = forge.get("o/r#:p").unwrap();
    assert_eq!((&*skill(&fetched), fetched.tree.contains_key("out")), ("shared", false));
}

#[test]
fn a_folder_knows_which_of_its_files_git_ignores() {
    let Some(forge) = Forge::new() else { return };
    forge.commit("r", &[("p/dist/kept.js", "")]);
    forge.commit(
        "r",
        &[(".gitignore", ".env\ndist/\nall/\n"), ("p/.env", ""), ("p/dist/new.js", ""), ("all/SKILL.md", "")],
    );
    let ignored = |folder: &str| {
        let folder = forge.path("r").join(folder);
        Vec::from_iter(ignored_files(&folder, &read_tree(&folder).unwrap().0, &forge.git))
    };
    assert_eq!(ignored("p"), [".env", "dist/new.js"]);
    assert_eq!(ignored("all"), [""; 0]);
}

#[test]
fn an_origin_follows_a_moved_tag() {
    let Some(forge) = Forge::new() else { return };
    forge.commit("r", &[("SKILL.md", "first")]);
    forge.run("r", &["tag", "v1"]);
    let origin = forge.get("o/r#v1").unwrap().origin;
    let moved = forge.commit("r", &[("SKILL.md", "moved")]);
    forge.run("r", &["tag", "-f", "v1"]);
    forge.commit("r", &[("SKILL.md", "later")]);
    let again = open(&origin.into(), &forge.git).unwrap().plugin(None, &forge.git).unwrap();
    assert_eq!((&*skill(&again), again.commit), ("moved", Some(moved)));
}

#[test]
fn a_marketplace_entry_is_fetched_from_its_own_repository() {
    let Some(forge) = Forge::new() else { return };
    let pinned = forge.commit("far", &[("SKILL.md", "pinned"), ("p/SKILL.md", "inner")]);
    let head = forge.commit("far", &[("SKILL.md", "head")]);
    let list = json!({ "plugins": [
        { "name": "near", "source": "./near" },
        { "name": "head", "source": { "source": "github", "repo": "o/far" } },
        { "name": "pin", "source": { "source": "url", "url": "git@h.example:o/far", "ref": "main", "sha": pinned } },
        { "name": "part", "source": { "source": "git-subdir", "url": "o/far", "path": "p" } },
        { "name": "local", "source": { "source": "url", "url": forge.url("far") } },
    ]});
    let market = forge.commit("m", &[(MARKETPLACE, &list.to_string()), ("near/SKILL.md", "near")]);
    let cases =
        [("near", "near", &market), ("head", "head", &head), ("pin", "pinned", &pinned), ("part", "inner", &head)];
    for (name, text, commit) in cases {
        let fetched = forge.get(&format!("{name}@o/m")).unwrap();
        assert_eq!((&*skill(&fetched), fetched.commit.as_ref()), (text, Some(commit)));
        assert_eq!(fetched.origin.to_string(), format!("{name}@https://github.com/o/m.git"));
    }
    assert_says(&forge.get("local@o/m").unwrap_err(), "on this machine");
    assert_eq!(forge.get("local@./o/m.git").unwrap().commit, Some(head));
}

#[test]
fn each_failure_says_what_failed_and_leaves_nothing() {
    let Some(mut forge) = Forge::new() else { return };
    forge.commit("r", &[("SKILL.md", "")]);
    let cases = [
        ("o/r#v9", "has no branch, tag or commit `v9`"),
        (&*format!("o/r#{}", "1".repeat(40)), "has no branch, tag or commit"),
        ("o/r#--upload-pack=x", "not a git ref"),
        ("o/r#:gone", "has no folder `gone`"),
        ("o/r#:SKILL.md", "has no folder"),
        ("o/gone", "git cannot fetch https://github.com/o/gone.git: "),
    ];
    for (source, cause) in cases {
        let error = forge.get(source).unwrap_err();
        assert_says(&error, cause);
        assert_eq!((error.kind(), forge.leftovers()), (ErrorKind::Source, 0));
    }
    forge.git.path = vec![forge.path("r")];
    assert_says(&forge.get("o/r").unwrap_err(), "`git` is not on PATH");
}

#[test]
fn a_token_that_git_repeats_is_blanked_out() {
    let Some(forge) = Forge::new() else { return };
    // This rewrite keeps the login in a path, which git prints in full.
    let rule = format!("url.{}/.insteadOf", forge.url("gone"));
    forge.commit("r", &[("SKILL.md", "")]);
    forge.run("r", &["config", "--global", &rule, "http://"]);
    let error = forge.get("http://canary@h.example/r").unwrap_err();
    assert_says(&error, "***@h.example");
    assert!(!error.to_string().contains("canary"), "{error}");
}

#[test]
fn a_small_commit_with_endless_files_is_refused() {
    let Some(forge) = Forge::new() else { return };
    forge.commit("r", &[("SKILL.md", "")]);
    let mut tree = forge.run("r", &["rev-parse", "HEAD^{tree}"]);
    for _ in 0..9 {
        let listing: String = (0..10).map(|name| format!("040000 tree {tree}\t{name}\n")).collect();
        let input = forge.folder.path().join("listing");
        fs::write(&input, listing).unwrap();
        let mut command = Command::new("git");
        command.env_clear().envs(&forge.git.vars).current_dir(forge.path("r")).arg("mktree");
        let output = command.stdin(fs::File::open(input).unwrap()).output().unwrap();
        tree = String::from_utf8(output.stdout).unwrap().trim().into();
    }
    let commit = forge.run("r", &["commit-tree", "-m", "x", &tree]);
    forge.run("r", &["branch", "wide", &commit]);
    assert_eq!(forge.get("o/r#wide").unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
#[cfg(unix)]
fn nothing_runs_and_no_byte_changes() {
    use std::os::unix::fs::PermissionsExt;
    let Some(mut forge) = Forge::new() else { return };
    let attributes = (".gitattributes", "SKILL.md filter=spy ident eol=crlf");
    let first = forge.commit("r", &[("SKILL.md", "$Id$\n"), attributes]);
    forge.run("r", &["update-index", "--add", "--cacheinfo", &format!("160000,{first},module")]);
    forge.run("r", &["update-index", "--chmod=+x", "SKILL.md"]);
    forge.run("r", &["commit", "-qm", "x"]);

    let base = forge.folder.path().to_owned();
    let (spy, ran) = (base.join("hooks/post-index-change"), base.join("ran"));
    write(&base, &[("hooks/post-index-change", &format!("#!/bin/sh\ntouch '{}'\n", ran.display()))]);
    fs::set_permissions(&spy, fs::Permissions::from_mode(0o755)).unwrap();
    let (spy, hooks) = (spy.to_str().unwrap(), spy.parent().unwrap().to_str().unwrap());
    for (key, value) in [("filter.spy.smudge", spy), ("core.hooksPath", hooks), ("core.autocrlf", "true")] {
        forge.run("r", &["config", "--global", key, value]);
    }
    forge.git.vars.insert("GIT_INDEX_FILE".into(), ran.to_str().unwrap().into());

    let fetched = forge.get("o/r").unwrap();
    assert_eq!((&*skill(&fetched), fetched.tree["SKILL.md"].executable), ("$Id$\n", true));
    assert!(!ran.exists());
    assert_eq!(fetched.problems.iter().map(|problem| &*problem.file).collect::<Vec<_>>(), ["module"]);
}
