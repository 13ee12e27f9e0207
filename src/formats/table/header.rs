//! Finds the header and the first row of a table, as one delimiter cuts it.
//!
//! - By name, the header is the first row that has the name in a cell.
//! - By place, the first row with a number there gives the width, and the line of words above it
//!   is the header. A line that could be a row is never dropped as a title: the table starts
//!   there, and that row is then refused.

use super::layout::Layout;
use super::row::{Dialect, Row};
use super::selector::Name;
use crate::formats::cell;
use crate::formats::line::{self, Position};
use crate::formats::title::{self, MAX_TITLES};

/// The top of a text, where a table is looked for.
pub struct Top<'a> {
    pub text: &'a [u8],
    /// Below a first line such as `sep=;`.
    pub start: Position,
    pub dialect: Dialect,
    /// The index of the column that is picked by place. With none, a number in any column will do.
    pub index: Option<usize>,
}

impl<'a> Top<'a> {
    /// The lines that hold something, as far down as a table may start.
    fn rows(&self) -> impl Iterator<Item = Row<'a>> + use<'a> {
        // Genome files have any number of directives, each of which starts with `##`.
        let lines = line::lines(self.text, self.start);
        let directives = lines.take_while(|line| line.text.starts_with(b"##"));
        let start = directives.last().map_or(self.start, |line| line.start);
        let mut titles = 0;
        let rows = self.dialect.first_rows(self.text, start);
        rows.take_while(move |row| {
            titles += usize::from(!row.may_be_comment());
            titles <= MAX_TITLES + 3
        })
    }

    /// The table whose header has `name`. A title or comment may have it too, so until the values
    /// start, a fuller line with the name takes over.
    pub fn by_name(&self, name: &Name) -> Option<Layout<'a>> {
        let words = |row: &Row| row.cells().filter(|cell| cell::is_word(cell)).count();
        let mut rows = self.rows();
        let (mut header, index) = rows.find_map(|row| Some((row, name.first_in(&row)?)))?;
        for row in rows.filter(|row| !row.may_be_comment()) {
            if row.width >= header.width && row.cell(index).is_some_and(cell::is_number) {
                break;
            }
            let is_title = header.may_be_comment()
                || header.is_spaced_unlike(&row)
                || words(&header) < words(&row)
                || self.dialect.is_blanks() && header.width != row.width;
            if is_title && !row.has_number() && name.first_in(&row).is_some() {
                header = row;
                break;
            }
        }
        Some(Layout::under(self.text, header))
    }

    /// The table that has numbers in the column, in rows of at least `least_width` cells.
    pub fn by_place(&self, least_width: usize) -> Option<Layout<'a>> {
        let has_value = |row: &Row| match self.index {
            _ if self.dialect.delimiter.is_none() => cell::looks_like_a_value(row.text),
            Some(index) => row.cell(index).is_some_and(cell::is_number),
            None => row.has_number(),
        };
        let is_divided = |row: &Row| row.width >= least_width;
        let goes_on = |row: &Row| is_divided(row) && (self.index.is_some() || row.has_number());
        let is_labelled = |row: &Row| {
            !row.is_surely_comment() && !line::starts_comment(row.text) && has_value(row)
        };
        let rows = self
            .rows()
            .filter(|row| !row.may_be_comment() || is_labelled(row));
        let mut rows = rows.peekable();
        let mut above: Vec<Row> = Vec::new();
        while let Some(row) = rows.next() {
            // A title may hold a delimiter and a number by chance, so a neighbour must agree.
            let is_header = |last: &Row| {
                last.width == row.width && !last.has_number() && !last.is_spaced_unlike(&row)
            };
            if is_divided(&row)
                && has_value(&row)
                && (rows.peek().is_none_or(goes_on) || above.last().is_some_and(is_header))
            {
                return Some(match self.dialect.options.header {
                    Some(true) => self.with_header(&above, row),
                    _ => self.around(&above, &row),
                });
            }
            above.extend(Some(row).filter(|row| !row.may_be_comment()));
        }
        None
    }

    /// The table in a text with no numbers, which may be a header alone.
    pub fn without_numbers(&self, least_width: usize) -> Option<Layout<'a>> {
        let plain = || self.rows().filter(|row| !row.may_be_comment());
        let is_divided = |row: &Row| row.width >= least_width;
        let rows = self
            .rows()
            .filter(|row| !row.may_be_comment() || row.has_number());
        let last = rows.last().or(self.rows().last()).filter(is_divided)?;
        let first = plain().find(is_divided).unwrap_or(last);
        let may_be_row = first.may_be_comment() && first.has_number();
        let is_names = !may_be_row && first.cells().last().is_some_and(cell::is_word);
        if self.dialect.options.header.unwrap_or(is_names) {
            Some(Layout::under(self.text, first))
        } else {
            Some(Layout::headless(self.text, &first, self.start))
        }
    }

    /// The table whose first value is in `first`. `above` are the lines above that.
    fn around(&self, above: &[Row<'a>], first: &Row) -> Layout<'a> {
        let mut last = above.len().saturating_sub(1);
        if first.width == 1 && above.last().is_some_and(|row| row.next == first.start) {
            last = title::header_among(above.iter().map(|row| row.text));
        }
        let heads = |row: &&Row| self.heads(row, first);
        let header = above.get(last).filter(heads);
        let titles = &above[..header.map_or(above.len(), |_| last)];
        let is_row = |title| self.could_be_row(title, first, header);
        let (header, titles) = match titles.iter().position(is_row) {
            // The rows start higher up, perhaps under a header.
            Some(at) => (
                above[at.saturating_sub(1)..=at].iter().rfind(heads),
                &above[..at],
            ),
            None => (header, titles),
        };
        match header {
            Some(header) => Layout::under(self.text, *header),
            None => self.below_titles(titles, first),
        }
    }

    /// The table that is said to have a header: its first line that is no title.
    fn with_header(&self, above: &[Row<'a>], first: Row<'a>) -> Layout<'a> {
        let may_be_header =
            Layout::headless(self.text, &first, first.start).may_start_with_header();
        // Below one name, `430,75` is more likely a fraction than a header of two numbers.
        let may_be_fraction = self.dialect.options.delimiter.is_none()
            && self.index == Some(0)
            && first.width == 2
            && cell::is_number(first.text);
        let is_title = |row: &&Row| {
            let is_undivided = row.width == 1 && first.width > 1;
            let has_header_below = may_be_header || above[above.len() - 1].start != row.start;
            if !has_header_below {
                return is_undivided && !may_be_fraction;
            }
            let is_narrower_than_header = may_be_header && row.width < first.width;
            is_undivided || is_narrower_than_header || looks_like_title(row, &first)
        };
        if let Some(header) = above.iter().find(|row| !is_title(row)) {
            return Layout::under(self.text, *header);
        }
        let commented = self.below_titles(above, &first);
        match commented.header {
            Some(_) if !may_be_header => commented,
            _ => Layout::under(self.text, first),
        }
    }

    /// The table that starts below `titles`. A comment just above its rows may name its columns,
    /// as in the files of numpy and of genomics.
    fn below_titles(&self, titles: &[Row], first: &Row) -> Layout<'a> {
        let start = titles.last().map_or(self.start, |title| title.next);
        let is_comment = |row: &Row| {
            let is_words = || !row.has_numbered_label() && row.cells().all(cell::is_word);
            let is_comment = row.is_comment(first.width, self.index.unwrap_or(0));
            is_comment || row.may_be_comment() && is_words()
        };
        let is_header = |comment: &Row| {
            self.dialect.options.header != Some(false)
                && comment.width == first.width.max(2)
                && !comment.text.starts_with(b"##")
                && !comment.has_number()
                && !comment.is_spaced_unlike(first)
        };
        let rows = self.dialect.rows(self.text, start);
        let rows = rows.filter(|row| !row.is_empty());
        match rows.take_while(is_comment).last() {
            Some(comment) if is_header(&comment) => Layout::under(self.text, comment),
            Some(comment) => Layout::headless(self.text, first, comment.next),
            None => Layout::headless(self.text, first, start),
        }
    }

    /// Whether `row` can be the header of `first`: it names the column, and has no number.
    fn heads(&self, row: &Row, first: &Row) -> bool {
        let may_have_row_names = row.width > 1 || row.starts_quoted();
        let unnamed = if may_have_row_names {
            Layout::under(self.text, *row).unnamed
        } else {
            0
        };
        let is_divided_alike =
            row.width > 1 && !self.dialect.is_blanks() && !row.is_spaced_unlike(first);
        let name = self
            .index
            .and_then(|index| row.cell(index.checked_sub(unnamed)?));
        self.dialect.options.header.is_none()
            && !row.has_number()
            && (unnamed + row.width == first.width || is_divided_alike)
            && name.is_none_or(|name| cell::is_word(name) && !cell::looks_like_a_value(name))
    }

    /// Whether a line above `first`, and above its `header` if it has one, could be a faulty row.
    fn could_be_row(&self, row: &Row, first: &Row, header: Option<&Row>) -> bool {
        let cell = self.index.and_then(|index| row.cell(index));
        let is_value = cell.is_some_and(cell::looks_like_a_value);
        let is_as_wide = row.width == first.width;
        match header {
            // With no column to read, nothing can be lost, and the header's names are worth showing.
            Some(_) if self.index.is_none() => false,
            Some(_) if first.width == 1 => is_value,
            Some(header) => {
                is_as_wide && !looks_like_title(row, header) && !looks_like_title(row, first)
            }
            None => is_as_wide || is_value || row.cells().any(|cell| cell::value(cell).is_ok()),
        }
    }
}

/// Whether a line has delimiters only as a title does: between words, or as a spreadsheet pads it.
fn looks_like_title(line: &Row, row: &Row) -> bool {
    let filled = |row: &Row| row.cells().filter(|cell| !cell.is_empty()).count();
    line.is_spaced_unlike(row) || line.ends_empty() && filled(line) < filled(row)
}
