//! Wrong Queue: the number at an index after any number of pops.
//!
//! Consecutive blocks tile the queue from the first deleted index on. Undoing a pop moves each
//! block, in order, into the next one, skipping the deleted indices that lie there. So each deleted
//! index is an insertion into one growing list, and a query keeps its place in that list while it
//! moves `pops` blocks on. Blocks of equal width form at most N stretches. A query finds its block
//! and offset, finds the stretch of the later block, and asks [`Insertions`] for its offset there.

pub mod insertions;
#[cfg(test)]
mod tests;

use std::iter;

use super::search::Search;
use super::{
    BLOCK, Error, Example, Field, Instance, MAX_VALUE, Parameter, ParameterValue, Part, Problem,
    Role, Solver, Steps,
};
use crate::cpu::Isa;
use crate::parallel;
use insertions::{Element, Insertions};

pub static PROBLEM: Problem = Problem {
    name: "wrong-queue",
    title: "Wrong Queue",
    summary: "The number at an index of the queue 1, 2, 3, ... after pops that each delete the same indices.",
    list: Field {
        name: "indices",
        noun: "an index",
        min: 1,
        max: MAX_VALUE,
    },
    merges_repeats: false,
    parameter: Some(Parameter {
        field: Field {
            name: "pops",
            noun: "the number of pops",
            min: 0,
            max: MAX_VALUE,
        },
        role: Role::PerQuery,
    }),
    query: Field {
        name: "queries",
        noun: "an index",
        min: 1,
        max: MAX_VALUE,
    },
    contest: &[
        Part::ListCount,
        Part::List,
        Part::QueryCount,
        Part::Parameter,
        Part::Queries,
    ],
    step: ["pops", "index"],
    example: Example {
        parameter: Some(2),
        list: &[2, 5],
        queries: &[3, 2, 1],
    },
    build: |isa, instance| Box::new(WrongQueue::build(isa, instance)),
    peak_bytes_per_value: 72,
};

/// Finds what stands at an index of the endless queue 1, 2, 3, ... after pops that each delete
/// the same indices.
///
/// ```
/// let queue = solverd::solvers::WrongQueue::new(vec![2, 5])?;
/// assert_eq!(queue.answer_all(vec![1, 2, 3], 2)?, [1, 4, 6]);
/// assert_eq!(queue.answer(3, 1_000_000_000_000)?, 2_000_000_000_002);
/// # Ok::<(), solverd::solvers::Error>(())
/// ```
#[derive(Debug)]
pub struct WrongQueue {
    instance: Instance,
    /// For each stretch, the index at which it starts.
    starts: Search,
    /// For each stretch, the number of its first block.
    blocks: Search,
    /// For each stretch, the width of its blocks: the number of deleted indices up to their end.
    widths: Vec<u32>,
    insertions: Insertions,
}

impl WrongQueue {
    /// Takes the distinct indices that a pop deletes, counted from 1, in any order. O(N log N).
    pub fn new(indices: Vec<i64>) -> Result<Self, Error> {
        Ok(Self::build(
            Isa::best(),
            Instance::new(&PROBLEM, Some(0), indices)?,
        ))
    }

    /// The number at `index >= 1` after `pops >= 0` pops. O(log N), whatever `pops` is.
    pub fn answer(&self, index: i64, pops: i64) -> Result<i64, Error> {
        self.answer_one(index, Some(&ParameterValue::Once(pops)))
    }

    /// [`answer`](Self::answer) for each index, several times faster than one at a time.
    pub fn answer_all(&self, indices: Vec<i64>, pops: i64) -> Result<Vec<i64>, Error> {
        Ok(self.answer_batch(Isa::best(), indices, Some(&ParameterValue::Once(pops)))?)
    }

    /// Like [`answer_all`](Self::answer_all), with a number of pops for each index.
    pub fn answer_each(&self, indices: Vec<i64>, pops: Vec<i64>) -> Result<Vec<i64>, Error> {
        Ok(self.answer_batch(Isa::best(), indices, Some(&ParameterValue::Each(pops)))?)
    }

    fn build(isa: Isa, instance: Instance) -> Self {
        let (indices, count) = (instance.values(), instance.values().len());
        let (mut starts, mut blocks, mut widths) = (vec![0; count], vec![0; count], vec![0; count]);
        let mut offsets = vec![0; count];
        let (mut start, mut block, mut stretches) = (indices[0], 0, 0);
        for ((index, offset), width) in indices.iter().zip(&mut offsets).zip(0..).skip(1) {
            // Written over again, unless this index lies in a later block.
            (starts[stretches], blocks[stretches], widths[stretches]) = (start, block, width);
            // It lies in the first block that would hold it if that were one wider.
            let (skipped, past) = divide(index - start - 1, width);
            *offset = past + 1;
            start = index - i64::from(*offset);
            block += skipped;
            stretches += usize::from(skipped > 0);
        }
        (starts[stretches], blocks[stretches], widths[stretches]) = (start, block, count as u32);
        widths.truncate(stretches + 1);
        widths.shrink_to_fit();
        let (insertions, (starts, blocks)) = parallel::join(
            count,
            || Insertions::new(isa, offsets),
            move || {
                (
                    Search::new(&starts[..=stretches]),
                    Search::new(&blocks[..=stretches]),
                )
            },
        );
        Self {
            instance,
            starts,
            blocks,
            widths,
            insertions,
        }
    }

    /// Where the number at `index` stood one pop earlier. O(log N).
    fn before_pop(&self, index: i64) -> i64 {
        // It has passed each deleted index that has fewer than `index` survivors before it.
        let (deleted, mut passed) = (self.instance.values(), 0);
        for step in (0..=deleted.len().ilog2()).rev().map(|bit| 1 << bit) {
            let last = passed + step - 1;
            if deleted
                .get(last)
                .is_some_and(|deleted| deleted - last as i64 <= index)
            {
                passed += step;
            }
        }
        index + passed as i64
    }
}

/// The quotient and remainder of a distance that is not negative.
#[inline]
fn divide(distance: i64, width: u32) -> (i64, u32) {
    let (distance, width) = (distance as u64, u64::from(width));
    ((distance / width) as i64, (distance % width) as u32)
}

impl Solver for WrongQueue {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn bytes(&self) -> usize {
        let stretches = self.starts.bytes() + self.blocks.bytes() + size_of_val(&self.widths[..]);
        size_of_val(self.instance.values()) + stretches + self.insertions.bytes()
    }

    fn answer_block(&self, isa: Isa, indices: &mut [i64], pops: &[i64]) -> Result<(), usize> {
        // An index before the first deleted one never moves. It goes through as that one, unused.
        let (count, first_deleted) = (indices.len(), self.instance.values()[0]);
        let (mut blocks, mut elements) = ([0; BLOCK], [Element::default(); BLOCK]);
        let (blocks, elements) = (&mut blocks[..count], &mut elements[..count]);

        // Each look-up has a loop to itself, short enough for its cache misses to overlap.
        let ranks = self.starts.ranks(isa, indices);
        for at in 0..count {
            let stretch = ranks[at].saturating_sub(1) as usize;
            (blocks[at], elements[at].then) =
                (self.blocks.key(stretch) + pops[at], self.widths[stretch]);
        }
        for at in 0..count {
            let start = self.starts.key(ranks[at].saturating_sub(1) as usize);
            let (skipped, offset) = divide(indices[at].max(start) - start, elements[at].then);
            blocks[at] += skipped;
            elements[at].offset = offset;
        }

        let (ranks, mut starts) = (self.blocks.ranks(isa, blocks), [0; BLOCK]);
        for at in 0..count {
            let stretch = ranks[at] as usize - 1;
            blocks[at] -= self.blocks.key(stretch);
            (starts[at], elements[at].later) = (self.starts.key(stretch), self.widths[stretch]);
        }

        let offsets = self.insertions.later_offsets(isa, elements);
        for (at, index) in indices
            .iter_mut()
            .enumerate()
            .filter(|(_, index)| **index >= first_deleted)
        {
            let skipped = blocks[at].checked_mul(elements[at].later.into());
            *index = skipped
                .and_then(|skipped| skipped.checked_add(starts[at] + i64::from(offsets[at])))
                .ok_or(at)?;
        }
        Ok(())
    }

    fn steps(&self, index: i64, pops: i64) -> Steps<'_> {
        Box::new(iter::successors(Some([pops, index]), |&[pops, index]| {
            (pops > 0).then(|| [pops - 1, self.before_pop(index)])
        }))
    }
}
