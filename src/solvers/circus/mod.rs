//! Circus: the least depth from which a performer on a temporary rope can reach the target.
//!
//! The target counts as a rope that needs depth 0. A rope that needs depth `d` is usable from any
//! position at least `d` away, and a query's answer is the distance to the nearest usable rope.
//! The nearest on each side changes at no more than 2N positions, so a query is one search.

mod needs;
#[cfg(test)]
mod tests;

use std::iter;

use super::search::Search;
use super::{
    Error, Example, Field, Instance, MAX_VALUE, Parameter, Part, Problem, Role, Solver, Steps,
};
use crate::cpu::Isa;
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
    contest: &[
        Part::ListCount,
        Part::Parameter,
        Part::List,
        Part::QueryCount,
        Part::Queries,
    ],
    step: ["rope", "depth"],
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
    /// For each rope, the next on a best route. Rope number N is the target.
    next: Vec<u32>,
    /// The positions at which `choices` moves on to its next pair.
    changes: Search,
    /// The nearest usable rope on each side. With none on the left, the right one stands twice.
    /// They are positions if those [fit](positions_fit), which saves a look-up, and otherwise rope numbers.
    choices: Vec<[u32; 2]>,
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

    fn build(instance: Instance) -> Self {
        let ropes = [instance.values(), instance.parameter().as_slice()].concat();
        let Needs { depth, next } = Needs::find(&ropes);
        let (changes, mut choices) = nearest_usable(&ropes, &depth);
        if positions_fit(ropes[ropes.len() - 1]) {
            choices
                .as_flattened_mut()
                .iter_mut()
                .for_each(|rope| *rope = ropes[*rope as usize] as u32);
        }
        Self {
            instance,
            next,
            changes: Search::new(&changes),
            choices,
        }
    }

    /// The position of a rope, by number.
    #[inline]
    fn position(&self, rope: usize, target: i64) -> i64 {
        self.instance.values().get(rope).copied().unwrap_or(target)
    }

    /// The positions of the two ropes to choose from, after `changes` changes.
    #[inline]
    fn choice(&self, changes: usize, target: i64) -> [i64; 2] {
        let choice = self.choices[changes];
        if positions_fit(target) {
            choice.map(i64::from)
        } else {
            choice.map(|rope| self.position(rope as usize, target))
        }
    }
}

fn positions_fit(target: i64) -> bool {
    target <= u32::MAX.into()
}

/// The step function from a position to the nearest usable rope on each side. The last rope is the target.
fn nearest_usable(ropes: &[i64], depth: &[i64]) -> (Vec<i64>, Vec<[u32; 2]>) {
    let target = ropes.len() - 1;
    // A rope is usable up to just before `closes`, and again from `opens`. It matters on a side only
    // if it is usable from further in than every rope that is nearer.
    let closes = |rope: u32| ropes[rope as usize] - depth[rope as usize] + 1;
    let opens = |rope: u32| ropes[rope as usize] + depth[rope as usize];
    let rights = records((0..ropes.len() as u32).map(|rope| (rope, closes(rope))), 0);
    let mut lefts = records(
        (0..target as u32).rev().map(|rope| (rope, -opens(rope))),
        -ropes[target],
    );
    lefts.reverse();

    let count = lefts.len() + rights.len() - 1;
    let (mut changes, mut choices) = (Vec::with_capacity(count), Vec::with_capacity(count + 1));
    let (mut opened, mut closed) = (0, 0);
    loop {
        let right = rights[closed];
        choices.push([
            if opened == 0 {
                right
            } else {
                lefts[opened - 1]
            },
            right,
        ]);
        if changes.len() == count {
            return (changes, choices);
        }
        // The target closes after every opening, so it is never passed.
        let (opening, closing) = (
            lefts.get(opened).map_or(i64::MAX, |&left| opens(left)),
            closes(right),
        );
        changes.push(opening.min(closing));
        opened += usize::from(opening <= closing);
        closed += usize::from(opening > closing);
    }
}

/// The ropes whose score is above `floor` and above every earlier score.
fn records(scores: impl ExactSizeIterator<Item = (u32, i64)>, mut floor: i64) -> Vec<u32> {
    let (mut ropes, mut count) = (vec![0; scores.len()], 0);
    for (rope, score) in scores {
        ropes[count] = rope;
        count += usize::from(score > floor);
        floor = floor.max(score);
    }
    ropes.truncate(count);
    ropes
}

impl Solver for Circus {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn bytes(&self) -> usize {
        let lists = size_of_val(self.instance.values())
            + size_of_val(&self.next[..])
            + size_of_val(&self.choices[..]);
        lists + self.changes.bytes()
    }

    fn answer_block(&self, isa: Isa, positions: &mut [i64], targets: &[i64]) -> Result<(), usize> {
        let (target, ranks) = (targets[0], self.changes.ranks(isa, positions));
        for (position, &rank) in positions.iter_mut().zip(&ranks) {
            let [left, right] = self.choice(rank as usize, target);
            *position = (*position - left).abs().min(right - *position);
        }
        Ok(())
    }

    fn steps(&self, start: i64, target: i64) -> Steps<'_> {
        let [left, right] = self.choice(self.changes.rank(start), target);
        let first = if (start - left).abs() < right - start {
            left
        } else {
            right
        };
        let number = self.instance.values().partition_point(|&rope| rope < first);
        // Where she hangs, how deep, and the number of the rope that she swings to next.
        let holds = iter::successors(
            Some((start, (first - start).abs(), number)),
            move |&(at, depth, rope)| {
                let to = self.position(rope, target);
                (at + depth < target).then(|| (to, (to - at).abs(), self.next[rope] as usize))
            },
        );
        Box::new(holds.map(|(at, depth, _)| [at, depth]))
    }
}
