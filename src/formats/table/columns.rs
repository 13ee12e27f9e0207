//! Which column a user asked for, and the refusals that list the columns to choose from.

use super::rows::{Row, Rows};
use super::survey::{Start, Survey};
use crate::formats::refusal::refuse;
use crate::formats::{Error, blanks, quote};

/// How a column is picked.
pub enum Column<'a> {
    Named(Name<'a>),
    /// By its index, from 0.
    At(usize),
}

/// The name of a column, as the user gave it.
pub struct Name<'a> {
    pub given: &'a str,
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
}

impl Name<'_> {
    /// Whether a cell is this name, in any letter case. numpy writes its header as a comment.
    pub fn matches(&self, cell: &str) -> bool {
        let is_same = |cell: &str| {
            cell.len() <= 3 * self.given.len() && cell.to_lowercase() == self.lower_case
        };
        is_same(cell) || cell.strip_prefix("# ").is_some_and(is_same)
    }

    /// The index of the one cell with this name. Letter case only decides between several.
    pub fn find_in(&self, header: &Row) -> Option<usize> {
        let only = |is_wanted: &dyn Fn(&str) -> bool| {
            let mut found = header
                .names()
                .enumerate()
                .filter(|(_, name)| is_wanted(name));
            let (index, _) = found.next()?;
            found.next().is_none().then_some(index)
        };
        only(&|name| self.matches(name)).or_else(|| only(&|name| name == self.given))
    }
}

/// A refusal that starts with `problem`, lists the table's columns, and says how to pick one.
pub fn offer(problem: &str, text: &[u8], survey: &Survey, start: &Start) -> Error {
    /// With these, the whole refusal stays under 1 KB as JSON.
    const COLUMNS_BYTES: usize = 320;
    const LISTING_BYTES: usize = 120;
    /// A table with any other delimiter looks like one column.
    const DELIMITERS: &str = "only commas, semicolons, tabs or bars separate columns";

    let named = start.header.and_then(|header| {
        Rows::new(text, survey.delimiter).with_row_at(header.line, |row| {
            let names = row
                .names()
                .zip(1..)
                .map(|(name, place)| label(&name, place));
            first_that_fit(names, COLUMNS_BYTES)
        })
    });
    let places = (1..=start.width).map(|place| place.to_string());
    let columns = named.unwrap_or_else(|| first_that_fit(places, COLUMNS_BYTES));

    let quoted = columns.iter().map(|name| quote(name.as_bytes()));
    let mut listing = first_that_fit(quoted, LISTING_BYTES);
    if listing.len() < start.width {
        listing.push(format!("and {} more", start.width - listing.len()));
    }
    let listing = listing.join(", ");
    let detail = match (start.header, start.width) {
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
fn label(name: &str, place: usize) -> String {
    const NAME_BYTES: usize = 32;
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
