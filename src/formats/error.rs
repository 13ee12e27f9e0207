//! Why a body was refused, in words for whoever sent it.

use std::fmt::Write;

use crate::solvers::MAX_COUNT;

/// A refusal. Its text says what is wrong, where, and what would be right.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It cannot be read.
    #[error("{0}")]
    Malformed(String),
    /// It holds a whole number that does not fit 64 bits.
    #[error("{0}")]
    Invalid(String),
    /// It is past a limit on bytes or counts.
    #[error("{0}")]
    TooLarge(String),
    /// The caller would not reserve the memory to expand it.
    #[error("there is no room to expand the body")]
    NoRoom,
}

impl Error {
    pub(super) fn too_many(name: &str) -> Self {
        Self::TooLarge(format!(
            "there are more than {MAX_COUNT} {name}, the limit for one request"
        ))
    }

    /// Adds a sentence, if the body could not be read.
    pub(super) fn advise(self, advice: &str) -> Self {
        match self {
            Self::Malformed(detail) => Self::Malformed(format!("{detail}. {advice}")),
            other => other,
        }
    }
}

/// Returns [`Error::Malformed`] with a formatted detail.
macro_rules! refuse {
    ($($detail:tt)*) => {
        return Err($crate::formats::Error::Malformed(format!($($detail)*)))
    };
}
pub(super) use refuse;

/// A user's text, made safe for a message: quoted, cut short, and with invisible characters escaped.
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
