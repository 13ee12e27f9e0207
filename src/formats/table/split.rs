//! The CSV parser: cuts a text into rows and cells, and copies nothing.
//!
//! A line ends with LF, CRLF or CR. A quote matters only at the start of a cell, where it hides
//! delimiters and line breaks up to the next quote that is not doubled. The bytes that matter are
//! found 64 at a time, as a bit mask.

use std::ops::Range;

use memchr::memchr2;

use super::cell;
use super::options::Delimiter;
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

/// How the quotes of a row are closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    /// Each at the end of its cell.
    Sound,
    /// One before the end of its cell.
    ClosedEarly,
    /// One not at all.
    Open,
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
        let mut cells = Cells::new(cpu, &text[..end], first, self.delimiter);
        let mut width = 0;
        let mut picked = 0..0;
        for cell in &mut cells {
            if width == index {
                picked = cell;
            }
            width += 1;
        }
        let break_length = match text[cells.at..] {
            [] => 0,
            [b'\r', b'\n', ..] => 2,
            _ => 1,
        };
        let row = Row {
            text: &text[start.offset..cells.at],
            start,
            next: Position {
                offset: cells.at + break_length,
                line: start.line + cells.quoted_breaks + 1,
            },
            width,
            quotes: cells.quotes,
            dialect: self,
        };
        (row, picked)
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

/// The cells of one row, as ranges of a text.
struct Cells<'a, C> {
    cpu: C,
    text: &'a [u8],
    delimiter: Delimiter,
    /// Where the next cell starts, or where the row has ended.
    at: usize,
    has_ended: bool,
    /// Where the 64 bytes of `marks` start.
    block: usize,
    /// A bit for each delimiter, quote and line break of the block that has not been passed.
    marks: u64,
    /// How many line breaks stood inside quotes.
    quoted_breaks: usize,
    quotes: Quotes,
}

impl<'a, C: Cpu> Cells<'a, C> {
    #[inline(always)]
    fn new(cpu: C, text: &'a [u8], start: usize, delimiter: Delimiter) -> Self {
        let mut cells = Self {
            cpu,
            text,
            delimiter,
            at: start,
            has_ended: false,
            block: start,
            marks: 0,
            quoted_breaks: 0,
            quotes: Quotes::Sound,
        };
        cells.find_marks();
        cells
    }

    #[inline(always)]
    fn find_marks(&mut self) {
        let first = self.delimiter.byte();
        let second = if first == b' ' { b'\t' } else { first };
        let set = [first, second, b'"', b'\n', b'\r'];
        let rest = &self.text[self.block..];
        self.marks = match rest.first_chunk() {
            Some(block) => self.cpu.any_of(block, set),
            None => self.cpu.any_of(&padded(rest), set),
        };
    }

    /// Passes the next mark, and returns its place and its byte. The end of the text has no byte.
    #[inline(always)]
    fn next_mark(&mut self) -> (usize, Option<u8>) {
        while self.marks == 0 {
            if self.block + 64 >= self.text.len() {
                return (self.text.len(), None);
            }
            self.block += 64;
            self.find_marks();
        }
        let place = self.block + self.marks.trailing_zeros() as usize;
        self.marks &= self.marks - 1;
        (place, self.text.get(place).copied())
    }

    /// Passes what follows an opening quote. Returns the place after the closing one.
    #[inline(always)]
    fn pass_quoted(&mut self) -> usize {
        loop {
            let (place, byte) = self.next_mark();
            let following = self.text.get(place + 1);
            match byte {
                Some(b'"') if following == Some(&b'"') => _ = self.next_mark(),
                Some(b'"') => return place + 1,
                Some(b'\r') if following == Some(&b'\n') => {}
                Some(b'\r' | b'\n') => self.quoted_breaks += 1,
                Some(_) => {}
                None => {
                    self.quotes = Quotes::Open;
                    return place;
                }
            }
        }
    }
}

impl<C: Cpu> Iterator for Cells<'_, C> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            let start = self.at;
            let (mut end, mut byte) = self.next_mark();
            if byte == Some(b'"') && end == start {
                let closed = self.pass_quoted();
                (end, byte) = self.next_mark();
                if end != closed {
                    self.quotes = Quotes::ClosedEarly;
                }
            }
            while byte == Some(b'"') {
                (end, byte) = self.next_mark();
            }
            self.has_ended = matches!(byte, None | Some(b'\n' | b'\r'));
            self.at = end + usize::from(!self.has_ended);
            // A run of blanks is one delimiter.
            if end > start || self.delimiter != Delimiter::Space {
                return Some(start..end);
            }
        }
        None
    }
}

/// The last bytes of a text, as a block.
#[cold]
fn padded(rest: &[u8]) -> [u8; 64] {
    let mut block = [0; 64];
    block[..rest.len()].copy_from_slice(rest);
    block
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cells of each row that is not an empty line.
    fn by_the_csv_crate(text: &[u8], delimiter: Delimiter) -> Vec<Vec<Vec<u8>>> {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter.byte())
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        let cells = |record: csv::ByteRecord| record.iter().map(<[u8]>::to_vec).collect();
        let records = reader.into_byte_records();
        records.map(|record| cells(record.unwrap())).collect()
    }

    /// A cell as the `csv` crate gives it.
    fn unescaped(cell: &[u8]) -> Vec<u8> {
        let Some(mut rest) = cell.strip_prefix(b"\"") else {
            return cell.to_vec();
        };
        let mut content = Vec::new();
        loop {
            let (byte, after) = match rest {
                [b'"', byte @ b'"', after @ ..] => (byte, after),
                [b'"', ..] | [] => break,
                [byte, after @ ..] => (byte, after),
            };
            content.push(*byte);
            rest = after;
        }
        content.extend(rest.iter().skip(1));
        content
    }

    #[test]
    fn splits_as_the_csv_crate_does() {
        let long = "x".repeat(61);
        let parts = [
            "a", ",", ",", ";", "\t", "|", " ", "\"", "\"", "\n", "\r", "\r\n", &long,
        ];
        let mut rng = fastrand::Rng::with_seed(19);
        for _ in 0..3_000 {
            let length = rng.usize(..40);
            let text = String::from_iter((0..length).map(|_| parts[rng.usize(..parts.len())]));
            let text = text.as_bytes();
            let dialect = Dialect::of(Delimiter::CHARACTERS[rng.usize(..4)]);
            let mut rows = Vec::new();
            for row in dialect.rows(text, Position::START) {
                let cells = Vec::from_iter(row.raw_cells());
                let above = String::from_utf8_lossy(&text[..row.start.offset]);
                let breaks = above.replace("\r\n", "\n").matches(['\r', '\n']).count();
                assert_eq!((row.start.line, row.width), (breaks + 1, cells.len()));

                let index = rng.usize(..cells.len());
                let (portable, cell) = dialect.split_row(Portable, text, row.start, index);
                assert_eq!((portable.next, &text[cell]), (row.next, cells[index]));
                if !row.text.is_empty() {
                    rows.push(Vec::from_iter(cells.into_iter().map(unescaped)));
                }
            }
            let expected = by_the_csv_crate(text, dialect.delimiter);
            assert_eq!(rows, expected, "{}", text.escape_ascii());
        }
    }
}
