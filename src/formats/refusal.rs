//! What the refusals of all the formats share.

use std::fmt::Write;

use crate::error::Error;
use crate::solvers::MAX_COUNT;

pub fn too_many(name: &str) -> Error {
    Error::too_large(format!(
        "there are more than {MAX_COUNT} {name}, the most that one list may hold"
    ))
}

/// The refusal of a `line`, which quotes its `text` and goes on with `fault`.
pub fn of_line(line: usize, text: &[u8], fault: &str) -> Error {
    Error::malformed(format!("{} {fault}", quote(text))).on_line(line)
}

/// A user's text, made safe for a message: quoted, cut short, and with what is invisible escaped.
pub fn quote(text: &[u8]) -> String {
    quote_up_to(text, 40)
}

/// The same, cut at about `shown_bytes`.
pub fn quote_up_to(text: &[u8], shown_bytes: usize) -> String {
    let head = &text[..text.len().min(2 * shown_bytes)];
    let mut shown = String::new();
    for character in String::from_utf8_lossy(head).chars() {
        if shown.len() >= shown_bytes {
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
