//! Limits how many calls to a folder are under way, and how long anybody waits for one.
//!
//! A file operation cannot be called off. One that hangs keeps its thread and its permit here, and
//! only its caller gives up. So a folder that hangs costs a fixed number of threads. The calls about
//! one path take turns, so a file that hangs costs only one, however often it is asked for.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{OwnedMutexGuard, Semaphore};
use tokio::time::{Instant, timeout_at};

use crate::sync::{KeyLocks, lock};

/// How many calls one queue lets run at a time.
pub const MAX_CALLS: usize = 8;

/// How long a folder may stay silent. With it, a request is refused within 10 seconds.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(8);

pub struct CallQueue {
    permits: Arc<Semaphore>,
    turns: KeyLocks<PathBuf>,
    /// When a call last ended.
    last_ended: Arc<Mutex<Instant>>,
}

impl CallQueue {
    pub fn new() -> Self {
        Self {
            permits: Arc::new(Semaphore::new(MAX_CALLS)),
            turns: KeyLocks::new(),
            last_ended: Arc::new(Mutex::new(Instant::now())),
        }
    }

    /// Runs `call` to its end, but waits for it only for `limit`.
    pub async fn run<T: Send + 'static>(
        &self,
        limit: Duration,
        call: impl Future<Output = io::Result<T>> + Send + 'static,
    ) -> io::Result<T> {
        let permit = self
            .while_moving(self.permits.clone().acquire_owned())
            .await?;
        let last_ended = self.last_ended.clone();
        let task = tokio::spawn(async move {
            let _permit = permit;
            let outcome = call.await;
            *lock(&last_ended) = Instant::now();
            outcome
        });
        until(Instant::now() + limit, task).await??
    }

    /// The same for a short call that blocks its thread.
    pub async fn blocking<T: Send + 'static>(
        &self,
        call: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        self.run(SILENCE_LIMIT, async {
            tokio::task::spawn_blocking(call).await?
        })
        .await
    }

    /// The same for a call about `path`, which waits for its turn first.
    pub async fn blocking_at<T: Send + 'static>(
        &self,
        path: PathBuf,
        call: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let turn = self.turn_at(path.clone()).await?;
        self.blocking(move || {
            let _turn = turn;
            call(&path)
        })
        .await
    }

    /// Waits until this queue has no other call about `path`. The turn must go with the call, so
    /// that it lasts even after the call has been given up.
    pub async fn turn_at(&self, path: PathBuf) -> io::Result<OwnedMutexGuard<()>> {
        until(Instant::now() + SILENCE_LIMIT, self.turns.lock(path)).await
    }

    /// Waits for `turn` for as long as other calls keep ending. A long queue is no outage.
    pub async fn while_moving<T>(&self, turn: impl Future<Output = T>) -> io::Result<T> {
        let mut turn = pin!(turn);
        let mut since = Instant::now();
        loop {
            let outcome = until(since + SILENCE_LIMIT, turn.as_mut()).await;
            let last_ended = *lock(&self.last_ended);
            if outcome.is_ok() || last_ended <= since {
                return outcome;
            }
            since = last_ended;
        }
    }
}

/// Waits for something that depends on the folder, and fails at `deadline`.
async fn until<T>(deadline: Instant, step: impl Future<Output = T>) -> io::Result<T> {
    let timed_out = |_| io::Error::new(ErrorKind::TimedOut, "the folder did not answer in time");
    timeout_at(deadline, step).await.map_err(timed_out)
}
