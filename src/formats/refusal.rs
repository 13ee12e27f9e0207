//! Why a body was refused, in words for whoever sent it.
//!
//! One wording serves HTTP and the commands. A remedy that names a header, a URL parameter or a flag
//! is the last sentence and starts with "Use", so that the playground can leave it out.

use std::fmt::{Display, Write};

use crate::error::{Code, Error};
use crate::solvers::MAX_COUNT;

impl Error {
    pub(super) fn too_many(name: &str) -> Self {
        Self::too_large(format!(
            "there are more than {MAX_COUNT} {name}, the most that one list may hold"
        ))
    }

    /// The refusal of a line that cannot be read.
    pub(super) fn at_line(line: usize, problem: impl Display) -> Self {
        Self {
            line: Some(line),
            ..Self::malformed(format!("line {line}: {problem}"))
        }
    }

    /// Adds a sentence, if the body could not be read. It starts with a capital.
    pub(super) fn advise(mut self, advice: &str) -> Self {
        if self.code == Code::Malformed {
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
