//! Three queues for the processor, so that a long job delays only jobs of its own kind.
//!
//! Each lane has `--threads` threads, and the two lanes of large jobs have as many helpers between
//! them, which [`parallel`] lends to one job at a time. The kernel shares the cores between them all.
//!
//! Every thread keeps some pages of its own, outside all budgets, so all start with the server and
//! their number never changes. Jobs do not use the blocking pool of the server's runtime, which is
//! left to the store: a call that hangs there cannot hold up a job.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::{io, mem};

use prometheus_client::metrics::gauge::Gauge;
use rayon::ThreadPoolBuilder;
use tokio::sync::oneshot;
use tokio::task::yield_now;

use super::memory::Grant;
use super::requirements::Lane;
use super::threads::{Thread, Threads};
use super::timer::WaitTimer;
use crate::error::Error;
use crate::parallel::{self, Helpers, Pool};
use crate::sync::lock;
use crate::{allocator, process};

/// The right to run one job.
pub struct Permit {
    /// A large job's own thread. Small jobs share theirs.
    pub thread: Option<Thread>,
    pub grant: Grant,
    /// Whether the allocator must give back its free pages first.
    pub purges: bool,
}

type Job = Box<dyn FnOnce() + Send>;

pub struct Lanes {
    small: Arc<Threads>,
    queries: Arc<Threads>,
    builds: Arc<Threads>,
    pool: Arc<Pool>,
    /// The small jobs that no thread has taken yet.
    small_jobs: Arc<Mutex<Vec<Job>>>,
    /// Counts the requests that are waiting.
    pub waiting: Gauge,
    /// Whether a large job has started lately.
    has_worked: AtomicBool,
}

impl Lanes {
    pub fn new(threads: usize, waiting: Gauge) -> io::Result<Self> {
        let builder = ThreadPoolBuilder::new().num_threads(threads);
        let builder = builder.thread_name(|_| "helper".to_owned());
        let pool = Pool::new(builder.build().map_err(process::no_thread)?);
        let helpers = Helpers::Pool(pool.clone());
        Ok(Self {
            small: Threads::start("small", threads, &Helpers::Nobody)?,
            queries: Threads::start("query", threads, &helpers)?,
            builds: Threads::start("build", threads, &helpers)?,
            pool,
            small_jobs: Arc::default(),
            waiting,
            has_worked: AtomicBool::new(false),
        })
    }

    /// Waits for a thread, if the jobs of `lane` have one each.
    pub async fn thread(&self, lane: Lane) -> Option<Thread> {
        match lane {
            Lane::Small => None,
            Lane::Queries => Some(self.queries.take().await),
            Lane::Builds => Some(self.builds.take().await),
        }
    }

    /// Runs `job` through `spawn_blocking`, and returns its result with the memory that it had. If
    /// the caller goes away, a job that has started keeps its permit until it ends.
    pub async fn run<T: Send + 'static>(
        &self,
        permit: Permit,
        timer: &WaitTimer,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<(T, Grant), Error> {
        let job = move || {
            if permit.purges {
                allocator::purge();
            }
            (job(), permit.grant)
        };
        let Some(thread) = permit.thread else {
            return self.run_small(timer, job).await;
        };
        self.has_worked.store(true, Relaxed);
        // The result goes straight to its task, and does not wait for the job's own thread to wake.
        let (sender, result) = oneshot::channel();
        thread.spawn(move || parallel::with_helpers(|_| drop(sender.send(job()))));
        result.await.map_err(|_| Error::internal())
    }

    /// Runs a small job whose memory is held already.
    ///
    /// Most cost less than waking a thread. So the first to arrive lets every other request that is
    /// ready catch up, and then one thread takes all of their jobs.
    pub async fn run_small<T: Send + 'static>(
        &self,
        timer: &WaitTimer,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (starter, start) = oneshot::channel();
        let (sender, result) = oneshot::channel();
        let job = Box::new(move || {
            let is_wanted = starter.send(()).is_ok();
            if is_wanted && let Ok(outcome) = catch_unwind(AssertUnwindSafe(job)) {
                sender.send(outcome).ok();
            }
        });
        let is_first = {
            let mut jobs = lock(&self.small_jobs);
            jobs.push(job);
            jobs.len() == 1
        };
        if is_first {
            let queue = self.small_jobs.clone();
            let threads = self.small.clone();
            tokio::spawn(async move {
                yield_now().await;
                threads.take().await.spawn(move || {
                    let jobs = mem::take(&mut *lock(&queue));
                    jobs.into_iter().for_each(|job| job());
                });
            });
        }
        timer.wait(&self.waiting, start).await?.ok();
        result.await.map_err(|_| Error::internal())
    }

    /// Whether a large job has started since the last call.
    pub fn take_has_worked(&self) -> bool {
        self.has_worked.swap(false, Relaxed)
    }

    /// Has each idle thread hand in its free pages, and gives all free pages back to the system.
    pub async fn purge(&self) {
        self.pool.threads.spawn_broadcast(|_| allocator::purge());
        // One that finds another purging only hands in its own pages, so these go one at a time.
        for threads in [&self.queries, &self.builds, &self.small] {
            threads.run_on_idle(allocator::purge).await;
        }
    }
}
