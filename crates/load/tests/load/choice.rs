use std::collections::BTreeSet;

use tackroom_core::{ErrorKind, plugin::Plugin};
use tackroom_load::{
    Settings, all_pieces,
    choice::{exact_piece, pieces},
    drop_unneeded, is_litter, load, read_tree, refused_options,
    review::review,
    source::{Origin, Place},
};

use crate::{Files, MANIFEST, assert_one_problem, assert_says, settings, tree, write};

const KIT: Files<'_> = &[
    (MANIFEST, r#"{"name": "kit", "skills": ["./more/draw"], "agents": ["./agents/critic.md"]}"#),
    (".lsp.json", r#"{"go": {"command": "gopls"}}"#),
    (".mcp.json", r#"{"db": {"command": "db-server"}}"#),
    ("agents/critic.md", "Judge."),
    ("commands/write.md", "Write."),
    (
        "hooks/hooks.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/hooks/stop.sh"}]}]}}"#,
    ),
    ("hooks/stop.sh", "cat \"$ROOT/more/draw/SKILL.md\""),
    ("more/draw/SKILL.md", "Draw."),
    ("skills/read/SKILL.md", "Read."),
    ("skills/read/notes.md", "Private to this skill."),
    ("skills/read/scripts/helper.py", "pass"),
    ("skills/read/scripts/scan.py", "import helper"),
    ("skills/write/SKILL.md", "Run `../read/scripts/scan.py`. More is in skills/."),
];

fn set(items: &[&str]) -> BTreeSet<String> {
    items.iter().map(|item| (*item).to_owned()).collect()
}

/// Loads the kit, and checks that the files which are left load to the same plugin.
fn chosen(pick: Option<&[&str]>, skip: &[&str]) -> Plugin {
    let settings = Settings { pick: pick.map(set), skip: set(skip), ..settings() };
    let plugin = load(tree(KIT), &settings).unwrap();
    let again = load(plugin.files.clone(), &settings).unwrap();
    assert_eq!(format!("{again:?}"), format!("{plugin:?}"));
    plugin
}

fn markdown_and_python(plugin: &Plugin) -> Vec<&str> {
    plugin.files.keys().map(String::as_str).filter(|path| path.ends_with(".md") || path.ends_with(".py")).collect()
}

#[test]
fn a_picked_skill_comes_alone_with_the_files_that_it_refers_to() {
    let plugin = chosen(Some(&["skills/write"]), &[]);
    assert_eq!(pieces(&plugin), set(&["skills/write"]));
    assert_eq!(
        markdown_and_python(&plugin),
        ["skills/read/scripts/helper.py", "skills/read/scripts/scan.py", "skills/write/SKILL.md"]
    );
    assert_eq!(plugin.problems, []);
    assert_eq!(review(&plugin).programs, [""; 0]);
}

#[test]
fn a_skipped_piece_goes_but_a_file_that_a_hook_reads_stays() {
    let plugin = chosen(None, &["draw", "critic", "mcp/db"]);
    assert_eq!(pieces(&plugin), set(&["commands/write", "hooks/Stop", "skills/read", "skills/write"]));
    assert!(plugin.files.contains_key("more/draw/SKILL.md") && !plugin.files.contains_key("agents/critic.md"));
    assert_eq!(plugin.manifest["skills"], serde_json::json!(["./skills/read", "./skills/write"]));
    assert_eq!(plugin.problems, []);
}

#[test]
fn a_star_picks_a_whole_surface() {
    assert_eq!(pieces(&chosen(Some(&["skills/*"]), &["read"])), set(&["skills/draw", "skills/write"]));
}

#[test]
fn a_remembered_pick_that_is_gone_is_a_warning() {
    assert_one_problem(&chosen(Some(&["skills/read", "skills/old"]), &[]), false, "`skills/old` was picked");
}

#[test]
fn a_typed_name_must_mean_one_piece() {
    let pieces = all_pieces(&tree(KIT), &settings()).unwrap();
    assert_eq!(exact_piece("critic", &pieces).unwrap(), "subagents/critic");
    assert_says(&exact_piece("critik", &pieces).unwrap_err(), "did you mean `subagents/critic`?");
    assert_says(&exact_piece("write", &pieces).unwrap_err(), "commands/write or skills/write");
    assert_says(&exact_piece("zzz", &pieces).unwrap_err(), "choose from commands/write, hooks/Stop");
}

#[test]
fn a_new_name_reaches_the_manifest_and_must_be_safe() {
    let named = |name: &str| load(tree(KIT), &Settings { rename: Some(name.into()), ..settings() });
    let plugin = named("bob-kit").unwrap();
    assert_eq!((&*plugin.name, plugin.manifest["name"].as_str()), ("bob-kit", Some("bob-kit")));
    assert_eq!(named("../kit").unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn settings_without_a_choice_store_none() {
    assert_eq!(serde_json::to_string(&settings()).unwrap(), r#"{"fallback_name":"demo","released_rules":false}"#);
}

#[test]
fn each_refused_option_is_known_by_its_key() {
    let files = tree(&[(MANIFEST, r#"{"name": "kit", "userConfig": {"port": {"type": "number"}, "host": {}}}"#)]);
    let options = [("port", "many"), ("host", "here"), ("old", "1")].map(|(key, value)| (key.into(), value.into()));
    let refused = refused_options(&files, &Settings { options: options.into(), ..settings() }).unwrap();
    assert_eq!(refused.keys().collect::<Vec<_>>(), ["old", "port"]);
}

#[test]
fn a_spare_file_stays_only_where_a_piece_needs_it() {
    let mut files = tree(&[
        (".env", "TOKEN=1"),
        (".mcp.json", r#"{"s": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/dist/s.js"]}}"#),
        ("dist/chunk.js", ""),
        ("dist/s.js", "require('./chunk')"),
        ("skills/a/.env", "TOKEN=2"),
        ("skills/a/SKILL.md", "Help."),
    ]);
    let spare = set(&[".env", ".mcp.json", "dist/chunk.js", "dist/s.js", "skills/a/.env"]);
    let needed = drop_unneeded(&mut files, &settings(), &spare).unwrap();
    assert_eq!(needed, [".mcp.json", "dist/chunk.js", "dist/s.js"]);
    assert_eq!(files.len(), 4);
}

#[test]
fn litter_and_our_own_folder_are_never_read() {
    let folder = tempfile::tempdir().unwrap();
    let litter = [(".DS_Store", ""), ("a/__pycache__/x.pyc", ""), ("a/._b.md", ""), ("a/.b.md.swp", "")];
    write(folder.path(), &litter);
    write(folder.path(), &[("a/b.md", ""), (".tackroom/plugins/x/y.md", "")]);
    assert_eq!(read_tree(folder.path()).unwrap().0.keys().collect::<Vec<_>>(), ["a/b.md"]);
    assert!(litter.iter().all(|(path, _)| is_litter(path)));
}

#[test]
fn a_source_has_a_word_for_its_owner() {
    let owner = |place| Origin { place, subfolder: None, entry: None }.owner_name();
    let git = |url: &str| owner(Place::Git { url: url.into(), reference: None });
    assert_eq!(git("https://github.com/Bob/skills.git").as_deref(), Some("bob"));
    assert_eq!(git("git@example.com:team/skills.git").as_deref(), Some("team"));
    assert_eq!(owner(Place::Folder("/src/two/skills".into())).as_deref(), Some("two"));
}
