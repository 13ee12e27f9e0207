//! A list that grows by insertions, and where any element of it stands at any later length.
//!
//! A wavelet tree over each insertion's rank in the final list. The element at `offset` when the
//! list is `then` long has the offset-th smallest rank of the first `then` insertions (a quantile),
//! and its later offset is how many of the first `later` insertions rank below it. One descent
//! answers both. The ranks are a permutation, so every node but the last of its level is full, and
//! a node's place needs no look-up. A node has eight children, and a step reads one cache line for
//! each of the two lengths.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use crate::cpu::{Cpu, Isa, Lanes, dispatch};
use crate::parallel::{self, PIECE};
use crate::solvers::BLOCK;

const CHILD_BITS: usize = 3;
const LEAF: usize = 128;
const LINE: usize = 32;

/// [`LINE`] consecutive insertions of one node. Lane `c` is about those that go to children before `c`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line {
    /// How many the node has before this line.
    before: Lanes,
    /// A bit for each in this line.
    masks: Lanes,
}

/// For each of [`LEAF`] consecutive ranks, how many of them were inserted before it.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(128))]
struct Leaf([[u8; 64]; 2]);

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
    /// From the root down. Each holds every insertion once: by node, and in time within a node.
    levels: Vec<Vec<Line>>,
    leaves: Vec<Leaf>,
}

impl Insertions {
    /// Insertion `k`, from 0, puts its element at `offsets[k] <= k`. O(N log N).
    pub fn new(isa: Isa, mut offsets: Vec<u32>) -> Self {
        let count = offsets.len();
        let height = (0..)
            .take_while(|&height| node_size(height) < count)
            .count();
        let mut child_offsets = vec![0; count];
        let mut levels = Vec::with_capacity(height);
        for size in (1..=height).rev().map(node_size) {
            let mut lines = bytemuck::zeroed_vec(count.div_ceil(LINE));
            let nodes = offsets
                .chunks(size)
                .zip(child_offsets.chunks_mut(size))
                .zip(lines.chunks_mut(size / LINE));
            parallel::map(count, nodes, |((offsets, children), lines)| {
                dispatch!(isa, |cpu| split(
                    cpu,
                    offsets,
                    size >> CHILD_BITS,
                    children,
                    lines
                ));
            });
            std::mem::swap(&mut offsets, &mut child_offsets);
            levels.push(lines);
        }
        let mut leaves: Vec<Leaf> = bytemuck::zeroed_vec(count.div_ceil(LEAF));
        parallel::map(
            count,
            offsets.chunks(PIECE).zip(leaves.chunks_mut(PIECE / LEAF)),
            |(offsets, leaves)| {
                for (offsets, leaf) in offsets.chunks(LEAF).zip(leaves) {
                    dispatch!(isa, |cpu| leaf.fill(cpu, offsets));
                }
            },
        );
        Self { levels, leaves }
    }

    /// The later offset of each of up to [`BLOCK`] elements. O(log N) each.
    pub fn later_offsets(&self, isa: Isa, elements: &[Element]) -> [u32; BLOCK] {
        dispatch!(isa, |cpu| self.descend(cpu, elements))
    }

    /// The heap memory that it holds.
    pub fn bytes(&self) -> usize {
        self.levels
            .iter()
            .map(|lines| size_of_val(&lines[..]))
            .sum::<usize>()
            + size_of_val(&self.leaves[..])
    }

    #[inline(always)]
    fn descend(&self, cpu: impl Cpu, from_root: &[Element]) -> [u32; BLOCK] {
        let count = from_root.len();
        // For each element: itself within its node, the node's first rank, and its later offset so far.
        let (mut elements, mut nodes, mut offsets) =
            ([Element::default(); BLOCK], [0u32; BLOCK], [0; BLOCK]);
        elements[..count].copy_from_slice(from_root);
        let (mut totals, mut children) = ([[0; 8]; BLOCK], [0u8; BLOCK]);
        // Short loops, because the processor overlaps more of their iterations.
        for (height, lines) in (0..self.levels.len()).rev().zip(&self.levels) {
            let (lines, child_size) = (&lines[..], node_size(height) as u32);
            for at in 0..count {
                let (line, within) = line_ending(lines, nodes[at] + elements[at].then);
                cpu.prefetch(line_ending(lines, nodes[at] + elements[at].later).0);
                totals[at] = cpu.add_bits(line.before, line.masks, within);
            }
            for at in 0..count {
                children[at] = (cpu.rank_lanes(totals[at], elements[at].offset) - 1) as u8;
            }
            for at in 0..count {
                let (
                    Element {
                        offset,
                        then,
                        later,
                    },
                    child,
                ) = (elements[at], usize::from(children[at]));
                let (skipped, then) = before_and_in(child, then, |lane| totals[at][lane]);
                let (line, within) = line_ending(lines, nodes[at] + later);
                let total =
                    |lane: usize| line.before[lane] + (line.masks[lane] & within).count_ones();
                let (below, later) = before_and_in(child, later, total);
                elements[at] = Element {
                    offset: offset - skipped,
                    then,
                    later,
                };
                nodes[at] += child as u32 * child_size;
                offsets[at] += below;
            }
        }
        let leaves = &self.leaves[..];
        for &node in &nodes[..count] {
            leaves[node as usize / LEAF]
                .0
                .iter()
                .for_each(|half| cpu.prefetch(half));
        }
        for at in 0..count {
            let (
                Element {
                    offset,
                    then,
                    later,
                },
                leaf,
            ) = (elements[at], &leaves[nodes[at] as usize / LEAF]);
            let rank = select(cpu, leaf.present(cpu, then), offset);
            offsets[at] += (leaf.present(cpu, later) & ((1 << rank) - 1)).count_ones();
        }
        offsets
    }
}

/// How many ranks a node covers, `height` levels above the leaves.
fn node_size(height: usize) -> usize {
    LEAF << (CHILD_BITS * height)
}

/// The line that holds the last of a level's first `count` insertions, and a mask up to that one.
#[inline(always)]
fn line_ending(lines: &[Line], count: u32) -> (&Line, u32) {
    let last = count as usize - 1;
    (&lines[last / LINE], u32::MAX >> (LINE - 1 - last % LINE))
}

/// How many of a node's first `length` insertions go to the children before `child`, and to it.
#[inline(always)]
fn before_and_in(child: usize, length: u32, total: impl Fn(usize) -> u32) -> (u32, u32) {
    // The last child ends at `length`. Its next lane wraps round to the first, which is always 0.
    let (before, next) = (total(child % 8), child + 1);
    (
        before,
        total(next % 8) + length * (next / 8) as u32 - before,
    )
}

/// Fills a node's lines and hands each insertion to its child, by undoing them from last to first:
/// an insertion's offset counts the ranks below its own that are not yet undone.
#[inline(always)]
fn split(
    cpu: impl Cpu,
    offsets: &[u32],
    child_size: usize,
    children: &mut [u32],
    lines: &mut [Line],
) {
    let mut counts: Lanes =
        std::array::from_fn(|child| offsets.len().min(child * child_size) as u32);
    let (mut totals, mut chosen) = ([[0; 8]; LINE], [0; LINE]);
    for (number, (offsets, line)) in offsets.chunks(LINE).zip(lines).enumerate().rev() {
        let mut masks = [0; 8];
        for (at, &offset) in offsets.iter().enumerate().rev() {
            (totals[at], chosen[at]) = (counts, cpu.rank_lanes(counts, offset) - 1);
            (counts, masks) = cpu.take_above(counts, masks, offset);
        }
        *line = Line {
            before: counts,
            masks,
        };
        for (at, &offset) in offsets.iter().enumerate() {
            let (child, length) = (chosen[at], (number * LINE + at + 1) as u32);
            let (skipped, length) = before_and_in(child, length, |lane| totals[at][lane]);
            children[child * child_size + length as usize - 1] = offset - skipped;
        }
    }
}

impl Leaf {
    /// Undoes the insertions as [`split`] does, with a bit for each rank.
    #[inline(always)]
    fn fill(&mut self, cpu: impl Cpu, offsets: &[u32]) {
        let times = self.0.as_flattened_mut();
        times.fill(u8::MAX);
        let mut present = u128::MAX;
        for (time, &offset) in offsets.iter().enumerate().rev() {
            let rank = select(cpu, present, offset);
            times[rank as usize] = time as u8;
            present ^= 1 << rank;
        }
    }

    /// A bit for the rank of each of the first `length >= 1` insertions.
    #[inline(always)]
    fn present(&self, cpu: impl Cpu, length: u32) -> u128 {
        let ([low, high], last) = (&self.0, (length - 1) as u8);
        u128::from(cpu.between(high, 0, last)) << 64 | u128::from(cpu.between(low, 0, last))
    }
}

/// The position of the set bit that has `rank` set bits below it.
#[inline(always)]
fn select(cpu: impl Cpu, bits: u128, rank: u32) -> u32 {
    let (low, high) = (bits as u64, (bits >> 64) as u64);
    let in_low = rank < low.count_ones();
    let half = select_unpredictable(in_low, low, high);
    let rank = select_unpredictable(in_low, rank, rank.wrapping_sub(low.count_ones()));
    cpu.select(half, rank) + 64 * u32::from(!in_low)
}
