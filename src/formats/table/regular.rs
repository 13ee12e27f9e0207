//! The quick way through a large table whose rows are each one line: parts of it are read on
//! several threads. It reports no error. At anything unusual it gives up, and one thread reads on.

use csv_core::{ReadRecordResult, ReaderBuilder};
use memchr::{memchr, memchr_iter};

use super::{Table, read_cell, rows};
use crate::cpu::{Cpu, Isa, dispatch};
use crate::formats::scan;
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
    // Each byte of a row may be in a cell, or may end one.
    PARTS * (MAX_ROW_BYTES + 1) * (1 + size_of::<usize>())
}

/// Adds a value for each line of `text`, which follows a row of `table`, within the capacity of
/// `values`. Returns whether it did. If not, `values` is as it was.
pub fn extend(values: &mut Vec<i64>, table: &Table, text: &[u8]) -> bool {
    if text.len() < MIN_BYTES {
        return false;
    }
    let parts = cut(text);
    let count_lines = |part: &&[u8]| memchr_iter(b'\n', part).count();
    let counts = parallel::map(text.len() / 2, &parts, count_lines);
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
        if is_bare(part) {
            dispatch!(Isa::best(), |cpu| split(cpu, place, table, part))
        } else {
            parse(place, table, part)
        }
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

/// Whether only delimiters and line feeds divide a part: it has no quote and no lone carriage return.
fn is_bare(part: &[u8]) -> bool {
    let ends_line = |at: usize| part.get(at + 1).is_none_or(|&next| next == b'\n');
    memchr(b'"', part).is_none() && memchr_iter(b'\r', part).all(ends_line)
}

/// Reads a row for each place, from a part that [`is_bare`] and so needs no parser.
#[inline(always)]
fn split(cpu: impl Cpu, place: &mut [i64], table: &Table, part: &[u8]) -> Option<()> {
    let mut next_mark = scan::places_of(cpu, [table.delimiter, b'\n'], part);
    let mut mark = next_mark()?;
    for value in place {
        let row_start = mark;
        for index in 0..table.start.width {
            // A line feed stands before a row's first cell, and before no other.
            if (*part.get(mark)? == b'\n') != (index == 0) {
                return None;
            }
            let start = mark + 1;
            mark = next_mark().unwrap_or(part.len());
            if index == table.index {
                *value = read_cell(rows::clean(&part[start..mark])).ok()?;
            }
        }
        if mark - row_start > MAX_ROW_BYTES {
            return None;
        }
    }
    (mark == part.len()).then_some(())
}

/// Reads a row for each place with the `csv` crate's own parser, which is a fifth faster alone.
fn parse(place: &mut [i64], table: &Table, part: &[u8]) -> Option<()> {
    let mut reader = ReaderBuilder::new().delimiter(table.delimiter).build();
    let mut cells = vec![0; MAX_ROW_BYTES];
    let mut ends = vec![0; table.start.width.min(MAX_ROW_BYTES) + 1];
    let mut rest = part.strip_prefix(b"\r").unwrap_or(part);
    for value in place {
        // The parser leaves the second half of a CRLF, and would pass over an empty line.
        rest = rest.strip_prefix(b"\n").unwrap_or(rest);
        if matches!(rest, [] | [b'\r' | b'\n', ..]) {
            return None;
        }
        let (mut outcome, read, written, mut width) =
            reader.read_record(rest, &mut cells, &mut ends);
        rest = &rest[read..];
        if outcome == ReadRecordResult::InputEmpty {
            // The last row's line break is in the next part. It ends no row inside quotes.
            let (ending, _, _, last) =
                reader.read_record(b"\n", &mut cells[written..], &mut ends[width..]);
            outcome = ending;
            width += last;
        }
        if outcome != ReadRecordResult::Record || width != table.start.width {
            return None;
        }
        let end = *ends[..width].get(table.index)?;
        let start = ends[..table.index].last().copied().unwrap_or(0);
        *value = read_cell(rows::clean(&cells[start..end])).ok()?;
    }
    rest.is_empty().then_some(())
}
