//! The numbers of a text, from whichever reader took it.

use std::ops::Range;

use crate::error::{Code, Error};
use crate::formats::scan::Scanned;
use crate::formats::skipped::Skipped;

/// All the numbers in a text.
pub struct Numbers<'a> {
    pub values: Values<'a>,
    /// What their lines say that they are.
    pub form: Form,
    /// The lines that gave none.
    pub skipped: Skipped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// One column or one row.
    List,
    /// Counts, and the lists that they count.
    Contest,
}

/// In the order given.
pub enum Values<'a> {
    Converted(Vec<i64>),
    /// Those of a clean `solve` are converted on demand, so each goes straight into its own list.
    Scanned(Scanned<'a>),
}

impl Values<'_> {
    pub fn count(&self) -> usize {
        match self {
            Self::Converted(values) => values.len(),
            Self::Scanned(numbers) => numbers.count,
        }
    }

    /// The one at `index`, which must exist.
    pub fn get(&self, index: usize) -> Result<i64, Error> {
        match self {
            Self::Converted(values) => Ok(values[index]),
            Self::Scanned(numbers) => {
                let value = numbers.convert(index..index + 1).map(|one| one[0]);
                value.ok_or_else(too_large)
            }
        }
    }

    /// All of them.
    pub fn into_list(self) -> Result<Vec<i64>, Error> {
        let all = 0..self.count();
        Ok(self.into_lists(all, 0..0)?.0)
    }

    /// Two ranges of them, which do not overlap.
    pub fn into_lists(
        self,
        first: Range<usize>,
        second: Range<usize>,
    ) -> Result<(Vec<i64>, Vec<i64>), Error> {
        match self {
            Self::Converted(values) => Ok(separate(values, first, second)),
            Self::Scanned(numbers) => {
                let (first, second) = (numbers.convert(first), numbers.convert(second));
                first.zip(second).ok_or_else(too_large)
            }
        }
    }
}

/// The scanner has met a number that does not fit. Only the lenient reader can say where that is.
fn too_large() -> Error {
    Error::new(Code::Invalid, "a number is out of range")
}

/// Two ranges of `values`. The shorter is copied, and the longer keeps the allocation.
fn separate(
    mut values: Vec<i64>,
    first: Range<usize>,
    second: Range<usize>,
) -> (Vec<i64>, Vec<i64>) {
    if first.len() < second.len() {
        let (second, first) = separate(values, second, first);
        return (first, second);
    }
    let copied = values[second].to_vec();
    values.truncate(first.end);
    values.drain(..first.start);
    (values, copied)
}
