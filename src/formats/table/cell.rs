//! What one cell holds: a value, or the name of a column.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::WINDOWS_1252;

use crate::cpu::Cpu;
use crate::formats::blanks;
use crate::formats::number::{self, Flaw};

/// Only this much of a cell counts as a name.
const NAME_BYTES: usize = 4096;

/// The memory for a few copies of a name, each of whose bytes may take three when it is decoded.
pub const SCRATCH_BYTES: usize = 12 * NAME_BYTES;

/// A cell without its quotes and blanks. The quotes inside it are still doubled.
pub fn content(cell: &[u8]) -> &[u8] {
    match trim(cell) {
        // The formula `="440"`, bare or quoted, keeps a spreadsheet from rounding a long number.
        [b'"', b'=', b'"', b'"', inside @ .., b'"', b'"', b'"']
        | [b'=', b'"', inside @ .., b'"']
        | [b'"', inside @ .., b'"'] => trim(inside),
        cell => cell,
    }
}

fn trim(cell: &[u8]) -> &[u8] {
    blanks::trim(cell.trim_ascii())
}

/// The content of a cell as a name. Spreadsheets save Windows-1252 unless told otherwise.
pub fn name(content: &[u8]) -> String {
    let start = &content[..content.len().min(NAME_BYTES)];
    let decode = |_| WINDOWS_1252.decode_without_bom_handling(start).0;
    let name = str::from_utf8(start).map_or_else(decode, Cow::Borrowed);
    name.replace("\"\"", "\"")
}

/// The value of the cell that is at `range` in `text`.
#[inline(always)]
pub fn value_at(cpu: impl Cpu, text: &[u8], range: Range<usize>) -> Result<i64, Flaw> {
    match plain_value(cpu, text, range.clone()) {
        Some(value) => Ok(value),
        None => value(content(&text[range])),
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

/// The value that is the content of a cell.
pub fn value(content: &[u8]) -> Result<i64, Flaw> {
    number::written(without_zero_decimals(without_text_mark(content)))
}

/// Whether the content of a cell is a number of some sort, even one that is refused.
pub fn is_number(content: &[u8]) -> bool {
    number::is_number(without_text_mark(content))
}

/// Whether the content of a cell is neither a number nor a missing value.
pub fn is_word(content: &[u8]) -> bool {
    value(content) == Err(Flaw::Word)
}

/// Drops the apostrophe of `'440`, which makes a spreadsheet keep a number as text.
fn without_text_mark(content: &[u8]) -> &[u8] {
    content.strip_prefix(b"'").unwrap_or(content)
}

/// Drops the decimal comma of `440,0` or `440,00`. With three zeros it could mark thousands.
fn without_zero_decimals(content: &[u8]) -> &[u8] {
    let whole = content.strip_suffix(b",0").or(content.strip_suffix(b",00"));
    let is_integer = |whole: &&[u8]| {
        let (_, unsigned) = number::split_sign(whole);
        matches!(number::split_digits(unsigned), ([_, ..], []))
    };
    whole.filter(is_integer).unwrap_or(content)
}
