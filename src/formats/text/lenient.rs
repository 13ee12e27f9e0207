//! Reads text cell by cell. It takes every way of saving numbers that has one meaning, and names
//! the cause for every other.

use super::lines::{Cell, Content, Line, Separator, lines};
use super::titles::{self, Top};
use super::values::Values;
use super::{Layout, Numbers};
use crate::formats::refusal::refuse;
use crate::formats::scan::MAX_NUMBERS;
use crate::formats::skipped::Gaps;
use crate::formats::{Error, Shape, Skipped, number, quote, scan};
use crate::solvers::MAX_COUNT;

const NOT_A_TABLE: &str = "a list is one column or one row, not a table. Keep just the one column, \
    with no thousands separators and no decimal commas";

pub fn read(text: &[u8], shape: Shape) -> Result<Numbers<'_>, Error> {
    let Top { titles, first_data } = titles::read(text)?;
    let Some(first) = first_data else {
        let Some(&title) = titles.first() else {
            refuse!("the text has no number in it; write one integer a line");
        };
        return Err(only_titles(text, title, shape));
    };
    if let Some(&header) = titles.last()
        && shape != Shape::Solve
        && is_table(text, header, first)
    {
        let problem = format!("names several columns, but {NOT_A_TABLE}");
        return Err(refusal(header, &problem));
    }
    let mut skipped = Skipped::default();
    for title in &titles {
        skipped.add_title(title.number);
    }
    let (values, rows) = read_values(text, first, shape, &mut skipped)?;
    let layout = rows.layout(shape)?;
    if layout == Layout::List && rows.first_width > 1 {
        check_row(first, rows.first_width, titles.last())?;
    }
    Ok(Numbers {
        values: Values::Converted(values),
        layout,
        skipped,
    })
}

/// The line that holds the number at `index`, in a text that has been read.
pub fn line_of(text: &[u8], index: usize) -> usize {
    line_of_each(text).nth(index).unwrap_or(1)
}

/// The line that holds each number in turn, in a text that has been read.
pub fn line_of_each(text: &[u8]) -> impl Iterator<Item = usize> {
    data_lines(text).flat_map(|line| line.cells().map(move |_| line.number))
}

/// The lines that hold values, in a text that has been read.
pub fn data_lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let first = titles::read(text).ok().and_then(|top| top.first_data);
    (first.into_iter())
        .flat_map(move |first| lines_from(text, first))
        .filter(|line| line.content() == Content::Cells)
}

/// The lines of `text` from `first` on, with no second pass over those above it.
fn lines_from<'a>(text: &'a [u8], first: Line<'a>) -> impl Iterator<Item = Line<'a>> {
    let start = text.element_offset(&first.text[0]).unwrap_or(0);
    lines(&text[start..]).map(move |line| Line {
        number: line.number + first.number - 1,
        ..line
    })
}

/// Whether `header` names several columns, and each row has a cell for each. With enough nulls,
/// such a table could pass for a list or a contest input.
fn is_table(text: &[u8], header: Line, first: Line) -> bool {
    let Some(later_name) = header.cells().skip(1).find(|cell| cell.separators > 0) else {
        return false;
    };
    let separator = later_name.separator;
    let width = header.slots(separator);
    let mut rows = lines_from(text, first).filter(|line| line.content() == Content::Cells);
    rows.all(|row| row.slots(separator) == width)
}

fn only_titles(text: &[u8], first: Line, shape: Shape) -> Error {
    let remedy = match shape {
        Shape::Solve => "give the instance and its queries as a contest input",
        Shape::Instance | Shape::Batch => "write one integer a line, with no labels",
    };
    let problem = format!("is read as a title, and no number stands below it; {remedy}");
    let error = refusal(first, &problem);
    // With no line break at all, it may be the name of a file.
    if first.text.len() == text.len() {
        error.advise("use a file's contents and not its name (curl: put @ before the name)")
    } else {
        error
    }
}

fn read_values<'a>(
    text: &'a [u8],
    first: Line<'a>,
    shape: Shape,
    skipped: &mut Skipped,
) -> Result<(Vec<i64>, Rows<'a>), Error> {
    let limit = match shape {
        Shape::Batch => MAX_COUNT,
        Shape::Instance | Shape::Solve => MAX_NUMBERS,
    };
    let mut values = Vec::with_capacity(scan::count_numbers(text).min(limit));
    let mut rows = Rows::default();
    let mut gaps = Gaps::from_line(first.number);
    for line in lines_from(text, first) {
        match line.content() {
            Content::Nothing => continue,
            Content::Comment => {
                gaps.pass_comment(line.number);
                continue;
            }
            Content::Cells => gaps.pass_value(line.number, skipped),
        }
        let before = values.len();
        for cell in line.cells() {
            let is_first = values.len() == before;
            // Only in a batch is it known by now which field a number belongs to.
            let value = read_cell(line, cell, is_first).map_err(|error| match shape {
                Shape::Batch => error.in_field("queries", Some(values.len())),
                Shape::Instance | Shape::Solve => error,
            })?;
            if values.len() == limit {
                return Err(Error::too_many("values in a list"));
            }
            values.push(value);
            if cell.separator.is_punctuation() {
                rows.punctuated.get_or_insert(line);
            }
        }
        rows.add(line, values.len() - before);
    }
    Ok((values, rows))
}

fn read_cell(line: Line, cell: Cell, is_first: bool) -> Result<i64, Error> {
    if cell.separator.is_punctuation() && (is_first || cell.separators > 1) {
        let problem = "has an empty cell, a missing value; leave it out or fill it in";
        return Err(refusal(line, problem));
    }
    number::written(cell.text).map_err(|flaw| flaw.at_line(line.number, cell.text))
}

/// How the numbers lie on the lines.
#[derive(Default)]
struct Rows<'a> {
    /// How many lines hold numbers.
    count: usize,
    /// How many numbers the first of them holds.
    first_width: usize,
    /// Whether another holds more or fewer.
    uneven: bool,
    /// The first line with several numbers.
    wide: Option<Line<'a>>,
    /// The first line with a comma or semicolon between two numbers.
    punctuated: Option<Line<'a>>,
}

impl<'a> Rows<'a> {
    fn add(&mut self, line: Line<'a>, width: usize) {
        if self.count == 0 {
            self.first_width = width;
        }
        self.count += 1;
        self.uneven |= width != self.first_width;
        if width > 1 {
            self.wide.get_or_insert(line);
        }
    }

    /// Whether the numbers are a list or a contest input. Anything else is refused.
    fn layout(&self, shape: Shape) -> Result<Layout, Error> {
        let is_contest = shape == Shape::Solve || shape == Shape::Instance && self.uneven;
        if is_contest && self.punctuated.is_none() {
            return Ok(Layout::Contest);
        }
        let Some(line) = self.punctuated.or(self.wide) else {
            return Ok(Layout::List);
        };
        if shape == Shape::Solve {
            let problem = "has commas or semicolons, but only white space separates the numbers \
                of a contest input";
            return Err(refusal(line, problem));
        }
        if self.count == 1 {
            return Ok(Layout::List);
        }
        let error = refusal(line, &format!("holds several values, but {NOT_A_TABLE}"));
        if shape == Shape::Instance && self.punctuated.is_none() {
            let advice = "If it is a contest input, give each value of its lists a line of its own";
            return Err(error.advise(advice));
        }
        Err(error)
    }
}

/// Refuses a lone row that may be something other than a list of `width` values.
fn check_row(row: Line, width: usize, header: Option<&Line>) -> Result<(), Error> {
    let second = row.cells().nth(1);
    let separator = second.map_or(Separator::Space, |cell| cell.separator);
    for cell in row.cells().skip(1) {
        if cell.separator != separator {
            let problem = "mixes separators; use only spaces, tabs, commas or semicolons between \
                the values, and write whole units with no grouped digits";
            return Err(refusal(row, problem));
        }
        if cell.separators > 1 {
            let problem =
                "has an empty cell between tabs, a missing value; leave it out or fill it in";
            return Err(refusal(row, problem));
        }
    }
    if matches!(separator, Separator::Space | Separator::Comma) && is_one_grouped_number(row) {
        let problem = "looks like one number with grouped digits; drop the separators, or write \
            one value a line";
        return Err(refusal(row, problem));
    }
    // The row's last cells may be empty.
    let widths = width..=width.max(row.slots(separator));
    if let Some(header) = header.filter(|header| widths.contains(&header.columns(separator))) {
        let line = header.number;
        let problem = format!("is one row under the header on line {line}, but {NOT_A_TABLE}");
        return Err(refusal(row, &problem));
    }
    Ok(())
}

/// `1,000,000`, `1 050.00` or India's `1,00,000`, given away by a group that starts with a zero.
fn is_one_grouped_number(row: Line) -> bool {
    let groups = || row.cells().map(|cell| cell.text);
    let later_sizes = || {
        groups()
            .skip(1)
            .map(|group| number::split_digits(group).0.len())
    };
    let is_leading = |group| number::is_leading_group(number::split_sign(group).1);
    groups().next().is_some_and(is_leading)
        && later_sizes().all(|size| size == 2 || size == 3)
        && later_sizes().last() == Some(3)
        && groups().any(|group| group.starts_with(b"0"))
}

/// A refusal that quotes a line and goes on with `problem`.
fn refusal(line: Line, problem: &str) -> Error {
    Error::at_line(line.number, format_args!("{} {problem}", quote(line.text)))
}
