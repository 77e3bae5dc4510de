//! Finding programs and shells.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::Command,
};

use tackroom_core::Host;

use crate::references::{protect, reference, respell};

/// Programs that no shell has built in.
const INTERPRETERS: &[&str] = &["bash", "bun", "node", "python", "python3", "sh", "uv"];

/// The words of a line in which a POSIX shell would do nothing but put in paths and start one program.
pub(crate) fn plain_words<'p>(line: &str, path_of: &dyn Fn(&str) -> Option<&'p OsStr>) -> Option<Vec<OsString>> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<OsString>, false);
    let line = protect(line);
    let mut rest = line.as_str();
    while let Some(letter) = rest.chars().next() {
        let mut length = 1;
        match letter {
            '"' => (is_quoted, word) = (!is_quoted, word.or(Some(OsString::new()))),
            ' ' if !is_quoted => words.extend(word.take()),
            '$' => {
                let (name, spelled) = reference(rest)?;
                // A longer one has an operator in it, as `${NAME:-x}` does.
                word.get_or_insert_default().push(path_of(name).filter(|_| spelled <= name.len() + 3)?);
                length = spelled;
            }
            _ if letter.is_ascii_alphanumeric() || " /._-+,:=@".contains(letter) => {
                word.get_or_insert_default().push(&rest[..1]);
            }
            _ => return None,
        }
        rest = &rest[length..];
    }
    words.extend(word);
    let is_program = |first: &OsString| Path::new(first).is_absolute() || INTERPRETERS.iter().any(|name| first == name);
    (!is_quoted && words.first().is_some_and(is_program)).then_some(words)
}

/// The command that runs a shell line. `shell` is the handler's key of that name.
pub(crate) fn line(line: &str, shell: Option<&str>, host: &Host) -> Command {
    if shell == Some("powershell") {
        let mut command = Command::new(find("pwsh", host).unwrap_or_else(|| program("powershell", host)));
        let line = respell(line, |name| format!("${{env:{name}}}"));
        command.args(["-NoProfile", "-NonInteractive", "-Command", &line]);
        return command;
    }
    #[cfg(windows)]
    let Some(posix) = git_bash(host) else { return cmd(line, host) };
    #[cfg(not(windows))]
    let posix = shell.filter(|shell| *shell == "bash").and_then(|bash| find(bash, host)).unwrap_or("/bin/sh".into());
    let mut command = Command::new(posix);
    command.args(["-c", &protect(line)]);
    command
}

/// What to start for `name`. Windows itself would look only for an `.exe`, and so miss `npx.cmd`.
pub(crate) fn program(name: &str, host: &Host) -> PathBuf {
    cfg!(windows).then(|| find(name, host)).flatten().unwrap_or_else(|| name.into())
}

fn find(name: &str, host: &Host) -> Option<PathBuf> {
    let mut endings = Vec::new();
    if !cfg!(windows) || Path::new(name).extension().is_some() {
        endings.push("");
    }
    if cfg!(windows) {
        endings.extend(host.var("PATHEXT").unwrap_or(".COM;.EXE;.BAT;.CMD").split(';').filter(|end| !end.is_empty()));
    }
    let folders = if name.contains(std::path::is_separator) { std::slice::from_ref(&host.cwd) } else { &host.path };
    let mut candidates =
        folders.iter().flat_map(|folder| endings.iter().map(|end| folder.join(format!("{name}{end}"))));
    candidates.find(|file| file.is_file())
}

/// Found through git, since the `bash` on PATH is often the door to WSL.
#[cfg(windows)]
fn git_bash(host: &Host) -> Option<PathBuf> {
    let git = find("git", host);
    let beside_git = git.iter().flat_map(|git| git.ancestors().skip(2).take(2)).map(Path::to_owned);
    let usual = host.var("ProgramFiles").map(|folder| Path::new(folder).join("Git"));
    let found = beside_git.chain(usual).map(|root| root.join("bin").join("bash.exe"));
    host.var("CLAUDE_CODE_GIT_BASH_PATH").map(PathBuf::from).into_iter().chain(found).find(|bash| bash.is_file())
}

/// Delayed expansion comes after parsing, so a path never becomes code.
#[cfg(windows)]
fn cmd(line: &str, host: &Host) -> Command {
    use std::os::windows::process::CommandExt;

    let mut command = Command::new(host.var("ComSpec").unwrap_or("cmd.exe"));
    command.raw_arg(format!("/d /v:on /s /c \"{}\"", respell(line, |name| format!("!{name}!"))));
    command
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn words(line: &str) -> Option<String> {
        let words = plain_words(line, &|name| (name == "PLUGIN_ROOT").then_some("/a b".as_ref()))?;
        Some(words.join("|".as_ref()).into_string().unwrap())
    }

    #[test]
    fn a_plain_line_needs_no_shell() {
        for (line, expected) in [
            (r#""${PLUGIN_ROOT}/h.sh""#, "/a b/h.sh"),
            (r#" python3  $PLUGIN_ROOT/h.py --mode=a "b c" "" "#, "python3|/a b/h.py|--mode=a|b c|"),
            (r#"sh "$PLUGIN_ROOT"/h.sh"#, "sh|/a b/h.sh"),
        ] {
            assert_eq!(words(line).as_deref(), Some(expected));
        }
    }

    #[test]
    fn anything_else_is_for_the_shell() {
        let lines = [
            "",
            "echo a",
            "A=/b sh h",
            "sh h; true",
            "sh h >f",
            "sh *",
            "sh ~",
            "sh 'h'",
            "sh \"h",
            "sh h #x",
            "sh h\nsh i",
            "sh $HOME",
            "sh $PLUGIN_ROOTS",
            "sh ${PLUGIN_ROOT:-x}",
            "sh ${PLUGIN_ROOT%b}",
            "sh $(h)",
            "sh a\\ b",
            "sh é",
            r#"sh -c "${PLUGIN_ROOT}/h""#,
        ];
        for line in lines {
            assert_eq!(words(line), None, "{line}");
        }
    }
}
