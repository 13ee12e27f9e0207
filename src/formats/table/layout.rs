//! Where the header and the rows of a table are, and how wide they are.

use super::row::{Dialect, Row};
use crate::formats::line::Position;
use crate::formats::source::Delimiter;
use crate::formats::{cell, number};

/// How many rows below the header are looked at. They settle the width of all.
pub const SAMPLE_ROWS: usize = 64;

pub struct Layout<'a> {
    pub dialect: Dialect,
    pub header: Option<Row<'a>>,
    /// Where the titles and the header end.
    pub start: Position,
    /// The first rows from there on.
    pub sample: Vec<Row<'a>>,
    /// How many columns the table has.
    pub width: usize,
    /// How many of them the header leaves out on the left, as R does for the names of rows.
    pub unnamed: usize,
    /// How many cells a row has. It is more than `width` if every row ends with a delimiter.
    pub row_width: usize,
}

impl<'a> Layout<'a> {
    /// The table that `header` heads.
    pub fn under(text: &'a [u8], header: Row<'a>) -> Self {
        let mut sample = sample(text, header.dialect, header.next);
        sample.retain(|row| row.text != header.text);
        let unnamed = usize::from(have_row_names(&sample, &header));
        let width = unnamed + header.width;
        let is_padded = |row: &Row| row.width > width && row.ends_empty();
        let first = sample.first().filter(|_| sample.iter().all(is_padded));
        let padded_width = first.map(|first| first.width);
        Self {
            dialect: header.dialect,
            header: Some(header),
            start: header.next,
            sample,
            width,
            unnamed,
            row_width: padded_width.unwrap_or(width),
        }
    }

    /// The table with no header whose rows are like `row`, and begin at `start`.
    pub fn headless(text: &'a [u8], row: &Row, start: Position) -> Self {
        Self {
            dialect: row.dialect,
            header: None,
            start,
            sample: sample(text, row.dialect, start),
            width: row.width,
            unnamed: 0,
            row_width: row.width,
        }
    }

    /// The line of its first row.
    pub fn first_line(&self) -> usize {
        self.sample.first().map_or(self.start, |row| row.start).line
    }

    /// Whether its first `count` rows are as wide as it is.
    pub fn is_even(&self, count: usize) -> bool {
        let mut rows = self.sample.iter().take(count);
        rows.all(|row| row.width == self.width)
    }

    /// Whether its first row could be a header of numbers, or a title such as `May 5, 2026`.
    pub fn may_start_with_header(&self) -> bool {
        let [first, below @ ..] = &self.sample[..] else {
            return false;
        };
        let Some(second) = below.first() else {
            return is_years(first);
        };
        // Numbers that are lined up have spaces in front too.
        let is_title = first.is_spaced_unlike(second) && first.text.len() != second.text.len();
        let column = |index| below.iter().filter_map(move |row| row.cell(index));
        // pandas leaves the corner above an index empty.
        let has_corner = first.cell(0) == Some(b"") && !column(0).any(<[u8]>::is_empty);
        let is_name = |(upper, lower)| cell::is_word(upper) && cell::is_number(lower);
        let named = first.cells().zip(second.cells()).position(is_name);
        let has_name = named.is_some_and(|index| column(index).all(cell::is_number));
        let is_headed = self
            .header
            .is_some_and(|header| !header.is_spaced_unlike(second));
        is_years(first) || !is_headed && (is_title || has_corner || has_name)
    }
}

/// Lines that start with `#` count only if there are no others.
fn sample(text: &[u8], dialect: Dialect, start: Position) -> Vec<Row<'_>> {
    let mut rows = Vec::from_iter(dialect.first_rows(text, start).take(SAMPLE_ROWS));
    let are_labels = rows.iter().all(Row::may_be_comment);
    rows.retain(|row| !row.may_be_comment() || are_labels && row.has_number());
    rows
}

/// R's `write.table` starts each row with a name, and gives that column no header. With no quotes
/// around the names, the extra cell could instead come from a separator inside a number or a text.
fn have_row_names(rows: &[Row], header: &Row) -> bool {
    let has_one_more = |row: &Row| {
        let unescaped = row.without_escapes();
        let widths = [
            row.width,
            row.dialect.row(&unescaped, Position::START).width,
        ];
        widths == [header.width + 1; 2]
    };
    if rows.is_empty() || !rows.iter().take(2).all(has_one_more) {
        return false;
    }
    let first = &rows[0];
    let names = Vec::from_iter(rows.iter().filter_map(|row| row.cell(0)));
    let are_counted = (1..)
        .zip(&names)
        .all(|(count, name)| cell::value(name) == Ok(count));
    let are_quoted = header.starts_quoted() && first.starts_quoted();
    if rows.iter().all(Row::ends_empty) {
        // Each row may just end with a delimiter. But only R quotes one number and not another.
        let is_bare_number = |cell: &[u8]| !cell.starts_with(b"\"") && cell::is_number(cell);
        return are_quoted && are_counted && first.raw_cells().any(is_bare_number);
    }
    if are_quoted {
        return true;
    }
    let ends_in_text = first.cells().last().is_some_and(cell::is_word);
    let are_names = are_counted || cell::is_word(names[0]) || !ends_in_text;
    let mut pairs = first.cells().zip(first.cells().skip(1));
    let is_grouped = pairs.any(|(left, right)| number::are_groups([left, right].into_iter()));
    let is_given = first.dialect.options.delimiter.is_some();
    are_names
        && names.get(1) != Some(&names[0])
        && match first.dialect.delimiter {
            Some(Delimiter::Comma) => false,
            Some(Delimiter::Space) => {
                (header.width > 1 || is_given) && (are_counted || !is_grouped)
            }
            _ => true,
        }
}

/// Whether the numbers of a row are two years or more, each beside the next.
fn is_years(row: &Row) -> bool {
    let numbers = || row.cells().filter(|cell| cell::is_number(cell));
    let years = || numbers().map(|cell| cell::value(cell).unwrap_or(0));
    let are_consecutive = |(year, next): (i64, i64)| year.abs_diff(next) == 1;
    years().all(|year| (1800..2200).contains(&year))
        && years().count() > 1
        && years().zip(years().skip(1)).all(are_consecutive)
}
