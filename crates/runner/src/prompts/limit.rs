//! Keeps a subagent to its tools.

use serde_json::Value;
use tackroom_core::body::ToolLimit;

use crate::shell::{self, Word};

/// Programs that only read, each with the starts of the options by which it could do more.
const READING_PROGRAMS: &[(&str, &[&str])] = &[
    ("cat", &[]),
    ("cd", &[]),
    ("find", &["-exec", "-ok", "-delete", "-fprint", "-fls"]),
    ("grep", &[]),
    ("head", &[]),
    ("ls", &[]),
    ("nl", &[]),
    ("pwd", &[]),
    ("rg", &["--pre", "--hostname-bin"]),
    ("tail", &[]),
    ("wc", &[]),
];

/// Why a subagent with this limit may not make a call. `tools` are all the names of the tool.
pub(super) fn refusal(limit: &ToolLimit, tools: &[String], input: &Value) -> Option<String> {
    // A harness's own helpers, such as its plan, have no name in the plugin format and reach nothing outside it.
    let is_ours = |tool: &&String| tool.starts_with(char::is_uppercase) || tool.starts_with("mcp__");
    let tool = tools.iter().find(is_ours)?;
    if permits(limit, tools) {
        return None;
    }

    // A harness may have no other tool that reads files.
    let may_read = ["Read", "Grep", "Glob"].iter().any(|tool| permits(limit, &[tool.to_string()]));
    if tool != "Bash" || !may_read {
        return Some(format!("may not use {tool}"));
    }
    if input["command"].as_str().is_some_and(only_reads) {
        return None;
    }
    let programs: Vec<_> = READING_PROGRAMS.iter().map(|(program, _)| *program).collect();
    Some(format!("may only read files, with {} or sed -n, and with no redirection or glob", programs.join(", ")))
}

fn permits(limit: &ToolLimit, tools: &[String]) -> bool {
    let is_in = |list: &[String]| list.iter().any(|entry| tools.iter().any(|tool| covers(entry, tool)));
    !is_in(&limit.denied) && limit.allowed.as_deref().is_none_or(is_in)
}

/// `mcp__server` and `mcp__server__*` stand for each tool of a server.
fn covers(entry: &str, tool: &str) -> bool {
    let rest = tool.strip_prefix(entry.trim_end_matches("__*"));
    rest.is_some_and(|rest| rest.is_empty() || (entry.starts_with("mcp__") && rest.starts_with("__")))
}

fn only_reads(line: &str) -> bool {
    // The commands of a line leave out its redirections and assignments, and either could write or start something.
    let line = line.replace(" 2>/dev/null", " ");
    let assigns = line.split([';', '&', '|', '(', '{', '\n']).filter_map(|it| it.split_whitespace().next());
    if line.contains(['>', '`', '$']) || assigns.into_iter().any(|first| first.contains('=')) {
        return false;
    }

    shell::commands(&line).iter().all(|command| {
        let words: Option<Vec<&str>> = command.iter().map(Word::text).collect();
        words.is_some_and(|words| is_a_reader(&words))
    })
}

fn is_a_reader(words: &[&str]) -> bool {
    match words {
        ["sed", "-n", lines, files @ ..] => {
            let is_a_range =
                lines.strip_suffix('p').is_some_and(|it| it.chars().all(|c| c.is_ascii_digit() || c == ','));
            is_a_range && !files.iter().any(|file| file.starts_with('-'))
        }
        [program, arguments @ ..] => READING_PROGRAMS.iter().any(|(known, options)| {
            known == program && !arguments.iter().any(|word| options.iter().any(|option| word.starts_with(option)))
        }),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_may_look_and_not_touch() {
        for line in
            ["cat a | head -n 3", "rg -n 'a|b' src 2>/dev/null", "sed -n '1,20p' a", "find . -name '*.rs' -type f"]
        {
            assert!(only_reads(line), "{line}");
        }
        let writers = ["touch a", "cat a > b", "ls; rm a", "sed -n 1p -i a", "sed -n 'w bp' a", "find . -delete"];
        for line in writers.into_iter().chain(["rg --pre sh a", "PATH=. cat a", "cat $(rm a)", "./cat a"]) {
            assert!(!only_reads(line), "{line}");
        }
    }
}
