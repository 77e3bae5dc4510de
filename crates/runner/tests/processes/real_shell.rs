//! An `if` rule against what real shells do with seeded random lines.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Command, Stdio},
};

use fastrand::Rng;
use serde_json::json;
use tackroom_runner::rule::{Folders, Match, Rule, ToolCall};

cases![
    a_rule_never_skips_a_command_that_a_real_shell_runs,
    a_rule_skips_a_line_that_only_mentions_the_command,
    no_line_crashes_the_parser,
];

/// Ways to write the command `zap go x`. The program `zap` only logs its arguments.
#[rustfmt::skip]
const SPELLINGS: &[&str] = &[
    "zap go x", "zap  go\tx", "'zap' go x", "z\"a\"p 'go' x", "\\zap g\\o x", "za\\\np go x", "zap \\\n go x",
    "./bin/zap go x", "bin/za? go x", "bin/z[a]p go x", "$P go x", "\"$P\" go x", "z${NONE}ap go x", "zap $G x",
    "${NONE:-zap} go x", "$(echo zap) go x", "`echo zap` go x", "$NONE zap go x", "{zap,go,x}", "$'z\\x61p' go x",
    "zap >log go x", "zap 2>log go x", "zap go x", "echo x | xargs zap go", "echo go x | xargs zap",
    "echo go | xargs -I {} zap {} x", "find bin -name zap -exec zap go x ';'", "env -S 'zap go x'",
];

/// What may stand before a program.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "A=1 ", "A='b c' B=\"$HOME\" ", "A+=1 ", ">log ", "2>log ", "> log ", "</dev/null ", "2>&1 ", "&>log ", ">|log ",
    "<<<word ", "! ", "time ", "env ", "env -u A B=1 ", "command ", "exec ", "nice -n 1 ", "nohup ",
    "timeout -s KILL 9 ", "/usr/bin/env ", "eval ",
];

/// Code around other code, which goes in at `@`. At `%` it goes in as one quoted word.
#[rustfmt::skip]
const FRAMES: &[&str] = &[
    "true; @", "true && @", "false || @", "true | @", "true & @", "true\n@", "@\n# it's gone", "# don't\n@\n# it's",
    "echo a#b; @", "echo ' # '; @", "echo \"it's\"; @; echo \"it's\"", "echo \\'; @; echo \\'", "echo é; @", "( @\n)",
    "(@)", "!(@)", "{ @\n}", "if true; then @\nfi", "if @\nthen :; fi", "if false; then :; else @\nfi",
    "for i in 1; do @\ndone", "for i do :; done; @", "while @\ndo break; done", "case a in a) @\n;; esac",
    "case a in (a|b) @\n;; esac", "f() { @\n}; f", "function g { @\n}; g", "echo $(@\n)", "echo $(@)", "echo \"$(@)\"",
    "echo \"$( @\n)\"", "echo \"$(# )\n@\n)\"", "echo \"$(# it's\n@\n# it's\n)\"", "echo `@`", "echo \"`@`\"", "A=$(@\n)",
    "echo ${NONE:-$(@\n)}", "echo \"${NONE:-`@`}\"", "echo $((1 + 0$(@\n)))", "echo $((@) )", "echo $((1 << 2)); @",
    "((1 << 2))\n@", "cat <(@\n)", ": >\"$(@\n)log\"", "cat <<E\nit's\nE\n@", "cat <<'E'; @\nit's\nE",
    "cat <<-E\n\tit's\n\tE\n@", "cat <<E\n$(@\n)\nE", "cat <<E <<F\na\nE\nb\nF\n@", "sh <<'END'\n@\nEND",
    "echo \"$(cat <<'E'\nit's (a\nE\n)\"; @", "echo \"$(cat <<'E'\n)\nE\n@\n)\"", "[[ a < b ]] && @", "[ -n a ] && @",
    "echo $'\\'; @ #'", "echo ${#A}; @", "echo $#; @", "sh -c %", "bash -ec %", "env sh -c % name", "eval %",
    "trap % EXIT", "echo % | sh", "echo % | . /dev/stdin", "C=%; eval \"$C\"",
];

const PATTERNS: &[&str] = &["Bash(zap *)", "Bash(zap:*)", "Bash(zap go *)", "Bash(zap go x)", "Bash(zap * x)"];

fn selects(rule: &str, line: &str) -> Match {
    let folder = Path::new("/");
    let folders = Folders { cwd: folder, project: folder, home: folder };
    Rule::parse(rule).selects(&ToolCall { names: &["Bash".to_owned()], input: &json!({ "command": line }), folders })
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn random_line(rng: &mut Rng) -> String {
    // Half of the lines have the plain spelling, so that no doubt about the word hides a fault in the frames.
    let mut line = if rng.bool() { SPELLINGS[0] } else { pick(rng, SPELLINGS) }.to_owned();
    for _ in 0..rng.usize(0..3) {
        line.insert_str(0, pick(rng, PREFIXES));
    }
    for _ in 0..rng.usize(0..4) {
        let frame = pick(rng, FRAMES);
        if frame.contains('%') {
            line = frame.replace('%', &format!("'{}'", line.replace('\'', r"'\''")));
        } else {
            line = frame.replace('@', &line);
        }
    }
    line
}

/// Whether `shell` runs `zap go x` for `line`.
fn runs_it(shell: &Path, line: &str, folder: &Path) -> bool {
    let calls = folder.join("calls");
    fs::write(&calls, "").unwrap();

    let mut command = Command::new(shell);
    command.args(["-c", line]).current_dir(folder).stdin(Stdio::null()).env_clear();
    command.env("PATH", format!("{}/bin:/usr/bin:/bin", folder.display()));
    command.env("HOME", folder).env("CALLS", &calls).env("P", "zap").env("G", "go");
    command.output().unwrap();
    fs::read_to_string(calls).unwrap().lines().any(|call| call == "go x")
}

/// `TACKROOM_SEEDS` asks for more lines.
fn a_rule_never_skips_a_command_that_a_real_shell_runs() {
    let scratch = tempfile::tempdir().unwrap();
    let zap = scratch.path().join("bin/zap");
    fs::create_dir(scratch.path().join("bin")).unwrap();
    fs::write(&zap, "#!/bin/sh\necho \"$*\" >>\"$CALLS\"\n").unwrap();
    fs::set_permissions(&zap, fs::Permissions::from_mode(0o755)).unwrap();
    let shells = ["sh", "bash"].map(|name| which::which(name).unwrap());

    let seeds = std::env::var("TACKROOM_SEEDS").map_or(1000, |seeds| seeds.parse().unwrap());
    let mut ran = 0;
    let mut skipped = Vec::new();
    for seed in 0..seeds {
        let line = random_line(&mut Rng::with_seed(seed));
        if !shells.iter().any(|shell| runs_it(shell, &line, scratch.path())) {
            continue;
        }
        ran += 1;
        if let Some(rule) = PATTERNS.iter().find(|rule| selects(rule, &line) == Match::No) {
            skipped.push(format!("seed {seed}: {rule} skips {line:?}"));
        }
    }
    assert!(skipped.is_empty(), "{} of {ran}:\n{}", skipped.len(), skipped.join("\n"));
    assert!(ran > seeds / 2, "only {ran} of {seeds} lines ran the command");
}

fn a_rule_skips_a_line_that_only_mentions_the_command() {
    for line in [
        "echo zap go x",
        "zapper go x",
        "echo 'a; zap go x' \"b && zap go x\"",
        "ls # it's; zap go x",
        "ls *.rs $HOME >zap 2>&1 | wc -l",
        "[ -f zap ] && echo \"$(date)\" $((1 + 2))",
        "git commit -m \"$(cat <<'EOF'\nDon't zap (yet)\nzap go x\nEOF\n)\"",
        "cat >file <<EOF\nzap go x\nEOF",
        "find . -name zap -exec ls {} +",
        "sh build.sh zap",
        "bash -c 'echo zap'",
    ] {
        assert_eq!(selects("Bash(zap *)", line), Match::No, "{line}");
    }
    assert_eq!(selects("Bash(git push *)", "git log $RANGE"), Match::No);
    assert_eq!(selects("Bash(git push *)", "git $VERB"), Match::Maybe);
    assert_eq!(selects("Bash(git push *)", "cd a && /usr/bin/git push $REMOTE"), Match::Yes);
}

fn no_line_crashes_the_parser() {
    #[rustfmt::skip]
    const BITS: &[&str] = &[
        "$(", "${", "$((", ")", "}", "(", "{", "[", "]", "`", "'", "\"", "\\", "$", "<<", "<<-", "E", "\n", " ", "é", "#",
        "~", "+", "-", ":", ";", "&", "99999999999999999999", "sh -c ", "${CLAUDE_PLUGIN_ROOT}",
    ];
    for seed in 0..5000 {
        let mut rng = Rng::with_seed(seed);
        let line: String = (0..rng.usize(1..14)).map(|_| pick(&mut rng, BITS)).collect();
        let read = std::panic::catch_unwind(|| {
            selects("Bash(zap *)", &line);
            tackroom_runner::shell::quote_references(&line);
        });
        assert!(read.is_ok(), "seed {seed}: {line:?}");
    }
    for opener in ["$(", "${A:-", "\"$(echo ')' ", "$((("] {
        assert_eq!(selects("Bash(zap *)", &opener.repeat(50_000)), Match::Maybe);
    }
}
