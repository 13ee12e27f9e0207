//! Why a body was refused, in words for whoever sent it.

use std::fmt::{Display, Write};

use crate::solvers::MAX_COUNT;

/// A refusal.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    /// Which sort of refusal it is.
    pub kind: ErrorKind,
    /// What is wrong, where, and what would be right.
    pub detail: String,
    /// The field that holds the faulty value.
    pub field: Option<&'static str>,
    /// The value's place in that field, from 0.
    pub index: Option<usize>,
    /// The line at which the body cannot be read, from 1.
    pub line: Option<usize>,
    /// The first columns of a table that needs one picked: their names, or else their places.
    pub columns: Vec<String>,
}

/// The sorts of refusal, each with a status of its own over HTTP.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The body cannot be read.
    Malformed,
    /// It holds a whole number that does not fit 64 bits.
    Invalid,
    /// It is past a limit on bytes or counts.
    TooLarge,
}

impl Error {
    /// A refusal that is about no one value or line.
    pub fn new(kind: ErrorKind, detail: impl Into<String>) -> Self {
        Self {
            kind,
            detail: detail.into(),
            field: None,
            index: None,
            line: None,
            columns: Vec::new(),
        }
    }

    pub(super) fn malformed(detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, detail)
    }

    pub(super) fn too_large(detail: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, detail)
    }

    pub(super) fn too_many(name: &str) -> Self {
        Self::too_large(format!(
            "there are more than {MAX_COUNT} {name}, the limit for one request"
        ))
    }

    /// The refusal of a line that cannot be read.
    pub(super) fn at_line(line: usize, problem: impl Display) -> Self {
        Self {
            line: Some(line),
            ..Self::malformed(format!("line {line}: {problem}"))
        }
    }

    /// Names the value that the refusal is about.
    pub(super) fn in_field(self, field: &'static str, index: Option<usize>) -> Self {
        Self {
            field: Some(field),
            index,
            ..self
        }
    }

    /// Adds a sentence, if the body could not be read. It starts with a capital.
    pub(super) fn advise(mut self, advice: &str) -> Self {
        if self.kind == ErrorKind::Malformed {
            let (initial, rest) = advice.split_at(advice.ceil_char_boundary(1));
            self.detail = format!("{}. {}{rest}", self.detail, initial.to_uppercase());
        }
        self
    }
}

/// Returns a malformed [`Error`] with a formatted detail.
macro_rules! refuse {
    ($($detail:tt)*) => {
        return Err($crate::formats::Error::malformed(format!($($detail)*)))
    };
}
pub(super) use refuse;

/// A user's text, made safe for a message: quoted, cut short, and with what is invisible escaped.
pub fn quote(text: &[u8]) -> String {
    const SHOWN_BYTES: usize = 40;
    let head = &text[..text.len().min(2 * SHOWN_BYTES)];
    let mut shown = String::new();
    for character in String::from_utf8_lossy(head).chars() {
        if shown.len() >= SHOWN_BYTES {
            shown.push('…');
            break;
        }
        let _ = match character {
            '"' | '\'' | '\\' => write!(shown, "{character}"),
            _ => write!(shown, "{}", character.escape_debug()),
        };
    }
    format!("`{shown}`")
}

#[cfg(test)]
mod tests {
    use super::quote;

    #[test]
    fn quotes_are_short_and_printable() {
        assert_eq!(quote(b"4\x1b[0m\r\n\xff"), "`4\\u{1b}[0m\\r\\n\u{fffd}`");
        assert_eq!(
            quote("1\u{a0}500\u{202e}".as_bytes()),
            "`1\\u{a0}500\\u{202e}`"
        );
        assert_eq!(quote(&[b'7'; 40]), format!("`{}`", "7".repeat(40)));
        assert_eq!(quote(&[b'7'; 1 << 20]), format!("`{}…`", "7".repeat(40)));
    }
}
