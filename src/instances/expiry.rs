//! Housekeeping: expired instances, and files that a crash left behind.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::{MissedTickBehavior, interval};

use super::{Error, Id, Instances, Key};
use crate::solvers::{PROBLEMS, Problem};

/// How many expired ids are held at once, and how many of them are deleted at once.
const PAGE: usize = 10_000;
const AT_ONCE: usize = 16;

impl Instances {
    /// Runs for ever.
    pub async fn keep_house(self: Arc<Self>, expire_after: Option<Duration>) {
        let sweeping = every(Duration::from_mins(30), || async {
            if let Some(store) = &self.store {
                store.sweep().await;
            }
        });
        // Half of the lateness that is allowed: a tenth of the age, or a second.
        let expiring = async {
            let Some(age) = expire_after else { return };
            every(
                (age / 20).clamp(Duration::from_millis(500), Duration::from_hours(24)),
                || async {
                    for problem in PROBLEMS {
                        // The store has logged a failure, and the next round tries again.
                        self.expire(problem, age).await.ok();
                    }
                },
            )
            .await;
        };
        tokio::join!(sweeping, expiring);
    }

    async fn expire(&self, problem: &'static Problem, age: Duration) -> Result<(), Error> {
        let is_expired = |posted: SystemTime| posted.elapsed().is_ok_and(|elapsed| elapsed >= age);
        let delete = |id: Id| async move {
            let key = Key {
                problem: problem.name,
                id,
            };
            let _turn = self.turn(key).await?;
            // It may have been posted again since it was listed.
            if self.posted(key).await?.is_some_and(is_expired) {
                self.remove(key).await
            } else {
                Ok(())
            }
        };
        let mut after = None;
        loop {
            let ids = Vec::from_iter(
                self.list(problem, after, PAGE, is_expired)
                    .await?
                    .into_keys(),
            );
            after = ids.get(PAGE - 1).copied();
            stream::iter(ids)
                .map(Ok)
                .try_for_each_concurrent(AT_ONCE, delete)
                .await?;
            if after.is_none() {
                return Ok(());
            }
        }
    }
}

async fn every<F: Future<Output = ()>>(period: Duration, chore: impl Fn() -> F) {
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        chore().await;
    }
}
