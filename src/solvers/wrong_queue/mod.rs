//! Wrong Queue: the number at an index after any number of pops.
//!
//! Consecutive blocks tile the queue from the first deleted index on. Undoing a pop moves each
//! block, in order, into the next one, skipping the deleted indices that lie there. So each deleted
//! index is an insertion into one growing list, and a query keeps its place in that list while it
//! moves `pops` blocks on. Blocks of equal width form at most N stretches. A query finds its block
//! and offset, finds the stretch of the later block, and asks [`Insertions`] for its offset there.

pub mod insertions;
mod leaf;
mod level;
mod stretches;
#[cfg(test)]
mod tests;

use std::iter;

use super::{
    BLOCK, Error, Example, Field, Instance, MAX_VALUE, Parameter, ParameterValue, Part, Problem,
    Role, Solver, Step, Steps,
};
use crate::cpu::Isa;
use crate::parallel;
use insertions::{Element, Insertions};
use stretches::{Cut, Stretches};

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
    answers_with_shifts: false,
    contest: &[
        Part::ListCount,
        Part::List,
        Part::QueryCount,
        Part::Parameter,
        Part::Queries,
    ],
    step: ["pops", "index"],
    describe_run: Some(describe_run),
    reason,
    max_steps: usize::MAX,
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
    /// The deleted indices, and the number of pops for a batch that brings none.
    instance: Instance,
    /// Where each block lies in the queue.
    stretches: Stretches,
    /// How an element moves within the blocks.
    insertions: Insertions,
}

/// Where a number stood after some of the pops.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WrongQueueStep {
    /// How many pops had happened.
    pub pops: i64,
    /// The number's index then, counted from 1.
    pub index: i64,
}

impl WrongQueue {
    /// Takes the distinct indices that a pop deletes, counted from 1, in any order. O(N log N).
    pub fn new(indices: Vec<i64>) -> Result<Self, Error> {
        // Every method takes its own number of pops, so the instance's is unused.
        let instance = Instance::new(&PROBLEM, Some(0), indices)?;
        Ok(Self::build(Isa::best(), instance))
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

    /// Follows the number at `index` back through the pops, from the last to before the first,
    /// where its index is the number itself. Fails as [`answer`](Self::answer) does.
    ///
    /// There are `pops + 1` steps. Each is found when it is taken, in O(log N).
    ///
    /// ```
    /// let queue = solverd::solvers::WrongQueue::new(vec![2, 5])?;
    /// let steps: Vec<_> = queue.explain(3, 2)?.map(|step| (step.pops, step.index)).collect();
    /// assert_eq!(steps, [(2, 3), (1, 4), (0, 6)]);
    /// # Ok::<(), solverd::solvers::Error>(())
    /// ```
    pub fn explain(
        &self,
        index: i64,
        pops: i64,
    ) -> Result<impl Iterator<Item = WrongQueueStep>, Error> {
        self.answer(index, pops)?;
        Ok(self.history(index, pops))
    }

    fn build(isa: Isa, instance: Instance) -> Self {
        let (cut, offsets) = Cut::new(instance.values());
        let (insertions, stretches) = parallel::join(
            offsets.len(),
            || Insertions::new(isa, offsets),
            || Stretches::new(cut),
        );
        Self {
            instance,
            stretches,
            insertions,
        }
    }

    /// The steps of a query that has an answer.
    fn history(&self, index: i64, pops: i64) -> impl Iterator<Item = WrongQueueStep> {
        iter::successors(Some(WrongQueueStep { pops, index }), |step| {
            (step.pops > 0).then(|| WrongQueueStep {
                pops: step.pops - 1,
                index: step.index + self.passed(step.index) as i64,
            })
        })
    }

    /// The last of the steps back from `step` that pass as many deleted indices as the first.
    fn end_of_run(&self, step: WrongQueueStep) -> WrongQueueStep {
        let passed = self.passed(step.index) as i64;
        let length = match self.instance.values().get(passed as usize) {
            // The run goes on while the number is among the survivors before the next deleted index.
            Some(next) if passed > 0 => {
                let survivors = next - 1 - passed;
                step.pops.min((survivors - step.index) / passed + 1)
            }
            _ => step.pops,
        };
        WrongQueueStep {
            pops: step.pops - length,
            index: step.index + length * passed,
        }
    }

    /// How many deleted indices the number at `index` passed in the last pop. O(log N).
    fn passed(&self, index: i64) -> usize {
        // It has passed each deleted index that has fewer than `index` survivors before it.
        let deleted = self.instance.values();
        let mut passed = 0;
        let mut not_passed = deleted.len();
        while passed < not_passed {
            let middle = passed.midpoint(not_passed);
            let survivors = deleted[middle] - 1 - middle as i64;
            if survivors < index {
                passed = middle + 1;
            } else {
                not_passed = middle;
            }
        }
        passed
    }
}

fn describe_run([pops, index]: Step, [earlier_pops, earlier_index]: Step) -> String {
    let length = pops - earlier_pops;
    let passed = match (earlier_index - index) / length {
        1 => "1 deleted index".to_owned(),
        count => format!("{count} deleted indices"),
    };
    match length {
        1 => format!("1 step back, past {passed}"),
        _ => format!("{length} steps back, each past {passed}"),
    }
}

fn reason(_: i64, answer: i64, steps: &[Step]) -> String {
    match steps.last() {
        Some([0, _]) => format!("with no pops, each number stands at its own index: {answer}"),
        _ => format!("the steps go on to pops 0, where the index is the number itself: {answer}"),
    }
}

impl Solver for WrongQueue {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn bytes(&self) -> usize {
        size_of_val(self.instance.values()) + self.stretches.bytes() + self.insertions.bytes()
    }

    fn answer_block(&self, isa: Isa, indices: &mut [i64], pops: &[i64]) -> Result<(), usize> {
        let count = indices.len();
        let mut elements = [Element::default(); BLOCK];
        let elements = &mut elements[..count];

        let mut blocks = self.stretches.find_blocks(isa, indices, elements);
        for (block, pops) in blocks.numbers.iter_mut().zip(&pops[..count]) {
            *block += pops;
        }
        let starts = self.stretches.find_starts(isa, &blocks, elements);
        let offsets = self.insertions.later_offsets(isa, elements);

        // An index before the first deleted one never moves.
        let first_deleted = self.instance.values()[0];
        for (at, index) in indices.iter_mut().enumerate() {
            if *index >= first_deleted {
                let answer = starts[at].saturating_add(offsets[at].into());
                *index = i64::try_from(answer).map_err(|_| at)?;
            }
        }
        Ok(())
    }

    fn steps(&self, index: i64, pops: i64) -> Steps<'_> {
        let steps = self.history(index, pops);
        Box::new(steps.map(|step| [step.pops, step.index]))
    }

    fn runs(&self, index: i64, pops: i64) -> Steps<'_> {
        let ends = iter::successors(Some(WrongQueueStep { pops, index }), |&step| {
            (step.pops > 0).then(|| self.end_of_run(step))
        });
        Box::new(ends.map(|step| [step.pops, step.index]))
    }
}
