//! Says what each row below the header is: a value, something to skip, or a fault.

use std::iter;

use memchr::memchr;

use super::layout::Layout;
use super::row::{MAX_ROW_BYTES, Row};
use super::split::Quotes;
use crate::cpu::{Cpu, Isa, dispatch};
use crate::error::Error;
use crate::formats::line::{self, Position};
use crate::formats::number::{self, Flaw};
use crate::formats::{blanks, cell};
use crate::solvers::counted;

/// A table in which the wanted column has been found.
pub struct Table<'a> {
    /// The whole table, titles and all.
    pub text: &'a [u8],
    pub layout: Layout<'a>,
    /// The wanted column, from 0.
    pub index: usize,
    /// Whether it was picked by name, so that there is no doubt about the header.
    pub is_named: bool,
    /// What the header would give, if it were read as a row.
    header_value: Option<i64>,
    /// Whether the text has a backslash, and no header to show how wide a row must be.
    may_hide_escapes: bool,
}

/// What a row below the header is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowKind {
    Value(i64),
    Empty,
    Comment,
    /// The header again, where files were joined.
    Header,
    /// A line such as `(2 rows)`.
    Count(usize),
}

impl<'a> Table<'a> {
    pub fn new(text: &'a [u8], layout: Layout<'a>, index: usize, is_named: bool) -> Self {
        let name = layout.header.and_then(|header| header.cell(index));
        Self {
            text,
            index,
            is_named,
            header_value: name.and_then(|name| cell::value(name).ok()),
            may_hide_escapes: layout.header.is_none() && memchr(b'\\', text).is_some(),
            layout,
        }
    }

    /// The rows from `next` on that have a value, or else a fault.
    pub fn values(&self, mut next: Position) -> impl Iterator<Item = (Row<'a>, Option<i64>)> {
        let (isa, end) = (Isa::best(), self.text.len());
        let rows = iter::from_fn(move || {
            let found =
                (next.offset < end).then(|| dispatch!(isa, |cpu| self.row_at(cpu, next, end)))?;
            next = found.0.next;
            Some(found)
        });
        rows.filter_map(|(row, usual)| {
            match usual.map_or_else(|| self.kind(&row), |value| Ok(RowKind::Value(value))) {
                Ok(RowKind::Value(value)) => Some((row, Some(value))),
                Ok(_) => None,
                Err(_) => Some((row, None)),
            }
        })
    }

    /// The row at `start`, and its value if it is of the usual sort: full, and with nothing about
    /// it that [`Self::kind`] must judge. It is read from the text up to `end`.
    #[inline(always)]
    pub fn row_at(&self, cpu: impl Cpu, start: Position, end: usize) -> (Row<'a>, Option<i64>) {
        let (layout, text) = (&self.layout, &self.text[..end]);
        let (row, cell) = layout.dialect.split_row(cpu, text, start, self.index);
        let is_usual = row.width == layout.row_width
            && row.quotes == Quotes::Sound
            && row.text.len() <= MAX_ROW_BYTES
            && !(row.may_be_comment() && self.may_be_remark(row, &text[cell.clone()]))
            && (row.width == layout.width || row.width == layout.width + 1 && row.ends_empty())
            && !(row.spans_lines() && self.quotes_hide_rows(row))
            && !(self.may_hide_escapes && self.escapes_move_column(row));
        if !is_usual {
            return (row, None);
        }
        let value = cell::value_at(cpu, self.text, cell);
        (row, value.filter(|&value| Some(value) != self.header_value))
    }

    pub fn kind(&self, row: &Row) -> Result<RowKind, Error> {
        if row.is_empty() {
            return Ok(RowKind::Empty);
        }
        if self.repeats_header(row) {
            return Ok(RowKind::Header);
        }
        if let Some(count) = row.row_count() {
            return Ok(RowKind::Count(count));
        }
        if row.is_comment(self.layout.row_width, self.index) {
            return Ok(RowKind::Comment);
        }
        let value = self.value(row).map(RowKind::Value);
        // Spreadsheets start their errors with `#`.
        if !row.may_be_comment() || row.has_numbered_label() || number::is_missing(row.text) {
            return value;
        }
        let cell = row.raw_cells().nth(self.index).unwrap_or_default();
        let error = match value {
            Ok(_) if self.may_be_remark(*row, cell) => row.refusal("may be a comment or a row"),
            Ok(value) => return Ok(value),
            Err(_) if self.annotates_header(row) => return Ok(RowKind::Comment),
            Err(error) => error,
        };
        Err(error.settled_by(
            "comment",
            "true",
            "if the line is a comment, and false if not",
        ))
    }

    fn value(&self, row: &Row) -> Result<i64, Error> {
        let cell = row.cell(self.index).unwrap_or_default();
        let value = (row.check_quotes().and_then(|()| self.check_width(row)))
            .and_then(|()| cell::value(cell).map_err(|flaw| self.flawed(row, cell, flaw)));
        let is_full = row.width == self.layout.row_width;
        let is_sure = value.is_ok() && is_full && self.layout.header.is_some();
        if !is_sure && (self.escapes_move_column(*row) || self.follows_escaped_break(row)) {
            let error = row.refusal("seems to have backslash escapes, which would move the column");
            let error =
                error.advise_on_file("export it as CSV, with each inner quote written twice");
            return Err(error.settled_by("quotes", "true", "if a backslash is ordinary text"));
        }
        if row.quotes == Quotes::Sound && self.quotes_hide_rows(*row) {
            let error = row.refusal("has quotes that hide what would otherwise be rows or cells");
            let purpose = "if quotes are ordinary text, and true if they enclose cells";
            return Err(error.settled_by("quotes", "false", purpose));
        }
        value
    }

    /// A header of nothing but numbers cannot be told from a row that equals it.
    fn repeats_header(&self, row: &Row) -> bool {
        self.layout.header.is_some_and(|header| {
            // Comparing the lengths first keeps the time linear below a long header.
            let is_alike = row.width == header.width && header.text.len() <= 4 * row.text.len();
            let is_same_text = || blanks::trim(row.text) == blanks::trim(header.text);
            is_alike
                && (is_same_text() || row.cells().eq(header.cells()))
                && !header.cells().all(cell::is_number)
        })
    }

    /// Whether a line with a number in `cell` reads as a comment all the same, as `# May 5, 2026`
    /// and the annotation `#default,0` do. An annotated header leaves its first cell empty.
    fn may_be_remark(&self, row: Row, cell: &[u8]) -> bool {
        let is_annotated = |header: Row| header.text.starts_with(b",");
        row.is_surely_comment()
            || line::starts_comment(row.text) && cell.starts_with(b" ")
            || self.layout.header.is_some_and(is_annotated)
                && !row.has_numbered_label()
                && self.annotates_header(&row)
    }

    /// Time-series databases write a few lines such as `#type,text,long` above each header.
    fn annotates_header(&self, row: &Row) -> bool {
        const MAX_ANNOTATIONS: usize = 8;
        let mut below = row.dialect.rows(self.text, row.next).take(MAX_ANNOTATIONS);
        let next = below.find(|row| !row.may_be_comment());
        !row.spans_lines() && next.is_some_and(|next| self.repeats_header(&next))
    }

    /// Whether a row is short or spans lines only because of its quotes: with them as ordinary
    /// text, each of its lines would be a row with another value.
    fn quotes_hide_rows(&self, row: Row) -> bool {
        let is_row = |line: Row| {
            let cell = line.cell(self.index);
            let is_another =
                row.spans_lines() || row.width < line.width && cell != row.cell(self.index);
            // Only the lines that hold the quotes need be full.
            let is_inside = line.start.offset > 0 && line.end() < row.text.len();
            let is_full = line.width == self.layout.row_width;
            let fits = is_full || is_inside && line.width < self.layout.row_width;
            fits && cell.is_some_and(cell::is_number) && is_another
        };
        let mut lines = row
            .dialect
            .without_quotes()
            .first_rows(row.text, Position::START);
        row.dialect.options.quotes.is_none() && lines.all(is_row)
    }

    /// Whether the column would hold another value, if backslashes were escapes.
    fn escapes_move_column(&self, row: Row) -> bool {
        if row.dialect.options.quotes == Some(true) || memchr(b'\\', row.text).is_none() {
            return false;
        }
        let text = row.without_escapes();
        let cell = row.dialect.row(&text, Position::START).cell(self.index);
        cell.is_some_and(|cell| !cell::is_word(cell)) && cell != row.cell(self.index)
    }

    /// Whether a short row may be the rest of a cell, as MySQL writes one that has a line break.
    fn follows_escaped_break(&self, row: &Row) -> bool {
        row.dialect.options.quotes != Some(true)
            && row.width < self.layout.width
            && self.text[..row.start.offset].ends_with(b"\\\n")
    }

    /// A stray delimiter moves the later cells along, so a row must not be too wide. It may be
    /// short, unless the table's width is itself in doubt, or a cell may be missing in its middle.
    fn check_width(&self, row: &Row) -> Result<(), Error> {
        let (layout, cells) = (&self.layout, row.width);
        let is_full = cells == layout.row_width && row.is_empty_from(layout.width);
        let is_width_sure = layout
            .header
            .is_some_and(|header| header.width == layout.row_width);
        if is_full || cells < layout.width && is_width_sure && !row.dialect.is_blanks() {
            return Ok(());
        }
        let cells = counted(cells, "cells");
        let fault = format!("has {cells}, but the table has {}", layout.width);
        let unescaped = row.without_escapes();
        if row.dialect.row(&unescaped, Position::START).width == layout.row_width {
            let advice = "backslash escapes are not read, so export it as standard CSV";
            return Err(row.refusal(&fault).advise_on_file(advice));
        }
        Err(row.refusal(&fault).advise(
            "give every column a name, put quotes around text that holds the delimiter, and write \
             numbers with no separators",
        ))
    }

    /// The refusal of a cell, with the option that would make its row something else.
    fn flawed(&self, row: &Row, cell: &[u8], flaw: Flaw) -> Error {
        let error = flaw.refusal(cell).on_line(row.start.line);
        let has_no_header = self.layout.header.is_none() && row.dialect.options.header.is_none();
        let is_first = has_no_header && row.start.line == self.layout.first_line();
        if is_first && (cell.is_empty() || cell::is_word(cell)) {
            error.settled_by("header", "true", "if the line is a header")
        } else if !self.is_named && flaw == Flaw::Grouped && cell == row.text {
            error.settled_by("delimiter", "comma", "or space, if that divides the cells")
        } else {
            error
        }
    }
}
