//! Three queues for the processor, so that a long job delays only jobs of its own kind.
//!
//! Queries and builds each have a pool of threads, and the kernel shares the cores between them.
//! Small jobs run on tokio's blocking threads and never enter a pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::task::{spawn_blocking, yield_now};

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

/// The right to run jobs in a lane, one at a time. A running job holds a clone.
#[derive(Clone)]
pub struct Permit {
    lane: Lane,
    _place: Arc<Option<OwnedSemaphorePermit>>,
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
}

impl Pool {
    fn new(name: &'static str, threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let builder = ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(move |number| format!("{name}-{number}"));
        Ok(Self {
            places: Arc::new(Semaphore::new(threads)),
            threads: Arc::new(builder.build()?),
        })
    }

    async fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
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
    pub async fn permit(&self, lane: Lane) -> Permit {
        let places = match lane {
            // Tiny jobs take one place between them, when they cross to their thread.
            Lane::Tiny => {
                return Permit {
                    lane,
                    _place: Arc::new(None),
                };
            }
            Lane::Small => &self.small,
            Lane::Queries => &self.queries.places,
            Lane::Builds => &self.builds.places,
        };
        let place = places.clone().acquire_owned().await.ok();
        Permit {
            lane,
            _place: Arc::new(place),
        }
    }

    /// The job's result, or `None` if it panicked. If the caller goes away, the job keeps its
    /// permit and whatever it owns until it ends.
    pub async fn run<T: Send + 'static>(
        &self,
        permit: Permit,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let lane = permit.lane;
        let job = move || {
            let _permit = permit;
            job()
        };
        match lane {
            Lane::Tiny => self.run_with_others(job).await,
            Lane::Small => spawn_blocking(job).await.ok(),
            Lane::Queries => self.queries.run(job).await,
            Lane::Builds => self.builds.run(job).await,
        }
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
