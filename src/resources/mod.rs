//! The memory budget and the two CPU lanes. The one caller of `spawn_blocking`.
//!
//! Small jobs have permits and memory of their own and never enter rayon, so large jobs cannot
//! delay them. Large jobs run on the fixed rayon pool and allocate there, which keeps freed memory
//! on few threads. Nothing waits for memory while it holds a permit or working memory: a job that
//! finds no room gives both back and starts again, knowing how much it needs.

mod budget;
mod convoy;
mod room;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytesize::ByteSize;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout};

use crate::parallel::SERIAL_VALUES;
use budget::Budget;
pub use budget::Reservation;
use convoy::Convoy;
use room::Need;
pub use room::Room;

/// The most input for a small job. At two bytes a value, it is too little to be shared between threads.
pub const SMALL_BYTES: usize = 2 * SERIAL_VALUES;

/// The most input for a job that costs less than the thread that it would wake.
const TINY_BYTES: usize = 4096;

/// The large lane's shares of the memory. The small lane has the last sixteenth.
const BODY_SIXTEENTHS: usize = 4;
const WORK_SIXTEENTHS: usize = 11;

/// How long a request may wait for room for its body, and then for a permit and memory.
const PATIENCE: Duration = Duration::from_secs(5);

/// How many requests may wait in each lane.
const QUEUE: usize = 256;

/// How often a job that found no room looks again. Room appears without notice when a cached
/// structure falls out of use.
const LOOK_AGAIN: Duration = Duration::from_millis(10);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the server has no room for this request now; send it again shortly")]
    Overloaded,
    #[error(
        "this request needs {} for {purpose}, which gets {sixteenths}/16 of the memory; raise --memory to at least {}MiB, or use a smaller instance or batch",
        ByteSize(*.needed as u64), least_mebibytes(*.needed, *.sixteenths)
    )]
    NeverFits {
        purpose: &'static str,
        needed: usize,
        sixteenths: usize,
    },
    #[error("a job panicked")]
    Panicked,
}

/// The least memory of which `sixteenths` hold `bytes`.
fn least_mebibytes(bytes: usize, sixteenths: usize) -> usize {
    bytes.div_ceil(sixteenths * (1 << 20) / 16)
}

/// Something that holds working memory and can give it back: the cache.
pub trait Reclaim: Send + Sync {
    /// Frees at least `bytes` and returns true, or frees nothing. What is in steady use goes only if it is `urgent`.
    fn reclaim(&self, bytes: usize, urgent: bool) -> bool;
}

struct Lane {
    permits: Arc<Semaphore>,
    queue: Semaphore,
    /// For input that is arriving or queued, which therefore cannot crowd out the work on it.
    bodies: Budget,
    /// For parsed values, builds and replies, and in the large lane for the cache.
    work: Budget,
}

impl Lane {
    fn new(permits: usize, bodies: usize, work: usize) -> Self {
        let (permits, queue) = (Arc::new(Semaphore::new(permits)), Semaphore::new(QUEUE));
        Self {
            permits,
            queue,
            bodies: Budget::new(bodies),
            work: Budget::new(work),
        }
    }

    /// Waits for `turn` in the bounded queue.
    async fn wait<T>(&self, turn: impl Future<Output = T>) -> Result<T, Refusal> {
        let _place = self.queue.try_acquire().map_err(|_| Refusal::Overloaded)?;
        timeout(PATIENCE, turn)
            .await
            .map_err(|_| Refusal::Overloaded)
    }
}

pub struct Resources {
    small: Lane,
    large: Lane,
    pool: ThreadPool,
    convoy: Convoy,
    cache: Arc<dyn Reclaim>,
}

impl Resources {
    pub fn new(
        memory: usize,
        threads: usize,
        cache: Arc<dyn Reclaim>,
    ) -> Result<Arc<Self>, ThreadPoolBuildError> {
        Ok(Arc::new(Self {
            small: Lane::new(16 * threads, memory / 32, memory / 32),
            large: Lane::new(
                threads,
                memory / 16 * BODY_SIXTEENTHS,
                memory / 16 * WORK_SIXTEENTHS,
            ),
            pool: ThreadPoolBuilder::new()
                .num_threads(threads)
                .thread_name(|n| format!("solver-{n}"))
                .build()?,
            convoy: Convoy::default(),
            cache,
        }))
    }

    /// The memory that is spoken for.
    pub fn reserved(&self) -> usize {
        let budgets = [
            &self.small.bodies,
            &self.small.work,
            &self.large.bodies,
            &self.large.work,
        ];
        budgets
            .into_iter()
            .map(|budget| budget.capacity() - budget.free())
            .sum()
    }

    /// The largest input that could ever be held.
    pub fn largest_body(&self) -> usize {
        self.large.bodies.capacity()
    }

    /// Raises `held` to cover an input of `bytes`. It waits only while it holds none of that lane's memory.
    pub async fn reserve_body(&self, held: &mut Reservation, bytes: usize) -> Result<(), Refusal> {
        if bytes > self.largest_body() {
            return Err(Refusal::NeverFits {
                purpose: "its input",
                needed: bytes,
                sixteenths: BODY_SIXTEENTHS,
            });
        }
        let lane = self.lane(bytes <= SMALL_BYTES);
        if held.bytes() == 0 || (held.bytes() <= SMALL_BYTES && bytes > SMALL_BYTES) {
            *held = lane.wait(lane.bodies.reserve(bytes)).await?;
        } else if !lane.bodies.try_grow(held, bytes) {
            return Err(Refusal::Overloaded);
        }
        Ok(())
    }

    /// Runs a job on `input_bytes` of input, and runs it again if it stopped for want of room.
    ///
    /// If the caller goes away, a job that has not started never does, and one that has keeps its
    /// permit and its memory until it ends.
    pub async fn run<T, E, J>(self: &Arc<Self>, input_bytes: usize, mut job: J) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Refusal> + Send + 'static,
        J: FnMut(&mut Room) -> Result<T, E> + Send + 'static,
    {
        let mut need = Need {
            small: input_bytes <= SMALL_BYTES,
            bytes: 0,
        };
        loop {
            let (permit, mut room) = self.lane(need.small).wait(self.admit(need)).await?;
            let resources = self.clone();
            let attempt = move || {
                let _permit = permit;
                let outcome = if need.small {
                    job(&mut room)
                } else {
                    resources.pool.install(|| job(&mut room))
                };
                match room.unmet {
                    Some(need) if outcome.is_err() => Err((job, need)),
                    _ => Ok(outcome),
                }
            };
            let attempted = if need.small && input_bytes <= TINY_BYTES {
                self.convoy.run(attempt).await
            } else {
                tokio::task::spawn_blocking(attempt).await.ok()
            };
            match attempted.ok_or(Refusal::Panicked)? {
                Ok(outcome) => return outcome,
                Err(unfinished) => (job, need) = unfinished,
            }
        }
    }

    /// Takes a permit and the memory together, or neither.
    async fn admit(self: &Arc<Self>, need: Need) -> (impl Send + use<>, Room) {
        let began = Instant::now();
        loop {
            let permit = self.lane(need.small).permits.clone().acquire_owned().await;
            let mut held = Reservation::default();
            if self.try_grow(&mut held, need, began.elapsed() > PATIENCE / 2) {
                return (permit, Room::new(self.clone(), need.small, held));
            }
            drop(permit);
            sleep(LOOK_AGAIN).await;
        }
    }

    fn try_grow(&self, held: &mut Reservation, Need { small, bytes }: Need, urgent: bool) -> bool {
        let work = &self.lane(small).work;
        while !work.try_grow(held, bytes) {
            if small
                || !self.cache.reclaim(
                    bytes.saturating_sub(held.bytes() + work.free()).max(1),
                    urgent,
                )
            {
                return false;
            }
        }
        true
    }

    fn lane(&self, small: bool) -> &Lane {
        if small { &self.small } else { &self.large }
    }
}

/// Locks a mutex whose data is never left half changed, so that a panic elsewhere does not spoil it.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
