//! Finds a number whose groups of digits would pass for several values of a row.

use super::cells::{Separator, cells};
use crate::formats::number;

/// Whether a line holds a number such as `1,000` or `1 000`. Groups alone prove nothing, since
/// `440,494` is two values. One of these must give the number away:
///
/// - a group that starts with a zero, as in `500 1 000`
/// - a bare comma where others have a space, as in `880, 1,760`
/// - a space that typesetters put between groups, unless `has_counts` that will check the line
pub fn has_grouped_digits(line: &[u8], has_counts: bool) -> bool {
    let has_wide_gaps = cells(line).skip(1).any(|cell| cell.gap.len() > 1);
    // `007 120 045` is three numbers of one width.
    let starts_with_zero = cells(line).take(1).any(|cell| cell.text.starts_with(b"0"));
    let is_padded = starts_with_zero && cells(line).all(|cell| cell.text.len() == 3);
    let mut is_in_number = false;
    let mut has_zero = false;
    for cell in cells(line) {
        let digits = number::split_digits(cell.text).0.len();
        let may_group = matches!(cell.separator, Separator::Space | Separator::Comma);
        // India has groups of two before the last: `1,00,000`.
        let is_group = is_in_number && may_group && (2..=3).contains(&digits);
        has_zero = is_group && (has_zero || !is_padded && cell.text.starts_with(b"0"));
        let is_bare_comma = has_wide_gaps && cell.gap == b",";
        let is_typeset = !has_counts && !cell.gap.iter().any(u8::is_ascii);
        if is_group && digits == 3 && (has_zero || is_bare_comma || is_typeset) {
            return true;
        }
        is_in_number = is_group || number::is_leading_group(cell.text);
    }
    false
}
