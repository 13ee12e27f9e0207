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

    pub(super) fn add_title(&mut self, line: usize) {
        self.titles += 1;
        if !self.is_full() {
            self.lines.push(line);
        }
    }

    pub(super) fn add_empty(&mut self, lines: impl Iterator<Item = usize>) {
        let room = LISTED - self.lines.len();
        self.lines.extend(lines.take(room));
        self.has_gaps = true;
    }

    /// Whether no further line would be listed.
    pub(super) fn is_full(&self) -> bool {
        self.lines.len() == LISTED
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

/// Finds the empty lines between values, from the numbers of the lines that are not empty.
pub(super) struct Gaps {
    /// The first line that has not been passed.
    next_line: usize,
    /// The first few empty lines since the last value. They count only if another value follows.
    pending: Vec<usize>,
}

impl Gaps {
    /// Takes no notice of what stands above `line`.
    pub fn from_line(line: usize) -> Self {
        Self {
            next_line: line,
            pending: Vec::new(),
        }
    }

    #[inline]
    pub fn pass_comment(&mut self, line: usize) {
        if line > self.next_line {
            let room = LISTED - self.pending.len();
            self.pending.extend((self.next_line..line).take(room));
        }
        self.next_line = line + 1;
    }

    /// Adds the empty lines between this value and the one before to `skipped`.
    #[inline]
    pub fn pass_value(&mut self, line: usize, skipped: &mut Skipped) {
        self.pass_comment(line);
        if !self.pending.is_empty() {
            skipped.add_empty(self.pending.drain(..));
        }
    }
}
