//! Text in columns.

/// Lines of cells, each column as wide as its widest cell. The last cell of a row may run on.
#[derive(Default)]
pub struct Table {
    lines: Vec<Line>,
}

enum Line {
    Cells(Vec<String>),
    /// Text that starts at a column, and has no say in any width.
    Under(usize, String),
}

impl Table {
    pub fn row(&mut self, cells: &[&str]) {
        self.lines.push(Line::Cells(cells.iter().map(|cell| (*cell).to_owned()).collect()));
    }

    pub fn under(&mut self, column: usize, text: &str) {
        self.lines.push(Line::Under(column, text.to_owned()));
    }

    pub fn finish(self) -> String {
        let mut widths = Vec::new();
        for line in &self.lines {
            let Line::Cells(cells) = line else { continue };
            widths.resize(widths.len().max(cells.len()), 0);
            let last = cells.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
            for (width, cell) in widths.iter_mut().zip(&cells[..last]) {
                *width = (cell.chars().count() + 2).max(*width);
            }
        }
        let spell = |line: &Line| match line {
            Line::Cells(cells) => cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect(),
            Line::Under(column, text) => " ".repeat(widths.iter().take(*column).sum()) + text,
        };
        self.lines.iter().map(|line| format!("{}\n", spell(line).trim_end())).collect()
    }
}
