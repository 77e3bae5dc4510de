//! The `if` of a handler: a permission rule such as `Bash(git *)` or `Edit(*.ts)`.

use std::path::Path;

use regex_lite::{Regex, escape};
use serde_json::Value;

/// A tool call, and the folders that a rule's paths start from.
pub(crate) struct ToolCall<'a> {
    pub names: &'a [String],
    pub input: &'a Value,
    pub cwd: &'a Path,
    pub project: &'a Path,
    pub home: &'a Path,
}

/// Whether `rule` selects the call. Where the input does not tell, it does: a guard must not be skipped on a guess.
pub(crate) fn selects(rule: &str, call: &ToolCall<'_>) -> bool {
    let rule = rule.trim();
    let (tool, pattern) = rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, "*"));
    let of_server = |name: &str| tool.starts_with("mcp__") && name.starts_with(&format!("{tool}__"));
    if !call.names.iter().any(|name| name == tool || of_server(name) || (tool.contains('*') && wildcard(tool, name))) {
        return false;
    }
    if matches!(pattern, "" | "*") {
        return true;
    }
    let text = |keys: &[&str]| keys.iter().find_map(|key| call.input[*key].as_str());
    match tool {
        "Bash" | "PowerShell" => text(&["command"]).is_none_or(|line| command_matches(pattern, line)),
        "WebFetch" => text(&["url"]).is_none_or(|url| wildcard(pattern.trim_start_matches("domain:"), host_of(url))),
        "Agent" | "Task" | "Skill" => text(&["subagent_type", "skill"]).is_none_or(|name| wildcard(pattern, name)),
        _ => text(&["file_path", "notebook_path", "path"]).is_none_or(|path| path_matches(pattern, path, call)),
    }
}

fn whole(pattern: &str, text: &str) -> bool {
    Regex::new(&format!("(?s)^(?:{pattern})$")).map_or(true, |pattern| pattern.is_match(text))
}

fn wildcard(pattern: &str, text: &str) -> bool {
    whole(&pattern.split('*').map(escape).collect::<Vec<_>>().join(".*"), text)
}

fn host_of(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or(authority)
}

fn command_matches(pattern: &str, line: &str) -> bool {
    let Some(commands) = simple_commands(line) else { return true };
    let prefix = pattern.strip_suffix(":*").or_else(|| pattern.strip_suffix(" *"));
    let hit = |command: &str| match prefix {
        Some(prefix) => wildcard(prefix, command) || wildcard(&format!("{prefix} *"), command),
        None => wildcard(pattern, command),
    };
    hit(line.trim())
        || commands.iter().any(|words| {
            let start = words.iter().position(|word| !is_preamble(word)).unwrap_or(0);
            (0..=start).any(|skipped| hit(&words[skipped..].join(" ")))
        })
}

/// Whether a word may stand before the program: a keyword, an assignment, or a wrapper and its arguments.
fn is_preamble(word: &str) -> bool {
    const WORDS: &str = "! { if then elif else while until do time timeout nice nohup stdbuf env command exec xargs";
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    WORDS.split(' ').any(|known| known == word)
        || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        || word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

/// The words of each simple command in a line, substitutions included; none when its quotes do not pair up.
fn simple_commands(line: &str) -> Option<Vec<Vec<String>>> {
    let mut commands = Vec::new();
    let mut words = vec![String::new()];
    let mut quote = None;
    // For each open substitution: the character that closes it, and the command that it interrupts.
    let mut open: Vec<(char, Option<char>, Vec<String>)> = Vec::new();
    let mut chars = line.chars().peekable();
    let fresh = |words: &mut Vec<String>| std::mem::replace(words, vec![String::new()]);
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(mark), _) if c == mark => quote = None,
            (Some('\''), _) => words.last_mut()?.push(c),
            (_, '\\') => words.last_mut()?.extend(chars.next().filter(|next| *next != '\n')),
            (None, ')' | '`') if open.last().is_some_and(|(closer, ..)| *closer == c) => {
                commands.push(words);
                (_, quote, words) = open.pop()?;
            }
            (_, '`') => open.push(('`', quote.take(), fresh(&mut words))),
            (None, '(') => open.push((')', None, fresh(&mut words))),
            (_, '$') if chars.next_if_eq(&'(').is_some() => open.push((')', quote.take(), fresh(&mut words))),
            (None, '\'' | '"') => quote = Some(c),
            (None, ';' | '&' | '|' | '\n' | ')') => commands.push(fresh(&mut words)),
            (None, ' ' | '\t') => words.push(String::new()),
            _ => words.last_mut()?.push(c),
        }
    }
    commands.push(words);
    commands.iter_mut().for_each(|words| words.retain(|word| !word.is_empty()));
    (quote.is_none() && open.is_empty()).then_some(commands)
}

/// As in `.gitignore`, but `//` starts at the root, `~/` at home and `/` in the project.
fn path_matches(pattern: &str, path: &str, call: &ToolCall<'_>) -> bool {
    let path = normal(&call.cwd.join(path));
    let (base, pattern) = if let Some(rest) = pattern.strip_prefix("//") {
        (String::new(), rest)
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        (normal(call.home), rest)
    } else if let Some(rest) = pattern.strip_prefix('/') {
        (normal(call.project), rest)
    } else if pattern.starts_with("**/") || !pattern.trim_end_matches('/').contains('/') {
        return whole(&format!(".*/{}(/.*)?", glob(pattern)), &path);
    } else {
        (normal(call.cwd), pattern.trim_start_matches("./"))
    };
    path.strip_prefix(&base).is_some_and(|below| whole(&format!("/{}(/.*)?", glob(pattern)), below))
}

/// `/a/b`, without `.` and `..`.
fn normal(path: &Path) -> String {
    let text = path.to_string_lossy();
    let mut names = Vec::new();
    for name in text.split(std::path::is_separator) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.into_iter().flat_map(|name| ["/", name]).collect()
}

fn glob(pattern: &str) -> String {
    const FORMS: &[(&str, &str)] = &[
        ("**/", "(.*/)?"),
        ("**", ".*"),
        ("*", "[^/]*"),
        ("?", "[^/]"),
        ("[!", "[^"),
        ("[", "["),
        ("]", "]"),
        ("-", "-"),
    ];
    let mut regex = String::new();
    let mut rest = pattern.trim_end_matches('/');
    while let Some(c) = rest.chars().next() {
        let form = FORMS.iter().find(|(form, _)| rest.starts_with(form));
        let (taken, after) = rest.split_at(form.map_or(c.len_utf8(), |(form, _)| form.len()));
        regex += &form.map_or_else(|| escape(taken), |(_, meaning)| (*meaning).to_owned());
        rest = after;
    }
    regex
}
