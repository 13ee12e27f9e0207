//! The rows of a text, and what can be said of one without knowing the table.

use std::ops::Range;

use memchr::memchr2;

use super::split::{self, Cells, Quotes, Syntax};
use crate::cpu::{Cpu, Isa, Portable, dispatch};
use crate::error::Error;
use crate::formats::line::{self, Position};
use crate::formats::source::{Delimiter, TableOptions};
use crate::formats::{blanks, cell, number, refusal};

/// The longest row, with the empty lines above it.
pub const MAX_ROW_BYTES: usize = 1 << 20;

/// The rules by which a text is cut. Each row holds a copy, which the alignment makes one word.
#[derive(Debug, Clone, Copy)]
#[repr(align(8))]
pub struct Dialect {
    /// A single column has none.
    pub delimiter: Option<Delimiter>,
    pub options: TableOptions,
    syntax: Syntax,
}

/// A line, or several if a cell holds line breaks.
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    /// As written, without its line break.
    pub text: &'a [u8],
    pub start: Position,
    /// Where the row below it starts.
    pub next: Position,
    /// How many cells it has, empty or not.
    pub width: usize,
    pub quotes: Quotes,
    pub dialect: Dialect,
}

impl Dialect {
    pub fn new(delimiter: Option<Delimiter>, options: TableOptions) -> Self {
        let has_quotes = options.quotes != Some(false);
        Self {
            delimiter,
            options,
            syntax: Syntax {
                delimiter: delimiter.map_or(b'\n', Delimiter::byte),
                quote: if has_quotes { b'"' } else { b'\n' },
            },
        }
    }

    pub fn without_quotes(mut self) -> Self {
        self.syntax.quote = b'\n';
        self
    }

    /// Whether blanks divide the cells, so that none can be empty.
    #[inline(always)]
    pub fn is_blanks(self) -> bool {
        self.delimiter == Some(Delimiter::Space)
    }

    /// The row of `text` at `start`, and where in `text` its cell at `index` is.
    #[inline(always)]
    pub fn split_row(
        self,
        cpu: impl Cpu,
        text: &[u8],
        start: Position,
        index: usize,
    ) -> (Row<'_>, Range<usize>) {
        // One byte past the limit shows that a row is too long.
        let mut end = text.len().min(start.offset + MAX_ROW_BYTES + 1);
        let rest = &text[start.offset..end];
        let mut first = start.offset;
        if self.is_surely_comment(rest) {
            // A quote in a comment must not swallow the rows below it.
            end = memchr2(b'\n', b'\r', rest).map_or(end, |length| start.offset + length);
            first += self.marker_length(rest);
        }
        let split = split::row(cpu, &text[..end], first, self.syntax, index);
        let row = Row {
            text: &text[start.offset..split.end],
            start,
            next: Position {
                offset: split.end + line::break_length(&text[split.end..]),
                line: start.line + split.quoted_breaks + 1,
            },
            width: split.width,
            quotes: split.quotes,
            dialect: self,
        };
        (row, split.picked)
    }

    pub fn row(self, text: &[u8], start: Position) -> Row<'_> {
        dispatch!(Isa::best(), |cpu| self.split_row(cpu, text, start, 0)).0
    }

    /// The rows of `text` from `next` on. An empty line is a row too.
    pub fn rows(self, text: &[u8], mut next: Position) -> impl Iterator<Item = Row<'_>> {
        std::iter::from_fn(move || {
            let row = (next.offset < text.len()).then(|| self.row(text, next))?;
            next = row.next;
            Some(row)
        })
    }

    /// The first of them, without empty rows and counts. No more is looked at to find a table.
    pub fn first_rows(self, text: &[u8], start: Position) -> impl Iterator<Item = Row<'_>> {
        const MAX_ROWS: usize = 20_000;
        (self.rows(text, start).take(MAX_ROWS))
            .take_while(move |row| row.start.offset < start.offset + 4 * MAX_ROW_BYTES)
            .filter(|row| !row.is_empty() && row.row_count().is_none())
    }

    #[inline(always)]
    fn is_surely_comment(self, line: &[u8]) -> bool {
        let by_default = || self.is_blanks() && line::starts_comment(line);
        line.starts_with(b"#") && self.options.comment.unwrap_or_else(by_default)
    }

    /// Between blanks, the `#` of a comment would pass for a cell, and move the names of a header.
    fn marker_length(self, line: &[u8]) -> usize {
        let has_marker = self.is_blanks() && matches!(line, [b'#', b' ' | b'\t', ..]);
        usize::from(has_marker && self.options.comment != Some(false))
    }
}

impl<'a> Row<'a> {
    /// The cells as they are written.
    pub fn raw_cells(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let text = self.text;
        let first = self.dialect.marker_length(text);
        Cells::new(Portable, text, first, self.dialect.syntax).map(move |cell| &text[cell])
    }

    /// The cells without their quotes and blanks.
    pub fn cells(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.raw_cells().map(cell::content)
    }

    pub fn cell(&self, index: usize) -> Option<&'a [u8]> {
        self.raw_cells().nth(index).map(cell::content)
    }

    /// Where it ends, before its line break.
    pub fn end(&self) -> usize {
        self.start.offset + self.text.len()
    }

    #[inline(always)]
    pub fn spans_lines(&self) -> bool {
        self.next.line > self.start.line + 1
    }

    /// Whether the cells from `index` on hold nothing.
    pub fn is_empty_from(self, index: usize) -> bool {
        self.cells().skip(index).all(<[u8]>::is_empty)
    }

    /// Whether it has several cells, and the last is empty.
    #[inline(always)]
    pub fn ends_empty(&self) -> bool {
        let ends_with_delimiter = self.text.ends_with(&[self.dialect.syntax.delimiter]);
        let is_bare = ends_with_delimiter && !self.dialect.is_blanks();
        self.width > 1 && (is_bare || self.is_empty_from(self.width - 1))
    }

    /// Whether it has a space after a delimiter, as a sentence does, though `other` has none.
    pub fn is_spaced_unlike(&self, other: &Row) -> bool {
        let is_spaced = |row: &Row| row.raw_cells().skip(1).any(|cell| cell.starts_with(b" "));
        is_spaced(self) && !is_spaced(other)
    }

    /// Whether its first cell is in quotes.
    pub fn starts_quoted(&self) -> bool {
        self.text.starts_with(b"\"") && self.quotes == Quotes::Sound
    }

    /// Whether no cell holds anything. A lone `""` does: it is how a missing value is written.
    pub fn is_empty(&self) -> bool {
        match self.text {
            [b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'#', ..] => false,
            _ if self.width <= 1 => blanks::trim_lines_start(self.text).is_empty(),
            _ => self.is_empty_from(0),
        }
    }

    pub fn has_number(&self) -> bool {
        self.cells().any(cell::is_number)
    }

    /// Whether it starts with `#`, in a table that may have comments.
    #[inline(always)]
    pub fn may_be_comment(&self) -> bool {
        self.text.starts_with(b"#") && self.dialect.options.comment != Some(false)
    }

    /// Whether it is a comment whatever its cells are.
    #[inline(always)]
    pub fn is_surely_comment(&self) -> bool {
        self.dialect.is_surely_comment(self.text)
    }

    /// Whether it is a comment in a table of `width` cells that has its values at `index`. A label
    /// may start with `#` too, so a line that could be a row is none, even if it is faulty.
    pub fn is_comment(&self, width: usize, index: usize) -> bool {
        if !self.may_be_comment() || self.spans_lines() || self.has_numbered_label() {
            return self.is_surely_comment();
        }
        let holds_value = |cell: &[u8]| {
            let is_missing = cell != b"#" && number::is_missing(cell) && self.width == width;
            is_missing || cell::is_number(cell.strip_prefix(b"# ").unwrap_or(cell))
        };
        let is_row = if line::starts_comment(self.text) {
            self.width <= width && self.cell(index).is_some_and(holds_value)
        } else {
            self.width == width || self.width > 1 && !self.dialect.is_blanks()
        };
        !is_row || self.is_surely_comment()
    }

    /// Whether it starts as `#1` does.
    pub fn has_numbered_label(&self) -> bool {
        matches!(self.text, [b'#', b'0'..=b'9', ..])
    }

    /// The count in a line such as `(2 rows)`, which database shells print below a table.
    pub fn row_count(&self) -> Option<usize> {
        let line = self.text.trim_ascii();
        let inside = line.strip_prefix(b"(")?.strip_suffix(b")")?;
        let (count, unit) = str::from_utf8(inside).ok()?.split_once(' ')?;
        let is_words = unit.chars().all(|c| c.is_alphabetic() || " ()".contains(c));
        count.parse().ok().filter(|_| is_words)
    }

    /// Its text with each backslash and the byte after it blotted out. That splits as the row does
    /// in a program that escapes quotes and delimiters with backslashes.
    pub fn without_escapes(&self) -> Vec<u8> {
        let mut is_escaped = false;
        let blot = |&byte: &u8| {
            let is_hidden = is_escaped || byte == b'\\';
            is_escaped = !is_escaped && byte == b'\\';
            if is_hidden { b'_' } else { byte }
        };
        self.text.iter().map(blot).collect()
    }

    /// Refuses a row that a stray quote has run together with the lines below it.
    pub fn check_quotes(&self) -> Result<(), Error> {
        let is_harmless = self.quotes == Quotes::ClosedEarly && !self.spans_lines();
        if self.quotes == Quotes::Sound || is_harmless || self.is_surely_comment() {
            return Ok(());
        }
        let error = self.refusal("opens a quote that is not closed at the end of a cell");
        let error = error.advise("inside quotes, write a quote twice");
        Err(error.settled_by("quotes", "false", "if quotes are ordinary text"))
    }

    /// A refusal that quotes the row and goes on with `fault`.
    pub fn refusal(&self, fault: &str) -> Error {
        refusal::of_line(self.start.line, self.text, fault)
    }
}
