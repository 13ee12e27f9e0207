//! The threads of one lane, each of which is lent to one job at a time.

use std::io;
use std::sync::{Arc, Mutex};

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Semaphore;

use crate::parallel::Helpers;
use crate::process;
use crate::sync::lock;

pub struct Threads {
    /// Each has a single thread for `spawn_blocking`, so that work can be sent to a chosen one.
    all: Vec<Runtime>,
    /// The last to have worked is lent first, since its memory is still in the processor's cache.
    idle: Mutex<Vec<Handle>>,
    /// One permit for each that is idle.
    permits: Semaphore,
}

/// A thread that does nothing else until this is dropped.
pub struct Thread {
    handle: Handle,
    owner: Arc<Threads>,
}

impl Threads {
    pub fn start(name: &str, count: usize, helpers: &Helpers) -> io::Result<Arc<Self>> {
        let mut threads = Self {
            all: Vec::new(),
            idle: Mutex::default(),
            permits: Semaphore::new(count),
        };
        for _ in 0..count {
            let mut builder = Builder::new_current_thread();
            builder.max_blocking_threads(1).thread_name(name);
            let runtime = process::start_runtime(&mut builder, helpers.clone())?;
            lock(&threads.idle).push(runtime.handle().clone());
            threads.all.push(runtime);
        }
        Ok(Arc::new(threads))
    }

    /// Waits for an idle thread, in order of arrival.
    pub async fn take(self: &Arc<Self>) -> Thread {
        let permit = self.permits.acquire().await;
        permit.expect("the semaphore is never closed").forget();
        Thread {
            handle: lock(&self.idle).pop().expect("each permit has a thread"),
            owner: self.clone(),
        }
    }

    /// Runs `chore` once on each thread that is idle, one after another.
    pub async fn run_on_idle(&self, chore: fn()) {
        let idle = lock(&self.idle).clone();
        for handle in idle {
            handle.spawn_blocking(chore).await.ok();
        }
    }
}

impl Thread {
    /// Starts `work` at once. The thread is lent again when that ends, even by a panic.
    pub fn spawn(self, work: impl FnOnce() + Send + 'static) {
        self.handle.clone().spawn_blocking(move || {
            let _thread = self;
            work();
        });
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        lock(&self.owner.idle).push(self.handle.clone());
        self.owner.permits.add_permits(1);
    }
}

impl Drop for Threads {
    /// A runtime that is simply dropped waits for its thread, which a task may not do.
    fn drop(&mut self) {
        self.all.drain(..).for_each(Runtime::shutdown_background);
    }
}
