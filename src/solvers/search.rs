//! Predecessor search in batches: how many of a sorted list of keys are at most `x`.
//!
//! A static B+ tree whose nodes are cache lines. Each level holds the last key of every full node
//! of the level below, so a rank on one level is the number of the node to read on the next. A
//! table of equal ranges of `x` replaces the levels above the lowest one whose keys are spread evenly
//! enough. Even keys therefore cost one or two nodes at any size, and the worst keys cost the whole
//! tree and no more. Keys are 32-bit offsets where their range allows.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::BLOCK;
use crate::cpu::{Cpu, Isa, dispatch};

/// A sorted list of keys, which may repeat, within ±2^62.
#[derive(Debug)]
pub struct Search(Width);

#[derive(Debug)]
enum Width {
    Narrow(Tree<i32>),
    Wide(Tree<i64>),
}

impl Search {
    /// O(N).
    pub fn new(keys: &[i64]) -> Self {
        let range = keys.first().map_or(0, |first| first - 1)..keys.last().map_or(0, |&last| last);
        Self(if range.end - range.start < i32::MAX.into() {
            Width::Narrow(Tree::new(keys, range))
        } else {
            Width::Wide(Tree::new(keys, range))
        })
    }

    /// For each of up to [`BLOCK`] queries, the number of keys that are at most it. O(log N) each.
    pub fn ranks(&self, isa: Isa, queries: &[i64]) -> [u32; BLOCK] {
        match &self.0 {
            Width::Narrow(tree) => dispatch!(isa, |cpu| tree.ranks(cpu, queries)),
            Width::Wide(tree) => dispatch!(isa, |cpu| tree.ranks(cpu, queries)),
        }
    }

    /// The number of keys that are at most `query`. O(log N).
    pub fn rank(&self, query: i64) -> usize {
        self.ranks(Isa::best(), &[query])[0] as usize
    }

    /// The key that has `index` keys before it.
    #[inline]
    pub fn key(&self, index: usize) -> i64 {
        match &self.0 {
            Width::Narrow(tree) => tree.key(index),
            Width::Wide(tree) => tree.key(index),
        }
    }

    /// The heap memory that it holds.
    pub fn bytes(&self) -> usize {
        match &self.0 {
            Width::Narrow(tree) => tree.bytes(),
            Width::Wide(tree) => tree.bytes(),
        }
    }
}

trait Key: Pod + Into<i64> {
    const PER_NODE: usize = size_of::<Node>() / size_of::<Self>();
    /// Above every key and every clamped query.
    const PADDING: Self;

    fn from_offset(offset: i64) -> Self;

    /// How many of a node's worth of keys are at most `x`.
    fn rank(cpu: impl Cpu, keys: &[Self], x: Self) -> usize;
}

impl Key for i32 {
    const PADDING: Self = Self::MAX;

    #[inline(always)]
    fn from_offset(offset: i64) -> Self {
        offset as Self
    }

    #[inline(always)]
    fn rank(cpu: impl Cpu, keys: &[Self], x: Self) -> usize {
        cpu.rank_32(&keys.as_chunks().0[0], x)
    }
}

impl Key for i64 {
    const PADDING: Self = Self::MAX;

    #[inline(always)]
    fn from_offset(offset: i64) -> Self {
        offset
    }

    #[inline(always)]
    fn rank(cpu: impl Cpu, keys: &[Self], x: Self) -> usize {
        cpu.rank_64(&keys.as_chunks().0[0], x)
    }
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Node([u8; 64]);

/// One level's keys, followed by at least a node's worth of padding.
#[derive(Debug)]
struct Level<K> {
    nodes: Vec<Node>,
    len: usize,
    key: std::marker::PhantomData<K>,
}

impl<K: Key> Level<K> {
    fn new(keys: impl ExactSizeIterator<Item = K>) -> Self {
        let len = keys.len();
        let mut nodes = bytemuck::zeroed_vec(len / K::PER_NODE + 2);
        let (slots, padding) = bytemuck::cast_slice_mut::<Node, K>(&mut nodes).split_at_mut(len);
        slots
            .iter_mut()
            .zip(keys)
            .for_each(|(slot, key)| *slot = key);
        padding.fill(K::PADDING);
        Self {
            nodes,
            len,
            key: std::marker::PhantomData,
        }
    }

    fn parent(&self) -> Self {
        Self::new(
            self.keys()
                .chunks_exact(K::PER_NODE)
                .map(|node| node[K::PER_NODE - 1]),
        )
    }

    #[inline(always)]
    fn padded(&self) -> &[K] {
        bytemuck::cast_slice(&self.nodes)
    }

    fn keys(&self) -> &[K] {
        &self.padded()[..self.len]
    }
}

/// Cuts the offsets into equal buckets, none of which holds more than a node's worth of one level's keys.
#[derive(Debug)]
struct Table {
    /// Buckets for each offset, as a fraction of 2^64.
    density: u64,
    /// For each bucket, how many keys lie in earlier ones.
    firsts: Vec<u32>,
}

impl Table {
    /// `None` if a bucket would be crowded. Offsets run from 0 to `span`.
    fn new<K: Key>(keys: &[K], span: i64, buckets: usize) -> Option<Self> {
        let density = ((buckets as u128) << 64) / (span as u128 + 1);
        let mut table = Self {
            density: density.try_into().unwrap_or(u64::MAX),
            firsts: Vec::new(),
        };
        if keys
            .windows(K::PER_NODE + 1)
            .any(|run| table.bucket(run[0]) == table.bucket(run[K::PER_NODE]))
        {
            return None;
        }
        let mut counts = vec![0; buckets.max(1)];
        keys.iter().for_each(|&key| counts[table.bucket(key)] += 1);
        counts
            .iter_mut()
            .fold(0, |first, count| first + std::mem::replace(count, first));
        table.firsts = counts;
        Some(table)
    }

    #[inline(always)]
    fn bucket(&self, offset: impl Key) -> usize {
        ((u128::from(offset.into() as u64) * u128::from(self.density)) >> 64) as usize
    }
}

#[derive(Debug)]
struct Tree<K> {
    /// From just below the first key to the last. Keys are stored as offsets from its start.
    range: Range<i64>,
    table: Table,
    top: Level<K>,
    /// The levels under `top`, from the leaves up.
    lower: Vec<Level<K>>,
}

impl<K: Key> Tree<K> {
    fn new(keys: &[i64], range: Range<i64>) -> Self {
        let (mut top, mut lower) = (
            Level::new(keys.iter().map(|key| K::from_offset(key - range.start))),
            Vec::new(),
        );
        loop {
            // A table over the leaves must be small beside them, and pays only if it stays in the cache.
            let buckets = match lower.len() {
                0 if size_of_val(top.keys()) <= CACHED_BYTES => top.len / 3,
                0 => 0,
                _ => top.len,
            };
            if let Some(table) = Table::new(top.keys(), range.end - range.start, buckets) {
                return Self {
                    range,
                    table,
                    top,
                    lower,
                };
            }
            let parent = top.parent();
            lower.push(std::mem::replace(&mut top, parent));
        }
    }

    #[inline(always)]
    fn ranks(&self, cpu: impl Cpu, queries: &[i64]) -> [u32; BLOCK] {
        let (Range { start, end }, table) = (self.range.clone(), &self.table);
        let (mut all_offsets, mut all_ranks) = ([K::zeroed(); BLOCK], [0; BLOCK]);
        let (offsets, ranks) = (
            &mut all_offsets[..queries.len()],
            &mut all_ranks[..queries.len()],
        );
        for (offset, &query) in offsets.iter_mut().zip(queries) {
            *offset = K::from_offset(query.max(start).min(end) - start);
        }

        let top = self.top.padded();
        for (rank, &offset) in ranks.iter_mut().zip(&*offsets) {
            let first = table.firsts[table.bucket(offset)] as usize;
            *rank = (first + K::rank(cpu, &top[first..first + K::PER_NODE], offset)) as u32;
        }
        for level in self.lower.iter().rev() {
            let nodes = &level.nodes[..];
            if size_of_val(nodes) > CACHED_BYTES {
                ranks
                    .iter()
                    .for_each(|&rank| cpu.prefetch(&nodes[rank as usize]));
            }
            for (rank, &offset) in ranks.iter_mut().zip(&*offsets) {
                let node = bytemuck::cast_slice(std::slice::from_ref(&nodes[*rank as usize]));
                *rank = *rank * K::PER_NODE as u32 + K::rank(cpu, node, offset) as u32;
            }
        }
        all_ranks
    }

    #[inline]
    fn key(&self, index: usize) -> i64 {
        self.range.start + self.lower.first().unwrap_or(&self.top).padded()[index].into()
    }

    fn bytes(&self) -> usize {
        let nodes: usize = self
            .lower
            .iter()
            .chain([&self.top])
            .map(|level| level.nodes.len())
            .sum();
        nodes * size_of::<Node>() + size_of_val(&self.table.firsts[..])
    }
}

/// A level up to this size is likely in a core's own cache, where a prefetch only costs time.
const CACHED_BYTES: usize = 512 * 1024;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solvers::testing::{SIZES, SPANS, near, spread};

    #[test]
    fn ranks_match_partition_point() {
        let mut rng = fastrand::Rng::with_seed(2);
        for (size, span) in [0]
            .iter()
            .chain(&SIZES)
            .flat_map(|&size| SPANS.map(|span| (size, span)))
        {
            let low = rng.i64(-span..=0);
            let mut keys = spread(&mut rng, size, low..=low + span);
            keys.sort_unstable();
            let search = Search::new(&keys);
            assert!(
                keys.iter()
                    .enumerate()
                    .all(|(index, &key)| search.key(index) == key)
            );
            let mut queries = near(&mut rng, &keys, 500, low - 2..=low + span + 2);
            queries.extend([i64::MIN, i64::MAX]);
            for (isa, block) in queries
                .chunks(BLOCK)
                .flat_map(|block| Isa::both().map(|isa| (isa, block)))
            {
                for (query, rank) in block.iter().zip(search.ranks(isa, block)) {
                    assert_eq!(
                        rank as usize,
                        keys.partition_point(|key| key <= query),
                        "{size} keys over {span}"
                    );
                }
            }
        }
    }
}
