//! Autotune: the shift from a sample to the nearest good frequency.
//!
//! The nearest frequency changes at the midpoint of each pair of neighbours, rounded up so that a
//! tie takes the positive shift. The rank of a sample among the midpoints is its frequency's index.

use super::search::Search;
use super::{Error, Example, Field, Instance, MAX_VALUE, Part, Problem, Solver, Steps};
use crate::cpu::Isa;

/// The largest frequency or sample. It holds a timestamp in nanoseconds until the year 2096, and
/// the sum or difference of any two still fits an `i64`.
const MAX_FREQUENCY: i64 = 4 * MAX_VALUE;

pub static PROBLEM: Problem = Problem {
    name: "autotune",
    title: "Autotune",
    summary: "What must be added to a sample to reach the nearest good frequency. A tie goes up.",
    list: Field {
        name: "frequencies",
        noun: "a frequency",
        min: -MAX_FREQUENCY,
        max: MAX_FREQUENCY,
    },
    merges_repeats: true,
    parameter: None,
    query: Field {
        name: "queries",
        noun: "a sample",
        min: -MAX_FREQUENCY,
        max: MAX_FREQUENCY,
    },
    contest: &[Part::ListCount, Part::QueryCount, Part::List, Part::Queries],
    step: ["frequency", "shift"],
    example: Example {
        parameter: None,
        list: &[2, 6],
        queries: &[3, 4, 5],
    },
    build: |_, instance| Box::new(Autotune::build(instance)),
    peak_bytes_per_value: 28,
};

/// Snaps samples to the nearest of a set of good frequencies.
///
/// ```
/// let autotune = solverd::solvers::Autotune::new(vec![2, 6])?;
/// assert_eq!(autotune.answer_all(vec![3, 4, 5])?, [-1, 2, 1]);
/// # Ok::<(), solverd::solvers::Error>(())
/// ```
#[derive(Debug)]
pub struct Autotune {
    instance: Instance,
    midpoints: Search,
}

impl Autotune {
    /// Takes frequencies of any sign, in any order. Repeats count once. O(N log N).
    pub fn new(frequencies: Vec<i64>) -> Result<Self, Error> {
        Ok(Self::build(Instance::new(&PROBLEM, None, frequencies)?))
    }

    /// What must be added to `sample` to reach the nearest frequency. A tie goes up. O(log N).
    pub fn answer(&self, sample: i64) -> Result<i64, Error> {
        self.answer_one(sample, None)
    }

    /// [`answer`](Self::answer) for each sample, several times faster than one at a time.
    pub fn answer_all(&self, samples: Vec<i64>) -> Result<Vec<i64>, Error> {
        Ok(self.answer_batch(Isa::best(), samples, None)?)
    }

    fn build(instance: Instance) -> Self {
        let midpoints = instance
            .values()
            .array_windows()
            .map(|[low, high]| (low + high + 1) >> 1);
        Self {
            midpoints: Search::new(&Vec::from_iter(midpoints)),
            instance,
        }
    }
}

impl Solver for Autotune {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn bytes(&self) -> usize {
        size_of_val(self.instance.values()) + self.midpoints.bytes()
    }

    fn answer_block(&self, isa: Isa, samples: &mut [i64], _: &[i64]) -> Result<(), usize> {
        let (frequencies, nearest) = (self.instance.values(), self.midpoints.ranks(isa, samples));
        for (sample, &nearest) in samples.iter_mut().zip(&nearest) {
            *sample = frequencies[nearest as usize] - *sample;
        }
        Ok(())
    }

    fn steps(&self, sample: i64, _: i64) -> Steps<'_> {
        let (frequencies, nearest) = (self.instance.values(), self.midpoints.rank(sample));
        let chosen = frequencies[nearest];
        let beyond = nearest.checked_add_signed((sample - chosen).signum() as isize);
        let other = beyond
            .filter(|&index| index != nearest)
            .and_then(|index| frequencies.get(index).copied());
        Box::new(
            [chosen]
                .into_iter()
                .chain(other)
                .map(move |frequency| [frequency, frequency - sample]),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solvers::testing::{SIZES, SPANS, check, instance, near, spread};

    /// The nearest of `frequencies`, and the higher of two that are as near.
    fn nearest(frequencies: impl Iterator<Item = i64>, sample: i64) -> Option<[i64; 2]> {
        let best = frequencies.min_by_key(|frequency| ((frequency - sample).abs(), -frequency))?;
        Some([best, best - sample])
    }

    #[test]
    fn answers_and_explanations_match_a_scan() {
        let mut rng = fastrand::Rng::with_seed(4);
        for (size, span) in SIZES
            .into_iter()
            .flat_map(|size| SPANS.map(|span| (size, span + 1)))
        {
            let range = if span == MAX_VALUE {
                -MAX_FREQUENCY..=MAX_FREQUENCY
            } else {
                -span / 2..=span - span / 2
            };
            let good = spread(&mut rng, size, range);
            let mut sorted = good.clone();
            sorted.sort_unstable();
            sorted.extend(
                sorted
                    .clone()
                    .array_windows()
                    .map(|[low, high]| low.midpoint(*high)),
            );
            let mut samples = near(
                &mut rng,
                &sorted,
                20 + 2000 / size,
                -MAX_FREQUENCY..=MAX_FREQUENCY,
            );
            samples.extend([-MAX_FREQUENCY, MAX_FREQUENCY]);

            let chosen: Vec<_> = samples
                .iter()
                .map(|&x| nearest(good.iter().copied(), x).unwrap())
                .collect();
            let shifts: Vec<_> = chosen.iter().map(|[_, shift]| *shift).collect();
            let solver = check(instance(&PROBLEM, 0, &good), &samples, None, &shifts);
            for (&sample, chosen) in samples.iter().zip(chosen) {
                let opposite =
                    |frequency: &i64| (frequency - sample).signum() * chosen[1].signum() < 0;
                let other = nearest(good.iter().copied().filter(opposite), sample);
                assert_eq!(
                    Vec::from_iter(solver.steps(sample, 0)),
                    Vec::from_iter([chosen].into_iter().chain(other))
                );
            }
        }
    }
}
