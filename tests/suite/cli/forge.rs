//! Local repositories that any number of scratch machines know as `acme/NAME`.

use std::{fs, path::PathBuf};

use tackroom_tests::{copy_folder, sample_folder, write};

use crate::shell::Shell;

pub struct Forge(Shell);

impl Forge {
    /// A forge with the sample as `acme/field-notes`, whose first commit is tagged `v0.1.0`.
    pub fn new() -> Option<Self> {
        let forge = Self(Shell::with(&[]));
        if !forge.0.borrow("git") {
            return None;
        }
        copy_folder(&sample_folder(), &forge.repository("field-notes"));
        forge.tag("field-notes", "v0.1.0");
        Some(forge)
    }

    pub fn root(&self) -> PathBuf {
        self.0.home().join("forge")
    }

    pub fn repository(&self, name: &str) -> PathBuf {
        self.root().join("acme").join(format!("{name}.git"))
    }

    /// Commits all that has changed, and gives the commit.
    pub fn commit(&self, name: &str) -> String {
        self.0.commit(&self.repository(name))
    }

    pub fn tag(&self, name: &str, tag: &str) {
        self.commit(name);
        self.0.git(&self.repository(name), &["tag", tag]);
    }

    /// Publishes a version of a plugin that has exactly these skills, and gives the commit.
    pub fn release(&self, name: &str, version: &str, skills: &[&str]) -> String {
        let root = self.repository(name);
        write(root.join(".claude-plugin/plugin.json"), format!(r#"{{"name": "{name}", "version": "{version}"}}"#));
        if root.join("skills").exists() {
            fs::remove_dir_all(root.join("skills")).unwrap();
        }
        for skill in skills {
            let text = format!("---\nname: {skill}\ndescription: Use for {skill}\n---\nAs of {version}.\n");
            write(root.join("skills").join(skill).join("SKILL.md"), text);
        }
        self.commit(name)
    }

    /// A machine with git, on which these harnesses are detected.
    pub fn machine(&self, harnesses: &[&str]) -> Shell {
        let shell = Shell::with(harnesses);
        shell.borrow("git");
        let config = format!(
            "[url \"file://{}/\"]\n\tinsteadOf = https://github.com/\n[user]\n\tname = Test\n\temail = test@example.com\n",
            self.root().display()
        );
        write(shell.home().join(".gitconfig"), config);
        shell
    }

    /// Another machine, whose project is a clone of this one's.
    pub fn clone_of(&self, origin: &Shell, harnesses: &[&str]) -> Shell {
        let shell = self.machine(harnesses);
        fs::remove_dir_all(shell.project()).unwrap();
        let [from, to] = [origin.project(), shell.project()].map(|path| path.display().to_string());
        shell.git(&shell.home(), &["clone", "-q", &from, &to]);
        shell
    }

    /// Does some work while no repository can be reached.
    pub fn offline<T>(&self, work: impl FnOnce() -> T) -> T {
        let away = self.root().with_extension("away");
        fs::rename(self.root(), &away).unwrap();
        let result = work();
        fs::rename(&away, self.root()).unwrap();
        result
    }
}

impl Shell {
    /// What `plugins` lists, as `name version`.
    #[track_caller]
    pub fn versions(&self, flags: &[&str]) -> Vec<String> {
        let listed = self.ok(&[&["plugins", "--json"], flags].concat()).json();
        let line = |plugin: &serde_json::Value| {
            format!("{} {}", plugin["name"].as_str().unwrap(), plugin["version"].as_str().unwrap_or("-"))
        };
        listed["plugins"].as_array().unwrap().iter().map(line).collect()
    }

    /// The paths that `git status` shows in the project.
    pub fn uncommitted(&self) -> Vec<String> {
        let status = self.git(&self.project(), &["status", "--porcelain", "--untracked-files=all"]);
        status.lines().map(|line| line.split_whitespace().last().unwrap().to_owned()).collect()
    }

    /// The user's manifest.
    pub fn manifest(&self) -> PathBuf {
        self.home().join(".config/tackroom/tackroom.toml")
    }

    /// The user's lock.
    pub fn lock(&self) -> PathBuf {
        self.manifest().with_extension("lock")
    }
}
