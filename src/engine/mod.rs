//! What a request does, for any front: create, answer, explain, export and parse.
//!
//! Each is a short function that reads from top to bottom. A request only goes forward. It waits
//! for memory and threads between its steps, and its [`Task`](task::Task) does that waiting.

mod admission;
mod answer;
mod batch;
mod create;
pub mod estimate;
mod expand;
mod explain;
mod export;
mod lookup;
mod parameter;
mod parse;
mod pipeline;
mod read;
mod receive;
mod reply;
mod request;
mod task;

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::ThreadPoolBuildError;
use tokio::task::JoinHandle;

use crate::budget::Reservation;
use crate::cpu::Isa;
pub use crate::error::{Code, Error};
use crate::instances::{Cache, Instances, Key, Store, Structure};
use crate::metrics::Metrics;
use crate::solvers::Instance;
use crate::sync::SingleFlight;
use admission::{Allocator, Lanes, Memory};
use estimate::Limits;
pub use export::Description;
pub use reply::Reply;
pub use request::{Accepted, Label, Request, Upload};

/// Freed memory goes back to the system once no large request has ended for this long.
const IDLE_PERIOD: Duration = Duration::from_secs(2);

/// The flags that the engine obeys.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub memory: usize,
    pub max_body: usize,
    pub threads: usize,
}

pub struct Engine {
    pub instances: Arc<Instances>,
    memory: Memory,
    allocator: Allocator,
    lanes: Lanes,
    rebuilds: SingleFlight<Key, Result<lookup::Rebuilt, Error>>,
    max_body: usize,
    metrics: Arc<Metrics>,
}

impl Engine {
    pub fn new(
        settings: Settings,
        store: Option<Store>,
        metrics: Arc<Metrics>,
    ) -> Result<Arc<Self>, ThreadPoolBuildError> {
        let cache = Arc::new(Cache::new(metrics.clone()));
        Ok(Arc::new(Self {
            instances: Instances::new(cache.clone(), store, metrics.clone()),
            memory: Memory::new(Limits::of(settings.memory), cache),
            allocator: Allocator::configure(settings.memory, settings.threads),
            lanes: Lanes::new(settings.threads)?,
            rebuilds: SingleFlight::new(),
            // No body is larger, and sums of a few such sizes cannot overflow.
            max_body: settings.max_body.min(usize::MAX / 16),
            metrics,
        }))
    }

    /// The memory that requests and the cache have reserved.
    pub fn reserved(&self) -> usize {
        self.memory.reserved()
    }

    /// Gives freed memory back to the system whenever the engine falls idle. Runs for ever.
    pub async fn purge_when_idle(self: Arc<Self>) {
        loop {
            let before = self.memory.returned();
            tokio::time::sleep(IDLE_PERIOD).await;
            if self.memory.returned() == before && self.allocator.unpurged(&self.memory) > 0 {
                // Each thread hands in its own pages. One that finds another purging skips the
                // purge itself, so a last one follows.
                let engine = self.clone();
                let purge_everywhere = move || engine.lanes.broadcast(Allocator::purge);
                admission::run_chore(purge_everywhere).await.ok();
                self.purge().await.ok();
            }
        }
    }

    /// Starts giving freed memory back to the system.
    fn purge(self: &Arc<Self>) -> JoinHandle<()> {
        self.allocator.note_purge(&self.memory);
        admission::run_chore(Allocator::purge)
    }

    /// Builds on the calling thread. `memory` covers the build, and the structure keeps its part.
    fn build(&self, instance: Instance, memory: &mut Reservation) -> Arc<Structure> {
        let problem = instance.problem();
        let began = Instant::now();
        let solver = (problem.build)(Isa::best(), instance);
        let seconds = &self.metrics.build_seconds;
        seconds
            .get_or_create(&[("problem", problem.name)])
            .observe(began.elapsed().as_secs_f64());
        let memory = memory.split(estimate::structure(solver.as_ref()));
        Arc::new(Structure { solver, memory })
    }
}
