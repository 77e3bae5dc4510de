//! Plans against a disk in memory: one plugin that desires some files and servers, in one made-up harness.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use serde_json::json;
use tackroom_core::{
    Backend, Context, Info, Layout, Platform, Skip, Surface,
    plugin::{Content, Plugin},
};
use tackroom_edit::{Format, Tolerance};

use super::{FileAction, Input, ItemState, Plan, RecordsBefore, Standing, finish, plugin};
use crate::{
    digest::FileDigest,
    ledger::{self, ClaimKind, ConfigEntry, Identity, Record},
    place::Target,
    render::{Desired, DesiredItem, Piece},
    resolve::Resolved,
    setup::{Choices, Goal, Leeway, Program, Selection, Shaping, Source, Wish},
    store::Store,
    world::{Located, MemoryDisk, World},
};

struct Acme;

impl Backend for Acme {
    fn info(&self) -> &'static Info {
        static INFO: Info = Info::new("acme", "Acme");
        &INFO
    }

    fn layout(&self, _: &Context<'_>) -> Result<Layout, Skip> {
        Ok(Layout::new())
    }
}

#[derive(Clone, Copy)]
enum Thing {
    /// The command `greet`, with this text.
    Command(&'static str),
    /// The server `db`, with this program.
    Server(&'static str),
}

fn store() -> Store {
    Store::imaginary(Platform::CURRENT, false)
}

fn command_file() -> PathBuf {
    store().host.home.join("acme").join("greet.md")
}

fn config_file() -> PathBuf {
    store().host.home.join("acme").join("mcp.json")
}

fn desire(world: &World, things: &[Thing]) -> Desired {
    let mut desired = Desired::new(1);
    for thing in things {
        let (mut piece, path, holds, content) = match *thing {
            Thing::Command(text) => {
                let holds = ClaimKind::File(FileDigest::of_bytes(text.as_bytes(), false));
                let content = Some(Content::Bytes(text.as_bytes().into()));
                (Piece::new(Surface::Commands, "greet"), command_file(), holds, content)
            }
            Thing::Server(program) => {
                let entry = ConfigEntry {
                    format: Format::Json(Tolerance::ANY),
                    key: vec!["servers".into(), "db".into()],
                    value: json!({ "command": program }),
                    mark: None,
                    their_keys: Vec::new(),
                };
                (Piece::new(Surface::Mcp, "db"), config_file(), ClaimKind::Key(entry.into()), None)
            }
        };
        let identity = Identity::of(world, "", &path, &holds);
        piece.items.push(desired.add(DesiredItem { path, identity, holds, content, config: None }));
        desired.shares[0].pieces.push(piece);
    }
    desired
}

/// Plans some plugins in one run.
fn plan(disk: &MemoryDisk, forced: Selection, plugins: &[(&str, &[Thing])]) -> Plan {
    let world = World::on(store(), disk.clone());
    let before: RecordsBefore = world.ledger.all().into_iter().map(|it| (it.name.clone(), it)).collect();
    let wish = Wish {
        goal: Goal::Installed(Source::Copy),
        choices: Choices::default(),
        shaping: Shaping::default(),
        program: "tackroom".to_owned(),
        leeway: Leeway { forced, restored: Selection::ALL, ..Leeway::NONE },
    };

    let mut plans = Vec::new();
    for (name, things) in plugins {
        let recorded = world.ledger.index().located(name);
        let empty = Located { record: Rc::new(Record::new(name)), identities: Vec::new() };
        let plugin_only = Plugin { name: (*name).to_owned(), ..Plugin::default() };
        let input = Input {
            world: &world,
            old: recorded.as_deref().unwrap_or(&empty),
            standing: if recorded.is_some() { Standing::Recorded } else { Standing::Unknown },
            wish: &wish,
            resolved: Some(&Resolved { plugin: plugin_only, ..Resolved::default() }),
            targets: &[Target::new(&Acme, Layout::new(), None)],
            desired: &desire(&world, things),
            program: &Program { name: "tackroom".to_owned(), path: PathBuf::new() },
            is_applied: true,
            roots: &BTreeMap::new(),
            is_detected: &|_| true,
            has_same_server: &|_, _| false,
        };
        plans.push(plugin(&input).unwrap());
    }
    finish(&world, &before, plans)
}

/// The disk after a plan.
fn carried_out(disk: &MemoryDisk, plan: &Plan) -> MemoryDisk {
    let mut files = disk.0.clone();
    for change in plan.plugins.iter().flat_map(|plugin| &plugin.files) {
        match &change.action {
            FileAction::Create(Content::Bytes(bytes), _) | FileAction::Replace(Content::Bytes(bytes), _) => {
                files.insert(change.path.clone(), bytes.to_vec())
            }
            FileAction::PutBack(text, _) => files.insert(change.path.clone(), text.clone().into_bytes()),
            _ => files.remove(&change.path),
        };
    }
    for edit in &plan.configs {
        match &edit.after.as_ref().unwrap().0 {
            Some(bytes) => files.insert(edit.path.clone(), bytes.to_vec()),
            None => files.remove(&edit.path),
        };
    }
    for (name, change) in &plan.records {
        let text = ledger::to_text(&store(), change.after.as_ref().unwrap()).unwrap();
        files.insert(store().record(name), text.into_bytes());
    }
    MemoryDisk(files)
}

fn after(disk: &MemoryDisk, forced: Selection, things: &[Thing]) -> MemoryDisk {
    carried_out(disk, &plan(disk, forced, &[("demo", things)]))
}

fn with(mut disk: MemoryDisk, path: PathBuf, text: &str) -> MemoryDisk {
    disk.0.insert(path, text.into());
    disk
}

fn text<'d>(disk: &'d MemoryDisk, path: &Path) -> &'d str {
    str::from_utf8(&disk.0[path]).unwrap()
}

const BOTH: &[Thing] = &[Thing::Command("one"), Thing::Server("one")];

#[test]
fn a_second_plan_for_the_same_wish_is_empty() {
    let installed = after(&MemoryDisk::default(), Selection::NOTHING, BOTH);
    assert_eq!(text(&installed, &command_file()), "one");

    let again = plan(&installed, Selection::NOTHING, &[("demo", BOTH)]);
    assert!(again.records.is_empty() && again.configs.is_empty() && again.plugins[0].files.is_empty());
}

#[test]
fn a_later_plugin_sees_what_an_earlier_one_takes_and_the_config_is_edited_once() {
    let plugins: [(&str, &[Thing]); 3] =
        [("a", &[Thing::Server("one")]), ("b", &[Thing::Server("one")]), ("c", &[Thing::Server("two")])];
    let plan = plan(&MemoryDisk::default(), Selection::NOTHING, &plugins);

    let states: Vec<_> = plan.plugins.iter().map(|plugin| &plugin.observed[0].state).collect();
    assert!(matches!(states[..], [ItemState::New, ItemState::Current, ItemState::TakenBy(_)]), "{states:?}");
    assert_eq!(plan.configs.len(), 1);
}

#[test]
fn an_edit_stays_and_under_force_is_saved_first() {
    let edited = with(after(&MemoryDisk::default(), Selection::NOTHING, BOTH), command_file(), "mine");
    let update = [("demo", &[Thing::Command("two")][..])];
    assert!(plan(&edited, Selection::NOTHING, &update).plugins[0].files.is_empty());

    let other_surface = Selection { harnesses: None, surfaces: Some(vec![Surface::Mcp]) };
    assert!(plan(&edited, other_surface, &update).plugins[0].files.is_empty());

    let forced = &plan(&edited, Selection::ALL, &update).plugins[0];
    assert!(forced.files.len() == 1 && forced.keepsakes[0].from == command_file());
}

#[test]
fn what_force_displaces_comes_back_byte_for_byte() {
    let config = "{ \"servers\": { \"db\": {\"command\":\"mine\"} } } // mine";
    let theirs = with(with(MemoryDisk::default(), config_file(), config), command_file(), "mine");
    assert_eq!(text(&after(&theirs, Selection::NOTHING, BOTH), &config_file()), config);

    let forced = after(&theirs, Selection::ALL, BOTH);
    assert_eq!(text(&forced, &command_file()), "one");

    let released = after(&forced, Selection::NOTHING, &[]);
    assert_eq!((text(&released, &config_file()), text(&released, &command_file())), (config, "mine"));
}

#[test]
fn the_journal_has_the_old_claims_beside_the_new() {
    let installed = after(&MemoryDisk::default(), Selection::NOTHING, BOTH);
    let update = plan(&installed, Selection::NOTHING, &[("demo", &[Thing::Server("two")])]);

    let change = &update.records["demo"];
    assert_eq!((change.journal.claims.len(), change.after.as_ref().unwrap().claims.len()), (3, 1));
    assert!(change.journal.is_interrupted());
}

#[test]
fn a_config_that_cannot_be_parsed_costs_only_its_own_entries() {
    let broken = with(MemoryDisk::default(), config_file(), "{ nonsense");
    let plan = plan(&broken, Selection::ALL, &[("demo", BOTH)]);
    assert!(matches!(plan.plugins[0].observed[1].state, ItemState::Failed(_)));
    assert!(plan.configs.is_empty() && plan.plugins[0].files.len() == 1);
}
