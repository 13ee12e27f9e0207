//! Seeded inputs for the property tests, and a check that runs them on each instruction set.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::{Instance, MAX_VALUE, ParameterValue, Problem, Solver};
use crate::cpu::Isa;

/// Sizes on both sides of the node, leaf and level boundaries, and of the switch to rayon.
pub const SIZES: [usize; 33] = [
    1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 272, 273,
    1023, 1024, 1025, 4095, 4097, 8191, 8192, 8193, 32_768, 65_537,
];

/// Widths of the range of values: full of ties, on both sides of the 32-bit limits, and the widest.
pub const SPANS: [i64; 10] = [
    3,
    40,
    100_000,
    (1 << 31) - 3,
    (1 << 31) - 2,
    (1 << 31) - 1,
    1 << 31,
    (1 << 32) - 1,
    1 << 32,
    MAX_VALUE - 1,
];

/// Every one of [`SIZES`] with every one of [`SPANS`].
pub fn sizes_and_spans() -> impl Iterator<Item = (usize, i64)> {
    SIZES
        .into_iter()
        .flat_map(|size| SPANS.map(|span| (size, span)))
}

/// Both ends of the range, then values that are uniform, in tight clusters or skewed, by chance.
pub fn spread(rng: &mut Rng, count: usize, range: RangeInclusive<i64>) -> Vec<i64> {
    let clusters = if rng.bool() { 3 } else { 0 };
    let centres: Vec<i64> = (0..clusters).map(|_| rng.i64(range.clone())).collect();
    let mut values = near(rng, &centres, count, range.clone());
    if rng.u8(..3) == 0 {
        let centre = rng.i64(range.clone());
        for value in &mut values {
            *value = centre + ((*value - centre) >> rng.u32(..48));
        }
    }
    for (value, end) in values.iter_mut().zip([range.start(), range.end()]) {
        *value = *end;
    }
    values
}

/// Values in the range, most of them at or close to one of `centres`.
pub fn near(rng: &mut Rng, centres: &[i64], count: usize, range: RangeInclusive<i64>) -> Vec<i64> {
    let mut draw = || match rng.choice(centres) {
        Some(centre) if rng.u8(..8) > 0 => {
            let distance = rng.i64(-4096..4096) >> rng.u32(..13);
            (centre + distance).clamp(*range.start(), *range.end())
        }
        _ => rng.i64(range.clone()),
    };
    (0..count).map(|_| draw()).collect()
}

/// Builds and answers with each instruction set, compares with `expected`, and returns a solver.
#[track_caller]
pub fn check(
    instance: Instance,
    queries: &[i64],
    given: Option<&ParameterValue>,
    expected: &[i64],
) -> Box<dyn Solver> {
    let [_, solver] = Isa::both().map(|isa| {
        let solver = (instance.problem().build)(isa, instance.clone());
        let answers = solver.answer_batch(isa, queries.to_vec(), given).unwrap();
        assert_eq!(answers.len(), expected.len());
        let wrong = (0..answers.len()).find(|&at| answers[at] != expected[at]);
        assert_eq!(
            wrong.map(|at| (queries[at], answers[at], expected[at])),
            None,
            "{isa:?} on {instance:?}"
        );
        solver
    });
    solver
}

/// A valid instance. `parameter` is ignored if the problem has none.
pub fn instance(problem: &'static Problem, parameter: i64, values: &[i64]) -> Instance {
    let parameter = problem.parameter.map(|_| parameter);
    Instance::new(problem, parameter, values.to_vec()).unwrap()
}
