//! Reads text cell by cell: every way of saving numbers that has one meaning, and a cause for every other.

use super::lines::{Cell, Line, Separator, lines};
use super::{MAX_NUMBERS, Numbers};
use crate::formats::error::refuse;
use crate::formats::{Error, Shape, number, quote, scan};
use crate::solvers::MAX_COUNT;

const TABLE: &str = "a list is one column or one row, not a table. Send just the one column, with no index \
                     (pandas: index=False), no thousands separators and no decimal commas";
const EVEN_CONTEST: &str =
    ". If it is a contest input, give each value of its lists a line of its own";

pub fn read(text: &[u8], shape: Shape) -> Result<Numbers, Error> {
    let most = if shape == Shape::Batch {
        MAX_COUNT
    } else {
        MAX_NUMBERS
    };
    let mut values = Vec::with_capacity(scan::count_numbers(text).min(most));
    let mut rows = Rows::default();
    for line in data(text) {
        let before = values.len();
        for cell in line.cells() {
            let value = read_cell(line, cell, values.len() == before)?;
            if values.len() == most {
                return Err(Error::too_many("values in a list"));
            }
            values.push(value);
            if cell.separator.is_punctuation() {
                rows.punctuated.get_or_insert(line);
            }
        }
        rows.add(line, values.len() - before);
    }
    let Some((first, width)) = rows.first else {
        let Some(title) = lines(text).find(|line| line.is_title()) else {
            refuse!("the text has no number in it; send one integer a line");
        };
        refuse!(
            "line {}: {} is read as a title, and no number stands below it; send one integer a line, with \
             no labels. To send a file with curl, put @ before its name",
            title.number,
            quote(title.text)
        );
    };
    let is_contest = shape == Shape::Solve || shape == Shape::Instance && rows.uneven;
    match (is_contest, rows.punctuated, rows.wide) {
        (true, None, _) => return Ok(Numbers::Contest(values)),
        (true, Some(line), _) if shape == Shape::Solve => refuse!(
            "line {}: {} has commas or semicolons, but only white space separates the numbers of a contest input",
            line.number,
            quote(line.text)
        ),
        (_, Some(line), _) | (_, _, Some(line)) if values.len() > width => {
            let or = if shape == Shape::Instance && rows.punctuated.is_none() {
                EVEN_CONTEST
            } else {
                ""
            };
            refuse!(
                "line {}: {} holds several values, but {TABLE}{or}",
                line.number,
                quote(line.text)
            )
        }
        _ if width > 1 => check_row(text, first, width)?,
        _ => {}
    }
    Ok(Numbers::List(values))
}

/// The line that holds the number at `index`.
pub fn line_of(text: &[u8], index: usize) -> usize {
    data(text)
        .flat_map(|line| line.cells().map(move |_| line.number))
        .nth(index)
        .unwrap_or(1)
}

/// The lines from the first number on.
fn data(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    lines(text).skip_while(|line| line.cells().next().is_none() || line.is_title())
}

fn read_cell(line: Line, cell: Cell, is_first: bool) -> Result<i64, Error> {
    if cell.separator.is_punctuation() && (is_first || cell.separators > 1) {
        refuse!(
            "line {}: {} has an empty cell, a missing value; leave it out or fill it in. If it heads a data \
             frame's index, {TABLE}",
            line.number,
            quote(line.text)
        );
    }
    let shown = if cell.text.is_empty() {
        b"\"\""
    } else {
        cell.text
    };
    number::written(cell.text).map_err(|flaw| flaw.at(format_args!("line {}", line.number), shown))
}

/// How the numbers lie on the lines.
#[derive(Default)]
struct Rows<'a> {
    /// The first line with numbers, and how many it has.
    first: Option<(Line<'a>, usize)>,
    /// The first line with several.
    wide: Option<Line<'a>>,
    /// The first line with a comma or semicolon between two.
    punctuated: Option<Line<'a>>,
    uneven: bool,
}

impl<'a> Rows<'a> {
    fn add(&mut self, line: Line<'a>, width: usize) {
        if width > 0 {
            self.uneven |= width != self.first.get_or_insert((line, width)).1;
        }
        if width > 1 {
            self.wide.get_or_insert(line);
        }
    }
}

/// Refuses a lone row that may be something other than a list of `width` values.
fn check_row(text: &[u8], row: Line, width: usize) -> Result<(), Error> {
    let place = format!("line {}: {}", row.number, quote(row.text));
    let separator = row
        .cells()
        .nth(1)
        .map_or(Separator::Space, |cell| cell.separator);
    for cell in row.cells().skip(1) {
        if cell.separator != separator {
            refuse!(
                "{place} mixes separators; use only spaces, tabs, commas or semicolons between the values, \
                 and write whole units with no grouped digits"
            );
        }
        if cell.separators > 1 {
            refuse!(
                "{place} has an empty cell between tabs, a missing value; leave it out or fill it in"
            );
        }
    }
    if matches!(separator, Separator::Space | Separator::Comma) && is_one_grouped_number(row) {
        refuse!(
            "{place} looks like one number with grouped digits; drop the separators, or send one value a line"
        );
    }
    // The row's last cells may be empty.
    let widths = width..=width.max(row.slots(separator));
    let header = lines(text)
        .take(row.number - 1)
        .filter(|line| line.is_title())
        .last();
    if let Some(header) = header.filter(|header| widths.contains(&header.columns(separator))) {
        refuse!(
            "{place} is one row under the header on line {}, but {TABLE}",
            header.number
        );
    }
    Ok(())
}

/// `1,000,000`, `1 050.00` or India's `1,00,000`, given away by a group that starts with a zero.
fn is_one_grouped_number(row: Line) -> bool {
    let groups = || row.cells().map(|cell| cell.text);
    let sizes = || {
        groups()
            .skip(1)
            .map(|group| number::split_digits(group).0.len())
    };
    groups()
        .take(1)
        .all(|first| number::is_leading_group(number::split_sign(first).1))
        && sizes().all(|size| size == 2 || size == 3)
        && sizes().last() == Some(3)
        && groups().any(|group| group.starts_with(b"0"))
}
