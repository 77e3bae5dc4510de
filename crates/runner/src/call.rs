//! The runner's command line: `tackroom-runner <format> <action> <plugin> … <user|project>`.

use std::{
    ffi::OsString,
    io::{self, Write},
    path::Path,
};

use tackroom_core::{Host, protocol::Reply};

use crate::{
    FORMAT, VERB,
    hook::{Call, no_opinion, read_payload, reply},
    launch,
};

/// Whether `args`, without the program's name, are a call to the runner.
pub fn is_call(args: &[OsString]) -> bool {
    args.first().is_some_and(|first| first == VERB)
}

/// Serves a call on this process's standard streams, and returns the exit status. `exe` is this program's file.
///
/// On Unix, a server or a status line replaces this process.
pub fn run(args: &[OsString], host: &Host, exe: &Path) -> u8 {
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let word = |index: usize| words.get(index).map_or("", |word| word);
    let (format, action, plugin) = (word(1), word(2), word(3));
    let call = Call { plugin, harness: word(4), scope: word(words.len().saturating_sub(1)), host, exe };
    let understood = match (action, words.len()) {
        _ if format != FORMAT.to_string() => {
            Err(format!("this runner knows no format {format:?}; upgrade its program"))
        }
        ("hook" | "background", 7) | ("serve", 6) | ("line", 5) => Ok(()),
        _ => Err(format!("this runner does not know the call `{}`; install the plugin again", words.join(" "))),
    };
    let launched = |result: Result<u8, String>| match result {
        Ok(code) => status(code, String::new()),
        Err(why) => status(1, format!("{plugin}: {why}\n")),
    };
    let reply = match action {
        "serve" => launched(understood.and_then(|()| launch::serve(&call, word(4)))),
        "line" => launched(understood.and_then(|()| launch::status_line(&call))),
        "background" if understood.is_ok() => {
            let ran = read_payload(&mut io::stdin()).ok().and_then(|payload| call.run_in_background(word(5), &payload));
            status(u8::from(ran.is_none()), String::new())
        }
        "hook" => hook(&call, word(5), understood),
        _ => status(0, format!("{VERB}: {}\n", understood.err().unwrap_or_default())),
    };
    // A harness that has stopped listening cannot be told so.
    io::stdout().write_all(reply.stdout.as_bytes()).and_then(|()| io::stdout().flush()).ok();
    io::stderr().write_all(reply.stderr.as_bytes()).ok();
    reply.code
}

fn hook(call: &Call<'_>, event: &str, understood: Result<(), String>) -> Reply {
    // Read first in any case, so that the harness never writes into a closed pipe.
    let payload = read_payload(&mut io::stdin());
    let notice = |why: &str| format!("{}: its {event} hooks did not run: {why}", call.plugin);
    let protocol = tackroom_core::backend(call.harness).and_then(|harness| harness.info().protocol);
    let Some((protocol, event)) = protocol.and_then(|protocol| Some((protocol, protocol.event(event)?))) else {
        let why = format!("this runner knows no such event of {:?}; upgrade its program", call.harness);
        return status(0, notice(&understood.err().unwrap_or(why)) + "\n");
    };
    let answer = understood.and_then(|()| call.answer(protocol, event, payload.as_ref()?));
    reply(protocol, &answer.unwrap_or_else(|why| no_opinion(event, payload.unwrap_or_default(), Some(notice(&why)))))
}

fn status(code: u8, stderr: String) -> Reply {
    let mut reply = Reply::default();
    (reply.code, reply.stderr) = (code, stderr);
    reply
}
