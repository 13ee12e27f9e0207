//! Cuts the queue into blocks, and converts between an index and a place in a block.
//!
//! A block is as wide as the number of deleted indices up to its end. A *stretch* is a run of
//! equally wide blocks, so each conversion is a search for the stretch, then a division or a product.

use std::hint::select_unpredictable;

use super::insertions::Element;
use crate::cpu::Isa;
use crate::solvers::BLOCK;
use crate::solvers::search::Search;
use crate::solvers::sorted::Sorted;

/// The lists of [`Stretches`], before they can be searched.
pub struct Cut {
    starts: Vec<i64>,
    blocks: Vec<i64>,
    widths: Vec<u32>,
}

/// At most N stretches, in order. The last has no end.
#[derive(Debug)]
pub struct Stretches {
    /// The index at which each starts.
    starts: Search,
    /// The number of each one's first block.
    blocks: Search,
    /// The width of each one's blocks.
    widths: Vec<u32>,
}

/// Up to [`BLOCK`] blocks.
pub struct Blocks {
    pub numbers: [i64; BLOCK],
    /// For each, its stretch or an earlier one.
    stretches: [u32; BLOCK],
}

impl Cut {
    /// The stretches that the sorted `deleted` indices make, and each index's offset in its block. O(N).
    pub fn new(deleted: &[i64]) -> (Self, Vec<u32>) {
        let count = deleted.len();
        // Stretches differ in width, so S of them cover at least 1 + 2 + ... + (S - 1) indices.
        let span = deleted[count - 1] - deleted[0];
        let capacity = count.min((2 * span).isqrt() as usize + 1);
        let mut starts = vec![0; capacity];
        let mut blocks = vec![0; capacity];
        let mut widths = vec![0; capacity];
        let mut offsets = vec![0; count];
        let mut stretches = 0;
        let mut push = |start: i64, block: i64, width: u32| {
            starts[stretches] = start;
            blocks[stretches] = block;
            widths[stretches] = width;
            stretches += 1;
        };
        // The block that holds `previous`, and its offset there.
        let mut block = 0;
        let mut offset = 0;
        let steps = deleted.array_windows().zip(&mut offsets[1..]);
        for ((&[previous, index], slot), width) in steps.zip(1u32..) {
            // An index lies in the first block that would hold it if that were one wider.
            let gap = index - previous;
            if gap <= i64::from(width - offset) {
                offset += gap as u32;
            } else {
                push(previous - i64::from(offset), block, width);
                // Dividing the gap alone, and then carrying, lets the divisions overlap.
                let (whole_blocks, rest) = divide(gap - 1, width);
                let carries = offset + rest >= width;
                block += whole_blocks + i64::from(carries);
                offset = offset + rest + 1 - select_unpredictable(carries, width, 0);
            }
            *slot = offset;
        }
        push(deleted[count - 1] - i64::from(offset), block, count as u32);
        starts.truncate(stretches);
        blocks.truncate(stretches);
        widths.truncate(stretches);
        (
            Self {
                starts,
                blocks,
                widths,
            },
            offsets,
        )
    }
}

impl Stretches {
    /// O(N).
    pub fn new(mut cut: Cut) -> Self {
        cut.widths.shrink_to_fit();
        Self {
            starts: Search::new(Sorted::new(cut.starts)),
            blocks: Search::new(Sorted::new(cut.blocks)),
            widths: cut.widths,
        }
    }

    /// The heap memory that it holds.
    pub fn bytes(&self) -> usize {
        self.starts.bytes() + self.blocks.bytes() + size_of_val(&self.widths[..])
    }

    /// The block that holds each of up to [`BLOCK`] indices. Sets each element's `offset` and
    /// `then`. An index before the first block counts as that block's start.
    pub fn find_blocks(&self, isa: Isa, indices: &[i64], elements: &mut [Element]) -> Blocks {
        let count = indices.len().min(BLOCK);
        let elements = &mut elements[..count];
        let mut stretches = self.starts.ranks(isa, indices);
        for stretch in &mut stretches {
            *stretch = stretch.saturating_sub(1);
        }
        // The look-ups have loops to themselves, so that the divisions do not hold up their cache misses.
        let starts = self.starts.keys(&stretches[..count]);
        let mut numbers = self.blocks.keys(&stretches[..count]);
        for (element, &stretch) in elements.iter_mut().zip(&stretches) {
            element.then = self.widths[stretch as usize];
        }
        for at in 0..count {
            let (skipped, offset) = divide((indices[at] - starts[at]).max(0), elements[at].then);
            numbers[at] += skipped;
            elements[at].offset = offset;
        }
        Blocks { numbers, stretches }
    }

    /// The index at which each element's block starts, or `u64::MAX` if that is less. Sets each
    /// element's `later`.
    pub fn find_starts(&self, isa: Isa, blocks: &Blocks, elements: &mut [Element]) -> [u64; BLOCK] {
        let count = elements.len().min(BLOCK);
        let numbers = &blocks.numbers[..count];
        let mut starts = [0; BLOCK];
        let last = self.widths.len() - 1;
        let last_from = self.blocks.key(last);
        if numbers.iter().all(|&number| number >= last_from) {
            let first_start = self.starts.key(last);
            let width = self.widths[last];
            for at in 0..count {
                starts[at] = advance(first_start, numbers[at] - last_from, width);
                elements[at].later = width;
            }
            return starts;
        }

        let mut stretches = self.blocks.ranks_from(isa, numbers, &blocks.stretches);
        let stretches = &mut stretches[..count];
        for stretch in &mut *stretches {
            *stretch -= 1;
        }
        let first_starts = self.starts.keys(stretches);
        let first_blocks = self.blocks.keys(stretches);
        for at in 0..count {
            let width = self.widths[stretches[at] as usize];
            starts[at] = advance(first_starts[at], numbers[at] - first_blocks[at], width);
            elements[at].later = width;
        }
        starts
    }
}

/// The index that lies this many `blocks` after `start`, or `u64::MAX` if that is less.
#[inline]
fn advance(start: i64, blocks: i64, width: u32) -> u64 {
    let distance = (blocks as u64).saturating_mul(width.into());
    distance.saturating_add(start as u64)
}

/// The quotient and remainder of a distance that is not negative.
#[inline]
fn divide(distance: i64, width: u32) -> (i64, u32) {
    let quotient = distance as u64 / u64::from(width);
    let remainder = distance as u64 % u64::from(width);
    (quotient as i64, remainder as u32)
}
