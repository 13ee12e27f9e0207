//! Tiny jobs that arrive together cross to a blocking thread together.
//!
//! Waking a thread costs several times as much as answering ten queries. The first job to arrive
//! lets every other ready request catch up, and then all of them share one `spawn_blocking`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use tokio::sync::oneshot;

use super::locked;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct Convoy(Arc<Mutex<Vec<Job>>>);

impl Convoy {
    /// The job's result, or `None` if it panicked.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (sender, result) = oneshot::channel();
        self.join(Box::new(move || {
            if !sender.is_closed() {
                catch_unwind(AssertUnwindSafe(job))
                    .map(|result| sender.send(result))
                    .ok();
            }
        }));
        result.await.ok()
    }

    fn join(&self, job: Job) {
        let mut jobs = locked(&self.0);
        jobs.push(job);
        if jobs.len() == 1 {
            drop(jobs);
            let waiting = self.0.clone();
            tokio::spawn(async move {
                tokio::task::yield_now().await;
                let jobs = std::mem::take(&mut *locked(&waiting));
                tokio::task::spawn_blocking(|| jobs.into_iter().for_each(|job| job()));
            });
        }
    }
}
