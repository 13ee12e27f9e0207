//! Predecessor search in batches: how many of a sorted list of keys are at most `x`.
//!
//! A static B+ tree whose nodes are cache lines. Each level holds the last key of every full node
//! of the level below, so a rank on one level is the number of the node to read on the next. A
//! table of ranges of `x` replaces the levels above the lowest one whose keys are spread
//! evenly enough:
//!
//! ```text
//! rank = table[bucket of x]
//! rank += keys at most x, among those of the top level from `rank` on
//! for each lower level:
//!     rank = rank * keys in a node + keys at most x, in node number `rank`
//! ```
//!
//! Keys that a [`Scale`](super::scale::Scale) spreads evenly therefore cost one or two reads at any
//! size, and the worst keys cost about as much as the whole tree. Keys are copied as 32-bit offsets
//! where their range allows. Wider ones are read where they lie.

mod level;
mod table;
mod tree;

use super::BLOCK;
use super::sorted::Sorted;
use crate::cpu::{Isa, dispatch};
use level::Level;
use tree::Tree;

/// A sorted list of keys, which may repeat, within ±4·10^18.
#[derive(Debug)]
pub struct Search(Width);

#[derive(Debug)]
enum Width {
    Narrow(Tree<i32>),
    Wide(Tree<i64>),
}

impl Search {
    /// O(N).
    pub fn new(keys: Sorted) -> Self {
        let range = match &keys[..] {
            [] => 0..0,
            [only] => only - 1..*only,
            [first, .., last] => first - 1..*last,
        };
        Self(if range.end - range.start < i32::MAX.into() {
            let offsets = keys.iter().map(|key| (key - range.start) as i32);
            Width::Narrow(Tree::new(Level::new(offsets), range.start, range))
        } else {
            Width::Wide(Tree::new(Level::sharing(keys), 0, range))
        })
    }

    /// For each of up to [`BLOCK`] queries, the number of keys that are at most it. O(log N) each.
    pub fn ranks(&self, isa: Isa, queries: &[i64]) -> [u32; BLOCK] {
        match &self.0 {
            Width::Narrow(tree) => dispatch!(isa, |cpu| tree.ranks(cpu, queries)),
            Width::Wide(tree) => dispatch!(isa, |cpu| tree.ranks(cpu, queries)),
        }
    }

    /// The same as [`ranks`](Self::ranks), given that each is at least the one beside it in `least`.
    /// It is quicker if all are only a little more.
    pub fn ranks_from(&self, isa: Isa, queries: &[i64], least: &[u32; BLOCK]) -> [u32; BLOCK] {
        let near = match &self.0 {
            Width::Narrow(tree) => dispatch!(isa, |cpu| tree.ranks_near(cpu, queries, least)),
            Width::Wide(tree) => dispatch!(isa, |cpu| tree.ranks_near(cpu, queries, least)),
        };
        near.unwrap_or_else(|| self.ranks(isa, queries))
    }

    /// Replaces each of up to [`BLOCK`] queries by what must be added to it to reach the nearest
    /// key. A tie goes up. There must be a key, and the differences must fit. O(log N) each.
    pub fn shifts_to_nearest(&self, isa: Isa, queries: &mut [i64]) {
        match &self.0 {
            Width::Narrow(tree) => dispatch!(isa, |cpu| tree.shifts_to_nearest(cpu, queries)),
            Width::Wide(tree) => dispatch!(isa, |cpu| tree.shifts_to_nearest(cpu, queries)),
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

    /// [`key`](Self::key) for each of up to [`BLOCK`] indices.
    #[inline]
    pub fn keys(&self, indices: &[u32]) -> [i64; BLOCK] {
        match &self.0 {
            Width::Narrow(tree) => tree.keys(indices),
            Width::Wide(tree) => tree.keys(indices),
        }
    }

    /// The heap memory that it holds.
    pub fn bytes(&self) -> usize {
        match &self.0 {
            Width::Narrow(tree) => tree.bytes(),
            Width::Wide(tree) => tree.bytes(),
        }
    }

    /// The same, without the list that it was made from, for a caller that holds that too.
    pub fn bytes_beside_keys(&self) -> usize {
        match &self.0 {
            Width::Narrow(tree) => tree.bytes(),
            Width::Wide(tree) => tree.bytes() - size_of_val(tree.leaves().keys()),
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::solvers::testing::{near, sizes_and_spans, spread};

    fn check(rng: &mut Rng, mut keys: Vec<i64>) {
        keys.sort_unstable();
        let search = Search::new(Sorted::new(keys.clone()));
        assert!((0..keys.len()).all(|index| search.key(index) == keys[index]));

        let low = keys.first().unwrap_or(&0) - 2;
        let high = keys.last().unwrap_or(&0) + 2;
        let mut queries = near(rng, &keys, 500, low..=high);
        queries.extend([i64::MIN, i64::MAX]);
        for isa in Isa::both() {
            for block in queries.chunks(BLOCK) {
                let ranks = search.ranks(isa, block);
                for most_below in [0, 7, 20] {
                    let least = ranks.map(|rank| rank.saturating_sub(rng.u32(..=most_below)));
                    let from_least = search.ranks_from(isa, block, &least);
                    assert_eq!(from_least[..block.len()], ranks[..block.len()]);
                }
                for (query, rank) in block.iter().zip(ranks) {
                    let expected = keys.partition_point(|key| key <= query);
                    assert_eq!(rank as usize, expected, "{query} in {} keys", keys.len());
                }
            }
        }
    }

    #[test]
    fn ranks_match_partition_point() {
        let mut rng = Rng::with_seed(2);
        check(&mut rng, Vec::new());
        for (size, span) in sizes_and_spans() {
            let low = rng.i64(-span..=0);
            let keys = spread(&mut rng, size, low..=low + span);
            check(&mut rng, keys);
        }
    }

    #[test]
    fn crowded_buckets_and_leaves_beyond_the_cache_match_too() {
        let mut rng = Rng::with_seed(13);
        for span in [1 << 30, 1 << 60] {
            for size in [2000, 300_000] {
                let mut keys: Vec<i64> = (0..size).map(|_| rng.i64(0..span)).collect();
                // These are too few to rule out a table, and too many for one read.
                keys.extend((0..20).map(|step| span / 2 + step));
                keys.extend((0..20).map(|step| span + step));
                check(&mut rng, keys);
            }
        }
    }
}
