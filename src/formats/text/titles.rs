//! Tells the titles and headers at the top of a text from its values.

use super::cells::{Cell, Content, cells};
use crate::error::Error;
use crate::formats::cell;
use crate::formats::line::{Line, Position, lines};
use crate::formats::number::{self, Flaw};
use crate::formats::title::{self, MAX_TITLES};

/// A longer line is no title.
const MAX_TITLE_BYTES: usize = 64 * 1024;

/// What stands at the top of a text.
#[derive(Default)]
pub struct Heading<'a> {
    /// The titles in order. The last may be a header.
    pub titles: Vec<Line<'a>>,
    /// The first line that must hold values.
    pub first_data: Option<Line<'a>>,
}

/// Reads a text as far as its first value.
pub fn read(text: &[u8]) -> Result<Heading<'_>, Error> {
    let mut heading = Heading::default();
    // A line such as `""` or `N/A` is a missing value, unless a header turns up below it.
    let mut undecided = Vec::new();
    let filled = lines(text, Position::START).filter(|line| line.content() == Content::Cells);
    for (count, line) in filled.enumerate() {
        match classify(line) {
            LineKind::Data => {
                heading.first_data = Some(line);
                break;
            }
            _ if count == MAX_TITLES && undecided.is_empty() => {
                return Err(Error::malformed(title::limit()).on_line(line.start.line));
            }
            _ if count == MAX_TITLES => break,
            LineKind::Missing => undecided.push(line),
            LineKind::Title => {
                let says_something =
                    |line: &Line| cells(line.text).any(|cell| !cell.text.is_empty());
                heading
                    .titles
                    .extend(undecided.drain(..).filter(says_something));
                heading.titles.push(line);
            }
        }
    }
    heading.first_data = undecided.first().copied().or(heading.first_data);
    Ok(heading)
}

/// What a line above the first value may be.
enum LineKind {
    Title,
    /// Nothing but missing values.
    Missing,
    /// Values, whether or not they can be read.
    Data,
}

fn classify(line: Line) -> LineKind {
    // Control characters give away a file that is not text, apart from those of Japanese encodings.
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 0x10..=0x19 | 0x1c..=0x1f);
    if line.text.len() > MAX_TITLE_BYTES
        || cell::looks_like_a_value(line.text)
        || line.text.iter().any(is_control)
    {
        return LineKind::Data;
    }
    let is_word = |cell: Cell| cell::value(cell.text) == Err(Flaw::Word);
    if cells(line.text).any(is_word) {
        LineKind::Title
    } else if cells(line.text).all(|cell| number::is_missing(cell.text)) {
        LineKind::Missing
    } else {
        LineKind::Data
    }
}
