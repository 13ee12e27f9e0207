//! Goes down a table row by row, and judges what depends on the rows above: empty lines, counts
//! and limits.

use std::mem;

use super::row::{MAX_ROW_BYTES, Row};
use super::rules::{RowKind, Table};
use crate::cpu::Cpu;
use crate::error::Error;
use crate::formats::line::Position;
use crate::formats::refusal::too_many;
use crate::formats::skipped::{Skipped, Tally};
use crate::formats::title::{self, MAX_TITLES};
use crate::solvers::MAX_COUNT;

pub struct RowReader<'a> {
    table: &'a Table<'a>,
    /// What the values are, for a refusal.
    field: &'static str,
    /// Where the next row starts.
    pub next: Position,
    /// How many values there have been.
    pub count: usize,
    /// How many of them a line such as `(2 rows)` has counted.
    counted: usize,
    /// How many rows have been judged one by one.
    passed: usize,
    /// Where the last line with any bytes ended.
    after_filled: Position,
    /// The empty lines since the last row.
    empty: Tally,
    skipped: Skipped,
}

impl<'a> RowReader<'a> {
    /// Passes the titles and the header.
    pub fn below_header(table: &'a Table<'a>, field: &'static str) -> Result<Self, Error> {
        let mut reader = Self {
            table,
            field,
            next: Position::START,
            count: 0,
            counted: 0,
            passed: 0,
            after_filled: Position::START,
            empty: Tally::default(),
            skipped: Skipped::default(),
        };
        let layout = &table.layout;
        let mut titles = 0;
        while reader.next.offset < layout.start.offset {
            let row = layout.dialect.row(table.text, reader.next);
            reader.pass(&row)?;
            row.check_quotes()?;
            // A comment is listed only if it has the column's name, or could be a row of values.
            let is_like_row = row.width == layout.width && row.has_number() || row.spans_lines();
            if layout.header.is_some() && row.next == layout.start {
                if table.is_named || !row.text.starts_with(b"# ") {
                    reader.skipped.headers.add(row.start.line);
                }
            } else if !row.may_be_comment() && !row.is_empty_from(0) {
                titles += 1;
                reader.skipped.titles.add(row.start.line);
            } else if is_like_row && layout.dialect.options.comment.is_none() {
                reader.skipped.titles.add(row.start.line);
            }
            if titles > MAX_TITLES {
                return Err(Error::malformed(title::limit()).on_line(row.start.line));
            }
        }
        Ok(reader)
    }

    /// Moves below a row, if it is within the limits.
    fn pass(&mut self, row: &Row) -> Result<(), Error> {
        if row.end() - self.after_filled.offset > MAX_ROW_BYTES {
            let cause = "a row, with the empty lines above it, is longer than the limit of 1 MiB";
            let error = Error::too_large(cause).advise("look for a quote that is not closed");
            return Err(error.on_line(self.after_filled.line));
        }
        self.passed += 1;
        if self.passed > self.count + MAX_COUNT {
            return Err(too_many("rows with no value"));
        }
        self.next = row.next;
        if !row.text.is_empty() {
            self.after_filled = row.next;
        }
        Ok(())
    }

    /// Whether the next row is at `offset`, with no empty line above it that must be judged.
    pub fn is_at(&self, offset: usize) -> bool {
        self.next.offset == offset && self.empty.count == 0
    }

    /// Moves to `next`, past rows that each had a value.
    #[inline(always)]
    pub fn pass_values(&mut self, rows: usize, next: Position) {
        self.count += rows;
        self.next = next;
        self.after_filled = next;
    }

    /// Reads the rows that start before `end`.
    #[inline(always)]
    pub fn read_rows(
        &mut self,
        cpu: impl Cpu,
        end: usize,
        values: &mut [i64],
    ) -> Result<(), Error> {
        while self.next.offset < end {
            let (row, usual) = self.table.row_at(cpu, self.next, self.table.text.len());
            let value = match usual {
                Some(value) if self.empty.count == 0 => value,
                _ => match self.read_unusual(&row)? {
                    Some(value) => value,
                    None => continue,
                },
            };
            let Some(slot) = values.get_mut(self.count) else {
                return Err(too_many(self.field));
            };
            *slot = value;
            self.pass_values(1, row.next);
        }
        Ok(())
    }

    /// The value of a row, if it has one.
    fn read_unusual(&mut self, row: &Row) -> Result<Option<i64>, Error> {
        self.pass(row)?;
        let line = row.start.line;
        let kind = self.table.kind(row);
        match kind {
            // Blanks after the last line break are no line.
            Ok(RowKind::Empty) if row.end() < row.next.offset => self.empty.add(line),
            Ok(RowKind::Empty | RowKind::Comment) => {}
            Ok(RowKind::Count(_)) => self.list_empty_lines(false)?,
            _ => self.list_empty_lines(self.table.layout.width == 1 || row.width == 1)?,
        }
        match kind.map_err(|error| self.about_value(error))? {
            RowKind::Value(value) => return Ok(Some(value)),
            RowKind::Count(count) => self.check_count(row, count)?,
            RowKind::Header => self.skipped.headers.add(line),
            RowKind::Empty | RowKind::Comment => {}
        }
        Ok(None)
    }

    /// Lists the empty lines since the last row, or refuses them if they `are_cells`.
    fn list_empty_lines(&mut self, are_cells: bool) -> Result<(), Error> {
        let mut empty = mem::take(&mut self.empty);
        if let Some(&line) = empty.lines.first().filter(|_| are_cells) {
            let cause = "an empty line in a table of one column is a missing value";
            let error = Error::malformed(cause).advise("leave it out or fill it in");
            return Err(self.about_value(error.on_line(line)));
        }
        if self.count > 0 {
            self.skipped.empty_between.append(&mut empty);
        }
        Ok(())
    }

    fn check_count(&mut self, row: &Row, count: usize) -> Result<(), Error> {
        let found = self.count - self.counted;
        self.counted = self.count;
        self.skipped.counts.add(row.start.line);
        if found == count {
            return Ok(());
        }
        let error = row.refusal(&format!(
            "does not match the rows above it, which give {found}"
        ));
        Err(error.advise("look for a missing value or a lost row"))
    }

    /// Names the value that a refusal is about, unless it names an option.
    fn about_value(&self, error: Error) -> Error {
        match error.field {
            Some(_) => error,
            None => error.in_field(self.field, Some(self.count)),
        }
    }

    /// What was skipped, once all the rows have been read.
    pub fn finish(mut self) -> Skipped {
        if self.table.layout.width == 1 {
            self.skipped.empty_end = self.empty;
        }
        self.skipped
    }
}
