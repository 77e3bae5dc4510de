//! Servers and status lines.

use tackroom_core::{
    plugin::{Part, Process, Server, Template, Transport},
    protocol::Shell,
};
use tackroom_runner::quote;

use crate::machine::{Machine, Ran, plugin, text};

cases![
    a_server_takes_over_the_process,
    a_harnesss_own_placeholder_counts_as_unset,
    a_server_that_cannot_start_says_why,
    a_status_line_gets_the_variables_and_the_input,
    a_quoted_word_comes_back_whole,
];

fn var(name: &str, default: Option<&str>) -> Template {
    Template(vec![Part::Var { name: name.to_owned(), default: default.map(str::to_owned) }])
}

fn serving(process: Process) -> Machine {
    let mut plugin = plugin(&[]);
    let transport = Transport::Stdio(process);
    plugin.servers.push(Server { name: "my db".to_owned(), transport, extras: Default::default() });
    Machine::new(&plugin, false)
}

fn serve(machine: &Machine, server: &str) -> Ran {
    let words = std::iter::once(machine.program.clone()).chain(machine.invocation().server_args(server));
    let line = words.map(|word| quote(&word, Shell::Posix)).collect::<Vec<_>>().join(" ");
    machine.sh(&format!("export FIRST=$$; exec {line}"), b"request\n")
}

fn a_server_takes_over_the_process() {
    let mut machine = serving(Process {
        command: Template::text("sh"),
        args: vec![Template(vec![Part::Root, Part::Text("/s.sh".to_owned())]), Template(vec![Part::Project])],
        env: [("LABEL".to_owned(), var("TOKEN", None))].into(),
        cwd: Some(Template(vec![Part::Data])),
    });
    machine.script("s.sh", r#"[ $$ = $FIRST ] && printf '%s\n' "$1" "$LABEL" "$PLUGIN_ROOT" "$(pwd)"; cat; exit 7"#);
    machine.vars.push(("TOKEN", " ${HOME} ".to_owned()));
    let ran = serve(&machine, "my db");
    let [work, root, data] =
        [machine.work.clone(), machine.root(), machine.folder.data("demo")].map(|path| text(&path));
    assert_eq!((ran.code, ran.stdout), (7, format!("{work}\n ${{HOME}} \n{root}\n{data}\nrequest\n")));
}

fn a_harnesss_own_placeholder_counts_as_unset() {
    for (value, expected) in [
        (Some("real"), "real|real|real"),
        (Some("$OTHER"), "$OTHER|$OTHER|$OTHER"),
        (Some(""), "d||"),
        (None, "d|${T}|none"),
        (Some("${T}"), "d|${T}|none"),
        (Some("${T:-}"), "d|${T}|none"),
        (Some("${env:T}"), "d|${T}|none"),
        (Some("{env:T}"), "d|${T}|none"),
        (Some("$T"), "d|${T}|none"),
    ] {
        let script = Template::text(r#"printf '%s|%s|%s' "$0" "$1" "${T-none}""#);
        let args = vec![Template::text("-c"), script, var("T", Some("d")), var("T", None)];
        let mut machine = serving(Process { command: Template::text("sh"), args, ..Process::default() });
        machine.vars.extend(value.map(|value| ("T", value.to_owned())));
        assert_eq!(serve(&machine, "my db").stdout, expected, "{value:?}");
    }
}

fn a_server_that_cannot_start_says_why() {
    let mut machine = serving(Process { command: var("SECRET", None), ..Process::default() });
    machine.vars.push(("SECRET", "canary".to_owned()));
    for (server, words) in [("my db", "demo: the server my db could not start"), ("other", "no stdio server named")] {
        let ran = serve(&machine, server);
        assert!(ran.code == 1 && ran.stderr.contains(words) && !ran.stderr.contains("canary"), "{ran:?}");
    }
}

fn a_status_line_gets_the_variables_and_the_input() {
    let mut plugin = plugin(&[]);
    plugin.status_line = Some("sh ${CLAUDE_PLUGIN_ROOT}/line.sh".to_owned());
    for project in [false, true] {
        let machine = Machine::new(&plugin, project);
        machine.script("line.sh", r#"cat; printf %s "$CLAUDE_PLUGIN_DATA""#);
        let ran = machine.sh(&machine.invocation().status_line(), b"any input, ");
        assert_eq!((ran.code, ran.stdout), (0, format!("any input, {}", text(&machine.folder.data("demo")))));
    }
}

fn a_quoted_word_comes_back_whole() {
    let machine = Machine::with(&[]);
    for word in ["", "a b'c$d", "${HOME}$", "$$1", "\\\"`x`\n*", "~", "a=b", "#é"] {
        assert_eq!(machine.sh(&format!("printf %s. {}", quote(word, Shell::Posix)), b"").stdout, format!("{word}."));
    }
}
