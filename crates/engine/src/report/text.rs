//! A report as text: a table of harness by surface, then only what needs attention.

use std::borrow::Cow;
use std::fmt::{self, Write};

use tackroom_core::{Secret, Surface};

use super::types::{
    ChangeAction, HarnessReport, ImportReport, Notice, Outcome, PieceReport, PluginReport, Report, State, Verb,
};

/// How many names a line lists before it counts the rest.
const MAX_NAMES: usize = 6;

pub(super) const BOLD: &str = "1";
pub(super) const RED: &str = "31";
pub(super) const GREEN: &str = "32";
pub(super) const YELLOW: &str = "33";
const DIM: &str = "2";

/// `text` with terminal escapes and other control characters spelled out. Plugins and configs are anybody's text.
pub fn printable(text: &str) -> String {
    let is_harmless = |letter: char| {
        matches!(letter, '\n' | '\t')
            || !(letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'))
    };
    let mut out = String::with_capacity(text.len());
    text.replace("\r\n", "\n")
        .chars()
        .for_each(|letter| if is_harmless(letter) { out.push(letter) } else { out.extend(letter.escape_unicode()) });
    out
}

pub(super) struct Printer<'a, 'f>(pub &'a mut fmt::Formatter<'f>);

impl Printer<'_, '_> {
    pub fn paint(&mut self, style: &str, text: &str) -> fmt::Result {
        let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n'));
        let text = if is_plain { Cow::Borrowed(text) } else { Cow::Owned(printable(text)) };
        if self.0.alternate() && !style.is_empty() {
            write!(self.0, "\x1b[{style}m{text}\x1b[0m")
        } else {
            self.0.write_str(&text)
        }
    }

    pub fn line(&mut self, style: &str, text: &str) -> fmt::Result {
        self.paint(style, text)?;
        self.0.write_char('\n')
    }

    /// `label`, then a message, then its remedy under it.
    pub fn finding(&mut self, style: &str, label: &str, message: &str, fix: Option<&str>) -> fmt::Result {
        self.paint(style, &format!("  {label:<12}"))?;
        let indent = format!("\n{:14}", "");
        self.line("", &message.replace('\n', &indent))?;
        fix.map_or(Ok(()), |fix| self.line(DIM, &format!("{:14}fix: {}", "", fix.replace('\n', &indent))))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = Printer(f);
        if self.verb == Verb::Heal {
            return self.plugins.iter().try_for_each(|plugin| out.healed(plugin, self.dry_run));
        }
        if self.plugins.is_empty() && self.import.is_none() {
            return out.line("", "No plugin is installed at this scope.");
        }
        for (index, plugin) in self.plugins.iter().enumerate() {
            out.paint("", if index > 0 { "\n" } else { "" })?;
            out.plugin(plugin, self)?;
            out.errors(&plugin.source_errors)?;
        }
        if let Some(import) = &self.import {
            out.import(import, self.plugins.is_empty())?;
        }
        if self.dry_run {
            out.line(BOLD, "\nThis was a dry run: nothing was written.")
        } else if self.needs_restart() && self.verb != Verb::Uninstall {
            out.line(DIM, "\nAgents that are running see the change when they next start.")
        } else {
            Ok(())
        }
    }
}

fn style_of(state: State) -> &'static str {
    match state {
        State::Active => GREEN,
        State::Unsupported => DIM,
        State::Missing | State::Conflict => RED,
        _ => YELLOW,
    }
}

fn list(names: &[String]) -> String {
    match names.split_at_checked(MAX_NAMES).filter(|(_, rest)| rest.len() > 1) {
        Some((first, rest)) => format!("{} and {} more", first.join(", "), rest.len()),
        None => names.join(", "),
    }
}

/// Things to say, each once, with the pieces and harnesses that it is true of.
#[derive(Default)]
struct Findings<'a>(Vec<Finding<'a>>);

/// What a finding is about, least urgent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Note,
    State(State),
    LostRestriction,
}

impl Topic {
    fn style_and_label(self) -> (&'static str, &'static str) {
        match self {
            Self::Note => (DIM, "note"),
            Self::State(state) => (style_of(state), state.as_str()),
            Self::LostRestriction => (YELLOW, "unguarded"),
        }
    }
}

struct Finding<'a> {
    topic: Topic,
    text: &'a str,
    fix: Option<&'a str>,
    pieces: Vec<String>,
    harnesses: Vec<String>,
}

impl<'a> Findings<'a> {
    fn of(harness: &'a HarnessReport) -> Self {
        let mut found = Self::default();
        for piece in &harness.pieces {
            let label = label_of(piece);
            if piece.state != State::Active && piece.detail != harness.reason {
                found.add(
                    Topic::State(piece.state),
                    piece.detail.as_deref().unwrap_or_default(),
                    piece.fix.as_deref(),
                    Some(&label),
                );
            }
            for note in &piece.notes {
                let topic = if piece.lost_restrictions.contains(note) { Topic::LostRestriction } else { Topic::Note };
                found.add(topic, note, None, Some(&label));
            }
        }
        harness.notes.iter().for_each(|note| found.add(Topic::Note, note, None, None));
        found
    }

    fn add(&mut self, topic: Topic, text: &'a str, fix: Option<&'a str>, piece: Option<&str>) {
        match self.0.iter_mut().find(|it| (it.topic, it.text, it.fix) == (topic, text, fix)) {
            Some(finding) => finding.pieces.extend(piece.map(str::to_owned)),
            None => self.0.push(Finding {
                topic,
                text,
                fix,
                pieces: piece.into_iter().map(str::to_owned).collect(),
                harnesses: Vec::new(),
            }),
        }
    }

    fn absorb(&mut self, id: &str, other: Self) {
        for finding in other.0 {
            let is_same = |it: &Finding<'_>| {
                (it.topic, it.text, it.fix, &it.pieces) == (finding.topic, finding.text, finding.fix, &finding.pieces)
            };
            let index = self.0.iter().position(is_same).unwrap_or_else(|| {
                self.0.push(finding);
                self.0.len() - 1
            });
            self.0[index].harnesses.push(id.to_owned());
        }
    }
}

fn label_of(piece: &PieceReport) -> String {
    match piece.surface {
        Surface::Mcp => format!("server {}", piece.name),
        Surface::Instructions => "instructions".to_owned(),
        Surface::StatusLine => "status line".to_owned(),
        surface => format!("{} {}", surface.as_str().trim_end_matches('s'), piece.name),
    }
}

/// A cell of the table: how many pieces work, and the worst state of those that do not.
fn cell(harness: &HarnessReport, surface: Surface) -> (String, &'static str) {
    let states: Vec<_> =
        harness.pieces.iter().filter(|piece| piece.surface == surface).map(|piece| piece.state).collect();
    let active = states.iter().filter(|state| **state == State::Active).count();
    match states.iter().max() {
        None => match harness.removed.iter().filter(|gone| gone.surface == surface).count() {
            0 => (String::new(), ""),
            count => (format!("{count} removed"), ""),
        },
        Some(State::Active) => (format!("{active} ok"), GREEN),
        Some(State::Unsupported) if active == 0 => ("-".to_owned(), DIM),
        Some(State::Unsupported) => (format!("{active} of {} ok", states.len()), YELLOW),
        Some(worst) => {
            (format!("{} {}", states.iter().filter(|state| *state == worst).count(), worst.as_str()), style_of(*worst))
        }
    }
}

impl Printer<'_, '_> {
    fn notice(&mut self, style: &str, label: &str, notice: &Notice) -> fmt::Result {
        self.finding(style, label, &notice.message, notice.fix.as_deref())
    }

    fn plugin(&mut self, plugin: &PluginReport, report: &Report) -> fmt::Result {
        let versions: Vec<_> = plugin.previous_version.iter().chain(&plugin.version).map(String::as_str).collect();
        self.paint(BOLD, format!("{} {}", plugin.name, versions.join(" -> ")).trim_end())?;
        let commit =
            plugin.commit.as_ref().map(|commit| format!(", commit {}", commit.chars().take(10).collect::<String>()));
        let scope = format!(" ({} scope{})", plugin.scope, commit.unwrap_or_default());
        self.line(DIM, if report.verb == Verb::Check { " (what each harness would get)" } else { &scope })?;
        if let Some(error) = &plugin.error {
            return self.notice(RED, "failed", error);
        }
        if let Some(found) = &plugin.differences {
            for (label, pieces) in [("added", &found.added), ("changed", &found.changed), ("removed", &found.removed)] {
                if !pieces.is_empty() {
                    self.line("", &format!("  {label}: {}", list(pieces)))?;
                }
            }
        }
        let shown: Vec<_> = plugin.harnesses.iter().filter(|harness| harness.outcome != Outcome::Skipped).collect();
        self.table(&shown, report.verb)?;
        self.skipped(plugin, shown.is_empty() && report.verb == Verb::Install)?;
        self.attention(plugin, &shown)?;
        for change in plugin.changes.iter().filter(|change| change.diff.is_some()) {
            let side = |is_absent| if is_absent { "/dev/null".to_owned() } else { change.path.display().to_string() };
            self.line(
                BOLD,
                &format!(
                    "\n--- {}\n+++ {}",
                    side(change.action == ChangeAction::Create),
                    side(change.action == ChangeAction::Remove)
                ),
            )?;
            for line in change.diff.iter().flat_map(|diff| diff.lines()) {
                self.line(
                    [("+", GREEN), ("-", RED)]
                        .iter()
                        .find(|(sign, _)| line.starts_with(sign))
                        .map_or(DIM, |(_, style)| style),
                    line,
                )?;
            }
        }
        Ok(())
    }

    fn table(&mut self, harnesses: &[&HarnessReport], verb: Verb) -> fmt::Result {
        if harnesses.is_empty() {
            return Ok(());
        }
        let is_used = |surface: &&Surface| harnesses.iter().any(|harness| !cell(harness, **surface).0.is_empty());
        let surfaces: Vec<_> = Surface::ALL.iter().filter(is_used).copied().collect();
        let mut rows = vec![
            ["harness"]
                .into_iter()
                .chain(surfaces.iter().map(|surface| surface.as_str()))
                .map(|title| (title.to_owned(), DIM))
                .collect(),
        ];
        for harness in harnesses {
            let mut row: Vec<_> = [(harness.id.clone(), "")]
                .into_iter()
                .chain(surfaces.iter().map(|surface| cell(harness, *surface)))
                .collect();
            row.extend(match harness.outcome {
                Outcome::Failed => Some(("failed".to_owned(), RED)),
                Outcome::Unchanged if !matches!(verb, Verb::Status | Verb::Check) => {
                    Some(("unchanged".to_owned(), DIM))
                }
                _ => None,
            });
            rows.push(row);
        }
        let width = |column: usize| {
            rows.iter()
                .filter_map(|row: &Vec<(String, &str)>| row.get(column))
                .map(|(text, _)| text.len())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<_> = (0..surfaces.len() + 2).map(width).collect();
        self.line("", "")?;
        for row in &rows {
            let mut gap = 2;
            for (column, (text, style)) in row.iter().enumerate() {
                if !text.is_empty() {
                    self.paint("", &" ".repeat(std::mem::take(&mut gap)))?;
                    self.paint(style, text)?;
                }
                gap += widths[column] - text.len() + 2;
            }
            self.line("", "")?;
        }
        Ok(())
    }

    fn skipped(&mut self, plugin: &PluginReport, has_found_none: bool) -> fmt::Result {
        let absent: Vec<_> = plugin.harnesses.iter().filter(|harness| !harness.looked_for.is_empty()).collect();
        if has_found_none && !absent.is_empty() {
            self.line(YELLOW, "\nNo harness was found, so nothing was installed. These were looked for:")?;
            absent.iter().try_for_each(|harness| {
                self.line("", &format!("  {:<18} {}", harness.id, harness.looked_for.join(", ")))
            })?;
            self.line(DIM, "Name one with `--harness ID --include-absent` to install for it all the same.")?;
        }
        let mut skipped = plugin
            .harnesses
            .iter()
            .filter(|harness| harness.outcome == Outcome::Skipped && harness.fix.is_some())
            .peekable();
        self.paint("", if skipped.peek().is_some() { "\n" } else { "" })?;
        skipped.try_for_each(|it| {
            self.finding(
                DIM,
                "skipped",
                &format!("{}: {}", it.id, it.reason.as_deref().unwrap_or_default()),
                it.fix.as_deref(),
            )
        })
    }

    fn attention(&mut self, plugin: &PluginReport, harnesses: &[&HarnessReport]) -> fmt::Result {
        let mut findings = Findings::default();
        harnesses.iter().for_each(|harness| findings.absorb(&harness.id, Findings::of(harness)));
        findings.0.sort_by_key(|finding| std::cmp::Reverse(finding.topic));
        let failed: Vec<_> = harnesses.iter().filter(|harness| harness.outcome == Outcome::Failed).collect();
        if findings.0.len() + failed.len() + plugin.problems.len() + plugin.warnings.len() > 0 {
            self.line("", "")?;
        }
        for harness in failed {
            self.finding(
                RED,
                "failed",
                &format!("{}: {}", harness.id, harness.reason.as_deref().unwrap_or_default()),
                harness.fix.as_deref(),
            )?;
        }
        for problem in &plugin.problems {
            let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
            let (style, label) = if problem.fault { (RED, "fault") } else { (YELLOW, "warning") };
            self.finding(style, label, &format!("{}{line}: {}", problem.file, problem.message), Some(&problem.fix))?;
        }
        plugin.warnings.iter().try_for_each(|warning| self.notice(YELLOW, "warning", warning))?;
        for Finding { topic, text, fix, pieces, harnesses } in &findings.0 {
            let subject =
                if pieces.is_empty() { list(harnesses) } else { format!("{} in {}", list(pieces), list(harnesses)) };
            let (style, label) = topic.style_and_label();
            self.finding(style, label, &format!("{subject}: {text}"), *fix)?;
        }
        Ok(())
    }

    /// A heal runs in a hook, so it says nothing when all is well and one line when it has helped.
    fn healed(&mut self, plugin: &PluginReport, is_dry_run: bool) -> fmt::Result {
        let with = |outcome| plugin.harnesses.iter().filter(move |harness| harness.outcome == outcome);
        let changed: Vec<_> = with(Outcome::Changed).map(|harness| harness.id.clone()).collect();
        if !changed.is_empty() {
            let (verb, restart) = if is_dry_run {
                ("would be brought", "")
            } else {
                ("was brought", if plugin.restart { " Restart a running agent to load it." } else { "" })
            };
            self.line("", &format!("{} {verb} up to date in {}.{restart}", plugin.name, changed.join(", ")))?;
        }
        for harness in with(Outcome::Failed) {
            let message =
                format!("{} in {}: {}", plugin.name, harness.id, harness.reason.as_deref().unwrap_or_default());
            self.finding(RED, "failed", &message, harness.fix.as_deref())?;
        }
        plugin.error.iter().try_for_each(|error| self.notice(RED, "failed", error))
    }
}

impl Printer<'_, '_> {
    fn errors(&mut self, errors: &[Notice]) -> fmt::Result {
        errors.iter().try_for_each(|error| self.finding(RED, "error", &error.message, error.fix.as_deref()))
    }

    fn import(&mut self, import: &ImportReport, is_alone: bool) -> fmt::Result {
        let from = import.from;
        match &import.folder {
            Some(folder) => {
                self.line(BOLD, &format!("The set-up of {from}, as a plugin in {}", folder.display()))?;
                self.finding(GREEN, "pieces", &import.pieces.join(", "), None)?;
            }
            None if is_alone => self.line(BOLD, &format!("Nothing was imported from {from} at this scope"))?,
            None => self.line(BOLD, &format!("\nImported from {from}"))?,
        }
        self.errors(&import.errors)?;

        for secret in &import.secrets {
            let Secret { server, variable, .. } = secret;
            if secret.handed_over {
                let message =
                    format!("the runner hands {variable} to the server {server}, from a file that only you can read");
                self.finding(DIM, "secret", &message, None)?;
            } else {
                let fix = format!("set {variable} to the value that the server has in {}", secret.path.display());
                self.finding(
                    YELLOW,
                    "secret",
                    &format!("a token of the server {server} is now ${{{variable}}}"),
                    Some(&fix),
                )?;
            }
        }
        for left in &import.left_behind {
            let place = left.path.as_ref().map(|path| format!(" in {}", path.display())).unwrap_or_default();
            self.finding(DIM, "left behind", &format!("{}{place}: {}", left.what, left.why), None)?;
        }
        Ok(())
    }
}
