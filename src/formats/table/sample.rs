//! The first rows of a text, as one delimiter cuts them. The layout is judged by these alone.

use super::cell;
use super::row::{Dialect, MAX_ROW_BYTES, Position, Row};
use crate::formats::text::titles::MAX_TITLES;
use crate::solvers::MAX_COUNT;

/// How many rows are taken: the titles, the header, and a few with values.
const MAX_ROWS: usize = MAX_TITLES + 8;

/// How many comments are kept. Those nearest to the top of the table may be its header.
const MAX_COMMENTS: usize = 16;

/// The memory that a sample takes, for a text of `length` bytes.
pub fn scratch_bytes(length: usize) -> usize {
    (most_rows(length) + MAX_COMMENTS) * size_of::<Row>()
}

fn most_rows(length: usize) -> usize {
    length.div_ceil(2).min(MAX_ROWS)
}

pub struct Sample<'a> {
    pub dialect: Dialect,
    /// The titles, the header and rows of values.
    pub rows: Vec<Row<'a>>,
    /// The last comments above the first row that has a number.
    pub comments: Vec<Row<'a>>,
}

impl<'a> Sample<'a> {
    /// Takes the rows of `text` from `start` on. Comments do not count as titles.
    pub fn take(text: &'a [u8], start: Position, dialect: Dialect) -> Self {
        let mut rows = Vec::with_capacity(most_rows(text.len()));
        let mut comments = Vec::with_capacity(MAX_COMMENTS);
        let mut bytes = 0;
        // The width of the first row that has a number and cannot be a comment.
        let mut width = None;
        for row in dialect.rows(text, start).take(MAX_COUNT) {
            // However many lines start with `#`, they must not fill the sample.
            let is_surplus =
                rows.len() == MAX_COMMENTS && rows.iter().chain([&row]).all(Row::may_be_comment);
            if !is_comment(&row) && !is_surplus {
                bytes += row.next.offset - row.start.offset;
                if !row.is_empty() && row.row_count().is_none() {
                    rows.push(row);
                }
                if width.is_none() && !row.may_be_comment() && row.has_number() {
                    width = Some(row.width);
                }
            } else if width.is_none() {
                if comments.len() == MAX_COMMENTS {
                    comments.remove(0);
                }
                comments.push(row);
            }
            if rows.len() == MAX_ROWS || bytes > 2 * MAX_ROW_BYTES {
                break;
            }
        }
        rows.retain(|row| !row.may_be_comment() || width.is_none_or(|width| row.width == width));
        Self {
            dialect,
            rows,
            comments,
        }
    }

    /// The rows from `start` on.
    pub fn rows_from(&self, start: impl Into<Option<Position>>) -> &[Row<'a>] {
        let offset = start.into().map_or(usize::MAX, |start| start.offset);
        let above = self.rows.partition_point(|row| row.start.offset < offset);
        &self.rows[above..]
    }

    /// Whether a row is a sentence: it has a space after each delimiter, and the values do not.
    pub fn is_prose(&self, row: &Row) -> bool {
        let is_spaced = |row: &Row| {
            let mut later_cells = row.raw_cells().skip(1);
            let has_space = |cell: &[u8]| cell.starts_with(b" ");
            later_cells.next().is_some_and(has_space)
                && later_cells.all(|cell| cell.is_empty() || has_space(cell))
        };
        is_spaced(row) && !self.rows.last().is_some_and(is_spaced)
    }
}

/// Whether a line is no row of values, however wide the table turns out to be.
fn is_comment(row: &Row) -> bool {
    row.is_remark() || row.may_be_comment() && row.cells().all(cell::is_word)
}
