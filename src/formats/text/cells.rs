//! Cuts a line of a list into cells, at any separator.

use std::iter;

use memchr::memchr;

use crate::formats::line::{self, Line};
use crate::formats::{blanks, cell};

/// What stands between two cells, in rising order of strength. Beside a stronger separator, a
/// weaker one is a stray space.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Separator {
    Space,
    Tab,
    Comma,
    Semicolon,
}

impl Separator {
    fn of(byte: u8) -> Option<Self> {
        match byte {
            b' ' | b'\x0b' | b'\x0c' => Some(Self::Space),
            b'\t' => Some(Self::Tab),
            b',' => Some(Self::Comma),
            b';' => Some(Self::Semicolon),
            _ => None,
        }
    }

    pub fn is_punctuation(self) -> bool {
        self >= Self::Comma
    }
}

/// One word or number of a line.
#[derive(Debug, Clone, Copy)]
pub struct Cell<'a> {
    /// What stands between it and the cell before, or the start of the line.
    pub gap: &'a [u8],
    /// The strongest separator in that gap.
    pub separator: Separator,
    /// How often that separator stands there. Spaces count as none.
    pub separators: usize,
    /// Without quotes and blanks.
    pub text: &'a [u8],
}

/// The cells of a line that hold something, up to its end or a comment.
pub fn cells(mut rest: &[u8]) -> impl Iterator<Item = Cell<'_>> {
    iter::from_fn(move || {
        let start = rest;
        let (separator, separators) = skip_separators(&mut rest);
        if rest.is_empty() || starts_comment(rest) {
            return None;
        }
        Some(Cell {
            gap: &start[..start.len() - rest.len()],
            separator,
            separators,
            text: cell::content(rest.split_off(..cell_length(rest))?),
        })
    })
}

impl Line<'_> {
    /// Whether the line holds a cell, a comment or neither.
    #[inline]
    pub fn content(self) -> Content {
        let mut rest = self.text;
        skip_separators(&mut rest);
        if rest.is_empty() {
            Content::Nothing
        } else if starts_comment(rest) {
            Content::Comment
        } else {
            Content::Cells
        }
    }
}

/// What a line holds, apart from separators and blanks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Nothing,
    Comment,
    Cells,
}

/// Moves past separators and blanks. Returns the strongest separator and how often it stood there.
#[inline]
fn skip_separators(text: &mut &[u8]) -> (Separator, usize) {
    let mut strongest = Separator::Space;
    let mut count = 0;
    while let [first, rest @ ..] = *text {
        if let Some(next) = Separator::of(*first) {
            if next > strongest && !strongest.is_punctuation() {
                strongest = next;
                count = 1;
            } else if next.is_punctuation() || next == Separator::Tab && strongest == next {
                count += 1;
            }
            *text = rest;
        } else if !first.is_ascii_graphic()
            && let Some(rest) = blanks::strip_first(text)
        {
            *text = rest;
        } else {
            break;
        }
    }
    (strongest, count)
}

/// A spreadsheet puts quotes around a comment that holds a comma.
fn starts_comment(text: &[u8]) -> bool {
    line::starts_comment(text) || text.starts_with(b"\"# ")
}

/// The length of the cell that starts the text. Between quotes, nothing separates.
fn cell_length(text: &[u8]) -> usize {
    let quoted = match text {
        [b'"', rest @ ..] => memchr(b'"', rest).map_or(0, |end| end + 2),
        _ => 0,
    };
    // A space beyond ASCII ends only a number. In a word, its byte may be part of a letter.
    let is_end = |&at: &usize| match text[at] {
        0x80.. => text[..at].last().is_some_and(u8::is_ascii_digit) && starts_space(&text[at..]),
        byte => Separator::of(byte).is_some(),
    };
    (quoted..text.len()).find(is_end).unwrap_or(text.len())
}

/// Whether the text starts with a space in UTF-8, or the non-breaking one of Latin-1.
fn starts_space(text: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&text[..text.len().min(3)]);
    text.starts_with(b"\xa0") || start.starts_with(char::is_whitespace)
}
