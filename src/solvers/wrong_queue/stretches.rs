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

impl Cut {
    /// The stretches that the sorted `deleted` indices make, and each index's offset in its block. O(N).
    pub fn new(deleted: &[i64]) -> (Self, Vec<u32>) {
        let count = deleted.len();
        // Stretches differ in width, so S of them cover at least 1 + 2 + ... + (S - 1) indices.
        let span = deleted[count - 1] - deleted[0];
        let capacity = count.min((2 * span).isqrt() as usize + 1);
        let mut cut = Self {
            starts: Vec::with_capacity(capacity),
            blocks: Vec::with_capacity(capacity),
            widths: Vec::with_capacity(capacity),
        };
        let mut offsets = vec![0; count];
        // The block that holds `previous`, and its offset there.
        let mut block = 0;
        let mut offset = 0;
        for (&[previous, index], width) in deleted.array_windows().zip(1u32..) {
            // An index lies in the first block that would hold it if that were one wider.
            let gap = index - previous;
            if gap <= i64::from(width - offset) {
                offset += gap as u32;
            } else {
                cut.push(previous - i64::from(offset), block, width);
                // Dividing the gap alone, and then carrying, lets the divisions overlap.
                let (whole_blocks, rest) = divide(gap - 1, width);
                let carries = offset + rest >= width;
                block += whole_blocks + i64::from(carries);
                offset = offset + rest + 1 - select_unpredictable(carries, width, 0);
            }
            offsets[width as usize] = offset;
        }
        cut.push(deleted[count - 1] - i64::from(offset), block, count as u32);
        (cut, offsets)
    }

    #[inline(always)]
    fn push(&mut self, start: i64, block: i64, width: u32) {
        self.starts.push(start);
        self.blocks.push(block);
        self.widths.push(width);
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

    /// The number of the block that holds each of up to [`BLOCK`] indices. Sets each element's
    /// `offset` and `then`. An index before the first block counts as that block's start.
    pub fn find_blocks(&self, isa: Isa, indices: &[i64], elements: &mut [Element]) -> [i64; BLOCK] {
        let count = indices.len();
        let elements = &mut elements[..count];
        let ranks = &self.starts.ranks(isa, indices)[..count];
        let mut blocks = [0; BLOCK];
        // The divisions have a loop to themselves, so that they do not hold up the cache misses.
        for at in 0..count {
            let stretch = ranks[at].saturating_sub(1) as usize;
            blocks[at] = self.blocks.key(stretch);
            elements[at].then = self.widths[stretch];
        }
        for at in 0..count {
            let start = self.starts.key(ranks[at].saturating_sub(1) as usize);
            let (skipped, offset) = divide((indices[at] - start).max(0), elements[at].then);
            blocks[at] += skipped;
            elements[at].offset = offset;
        }
        blocks
    }

    /// The index at which each of up to [`BLOCK`] blocks starts, or `u64::MAX` if that is less.
    /// Sets each element's `later`.
    pub fn find_starts(&self, isa: Isa, blocks: &[i64], elements: &mut [Element]) -> [u64; BLOCK] {
        let count = blocks.len();
        let elements = &mut elements[..count];
        let stretches = self.widths.len();
        let last_stretch_from = self.blocks.key(stretches - 1);
        let ranks = if blocks.iter().all(|&block| block >= last_stretch_from) {
            [stretches as u32; BLOCK]
        } else {
            self.blocks.ranks(isa, blocks)
        };
        let mut starts = [0; BLOCK];
        for (at, &rank) in ranks[..count].iter().enumerate() {
            let stretch = rank as usize - 1;
            let width = self.widths[stretch];
            let skipped = (blocks[at] - self.blocks.key(stretch)) as u64;
            let distance = skipped.saturating_mul(width.into());
            starts[at] = distance.saturating_add(self.starts.key(stretch) as u64);
            elements[at].later = width;
        }
        starts
    }
}

/// The quotient and remainder of a distance that is not negative.
#[inline]
fn divide(distance: i64, width: u32) -> (i64, u32) {
    let quotient = distance as u64 / u64::from(width);
    let remainder = distance as u64 % u64::from(width);
    (quotient as i64, remainder as u32)
}
