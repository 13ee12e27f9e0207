//! When a cached entry must be checked against the store, so that another replica's delete is noticed.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::time::{Instant, timeout_at};

/// An entry in use is checked in the background this often.
const CHECK_AFTER: Duration = Duration::from_secs(1);

/// An entry unchecked for this long waits for its check: a delete must be seen within 5 seconds.
const TRUST_FOR: Duration = Duration::from_millis(4500);

/// How long after a check starts anyone waits for it. After that the cache answers regardless.
const WAIT_FOR: Duration = Duration::from_millis(500);

/// When a check is given up, so that a fresh one finds a store that has come back.
pub const GIVE_UP_AFTER: Duration = Duration::from_secs(2);

pub struct Freshness {
    /// When the last check that has ended, with or without an answer, began.
    checked: Instant,
    running: Option<(Instant, Shared<BoxFuture<'static, ()>>)>,
}

impl Freshness {
    /// For an entry that the store is known to have held at `checked`.
    pub fn since(checked: Instant) -> Self {
        Self {
            checked,
            running: None,
        }
    }

    /// Starts `check` if one is due, and returns what the caller must wait for, if anything.
    /// The check must end by calling [`finish`](Self::finish).
    pub fn poll<C, S>(&mut self, check: S) -> Option<impl Future<Output = ()> + use<C, S>>
    where
        C: Future<Output = ()> + Send + 'static,
        S: FnOnce() -> C,
    {
        let age = self.checked.elapsed();
        if age < CHECK_AFTER {
            return None;
        }
        let start = || {
            (
                Instant::now(),
                tokio::spawn(check()).map(drop).boxed().shared(),
            )
        };
        let (began, done) = self.running.get_or_insert_with(start);
        (age >= TRUST_FOR).then(|| timeout_at(*began + WAIT_FOR, done.clone()).map(drop))
    }

    pub fn finish(&mut self) {
        if let Some((began, _)) = self.running.take() {
            self.checked = self.checked.max(began);
        }
    }
}
