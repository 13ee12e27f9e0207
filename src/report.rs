//! What one request did, for its line in the log.
//!
//! Like a tracing span, a report belongs to the task that serves the request, so any step can add to
//! it. Work that nobody collects a report for, such as a shared rebuild, records nothing.

use std::cell::RefCell;
use std::time::{Duration, Instant};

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

tokio::task_local! {
    static CURRENT: RefCell<Report>;
}

#[derive(Debug, Default)]
pub struct Report {
    /// The hash of the token that the request offered, valid or not.
    pub token: Option<blake3::Hash>,
    /// The stored instance that the request created or used.
    pub instance: Option<Id>,
    /// The size of the batch.
    pub queries: Option<usize>,
    /// The time spent in each [`Stage`].
    stages: [Duration; STAGES],
}

impl Report {
    /// Runs `request`, and returns its result with what it recorded.
    pub async fn collect<T>(request: impl Future<Output = T>) -> (T, Self) {
        let reported = async { (request.await, CURRENT.with(RefCell::take)) };
        CURRENT.scope(RefCell::default(), reported).await
    }

    pub fn add(&mut self, stage: Stage, time: Duration) {
        self.stages[stage as usize] += time;
    }

    fn total(&self) -> Duration {
        self.stages.iter().sum()
    }

    /// The time spent in `stage`, if the request went through it.
    pub fn time_in(&self, stage: Stage) -> Option<Duration> {
        Some(self.stages[stage as usize]).filter(|time| !time.is_zero())
    }
}

/// Changes the current request's report.
pub fn record(change: impl FnOnce(&mut Report)) {
    CURRENT
        .try_with(|report| change(&mut report.borrow_mut()))
        .ok();
}

/// Counts the time that `step` takes towards `stage`, but for what it counts towards stages itself.
pub async fn timed<T>(stage: Stage, step: impl Future<Output = T>) -> T {
    let began = Instant::now();
    let mut counted_before = Duration::ZERO;
    record(|report| counted_before = report.total());
    let outcome = step.await;
    record(|report| {
        let counted = report.total() - counted_before;
        report.add(stage, began.elapsed().saturating_sub(counted));
    });
    outcome
}
