//! One level of the tree: sorted keys in nodes that are cache lines.

use std::hint::cold_path;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::cpu::Cpu;
use crate::solvers::sorted::Sorted;

/// A level up to this size is likely in a core's own cache, where a prefetch only costs time.
const CACHED_BYTES: usize = 512 * 1024;

/// A key as it is stored: a 32-bit offset that is not negative, or all 64 bits.
pub trait StoredKey: Pod + Ord + Into<i64> {
    const PER_NODE: usize = size_of::<Node>() / size_of::<Self>();
    /// A coarse table starts each read at a multiple of this many keys. Whole vectors load faster,
    /// but the read then holds fewer keys that matter, and wide keys have none to spare.
    const ALIGNMENT: u32;
    /// Above every key and every query.
    const PADDING: Self;

    fn from_offset(offset: i64) -> Self;

    /// How far `high` is above `low`. It stops at the largest value, which padding may be past.
    fn distance(low: Self, high: Self) -> Self;

    /// How many of a node's worth of keys are at most `x`.
    fn rank(cpu: impl Cpu, keys: &[Self], x: Self) -> usize;
}

impl StoredKey for i32 {
    const ALIGNMENT: u32 = 8;
    const PADDING: Self = Self::MAX;

    #[inline(always)]
    fn from_offset(offset: i64) -> Self {
        offset as Self
    }

    #[inline(always)]
    fn distance(low: Self, high: Self) -> Self {
        high - low
    }

    #[inline(always)]
    fn rank(cpu: impl Cpu, keys: &[Self], x: Self) -> usize {
        cpu.rank_32(&keys.as_chunks().0[0], x)
    }
}

impl StoredKey for i64 {
    const ALIGNMENT: u32 = 1;
    const PADDING: Self = Self::MAX;

    #[inline(always)]
    fn from_offset(offset: i64) -> Self {
        offset
    }

    #[inline(always)]
    fn distance(low: Self, high: Self) -> Self {
        high.saturating_sub(low)
    }

    #[inline(always)]
    fn rank(cpu: impl Cpu, keys: &[Self], x: Self) -> usize {
        cpu.rank_64(&keys.as_chunks().0[0], x)
    }
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Node([u8; 64]);

/// Sorted keys, followed by at least a node's worth of padding.
#[derive(Debug)]
pub struct Level<K> {
    memory: Storage,
    /// The number of keys, without the padding.
    len: usize,
    key: PhantomData<K>,
}

#[derive(Debug)]
enum Storage {
    Own(Vec<Node>),
    Shared(Sorted),
}

impl Level<i64> {
    /// The leaves of a tree, with no copy.
    pub fn sharing(keys: Sorted) -> Self {
        Self {
            len: keys.len(),
            memory: Storage::Shared(keys),
            key: PhantomData,
        }
    }
}

impl<K: StoredKey> Level<K> {
    pub fn new(keys: impl ExactSizeIterator<Item = K>) -> Self {
        let len = keys.len();
        let mut nodes = bytemuck::zeroed_vec(len / K::PER_NODE + 2);
        let (slots, padding) = bytemuck::cast_slice_mut::<Node, K>(&mut nodes).split_at_mut(len);
        for (slot, key) in slots.iter_mut().zip(keys) {
            *slot = key;
        }
        padding.fill(K::PADDING);
        Self {
            memory: Storage::Own(nodes),
            len,
            key: PhantomData,
        }
    }

    /// The level above: the last key of every full node.
    pub fn parent(&self) -> Self {
        let nodes = self.keys().chunks_exact(K::PER_NODE);
        Self::new(nodes.map(|node| node[K::PER_NODE - 1]))
    }

    #[inline(always)]
    pub fn padded(&self) -> &[K] {
        match &self.memory {
            Storage::Own(nodes) => bytemuck::cast_slice(nodes),
            Storage::Shared(keys) => bytemuck::cast_slice(keys.padded()),
        }
    }

    pub fn keys(&self) -> &[K] {
        &self.padded()[..self.len]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.padded())
    }

    pub fn fits_cache(&self) -> bool {
        self.bytes() <= CACHED_BYTES
    }

    /// A function of `first` and `x`: how many keys are at most `x`, given that those before
    /// `first` are. It reads a node's worth at a time, and seldom needs a second read.
    #[inline(always)]
    pub fn rank_from(&self, cpu: impl Cpu) -> impl Fn(usize, K) -> usize {
        let keys = self.padded();
        #[inline(always)]
        move |mut first, x| loop {
            let passed = K::rank(cpu, &keys[first..first + K::PER_NODE], x);
            first += passed;
            if passed < K::PER_NODE {
                return first;
            }
            cold_path();
        }
    }

    /// A function of `node` and `x`: how many keys are at most `x`, given the node that has the
    /// first key above it.
    #[inline(always)]
    pub fn rank_in_node(&self, cpu: impl Cpu) -> impl Fn(usize, K) -> usize {
        let keys = self.padded();
        #[inline(always)]
        move |node, x| {
            let first = node * K::PER_NODE;
            first + K::rank(cpu, &keys[first..first + K::PER_NODE], x)
        }
    }
}
