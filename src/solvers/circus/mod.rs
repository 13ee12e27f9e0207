//! Circus: the least depth from which a performer on a temporary rope can reach the target.
//!
//! The target counts as a rope that needs depth 0. A rope that needs depth `d` is usable from any
//! position at least `d` away, and a query's answer is the distance to the nearest usable rope.
//! `needs` finds the depths, and `choices` cuts the line into at most 2N pieces with two ropes to
//! choose from in each, so a query is one search.

mod choices;
mod needs;
#[cfg(test)]
mod tests;

use std::iter;

use super::search::Search;
use super::{
    BLOCK, Error, Example, Field, Instance, MAX_COUNT, MAX_VALUE, Parameter, Part, Problem, Role,
    Solver, Steps,
};
use crate::cpu::{Isa, dispatch};
use choices::Choices;
use needs::Needs;

pub static PROBLEM: Problem = Problem {
    name: "circus",
    title: "Circus",
    summary: "The least depth at which to hold a temporary rope and still swing to the target.",
    list: Field {
        name: "ropes",
        noun: "a rope",
        min: 0,
        max: MAX_VALUE,
    },
    merges_repeats: true,
    parameter: Some(Parameter {
        field: Field {
            name: "target",
            noun: "the target",
            min: 1,
            max: MAX_VALUE,
        },
        role: Role::Ceiling,
    }),
    query: Field {
        name: "queries",
        noun: "a position",
        min: 0,
        max: MAX_VALUE,
    },
    answers_with_shifts: false,
    contest: &[
        Part::ListCount,
        Part::Parameter,
        Part::List,
        Part::QueryCount,
        Part::Queries,
    ],
    step: ["rope", "depth"],
    describe_run: None,
    reason,
    max_steps: MAX_COUNT + 1,
    example: Example {
        parameter: Some(8),
        list: &[0, 3, 6],
        queries: &[4, 5],
    },
    build: |_, instance| Box::new(Circus::build(instance)),
    peak_bytes_per_value: 104,
};

/// Finds the least starting depth on a temporary rope, among fixed ropes and a target.
///
/// ```
/// let circus = solverd::solvers::Circus::new(8, vec![0, 3, 6])?;
/// assert_eq!(circus.answer_all(vec![4, 5])?, [2, 3]);
/// # Ok::<(), solverd::solvers::Error>(())
/// ```
#[derive(Debug)]
pub struct Circus {
    instance: Instance,
    /// The position to reach.
    target: i64,
    /// For each rope, the next on a best route. Rope number N is the target.
    next: Vec<u32>,
    /// The positions at which one of `pairs` gives way to the next.
    changes: Search,
    /// The left and the right rope to choose from. They are positions if those
    /// [fit](positions_fit), which saves a look-up, and otherwise rope numbers.
    pairs: Vec<[u32; 2]>,
}

/// One hold on a route to the target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CircusStep {
    /// The position of the rope.
    pub rope: i64,
    /// The depth at which it is held.
    pub depth: i64,
}

impl Circus {
    /// Takes `target >= 1` and ropes in `0..target`, in any order. Repeats count once. O(N log N).
    pub fn new(target: i64, ropes: Vec<i64>) -> Result<Self, Error> {
        Ok(Self::build(Instance::new(&PROBLEM, Some(target), ropes)?))
    }

    /// The least starting depth on a temporary rope at `position`, in `0..target`. O(log N).
    pub fn answer(&self, position: i64) -> Result<i64, Error> {
        self.answer_one(position, None)
    }

    /// [`answer`](Self::answer) for each position, several times faster than one at a time.
    pub fn answer_all(&self, positions: Vec<i64>) -> Result<Vec<i64>, Error> {
        Ok(self.answer_batch(Isa::best(), positions, None)?)
    }

    /// A best route from a temporary rope at `position` to the first rope that reaches the target.
    /// The first step's depth is the [`answer`](Self::answer). O(log N), and then O(1) a step.
    ///
    /// ```
    /// use solverd::solvers::{Circus, CircusStep};
    ///
    /// let circus = Circus::new(8, vec![0, 3, 6])?;
    /// let route: Vec<_> = circus.explain(4)?.collect();
    /// assert_eq!(route, [CircusStep { rope: 4, depth: 2 }, CircusStep { rope: 6, depth: 2 }]);
    /// # Ok::<(), solverd::solvers::Error>(())
    /// ```
    pub fn explain(&self, position: i64) -> Result<impl Iterator<Item = CircusStep>, Error> {
        self.answer(position)?;
        Ok(self.route(position))
    }

    fn build(instance: Instance) -> Self {
        let target = instance.parameter().expect("Circus has a target");
        let ropes = instance.values_and_ceiling();
        let Needs { depth, next } = Needs::find(ropes);
        let Choices { changes, pairs } = if positions_fit(target) {
            Choices::find(ropes, depth, |rope| ropes[rope as usize] as u32)
        } else {
            Choices::find(ropes, depth, |rope| rope)
        };
        Self {
            instance,
            target,
            next,
            changes,
            pairs,
        }
    }

    /// The position of a rope, by number.
    #[inline]
    fn position(&self, rope: u32) -> i64 {
        self.instance.values_and_ceiling()[rope as usize]
    }

    /// Replaces up to [`BLOCK`] valid positions by their answers.
    fn replace_by_depths(&self, isa: Isa, positions: &mut [i64]) {
        let ranks = self.changes.ranks(isa, positions);
        // The look-ups have a loop to themselves, so short that their cache misses overlap.
        let mut pairs = [[0; 2]; BLOCK];
        for (pair, &rank) in pairs.iter_mut().zip(&ranks[..positions.len()]) {
            *pair = self.pairs[rank as usize];
        }
        if positions_fit(self.target) {
            dispatch!(isa, |_cpu| swing(positions, &pairs, i64::from));
        } else {
            swing(positions, &pairs, |rope| self.position(rope));
        }
    }

    /// The number of the rope to swing to from `start`. Of two that will do, it is the right one.
    fn first_rope(&self, start: CircusStep) -> u32 {
        let ropes = self.instance.values();
        let number = |position| ropes.partition_point(|&rope| rope < position) as u32;
        let right_at = start.rope + start.depth;
        let right = number(right_at);
        let need = || (self.position(self.next[right as usize]) - right_at).abs();
        if right_at == self.target || (self.position(right) == right_at && need() <= start.depth) {
            right
        } else {
            number(start.rope - start.depth)
        }
    }

    /// The steps from a valid `position`.
    fn route(&self, position: i64) -> impl Iterator<Item = CircusStep> {
        let mut depth = [position];
        self.replace_by_depths(Isa::best(), &mut depth);
        let start = CircusStep {
            rope: position,
            depth: depth[0],
        };
        let mut next = self.first_rope(start);
        iter::successors(Some(start), move |held| {
            if held.rope + held.depth >= self.target {
                return None;
            }
            let rope = self.position(next);
            next = self.next[next as usize];
            let depth = (rope - held.rope).abs();
            Some(CircusStep { rope, depth })
        })
    }
}

fn reason(target: i64, _: i64, steps: &[[i64; 2]]) -> String {
    match steps.last() {
        Some([rope, depth]) if rope + depth >= target => {
            format!("the last swing reaches the target: {rope} + {depth} is at least {target}")
        }
        _ => format!("the route goes on until a swing reaches the target, {target}"),
    }
}

/// Replaces each position by its distance to the nearer rope of its pair. `locate` gives the
/// position of a rope.
#[inline(always)]
fn swing(positions: &mut [i64], pairs: &[[u32; 2]], locate: impl Fn(u32) -> i64) {
    for (position, &[left, right]) in positions.iter_mut().zip(pairs) {
        let to_left = (*position - locate(left)).abs();
        *position = to_left.min(locate(right) - *position);
    }
}

/// Whether every position up to `target` fits 32 bits.
#[inline]
fn positions_fit(target: i64) -> bool {
    target <= u32::MAX.into()
}

impl Solver for Circus {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn bytes(&self) -> usize {
        size_of_val(self.instance.values())
            + size_of_val(&self.next[..])
            + size_of_val(&self.pairs[..])
            + self.changes.bytes()
    }

    fn answer_block(&self, isa: Isa, positions: &mut [i64], _: &[i64]) -> Result<(), usize> {
        self.replace_by_depths(isa, positions);
        Ok(())
    }

    fn steps(&self, position: i64, _: i64) -> Steps<'_> {
        Box::new(self.route(position).map(|step| [step.rope, step.depth]))
    }
}
