use tackroom_core::protocol::Shell;

/// `word` as one word of a command line for `shell`; bare when that is safe.
///
/// No `$` is left directly before a name or a brace, since some harnesses expand variables in their settings whatever
/// the quoting. `cmd.exe` has no way to do that.
pub fn quote(word: &str, shell: Shell) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:".contains(c) || (c == '\\' && shell != Shell::Posix);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    match shell {
        Shell::Cmd => cmd(word),
        Shell::PowerShell => powershell(word),
        // No backslash, which a harness that splits the line itself may not know.
        _ => format!("'{}'", word.replace('\'', r#"'"'"'"#).replace('$', "$''")),
    }
}

fn cmd(word: &str) -> String {
    // A percent sign is special inside quotes too, so it goes between them.
    let stretches: Vec<_> = word.split('%').map(cmd_stretch).collect();
    stretches.join("^%")
}

fn cmd_stretch(text: &str) -> String {
    let pieces = text.split('"').map(|piece| {
        let backslashes = piece.len() - piece.trim_end_matches('\\').len();
        format!("\"{piece}{}\"", "\\".repeat(backslashes))
    });
    pieces.collect()
}

fn powershell(word: &str) -> String {
    let mut text = String::new();
    for c in word.chars() {
        text.push(c);
        match c {
            '\'' | '\u{2018}'..='\u{201b}' => text.push(c),
            '$' => text.push_str("' + '"),
            _ => {}
        }
    }
    if word.contains('$') { format!("('{text}')") } else { format!("'{text}'") }
}
