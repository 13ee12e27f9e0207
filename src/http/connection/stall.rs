//! How long a client may keep the server waiting, when sending or when reading.
//!
//! A transfer has an allowance of time. Waiting for the client uses it up, and bytes that move earn
//! it back, so one rule catches both a stall and a trickle.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep};

/// The slowest transfer that can go on for ever.
pub const MIN_BYTES_PER_SECOND: u32 = 64 * 1024;

/// Waiting is charged in ticks, and only a poll starts the next one. So the clock stops while the
/// server is busy with something else and does not poll.
const TICK: Duration = Duration::from_millis(250);

pub struct StallTimer {
    /// The allowance that is left, not counting the present tick.
    left: Duration,
    /// The most that can be saved up.
    max: Duration,
    /// The present tick and when it began, while the server is waiting.
    tick: Option<(Pin<Box<Sleep>>, Instant)>,
}

impl StallTimer {
    /// Starts with `timeout`, and can save up the time that `credit_bytes` earn on top of that.
    pub fn new(timeout: Duration, credit_bytes: usize) -> Self {
        Self {
            left: timeout,
            max: timeout + time_earned_by(credit_bytes),
            tick: None,
        }
    }

    /// Call this when the client is not ready. It is ready once the allowance is spent.
    pub fn poll_stalled(&mut self, context: &mut Context<'_>) -> Poll<()> {
        while !self.left.is_zero() {
            let length = self.left.min(TICK);
            let start = || (Box::pin(sleep(length)), Instant::now());
            let (tick, _) = self.tick.get_or_insert_with(start);
            ready!(tick.as_mut().poll(context));
            self.tick = None;
            self.left -= length;
        }
        Poll::Ready(())
    }

    /// Call this when bytes have moved.
    pub fn progress(&mut self, bytes: usize) {
        // A tick that ran out unseen means that the server was away, and the client is not charged.
        if let Some((tick, began)) = self.tick.take()
            && Instant::now() < tick.deadline()
        {
            self.left = self.left.saturating_sub(began.elapsed());
        }
        self.left = self.max.min(self.left + time_earned_by(bytes));
    }
}

fn time_earned_by(bytes: usize) -> Duration {
    Duration::from_secs(bytes as u64) / MIN_BYTES_PER_SECOND
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn time_between_polls_is_not_charged() {
        let timeout = 2 * TICK;
        let mut timer = StallTimer::new(timeout, 0);
        let waited = poll_fn(|context| timer.poll_stalled(context)).now_or_never();
        assert_eq!(waited, None);
        sleep(timeout).await;
        timer.progress(1);
        assert_eq!(timer.left, timeout);

        let began = Instant::now();
        poll_fn(|context| timer.poll_stalled(context)).await;
        assert!(began.elapsed() >= timeout);
    }
}
