//! Goes down a table row by row, and judges what depends on the rows above: empty lines, counts
//! and limits.

use super::body::{Body, Kind};
use super::row::{Position, Row};
use crate::cpu::Cpu;
use crate::error::Error;
use crate::formats::refusal::refuse;
use crate::formats::skipped::Gaps;
use crate::formats::text::titles::MAX_TITLES;
use crate::formats::{Skipped, quote};
use crate::solvers::MAX_COUNT;

pub struct Reader<'a> {
    body: &'a Body<'a>,
    field: &'static str,
    /// Where the next row starts.
    pub next: Position,
    /// How many values there have been.
    pub count: usize,
    /// How many of them a line such as `(2 rows)` has counted.
    counted: usize,
    /// How many rows have been judged one by one.
    passed: usize,
    /// Where the last row that held anything ended.
    after_filled: Position,
    /// The first empty line below the last value or title.
    first_empty: Option<usize>,
    /// The empty lines to report, once there is a value above them.
    gaps: Option<Gaps>,
    pub skipped: Skipped,
    /// How many cells the widest row of values has.
    pub widest: usize,
}

impl<'a> Reader<'a> {
    pub fn new(body: &'a Body<'a>, field: &'static str) -> Self {
        Self {
            body,
            field,
            next: Position::START,
            count: 0,
            counted: 0,
            passed: 0,
            after_filled: Position::START,
            first_empty: None,
            gaps: None,
            skipped: Skipped::default(),
            widest: body.row_width,
        }
    }

    /// Passes the titles and the header. A comment is reported as skipped only if it could be a
    /// row of values, or if it has the column's name.
    pub fn pass_titles(&mut self) -> Result<(), Error> {
        let layout = &self.body.layout;
        let header_start = layout.header.map(|header| header.start);
        let mut titles = 0;
        for row in self.body.top_rows() {
            if !self.pass(&row)? {
                continue;
            }
            self.first_empty = None;
            let is_reported = if header_start == Some(row.start) {
                layout.has_name || !row.text.starts_with(b"# ")
            } else if row.may_be_comment() {
                layout.dialect.comment.is_none() && row.width == layout.width && row.has_number()
            } else {
                titles += 1;
                row.filled() > 0
            };
            if titles > MAX_TITLES {
                refuse!("at most {MAX_TITLES} titles may stand above the first value");
            }
            if is_reported {
                self.skipped.add_title(row.start.line);
            }
        }
        Ok(())
    }

    /// Moves below a row, and returns whether it holds anything.
    fn pass(&mut self, row: &Row) -> Result<bool, Error> {
        row.check_whole(self.after_filled)?;
        self.passed += 1;
        if self.passed > self.count + MAX_COUNT {
            return Err(Error::too_many("rows with no value"));
        }
        self.next = row.next;
        if row.is_empty() {
            self.first_empty.get_or_insert(row.start.line);
            if !row.text.is_empty() {
                self.after_filled = row.next;
            }
            return Ok(false);
        }
        self.after_filled = row.next;
        Ok(true)
    }

    /// Whether the next row is at `offset`, with no empty line above it that must be judged.
    pub fn is_at(&self, offset: usize) -> bool {
        self.next.offset == offset && self.first_empty.is_none()
    }

    /// Moves to `next`, past rows that each had a value.
    #[inline(always)]
    pub fn pass_values(&mut self, rows: usize, next: Position) {
        self.count += rows;
        self.next = next;
        self.after_filled = next;
        self.gaps = Some(Gaps::from_line(next.line));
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
            let (row, usual) = self.body.row_at(cpu, self.next, self.body.text.len());
            let value = match usual {
                Some(value) if self.first_empty.is_none() => value,
                _ => match self.read_unusual(&row)? {
                    Some(value) => value,
                    None => continue,
                },
            };
            let Some(slot) = values.get_mut(self.count) else {
                return Err(Error::too_many(self.field));
            };
            *slot = value;
            self.pass_values(1, row.next);
        }
        Ok(())
    }

    /// The value of a row, if it has one.
    fn read_unusual(&mut self, row: &Row) -> Result<Option<i64>, Error> {
        if !self.pass(row)? {
            return Ok(None);
        }
        let kind = self.body.kind(row);
        let line = row.start.line;
        if kind == Ok(Kind::Comment) {
            if let Some(gaps) = &mut self.gaps {
                gaps.pass_comment(line);
            }
            return Ok(None);
        }
        let is_one_column = match kind {
            Ok(Kind::Count(_)) => false,
            _ => self.body.layout.width == 1 || row.width == 1,
        };
        if let Some(empty) = self.first_empty.take().filter(|_| is_one_column) {
            let problem = "an empty line in a table of one column is a missing value; leave it \
                out or fill it in";
            return Err(self.about_value(Error::at_line(empty, problem)));
        }
        if let Some(gaps) = &mut self.gaps {
            gaps.pass_value(line, &mut self.skipped);
        }
        match kind.map_err(|error| self.about_value(error))? {
            Kind::Value(value) => {
                self.widest = self.widest.max(row.width);
                return Ok(Some(value));
            }
            Kind::Count(count) => self.check_count(row, count)?,
            Kind::Header | Kind::Empty | Kind::Comment => {}
        }
        self.skipped.add_title(line);
        Ok(None)
    }

    fn check_count(&mut self, row: &Row, count: usize) -> Result<(), Error> {
        let found = self.count - self.counted;
        self.counted = self.count;
        if found == count {
            return Ok(());
        }
        let problem = format_args!(
            "{} does not match the rows above it, which give {found}; look for a missing value \
             or a lost row",
            quote(row.text)
        );
        Err(Error::at_line(row.start.line, problem))
    }

    /// Names the value that a refusal is about, unless it names an option.
    fn about_value(&self, error: Error) -> Error {
        match error.field {
            Some(_) => error,
            None => error.in_field(self.field, Some(self.count)),
        }
    }
}
