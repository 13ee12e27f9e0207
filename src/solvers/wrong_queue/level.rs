//! One level of the tree in [`insertions`](super::insertions): which child each insertion goes to.

use std::array;
use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::cpu::{Cpu, Isa, U32x8, dispatch};
use crate::parallel;

/// The most children that a node has: one for each lane.
pub const CHILDREN: usize = 8;

/// How many insertions a [`CacheLine`] holds: one for each bit of a lane.
const LINE: usize = 32;

/// The nodes of one depth. They hold every insertion once: by node, and in time within a node.
/// An insertion's place in that order is its *position*.
#[derive(Debug)]
pub struct Level {
    /// How many ranks each of these nodes covers. A power of two.
    node_size: u32,
    /// How many each of their children covers.
    child_size: u32,
    /// In order of position.
    lines: Vec<CacheLine>,
}

/// [`LINE`] consecutive insertions of one node. Lane `c` is about those that go to children up to `c`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine {
    /// How many the node has before this line.
    counts: U32x8,
    /// A bit for each in this line.
    masks: U32x8,
}

/// Where each child's part of a node's list ends, at one time.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Ends(U32x8);

/// The elements of a node's list, at one time, that belong to one child.
pub type Part = Range<u32>;

impl Level {
    /// Splits each node of `offsets`, and writes the offsets of the level below to `below`.
    /// Both hold a whole number of lines.
    pub fn new(
        isa: Isa,
        node_size: usize,
        child_size: usize,
        offsets: &[u32],
        below: &mut [u32],
    ) -> Self {
        let child_size = child_size as u32;
        let mut lines = bytemuck::zeroed_vec(offsets.len() / LINE);
        let nodes = offsets
            .chunks(node_size)
            .zip(below.chunks_mut(node_size))
            .zip(lines.chunks_mut(node_size / LINE));
        parallel::map(offsets.len(), nodes, |((offsets, below), lines)| {
            dispatch!(isa, |cpu| split(cpu, child_size, offsets, below, lines));
        });
        Self {
            node_size: node_size as u32,
            child_size,
            lines,
        }
    }

    /// The heap memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.lines[..])
    }

    /// Starts loading the line that holds `position`.
    #[inline(always)]
    pub fn prefetch(&self, cpu: impl Cpu, position: u32) {
        cpu.prefetch(self.line(position).0);
    }

    /// The ends of all parts, just after the insertion at `position`.
    #[inline(always)]
    pub fn ends(&self, cpu: impl Cpu, position: u32) -> Ends {
        let (line, so_far) = self.line(position);
        Ends(cpu.add_bits(line.counts, line.masks, so_far))
    }

    /// One child's part, just after the insertion at `position`.
    #[inline(always)]
    pub fn part(&self, position: u32, child: u32) -> Part {
        let (line, so_far) = self.line(position);
        part(child, |lane| {
            line.counts[lane] + (line.masks[lane] & so_far).count_ones()
        })
    }

    /// The position, on the level below, of the latest insertion into a part that is not empty.
    #[inline(always)]
    pub fn position_below(&self, position: u32, child: u32, part: &Part) -> u32 {
        let node = position & !(self.node_size - 1);
        node + child * self.child_size + (part.end - part.start) - 1
    }

    /// The line that holds `position`, and a mask of its insertions up to that one.
    #[inline(always)]
    fn line(&self, position: u32) -> (&CacheLine, u32) {
        let line = &self.lines[position as usize / LINE];
        let after = LINE - 1 - position as usize % LINE;
        (line, u32::MAX >> after)
    }
}

impl Ends {
    /// The child whose part holds `offset`.
    #[inline(always)]
    pub fn child_at(&self, cpu: impl Cpu, offset: u32) -> u32 {
        cpu.rank_lanes(self.0, offset) as u32
    }

    /// One child's part.
    #[inline(always)]
    pub fn part(&self, child: u32) -> Part {
        part(child, |lane| self.0[lane])
    }
}

/// A part starts where the one before it ends, and the first starts at 0.
#[inline(always)]
fn part(child: u32, end_of: impl Fn(usize) -> u32) -> Part {
    let previous = (child as usize + CHILDREN - 1) % CHILDREN;
    let start = select_unpredictable(child == 0, 0, end_of(previous));
    start..end_of(child as usize % CHILDREN)
}

/// Fills a node's lines and hands each insertion to its child. The final size of every part is
/// known, so this undoes the insertions from last to first: each leaves the part that holds its offset.
#[inline(always)]
fn split(
    cpu: impl Cpu,
    child_size: u32,
    offsets: &[u32],
    below: &mut [u32],
    lines: &mut [CacheLine],
) {
    let length = offsets.len() as u32;
    let mut counts: U32x8 = array::from_fn(|child| length.min((child as u32 + 1) * child_size));
    // For each insertion of a line: the parts just after it, its child, and its place and offset there.
    let mut ends = [Ends::default(); LINE];
    let mut children = [0; LINE];
    let mut places = [0; LINE];
    let mut child_offsets = [0; LINE];
    // Three short loops, because the processor overlaps more of their iterations than of one long one.
    for (offsets, line) in offsets.as_chunks::<LINE>().0.iter().zip(lines).rev() {
        let mut masks = U32x8::default();
        for at in (0..LINE).rev() {
            ends[at] = Ends(counts);
            children[at] = Ends(counts).child_at(cpu, offsets[at]);
            (counts, masks) = cpu.take_above(counts, masks, offsets[at]);
        }
        *line = CacheLine { counts, masks };
        for at in 0..LINE {
            let part = ends[at].part(children[at]);
            places[at] = children[at] * child_size + (part.end - part.start) - 1;
            child_offsets[at] = offsets[at] - part.start;
        }
        for at in 0..LINE {
            below[places[at] as usize] = child_offsets[at];
        }
    }
}
