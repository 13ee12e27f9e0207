//! The lines of a text that gave no value, so that none is passed over in silence.

use std::ops::Range;

use serde::Serialize;

/// How many line numbers are kept.
const LISTED: usize = 10;

/// Comments are left out.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize)]
pub struct Skipped {
    pub titles: Tally,
    /// The header, and its repeats where files were joined.
    pub headers: Tally,
    /// Lines such as `(2 rows)`.
    pub counts: Tally,
    /// In a single column, the empty lines above the first value.
    pub empty_start: Tally,
    pub empty_between: Tally,
    /// In a single column, the empty lines below the last value.
    pub empty_end: Tally,
}

impl Skipped {
    /// The first ten of any kind, but for the empty lines at the ends, which most files have.
    pub fn lines(&self) -> Vec<usize> {
        let kinds = [
            &self.titles,
            &self.headers,
            &self.counts,
            &self.empty_between,
        ];
        let mut lines = kinds.map(|kind| &kind.lines[..]).concat();
        lines.sort_unstable();
        lines.truncate(LISTED);
        lines
    }

    /// What a command says about them. A lone header is not worth a word.
    pub fn notice(&self) -> Option<String> {
        let titles = self.titles.count + self.headers.count + self.counts.count;
        let kinds = match (titles, self.empty_between.count) {
            (0 | 1, 0) => return None,
            (_, 0) => "titles and headers",
            (0, _) => "empty lines between values",
            (_, _) => "titles, headers and empty lines between values",
        };
        let numbers: Vec<String> = self.lines().iter().map(usize::to_string).collect();
        let label = match numbers.len() {
            1 => "line",
            LISTED => "the first ten are lines",
            _ => "lines",
        };
        Some(format!("skipped {kinds}: {label} {}", numbers.join(", ")))
    }
}

/// The skipped lines of one kind.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub count: usize,
    /// The first ten, counted from 1.
    pub lines: Vec<usize>,
}

impl Tally {
    pub(super) fn add(&mut self, line: usize) {
        self.add_all(line..line + 1);
    }

    pub(super) fn add_all(&mut self, lines: Range<usize>) {
        self.count += lines.len();
        self.lines.extend(lines.take(LISTED - self.lines.len()));
    }

    /// Moves all of `other` here.
    pub(super) fn append(&mut self, other: &mut Self) {
        self.count += std::mem::take(&mut other.count);
        let room = LISTED - self.lines.len();
        self.lines.extend(other.lines.drain(..).take(room));
    }

    /// Whether no further line would be listed.
    pub(super) fn is_full(&self) -> bool {
        self.lines.len() == LISTED
    }
}
