//! Laws that hold in every format, tried with seeded edits on the whole corpus.

use serde_json::{Value, json};
use tackroom_edit::{Document, Error, Format, Step, render};

use crate::corpus::files;
use crate::{File, Random, path};

const ROUNDS: usize = 8;
const AWKWARD: &[&str] = &[
    "db",
    "",
    " ",
    "no",
    "true",
    "1.0",
    "~",
    "- x",
    "a: b",
    "a #b",
    "\"\"\"",
    "'''",
    "C:\\tools\\new",
    "one\ntwo\"",
    "\r\n\t",
    "${X}",
    "*/ // /*",
    "é😀\u{85}\u{2028}\u{feff}",
    "\u{1b}[0m\0\u{7f}",
    "[a]",
    "{a}",
    "a.b",
    "<<",
    "---",
];

fn value(random: &mut Random, depth: usize) -> Value {
    match random.below(if depth == 0 { 3 } else { 6 }) {
        0 => [json!(true), json!(-7), json!(1.0), json!(1e21), json!(0.1 + 0.2)][random.below(5)].clone(),
        1 | 2 => random.pick(AWKWARD).into(),
        3 => (0..random.below(4)).map(|_| value(random, depth - 1)).collect(),
        _ => (0..random.below(4)).map(|_| (random.pick(AWKWARD), value(random, depth - 1))).collect(),
    }
}

/// One entry of one plugin.
#[derive(Debug)]
struct Claim {
    path: Vec<Step>,
    value: Value,
    is_element: bool,
}

impl Claim {
    fn new(random: &mut Random, number: usize) -> Self {
        let place =
            random.pick(&["servers", "servers", "", "features", "new.deep", "hooks.Stop", "hooks.Start", "list"]);
        let (mut path, value) = (path(place), value(random, 3));
        match place {
            "hooks.Stop" | "hooks.Start" => Self { path, value: json!({ "id": number, "v": value }), is_element: true },
            "list" => Self { path, value: format!("ours {number}").into(), is_element: true },
            _ => {
                path.push(Step::Key(format!("{}{number:03}", random.pick(AWKWARD))));
                Self { path, value, is_element: false }
            }
        }
    }

    fn add(&self, document: &mut Document) -> Result<(), Error> {
        if self.is_element { document.push(&self.path, &self.value) } else { document.set(&self.path, &self.value) }
    }

    fn remove(&self, document: &mut Document) -> Result<(), Error> {
        let (mut path, found) = (self.path.clone(), document.get(&self.path)?.unwrap());
        if self.is_element {
            path.push(found.as_array().unwrap().iter().position(|element| *element == self.value).unwrap().into());
        } else {
            assert_eq!(found, self.value);
        }
        document.remove(&path)?;
        document.prune()
    }
}

/// Installs and uninstalls in a random order. `run` makes each edit.
fn churn(random: &mut Random, mut run: impl FnMut(&Claim, bool)) {
    let (mut installed, mut left) = (Vec::new(), 1 + random.below(6));
    while left > 0 || !installed.is_empty() {
        if left > 0 && (installed.is_empty() || random.below(4) > 0) {
            left -= 1;
            let claim = Claim::new(random, left);
            run(&claim, true);
            installed.push(claim);
        } else {
            run(&installed.swap_remove(random.below(installed.len())), false);
        }
    }
}

fn all_paths(value: &Value, here: &[Step], paths: &mut Vec<Vec<Step>>) {
    let children: Vec<(Step, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, inner)| (key.as_str().into(), inner)).collect(),
        Value::Array(list) => list.iter().enumerate().map(|(index, inner)| (index.into(), inner)).collect(),
        _ => Vec::new(),
    };
    for (step, inner) in children {
        let path = [here, &[step]].concat();
        all_paths(inner, &path, paths);
        paths.push(path);
    }
}

/// Every entry of a file, but for those that other entries depend on or repeat.
fn entries(file: &File) -> Vec<Vec<Step>> {
    let mut paths = Vec::new();
    all_paths(&file.get("").unwrap(), &[], &mut paths);
    let document = file.open().unwrap();
    let is_shared = |path: &[Step]| {
        file.text.contains("&base") && (path[0] == "base".into() || path.len() > 2)
            || file.text.contains("[a: b]") && path.len() > 2 && path[0] == "z".into()
    };
    paths.retain(|path| document.get(path).is_ok() && !is_shared(path));
    paths
}

#[test]
fn inserts_keep_every_byte_and_removals_in_any_order_give_back_the_first_bytes() {
    for (seed, first) in files().iter().flat_map(|file| [file; ROUNDS]).enumerate() {
        let (mut file, mut history) = (first.clone(), Vec::new());
        churn(&mut Random::new(seed), |claim, installs| {
            let before = file.text.clone();
            file.edit(|document| if installs { claim.add(document) } else { claim.remove(document) });
            let mut after = file.text.bytes();
            assert!(!installs || before.bytes().all(|byte| after.any(|kept| kept == byte)), "{before:?} {claim:?}");
            if first.text.starts_with('\u{feff}') && first.text.contains('\n') {
                assert!(!file.text.replace("\r\n", "").contains('\n'), "mixed line ends in {:?}", file.text);
            }
            history.push(file.text.clone());
        });
        assert_eq!(file.text, first.text, "seed {seed}: {history:#?}");
        assert!(file.scaffold.is_empty(), "seed {seed}: {:?}", file.scaffold);
    }
}

#[test]
fn many_edits_of_one_document_also_come_undone() {
    for (seed, first) in files().iter().flat_map(|file| [file; 2]).enumerate() {
        let mut document = first.open().unwrap();
        churn(&mut Random::new(!seed >> 1), |claim, installs| {
            let outcome = if installs { claim.add(&mut document) } else { claim.remove(&mut document) };
            outcome.unwrap_or_else(|error| panic!("{error}: {claim:?} in {:?}", first.text));
        });
        assert_eq!(String::from_utf8(document.finish().unwrap().0).unwrap(), first.text);
    }
}

#[test]
fn any_entry_can_be_displaced_and_comes_back_byte_for_byte() {
    for first in files() {
        for path in entries(&first) {
            let (mut file, ours) = (first.clone(), json!({ "command": "ours", "env": { "A": "1" } }));
            let displaced = file.edit(|document| document.displace(&path, &ours));
            assert_eq!(file.open().unwrap().get(&path).unwrap(), Some(ours));
            file.set("extra.key", 1.into());
            file.uninstall("extra.key");
            file.edit(|document| document.restore(&path, &displaced));
            assert_eq!(file.text, first.text, "{path:?}");
        }
    }
}

#[test]
fn removing_or_replacing_any_entry_keeps_all_comments() {
    let comments = ["why", "# one", "# late", "# folded", "/* x", "// z", "none", "# args", "# more", "# later", "# c"];
    for first in files() {
        for path in entries(&first) {
            let (mut removed, mut replaced) = (first.clone(), first.clone());
            removed.edit(|document| document.remove(&path));
            replaced.edit(|document| document.set(&path, &json!({ "k": 1 })));
            for (comment, file) in comments.iter().flat_map(|comment| [(comment, &removed), (comment, &replaced)]) {
                assert_eq!(file.text.contains(comment), first.text.contains(comment), "{path:?}: {:?}", file.text);
                file.open().unwrap();
            }
        }
    }
}

#[test]
fn removal_works_after_the_harness_has_rewritten_the_file() {
    for (seed, mut file) in files().into_iter().enumerate() {
        let claim = Claim::new(&mut Random::new(seed), 0);
        file.set("theirs", "kept".into());
        file.text = render(&file.get("").unwrap(), file.format).unwrap();
        let before = file.get("");
        file.edit(|document| claim.add(document));
        file.text = render(&file.get("").unwrap(), file.format).unwrap();
        file.edit(|document| claim.remove(document));
        // TOML has no text for a container of the user's once its last table is gone.
        if file.format == Format::Toml {
            assert_eq!(file.get("theirs"), Some("kept".into()));
            assert!(!file.text.contains("ours 0") && !file.text.contains("id = 0"), "{:?}", file.text);
        } else {
            assert_eq!(file.get(""), before, "{:?}", file.text);
        }
    }
}

#[test]
fn a_rendered_value_reads_back() {
    for (seed, file) in files().iter().enumerate() {
        let random = &mut Random::new(seed);
        let whole: Value = AWKWARD.iter().map(|&key| (key, value(random, 3))).collect();
        assert_eq!(File::new(file.format, &render(&whole, file.format).unwrap()).get(""), Some(whole));
    }
}

#[test]
fn an_edit_of_a_mangled_file_is_right_or_changes_nothing() {
    let noise = [
        "\"", "'", "\\", "{", "}", "[", "]", ",", ":", "=", "#", "/*", "//", "\n", "\r", " ", "\t", "- ", "? ", "|",
        "&a ", "*a", "é", "\u{2028}", "\u{feff}", "---\n", "!", ".",
    ];
    for (seed, first) in files().iter().flat_map(|file| [file; 4 * ROUNDS]).enumerate() {
        let (mut file, random) = (first.clone(), &mut Random::new(seed));
        for _ in 0..=random.below(2) {
            let mut chars: Vec<_> = file.text.chars().collect();
            let at = random.below(chars.len() + 1);
            chars.splice(at..chars.len().min(at + random.below(3)), random.pick(&noise).chars());
            file.text = chars.into_iter().collect();
        }
        let (claim, before) = (Claim::new(random, 0), file.clone());
        if file.try_edit(|document| claim.add(document)).is_err() {
            assert_eq!(file.text, before.text);
            continue;
        }
        let paths = entries(&file);
        let _refusal = file.clone().try_edit(|document| document.remove(&paths[random.below(paths.len())]));
        if file.try_edit(|document| claim.remove(document)).is_ok() {
            assert_eq!(file.get(""), before.get(""), "{:?}", before.text);
        }
    }
}

#[test]
fn a_format_that_is_left_out_names_its_feature() {
    for (format, feature, is_built) in
        [(Format::Toml, "`toml`", cfg!(feature = "toml")), (Format::Yaml, "`yaml`", cfg!(feature = "yaml"))]
    {
        let error = File::new(format, "").open().err();
        assert_eq!(error.is_some_and(|error| error.message.contains(feature)), !is_built);
    }
}
