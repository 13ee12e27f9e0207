//! Reads text cell by cell. It takes every way of saving numbers that has one meaning, and names
//! the cause for every other.

use super::cells::{Cell, Content, Separator, cells};
use super::gaps;
use super::groups::has_grouped_digits;
use super::numbers::{Form, Numbers, Values};
use super::titles;
use crate::error::Error;
use crate::formats::line::{Line, Position, lines};
use crate::formats::number::Flaw;
use crate::formats::refusal::{self, too_many};
use crate::formats::scan::{self, MAX_NUMBERS};
use crate::formats::skipped::Skipped;
use crate::formats::source::Shape;
use crate::formats::{cell, table, title};
use crate::solvers::MAX_COUNT;

pub fn read(text: &[u8], shape: Shape, wants_report: bool) -> Result<Numbers<'_>, Error> {
    let heading = titles::read(text)?;
    let mut titles = heading.titles;
    let Some(first) = heading.first_data else {
        return Err(no_number(text, titles.first(), shape));
    };
    let last_title = titles.last().copied();
    if let Some(header) = last_title
        && shape != Shape::Solve
        && header.text.iter().any(|byte| b" \t,;".contains(byte))
        && table::is_table(text)
    {
        return Err(not_a_list(header, "names several columns"));
    }
    let (values, widths) = read_values(text, first, shape)?;
    let form = widths.form(shape)?;
    if form == Form::List && widths.first > 1 {
        check_row(first)?;
    }
    let is_column = form == Form::List && widths.first == 1;
    let has_header =
        form == Form::List && last_title.is_some_and(|last| last.next(text) == first.start);
    if has_header && widths.first == 2 && has_decimal_comma(first) {
        return Err(Flaw::Grouped.refusal(first.text).on_line(first.start.line));
    }
    if is_column && has_header {
        check_header(&titles)?;
    }

    let mut skipped = Skipped::default();
    if has_header && let Some(header) = titles.pop() {
        skipped.headers.add(header.start.line);
    }
    for title in titles {
        skipped.titles.add(title.start.line);
    }
    if wants_report && is_column {
        let start = last_title.map_or(Position::START, |last| last.next(text));
        gaps::list_all(text, start, &mut skipped);
    } else if widths.last_line - first.start.line >= widths.lines {
        gaps::list_between(text, first.start, wants_report, &mut skipped);
    }
    Ok(Numbers {
        values: Values::Converted(values),
        form,
        skipped,
    })
}

/// The line that holds each number in turn, in a text that has been read.
pub fn line_of_each(text: &[u8]) -> impl Iterator<Item = usize> {
    data_lines(text).flat_map(|line| cells(line.text).map(move |_| line.start.line))
}

/// The lines that hold values, in a text that has been read.
pub fn data_lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let first = titles::read(text)
        .ok()
        .and_then(|heading| heading.first_data);
    (first.into_iter())
        .flat_map(move |first| lines(text, first.start))
        .filter(|line| line.content() == Content::Cells)
}

fn no_number(text: &[u8], first_title: Option<&Line>, shape: Shape) -> Error {
    let advice = match shape {
        Shape::Solve => "give the instance and its queries as a contest input",
        Shape::Instance | Shape::Batch => "write one integer a line, with no labels",
    };
    let Some(&title) = first_title else {
        return Error::malformed("the text has no number in it").advise(advice);
    };
    let error = refusal(title, "is not a number, and no number stands below it").advise(advice);
    // With no line break at all, it may be the name of a file.
    if title.text.len() == text.len() {
        let request = "a file's contents and not its name (curl: put @ before the name)";
        return error.remedy(request, None, "");
    }
    error
}

/// Refuses a line such as `about 440` between the header and the values.
fn check_header(titles: &[Line]) -> Result<(), Error> {
    let header = title::header_among(titles.iter().map(|title| title.text));
    match titles.get(header + 1) {
        Some(line) => {
            let error = Flaw::Word.refusal(line.text).on_line(line.start.line);
            Err(error.note("If it is a title, start it with `# `"))
        }
        None => Ok(()),
    }
}

fn read_values<'a>(
    text: &'a [u8],
    first: Line<'a>,
    shape: Shape,
) -> Result<(Vec<i64>, Widths<'a>), Error> {
    let limit = match shape {
        Shape::Batch => MAX_COUNT,
        Shape::Instance | Shape::Solve => MAX_NUMBERS,
    };
    let mut values = Vec::with_capacity(scan::count_numbers(text).min(limit));
    let mut widths = Widths::default();
    for line in lines(text, first.start) {
        let before = values.len();
        for cell in cells(line.text) {
            let is_first = values.len() == before;
            // Only in a batch is it known by now which field a number belongs to.
            let value = read_cell(line, cell, is_first).map_err(|error| match shape {
                Shape::Batch => error.in_field("queries", Some(values.len())),
                Shape::Instance | Shape::Solve => error,
            })?;
            if values.len() == limit {
                return Err(too_many("values in a list"));
            }
            values.push(value);
            if cell.separator.is_punctuation() {
                widths.punctuated.get_or_insert(line);
            }
        }
        let width = values.len() - before;
        if width > 1 && has_grouped_digits(line.text, shape == Shape::Solve) {
            let error = refusal(line, "seems to hold a number with grouped digits");
            return Err(error.advise("drop the separators inside it, or write one value a line"));
        }
        if width > 0 {
            widths.add(line, width);
        }
    }
    Ok((values, widths))
}

#[inline(always)]
fn read_cell(line: Line, cell: Cell, is_first: bool) -> Result<i64, Error> {
    if cell.separator.is_punctuation() && (is_first || cell.separators > 1) {
        return Err(empty_cell(line));
    }
    cell::value(cell.text).map_err(|flaw| flaw.refusal(cell.text).on_line(line.start.line))
}

/// How the numbers lie on the lines.
#[derive(Default)]
struct Widths<'a> {
    /// How many lines hold numbers.
    lines: usize,
    last_line: usize,
    /// How many numbers the first of them holds.
    first: usize,
    /// Whether another holds more or fewer.
    uneven: bool,
    /// The first line with several numbers.
    wide: Option<Line<'a>>,
    /// The first line with a comma or semicolon between two numbers.
    punctuated: Option<Line<'a>>,
}

impl<'a> Widths<'a> {
    fn add(&mut self, line: Line<'a>, width: usize) {
        if self.lines == 0 {
            self.first = width;
        }
        self.lines += 1;
        self.last_line = line.start.line;
        self.uneven |= width != self.first;
        if width > 1 {
            self.wide.get_or_insert(line);
        }
    }

    /// Whether the numbers are a list or a contest input. Anything else is refused.
    fn form(&self, shape: Shape) -> Result<Form, Error> {
        let is_contest = shape == Shape::Solve || shape == Shape::Instance && self.uneven;
        if is_contest && self.punctuated.is_none() {
            return Ok(Form::Contest);
        }
        let Some(line) = self.punctuated.or(self.wide) else {
            return Ok(Form::List);
        };
        if shape == Shape::Solve {
            let fault = "has commas or semicolons, but only white space separates the numbers \
                of a contest input";
            return Err(refusal(line, fault));
        }
        if self.lines > 1 {
            return Err(not_a_list(line, "holds several values"));
        }
        Ok(Form::List)
    }
}

/// Refuses a lone row that may be something other than a list.
fn check_row(row: Line) -> Result<(), Error> {
    let second = cells(row.text).nth(1);
    let separator = second.map_or(Separator::Space, |cell| cell.separator);
    for cell in cells(row.text).skip(1) {
        if cell.separator != separator {
            return Err(refusal(row, "mixes separators").advise(
                "use only spaces, tabs, commas or semicolons between the values, and write whole \
                 units with no grouped digits",
            ));
        }
        if cell.separators > 1 {
            return Err(empty_cell(row));
        }
    }
    Ok(())
}

/// Whether a line is like `430,75` or `1,500`, which under a lone header is one number.
fn has_decimal_comma(line: Line) -> bool {
    let mut triples = line.text.array_windows();
    triples.any(|bytes| matches!(bytes, [b'0'..=b'9', b',', b'0'..=b'9']))
}

fn empty_cell(line: Line) -> Error {
    refusal(line, "has an empty cell, a missing value").advise("leave it out or fill it in")
}

fn not_a_list(line: Line, fault: &str) -> Error {
    let fault = format!("{fault}, but a list is one column or one row, not a table");
    let advice = "keep just the one column, with no thousands separators and no decimal commas";
    refusal(line, &fault).advise(advice)
}

fn refusal(line: Line, fault: &str) -> Error {
    refusal::of_line(line.start.line, line.text, fault)
}
