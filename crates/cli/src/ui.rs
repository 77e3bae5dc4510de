//! The one door for output: results go to stdout and the rest to stderr. Nothing prompts without a terminal.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

use serde::Serialize;
use tackroom::{__private::printable, Progress, Report, Review, Tackroom};

/// Work that is done sooner shows no progress.
const QUIET_TIME: Duration = Duration::from_secs(1);

/// Writes a result. A reader that has gone away is no failure, and must not change the exit status.
pub fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().lock().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
        _ => Ok(()),
    }
}

pub fn say(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

pub fn show(result: &(impl Display + Serialize), json: bool) -> anyhow::Result<()> {
    let has_colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    print(&match (json, has_colour) {
        (true, _) => serde_json::to_string_pretty(result)? + "\n",
        (false, true) => format!("{result:#}"),
        (false, false) => result.to_string(),
    })
}

/// Shows a report, and says whether all in it succeeded.
pub fn report(report: &Report, json: bool) -> anyhow::Result<bool> {
    show(report, json).map(|()| !report.has_failures())
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub fn ask(question: &str) -> Option<String> {
    let mut answer = String::new();
    can_ask().then(|| write!(io::stderr(), "{question} ").and_then(|()| io::stdin().read_line(&mut answer)).ok())??;
    Some(answer.trim().to_owned())
}

pub fn attach(tackroom: Tackroom) -> Tackroom {
    let start = Instant::now();
    tackroom.git_prompts(can_ask()).on_progress(move |progress| match progress {
        Progress::Waiting => say("Waiting for another run of tackroom to finish..."),
        Progress::Fetching { done, total } if total > 1 && io::stderr().is_terminal() => {
            let line = if done == total { String::new() } else { format!("Fetched {done} of {total} repositories") };
            let _ = write!(io::stderr(), "\r{line:40}\r");
        }
        Progress::Writing { done, total }
            if start.elapsed() > QUIET_TIME && (done % 100 == 0 || done + 1 == total) && io::stderr().is_terminal() =>
        {
            let line = if done + 1 == total { String::new() } else { format!("Writing file {done} of {total}") };
            let _ = write!(io::stderr(), "\r{line:40}\r");
        }
        _ => {}
    })
}

/// Shows what a plugin from git would run, and unless the answer is given already, asks.
pub fn agrees(review: &Review, is_agreed: bool) -> bool {
    show_review(review);
    is_agreed || confirms("Install it?")
}

/// The same with one question for all the plugins of a run.
pub fn agrees_to_all(reviews: &[Review], is_agreed: bool) -> bool {
    if let [review] = reviews {
        return agrees(review, is_agreed);
    }
    reviews.iter().for_each(show_review);
    is_agreed || confirms(&format!("Install all {}?", reviews.len()))
}

fn confirms(question: &str) -> bool {
    ask(&format!("{question} [y/N]")).is_some_and(|answer| matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}

fn show_review(review: &Review) {
    let lines = |items: &[String]| items.iter().map(|item| format!("\n  {item}")).collect::<String>();
    let what = if review.programs.is_empty() {
        "runs no program.".to_owned()
    } else {
        format!("will run:{}", lines(&review.programs))
    };
    say(&format!("{} from {} {what}", review.name, review.source));
    if !review.invisible.is_empty() {
        say(&format!("Its text for the model has invisible characters:{}", lines(&review.invisible)));
    }
}
