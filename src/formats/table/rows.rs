//! The rows of a table, from the `csv` crate, with what it does not keep: the lines that each
//! row stands on, whatever ends them, and a bound on memory.

use std::borrow::Cow;
use std::io::{Read, Take};

use csv::{ByteRecord, Reader, ReaderBuilder};
use encoding_rs::WINDOWS_1252;
use memchr::memchr2;

use crate::formats::blanks;
use crate::formats::text::lines::{lines, skip_line_breaks, unquote};

/// The longest row, with the empty lines above it.
pub const MAX_ROW_BYTES: usize = 1 << 20;

/// How much the crate reads ahead.
const BUFFER_BYTES: usize = 8 * 1024;

/// The memory that [`Rows`] takes for a text of `length` bytes.
pub fn scratch_bytes(length: usize) -> usize {
    // Each byte of a row may be in a cell, or may end one.
    record_capacity(length) * (1 + size_of::<usize>()) + BUFFER_BYTES
}

fn record_capacity(length: usize) -> usize {
    length.min(MAX_ROW_BYTES + 2 * BUFFER_BYTES) + 2
}

/// Reads one row at a time.
pub struct Rows<'a> {
    text: &'a [u8],
    delimiter: u8,
    /// Its input is cut off where a row grows too long, so that `record` never grows.
    reader: Reader<Take<&'a [u8]>>,
    /// The cells of the latest row.
    record: ByteRecord,
    /// Where the latest row ends in `text`, before its line break.
    end: usize,
    /// The line on which the latest row ends.
    line: usize,
}

/// One row. Empty lines are no rows.
pub struct Row<'a> {
    /// The line on which it starts.
    pub line: usize,
    /// The line on which it ends, which is a later one if a cell holds a line break.
    pub last_line: usize,
    /// As written, without its line break.
    pub text: &'a [u8],
    /// Whether it is past the limit, and so perhaps cut short.
    pub is_too_long: bool,
    delimiter: u8,
    record: &'a ByteRecord,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a [u8], delimiter: u8) -> Self {
        let mut reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(text.take(0));
        // With headers of its own, the reader neither skips the first row nor keeps two copies of it.
        reader.set_byte_headers(ByteRecord::new());
        let capacity = record_capacity(text.len());
        Self {
            text,
            delimiter,
            reader,
            record: ByteRecord::with_capacity(capacity, capacity),
            end: 0,
            line: 1,
        }
    }

    #[inline]
    pub fn next(&mut self) -> Option<Row<'_>> {
        let limit = MAX_ROW_BYTES + BUFFER_BYTES;
        self.reader.get_mut().set_limit(limit as u64);
        // Bytes in memory, with rows of any width, give the crate no cause for an error.
        if !self.reader.read_byte_record(&mut self.record).ok()? {
            return None;
        }
        let mut text = &self.text[self.end..self.reader.position().byte() as usize];
        let is_last = self.end + text.len() == self.text.len();
        let is_too_long = text.len() > MAX_ROW_BYTES;
        while let [rest @ .., b'\r' | b'\n'] = text {
            text = rest;
        }
        self.end += text.len();
        let line = self.line + skip_line_breaks(&mut text);
        self.line = line;
        // Only quotes can hold a line break, and without them a row is its cells and delimiters.
        let plain_length = self.record.as_slice().len() + self.record.len() - 1;
        // A quote that is never closed runs to the end, and its cell keeps the last line break.
        let may_have_quotes = text.len() != plain_length || is_last;
        if may_have_quotes && memchr2(b'\n', b'\r', text).is_some() {
            self.line += lines(text).last().map_or(0, |last| last.number - 1);
        }
        Some(Row {
            line,
            last_line: self.line,
            text,
            is_too_long,
            delimiter: self.delimiter,
            record: &self.record,
        })
    }

    /// Calls `visit` on the row that starts on `line`.
    pub fn with_row_at<T>(mut self, line: usize, visit: impl FnOnce(&Row) -> T) -> Option<T> {
        loop {
            let row = self.next()?;
            if row.line == line {
                return Some(visit(&row));
            }
        }
    }

    /// What follows the latest row, from its line break on.
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.end..]
    }

    /// Whether nothing is left. The rows end early where the empty lines alone are past the limit.
    pub fn is_at_end(&self) -> bool {
        blanks::trim_lines_start(self.rest()).is_empty()
    }
}

impl<'a> Row<'a> {
    /// How many cells it has, empty or not.
    pub fn width(&self) -> usize {
        self.record.len()
    }

    /// The cell at `index`, without quotes and blanks.
    pub fn cell(&self, index: usize) -> Option<&'a [u8]> {
        self.record.get(index).map(clean)
    }

    pub fn cells(&self) -> impl Iterator<Item = &'a [u8]> {
        self.record.iter().map(clean)
    }

    /// The cells as the names of columns. Spreadsheets save Windows-1252 unless told otherwise.
    pub fn names(&self) -> impl Iterator<Item = Cow<'a, str>> {
        self.cells().map(|cell| match str::from_utf8(cell) {
            Ok(name) => Cow::Borrowed(name),
            Err(_) => WINDOWS_1252.decode_without_bom_handling(cell).0,
        })
    }

    /// Whether no cell holds anything. A lone `""` does: it is how a missing value is written.
    pub fn is_empty(&self) -> bool {
        if self.width() == 1 {
            blanks::trim_lines_start(self.text).is_empty()
        } else {
            self.cells().all(<[u8]>::is_empty)
        }
    }

    pub fn is_comment(&self) -> bool {
        self.text == b"#" || self.text.starts_with(b"# ")
    }

    /// Whether some cell opens a quote that it does not close at its end.
    pub fn has_bad_quote(&self) -> bool {
        let mut is_quoted = false;
        let mut before = self.delimiter;
        let mut bytes = self.text.iter().copied().peekable();
        while let Some(byte) = bytes.next() {
            if byte == b'"' && !is_quoted {
                is_quoted = before == self.delimiter;
            } else if byte == b'"' && bytes.next_if_eq(&b'"').is_none() {
                if bytes.peek().is_some_and(|&next| next != self.delimiter) {
                    return true;
                }
                is_quoted = false;
            }
            before = byte;
        }
        is_quoted
    }
}

#[inline]
pub fn clean(cell: &[u8]) -> &[u8] {
    unquote(cell.trim_ascii())
}
