//! Gathers the values of a table.
//!
//! The text is cut into parts at line breaks, and each part is first tried on any thread, in the
//! hope that it holds only usual rows. Such a try never decides anything: at an unusual row it
//! gives up. One thread then goes down the table. It takes the values of each part that was read
//! and does start with a row, and reads the others row by row.

use std::ops::Range;

use memchr::memchr2;

use super::body::{Body, Kind};
use super::split::{Position, Row};
use crate::cpu::{Cpu, Isa, dispatch};
use crate::error::Error;
use crate::formats::refusal::refuse;
use crate::formats::skipped::Gaps;
use crate::formats::text::titles::MAX_TITLES;
use crate::formats::{Skipped, quote, scan};
use crate::parallel;
use crate::solvers::MAX_COUNT;

/// The least length of a part. With its values, it stays in a core's own cache.
pub const PART_BYTES: usize = 128 * 1024;

/// The memory that the lists of parts take, for a text of `length` bytes.
pub fn scratch_bytes(length: usize) -> usize {
    const BYTES_PER_PART: usize = 512;
    (length / PART_BYTES + 2) * BYTES_PER_PART
}

/// What a table holds.
pub struct Found {
    pub values: Vec<i64>,
    pub skipped: Skipped,
    /// All the rows below the header, in order.
    pub parts: Vec<Part>,
    /// How many cells the widest row of values has.
    pub widest: usize,
}

/// Some whole rows.
pub struct Part {
    pub start: Position,
    /// The offset of the row below them.
    pub end: usize,
    /// The places of their values among all.
    pub values: Range<usize>,
}

/// Reads every row. `field` is what the values are, for a refusal.
pub fn read(body: &Body, field: &'static str) -> Result<Found, Error> {
    let mut reader = Reader::new(body, field);
    reader.pass_titles()?;
    let ranges = cut(body.text, reader.next.offset);
    let work = body.text.len() / 8;
    let rooms = parallel::map(work, &ranges, |range| {
        most_values(&body.text[range.clone()])
    });
    let mut values = vec![0; rooms.iter().sum::<usize>().min(MAX_COUNT)];

    let mut free = &mut values[..];
    let slots = rooms.iter().map(|&room| {
        let room = room.min(free.len());
        free.split_off_mut(..room).unwrap_or_default()
    });
    let tries = parallel::map(work, ranges.iter().zip(slots), |(range, slots)| {
        dispatch!(Isa::best(), |cpu| try_part(cpu, body, range.clone(), slots))
    });

    let mut parts = Vec::with_capacity(ranges.len());
    let mut first_slot = 0;
    for ((range, room), tried) in ranges.into_iter().zip(rooms).zip(tries) {
        let start = reader.next;
        let first_value = reader.count;
        match tried {
            Some(tried) if start.offset == range.start && reader.first_empty.is_none() => {
                if first_slot != first_value {
                    values.copy_within(first_slot..first_slot + tried.rows, first_value);
                }
                let next = Position {
                    offset: range.end,
                    line: start.line + tried.lines,
                };
                reader.pass_values(tried.rows, next);
            }
            _ => dispatch!(Isa::best(), |cpu| reader.read_rows(
                cpu,
                range.end,
                &mut values
            ))?,
        }
        first_slot += room;
        parts.push(Part {
            start,
            end: reader.next.offset,
            values: first_value..reader.count,
        });
    }
    values.truncate(reader.count);
    Ok(Found {
        values,
        skipped: reader.skipped,
        parts,
        widest: reader.widest,
    })
}

/// Cuts the text from `start` on, just after line breaks.
fn cut(text: &[u8], mut start: usize) -> Vec<Range<usize>> {
    let mut ranges = Vec::with_capacity(text.len() / PART_BYTES + 1);
    while start < text.len() {
        let least = text.len().min(start + PART_BYTES);
        let end = match memchr2(b'\n', b'\r', &text[least..]).map(|past| least + past) {
            Some(at) if text[at..].starts_with(b"\r\n") => at + 2,
            Some(at) => at + 1,
            None => text.len(),
        };
        ranges.push(start..end);
        start = end;
    }
    ranges
}

/// Each value takes a line and a run of digits.
fn most_values(part: &[u8]) -> usize {
    let lines = dispatch!(Isa::best(), |cpu| count_lines(cpu, part));
    lines.min(scan::count_numbers(part))
}

/// Counts the lines that are not empty, by the line breaks that end them.
#[inline(always)]
fn count_lines(cpu: impl Cpu, part: &[u8]) -> usize {
    let (blocks, tail) = part.as_chunks();
    let mut last = [b'\n'; 64];
    last[..tail.len()].copy_from_slice(tail);
    let mut lines = 0;
    let mut follows_break = 1;
    for block in blocks.iter().chain([&last]) {
        let breaks = cpu.any_of(block, *b"\n\r");
        lines += (breaks & !(breaks << 1 | follows_break)).count_ones() as usize;
        follows_break = breaks >> 63;
    }
    lines
}

/// A part that held only usual rows.
#[derive(Clone, Copy)]
struct Tried {
    rows: usize,
    lines: usize,
}

/// Puts the values of a part into `slots`, if its rows are all usual.
#[inline(always)]
fn try_part(cpu: impl Cpu, body: &Body, range: Range<usize>, slots: &mut [i64]) -> Option<Tried> {
    let mut next = Position {
        offset: range.start,
        line: 0,
    };
    let mut rows = 0;
    while next.offset < range.end {
        let (row, value) = body.row_at(cpu, next, range.end);
        *slots.get_mut(rows)? = value?;
        rows += 1;
        next = row.next;
    }
    Some(Tried {
        rows,
        lines: next.line,
    })
}

/// Goes down a table, and judges what depends on the rows above.
struct Reader<'a> {
    body: &'a Body<'a>,
    field: &'static str,
    /// Where the next row starts.
    next: Position,
    /// How many values there have been.
    count: usize,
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
    skipped: Skipped,
    widest: usize,
}

impl<'a> Reader<'a> {
    fn new(body: &'a Body<'a>, field: &'static str) -> Self {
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
    fn pass_titles(&mut self) -> Result<(), Error> {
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

    /// Moves to `next`, past rows that each had a value.
    #[inline(always)]
    fn pass_values(&mut self, rows: usize, next: Position) {
        self.count += rows;
        self.next = next;
        self.after_filled = next;
        self.gaps = Some(Gaps::from_line(next.line));
    }

    /// Reads the rows that start before `end`.
    #[inline(always)]
    fn read_rows(&mut self, cpu: impl Cpu, end: usize, values: &mut [i64]) -> Result<(), Error> {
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
        let is_value = !matches!(kind, Ok(Kind::Header | Kind::Count(_)));
        let is_one_column = self.body.layout.width == 1 || is_value && row.width == 1;
        if let Some(empty) = self.first_empty.take().filter(|_| is_one_column)
            && !matches!(kind, Ok(Kind::Count(_)))
        {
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
