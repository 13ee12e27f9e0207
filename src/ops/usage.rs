//! What an operation did, and how long it took.

use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Usage {
    /// The time spent turning bytes into integers.
    pub read: Duration,
    /// The time spent sorting an instance and building its structure.
    pub build: Duration,
    /// The time spent answering and writing.
    pub answer: Duration,
    /// Whether it built a structure.
    pub has_built: bool,
    /// The size of the batch.
    pub queries: Option<usize>,
    /// How many queries it answered or explained.
    pub answered: usize,
}

/// Adds the time that `step` takes to `total`.
pub(super) fn timed<T>(total: &mut Duration, step: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let outcome = step();
    *total += began.elapsed();
    outcome
}
