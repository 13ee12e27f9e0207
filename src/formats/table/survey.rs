//! Finds a table's delimiter, header and first row, from its start.

use std::cmp::Reverse;

use super::Column;
use super::rows::{MAX_ROW_BYTES, Row, Rows};
use crate::formats::number;
use crate::formats::text::titles::{MAX_TITLES, looks_like_a_value};

/// How many rows are looked at: the titles, the header, and a few with values.
const SURVEYED_ROWS: usize = MAX_TITLES + 8;

/// The memory that a survey takes, apart from its [`Rows`]: the best reading so far, and another.
pub const SCRATCH_BYTES: usize = 2 * SURVEYED_ROWS * size_of::<Outline>();

/// The start of a table, read with the delimiter that suits it best.
pub struct Survey {
    pub delimiter: u8,
    /// The first rows that hold anything.
    rows: Vec<Outline>,
}

/// What matters of a row, when looking for the header.
#[derive(Clone, Copy)]
pub struct Outline {
    /// The line on which it starts.
    pub line: usize,
    /// How many cells it has, empty or not.
    pub width: usize,
    /// How many it has, up to the last that holds something.
    extent: usize,
    /// How many hold something.
    filled: usize,
    has_number: bool,
    is_comment: bool,
    /// What it holds for the column that was asked for.
    picked: Picked,
}

#[derive(Clone, Copy, PartialEq)]
enum Picked {
    /// It has no such cell, or no column was asked for.
    Absent,
    /// One of its cells is the column's name.
    Name,
    /// At the column's place, it has what may be a name.
    Word,
    /// At the column's place, it has nothing, or a word for no value.
    Missing,
    /// At the column's place, it has what was meant as a number.
    Value,
}

/// Where the values of a table start.
pub struct Start {
    pub header: Option<Outline>,
    /// No row from this line on is a title.
    pub line: usize,
    /// How many columns the table has.
    pub width: usize,
}

impl Survey {
    /// The best delimiter is one that shows the column's name, and then the one that sets a number
    /// apart in the most rows. A tie goes against the comma, which may be a decimal comma, and
    /// then against the bar, which only the SQLite shell writes unasked.
    pub fn of(text: &[u8], column: Option<&Column>) -> Self {
        let start = &text[..text.len().min(MAX_ROW_BYTES)];
        let mut best = Self::with(b'\t', start, column);
        for delimiter in [b';', b',', b'|'] {
            let other = Self::with(delimiter, start, column);
            if other.score() > best.score() {
                best = other;
            }
        }
        best
    }

    fn with(delimiter: u8, text: &[u8], column: Option<&Column>) -> Self {
        let mut reader = Rows::new(text, delimiter);
        let mut rows = Vec::with_capacity(text.len().min(SURVEYED_ROWS));
        while rows.len() < SURVEYED_ROWS
            && let Some(row) = reader.next()
        {
            if !row.is_empty() {
                rows.push(Outline::of(&row, column));
            }
        }
        Self { delimiter, rows }
    }

    fn score(&self) -> (bool, usize, usize) {
        let divided = || {
            self.rows
                .iter()
                .filter(|row| row.width > 1 && !row.is_comment)
        };
        let has_name = self.rows.iter().any(|row| row.picked == Picked::Name);
        let with_numbers = divided().filter(|row| row.has_number).count();
        (has_name, with_numbers, divided().count())
    }

    /// The start of the table whose header has the column's name.
    pub fn start_by_name(&self) -> Option<Start> {
        let first = self
            .rows
            .iter()
            .position(|row| row.picked == Picked::Name)?;
        // A title may be the name too. The header is then a fuller row, above any number.
        let below = self.rows[first + 1..]
            .iter()
            .take_while(|row| !row.has_number);
        let header = below
            .filter(|row| row.picked == Picked::Name)
            .find(|row| row.filled > self.rows[first].filled)
            .unwrap_or(&self.rows[first]);
        Some(Start {
            header: Some(*header),
            line: header.line + 1,
            width: header.width,
        })
    }

    /// The start of the table, judged by where its numbers begin.
    pub fn start_by_numbers(&self) -> Start {
        let rows = || self.rows.iter().filter(|row| !row.is_comment);
        let first_value = rows()
            .find(|row| row.picked == Picked::Value)
            .or_else(|| rows().find(|row| row.has_number));
        let above = rows().take_while(|row| first_value.is_none_or(|value| row.line < value.line));
        let has_words = rows().any(|row| row.picked == Picked::Word);
        let heading = above
            .filter(|row| !row.has_number && row.picked != Picked::Missing)
            .filter(|row| row.picked == Picked::Word || !has_words)
            .max_by_key(|row| row.rank_as_header(first_value));
        let Some(heading) = heading else {
            let first = rows().find(|row| row.has_number || row.picked != Picked::Absent);
            return Start {
                header: None,
                line: first.map_or(usize::MAX, |row| row.line),
                width: first.map_or(0, |row| row.width),
            };
        };
        // With fewer cells than the values fill, it is only a title.
        let wider = first_value.filter(|value| value.extent > heading.width);
        Start {
            header: wider.is_none().then_some(*heading),
            line: heading.line + 1,
            width: wider.unwrap_or(heading).width,
        }
    }

    /// Whether the text has several rows of several columns, and so is no list.
    pub fn is_table(&self, start: &Start) -> bool {
        let body = || (self.rows.iter()).filter(|row| row.line >= start.line && !row.is_comment);
        // Under a header of several names, a row's empty cells are nulls, and count as columns.
        let header = start.header.filter(|header| header.filled > 1);
        let fits_header = |row: &Outline| header.is_some_and(|header| header.width == row.width);
        let rows = body().chain(&start.header);
        let wide_rows = rows.filter(|row| row.extent > 1 || fits_header(row));
        let narrow_rows = body().filter(|row| row.width == 1).count();
        // A table may end with a note, and a survey may end in the middle of a row.
        wide_rows.count() >= 2 + 2 * narrow_rows && body().any(|row| row.has_number)
    }
}

impl Outline {
    fn of(row: &Row, column: Option<&Column>) -> Self {
        let filled = || row.cells().enumerate().filter(|(_, cell)| !cell.is_empty());
        let picked = match column {
            Some(Column::Named(name)) if row.names().any(|own| name.matches(&own)) => Picked::Name,
            Some(&Column::At(index)) => row.cell(index).map_or(Picked::Absent, Picked::of),
            _ => Picked::Absent,
        };
        Self {
            line: row.line,
            width: row.width(),
            extent: filled().last().map_or(0, |(index, _)| index + 1),
            filled: filled().count(),
            has_number: filled().any(|(_, cell)| number::is_number(cell)),
            is_comment: row.is_comment(),
            picked,
        }
    }

    /// The header is as wide as the values, and the fullest such row. Among rows of several words
    /// it is the first, so that the others are refused as values. Among lone words it is the last,
    /// since those above it are titles.
    fn rank_as_header(&self, first_value: Option<&Self>) -> impl Ord + use<> {
        let fits = first_value.is_some_and(|value| value.width == self.width);
        let line = if self.filled > 1 { self.line } else { 0 };
        (fits, self.filled, Reverse(line))
    }
}

impl Picked {
    fn of(cell: &[u8]) -> Self {
        if number::is_missing(cell) {
            Self::Missing
        } else if number::is_number(cell) || looks_like_a_value(cell) {
            Self::Value
        } else {
            Self::Word
        }
    }
}
