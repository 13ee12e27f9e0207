//! What one cell of a list or a table holds.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::WINDOWS_1252;

use super::blanks;
use super::number::{self, Flaw};
use crate::cpu::Cpu;

/// A cell without its quotes and blanks. The quotes inside it are still doubled.
#[inline(always)]
pub fn content(cell: &[u8]) -> &[u8] {
    match trim(cell) {
        // The formula `="440"`, bare or quoted, keeps a spreadsheet from rounding a long number.
        [b'"', b'=', b'"', b'"', inside @ .., b'"', b'"', b'"']
        | [b'=', b'"', inside @ .., b'"']
        | [b'"', inside @ .., b'"'] => trim(inside),
        cell => cell,
    }
}

#[inline(always)]
fn trim(cell: &[u8]) -> &[u8] {
    match cell {
        [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => blanks::trim(cell.trim_ascii()),
    }
}

/// The content of a cell as text. Spreadsheets save Windows-1252 unless told otherwise.
pub fn text(content: &[u8]) -> String {
    let decode = |_| WINDOWS_1252.decode_without_bom_handling(content).0;
    let text = str::from_utf8(content).map_or_else(decode, Cow::Borrowed);
    text.replace("\"\"", "\"")
}

/// The value that is the content of a cell.
#[inline]
pub fn value(content: &[u8]) -> Result<i64, Flaw> {
    number::written(content).or_else(|flaw| match content {
        // An apostrophe makes a spreadsheet keep a number as text.
        [b'\'', number @ ..] => number::written(number),
        // A decimal comma. With three zeros it could mark thousands.
        [whole @ .., b',', b'0'] | [whole @ .., b',', b'0', b'0'] if number::is_digits(whole) => {
            number::written(whole)
        }
        _ => Err(flaw),
    })
}

/// The value of the cell that is at `range` in `text`.
#[inline(always)]
pub fn value_at(cpu: impl Cpu, text: &[u8], range: Range<usize>) -> Option<i64> {
    match plain_value(cpu, text, range.clone()) {
        None => value(content(&text[range])).ok(),
        value => value,
    }
}

/// The usual case, at a fraction of the cost: digits, and perhaps a minus sign or quotes.
#[inline(always)]
fn plain_value(cpu: impl Cpu, text: &[u8], range: Range<usize>) -> Option<i64> {
    let (cell, end) = match &text[range.clone()] {
        [b'"', inside @ .., b'"'] => (inside, range.end - 1),
        cell => (cell, range.end),
    };
    let is_negative = *cell.first()? == b'-';
    let (digits, magnitude) = cpu.last_digits(text[..end].last_chunk()?);
    if digits + usize::from(is_negative) != cell.len() || !(1..=19).contains(&digits) {
        return None;
    }
    let size = i64::try_from(magnitude).ok()?;
    Some(if is_negative { -size } else { size })
}

/// Whether the content is a number of some sort or a date, even one that is refused.
pub fn is_number(content: &[u8]) -> bool {
    !matches!(value(content), Err(Flaw::Word | Flaw::Missing)) || number::is_date(content)
}

/// Whether the content is neither a number nor a missing value.
pub fn is_word(content: &[u8]) -> bool {
    value(content) == Err(Flaw::Word) && !number::is_date(content)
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
    // A spreadsheet may write a number as a formula, `="4"`.
    let start = start.strip_prefix("=\"").unwrap_or(start);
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
