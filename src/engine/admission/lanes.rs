//! Three queues for the processor, so that a long job delays only jobs of its own kind.
//!
//! Each lane has `--threads` threads, and the kernel shares the cores between them. Every thread
//! keeps some pages of its own, outside all budgets, so their number must never grow with the load.
//! For the same reason jobs do not use the blocking pool of the server's runtime, which is left to
//! the store: a call that hangs there cannot hold up a job.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::task::yield_now;

use super::affinity::Cores;
use super::allocator;
use super::memory::Grant;
use super::requirements::Lane;
use crate::error::Error;
use crate::sync::lock;

/// A place in a lane. That of small jobs has room for all that have their memory.
pub struct Place {
    lane: Lane,
    _permit: Option<OwnedSemaphorePermit>,
}

/// The right to run one job.
pub struct Permit {
    pub place: Place,
    pub grant: Grant,
    /// Whether the allocator must give back its free pages first.
    pub purges: bool,
}

type Job = Box<dyn FnOnce() + Send>;

pub struct Lanes {
    small: BlockingPool,
    /// The small jobs that no thread has taken yet.
    small_jobs: Arc<Mutex<Vec<Job>>>,
    queries: LargeLane,
    builds: LargeLane,
    /// Each of these hands one large job to its lane's threads, and sleeps until it ends.
    callers: BlockingPool,
    /// Whether a large job has started lately.
    has_worked: AtomicBool,
}

/// A lane whose threads share the work of each job.
struct LargeLane {
    places: Arc<Semaphore>,
    threads: Arc<ThreadPool>,
    cores: Cores,
}

impl LargeLane {
    fn new(name: &'static str, threads: usize) -> io::Result<Self> {
        let cores = Cores::for_threads(threads);
        let homes = cores.clone();
        let builder = ThreadPoolBuilder::new()
            .num_threads(threads)
            .start_handler(move |number| homes.pin(number))
            .thread_name(move |number| format!("{name}-{number}"));
        Ok(Self {
            places: Arc::new(Semaphore::new(threads)),
            threads: Arc::new(builder.build().map_err(io::Error::other)?),
            cores,
        })
    }
}

impl Lanes {
    pub fn new(threads: usize) -> io::Result<Self> {
        Ok(Self {
            small: BlockingPool::new("small", threads)?,
            small_jobs: Arc::default(),
            queries: LargeLane::new("query", threads)?,
            builds: LargeLane::new("build", threads)?,
            // One for each place, and one for a broadcast.
            callers: BlockingPool::new("caller", 2 * threads + 1)?,
            has_worked: AtomicBool::new(false),
        })
    }

    /// Waits for a place in `lane`, in order of arrival.
    pub async fn place(&self, lane: Lane) -> Place {
        let _permit = match self.large(lane) {
            Some(large) => large.places.clone().acquire_owned().await.ok(),
            None => None,
        };
        Place { lane, _permit }
    }

    /// Runs `job` through `spawn_blocking`, and returns its result with the memory that it had. If
    /// the caller goes away, the job keeps its permit until it ends. It fails only by a panic.
    pub async fn run<T: Send + 'static>(
        &self,
        permit: Permit,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<(T, Grant), Error> {
        let Permit {
            place,
            grant,
            purges,
        } = permit;
        let lane = place.lane;
        let job = move || {
            let _place = place;
            if purges {
                allocator::purge();
            }
            (job(), grant)
        };
        let Some(large) = self.large(lane) else {
            return self.run_small(job).await;
        };
        self.has_worked.store(true, Relaxed);
        let threads = large.threads.clone();
        let cores = large.cores.clone();
        // The result goes straight to its task, and does not wait for the caller's thread to wake.
        let (sender, result) = oneshot::channel();
        let lead = move || cores.unpinned(|| sender.send(job()).is_ok());
        let call = move || threads.install(lead);
        self.callers.handle.spawn_blocking(call);
        result.await.map_err(|_| Error::internal())
    }

    /// Runs a small job whose memory is held already.
    ///
    /// Most cost less than waking a thread. So the first to arrive lets every other request that is
    /// ready catch up, and then one thread takes all of their jobs.
    pub async fn run_small<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (sender, result) = oneshot::channel();
        let job = Box::new(move || {
            if let Ok(outcome) = catch_unwind(AssertUnwindSafe(job)) {
                sender.send(outcome).ok();
            }
        });
        let is_first = {
            let mut jobs = lock(&self.small_jobs);
            jobs.push(job);
            jobs.len() == 1
        };
        if is_first {
            let waiting = self.small_jobs.clone();
            let pool = self.small.handle.clone();
            tokio::spawn(async move {
                yield_now().await;
                pool.spawn_blocking(move || {
                    let jobs = std::mem::take(&mut *lock(&waiting));
                    jobs.into_iter().for_each(|job| job());
                });
            });
        }
        result.await.map_err(|_| Error::internal())
    }

    /// Whether a large job has started since the last call.
    pub fn take_has_worked(&self) -> bool {
        self.has_worked.swap(false, Relaxed)
    }

    /// Runs `chore` once on every thread of the two large lanes.
    pub async fn broadcast(&self, chore: fn()) {
        for lane in [&self.queries, &self.builds] {
            let threads = lane.threads.clone();
            let call = move || threads.broadcast(|_| chore());
            self.callers.handle.spawn_blocking(call).await.ok();
        }
    }

    fn large(&self, lane: Lane) -> Option<&LargeLane> {
        match lane {
            Lane::Small => None,
            Lane::Queries => Some(&self.queries),
            Lane::Builds => Some(&self.builds),
        }
    }
}

/// A limited number of threads for `spawn_blocking`. Tokio has such a pool only inside a runtime.
struct BlockingPool {
    handle: Handle,
    runtime: Option<Runtime>,
}

impl BlockingPool {
    fn new(name: &str, threads: usize) -> io::Result<Self> {
        let runtime = Builder::new_current_thread()
            .max_blocking_threads(threads)
            .thread_name(name)
            .build()?;
        Ok(Self {
            handle: runtime.handle().clone(),
            runtime: Some(runtime),
        })
    }
}

impl Drop for BlockingPool {
    /// A runtime that is simply dropped waits for its threads, which a task may not do.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
