//! Tells the titles, the header and the values of a sample apart.
//!
//! - By name, the header is the row that has the name.
//! - By place, it is the row of words above the first value. Any other row up there is a title.
//! - A comment is the header if no row is, and it has a name for each column.

use std::cmp::Reverse;

use super::cell;
use super::columns::{Column, Name};
use super::options::Delimiter;
use super::row::{Dialect, Position, Row};
use super::sample::Sample;
use crate::formats::number;
use crate::formats::text::titles::looks_like_a_value;

/// How a table is laid out.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub dialect: Dialect,
    pub header: Option<Row<'a>>,
    /// Whether the column was asked for by name, and the header has that name.
    pub has_name: bool,
    /// Where the titles and the header end, unless the text is all titles.
    pub start: Option<Position>,
    /// The first row below them.
    pub first_row: Option<Row<'a>>,
    /// How many columns the table has.
    pub width: usize,
    /// How many of them the header leaves out on the left, as R does for the names of rows.
    pub unnamed: usize,
    /// The width of the narrowest row, if every row ends with a delimiter.
    pub padded_width: Option<usize>,
    /// Whether the first row could as well be a header of numbers.
    pub is_header_in_doubt: bool,
}

impl<'a> Layout<'a> {
    /// `has_header` is the option `header`.
    pub fn of(sample: &Sample<'a>, column: Option<&Column>, has_header: Option<bool>) -> Self {
        let index = column.and_then(Column::index);
        let named = match column {
            Some(Column::Named(name)) => header_by_name(sample, name, has_header),
            _ => None,
        };
        match (named, has_header) {
            (Some(header), _) => Self {
                has_name: true,
                ..Self::under(sample, header)
            },
            (None, Some(true)) => Self::with_header(sample, index),
            (None, Some(false)) => Self::from_row(sample, first_row(&sample.rows, index)),
            (None, None) => Self::by_values(sample, index),
        }
    }

    /// The table that `header` heads.
    fn under(sample: &Sample<'a>, header: Row<'a>) -> Self {
        let rows = sample.rows_from(header.next);
        let unnamed = usize::from(rows.first().is_some_and(|row| has_row_name(row, &header)));
        Self {
            dialect: sample.dialect,
            header: Some(header),
            has_name: false,
            start: Some(header.next),
            first_row: rows.first().copied(),
            width: unnamed + header.width,
            unnamed,
            padded_width: padded_width(rows),
            is_header_in_doubt: false,
        }
    }

    /// The table that has no header, and starts with `first`.
    fn from_row(sample: &Sample<'a>, first: Option<Row<'a>>) -> Self {
        let start = first.map(|row| row.start);
        Self {
            dialect: sample.dialect,
            header: None,
            has_name: false,
            start,
            first_row: first,
            width: first.map_or(0, |row| row.width),
            unnamed: 0,
            padded_width: padded_width(sample.rows_from(start)),
            is_header_in_doubt: false,
        }
    }

    /// The table that is known to have a header: its first row, or a comment above its values.
    fn with_header(sample: &Sample<'a>, index: Option<usize>) -> Self {
        let Some(&first) = sample.rows.first() else {
            return Self::by_values(sample, index);
        };
        let holds_values = first.has_number() && !may_be_header(&sample.rows);
        let comment = commented_header(sample, &first).filter(|_| holds_values);
        Self::under(sample, comment.unwrap_or(first))
    }

    /// The table that starts where the values of the column at `index` do.
    fn by_values(sample: &Sample<'a>, index: Option<usize>) -> Self {
        let rows = &sample.rows[..];
        let value_at = (rows.iter().position(|row| held(row, index) == Held::Value))
            .or_else(|| rows.iter().position(Row::has_number));
        let first_value = value_at.map(|at| &rows[at]);
        let above = &rows[..value_at.unwrap_or(rows.len())];
        let heading = above
            .iter()
            .filter(|row| !row.has_number() && held(row, index) != Held::Missing)
            .max_by_key(|row| rank_as_header(sample, row, first_value, index));
        let first = match heading {
            Some(heading) if first_value.is_none_or(|row| is_headed_by(row, heading)) => {
                return Self::under(sample, *heading);
            }
            Some(title) => sample.rows_from(title.next).first().copied(),
            None => first_row(rows, index),
        };
        if let Some(header) = first.and_then(|first| commented_header(sample, &first)) {
            return Self::under(sample, header);
        }
        let layout = Self::from_row(sample, first);
        Self {
            is_header_in_doubt: may_be_header(sample.rows_from(layout.start)),
            ..layout
        }
    }
}

/// What a row holds at the column's place.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    /// It has no such cell, or no place was asked for.
    Nothing,
    /// What may be a name.
    Word,
    /// An empty cell, or a word for no value.
    Missing,
    /// What was meant as a number.
    Value,
}

fn held(row: &Row, index: Option<usize>) -> Held {
    match index.and_then(|index| row.cell(index)) {
        None => Held::Nothing,
        Some(cell) if number::is_missing(cell) => Held::Missing,
        Some(cell) if cell::is_number(cell) || looks_like_a_value(cell) => Held::Value,
        Some(_) => Held::Word,
    }
}

/// The first row that cannot be a title.
fn first_row<'a>(rows: &[Row<'a>], index: Option<usize>) -> Option<Row<'a>> {
    let is_row = |row: &&Row| row.has_number() || held(row, index) != Held::Nothing;
    rows.iter().find(is_row).copied()
}

/// The row or comment that has the column's name. A title may have it too, so of those above the
/// values it is the one that is as wide as they are, and then the fullest.
fn header_by_name<'a>(
    sample: &Sample<'a>,
    name: &Name,
    has_header: Option<bool>,
) -> Option<Row<'a>> {
    let rows = match has_header {
        Some(false) => return None,
        Some(true) => &sample.rows[..sample.rows.len().min(1)],
        None => &sample.rows[..],
    };
    let candidates = || {
        let all = rows.iter().chain(&sample.comments);
        all.filter(|row| name.is_in(row))
    };
    let first = candidates().min_by_key(|row| row.start.line)?;
    let below = sample.rows_from(first.next);
    let first_value = below.iter().find(|row| row.has_number());
    let above_values = candidates()
        .filter(|row| first_value.is_none_or(|value| row.start.line < value.start.line));
    let header = above_values.max_by_key(|row| {
        let fits = first_value.is_some_and(|value| fits(value, row));
        (
            fits,
            !row.is_remark(),
            row.filled(),
            Reverse(row.start.line),
        )
    });
    header.copied()
}

/// A header has a word in the column, is as wide as the values, is no sentence, and is the fullest
/// such row. Of equals it is the first, so that the others are refused as values. But lone words,
/// and words between blanks, are usual as titles, so of those it is the last.
fn rank_as_header(
    sample: &Sample,
    row: &Row,
    first_value: Option<&Row>,
    index: Option<usize>,
) -> impl Ord + use<> {
    let filled = row.filled();
    let may_be_title = filled == 1 || row.dialect.delimiter == Delimiter::Space;
    let prefers_last = may_be_title && first_value.is_some();
    (
        held(row, index) == Held::Word,
        first_value.is_some_and(|value| fits(value, row)),
        !sample.is_prose(row),
        filled,
        Reverse(if prefers_last { 0 } else { row.start.line }),
    )
}

/// Whether `header` has a cell for each of `row`'s.
pub fn fits(row: &Row, header: &Row) -> bool {
    row.width == header.width || has_row_name(row, header)
}

/// With fewer cells than the values fill, a row of words is only a title. Between blanks, where no
/// cell can be empty, so is one with more.
fn is_headed_by(row: &Row, heading: &Row) -> bool {
    let has_empty_cells = row.dialect.delimiter != Delimiter::Space;
    fits(row, heading) || has_empty_cells && row.is_empty_from(heading.width)
}

/// R's `write.table` starts each row with a name in quotes, and gives that column no header.
fn has_row_name(row: &Row, header: &Row) -> bool {
    matches!(row.dialect.delimiter, Delimiter::Space | Delimiter::Tab)
        && row.width == header.width + 1
        && header.text.starts_with(b"\"")
        && row.text.starts_with(b"\"")
        && !row.is_empty_from(header.width)
}

/// The comment just above `first`, if it has a name for each column, as numpy and VCF write.
fn commented_header<'a>(sample: &Sample<'a>, first: &Row) -> Option<Row<'a>> {
    let is_header = |comment: &&Row| {
        comment.next == first.start
            && comment.width == first.width
            && comment.width > 1
            && !comment.text.starts_with(b"##")
            && !comment.has_number()
            && !sample.is_prose(comment)
    };
    sample.comments.iter().find(is_header).copied()
}

/// Whether the first of `rows` differs from the others as a header does: it starts with words,
/// one of which is above numbers, or with the empty corner that pandas writes above an index.
fn may_be_header(rows: &[Row]) -> bool {
    let [first, below @ ..] = rows else {
        return false;
    };
    let Some(second) = below.first() else {
        return false;
    };
    let column = |index| below.iter().filter_map(move |row| row.cell(index));
    if first.cell(0).is_some_and(<[u8]>::is_empty) {
        return !column(0).any(<[u8]>::is_empty);
    }
    let is_value = |cell: &[u8]| cell::is_number(cell) || number::is_date(cell);
    let is_name = |cell: &[u8]| cell::is_word(cell) && !is_value(cell);
    let names = first.cells().take_while(|cell| is_name(cell));
    let named = names
        .zip(second.cells())
        .position(|(_, lower)| is_value(lower));
    named.is_some_and(|index| column(index).all(is_value))
}

fn padded_width(rows: &[Row]) -> Option<usize> {
    let ends_with_delimiter = |row: &Row| row.width > 1 && row.is_empty_from(row.width - 1);
    let narrowest = rows.iter().map(|row| row.width).min();
    narrowest.filter(|_| rows.iter().all(ends_with_delimiter))
}
