//! CheckState a cached instance against the store, so that another replica's delete is noticed.
//!
//! An instance in steady use is checked in the background, and its requests never wait. A request
//! waits only for an instance that has gone unchecked for seconds, and then only briefly, because
//! the cache must go on answering when the store is slow or down.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::time::{Instant, timeout_at};

use super::{Key, Store};
use crate::sync::lock;

/// An instance in use is checked this often, and a failed check is repeated after this long.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// An instance unconfirmed for this long waits for its check: a delete must be seen within 5 seconds.
const TRUST_FOR: Duration = Duration::from_millis(4500);

/// How long after a check starts anyone waits for it. After that the cache answers regardless.
const WAIT_FOR: Duration = Duration::from_millis(500);

/// Nobody waits for a check that starts this soon after one failed, since the store is probably down.
const OUTAGE_LASTS: Duration = Duration::from_secs(2);

/// What is known about one cached instance's record. The state is shared with the running check.
#[derive(Clone)]
pub struct Freshness(Arc<Mutex<CheckState>>);

struct CheckState {
    /// The last moment at which the store is known to have held the record.
    confirmed: Instant,
    /// When a check last failed.
    failed: Option<Instant>,
    running: Option<Check>,
}

#[derive(Clone)]
struct Check {
    done: Shared<BoxFuture<'static, ()>>,
    /// When requests stop waiting for it.
    deadline: Instant,
}

impl Freshness {
    /// For a record that the store is known to have held at `confirmed`.
    pub fn since(confirmed: Instant) -> Self {
        Self(Arc::new(Mutex::new(CheckState {
            confirmed,
            failed: None,
            running: None,
        })))
    }

    /// Notes that the store held the record at `moment`.
    fn confirm(&self, moment: Instant) {
        let mut state = lock(&self.0);
        state.confirmed = state.confirmed.max(moment);
    }

    /// Starts a check if one is due, and waits for it if it is overdue.
    ///
    /// If a check that this call starts finds that the record has gone, it calls `on_gone`. It does so
    /// before any caller's wait ends, so look in the cache again afterwards.
    pub async fn verify(
        &self,
        store: &Arc<Store>,
        key: Key,
        on_gone: impl FnOnce() + Send + 'static,
    ) {
        if let Some(check) = self.overdue_check(store, key, on_gone) {
            timeout_at(check.deadline, check.done).await.ok();
        }
    }

    fn overdue_check(
        &self,
        store: &Arc<Store>,
        key: Key,
        on_gone: impl FnOnce() + Send + 'static,
    ) -> Option<Check> {
        let now = Instant::now();
        let mut state = lock(&self.0);
        let age = now - state.confirmed;
        let since_failure = state.failed.map_or(Duration::MAX, |failed| now - failed);
        if age < CHECK_EVERY || since_failure < CHECK_EVERY {
            return None;
        }
        let check = state.running.get_or_insert_with(|| {
            let task = tokio::spawn(self.clone().check(store.clone(), key, on_gone));
            let is_outage = since_failure < OUTAGE_LASTS;
            Check {
                done: task.map(drop).boxed().shared(),
                deadline: if is_outage { now } else { now + WAIT_FOR },
            }
        });
        (age >= TRUST_FOR && now < check.deadline).then(|| check.clone())
    }

    async fn check(self, store: Arc<Store>, key: Key, on_gone: impl FnOnce()) {
        let began = Instant::now();
        match store.posted(key).await {
            Ok(Some(_)) => self.confirm(began),
            Ok(None) => on_gone(),
            // The store has logged and counted the failure.
            Err(_) => lock(&self.0).failed = Some(Instant::now()),
        }
        lock(&self.0).running = None;
    }
}
