//! A list that grows by insertions, and where any element of it stands at any later length.
//!
//! This is a wavelet tree over each insertion's rank in the final list. A node covers a range of
//! ranks, and is itself a growing list: that of the insertions whose ranks lie in the range. Its
//! eight children cut the range equally, so at any time they cut its list into eight *parts*.
//!
//! ```text
//! later_offset(node, offset, then, later):
//!     if then == later: return offset
//!     if node is a leaf: count in its sets of bits
//!     child = the one whose part holds offset at length then
//!     old = its part at length then
//!     new = its part at length later
//!     return new.start + later_offset(child, offset - old.start, old.length, new.length)
//! ```
//!
//! A step reads one cache line for each of the two lengths, and leaves about an eighth of the
//! insertions between them. So an element that sees few insertions stops after few steps.
//!
//! Where only a few insertions lie between the two lengths, it is quicker to look at those
//! themselves, so their offsets are kept too.
//!
//! The ranks are a permutation, so every node but the last of its level is full, and a node's place
//! needs no look-up.

use std::borrow::Cow;
use std::mem;

use super::leaf::{LEAF, Leaf};
use super::level::{CHILDREN, Ends, Level};
use crate::cpu::{Cpu, Isa, dispatch};
use crate::parallel::{self, PIECE};
use crate::solvers::BLOCK;

/// How many insertions can be compared with an element at once.
const FEW: usize = 16;

/// An element of the list, with `offset < then <= later <= N`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Element {
    /// Its place, from 0, when the list was `then` long.
    pub offset: u32,
    /// The length at which its place is known.
    pub then: u32,
    /// The length at which its place is wanted.
    pub later: u32,
}

/// Every state of a list that grew by N insertions.
#[derive(Debug)]
pub struct Insertions {
    /// N.
    length: u32,
    /// Where each insertion put its element, and then at least [`FEW`] more of no meaning.
    offsets: Vec<u32>,
    /// From the root down.
    levels: Vec<Level>,
    /// In order of rank.
    leaves: Vec<Leaf>,
}

/// An element on its way down the tree.
#[derive(Clone, Copy, Default)]
struct Cursor {
    /// Its place in its node's list at the earlier length.
    offset: u32,
    /// The position, in its level, of the node's latest insertion at the earlier length.
    then: u32,
    /// The same at the later length.
    later: u32,
    /// Which of the elements it stands for.
    slot: u32,
}

impl Insertions {
    /// Insertion `k`, from 0, puts its element at `offsets[k] <= k`. O(N log N).
    pub fn new(isa: Isa, mut offsets: Vec<u32>) -> Self {
        // Insertions at the end of the list move nothing, and fill the last leaf.
        let length = offsets.len() as u32;
        let padded = offsets.len().next_multiple_of(LEAF);
        offsets.reserve_exact(padded + FEW - offsets.len());
        offsets.extend(length..(padded + FEW) as u32);

        // If some level must have fewer children, it is the lowest: the root's are shared between threads.
        let mut node_size = padded.next_power_of_two();
        let mut levels = Vec::new();
        // The offsets on the level that was made last, and the memory of those before them.
        let mut above = Cow::from(&offsets[..padded]);
        let mut spare = None;
        while node_size > LEAF {
            let child_size = LEAF.max(node_size / CHILDREN);
            let mut below = spare.take().unwrap_or_else(|| vec![0; padded]);
            levels.push(Level::new(isa, node_size, child_size, &above, &mut below));
            if let Cow::Owned(used) = mem::replace(&mut above, below.into()) {
                spare = Some(used);
            }
            node_size = child_size;
        }
        drop(spare);

        let mut leaves: Vec<Leaf> = bytemuck::zeroed_vec(padded / LEAF);
        let pieces = above.chunks(PIECE).zip(leaves.chunks_mut(PIECE / LEAF));
        parallel::map(padded, pieces, |(offsets, leaves)| {
            for (offsets, leaf) in offsets.as_chunks().0.iter().zip(leaves) {
                dispatch!(isa, |_cpu| leaf.fill(offsets));
            }
        });
        Self {
            length,
            offsets,
            levels,
            leaves,
        }
    }

    /// The later offset of each of up to [`BLOCK`] elements. O(log N) each.
    pub fn later_offsets(&self, isa: Isa, elements: &[Element]) -> [u32; BLOCK] {
        if elements.iter().all(|element| element.later == self.length) {
            dispatch!(isa, |cpu| self.final_ranks(cpu, elements))
        } else {
            dispatch!(isa, |cpu| self.descend(cpu, elements))
        }
    }

    /// The heap memory that it holds.
    pub fn bytes(&self) -> usize {
        let levels: usize = self.levels.iter().map(Level::bytes).sum();
        size_of_val(&self.offsets[..]) + levels + size_of_val(&self.leaves[..])
    }

    /// Takes all the elements down together, a level at a time, so that their cache misses overlap.
    #[inline(always)]
    fn descend(&self, cpu: impl Cpu, elements: &[Element]) -> [u32; BLOCK] {
        let mut offsets = [0; BLOCK];
        // The first `moving` cursors still have insertions between their two lengths.
        let mut cursors = [Cursor::default(); BLOCK];
        let mut moving = 0;
        for (slot, element) in elements.iter().enumerate() {
            if let Some(offset) = self.after_few(cpu, element) {
                offsets[slot] = offset;
                continue;
            }
            offsets[slot] = element.offset;
            cursors[moving] = Cursor {
                offset: element.offset,
                then: element.then - 1,
                later: element.later - 1,
                slot: slot as u32,
            };
            moving += 1;
        }

        let mut ends = [Ends::default(); BLOCK];
        let mut children = [0; BLOCK];
        for level in &self.levels {
            let count = moving.min(BLOCK);
            for at in 0..count {
                ends[at] = level.ends(cpu, cursors[at].then);
                children[at] = ends[at].child_at(cpu, cursors[at].offset);
                level.prefetch(cpu, cursors[at].later);
            }
            moving = 0;
            for at in 0..count {
                let cursor = cursors[at];
                let child = children[at];
                let old = ends[at].part(child);
                let new = level.part(cursor.later, child);
                offsets[cursor.slot as usize] += new.start - old.start;
                let below = Cursor {
                    offset: cursor.offset - old.start,
                    then: level.position_below(cursor.then, child, &old),
                    later: level.position_below(cursor.then, child, &new),
                    slot: cursor.slot,
                };
                cursors[moving] = below;
                moving += usize::from(below.then != below.later);
            }
        }

        for cursor in &cursors[..moving] {
            self.leaf(cursor.then).0.prefetch(cpu);
        }
        for cursor in &cursors[..moving] {
            let (leaf, then) = self.leaf(cursor.then);
            let rank = leaf.rank(cpu, then, cursor.offset);
            let offset = leaf.offset(cpu, cursor.later % LEAF as u32, rank);
            offsets[cursor.slot as usize] += offset - cursor.offset;
        }
        offsets
    }

    /// The later offset, if the insertions between the two lengths are few and leave no doubt.
    #[inline(always)]
    fn after_few(&self, cpu: impl Cpu, element: &Element) -> Option<u32> {
        let between = element.later - element.then;
        if between as usize > FEW {
            return None;
        }
        let next = &self.offsets[element.then as usize..][..FEW].as_chunks().0[0];
        let count_up_to = |offset| (cpu.at_most(next, offset) & ((1 << between) - 1)).count_ones();
        // Those at or before its first offset move it. If it then reaches no others, they are all.
        let moves = count_up_to(element.offset);
        let offset = element.offset + moves;
        (count_up_to(offset) == moves).then_some(offset)
    }

    /// In the final list an element's offset is its rank, so only the earlier length is followed.
    #[inline(always)]
    fn final_ranks(&self, cpu: impl Cpu, elements: &[Element]) -> [u32; BLOCK] {
        let count = elements.len().min(BLOCK);
        let mut offsets = [0; BLOCK];
        let mut positions = [0; BLOCK];
        for at in 0..count {
            offsets[at] = elements[at].offset;
            positions[at] = elements[at].then - 1;
        }
        let depth = self.descend_as_one(cpu, &mut offsets[..count], &mut positions[..count]);

        let mut ends = [Ends::default(); BLOCK];
        let mut children = [0; BLOCK];
        for level in &self.levels[depth..] {
            for at in 0..count {
                ends[at] = level.ends(cpu, positions[at]);
            }
            for at in 0..count {
                children[at] = ends[at].child_at(cpu, offsets[at]);
            }
            for at in 0..count {
                let part = ends[at].part(children[at]);
                offsets[at] -= part.start;
                positions[at] = level.position_below(positions[at], children[at], &part);
            }
        }

        for &position in &positions[..count] {
            self.leaf(position).0.prefetch(cpu);
        }
        for at in 0..count {
            let (leaf, time) = self.leaf(positions[at]);
            let first_rank = positions[at] - time;
            offsets[at] = first_rank + leaf.rank(cpu, time, offsets[at]);
        }
        offsets
    }

    /// Elements with one earlier length take the same path for as long as the lowest and the highest
    /// of them do. This takes those steps once for all, and returns how many they were.
    #[inline(always)]
    fn descend_as_one(&self, cpu: impl Cpu, offsets: &mut [u32], positions: &mut [u32]) -> usize {
        let Some(&root_position) = positions.first() else {
            return 0;
        };
        if positions.iter().any(|&other| other != root_position) {
            return 0;
        }
        let lowest = offsets.iter().copied().fold(u32::MAX, u32::min);
        let highest = offsets.iter().copied().fold(0, u32::max);

        let mut position = root_position;
        let mut passed = 0;
        let mut depth = 0;
        for level in &self.levels {
            let ends = level.ends(cpu, position);
            let child = ends.child_at(cpu, lowest - passed);
            let part = ends.part(child);
            if highest - passed >= part.end {
                break;
            }
            position = level.position_below(position, child, &part);
            passed += part.start;
            depth += 1;
        }
        positions.fill(position);
        offsets.iter_mut().for_each(|offset| *offset -= passed);
        depth
    }

    /// The leaf that holds the insertion at `position`, and that insertion's time in it.
    #[inline(always)]
    fn leaf(&self, position: u32) -> (&Leaf, u32) {
        let leaf = &self.leaves[position as usize / LEAF];
        (leaf, position % LEAF as u32)
    }
}
