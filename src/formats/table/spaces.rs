//! Decides whether blanks divide a table's cells. They stand inside text and numbers too, so they
//! are the last choice.

use super::columns;
use super::layout::Layout;
use super::reading::Reading;
use super::row::Row;
use super::sample::Sample;
use crate::error::Error;
use crate::formats::{number, quote};

/// `spaced` is the reading of `sample` by blanks, and `other` the best by any other delimiter.
pub fn are_delimiter(sample: &Sample, spaced: &Reading, other: &Reading) -> Result<bool, Error> {
    let layout = &spaced.layout;
    let rows = sample.rows_from(layout.start);
    let other_has_column = other.index.is_some();
    if spaced.index.is_none() {
        // If neither has the column, the refusal is to list the likelier columns.
        return Ok(!other_has_column && spaced.divides && other.layout.width == 1);
    }
    if !spaced.divides {
        // Only a header with no rows can still be meant.
        return Ok(!other_has_column && rows.is_empty());
    }
    if rows.iter().any(has_other_delimiter) {
        if other_has_column {
            return Ok(false);
        }
        let cause = "has blanks between cells, but the rows hold other delimiters";
        return Err(doubtful(layout, cause));
    }
    if other_has_column && layout.header.is_none() && rows.iter().all(may_be_one_number) {
        let cause = "may be one number with grouped digits, or several cells";
        return Err(doubtful(layout, cause));
    }
    Ok(true)
}

/// Whether a row that was cut at blanks holds another delimiter outside quotes.
pub fn has_other_delimiter(row: &Row) -> bool {
    let mut bare_cells = row.raw_cells().filter(|cell| !cell.starts_with(b"\""));
    row.text.contains(&b'\t')
        || bare_cells.any(|cell| cell.iter().any(|byte| b",;|".contains(byte)))
}

/// Whether a row is like `1 500`.
fn may_be_one_number(row: &Row) -> bool {
    let mut groups = row.text.trim_ascii().split(|&byte| byte == b' ');
    let (_, leading) = number::split_sign(groups.next().unwrap_or_default());
    number::is_leading_group(leading)
        && groups.all(|group| number::split_digits(group).0.len() == 3)
}

fn doubtful(layout: &Layout, cause: &str) -> Error {
    let first_row = layout.first_row;
    let (line, text) = first_row.map_or((1, &[][..]), |row| (row.start.line, row.text));
    let error = Error {
        columns: columns::list(layout),
        ..Error::at_line(line, format_args!("{} {cause}", quote(text)))
    };
    error.settled_by("delimiter", "space", "if blanks divide the cells")
}
