//! The quick way through a large table whose rows are each one line: parts of it are read on
//! several threads. It reports no error. At anything unusual it gives up, and one thread reads on.

use memchr::{memchr, memchr_iter};

use super::Table;
use super::rows::{self, Rows};
use crate::parallel;

/// A shorter text is left to one thread.
const MIN_BYTES: usize = 1 << 20;

/// How many parts the text is cut into. Each may be read at the same time.
const PARTS: usize = 8;

/// A longer row is unusual.
const MAX_ROW_BYTES: usize = 16 * 1024;

/// The memory that [`extend`] takes for a text of `length` bytes.
pub fn scratch_bytes(length: usize) -> usize {
    if length < MIN_BYTES {
        return 0;
    }
    PARTS * rows::scratch_bytes(length, MAX_ROW_BYTES)
}

/// Adds a value for each line of `text`, which follows a row of `table`, within the capacity of
/// `values`. Returns whether it did. If not, `values` is as it was.
pub fn extend(values: &mut Vec<i64>, table: &Table, text: &[u8]) -> bool {
    if text.len() < MIN_BYTES {
        return false;
    }
    let parts = cut(text);
    let count_lines = |part: &&[u8]| memchr_iter(b'\n', part).count();
    let counts: Vec<usize> = parts.iter().map(count_lines).collect();
    let total: usize = counts.iter().sum();
    let before = values.len();
    if before + total > values.capacity() {
        return false;
    }
    values.resize(before + total, 0);
    let mut free = &mut values[before..];
    let places = counts
        .iter()
        .map_while(|&count| free.split_off_mut(..count));
    let outcomes = parallel::map(total, parts.into_iter().zip(places), |(part, place)| {
        fill(place, table, part)
    });
    let is_regular = outcomes.iter().all(Option::is_some);
    if !is_regular {
        values.truncate(before);
    }
    is_regular
}

/// Cuts just before line breaks, so that each part has a break before each of its lines.
fn cut(text: &[u8]) -> Vec<&[u8]> {
    let mut rest = text;
    while let [start @ .., b'\r' | b'\n'] = rest {
        rest = start;
    }
    let size = rest.len().div_ceil(PARTS);
    let mut parts = Vec::new();
    while let Some(past) = rest.get(size..).and_then(|tail| memchr(b'\n', tail)) {
        let (part, after) = rest.split_at(size + past);
        parts.push(part);
        rest = after;
    }
    parts.push(rest);
    parts
}

fn fill(place: &mut [i64], table: &Table, part: &[u8]) -> Option<()> {
    let mut rows = Rows::with_limit(part, table.delimiter, MAX_ROW_BYTES);
    let last_line = place.len() + 1;
    for (value, line) in place.iter_mut().zip(2..) {
        let row = rows.next()?;
        // A quote that is still open means that the cut was made inside a cell.
        let is_cut = line == last_line && row.has_bad_quote();
        if row.last_line != line || row.line != line || row.is_too_long || is_cut {
            return None;
        }
        *value = table.value(&row, line).ok()?;
    }
    rows.is_at_end().then_some(())
}
