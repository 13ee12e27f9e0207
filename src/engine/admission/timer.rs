//! How long one request may wait for memory and threads, over all of its waits.

use std::pin::pin;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use prometheus_client::metrics::gauge::Gauge;
use tokio::time::timeout;

use crate::error::Error;
use crate::report::{Stage, timed};
use crate::sync::lock;

const MAX_WAIT: Duration = Duration::from_secs(10);

/// A stopwatch that runs while its request waits. Time spent on a client or a store does not count.
#[derive(Default)]
pub struct WaitTimer(Mutex<Stopwatch>);

#[derive(Default)]
struct Stopwatch {
    /// The time of the waits that have ended.
    before: Duration,
    /// When the present wait began.
    since: Option<Instant>,
}

impl WaitTimer {
    pub fn spent(&self) -> Duration {
        let stopwatch = lock(&self.0);
        stopwatch.before
            + stopwatch
                .since
                .map_or(Duration::ZERO, |since| since.elapsed())
    }

    /// Waits for `turn`, counted in the gauge of `waiting` requests, until the time runs out.
    pub async fn wait<T>(
        &self,
        waiting: &Gauge,
        turn: impl Future<Output = T>,
    ) -> Result<T, Error> {
        let mut turn = pin!(turn);
        if let Some(granted) = turn.as_mut().now_or_never() {
            return Ok(granted);
        }
        let left = MAX_WAIT.saturating_sub(self.spent());
        let _wait = Wait::begin(self, waiting);
        let outcome = timed(Stage::Wait, timeout(left, turn)).await;
        outcome.map_err(|_| Error::overloaded())
    }

    /// Waits for `work` that is done on this request's behalf, with the timer `leader`. Whatever
    /// the leader spends meanwhile is spent here too.
    pub async fn follow<T>(
        &self,
        leader: &Self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        /// However little is left, the leader is looked at no more often than this.
        const MIN_INTERVAL: Duration = Duration::from_millis(20);
        let mut work = pin!(work);
        let mut charged = leader.spent();
        while let Some(left) = MAX_WAIT.checked_sub(self.spent()) {
            let outcome = timeout(left.max(MIN_INTERVAL), work.as_mut()).await;
            let spent = leader.spent();
            lock(&self.0).before += spent.saturating_sub(charged);
            charged = spent;
            if let Ok(outcome) = outcome {
                return outcome;
            }
        }
        Err(Error::overloaded())
    }
}

/// Keeps the stopwatch running and the request in the gauge, until it is dropped.
struct Wait<'a> {
    timer: &'a WaitTimer,
    waiting: &'a Gauge,
}

impl<'a> Wait<'a> {
    fn begin(timer: &'a WaitTimer, waiting: &'a Gauge) -> Self {
        lock(&timer.0).since = Some(Instant::now());
        waiting.inc();
        Self { timer, waiting }
    }
}

impl Drop for Wait<'_> {
    fn drop(&mut self) {
        let mut stopwatch = lock(&self.timer.0);
        if let Some(since) = stopwatch.since.take() {
            stopwatch.before += since.elapsed();
        }
        self.waiting.dec();
    }
}
