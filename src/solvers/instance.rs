//! An instance in its canonical form.

use super::sort::sort;
use super::sorted::Sorted;
use super::{Field, MAX_COUNT, Problem, Rejection};
use crate::cpu::{Isa, dispatch};

/// A list and a parameter that keep a problem's rules. The list is sorted, distinct and not empty.
#[derive(Debug, Clone)]
pub struct Instance {
    problem: &'static Problem,
    parameter: Option<i64>,
    values: Sorted,
}

impl Instance {
    /// Checks and sorts. `parameter` is present exactly if the problem has one. O(N) time,
    /// and 8 bytes more for each value while a list that is out of order is sorted.
    pub fn new(
        problem: &'static Problem,
        parameter: Option<i64>,
        mut values: Vec<i64>,
    ) -> Result<Self, Rejection> {
        let Field { name, noun, .. } = problem.list;
        if let Some((rule, parameter)) = problem.parameter.zip(parameter) {
            rule.field.check(parameter)?;
        }
        let count = values.len();
        if !(1..=MAX_COUNT).contains(&count) {
            let fault = format!("has {count} values, but it must have 1 to {MAX_COUNT}");
            return Err(Rejection::invalid_list(name, &fault));
        }
        let ceiling = problem.ceiling(parameter);
        problem.list.check_all(0, &values, ceiling)?;

        sort(&mut values);
        if let Some(repeated) = first_repeat(&values) {
            if !problem.merges_repeats {
                // The sort has lost the place of the repeat, so the message gives its value.
                let fault = format!("repeats {repeated}, but {noun} may be listed only once");
                return Err(Rejection::invalid_list(name, &fault));
            }
            values.dedup();
        }
        let ceiling = ceiling.map_or(i64::MAX, |(_name, value)| value);
        Ok(Self {
            problem,
            parameter,
            values: Sorted::below(values, ceiling),
        })
    }

    pub fn problem(&self) -> &'static Problem {
        self.problem
    }

    pub fn parameter(&self) -> Option<i64> {
        self.parameter
    }

    pub fn values(&self) -> &[i64] {
        &self.values
    }

    /// The values and then the parameter, for a problem whose parameter is their ceiling.
    pub(super) fn values_and_ceiling(&self) -> &[i64] {
        &self.values.padded()[..=self.values.len()]
    }

    /// The values, for a search to share.
    pub(super) fn shared_values(&self) -> Sorted {
        self.values.clone()
    }
}

/// The least value that a sorted list has twice.
fn first_repeat(values: &[i64]) -> Option<i64> {
    let pairs = || values.iter().zip(&values[1..]);
    // With no branch in it, this loop compiles to vector code.
    let repeats = dispatch!(Isa::best(), |_cpu| pairs().filter(|(a, b)| a == b).count());
    if repeats == 0 {
        return None;
    }
    pairs().find(|(a, b)| a == b).map(|(&value, _)| value)
}
