//! The tree over keys of one width, and the descent of a block of queries through it.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::level::{Level, StoredKey};
use super::table::RangeTable;
use crate::cpu::Cpu;
use crate::solvers::BLOCK;

/// Leaves up to this size get a table of their own. For more, it would cost a cache miss that is
/// dearer than reading the level above.
const TABLE_LEAF_BYTES: usize = 1 << 20;

/// A table with up to this many buckets stays in the cache beside anything.
const SMALL_TABLE: usize = 4096;

#[derive(Debug)]
pub struct Tree<K> {
    /// Keys are stored as offsets from this.
    base: i64,
    /// From just below the first key to the last.
    range: Range<i64>,
    /// The leaves, then each level above them, up to the one that `table` points into.
    levels: Vec<Level<K>>,
    table: RangeTable,
}

impl<K: StoredKey> Tree<K> {
    pub fn new(leaves: Level<K>, base: i64, range: Range<i64>) -> Self {
        let mut levels = vec![leaves];
        loop {
            let top = &levels[levels.len() - 1];
            let offsets = range.start - base..=range.end - base;
            let coarse = || RangeTable::coarse(top.keys(), &offsets);
            let fine = || RangeTable::fine(top.keys(), &offsets);
            // Over the leaves, a fine table would take too much memory.
            let table = match levels.len() {
                1 if top.bytes() <= TABLE_LEAF_BYTES => coarse(),
                1 => None,
                _ if top.keys().len() <= SMALL_TABLE => fine(),
                _ => coarse().or_else(fine),
            };
            if let Some(table) = table {
                return Self {
                    base,
                    range,
                    levels,
                    table,
                };
            }
            levels.push(top.parent());
        }
    }

    #[inline(always)]
    pub fn ranks(&self, cpu: impl Cpu, queries: &[i64]) -> [u32; BLOCK] {
        let offsets = self.offsets(queries, self.range.start);
        self.descend(cpu, &offsets[..queries.len()])
    }

    /// The ranks, if one read of the leaves from each of `least` finds them all.
    #[inline(always)]
    pub fn ranks_near(
        &self,
        cpu: impl Cpu,
        queries: &[i64],
        least: &[u32; BLOCK],
    ) -> Option<[u32; BLOCK]> {
        let offsets = self.offsets(queries, self.range.start);
        let leaves = self.leaves().padded();
        let mut ranks = *least;
        for (rank, &offset) in ranks.iter_mut().zip(&offsets[..queries.len()]) {
            let first = *rank as usize;
            let passed = K::rank(cpu, &leaves[first..first + K::PER_NODE], offset);
            if passed == K::PER_NODE {
                return None;
            }
            *rank += passed as u32;
        }
        Some(ranks)
    }

    #[inline(always)]
    pub fn shifts_to_nearest(&self, cpu: impl Cpu, queries: &mut [i64]) {
        // From the first key on, every offset has a key at or below it. Above the last key is
        // padding, which never wins, since only an offset that equals the last key meets it.
        let offsets = self.offsets(queries, self.range.start + 1);
        let offsets = &offsets[..queries.len()];
        let ranks = self.descend(cpu, offsets);

        // The descent has just read these keys, so they are in the nearest cache.
        let leaves = self.leaves().padded();
        let mut neighbours = [[K::zeroed(); 2]; BLOCK];
        for (pair, &rank) in neighbours.iter_mut().zip(&ranks[..offsets.len()]) {
            let below = (rank - 1) as usize;
            pair.copy_from_slice(&leaves[below..below + 2]);
        }

        let base = self.base;
        for ((query, &offset), &[below, above]) in queries.iter_mut().zip(offsets).zip(&neighbours)
        {
            let is_above = K::distance(offset, above) <= K::distance(below, offset);
            let nearest = select_unpredictable(is_above, above, below);
            *query = base + nearest.into() - *query;
        }
    }

    #[inline]
    pub fn key(&self, index: usize) -> i64 {
        self.base + self.leaves().padded()[index].into()
    }

    #[inline]
    pub fn keys(&self, indices: &[u32]) -> [i64; BLOCK] {
        let leaves = self.leaves().padded();
        let mut keys = [0; BLOCK];
        for (key, &index) in keys.iter_mut().zip(indices) {
            *key = self.base + leaves[index as usize].into();
        }
        keys
    }

    #[inline(always)]
    pub fn leaves(&self) -> &Level<K> {
        &self.levels[0]
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(Level::bytes).sum::<usize>() + self.table.bytes()
    }

    /// The queries as offsets, once each is brought between `min` and the last key.
    #[inline(always)]
    fn offsets(&self, queries: &[i64], min: i64) -> [K; BLOCK] {
        let mut offsets = [K::zeroed(); BLOCK];
        for (offset, &query) in offsets.iter_mut().zip(queries) {
            *offset = K::from_offset(query.max(min).min(self.range.end) - self.base);
        }
        offsets
    }

    /// The rank of each offset among the leaves. All go down one level before any goes further, in
    /// loops so short that their cache misses overlap.
    #[inline(always)]
    fn descend(&self, cpu: impl Cpu, offsets: &[K]) -> [u32; BLOCK] {
        let mut all_ranks = [0; BLOCK];
        let ranks = &mut all_ranks[..offsets.len()];
        for (rank, &offset) in ranks.iter_mut().zip(offsets) {
            *rank = self.table.first(offset);
        }
        let (top, mut lower) = self.levels.split_last().expect("a tree has leaves");
        advance(cpu, ranks, offsets, lower.last(), top.rank_from(cpu));
        while let Some((level, rest)) = lower.split_last() {
            lower = rest;
            advance(cpu, ranks, offsets, lower.last(), level.rank_in_node(cpu));
        }
        all_ranks
    }
}

/// Replaces each rank by `step` of it and its offset, and starts loading the node of the level
/// `below` that the result leads to, unless that is likely to be in the cache.
#[inline(always)]
fn advance<K: StoredKey>(
    cpu: impl Cpu,
    ranks: &mut [u32],
    offsets: &[K],
    below: Option<&Level<K>>,
    step: impl Fn(usize, K) -> usize,
) {
    let pairs = ranks.iter_mut().zip(offsets);
    match below.filter(|below| !below.fits_cache()).map(Level::padded) {
        Some(keys) => {
            for (rank, &offset) in pairs {
                *rank = step(*rank as usize, offset) as u32;
                cpu.prefetch(&keys[*rank as usize * K::PER_NODE]);
            }
        }
        None => {
            for (rank, &offset) in pairs {
                *rank = step(*rank as usize, offset) as u32;
            }
        }
    }
}
