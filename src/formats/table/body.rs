//! Says what each row below the header is: a value, something to skip, or a fault.

use std::ops::Range;

use super::cell;
use super::columns::{self, Column};
use super::delimiter;
use super::layout::Layout;
use super::options::{Delimiter, TableOptions};
use super::row::{MAX_ROW_BYTES, Position, Row};
use super::split::Quotes;
use crate::cpu::Cpu;
use crate::error::Error;
use crate::formats::number::{self, Flaw};
use crate::formats::{Source, blanks, quote};
use crate::solvers::MAX_COUNT;

/// A table in which the wanted column has been found.
pub struct Body<'a> {
    /// The whole table, titles and all.
    pub text: &'a [u8],
    pub layout: Layout<'a>,
    /// The wanted column, from 0.
    pub index: usize,
    /// How many cells a row has.
    pub row_width: usize,
    /// What the header would give, if it were read as a row.
    header_value: Option<i64>,
    options: TableOptions,
}

/// What a row below the header is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Value(i64),
    Empty,
    Comment,
    /// The header again, where files were joined.
    Header,
    /// A line such as `(2 rows)`.
    Count(usize),
}

impl<'a> Body<'a> {
    /// Finds the column that `source` picks. `text` is its body decoded.
    pub fn of(text: &'a [u8], source: &Source) -> Result<Self, Error> {
        let options = source.table;
        let Some(column) = source.column else {
            let layout = delimiter::choose(text, &Column::At(0), options)?;
            let problem = "the options of a table are given, but no column";
            return Err(columns::offer(problem, &layout));
        };
        let column = Column::parse(column)?;
        if column.index().is_none() && options.header == Some(false) {
            let problem = "header is false, so no column has a name; pick one by its place from 1";
            return Err(Error::malformed(problem).in_field("header", None));
        }
        let layout = delimiter::choose(text, &column, options)?;
        let is_only_comments = layout.width == 0 && text.starts_with(b"#");
        let index = match column.index() {
            Some(index) if is_only_comments => index,
            _ => column.index_in(&layout)?,
        };
        let name = layout.header.and_then(|header| header.cell(index));
        let mut body = Self {
            text,
            layout,
            index,
            row_width: layout.width.max(layout.padded_width.unwrap_or(0)),
            header_value: name.and_then(|name| cell::value(name).ok()),
            options,
        };
        let doubtful_row = layout.first_row.filter(|_| layout.is_header_in_doubt);
        if let Some(row) = doubtful_row.filter(|_| index > 0) {
            return Err(body.header_in_doubt(&row));
        }
        if layout.header.is_none() {
            body.layout.start = body.first_marked_row().or(layout.start);
        }
        Ok(body)
    }

    /// The rows above the values: the titles, comments and header.
    pub fn top_rows(&self) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let end = self.layout.start.map_or(usize::MAX, |start| start.offset);
        let rows = self.layout.dialect.rows(self.text, Position::START);
        rows.take_while(move |row| row.start.offset < end)
    }

    /// The rows from `start` on that have a value, each with its value.
    pub fn values_from(&self, start: Position) -> impl Iterator<Item = (Row<'a>, i64)> {
        let rows = self.layout.dialect.rows(self.text, start);
        rows.filter_map(|row| match self.kind(&row) {
            Ok(Kind::Value(value)) => Some((row, value)),
            _ => None,
        })
    }

    /// The sample leaves out the lines that start as comments do. With no header, the table starts
    /// at the first of them that is a row of values.
    fn first_marked_row(&self) -> Option<Position> {
        let is_row = |row: &Row| row.is_remark() && matches!(self.kind(row), Ok(Kind::Value(_)));
        let first = self.top_rows().take(MAX_COUNT).find(is_row)?;
        Some(first.start)
    }

    /// The row at `start`, and its value if it is of the usual sort: full, and with nothing about
    /// it that [`Self::kind`] must judge. It is read from the text up to `end`.
    #[inline(always)]
    pub fn row_at(&self, cpu: impl Cpu, start: Position, end: usize) -> (Row<'a>, Option<i64>) {
        let text = &self.text[..end];
        let (row, cell) = self.layout.dialect.split_row(cpu, text, start, self.index);
        (row, self.usual_value(cpu, &row, cell))
    }

    #[inline(always)]
    fn usual_value(&self, cpu: impl Cpu, row: &Row, cell: Range<usize>) -> Option<i64> {
        let is_usual = row.width == self.row_width
            && row.quotes == Quotes::Sound
            && row.text.len() <= MAX_ROW_BYTES
            && !row.may_be_comment()
            && (row.width == self.layout.width || self.ends_with_one_empty_cell(row));
        if !is_usual {
            return None;
        }
        let value = cell::value_at(cpu, self.text, cell).ok()?;
        (Some(value) != self.header_value).then_some(value)
    }

    #[inline(always)]
    fn ends_with_one_empty_cell(&self, row: &Row) -> bool {
        row.width == self.layout.width + 1 && row.text.ends_with(&[row.dialect.delimiter.byte()])
    }

    pub fn kind(&self, row: &Row) -> Result<Kind, Error> {
        if row.is_empty() {
            return Ok(Kind::Empty);
        }
        if self.repeats_header(row) {
            return Ok(Kind::Header);
        }
        if let Some(count) = row.row_count() {
            return Ok(Kind::Count(count));
        }
        if self.is_comment(row) {
            return Ok(Kind::Comment);
        }
        self.check_width(row)?;
        let cell = row.cell(self.index).unwrap_or_default();
        match cell::value(cell) {
            Ok(value) => Ok(Kind::Value(value)),
            Err(flaw) => Err(self.flawed(row, cell, flaw)),
        }
    }

    /// A header of nothing but numbers cannot be told from a row that equals it.
    fn repeats_header(&self, row: &Row) -> bool {
        let Some(header) = self.layout.header else {
            return false;
        };
        // Comparing the lengths first keeps the time linear below a long header.
        let is_alike = row.width == header.width && header.text.len() <= 4 * row.text.len();
        let is_same = || {
            blanks::trim(row.text) == blanks::trim(header.text) || row.cells().eq(header.cells())
        };
        is_alike && is_same() && !header.cells().all(cell::is_number)
    }

    /// A label may start with `#`, so by default a line that has the cells of a row is one.
    fn is_comment(&self, row: &Row) -> bool {
        if !row.may_be_comment() {
            return false;
        }
        if self.options.comment == Some(true) || row.has_marker() {
            return true;
        }
        if self.is_title_of_lone_column(row) {
            return true;
        }
        let is_full = (self.layout.width..=self.row_width).contains(&row.width);
        let is_short_row = row.width < self.layout.width
            && self.layout.header.is_some()
            && row.cell(self.index).is_some_and(cell::is_number);
        !is_full && !is_short_row
    }

    /// Above a single column that is picked by place, any words may stand until the first value.
    fn is_title_of_lone_column(&self, row: &Row) -> bool {
        let layout = &self.layout;
        let is_below = |first: Row| first.start.line > row.start.line;
        layout.width == 1
            && !layout.has_name
            && layout.first_row.is_some_and(is_below)
            && row.cells().all(cell::is_word)
    }

    /// A stray delimiter moves the later cells along, so a row must not be too wide. It may be
    /// short, unless the table's width is itself in doubt, or a cell may be missing in its middle.
    fn check_width(&self, row: &Row) -> Result<(), Error> {
        let width = self.layout.width;
        let is_sound = if row.width > width {
            row.is_empty_from(width) && self.is_only_padded(row)
        } else {
            let may_be_short = self.layout.header.is_some()
                && self.row_width == width
                && self.layout.unnamed == 0
                && row.dialect.delimiter != Delimiter::Space;
            row.width == self.row_width || may_be_short
        };
        if is_sound {
            return Ok(());
        }
        let problem = format_args!(
            "{} has {} cells, but the table has {width}; give every column a name, put quotes \
             around text that holds the delimiter, and write numbers with no separators",
            quote(row.text),
            row.width
        );
        Err(Error::at_line(row.start.line, problem))
    }

    /// Whether the empty cells that make a row too wide are no sign that its value has moved. Either
    /// every row ends with a delimiter, or the value comes first and no digits were cut off it.
    fn is_only_padded(&self, row: &Row) -> bool {
        let is_like_the_others = row.width == self.row_width || row.is_empty_from(self.index + 1);
        let may_be_cut = matches!(row.cell(1), Some([b'0'..=b'9', ..]));
        self.layout.padded_width.is_some() && is_like_the_others || self.index == 0 && !may_be_cut
    }

    /// The refusal of a cell, with the option that would make its row something else.
    fn flawed(&self, row: &Row, cell: &[u8], flaw: Flaw) -> Error {
        let error = flaw.at_line(row.start.line, cell);
        let is_first = self.layout.header.is_none() && Some(row.start) == self.layout.start;
        let may_be_name = cell.is_empty() || flaw == Flaw::Word && !number::is_date(cell);
        if row.may_be_comment() && (row.is_remark() || flaw == Flaw::Word) {
            self.with_columns(error)
                .settled_by("comment", "true", "if the line is a comment")
        } else if is_first && may_be_name && self.options.header.is_none() {
            self.with_columns(error)
                .settled_by("header", "true", "if the line is a header")
        } else {
            error
        }
    }

    fn header_in_doubt(&self, row: &Row) -> Error {
        let problem = format_args!(
            "{} may be a row of values, or a header that names a column with a number",
            quote(row.text)
        );
        let error = self.with_columns(Error::at_line(row.start.line, problem));
        error.settled_by("header", "true", "if it is a header, and false if not")
    }

    fn with_columns(&self, error: Error) -> Error {
        Error {
            columns: columns::list(&self.layout),
            ..error
        }
    }
}
