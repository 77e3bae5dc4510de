//! Real git, against repositories in a scratch folder. No protocol but `file` is allowed.

use std::{env, fs, path::PathBuf, process::Command};

use serde_json::json;
use tackroom_core::{Error, ErrorKind};
use tackroom_load::{
    read,
    source::{Fetched, Git, Request, open},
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
