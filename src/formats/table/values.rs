//! Gathers the values of a table.
//!
//! The text is cut into chunks at line breaks, and each chunk is first tried on any thread, in the
//! hope that it holds only usual rows. Such a try never decides anything: at an unusual row it
//! gives up. One thread then goes down the table. It takes the values of each chunk that was read
//! and does start with a row, and reads the others row by row.

use std::ops::Range;

use memchr::memchr2;

use super::reader::RowReader;
use super::rules::Table;
use crate::cpu::{Cpu, Isa, dispatch};
use crate::error::Error;
use crate::formats::line::{self, Position};
use crate::formats::scan;
use crate::formats::skipped::Skipped;
use crate::parallel;
use crate::solvers::MAX_COUNT;

/// The least length of a chunk. With its values, it stays in a core's own cache.
pub const CHUNK_BYTES: usize = 128 * 1024;

/// The memory that the lists of chunks take, for a text of `length` bytes.
pub fn scratch_bytes(length: usize) -> usize {
    const BYTES_PER_CHUNK: usize = 512;
    (length / CHUNK_BYTES + 2) * BYTES_PER_CHUNK
}

/// What a table holds.
pub struct Contents {
    pub values: Vec<i64>,
    pub skipped: Skipped,
    /// All the rows below the header, in order.
    pub chunks: Vec<Chunk>,
}

/// Some whole rows.
#[derive(Clone)]
pub struct Chunk {
    pub start: Position,
    /// The offset of the row below them.
    pub end: usize,
    /// The indices of their values among all.
    pub values: Range<usize>,
}

/// Reads every row. `field` is what the values are, for a refusal.
pub fn read(table: &Table, field: &'static str) -> Result<Contents, Error> {
    let mut reader = RowReader::below_header(table, field)?;
    let ranges = cut(table.text, reader.next.offset);
    let (mut values, tries) = try_chunks(table, &ranges);

    let mut chunks = Vec::with_capacity(ranges.len());
    for (range, tried) in ranges.into_iter().zip(tries) {
        let start = reader.next;
        let first_value = reader.count;
        if let Some(tried) = tried.filter(|_| reader.is_at(range.start)) {
            let next = Position {
                offset: range.end,
                line: start.line + tried.lines,
            };
            reader.pass_values(tried.values.len(), next);
            if tried.values.start != first_value {
                values.copy_within(tried.values, first_value);
            }
        } else {
            let end = range.end;
            dispatch!(Isa::best(), |cpu| reader.read_rows(cpu, end, &mut values))?;
        }
        chunks.push(Chunk {
            start,
            end: reader.next.offset,
            values: first_value..reader.count,
        });
    }
    values.truncate(reader.count);
    Ok(Contents {
        values,
        skipped: reader.finish(),
        chunks,
    })
}

/// Cuts the text from `start` on, just after line breaks.
fn cut(text: &[u8], mut start: usize) -> Vec<Range<usize>> {
    let mut ranges = Vec::with_capacity(text.len() / CHUNK_BYTES + 1);
    while start < text.len() {
        let least = text.len().min(start + CHUNK_BYTES);
        let end = match memchr2(b'\n', b'\r', &text[least..]).map(|past| least + past) {
            Some(at) => at + line::break_length(&text[at..]),
            None => text.len(),
        };
        ranges.push(start..end);
        start = end;
    }
    ranges
}

/// A chunk that held only usual rows.
struct Tried {
    /// Where its values were put.
    values: Range<usize>,
    lines: usize,
}

/// Tries all the chunks at once. Each has a stretch of one list, with room for its values.
fn try_chunks(table: &Table, ranges: &[Range<usize>]) -> (Vec<i64>, Vec<Option<Tried>>) {
    let work = table.text.len() / 8;
    let rooms = parallel::map(work, ranges, |range| {
        most_values(&table.text[range.clone()])
    });
    let total = rooms.iter().sum::<usize>().min(MAX_COUNT);
    let mut values = vec![0; total];

    let mut free = &mut values[..];
    let stretches = rooms.into_iter().map(|room| {
        let first = total - free.len();
        let stretch = free.split_off_mut(..room.min(free.len()));
        (first, stretch.unwrap_or_default())
    });
    let chunks = ranges.iter().cloned().zip(stretches);
    let tries = parallel::map(work, chunks, |(range, (first, stretch))| {
        let (rows, lines) = dispatch!(Isa::best(), |cpu| try_chunk(cpu, table, range, stretch))?;
        let values = first..first + rows;
        Some(Tried { values, lines })
    });
    (values, tries)
}

/// Puts the values of a chunk into `stretch` if its rows are all usual, and counts its rows and lines.
#[inline(always)]
fn try_chunk(
    cpu: impl Cpu,
    table: &Table,
    range: Range<usize>,
    stretch: &mut [i64],
) -> Option<(usize, usize)> {
    let mut next = Position {
        offset: range.start,
        line: 0,
    };
    let mut rows = 0;
    while next.offset < range.end {
        let (row, value) = table.row_at(cpu, next, range.end);
        *stretch.get_mut(rows)? = value?;
        rows += 1;
        next = row.next;
    }
    Some((rows, next.line))
}

/// Each value takes a line and a run of digits.
fn most_values(chunk: &[u8]) -> usize {
    let lines = dispatch!(Isa::best(), |cpu| count_lines(cpu, chunk));
    lines.min(scan::count_numbers(chunk))
}

/// Counts the lines that are not empty, by the line breaks that end them.
#[inline(always)]
fn count_lines(cpu: impl Cpu, chunk: &[u8]) -> usize {
    let mut lines = 0;
    let mut follows_break = 1;
    scan::for_each_block(
        chunk,
        #[inline(always)]
        |block| {
            let breaks = cpu.any_of(block, *b"\n\r");
            lines += (breaks & !(breaks << 1 | follows_break)).count_ones() as usize;
            follows_break = breaks >> 63;
        },
    );
    lines
}
