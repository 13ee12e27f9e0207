//! Cuts text into lines and lines into cells, and tells titles from data.

use std::iter;

use memchr::{memchr, memchr2};

use crate::formats::number::{self, Flaw};

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    pub text: &'a [u8],
}

/// In rising order of strength: beside a stronger separator, a weaker one is a stray space.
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

#[derive(Debug, Clone, Copy)]
pub struct Cell<'a> {
    /// What stands between it and the cell before, or the start of the line.
    pub separator: Separator,
    /// How often. Spaces count as none.
    pub separators: usize,
    /// Without quotes and padding.
    pub text: &'a [u8],
}

/// The lines of the text, which end with LF, CRLF or CR.
pub fn lines(mut rest: &[u8]) -> impl Iterator<Item = Line<'_>> {
    (1..).map_while(move |number| {
        rest.first()?;
        let (text, after) = rest.split_at(memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
        rest = after
            .strip_prefix(b"\r\n")
            .or(after.get(1..))
            .unwrap_or_default();
        Some(Line { number, text })
    })
}

impl<'a> Line<'a> {
    /// The cells that hold something, up to the end of the line or a comment.
    pub fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        let mut rest = self.text;
        iter::from_fn(move || {
            let (mut separator, mut separators) = (Separator::Space, 0);
            loop {
                match Separator::of(*rest.first()?) {
                    Some(next) => {
                        if next > separator && !separator.is_punctuation() {
                            (separator, separators) = (next, 1);
                        } else if next.is_punctuation()
                            || (next, separator) == (Separator::Tab, next)
                        {
                            separators += 1;
                        }
                        rest = &rest[1..];
                    }
                    None => match after_padding(rest) {
                        Some(after) => rest = after,
                        None => break,
                    },
                }
            }
            if matches!(
                rest,
                [b'#'] | [b'#', b' ' | b'\t', ..] | [b'"', b'#', b' ', ..]
            ) {
                return None;
            }
            let quoted = if rest[0] == b'"' {
                memchr(b'"', &rest[1..]).map_or(0, |end| end + 2)
            } else {
                0
            };
            let unquoted = rest[quoted..]
                .iter()
                .take_while(|&&byte| Separator::of(byte).is_none())
                .count();
            let text;
            (text, rest) = rest.split_at(quoted + unquoted);
            let text = match trim(text) {
                [b'"', inside @ .., b'"'] => trim(inside),
                text => text,
            };
            Some(Cell {
                separator,
                separators,
                text,
            })
        })
    }

    /// Whether the line may be skipped, if it stands above the first number. An empty line is no title.
    pub fn is_title(self) -> bool {
        let is_value = |cell: Cell| number::written(cell.text) != Err(Flaw::Word);
        let is_control = |byte: &u8| matches!(byte, 0..=8 | 0x10..=0x1a | 0x1c..=0x1f);
        let is_data = starts_like_a_number(self.text)
            || is_decorated_number(self.text.trim_ascii())
            || self.cells().all(is_value);
        !is_data && !self.text.iter().any(is_control)
    }

    /// How many cells the line has room for, empty or not. Spaces leave no empty ones.
    pub fn slots(self, separator: Separator) -> usize {
        let separates =
            |&&byte: &&u8| separator != Separator::Space && Separator::of(byte) == Some(separator);
        1 + self.text.iter().filter(separates).count()
    }

    /// How many columns the line has as a header, the unnamed ones on its left included.
    pub fn columns(self, separator: Separator) -> usize {
        let separates = |cell: &Cell| cell.separator == separator;
        match separator {
            Separator::Space => self.cells().count(),
            _ => {
                1 + self
                    .cells()
                    .filter(separates)
                    .map(|cell| cell.separators)
                    .sum::<usize>()
            }
        }
    }
}

/// Quotes and gaps aside, a digit, a sign or a point. A dash counts as a sign, and digits may be of any script.
fn starts_like_a_number(text: &[u8]) -> bool {
    let start = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let start = start
        .trim_start_matches(|c: char| c.is_whitespace() || is_blank(c) || ",;\"'‘’“”„".contains(c));
    start.starts_with(|first: char| first.is_numeric() || "+-.\u{2212}‐‑‒–－".contains(first))
}

/// `(4)` or `€4`, one word with digits and no letters: a value that cannot be read must not vanish as a title.
fn is_decorated_number(text: &[u8]) -> bool {
    let word = String::from_utf8_lossy(if text.len() < 64 { text } else { b"" });
    // In an older encoding, one unknown byte is a symbol and a run of them is writing.
    let has_letters = word.contains(char::is_alphabetic) || word.contains("\u{fffd}\u{fffd}");
    word.contains(|c: char| c.is_ascii_digit()) && !has_letters && !word.contains(' ')
}

fn trim(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = after_padding(text) {
        text = rest;
    }
    while let Some(rest) = before_padding(text) {
        text = rest;
    }
    text
}

fn after_padding(text: &[u8]) -> Option<&[u8]> {
    text.first().filter(|byte| !byte.is_ascii_graphic())?;
    (1..=text.len().min(3))
        .rev()
        .find(|&end| is_padding(&text[..end]))
        .map(|end| &text[end..])
}

fn before_padding(text: &[u8]) -> Option<&[u8]> {
    text.last().filter(|byte| !byte.is_ascii_graphic())?;
    (text.len().saturating_sub(3)..text.len())
        .find(|&start| is_padding(&text[start..]))
        .map(|start| &text[..start])
}

/// Blanks in UTF-8, or Latin-1's non-breaking space.
fn is_padding(bytes: &[u8]) -> bool {
    bytes == b"\xa0" || str::from_utf8(bytes).is_ok_and(|text| text.chars().all(is_blank))
}

/// What may stand beside a number: spaces, non-breaking and other special ones too, zero-width and direction
/// marks, and a byte order mark where two files were joined. Only the plain space separates two numbers.
fn is_blank(c: char) -> bool {
    c.is_whitespace() && !c.is_ascii() || matches!(c, ' ' | '\u{200b}'..='\u{200f}' | '\u{feff}')
}
