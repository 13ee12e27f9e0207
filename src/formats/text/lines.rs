//! Cuts text into lines and lines into cells, and tells titles from data.

use std::iter;

use memchr::{memchr, memchr2};

use crate::formats::number::{self, Flaw};

/// What may stand beside a number but does not separate two: non-breaking, thin and zero-width spaces, a
/// byte order mark where two files were joined, and Latin-1's non-breaking space.
const PADDING: [&[u8]; 8] = [
    b" ",
    "\u{a0}".as_bytes(),
    "\u{2007}".as_bytes(),
    "\u{2009}".as_bytes(),
    "\u{200b}".as_bytes(),
    "\u{202f}".as_bytes(),
    "\u{feff}".as_bytes(),
    b"\xa0",
];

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
        rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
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
                        } else if next.is_punctuation() || (next, separator) == (Separator::Tab, next) {
                            separators += 1;
                        }
                        rest = &rest[1..];
                    }
                    None => match strip_padding(rest, <[u8]>::strip_prefix, rest[0]) {
                        Some(after) => rest = after,
                        None => break,
                    },
                }
            }
            if matches!(rest, [b'#'] | [b'#', b' ' | b'\t', ..] | [b'"', b'#', b' ', ..]) {
                return None;
            }
            let quoted = if rest[0] == b'"' { memchr(b'"', &rest[1..]).map_or(0, |end| end + 2) } else { 0 };
            let unquoted = rest[quoted..].iter().take_while(|&&byte| Separator::of(byte).is_none()).count();
            let text;
            (text, rest) = rest.split_at(quoted + unquoted);
            let text = match trim(text) {
                [b'"', inside @ .., b'"'] => trim(inside),
                text => text,
            };
            Some(Cell { separator, separators, text })
        })
    }

    /// Whether the line may be skipped, if it stands above the first number.
    pub fn is_title(self) -> bool {
        let Some(first) = self.cells().next() else { return false };
        let is_value = |cell: Cell| number::written(cell.text) != Err(Flaw::Word);
        let is_control = |byte: &u8| matches!(byte, 0..=8 | 0x10..=0x1a | 0x1c..=0x1f);
        let is_data = starts_like_a_number(first.text) && first.separator < Separator::Comma
            || is_decorated_number(self.text.trim_ascii())
            || self.cells().all(is_value);
        !is_data && !self.text.iter().any(is_control)
    }

    /// How many columns the line has as a header, the unnamed ones on its left included.
    pub fn columns(self, separator: Separator) -> usize {
        let separates = |cell: &Cell| cell.separator == separator;
        match separator {
            Separator::Space => self.cells().count(),
            _ => 1 + self.cells().filter(separates).map(|cell| cell.separators).sum::<usize>(),
        }
    }
}

/// Quotes aside, a digit, a sign or a point. A dash counts as a sign, and digits may be of any script.
fn starts_like_a_number(text: &[u8]) -> bool {
    let start = text[..text.len().min(16)].utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let start = start.trim_start_matches(['"', '\'', '‘', '’', '“', '”', '„']);
    start.starts_with(|first: char| first.is_numeric() || "+-.\u{2212}‐‑‒–－".contains(first))
}

/// `(4)` or `$4`: a value that cannot be read, which must not vanish as a title.
fn is_decorated_number(text: &[u8]) -> bool {
    let signs = ["€", "£", "¥", "±"];
    let text = signs.iter().find_map(|sign| text.strip_prefix(sign.as_bytes())).unwrap_or(text);
    text.iter().any(u8::is_ascii_digit) && text.iter().all(|b| b.is_ascii_digit() || b.is_ascii_punctuation())
}

fn trim(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = text.first().and_then(|&edge| strip_padding(text, <[u8]>::strip_prefix, edge)) {
        text = rest;
    }
    while let Some(rest) = text.last().and_then(|&edge| strip_padding(text, <[u8]>::strip_suffix, edge)) {
        text = rest;
    }
    text
}

/// Strips one piece of padding from the end of `text` at which the byte `edge` stands.
fn strip_padding<'a>(
    text: &'a [u8],
    strip: impl Fn(&'a [u8], &'static [u8]) -> Option<&'a [u8]>,
    edge: u8,
) -> Option<&'a [u8]> {
    if edge.is_ascii_graphic() { None } else { PADDING.iter().find_map(|padding| strip(text, padding)) }
}
