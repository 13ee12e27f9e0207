//! The lines of a text that gave no value, so that none is passed over in silence.

/// How many line numbers are kept.
const LISTED: usize = 10;

/// The titles, the headers, and the empty lines that stood between values.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Skipped {
    /// The first few, in rising order.
    lines: Vec<usize>,
    /// How many of all the skipped lines were titles or headers.
    titles: usize,
    /// Whether any was an empty line.
    has_gaps: bool,
}

impl Skipped {
    /// The first ten, counted from 1.
    pub fn lines(&self) -> &[usize] {
        &self.lines
    }

    /// What a command says about them. A lone header is not worth a word.
    pub fn notice(&self) -> Option<String> {
        let kinds = match (self.titles, self.has_gaps) {
            (0 | 1, false) => return None,
            (_, false) => "titles and headers",
            (0, true) => "empty lines between values",
            (_, true) => "titles, headers and empty lines between values",
        };
        let numbers: Vec<String> = self.lines.iter().map(usize::to_string).collect();
        let label = match numbers.len() {
            1 => "line",
            LISTED => "the first ten are lines",
            _ => "lines",
        };
        Some(format!("skipped {kinds}: {label} {}", numbers.join(", ")))
    }
}
