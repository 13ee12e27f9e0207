//! Cuts text into lines and lines into cells.

use std::iter;

use memchr::{memchr, memchr2};

use crate::formats::blanks;

/// A line that holds at least one byte.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// Without its line break.
    pub text: &'a [u8],
}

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
    pub separator: Separator,
    /// How often that separator stands there. Spaces count as none.
    pub separators: usize,
    /// Without quotes and blanks.
    pub text: &'a [u8],
}

/// The lines of the text, which end with LF, CRLF or CR. Empty lines are counted but left out.
pub fn lines(mut rest: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let mut number = 1;
    iter::from_fn(move || {
        number += skip_line_breaks(&mut rest);
        // Many short lines are common, and a call to memchr would cost more than it saves.
        let is_break = |&byte: &u8| byte == b'\n' || byte == b'\r';
        let end = (rest.iter().take(8).position(is_break)).or_else(|| memchr2(b'\n', b'\r', rest));
        let text = rest.split_off(..end.unwrap_or(rest.len()))?;
        (!text.is_empty()).then_some(Line { number, text })
    })
}

/// Moves past the line breaks at the start of `text`, and counts them.
#[inline]
pub fn skip_line_breaks(text: &mut &[u8]) -> usize {
    let mut count = 0;
    while let [b'\r', b'\n', rest @ ..] | [b'\r' | b'\n', rest @ ..] = *text {
        *text = rest;
        count += 1;
    }
    count
}

/// A cell without its blanks and its double quotes.
#[inline(always)]
pub fn unquote(text: &[u8]) -> &[u8] {
    match blanks::trim(text) {
        [b'"', inside @ .., b'"'] => blanks::trim(inside),
        text => text,
    }
}

impl<'a> Line<'a> {
    /// The cells that hold something, up to the end of the line or a comment.
    pub fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        let mut rest = self.text;
        iter::from_fn(move || {
            let (separator, separators) = skip_separators(&mut rest);
            if rest.is_empty() || starts_comment(rest) {
                return None;
            }
            let text = rest.split_off(..cell_length(rest))?;
            Some(Cell {
                separator,
                separators,
                text: unquote(text),
            })
        })
    }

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

    /// How many cells the line has room for, empty or not. Spaces leave no empty ones.
    pub fn slots(self, separator: Separator) -> usize {
        if separator == Separator::Space {
            return 1;
        }
        let separates = |&&byte: &&u8| Separator::of(byte) == Some(separator);
        1 + self.text.iter().filter(separates).count()
    }

    /// How many columns the line has as a header, the unnamed ones on its left included.
    pub fn columns(self, separator: Separator) -> usize {
        if separator == Separator::Space {
            return self.cells().count();
        }
        let separated = self.cells().filter(|cell| cell.separator == separator);
        1 + separated.map(|cell| cell.separators).sum::<usize>()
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
    matches!(
        text,
        [b'#'] | [b'#', b' ' | b'\t', ..] | [b'"', b'#', b' ', ..]
    )
}

/// The length of the cell that starts the text. Between quotes, nothing separates.
fn cell_length(text: &[u8]) -> usize {
    let quoted = match text {
        [b'"', rest @ ..] => memchr(b'"', rest).map_or(0, |end| end + 2),
        _ => 0,
    };
    let is_separator = |&byte: &u8| Separator::of(byte).is_some();
    let end = text[quoted..].iter().position(is_separator);
    end.map_or(text.len(), |end| quoted + end)
}
