//! Tells the titles and headers at the top of a text from its values.

use super::lines::{Cell, Content, Line, lines};
use crate::formats::number::{self, Flaw};
use crate::formats::{Error, blanks, quote};

/// The most titles and headers above the first value.
pub const MAX_TITLES: usize = 1000;

/// A longer line is no title.
const MAX_TITLE_BYTES: usize = 64 * 1024;

/// What stands at the top of a text.
#[derive(Default)]
pub struct Top<'a> {
    /// The titles in order. The last may be a header.
    pub titles: Vec<Line<'a>>,
    /// The first line that must hold values.
    pub first_data: Option<Line<'a>>,
}

/// Reads a text as far as its first value.
pub fn read(text: &[u8]) -> Result<Top<'_>, Error> {
    let mut top = Top::default();
    // A line such as `""` or `N/A` is a missing value, unless a header turns up below it.
    let mut undecided = Vec::new();
    let filled = lines(text).filter(|line| line.content() == Content::Cells);
    for (count, line) in filled.enumerate() {
        match classify(line) {
            Kind::Data => {
                top.first_data = Some(line);
                break;
            }
            _ if count == MAX_TITLES && undecided.is_empty() => return Err(too_many(line)),
            _ if count == MAX_TITLES => break,
            Kind::Missing => undecided.push(line),
            Kind::Title => {
                let says_something = |line: &Line| line.cells().any(|cell| !cell.text.is_empty());
                top.titles
                    .extend(undecided.drain(..).filter(says_something));
                top.titles.push(line);
            }
        }
    }
    top.first_data = undecided.first().copied().or(top.first_data);
    Ok(top)
}

fn too_many(line: Line) -> Error {
    Error::at_line(
        line.number,
        format_args!(
            "{} is not a number, and at most {MAX_TITLES} titles may stand above the first \
             one; write one integer a line, with no labels",
            quote(line.text)
        ),
    )
}

/// What a line above the first value may be.
enum Kind {
    Title,
    /// Nothing but missing values.
    Missing,
    /// Values, whether or not they can be read.
    Data,
}

fn classify(line: Line) -> Kind {
    // Control characters give away a file that is not text, apart from those of Japanese encodings.
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 0x10..=0x19 | 0x1c..=0x1f);
    if line.text.len() > MAX_TITLE_BYTES
        || looks_like_a_value(line.text)
        || line.text.iter().any(is_control)
    {
        return Kind::Data;
    }
    let is_word = |cell: Cell| number::written(cell.text) == Err(Flaw::Word);
    if line.cells().any(is_word) {
        Kind::Title
    } else if line.cells().all(|cell| number::is_missing(cell.text)) {
        Kind::Missing
    } else {
        Kind::Data
    }
}

/// Whether text was meant as a number. One that cannot be read must not vanish as a title.
pub fn looks_like_a_value(text: &[u8]) -> bool {
    starts_like_a_number(text) || is_decorated_number(text.trim_ascii())
}

/// Quotes and gaps aside, it starts with a digit of any script, a sign, a dash or a point.
fn starts_like_a_number(text: &[u8]) -> bool {
    let is_gap = |c: char| c.is_whitespace() || blanks::is_blank(c) || ",;\"'‘’“”„".contains(c);
    let is_start = |c: char| c.is_numeric() || "+-.\u{2212}‐‑‒–－".contains(c);
    let start = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    start.trim_start_matches(is_gap).starts_with(is_start)
}

/// One short word with digits and no letters, such as `(4)` or `€4`.
fn is_decorated_number(text: &[u8]) -> bool {
    if text.len() >= 64 {
        return false;
    }
    let word = String::from_utf8_lossy(text);
    // In an older encoding, one unknown byte is a symbol and a run of them is writing.
    let has_letters = word.contains(char::is_alphabetic) || word.contains("\u{fffd}\u{fffd}");
    word.contains(|c: char| c.is_ascii_digit()) && !has_letters && !word.contains(' ')
}
