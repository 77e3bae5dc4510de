//! Marked blocks of text.

use tackroom_edit::{Scaffold, block};

use crate::Random;

const BEGIN: &str = "<!-- tackroom:begin a -->";
const END: &str = "<!-- tackroom:end a -->";

#[test]
fn blocks_removed_in_any_order_give_back_the_first_bytes() {
    let texts =
        ["", "\n", " ", "mine", "mine\r", "mine\n", "mine\n\n\n", "a\r\nb", "a\r\nb\n", "\u{feff}", "\u{feff}# é\r\n"];
    let bodies = ["", "one", "\none\r\ntwo \n\n", END, "<!-- tackroom:begin 0 -->\n"];
    for (seed, first) in texts.iter().flat_map(|&text| [text; 20]).enumerate() {
        let (mut text, mut scaffold, mut random) = (first.to_owned(), Scaffold::default(), Random::new(seed));
        let mut names = vec!["0", "1", "a"];
        for name in names.iter().chain(&names) {
            let body = random.pick(&bodies);
            text = block::set(&text, name, body, &mut scaffold).unwrap();
            assert_eq!(block::get(&text, name).unwrap(), Some(block::normalise(body)));
            assert!(text.starts_with(first));
        }
        while !names.is_empty() {
            text = block::remove(&text, names.remove(random.below(names.len())), &mut scaffold).unwrap();
        }
        assert_eq!(text, first);
        assert!(scaffold.is_empty());
    }
}

#[test]
fn a_block_comes_after_a_blank_line_and_changes_in_place() {
    let scaffold = &mut Scaffold::default();
    let text = block::set("a\r\nb", "a", "one\ntwo", scaffold).unwrap() + "later\r\n";
    assert_eq!(text, format!("a\r\nb\r\n\r\n{BEGIN}\r\none\r\ntwo\r\n{END}\r\nlater\r\n"));
    let text = block::set(&text, "a", "new", scaffold).unwrap();
    assert_eq!(text, format!("a\r\nb\r\n\r\n{BEGIN}\r\nnew\r\n{END}\r\nlater\r\n"));
    assert_eq!(block::remove(&text, "a", scaffold).unwrap(), "a\r\nb\r\nlater\r\n");
}

#[test]
fn broken_markers_are_refused_with_their_line() {
    for (text, line) in [
        (format!("mine\n{BEGIN}\nmore\n"), 2),
        (format!("{END}\n{BEGIN}\n"), 1),
        (format!("{BEGIN}\n{BEGIN}\n{END}\n"), 2),
        (format!("{BEGIN}\n{END}\n{BEGIN}\n{END}\n"), 3),
        (format!("{BEGIN}\n<!-- tackroom:begin b -->\n<!-- tackroom:end b -->\n{END}\n"), 1),
    ] {
        assert_eq!(block::get(&text, "a").unwrap_err().line, Some(line));
        assert!(block::set(&text, "a", "", &mut Scaffold::default()).is_err());
        assert!(block::remove(&text, "a", &mut Scaffold::default()).is_err());
    }
    assert!(block::set("", "a -->\nb", "", &mut Scaffold::default()).is_err());
}

#[test]
fn layout_alone_is_no_edit() {
    let body = "# Notes\nKeep each note short, and date it.\n- one";
    let formatted = "<!-- tackroom:begin p -->\r\n\r\n# Notes\r\n\r\nKeep each note short,\r\nand date it.\r\n\r\n  - one\r\n\r\n\
                     <!-- tackroom:end p -->\r\n";
    let found = block::get(formatted, "p").unwrap().unwrap();
    assert!(found != body && block::is_same(&found, body));
    assert_eq!(block::words(&found), block::words(body));
    for edited in [body.replace("short", "long"), body.replace("each note", "eachnote"), format!("{body} more")] {
        assert!(!block::is_same(&edited, body) && block::words(&edited) != block::words(body), "{edited}");
    }
}
