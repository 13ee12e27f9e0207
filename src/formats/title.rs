//! The titles above the values of a list or a table.

use super::number;

/// The most titles above the first value.
pub const MAX_TITLES: usize = 1000;

/// The cause of a refusal for too many.
pub fn limit() -> String {
    format!("at most {MAX_TITLES} titles may stand above the first value")
}

/// Of the lines of words directly above a single column, the index of its header. That is the
/// last, unless it has a number, as `about 440` does, and a line with none stands above it.
pub fn header_among<'a>(
    mut lines: impl DoubleEndedIterator<Item = &'a [u8]> + ExactSizeIterator,
) -> usize {
    let last = lines.len().saturating_sub(1);
    lines.rposition(|line| !has_number(line)).unwrap_or(last)
}

/// Whether a number stands among the words. Neither a date nor the end of a name like `f0` is one.
pub fn has_number(line: &[u8]) -> bool {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let has_number = |word: &[u8]| match word.iter().position(u8::is_ascii_digit) {
        Some(at) if !number::is_date(&word[at..]) => at == 0 || !is_in_name(word[at - 1]),
        _ => false,
    };
    line.split(u8::is_ascii_whitespace).any(has_number)
}
