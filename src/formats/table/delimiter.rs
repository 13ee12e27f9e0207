//! Finds the delimiters that show the wanted column. Each one finds it or does not, and those that
//! do must then give the same values.
//!
//! Commas, semicolons, tabs and bars come first. Only if none of them finds the column is the
//! table taken for a single column, or for cells between blanks. A comma that may be inside
//! numbers is no better than those.

use super::header::Top;
use super::layout::Layout;
use super::row::{Dialect, Row};
use super::selector::Name;
use crate::formats::line::{self, Position};
use crate::formats::source::Delimiter::{self, Comma, Space, Tab};
use crate::formats::source::TableOptions;
use crate::formats::{cell, has_grouped_digits, number};

/// A text in which to look for a table.
#[derive(Clone, Copy)]
pub struct Finder<'a> {
    text: &'a [u8],
    start: Position,
    options: TableOptions,
}

impl<'a> Finder<'a> {
    /// A first line such as `sep=;`, which Excel obeys, stands for the option `delimiter`.
    pub fn new(text: &'a [u8], mut options: TableOptions) -> Self {
        let mut start = Position::START;
        if let Some(line) = line::lines(text, start).next()
            && let Some(declared) = declared(line.text)
        {
            options.delimiter.get_or_insert(declared);
            start = line.next(text);
        }
        Self {
            text,
            start,
            options,
        }
    }

    fn top(&self, delimiter: Option<Delimiter>, index: Option<usize>) -> Top<'a> {
        Top {
            text: self.text,
            start: self.start,
            dialect: Dialect::new(delimiter, self.options),
            index,
        }
    }

    /// The table whose header has `name`. The highest such line with a value below it settles the
    /// delimiter. If none has one, the lowest is the header and the others are titles.
    pub fn by_name(&self, name: &Name) -> Option<Layout<'a>> {
        let find = |delimiter| self.top(delimiter, None).by_name(name);
        if self.options.delimiter.is_some() {
            return find(self.options.delimiter);
        }
        let has_value = |layout: &Layout| {
            let index = layout.header.and_then(|header| name.first_in(&header));
            let first = layout.sample.first().zip(index);
            let cell = first.and_then(|(row, index)| row.cell(layout.unnamed + index));
            cell.is_some_and(|cell| !cell::is_word(cell))
        };
        let characters = Delimiter::CHARACTERS.map(|each| find(Some(each)));
        let mut found = Vec::from_iter(characters.into_iter().flatten());
        found.retain(|layout| layout.row_width > 1);
        found.extend(find(None));
        // Blanks stand in titles too, so there the rows must be as wide as the header.
        found.extend(find(Some(Space)).filter(|layout| layout.is_even(1)));
        found.sort_by_key(|layout| layout.start.line);
        let at = found.iter().position(|layout| {
            has_value(layout) && (!layout.dialect.is_blanks() || layout.is_even(2))
        });
        let lowest =
            found.partition_point(|layout| layout.start.line < found[found.len() - 1].start.line);
        found.into_iter().nth(at.unwrap_or(lowest))
    }

    /// The tables that have numbers at `index`, or in any column if that is `None`. The one that
    /// starts highest comes first.
    pub fn by_place(&self, index: Option<usize>) -> Vec<Layout<'a>> {
        let find = |delimiter, least_width| self.top(delimiter, index).by_place(least_width);
        if let given @ Some(_) = self.options.delimiter {
            return Vec::from_iter(find(given, 2).or_else(|| find(given, 1)));
        }
        let characters = Delimiter::CHARACTERS.map(|each| find(Some(each), 2));
        let (commas, mut found): (Vec<_>, Vec<_>) = characters
            .into_iter()
            .flatten()
            .partition(has_commas_in_numbers);
        let blanks = find(Some(Space), 2);
        if let Some(line) = found.iter().map(Layout::first_line).min() {
            // The weaker delimiters count only if they find values where the others see titles,
            // or if there are more commas than decimals could explain.
            let has_value = |row: &Row| row.cell(index.unwrap_or(0)).is_some_and(cell::is_number);
            let is_above = |row: &Row| row.start.line < line && has_value(row);
            let is_vague = found[0].header.is_none() && found[0].dialect.delimiter != Some(Tab);
            let most_cells = if is_vague {
                found[0].width + 1
            } else {
                usize::MAX
            };
            let counts =
                |comma: &Layout| comma.sample.iter().any(is_above) || comma.width > most_cells;
            found.extend(commas.into_iter().filter(counts));
            found.sort_by_key(|layout| (layout.first_line(), layout.header.is_none()));
            let has_header = found[0].header.is_some();
            found.extend(blanks.filter(|blanks| {
                blanks.first_line() < line || blanks.header.is_some() && !has_header
            }));
            return found;
        }
        let divided = match blanks {
            Some(blanks) if blanks.header.is_some() => vec![blanks],
            _ => Vec::from_iter(commas.into_iter().chain(blanks)),
        };
        match (index, divided.first()) {
            (None | Some(0), None) => Vec::from_iter(find(None, 1)),
            (Some(0), Some(first)) => {
                let single = find(None, 1).filter(|single| is_single(single, first));
                single.map_or(divided, |single| vec![single])
            }
            _ => divided,
        }
    }

    /// The likeliest table, for when no column of it is picked or found.
    pub fn any(&self) -> Option<Layout<'a>> {
        let given = self.options.delimiter;
        let all = Delimiter::ALL.map(|each| given.or(Some(each)));
        let find = |delimiter, least_width| self.top(delimiter, None).without_numbers(least_width);
        (self.by_place(None).into_iter().next())
            .or_else(|| all.into_iter().find_map(|each| find(each, 2)))
            .or_else(|| find(given, 1))
    }
}

/// The delimiter that a line such as `sep=;` declares. A spreadsheet may have quoted or padded it.
pub fn declared(line: &[u8]) -> Option<Delimiter> {
    let line = line.strip_prefix(b"\"").unwrap_or(line);
    let ([key @ .., byte], rest) = line.split_first_chunk::<5>()?;
    let is_alone = rest.iter().all(|more| [*byte, b'"', b' '].contains(more));
    let declared = Delimiter::ALL.into_iter().find(|each| each.byte() == *byte);
    declared.filter(|_| key.eq_ignore_ascii_case(b"sep=") && is_alone)
}

/// Whether the delimiter is a comma that no header vouches for, and that always follows a digit
/// as in `0,5`, `1,500` or the list `255,0,0`.
pub fn has_commas_in_numbers(layout: &Layout) -> bool {
    let is_in_numbers = |row: &Row| {
        let mut pairs = row.raw_cells().zip(row.raw_cells().skip(1));
        pairs.all(|pair| matches!(pair, ([.., b'0'..=b'9'], [] | [b'0'..=b'9' | b'\t', ..])))
    };
    let vouches = |(header, first): (Row, &Row)| {
        header.width == first.width && !header.is_spaced_unlike(first)
    };
    layout.dialect.delimiter == Some(Comma)
        && !layout
            .header
            .zip(layout.sample.first())
            .is_some_and(vouches)
        && layout.sample.iter().all(is_in_numbers)
}

/// Whether rows that were cut at blanks hold no other delimiter outside quotes and numbers.
pub fn is_plain(layout: &Layout) -> bool {
    let is_plain = |cell: &[u8]| {
        cell.starts_with(b"\"")
            || cell::is_number(cell)
            || !cell.iter().any(|byte| b",;|".contains(byte))
    };
    let is_plain = |row: &Row| !row.text.contains(&b'\t') && row.raw_cells().all(is_plain);
    layout.sample.iter().all(is_plain)
}

/// Whether the commas or blanks of `divided` are more likely inside the numbers of `single`.
fn is_single(single: &Layout, divided: &Layout) -> bool {
    let is_one_number = |row: &Row| row.width == 1 || number::are_groups(row.cells());
    let are_grouped = divided.sample.iter().all(is_one_number);
    let gives_groups_away = |row: &Row| has_grouped_digits(row.text, false);
    let could_be_numbers = match divided.dialect.delimiter {
        Some(Space) => are_grouped,
        _ if single.header.is_some() => are_grouped || divided.width == 2,
        _ => are_grouped && divided.sample.iter().any(gives_groups_away),
    };
    // A name such as `Pitch (Hz, mean)` is one name.
    let is_cut_name = |header: Row| {
        let first = header.cell(0).unwrap_or_default();
        first.contains(&b'(') && !first.contains(&b')')
    };
    divided.header.is_none_or(is_cut_name)
        && (could_be_numbers || single.first_line() < divided.first_line())
}
