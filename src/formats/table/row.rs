//! The rows of a text, and what can be said of one without knowing the table.

use std::ops::Range;

use memchr::memchr2;

use super::cell;
use super::options::Delimiter;
use super::split::{self, Cells, Quotes};
use crate::cpu::{Cpu, Isa, Portable, dispatch};
use crate::error::{Code, Error};
use crate::formats::{blanks, quote};

/// The longest row, with the empty lines above it.
pub const MAX_ROW_BYTES: usize = 1 << 20;

/// The rules by which a text is cut.
#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub delimiter: Delimiter,
    /// The option of that name.
    pub comment: Option<bool>,
}

/// Where a line starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub offset: usize,
    /// Counted from 1.
    pub line: usize,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1 };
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
    pub fn of(delimiter: Delimiter) -> Self {
        Self {
            delimiter,
            comment: None,
        }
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
        let is_remark = self.is_remark(rest);
        if is_remark {
            // A quote in a comment must not swallow the rows below it.
            end = memchr2(b'\n', b'\r', rest).map_or(end, |length| start.offset + length);
        }
        let first = start.offset + self.marker_length(rest);
        let split = split::row(cpu, &text[..end], first, self.delimiter, index);
        let break_length = match text[split.end..] {
            [] => 0,
            [b'\r', b'\n', ..] => 2,
            _ => 1,
        };
        let row = Row {
            text: &text[start.offset..split.end],
            start,
            next: Position {
                offset: split.end + break_length,
                line: start.line + split.quoted_breaks + 1,
            },
            width: split.width,
            quotes: split.quotes,
            dialect: self,
        };
        (row, split.picked)
    }

    /// The rows of `text` from `start` on. An empty line is a row too.
    pub fn rows(self, text: &[u8], mut start: Position) -> impl Iterator<Item = Row<'_>> {
        std::iter::from_fn(move || {
            if start.offset >= text.len() {
                return None;
            }
            let (row, _) = dispatch!(Isa::best(), |cpu| self.split_row(cpu, text, start, 0));
            start = row.next;
            Some(row)
        })
    }

    /// Whether a line starts as a comment does, and as a label such as `#1` does not.
    #[inline(always)]
    fn is_remark(self, line: &[u8]) -> bool {
        let [b'#', rest @ ..] = line else {
            return false;
        };
        self.comment.unwrap_or_else(|| match rest {
            [] | [b' ' | b'!' | b'\r' | b'\n', ..] => true,
            // A run of them is how a spreadsheet shows a number that does not fit.
            [b'#', next, ..] => !b"#\r\n".contains(next),
            _ => false,
        })
    }

    /// Between blanks, the `#` of a comment would pass for a cell, and move the names of a header.
    #[inline(always)]
    fn marker_length(self, line: &[u8]) -> usize {
        let may_be_marked = self.delimiter == Delimiter::Space && self.comment != Some(false);
        usize::from(may_be_marked && matches!(line, [b'#', b' ' | b'\t', ..]))
    }
}

impl<'a> Row<'a> {
    /// The cells as they are written.
    pub fn raw_cells(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let text = self.text;
        let first = self.dialect.marker_length(text);
        Cells::new(Portable, text, first, self.dialect.delimiter).map(move |cell| &text[cell])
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

    /// How many cells hold something.
    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// Whether the cells from `index` on hold nothing.
    pub fn is_empty_from(&self, index: usize) -> bool {
        self.cells().skip(index).all(<[u8]>::is_empty)
    }

    /// Whether no cell holds anything. A lone `""` does: it is how a missing value is written.
    pub fn is_empty(&self) -> bool {
        if self.width <= 1 {
            blanks::trim_lines_start(self.text).is_empty()
        } else {
            self.is_empty_from(0)
        }
    }

    pub fn has_number(&self) -> bool {
        self.cells().any(cell::is_number)
    }

    /// Whether it starts with `#`, in a table that may have comments.
    #[inline(always)]
    pub fn may_be_comment(&self) -> bool {
        self.text.starts_with(b"#") && self.dialect.comment != Some(false)
    }

    /// Whether it starts as a comment does, and as a label such as `#1` does not.
    pub fn is_remark(&self) -> bool {
        self.dialect.is_remark(self.text)
    }

    /// Whether its `#` stands alone between blanks, and so is no cell.
    pub fn has_marker(&self) -> bool {
        self.dialect.marker_length(self.text) > 0
    }

    /// The count in a line such as `(2 rows)`, which database shells print below a table.
    pub fn row_count(&self) -> Option<usize> {
        let line = self.text.trim_ascii();
        let inside = line.strip_prefix(b"(")?.strip_suffix(b")")?;
        let (count, unit) = str::from_utf8(inside).ok()?.split_once(' ')?;
        let is_words = unit.chars().all(|c| c.is_alphabetic() || " ()".contains(c));
        count.parse().ok().filter(|_| is_words)
    }

    /// Whether a stray quote has made one row of several lines.
    #[inline(always)]
    pub fn is_run_together(&self) -> bool {
        self.quotes != Quotes::Sound && memchr2(b'\n', b'\r', self.text.trim_ascii_end()).is_some()
    }

    /// Refuses a row that is cut short or run together. The lines from `top` down to it are empty.
    pub fn check_whole(&self, top: Position) -> Result<(), Error> {
        if self.end() - top.offset > MAX_ROW_BYTES {
            let problem = "a row, with the empty lines above it, is longer than the limit of \
                1 MiB; look for a quote that is not closed";
            return Err(Error {
                code: Code::TooLarge,
                ..Error::at_line(top.line, problem)
            });
        }
        if self.is_run_together() {
            return Err(self.bad_quote());
        }
        Ok(())
    }

    pub fn bad_quote(&self) -> Error {
        let problem = format_args!(
            "{} opens a quote that is not closed at the end of a cell; inside quotes, write a \
             quote twice",
            quote(self.text)
        );
        Error::at_line(self.start.line, problem)
    }
}
