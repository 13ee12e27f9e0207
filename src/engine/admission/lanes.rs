//! Three queues for the processor, so that a long job delays only jobs of its own kind.
//!
//! Queries and builds each have a pool of threads, and the kernel shares the cores between them.
//! Small jobs run on tokio's blocking threads and never enter a pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::task::{spawn_blocking, yield_now};

use super::Grant;
use crate::error::Error;
use crate::sync::lock;

/// Small jobs end so soon that many may be under way for each thread.
const SMALL_JOBS_PER_THREAD: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// Small jobs that cost less than waking a thread. Those that arrive together share one.
    Tiny,
    Small,
    Queries,
    Builds,
}

impl Lane {
    pub fn is_large(self) -> bool {
        matches!(self, Self::Queries | Self::Builds)
    }
}

/// A place in a lane. Tiny jobs take one place between them, when they cross to their thread.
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
    small: Arc<Semaphore>,
    queries: Pool,
    builds: Pool,
    /// Tiny jobs that are waiting for the thread that they will share.
    tiny_jobs: Arc<Mutex<Vec<Job>>>,
}

struct Pool {
    places: Arc<Semaphore>,
    threads: Arc<ThreadPool>,
    has_worked: AtomicBool,
}

impl Pool {
    fn new(name: &'static str, threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let builder = ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(move |number| format!("{name}-{number}"));
        Ok(Self {
            places: Arc::new(Semaphore::new(threads)),
            threads: Arc::new(builder.build()?),
            has_worked: AtomicBool::new(false),
        })
    }

    async fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        self.has_worked.store(true, Relaxed);
        let threads = self.threads.clone();
        // The result goes straight to its task, and does not wait for the blocking thread to wake.
        let (sender, result) = oneshot::channel();
        spawn_blocking(move || threads.install(|| sender.send(job()).is_ok()));
        result.await.ok()
    }
}

impl Lanes {
    pub fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        Ok(Self {
            small: Arc::new(Semaphore::new(SMALL_JOBS_PER_THREAD * threads)),
            queries: Pool::new("query", threads)?,
            builds: Pool::new("build", threads)?,
            tiny_jobs: Arc::default(),
        })
    }

    /// Waits for a place in `lane`, in order of arrival.
    pub async fn place(&self, lane: Lane) -> Place {
        let places = match lane {
            Lane::Tiny => None,
            Lane::Small => Some(&self.small),
            Lane::Queries => Some(&self.queries.places),
            Lane::Builds => Some(&self.builds.places),
        };
        let _permit = match places {
            Some(places) => places.clone().acquire_owned().await.ok(),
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
                mimalloc::collect(true);
            }
            (job(), grant)
        };
        let outcome = match lane {
            Lane::Tiny => self.run_with_others(job).await,
            Lane::Small => spawn_blocking(job).await.ok(),
            Lane::Queries => self.queries.run(job).await,
            Lane::Builds => self.builds.run(job).await,
        };
        outcome.ok_or_else(Error::internal)
    }

    /// Whether a large job has started since the last call.
    pub fn take_has_worked(&self) -> bool {
        self.queries.has_worked.swap(false, Relaxed) | self.builds.has_worked.swap(false, Relaxed)
    }

    /// Runs `chore` once on every thread of both pools, and blocks until all have.
    pub fn broadcast(&self, chore: impl Fn() + Sync) {
        self.queries.threads.broadcast(|_| chore());
        self.builds.threads.broadcast(|_| chore());
    }

    /// The first job to arrive lets every other ready request catch up, and then all of their jobs
    /// cross to one blocking thread.
    async fn run_with_others<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (sender, result) = oneshot::channel();
        let job = Box::new(move || {
            if let Ok(outcome) = catch_unwind(AssertUnwindSafe(job)) {
                sender.send(outcome).ok();
            }
        });
        let is_first = {
            let mut jobs = lock(&self.tiny_jobs);
            jobs.push(job);
            jobs.len() == 1
        };
        if is_first {
            let waiting = self.tiny_jobs.clone();
            let places = self.small.clone();
            tokio::spawn(async move {
                yield_now().await;
                let place = places.acquire_owned().await;
                let jobs = std::mem::take(&mut *lock(&waiting));
                spawn_blocking(move || {
                    let _place = place;
                    jobs.into_iter().for_each(|job| job());
                });
            });
        }
        result.await.ok()
    }
}

/// Runs a short job whose memory is held already. It takes no place in a lane.
pub async fn run_light<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    spawn_blocking(job).await.map_err(|_| Error::internal())
}
