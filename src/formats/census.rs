//! What is counted of a body as it goes by. It bounds the memory for all that follows.

use memchr::memchr_iter;

use super::{encoding, scan};

/// The counts of the bytes that have been added so far.
#[derive(Debug, Default, Clone, Copy)]
pub struct Census {
    /// The number of bytes.
    pub length: usize,
    /// The runs of digits.
    runs: usize,
    /// The bytes that may end a line. They are counted only in a table.
    breaks: Option<usize>,
    /// The first two bytes, which tell UTF-16.
    start: [u8; 2],
    last: Option<u8>,
}

impl Census {
    /// The census of no bytes yet.
    pub fn new(is_table: bool) -> Self {
        Self {
            breaks: is_table.then_some(0),
            ..Self::default()
        }
    }

    /// The costliest that a text of `length` bytes can have: UTF-16, and a number in every other byte.
    pub fn worst(length: usize) -> Self {
        Self {
            length,
            runs: length.div_ceil(2),
            start: [0xff, 0xfe],
            ..Self::default()
        }
    }

    /// The census of `length` bytes that are not text.
    pub fn binary(length: usize) -> Self {
        Self {
            length,
            ..Self::default()
        }
    }

    /// Counts the body's next bytes.
    pub fn add(&mut self, chunk: &[u8]) {
        for (slot, &byte) in self.start.iter_mut().skip(self.length).zip(chunk) {
            *slot = byte;
        }
        self.runs += scan::count_numbers_after(self.last.as_ref(), chunk);
        if let Some(breaks) = &mut self.breaks {
            *breaks += memchr_iter(b'\n', chunk).count() + memchr_iter(b'\r', chunk).count();
        }
        self.length += chunk.len();
        self.last = chunk.last().copied().or(self.last);
    }

    /// The most numbers that are read from it as text. A table gives one for each line.
    pub fn numbers(&self) -> usize {
        self.breaks
            .map_or(self.runs, |breaks| self.runs.min(breaks + 1))
    }

    /// The most bytes that decoding the body allocates. Only UTF-16 needs any.
    pub fn decoded_length(&self) -> usize {
        if encoding::is_utf16(&self.start) {
            self.length / 2 * 3 + 4
        } else {
            0
        }
    }
}
