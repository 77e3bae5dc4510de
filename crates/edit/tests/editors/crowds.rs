//! Many entries in one file, and files near the size limit.

use serde_json::{Value, json};
use tackroom_edit::{Document, Format, Step};

use crate::{File, JSON5, Random, path};

fn firsts() -> Vec<File> {
    let toml = "# mine\n[servers.mine]\nurl = 'u' # why\n\n[[hooks]]\nid = 'mine'\n\n# on z\n[z]\nk = 1";
    let yaml = "servers:\n    mine:\n        text: |+\n            kept\n\nhooks:\n- id: mine\n# on z\nz: 1";
    let mut files = vec![File::new(JSON5, "{ // mine\n  servers: { mine: 1 },\n}")];
    for (format, text, is_built) in
        [(Format::Toml, toml, cfg!(feature = "toml")), (Format::Yaml, yaml, cfg!(feature = "yaml"))]
    {
        if is_built {
            files.extend(["", text, &text.replace('\n', "\r\n")].map(|text| File::new(format, text)));
        }
    }
    files
}

/// Adds, changes or removes the server or the hook of one number.
fn change(document: &mut Document, place: &str, number: usize, value: Option<Value>) {
    let mut steps = path(place);
    if place == "servers" {
        steps.push(Step::Key(format!("s{number}")));
    } else if let Some((index, _)) = document.find(&steps, |hook| hook["id"] == number).unwrap() {
        steps.push(index.into());
    } else {
        return value.iter().for_each(|value| document.push(&steps, value).unwrap());
    }
    match value {
        Some(value) => document.set(&steps, &value).unwrap(),
        None => document.remove(&steps).unwrap(),
    }
}

#[test]
fn many_edits_in_one_sitting_equal_the_same_edits_one_by_one_and_come_undone() {
    for (seed, first) in firsts().into_iter().enumerate() {
        let mut random = Random::new(seed);
        let (mut document, mut one_by_one) = (first.open().unwrap(), first.clone());
        for round in 0..120 {
            let (place, number) = (["servers", "hooks"][round / 30 % 2], random.below(12));
            let value = (random.below(4) > 0).then(|| json!({ "id": number, "env": { "ROUND": round } }));
            change(&mut document, place, number, value.clone());
            one_by_one.edit(|document| {
                change(document, place, number, value);
                Ok(())
            });
            assert_eq!(document.get(&[]).unwrap(), one_by_one.get(""), "seed {seed}, round {round}");
        }
        assert_eq!(String::from_utf8(document.finish().unwrap().0).unwrap(), one_by_one.text);

        one_by_one.edit(|document| {
            for number in 0..12 {
                change(document, "servers", number, None);
                change(document, "hooks", number, None);
            }
            document.prune()
        });
        assert_eq!(one_by_one.text, first.text);
    }
}

#[test]
fn find_follows_the_edits_of_its_list() {
    for first in firsts() {
        let (mut document, list) = (first.open().unwrap(), path("list"));
        let place_of = |document: &Document, id: u8| {
            document.find(&list, |element| element["id"] == id).unwrap().map(|(index, _)| index)
        };
        assert_eq!(place_of(&document, 0), None);
        for id in 0..3 {
            document.push(&list, &json!({ "id": id })).unwrap();
            assert_eq!(place_of(&document, id), Some(usize::from(id)));
        }
        document.remove(&path("list.0")).unwrap();
        document.set(&path("list.1.id"), &7.into()).unwrap();
        assert_eq!([0, 1, 2, 7].map(|id| place_of(&document, id)), [None, Some(0), None, Some(1)]);
        assert!(document.find(&path("list.0"), |_| true).unwrap_err().message.contains("not a list"));
    }
}

#[cfg(all(feature = "toml", feature = "yaml"))]
#[test]
fn a_file_that_took_an_entry_gives_it_up_though_it_has_grown_past_the_limit() {
    let padding = |size: usize| format!("#{}\n", "x".repeat(size - 2));
    let server = json!({ "command": "x".repeat(100) });
    for format in [Format::Toml, Format::Yaml] {
        let mut full = File::new(format, &padding((4 << 20) - 64));
        let refusal = full.try_edit(|document| document.set(&path("servers.db"), &server)).unwrap_err();
        assert!(refusal.message.contains("4 MiB"), "{refusal}");

        let first = padding((4 << 20) - 200);
        let mut file = File::new(format, &first);
        file.set("servers.db", server.clone());
        file.text.insert_str(0, &padding(1000));
        assert!(file.uninstall("servers.db") == padding(1000) + &first);
    }
}
