//! What one request did, for its line in the log.

use std::time::Duration;

use crate::instances::Id;

/// A step of a request. A request skips those that it does not need.
#[derive(Debug, Clone, Copy)]
pub enum Stage {
    /// Receiving the body.
    Receive,
    /// Waiting for memory or a thread.
    Wait,
    /// Turning bytes into integers.
    Read,
    /// Building a solver.
    Build,
    /// Answering the queries.
    Answer,
    /// Waiting for the store.
    Store,
}

const STAGES: usize = Stage::Store as usize + 1;

/// A handler puts this in its response's extensions to have it logged.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// The stored instance that the request created or used.
    pub instance: Option<Id>,
    /// The size of the batch.
    pub queries: Option<usize>,
    /// The time spent in each [`Stage`].
    pub stages: [Duration; STAGES],
}

impl Report {
    pub fn add(&mut self, stage: Stage, duration: Duration) {
        self.stages[stage as usize] += duration;
    }

    /// The time spent in `stage`, if the request went through it.
    pub fn time_in(&self, stage: Stage) -> Option<Duration> {
        Some(self.stages[stage as usize]).filter(|time| !time.is_zero())
    }
}
