//! A table of ranges of keys, which stands in for the upper levels of the tree.

use std::ops::RangeInclusive;

use super::level::StoredKey;
use crate::solvers::scale::Scale;

/// Cuts the offsets into buckets, and knows where to start reading one level for each.
#[derive(Debug)]
pub struct RangeTable {
    scale: Scale,
    /// For each bucket, how many keys lie in earlier ones, rounded down to a multiple of the
    /// alignment, which is a power of two.
    firsts: Vec<u32>,
}

impl RangeTable {
    /// A table with several keys to a bucket, small enough to stay in the cache.
    pub fn coarse<K: StoredKey>(keys: &[K], offsets: &RangeInclusive<i64>) -> Option<Self> {
        Self::new(
            keys,
            offsets,
            keys.len() / (K::PER_NODE * 3 / 8),
            K::ALIGNMENT,
        )
    }

    /// A table with a bucket for each key, which copes with keys that are less even.
    pub fn fine<K: StoredKey>(keys: &[K], offsets: &RangeInclusive<i64>) -> Option<Self> {
        Self::new(keys, offsets, keys.len(), 1)
    }

    /// A table over `keys`, which lie among `offsets`. `None` if they are so uneven that
    /// more than a few would need a second read, or any would need more than nine.
    fn new<K: StoredKey>(
        keys: &[K],
        offsets: &RangeInclusive<i64>,
        buckets: usize,
        alignment: u32,
    ) -> Option<Self> {
        let mut table = Self {
            scale: Scale::fit(keys, offsets.clone(), buckets),
            firsts: Vec::new(),
        };
        // A bucket with eight nodes' worth of keys holds one of these runs.
        let run = 4 * K::PER_NODE;
        let mut runs = keys.chunks_exact(run);
        if runs.any(|keys| table.bucket(keys[0]) == table.bucket(keys[run - 1])) {
            return None;
        }

        // Each bucket's last key notes where the bucket ends. An empty one is left at 0.
        let mut firsts = vec![0; buckets.max(1)];
        for (&key, end) in keys.iter().zip(1..) {
            firsts[table.bucket(key)] = end;
        }
        let per_node = K::PER_NODE as u32;
        let mut end = 0;
        let mut beyond_first_read = 0;
        for entry in &mut firsts {
            let first = end & !(alignment - 1);
            end = end.max(*entry);
            beyond_first_read += (end - first).saturating_sub(per_node - 1);
            *entry = first;
        }
        table.firsts = firsts;
        (beyond_first_read as usize <= keys.len() / 16).then_some(table)
    }

    /// Where to start reading for `offset`. Every key before that place is smaller.
    #[inline(always)]
    pub fn first(&self, offset: impl StoredKey) -> u32 {
        self.firsts[self.bucket(offset)]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.firsts[..])
    }

    #[inline(always)]
    fn bucket(&self, offset: impl StoredKey) -> usize {
        self.scale.bucket(offset.into())
    }
}
