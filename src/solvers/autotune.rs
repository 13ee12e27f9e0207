//! Autotune: the shift from a sample to the nearest good frequency.
//!
//! A search among the frequencies gives both neighbours of a sample, and the nearer one wins.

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
    answers_with_shifts: true,
    contest: &[Part::ListCount, Part::QueryCount, Part::List, Part::Queries],
    step: ["frequency", "shift"],
    describe_run: None,
    reason,
    max_steps: 2,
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
    /// Over the instance's values.
    frequencies: Search,
}

/// A frequency next to a sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AutotuneStep {
    /// One of the good frequencies.
    pub frequency: i64,
    /// What must be added to the sample to reach it.
    pub shift: i64,
}

impl Autotune {
    /// Takes frequencies within ±4·10^18, in any order. Repeats count once. O(N).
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

    /// The nearest frequency, whose shift is the [`answer`](Self::answer). Then the nearest on
    /// the other side of `sample`, unless the sample is exact or there is none. O(log N).
    ///
    /// ```
    /// let autotune = solverd::solvers::Autotune::new(vec![2, 6])?;
    /// let steps: Vec<_> = autotune.explain(3)?.map(|step| (step.frequency, step.shift)).collect();
    /// assert_eq!(steps, [(2, -1), (6, 3)]);
    /// # Ok::<(), solverd::solvers::Error>(())
    /// ```
    pub fn explain(&self, sample: i64) -> Result<impl Iterator<Item = AutotuneStep>, Error> {
        self.answer(sample)?;
        Ok(self.neighbours(sample))
    }

    fn build(instance: Instance) -> Self {
        Self {
            frequencies: Search::new(instance.shared_values()),
            instance,
        }
    }

    /// The frequencies on each side of a valid `sample`, the chosen one first.
    fn neighbours(&self, sample: i64) -> impl Iterator<Item = AutotuneStep> + use<> {
        let (lower, higher) = self
            .instance
            .values()
            .split_at(self.frequencies.rank(sample));
        let below = lower.last().copied();
        let above = higher.first().copied().filter(|_| below != Some(sample));
        let order = match below.zip(above) {
            Some((low, high)) if high - sample <= sample - low => [above, below],
            _ => [below, above],
        };
        order
            .into_iter()
            .flatten()
            .map(move |frequency| AutotuneStep {
                frequency,
                shift: frequency - sample,
            })
    }
}

fn reason(_: i64, _: i64, steps: &[[i64; 2]]) -> String {
    let [chosen, shift] = steps[0];
    match steps.get(1) {
        None if shift == 0 => format!("the sample is the frequency {chosen} already"),
        None => format!("{chosen} is the nearest, and there is none on the other side"),
        Some(&[other, other_shift]) if other_shift == -shift => {
            format!("{other} and {chosen} are equally near, and a tie goes up")
        }
        Some([other, _]) => format!("{chosen} is nearer than {other}"),
    }
}

impl Solver for Autotune {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn bytes(&self) -> usize {
        size_of_val(self.instance.values()) + self.frequencies.bytes_beside_keys()
    }

    fn sorts_above_bytes(&self) -> usize {
        16 << 20
    }

    fn answer_block(&self, isa: Isa, samples: &mut [i64], _: &[i64]) -> Result<(), usize> {
        self.frequencies.shifts_to_nearest(isa, samples);
        Ok(())
    }

    fn steps(&self, sample: i64, _: i64) -> Steps<'_> {
        Box::new(
            self.neighbours(sample)
                .map(|step| [step.frequency, step.shift]),
        )
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::solvers::testing::{SIZES, check, instance, near, sizes_and_spans, spread};

    /// The nearest of `frequencies`, and the higher of two that are as near.
    fn nearest(frequencies: impl Iterator<Item = i64>, sample: i64) -> Option<[i64; 2]> {
        let best = frequencies.min_by_key(|frequency| ((frequency - sample).abs(), -frequency))?;
        Some([best, best - sample])
    }

    /// Checks samples near the frequencies, near their midpoints, and at both ends of the range.
    fn check_against_a_scan(rng: &mut Rng, mut good: Vec<i64>) {
        good.sort_unstable();
        let midpoints = good.array_windows().map(|[low, high]| low.midpoint(*high));
        let centres: Vec<i64> = midpoints.chain(good.iter().copied()).collect();
        let count = 20 + 2000 / good.len();
        let mut samples = near(rng, &centres, count, -MAX_FREQUENCY..=MAX_FREQUENCY);
        samples.extend([-MAX_FREQUENCY, MAX_FREQUENCY]);

        let scan = |&sample: &i64| nearest(good.iter().copied(), sample).unwrap();
        let chosen: Vec<_> = samples.iter().map(scan).collect();
        let shifts: Vec<_> = chosen.iter().map(|[_, shift]| *shift).collect();
        let solver = check(instance(&PROBLEM, 0, &good), &samples, None, &shifts);
        for (&sample, chosen) in samples.iter().zip(chosen) {
            let opposite = |frequency: &i64| (frequency - sample).signum() * chosen[1].signum() < 0;
            let other = nearest(good.iter().copied().filter(opposite), sample);
            let expected: Vec<_> = [chosen].into_iter().chain(other).collect();
            assert_eq!(Vec::from_iter(solver.steps(sample, 0)), expected);
        }
    }

    #[test]
    fn answers_and_explanations_match_a_scan() {
        let mut rng = Rng::with_seed(4);
        for (size, span) in sizes_and_spans() {
            let low = rng.i64(-span..=0);
            let good = spread(&mut rng, size, low..=low + span);
            check_against_a_scan(&mut rng, good);
        }
    }

    #[test]
    fn the_ends_of_the_range_match_a_scan() {
        let mut rng = Rng::with_seed(14);
        let max = MAX_FREQUENCY;
        let narrow = i64::from(i32::MAX) - 2;
        for size in SIZES {
            for range in [
                -max..=max,
                -max..=-max + narrow,
                max - narrow..=max,
                max..=max,
            ] {
                let good = spread(&mut rng, size, range);
                check_against_a_scan(&mut rng, good);
            }
        }
    }

    #[test]
    fn a_refusal_states_the_limit() {
        let autotune = Autotune::new(vec![0]).unwrap();
        let refusal = autotune.explain(MAX_FREQUENCY + 1).err().unwrap();
        assert_eq!(
            refusal.to_string(),
            "queries[0] is 4000000000000000001, but a sample must be at most 4·10^18"
        );
    }
}
