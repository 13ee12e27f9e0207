//! One column of a CSV or TSV table. Unlike a list, a table is read strictly: each row below the
//! header gives exactly one value, so that the answers can be put back beside their rows.

mod columns;
mod regular;
mod rows;
mod survey;

use memchr::memchr_iter;

use super::refusal::refuse;
use super::text::titles::MAX_TITLES;
use super::{Code, Error, Input, Shape, Skipped, number, quote, scan};
use crate::parallel;
use crate::solvers::{MAX_COUNT, Problem};
use columns::Column;
use rows::{Row, Rows};
use survey::{Start, Survey};

/// The most that [`read`] allocates beside the values, for a text of `length` bytes.
pub fn scratch_bytes(length: usize) -> usize {
    // A cell of the header may be decoded as a name, at up to three bytes for each of its own.
    let name = 3 * length.min(rows::MAX_ROW_BYTES);
    let row = rows::scratch_bytes(length);
    row + name.max(regular::scratch_bytes(length)) + survey::SCRATCH_BYTES
}

/// Reads the column of `text` that `column` names, or whose place it gives.
pub fn read(text: &[u8], column: &str, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let column = Column::parse(column)?;
    let table = Table::find(text, &column, shape.list_name(problem))?;
    let (values, skipped) = table.read()?;
    Ok(Input {
        skipped,
        ..Input::from_list(values, shape)
    })
}

/// The refusal of a text that was sent as a list, if it is a table.
pub fn ask_for_column(text: &[u8]) -> Option<Error> {
    /// Enough to know a table by, in little memory.
    const START_BYTES: usize = 16 * 1024;
    let text = &text[..text.len().min(START_BYTES)];
    let survey = Survey::of(text, None);
    let start = survey.start_by_numbers();
    if !survey.is_table(&start) {
        return None;
    }
    let mut problem = "the text is a table, but a list is one column or one row".to_owned();
    if start.header.is_none() && survey.delimiter == b',' {
        problem += ". If the commas are inside numbers, write whole units with no separators";
    }
    Some(columns::offer(&problem, text, &survey, &start))
}

/// A table in which the wanted column has been found.
struct Table<'a> {
    text: &'a [u8],
    delimiter: u8,
    start: Start,
    /// The wanted column, from 0.
    index: usize,
    /// What the values are, for a refusal.
    field: &'static str,
}

impl<'a> Table<'a> {
    fn find(text: &'a [u8], column: &Column, field: &'static str) -> Result<Self, Error> {
        let survey = Survey::of(text, Some(column));
        let offer = |problem: String, start| columns::offer(&problem, text, &survey, &start);
        let (start, index) = match column {
            &Column::At(index) => {
                let start = survey.start_by_numbers();
                if index >= start.width {
                    return Err(offer(
                        format!("the table has no column {}", index + 1),
                        start,
                    ));
                }
                (start, index)
            }
            Column::Named(name) => {
                let shown = quote(name.given.as_bytes());
                let Some(start) = survey.start_by_name() else {
                    let problem = format!("the table has no column {shown}");
                    return Err(offer(problem, survey.start_by_numbers()));
                };
                let found = Rows::new(text, survey.delimiter)
                    .with_row_at(start.line - 1, |header| name.find_in(header));
                let Some(index) = found.flatten() else {
                    return Err(offer(
                        format!("the table has several columns {shown}"),
                        start,
                    ));
                };
                (start, index)
            }
        };
        Ok(Self {
            text,
            delimiter: survey.delimiter,
            start,
            index,
            field,
        })
    }

    fn read(&self) -> Result<(Vec<i64>, Skipped), Error> {
        let mut values = Vec::with_capacity(self.most_values());
        let mut skipped = Skipped::default();
        let mut titles = 0;
        let mut empty_rows = 0;
        // The line below the last row that held anything.
        let mut next_line = 1;
        let mut rows = Rows::new(self.text, self.delimiter);
        while let Some(row) = rows.next() {
            check_whole(&row)?;
            if row.is_empty() {
                empty_rows += 1;
                if empty_rows > MAX_COUNT {
                    return Err(Error::too_many("empty rows"));
                }
                continue;
            }
            if row.line < self.start.line {
                titles += 1;
                if titles > MAX_TITLES {
                    refuse!("at most {MAX_TITLES} titles may stand above the first value");
                }
                if self.is_reported(&row) {
                    skipped.add_title(row.line);
                }
            } else {
                let value = (self.value(&row, next_line))
                    .map_err(|error| error.in_field(self.field, Some(values.len())))?;
                if values.len() == MAX_COUNT {
                    return Err(Error::too_many(self.field));
                }
                if row.line > next_line && !values.is_empty() {
                    skipped.add_empty(next_line..row.line);
                }
                values.push(value);
            }
            next_line = row.last_line + 1;
            if values.len() == 1 && regular::extend(&mut values, self, rows.rest()) {
                return Ok((values, skipped));
            }
        }
        if !rows.is_at_end() {
            return Err(too_long(next_line));
        }
        if values.is_empty() {
            refuse!("the table has no row with a number below its header");
        }
        Ok((values, skipped))
    }

    /// Each value takes a line and a run of digits.
    fn most_values(&self) -> usize {
        let count = |byte| memchr_iter(byte, self.text).count();
        let (lines, numbers) = parallel::join(
            self.text.len() / 2,
            || 1 + count(b'\n') + count(b'\r'),
            || scan::count_numbers(self.text),
        );
        lines.min(numbers).min(MAX_COUNT)
    }

    /// Comments are not reported as skipped, unless they could be the header or a row of values.
    fn is_reported(&self, title: &Row) -> bool {
        let is_header = self
            .start
            .header
            .is_some_and(|header| header.line == title.line);
        let is_spacer = title.cells().all(<[u8]>::is_empty);
        let is_remark = title.is_comment() && !title.cells().any(number::is_number);
        is_header || !is_spacer && !is_remark
    }

    /// The value of a row. The lines from `next_line` up to it are empty.
    #[inline]
    fn value(&self, row: &Row, next_line: usize) -> Result<i64, Error> {
        let width = self.start.width;
        if row.line > next_line && (width == 1 || row.width() == 1) {
            let problem = "an empty line in a table of one column is a missing value; leave it \
                out or fill it in";
            return Err(Error::at_line(next_line, problem));
        }
        // A stray delimiter moves the later cells along. With no header, the width comes from the
        // first row, which may itself have one, so a shorter row is suspect too.
        let is_long = row.width() > width && row.cells().skip(width).any(|cell| !cell.is_empty());
        let is_short = row.width() < width && self.start.header.is_none();
        if is_long || is_short {
            let problem = format_args!(
                "{} has {} cells, but the table has {width}; give every column a name, put quotes \
                 around text that holds the delimiter, and write numbers with no separators",
                quote(row.text),
                row.width()
            );
            return Err(Error::at_line(row.line, problem));
        }
        let cell = row.cell(self.index).unwrap_or_default();
        read_cell(cell).map_err(|flaw| flaw.at_line(row.line, cell))
    }
}

/// Refuses a row that the `csv` crate has cut short or run together with others.
fn check_whole(row: &Row) -> Result<(), Error> {
    if row.is_too_long {
        return Err(too_long(row.line));
    }
    if row.last_line > row.line && row.has_bad_quote() {
        let problem = format_args!(
            "{} opens a quote that is not closed at the end of a cell; inside quotes, write a \
             quote twice",
            quote(row.text)
        );
        return Err(Error::at_line(row.line, problem));
    }
    Ok(())
}

fn too_long(line: usize) -> Error {
    let problem = "a row, with the empty lines above it, is longer than the limit of 1 MiB; look \
        for a quote that is not closed";
    Error {
        code: Code::TooLarge,
        ..Error::at_line(line, problem)
    }
}

#[inline]
fn read_cell(cell: &[u8]) -> Result<i64, number::Flaw> {
    number::written(without_zero_decimals(cell))
}

/// Drops the decimal comma of `440,0` or `440,00`. With three zeros it could mark thousands.
#[inline(always)]
fn without_zero_decimals(cell: &[u8]) -> &[u8] {
    match cell {
        [whole @ .., b',', b'0'] | [whole @ .., b',', b'0', b'0']
            if matches!(
                number::split_digits(number::split_sign(whole).1),
                ([_, ..], [])
            ) =>
        {
            whole
        }
        _ => cell,
    }
}
