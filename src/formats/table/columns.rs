//! Which column a user asked for, and the refusals that list the columns to choose from.

use super::cell;
use super::layout::Layout;
use super::row::Row;
use crate::error::Error;
use crate::formats::refusal::refuse;
use crate::formats::{blanks, quote};

/// How a column is picked.
pub enum Column<'a> {
    Named(Name<'a>),
    /// By its index, from 0.
    At(usize),
}

/// The name of a column, as the user gave it.
pub struct Name<'a> {
    given: &'a str,
    lower_case: String,
}

impl<'a> Column<'a> {
    /// A whole number is a place, counted from 1. Anything else is a name.
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        let given = text.trim_matches(blanks::is_blank);
        match given.parse::<isize>() {
            Ok(place @ 1..) => Ok(Self::At(place.unsigned_abs() - 1)),
            Err(_) if !given.is_empty() => Ok(Self::Named(Name {
                given,
                lower_case: given.to_lowercase(),
            })),
            _ => refuse!(
                "column is {}, but it must be a column's name, or its place counted from 1",
                quote(text.as_bytes())
            ),
        }
    }

    /// Its index, if it was picked by place.
    pub fn index(&self) -> Option<usize> {
        match *self {
            Self::At(index) => Some(index),
            Self::Named(_) => None,
        }
    }

    /// The index of the first column of a table that could be this one.
    pub fn first_index_in(&self, layout: &Layout) -> Option<usize> {
        match self {
            &Self::At(index) => (index < layout.width).then_some(index),
            Self::Named(name) => {
                let index = layout.header?.cells().position(|cell| name.matches(cell))?;
                Some(layout.unnamed + index)
            }
        }
    }

    /// The index of the one column of a table that is this one.
    pub fn index_in(&self, layout: &Layout) -> Result<usize, Error> {
        let problem = match (self, self.first_index_in(layout)) {
            (Self::At(_), Some(index)) => return Ok(index),
            (Self::At(index), None) => format!(
                "the table has no column {} (digits always mean a place)",
                index + 1
            ),
            (Self::Named(name), None) => format!("the table has no column {}", name.quoted()),
            (Self::Named(name), Some(_)) => {
                match layout.header.and_then(|row| name.only_in(&row)) {
                    Some(index) => return Ok(layout.unnamed + index),
                    None => format!("the table has several columns {}", name.quoted()),
                }
            }
        };
        Err(offer(&problem, layout))
    }
}

impl Name<'_> {
    pub fn is_in(&self, row: &Row) -> bool {
        row.cells().any(|cell| self.matches(cell))
    }

    /// Whether a cell is this name, in any letter case. A header may be written as a comment.
    fn matches(&self, cell: &[u8]) -> bool {
        let is_same = |cell: &[u8]| {
            if cell.is_ascii() && !cell.contains(&b'"') {
                return cell.eq_ignore_ascii_case(self.lower_case.as_bytes());
            }
            cell::name(cell).to_lowercase() == self.lower_case
        };
        is_same(cell)
            || cell
                .strip_prefix(b"#")
                .map(cell::content)
                .is_some_and(is_same)
    }

    /// The index of the one cell with this name. Exact spelling only decides between several.
    fn only_in(&self, header: &Row) -> Option<usize> {
        let only = |is_wanted: &dyn Fn(&[u8]) -> bool| {
            let cells = header.cells().enumerate();
            let mut found = cells.filter(|(_, cell)| is_wanted(cell));
            let (index, _) = found.next()?;
            found.next().is_none().then_some(index)
        };
        only(&|cell| self.matches(cell)).or_else(|| only(&|cell| cell::name(cell) == self.given))
    }

    fn quoted(&self) -> String {
        quote(self.given.as_bytes())
    }
}

/// The first columns of a table: their names, or else their places.
pub fn list(layout: &Layout) -> Vec<String> {
    /// With this, a whole refusal stays under 1 KB as JSON.
    const COLUMNS_BYTES: usize = 320;
    let unnamed = std::iter::repeat_n(&[][..], layout.unnamed);
    let mut names = unnamed.chain(layout.header.iter().flat_map(Row::cells));
    let labels = (1..=layout.width).map(|place| label(names.next().unwrap_or_default(), place));
    first_that_fit(labels, COLUMNS_BYTES)
}

/// A refusal that starts with `problem`, lists the table's columns, and says how to pick one.
pub fn offer(problem: &str, layout: &Layout) -> Error {
    const LISTING_BYTES: usize = 120;
    /// A table with any other delimiter looks like one column.
    const DELIMITERS: &str = "only commas, semicolons, tabs, bars or blanks separate columns";

    let columns = list(layout);
    let quoted = columns.iter().map(|name| quote(name.as_bytes()));
    let mut listing = first_that_fit(quoted, LISTING_BYTES);
    if listing.len() < layout.width {
        listing.push(format!("and {} more", layout.width - listing.len()));
    }
    let listing = listing.join(", ");
    let detail = match (layout.header, layout.width) {
        (_, 0) => problem.to_owned(),
        (None, 1) => format!("{problem}. It has no header and 1 column ({DELIMITERS})"),
        (None, width) => format!("{problem}. It has no header and {width} columns"),
        (Some(_), 1) => format!("{problem}. Its one column is {listing} ({DELIMITERS})"),
        (Some(_), _) => format!("{problem}. Its columns are {listing}"),
    };
    let remedy = "Use ?column= or --column to pick one, by name or by place from 1";
    Error {
        columns,
        ..Error::malformed(format!("{detail}. {remedy}"))
    }
}

/// A column's name, short and printable, or its place if it has no name.
fn label(cell: &[u8], place: usize) -> String {
    const NAME_BYTES: usize = 32;
    let name = cell::name(cell);
    if name.is_empty() {
        return place.to_string();
    }
    let shown = &name[..name.floor_char_boundary(NAME_BYTES)];
    let ending = if shown.len() < name.len() { "…" } else { "" };
    shown.replace(char::is_control, "\u{fffd}") + ending
}

/// The first items, as many as take up `budget` bytes in a JSON array.
fn first_that_fit(items: impl Iterator<Item = String>, budget: usize) -> Vec<String> {
    let mut used = 0;
    let fits = |item: &String| {
        used += item.len() + item.matches(['"', '\\']).count() + "\"\",".len();
        used <= budget
    };
    items.take_while(fits).collect()
}
