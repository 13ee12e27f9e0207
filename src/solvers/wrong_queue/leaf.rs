//! The bottom of the tree in [`insertions`](super::insertions): a list short enough to be a set of bits.

use std::array;
use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use crate::cpu::Cpu;

/// How many ranks a leaf covers.
pub const LEAF: usize = 128;

/// For each of [`LEAF`] consecutive ranks, its *time*: how many of them were inserted before it.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(128))]
pub struct Leaf([[u8; 64]; 2]);

impl Leaf {
    /// Plays the insertions. Each moves up the earlier elements that stand at or past its offset.
    #[inline(always)]
    pub fn fill(&mut self, offsets: &[u32; LEAF]) {
        let offsets: [i8; LEAF] = array::from_fn(|time| offsets[time] as i8);
        let times: [i8; LEAF] = array::from_fn(|time| time as i8);
        let mut ranks = offsets;
        for (&now, &offset) in times.iter().zip(&offsets) {
            // With a fixed length and no branch, this compiles to a few vector instructions.
            for (&time, rank) in times.iter().zip(&mut ranks) {
                *rank += i8::from((time < now) & (*rank >= offset));
            }
        }
        for (&time, &rank) in times.iter().zip(&ranks) {
            self.0.as_flattened_mut()[rank as usize % LEAF] = time as u8;
        }
    }

    /// Starts loading both of its cache lines.
    #[inline(always)]
    pub fn prefetch(&self, cpu: impl Cpu) {
        cpu.prefetch(&self.0[0]);
        cpu.prefetch(&self.0[1]);
    }

    /// The rank of the element at `offset`, just after the insertion at `time`.
    #[inline(always)]
    pub fn rank(&self, cpu: impl Cpu, time: u32, offset: u32) -> u32 {
        let [low, high] = self.present(cpu, time);
        let in_low = offset < low.count_ones();
        let half = select_unpredictable(in_low, low, high);
        let passed = select_unpredictable(in_low, 0, low.count_ones());
        cpu.select(half, offset - passed) + 64 * u32::from(!in_low)
    }

    /// The offset of the element that has `rank`, just after the insertion at `time`.
    #[inline(always)]
    pub fn offset(&self, cpu: impl Cpu, time: u32, rank: u32) -> u32 {
        let [low, high] = self.present(cpu, time);
        let in_low = rank < 64;
        let half = select_unpredictable(in_low, low, high);
        let passed = select_unpredictable(in_low, 0, low.count_ones());
        passed + (half & ((1 << (rank % 64)) - 1)).count_ones()
    }

    /// A bit for each rank that was inserted up to `time`.
    #[inline(always)]
    fn present(&self, cpu: impl Cpu, time: u32) -> [u64; 2] {
        let [low, high] = &self.0;
        [
            cpu.between(low, 0, time as u8),
            cpu.between(high, 0, time as u8),
        ]
    }
}
