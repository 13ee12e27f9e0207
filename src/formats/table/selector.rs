//! Which column a user asks for.

use super::row::Row;
use crate::error::Error;
use crate::formats::refusal::quote;
use crate::formats::{blanks, cell};

pub enum Selector<'a> {
    Name(Name<'a>),
    /// The column's index, from 0.
    Place(usize),
}

impl<'a> Selector<'a> {
    /// A whole number is a place, counted from 1. Anything else is a name.
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        let name = Name::new(text);
        match name.given.parse::<isize>() {
            Ok(place @ 1..) => Ok(Self::Place(place.unsigned_abs() - 1)),
            Err(_) if !name.given.is_empty() => Ok(Self::Name(name)),
            _ => {
                let cause = format!(
                    "column is {}, but it must be a column's name, or its place counted from 1",
                    quote(text.as_bytes())
                );
                Err(Error::malformed(cause).in_field("column", None))
            }
        }
    }
}

/// The name of a column.
pub struct Name<'a> {
    pub given: &'a str,
    lower_case: String,
}

impl<'a> Name<'a> {
    pub fn new(text: &'a str) -> Self {
        let given = text.trim_matches(blanks::is_blank);
        Self {
            given,
            lower_case: given.to_lowercase(),
        }
    }

    /// The index of the first cell that has this name, in any letter case.
    pub fn first_in(&self, row: &Row) -> Option<usize> {
        row.cells().position(|cell| self.matches(cell))
    }

    /// The index of the one cell that has this name. Exact spelling only decides between several.
    pub fn only_in(&self, row: &Row) -> Option<usize> {
        let only = |is_wanted: &dyn Fn(&[u8]) -> bool| {
            let mut found = row.cells().enumerate().filter(|(_, cell)| is_wanted(cell));
            let (index, _) = found.next()?;
            found.next().is_none().then_some(index)
        };
        let is_exact = |cell: &[u8]| self.matches(cell) && cell::text(cell) == self.given;
        only(&|cell| self.matches(cell)).or_else(|| only(&is_exact))
    }

    /// A header may be written as a comment.
    fn matches(&self, cell: &[u8]) -> bool {
        let is_same = |cell: &[u8]| {
            if cell.is_ascii() && !cell.contains(&b'"') {
                return cell.eq_ignore_ascii_case(self.lower_case.as_bytes());
            }
            // No letter is more than three times as long as its other case.
            cell.len() <= 3 * self.given.len() && cell::text(cell).to_lowercase() == self.lower_case
        };
        let unmarked = cell.strip_prefix(b"#").map(cell::content);
        is_same(cell) || unmarked.is_some_and(is_same)
    }
}
