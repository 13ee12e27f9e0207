//! The three solvers: synchronous, exact, and free of I/O.
//!
//! Each is built once from 1 to 10,000,000 values, and then answers any query in O(log N). Every
//! input must lie within ±10^18, or ±4·10^18 for Autotune. Large builds and batches use the
//! current rayon pool.

mod autotune;
mod buckets;
mod circus;
mod deal;
pub(crate) mod instance;
mod nearest;
pub(crate) mod problem;
mod rejection;
mod scale;
pub(crate) mod search;
mod solver;
mod sort;
pub(crate) mod sorted;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
pub(crate) mod wrong_queue;

pub use autotune::{Autotune, AutotuneStep};
pub use circus::{Circus, CircusStep};
pub use wrong_queue::{WrongQueue, WrongQueueStep};
pub(crate) use {
    instance::Instance,
    nearest::Nearest,
    problem::{
        Example, Field, MAX_COUNT, MAX_VALUE, Parameter, ParameterValue, Part, Problem, Role,
    },
    rejection::{Rejection, counted},
    solver::{BATCH_BYTES_PER_QUERY, BLOCK, Solver, Step, Steps},
};

/// Every problem that the service offers.
#[doc(hidden)]
pub static PROBLEMS: [&Problem; 3] = [&circus::PROBLEM, &wrong_queue::PROBLEM, &autotune::PROBLEM];

/// Why an instance or a batch was refused. The message names the value and the rule.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input is outside the problem's rules.
    #[error("{0}")]
    Invalid(String),
    /// An answer does not fit an `i64`.
    #[error("{0}")]
    Overflow(String),
}
