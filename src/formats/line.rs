//! Lines and comments, in lists and in tables.

use std::iter;

use memchr::memchr2;

/// Where a line starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub offset: usize,
    /// Counted from 1.
    pub line: usize,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1 };
}

/// A line that holds at least one byte.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    pub start: Position,
    /// Without its line break.
    pub text: &'a [u8],
}

impl Line<'_> {
    /// Where its line break is.
    pub fn end(self) -> Position {
        Position {
            offset: self.start.offset + self.text.len(),
            line: self.start.line,
        }
    }

    /// Where the line below it starts, in the `text` that it is from.
    pub fn next(self, text: &[u8]) -> Position {
        let end = self.end();
        Position {
            offset: end.offset + break_length(&text[end.offset..]),
            line: end.line + 1,
        }
    }
}

/// The length of the line break that starts `text`, or 0 if none does.
#[inline(always)]
pub fn break_length(text: &[u8]) -> usize {
    match text {
        [b'\n', ..] => 1,
        [b'\r', b'\n', ..] => 2,
        // Python's `csv` writes this on Windows, unless the file is opened with `newline=""`.
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', ..] => 1,
        _ => 0,
    }
}

/// Moves past the line breaks at `at`.
#[inline]
pub fn skip_breaks(text: &[u8], at: &mut Position) {
    while let length @ 1.. = break_length(&text[at.offset..]) {
        at.offset += length;
        at.line += 1;
    }
}

/// The lines of `text` from `next` on. Empty lines are counted but left out.
pub fn lines(text: &[u8], mut next: Position) -> impl Iterator<Item = Line<'_>> {
    iter::from_fn(move || {
        skip_breaks(text, &mut next);
        let start = next;
        let rest = &text[start.offset..];
        // Many short lines are common, and a call to memchr would cost more than it saves.
        let is_break = |&byte: &u8| byte == b'\n' || byte == b'\r';
        let end = (rest.iter().take(8).position(is_break)).or_else(|| memchr2(b'\n', b'\r', rest));
        let text = &rest[..end.unwrap_or(rest.len())];
        next.offset += text.len();
        (!text.is_empty()).then_some(Line { start, text })
    })
}

/// Whether text starts as a comment does, and as a label such as `#1` or a spreadsheet's `#N/A`
/// and `####` do not.
#[inline(always)]
pub fn starts_comment(text: &[u8]) -> bool {
    match text {
        [b'#'] | [b'#', b' ' | b'\t' | b'\r' | b'\n' | b'!', ..] => true,
        [b'#', b'#', b' ', next, ..] | [b'#', b'#', next, ..] => next.is_ascii_alphabetic(),
        _ => false,
    }
}
