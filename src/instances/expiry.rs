//! Housekeeping: expired instances, and files that a crash left behind.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::{MissedTickBehavior, interval};

use super::{Access, Instances, Key, Listed, StoreError};
use crate::solvers::{PROBLEMS, Problem};

/// How often a folder is swept.
const SWEEP_EVERY: Duration = Duration::from_mins(30);

/// How many expired instances are held in memory at once.
const PAGE: usize = 10_000;

/// How many instances are deleted at once.
const CONCURRENT_DELETES: usize = 16;

impl Instances {
    /// Runs for ever, unless the store is read-only.
    pub async fn keep_house(self: Arc<Self>, expire_after: Option<Duration>) {
        let store = self.store.as_ref();
        if store.is_some_and(|store| store.access() == Access::ReadOnly) {
            return;
        }
        let sweeping = async {
            if let Some(store) = store {
                every(SWEEP_EVERY, || store.sweep()).await;
            }
        };
        let expiring = async {
            if let Some(age) = expire_after {
                every(expiry_period(age), || self.expire_all(age)).await;
            }
        };
        tokio::join!(sweeping, expiring);
    }

    async fn expire_all(&self, age: Duration) {
        for problem in PROBLEMS {
            // The store has logged any failure, and the next round tries again.
            self.expire_problem(problem, age).await.ok();
        }
    }

    async fn expire_problem(
        &self,
        problem: &'static Problem,
        age: Duration,
    ) -> Result<(), StoreError> {
        let is_expired = move |posted| is_older(posted, age);
        let mut after = None;
        loop {
            let page = self.list(problem, after, PAGE, is_expired).await?;
            let is_last_page = page.len() < PAGE;
            after = page.last().map(|listed| listed.id);
            stream::iter(page)
                .map(Ok)
                .try_for_each_concurrent(CONCURRENT_DELETES, |Listed { id, .. }| {
                    self.expire(Key { problem, id }, age)
                })
                .await?;
            if is_last_page {
                return Ok(());
            }
        }
    }

    /// Deletes an instance, unless it has been posted again since it was listed.
    async fn expire(&self, key: Key, age: Duration) -> Result<(), StoreError> {
        let is_expired = move |posted| is_older(posted, age);
        if self.delete_if(key, is_expired).await? {
            self.metrics.expired_instances.inc();
            tracing::info!(problem = key.problem.name, instance = %key.id, "expired");
        }
        Ok(())
    }
}

fn is_older(posted: SystemTime, age: Duration) -> bool {
    posted.elapsed().is_ok_and(|elapsed| elapsed >= age)
}

/// Half of the lateness that is allowed, which is a tenth of the age, or a second.
fn expiry_period(age: Duration) -> Duration {
    (age / 20).clamp(Duration::from_millis(500), Duration::from_hours(24))
}

async fn every<F: Future<Output = ()>>(period: Duration, chore: impl Fn() -> F) {
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        chore().await;
    }
}
