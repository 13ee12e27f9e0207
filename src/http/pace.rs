//! How long a client may keep the server waiting, when sending or when reading.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep};

/// The slowest transfer that can go on for ever.
pub const MIN_BYTES_PER_SECOND: u32 = 64 * 1024;

/// An allowance of time. Waiting uses it up, and bytes that move earn it back, so one rule catches
/// both a stall and a trickle.
pub struct Pace {
    full: Duration,
    left: Duration,
    waiting: Option<Pin<Box<Sleep>>>,
}

impl Pace {
    pub fn new(allowance: Duration) -> Self {
        Self {
            full: allowance,
            left: allowance,
            waiting: None,
        }
    }

    /// Passes on the poll of a transfer that moved `bytes(..)`, or `None` once the allowance is spent.
    pub fn watch<T>(
        &mut self,
        context: &mut Context<'_>,
        poll: Poll<T>,
        bytes: impl Fn(&T) -> usize,
    ) -> Poll<Option<T>> {
        let Poll::Ready(outcome) = poll else {
            let left = self.left;
            return self
                .waiting
                .get_or_insert_with(|| Box::pin(sleep(left)))
                .as_mut()
                .poll(context)
                .map(|()| None);
        };
        if let Some(waited) = self.waiting.take() {
            self.left = waited.deadline().saturating_duration_since(Instant::now());
        }
        let earned = Duration::from_secs(bytes(&outcome) as u64) / MIN_BYTES_PER_SECOND;
        self.left = self.full.min(self.left + earned);
        Poll::Ready(Some(outcome))
    }
}
