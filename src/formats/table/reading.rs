//! The start of a table as one delimiter reads it, and what speaks for that delimiter.

use super::cell;
use super::columns::Column;
use super::layout::{self, Layout};
use super::options::Delimiter;
use super::row::Row;
use super::sample::Sample;

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub layout: Layout<'a>,
    /// The column's index, if the table has the column.
    pub index: Option<usize>,
    /// Whether the first row is divided, and some row has a number apart from its other cells.
    pub sets_number_apart: bool,
    /// Whether it does that and divides most rows.
    pub divides: bool,
    /// Whether its first two rows put something other than words in the column.
    pub may_give_values: bool,
    /// Whether it divides every row.
    divides_all: bool,
    /// The line of the header if that fits the rows, or else of the first row.
    top: usize,
}

impl<'a> Reading<'a> {
    /// `has_header` is the option `header`.
    pub fn of(sample: &Sample<'a>, column: Option<&Column>, has_header: Option<bool>) -> Self {
        let layout = Layout::of(sample, column, has_header);
        let rows = sample.rows_from(layout.start);
        let is_divided = |row: &&Row| row.width > 1;
        let with_header = || layout.header.iter().chain(rows);
        let divided = with_header().filter(is_divided).count();
        let undivided = with_header().count() - divided;
        let sets_number_apart = rows.first().filter(is_divided).is_some()
            && rows.iter().filter(is_divided).any(Row::has_number);

        let fitting_header = layout.header.iter().filter(|header| {
            let fits = |row| layout::fits(row, header) || layout.padded_width.is_some();
            !header.is_remark() && rows.first().is_some_and(fits)
        });
        // A title may hold a number, as `rate,44100` does. The row below it is then all words.
        let is_under_title = rows
            .get(1)
            .is_some_and(|second| second.cells().all(cell::is_word));
        let values = rows.iter().skip(usize::from(is_under_title));
        let top = fitting_header
            .chain(values)
            .find(|row| !sample.is_prose(row));

        let index = column.and_then(|column| column.first_index_in(&layout));
        let mut cells = rows.iter().take(2).map(|row| row.cell(index?));
        let may_give_values = cells.all(|cell| cell.is_some_and(|cell| !cell::is_word(cell)));

        Self {
            layout,
            index,
            may_give_values,
            sets_number_apart,
            divides: sets_number_apart && layout.width > 1 && divided > undivided,
            divides_all: undivided == 0,
            top: top.map_or(usize::MAX, |row| row.start.line),
        }
    }

    pub fn delimiter(&self) -> Delimiter {
        self.layout.dialect.delimiter
    }

    /// What the first row holds in the column.
    pub fn first_cell(&self) -> Option<&'a [u8]> {
        self.layout.first_row?.cell(self.index?)
    }

    /// Whether this is surely the reading, rather than `other`.
    pub fn beats(&self, other: &Self) -> bool {
        let is_wider = |one: &Self, than: &Self| one.layout.width > than.layout.width;
        if self.contains(other) {
            // What heads the other may be a title. Only tabs are a sign sure enough to say so.
            let is_tabbed = self.delimiter() == Delimiter::Tab;
            return self.top <= other.top || is_tabbed && is_wider(self, other);
        }
        self.top < other.top && !(other.contains(self) && is_wider(other, self))
    }

    /// Whether the delimiter of `other` may be only text inside the cells of this reading.
    fn contains(&self, other: &Self) -> bool {
        match (self.delimiter(), other.delimiter()) {
            (own, rival) if own == rival => false,
            (Delimiter::Tab, _) if self.divides_all => true,
            (_, Delimiter::Comma) => self.has_decimal_commas(),
            _ => false,
        }
    }

    /// Whether each comma of the first row is inside a number, and the column's value is whole.
    fn has_decimal_commas(&self) -> bool {
        let is_decimal = |cell: &[u8]| match cell.iter().filter(|&&byte| byte == b',').count() {
            0 => true,
            1 => cell::is_number(cell),
            _ => false,
        };
        let mut cells = self.layout.first_row.iter().flat_map(Row::cells);
        let is_whole = |cell: &[u8]| !cell.contains(&b',') || cell::value(cell).is_ok();
        cells.all(is_decimal) && self.first_cell().is_none_or(is_whole)
    }
}
