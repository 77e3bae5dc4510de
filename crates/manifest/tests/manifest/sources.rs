use std::fs;

use tackroom_core::Host;
use tackroom_manifest::{Location, Manifest, Source, Typed};

fn typed(text: &str) -> Typed {
    Typed { text: text.into(), ..Typed::default() }
}

#[test]
fn a_source_is_written_in_its_shortest_words() {
    let home = tempfile::tempdir().unwrap();
    for folder in [".config/tackroom/near", "work/far"] {
        fs::create_dir_all(home.path().join(folder)).unwrap();
    }
    let location = Location::of(&Host::new(home.path()), None);
    for text in
        ["acme/notes", "notes@acme/market", "acme/notes@style", "git@host.example:a/b.git", "./near", "~/work/far"]
    {
        let request = location.request(&typed(text)).unwrap();
        assert_eq!(location.spell(request.origin(), None), typed(text));
    }

    let mine = typed("https://github.com/acme/notes");
    let pinned = location.request(&mine).unwrap().reference("v2");
    assert_eq!(location.spell(pinned.origin(), Some(&mine)), Typed { reference: Some("v2".into()), ..mine });
}

#[test]
fn a_project_may_name_no_folder_outside_itself() {
    let root = tempfile::tempdir().unwrap();
    let project = root.path().join("project");
    for folder in ["project/inside", "project/.git", "outside"] {
        fs::create_dir_all(root.path().join(folder)).unwrap();
    }
    let mut refused = vec!["../outside", "~/outside", "./.git", "a@../outside"];
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside", project.join("link")).unwrap();
    if cfg!(unix) {
        refused.push("./link");
    }

    let location = Location::of(&Host::new(root.path()), Some(&project));
    location.request(&typed("./inside")).unwrap();
    for text in refused {
        assert!(location.request(&typed(text)).unwrap_err().message().contains("outside the project"), "{text}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_manifest_has_its_lock_and_its_folders_beside_the_real_file() {
    let root = tempfile::tempdir().unwrap();
    let home = root.path().canonicalize().unwrap();
    for folder in [".config/tackroom", "dotfiles/agents", "dotfiles/mine"] {
        fs::create_dir_all(home.join(folder)).unwrap();
    }
    fs::write(home.join("dotfiles/agents/tackroom.toml"), "").unwrap();
    std::os::unix::fs::symlink(home.join("dotfiles/agents/tackroom.toml"), home.join(".config/tackroom/tackroom.toml"))
        .unwrap();

    let location = Location::of(&Host::new(&home), None);
    assert_eq!(location.lock, home.join("dotfiles/agents/tackroom.lock"));
    let request = location.request(&typed("~/dotfiles/mine")).unwrap();
    assert_eq!(location.spell(request.origin(), None), typed("../mine"));
}

#[test]
fn permissions_and_rules_become_one_plugin() {
    let project = tempfile::tempdir().unwrap();
    fs::create_dir(project.path().join("notes")).unwrap();
    fs::write(project.path().join("notes/sql.md"), "---\npaths: ['**/*.sql']\n---\nNo stars.\n").unwrap();
    let location = Location::of(&Host::new("/nonexistent"), Some(project.path()));
    let tree_of = |text: &str| {
        let manifest = Manifest::parse(text, crate::path()).unwrap();
        let Source::Policy(policy) = &manifest.entries["policy"].source else { panic!("no policy") };
        policy.tree(&location)
    };

    let tree = tree_of("rules = './notes'\npermissions.deny = ['Read(.env)']").unwrap();
    let plugin = tackroom_load::load(tree, &Default::default()).unwrap();
    assert_eq!(plugin.permissions[0].rule, "Read(.env)");
    assert_eq!(plugin.rules.len(), 1);
    assert!(tree_of("rules = '..'").unwrap_err().message().contains("in the project"));
}
