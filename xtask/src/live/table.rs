//! Results, and the agent-by-check table that shows them.

use std::fmt::Write;
use std::path::PathBuf;

#[derive(Clone, PartialEq, Debug)]
pub enum Verdict {
    Pass,
    Fail(String),
    /// The agent cannot show it, for this reason. Never counted as a pass.
    NotApplicable(String),
}

impl From<Result<(), String>> for Verdict {
    fn from(result: Result<(), String>) -> Self {
        result.map_or_else(Self::Fail, |()| Self::Pass)
    }
}

pub type Cells = Vec<(&'static str, Verdict)>;

pub struct Row {
    pub label: String,
    pub cells: Cells,
    pub logs: PathBuf,
}

#[derive(Default, PartialEq, Debug)]
pub struct Totals {
    pub passed: usize,
    pub failed: usize,
    pub not_applicable: usize,
}

impl Totals {
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a (&'static str, Verdict)>) -> Self {
        let mut totals = Self::default();
        for (_, verdict) in cells {
            match verdict {
                Verdict::Pass => totals.passed += 1,
                Verdict::Fail(_) => totals.failed += 1,
                Verdict::NotApplicable(_) => totals.not_applicable += 1,
            }
        }
        totals
    }
}

impl std::fmt::Display for Totals {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} passed, {} failed, {} n/a", self.passed, self.failed, self.not_applicable)
    }
}

/// A Markdown table, its totals, and a line for each cell that is not a pass.
pub fn render(rows: &[&Row]) -> String {
    let mut columns = Vec::new();
    for (name, _) in rows.iter().flat_map(|row| &row.cells) {
        if !columns.contains(name) {
            columns.push(*name);
        }
    }
    let first = rows.iter().map(|row| row.label.len()).max().unwrap_or(0).max(5);
    let line = |label: &str, cell: &dyn Fn(&str) -> String| {
        let cells = columns.iter().map(|&name| format!(" {:1$} |", cell(name), name.len().max(4)));
        format!("| {label:first$} |{}\n", cells.collect::<String>())
    };
    let mut text = line("agent", &str::to_owned) + &line(&"-".repeat(first), &|name| "-".repeat(name.len().max(4)));
    let mut notes = String::new();
    for row in rows {
        text += &line(&row.label, &|column| {
            let word = match row.cells.iter().find(|(name, _)| *name == column) {
                Some((_, Verdict::Pass)) => "ok",
                Some((_, Verdict::Fail(_))) => "FAIL",
                Some((_, Verdict::NotApplicable(_))) => "n/a",
                None => "",
            };
            word.to_owned()
        });
        for (name, verdict) in &row.cells {
            let _ = match verdict {
                Verdict::Pass => Ok(()),
                Verdict::Fail(why) => writeln!(notes, "FAIL {} {name}: {why}", row.label),
                Verdict::NotApplicable(why) => writeln!(notes, "n/a  {} {name}: {why}", row.label),
            };
        }
        if Totals::of(&row.cells).failed > 0 {
            let _ = writeln!(notes, "     logs: {}", row.logs.display());
        }
    }
    format!("{text}\n{}\n{notes}", Totals::of(rows.iter().flat_map(|row| &row.cells)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn explains_each_cell_that_is_not_a_pass() {
        let cells = vec![
            ("turn", Verdict::Pass),
            ("guard", Verdict::Fail("it ran".into())),
            ("skill", Verdict::NotApplicable("it has none".into())),
        ];
        let row = Row { label: "pi".into(), cells, logs: "kept".into() };
        let expected = "\
| agent | turn | guard | skill |
| ----- | ---- | ----- | ----- |
| pi    | ok   | FAIL  | n/a   |

1 passed, 1 failed, 1 n/a
FAIL pi guard: it ran
n/a  pi skill: it has none
     logs: kept
";
        assert_eq!(render(&[&row]), expected);
    }
}
