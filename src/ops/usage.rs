//! What an operation may take, and what it took.

use std::time::{Duration, Instant};

use crate::error::Error;

#[derive(Default)]
pub struct Usage {
    /// Set only if the operation has less memory than its estimate.
    pub limit: Option<Limit>,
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

/// The most memory that an operation may take.
pub struct Limit {
    pub bytes: usize,
    /// What it fails with if its real sizes need more.
    pub refusal: Error,
    /// Is told the peak of each step that fits, before that step.
    pub before_step: Box<dyn Fn(usize) + Send>,
}

impl Usage {
    /// Fails if the next step, which peaks at `bytes`, would pass the limit.
    pub fn check(&self, bytes: impl FnOnce() -> usize) -> Result<(), Error> {
        let Some(limit) = &self.limit else {
            return Ok(());
        };
        let bytes = bytes();
        if bytes > limit.bytes {
            return Err(limit.refusal.clone());
        }
        (limit.before_step)(bytes);
        Ok(())
    }
}

/// Adds the time that `step` takes to `total`.
pub(super) fn timed<T>(total: &mut Duration, step: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let outcome = step();
    *total += began.elapsed();
    outcome
}
