//! What a server needs on top of [`ops`](crate::ops): receiving, memory, threads, and finding stored instances.
//!
//! [`Engine::perform`] is the whole path of a request.

mod admission;
mod create;
mod export;
mod measure;
mod rebuild;
mod receive;
mod reply;

use std::sync::Arc;

use rayon::ThreadPoolBuildError;

use crate::error::Error;
use crate::formats::{Census, Format};
use crate::instances::{Cache, Id, Instances, Key, Store};
use crate::metrics::Metrics;
use crate::ops::{Operation, Output, Request, Sizes, Usage};
use crate::report::{self, Stage};
use admission::{Demand, Grant, Lanes, Limits, Memory, Patience};
use rebuild::Rebuilds;
pub use receive::Upload;
pub use reply::Reply;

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
    lanes: Lanes,
    rebuilds: Rebuilds,
    max_body: usize,
    metrics: Arc<Metrics>,
}

/// What a refusal for lack of memory must know of a request, to name a `--memory` that is enough.
#[derive(Debug, Clone, Copy)]
struct Footprint {
    /// Its body as it is sent.
    sent: usize,
    /// Its working memory, with that for rebuilding its instance once the size of that is known.
    work: usize,
}

impl Engine {
    pub fn new(
        settings: Settings,
        store: Option<Store>,
        metrics: Arc<Metrics>,
    ) -> Result<Arc<Self>, ThreadPoolBuildError> {
        admission::allocator::configure(settings.memory, settings.threads);
        let cache = Arc::new(Cache::new(metrics.clone()));
        Ok(Arc::new(Self {
            instances: Instances::new(cache.clone(), store, metrics.clone()),
            memory: Memory::new(Limits::of(settings.memory), cache),
            lanes: Lanes::new(settings.threads)?,
            rebuilds: Rebuilds::new(),
            // No body is larger, and the estimates for one of this size cannot overflow.
            max_body: settings.max_body.min(usize::MAX / 256),
            metrics,
        }))
    }

    /// The memory that requests and the cache have reserved.
    pub fn reserved(&self) -> usize {
        self.memory.reserved()
    }

    /// Answers, explains or parses. `id` names the stored instance that a batch asks about.
    pub async fn reply(
        self: &Arc<Self>,
        operation: impl Operation<Output = Output> + Send + Sync + 'static,
        request: Request,
        id: Option<Id>,
        upload: Upload,
    ) -> Result<Reply, Error> {
        let problem = request.problem;
        let key = id.map(|id| Key { problem, id });
        let (output, grant) = self.perform(operation, request, key, upload).await?;
        Ok(self.hold_reply(output, grant))
    }

    /// Takes a request from its first byte to its result. That comes with the memory that was
    /// granted for it, which the caller exchanges for what the result goes on holding.
    async fn perform<O>(
        self: &Arc<Self>,
        operation: O,
        request: Request,
        key: Option<Key>,
        upload: Upload,
    ) -> Result<(O::Output, Grant), Error>
    where
        O: Operation<Output: Send> + Send + Sync + 'static,
    {
        let patience = Patience::default();

        // Look up, so that a missing instance is refused before its queries are uploaded.
        let mut footprint = self.footprint_unseen(&operation, &request, &upload);
        let stored = self.look_up(key, footprint, &patience).await?;
        footprint.work += stored.rebuilding;
        let room = self.memory.limits.work.saturating_sub(stored.bytes);

        // Receive.
        let mut received = self.receive(upload, &request, footprint, &patience).await?;
        footprint.sent = received.body.bytes.len();
        if let Some(compression) = request.label.compression {
            let empty = Census::new(request.column.is_some());
            received = self
                .measure(received, compression, empty, room, footprint, &patience)
                .await?;
        }

        // Estimate.
        let length = footprint.sent.max(received.census.length);
        let mut sizes = Sizes::at_most(&request, &received.census);
        let mut need = operation.estimate(&request, &sizes);
        if need.total() > room
            && sizes.reading <= room
            && request.label.format != Some(Format::Binary)
        {
            let demand = Demand::to_measure(sizes.reading, length, &self.memory.limits);
            let (permit, _) = self
                .admit(demand, admission::no_structure, &patience)
                .await?;
            let request = request.clone();
            let job = move || (sizes.recount(&request, &received.body), received);
            let recounted;
            ((recounted, received), _) =
                report::timed(Stage::Read, self.lanes.run(permit, job)).await?;
            sizes = recounted?;
        }
        need = operation.estimate(&request, &sizes);
        footprint.work = need.total() + stored.rebuilding;
        if need.total() > room {
            return Err(footprint.refusal());
        }
        let demand = Demand::of(need, length, &self.memory.limits);

        // Admit.
        let find = || self.find(key, footprint, &patience);
        let (permit, structure) = self.admit(demand, find, &patience).await?;

        // Run.
        let problem = request.problem;
        let job = move || {
            let _input = received.memory;
            let mut usage = Usage::default();
            let solver = structure.as_ref().map(|structure| &*structure.solver);
            let outcome = operation.run(&request, received.body, solver, &mut usage);
            (outcome, usage)
        };
        let ((outcome, usage), grant) = self.lanes.run(permit, job).await?;
        self.record(problem.name, &usage);
        Ok((outcome?, grant))
    }

    /// The footprint of a request whose body has not come: that of the costliest that it may be.
    fn footprint_unseen(
        &self,
        operation: &impl Operation,
        request: &Request,
        upload: &Upload,
    ) -> Footprint {
        let sent = upload.length.unwrap_or(self.max_body).min(self.max_body);
        let expanded = request.label.compression.map_or(sent, |_| self.max_body);
        let need = operation.estimate(request, &Sizes::at_most(request, &Census::worst(expanded)));
        Footprint {
            sent,
            work: need.total(),
        }
    }

    /// Passes on what a job took to the metrics and to the request's line in the log.
    fn record(&self, problem: &'static str, usage: &Usage) {
        let label = [("problem", problem)];
        if usage.has_built {
            let seconds = self.metrics.build_seconds.get_or_create(&label);
            seconds.observe(usage.build.as_secs_f64());
        }
        if usage.queries.is_some() {
            let answered = self.metrics.queries.get_or_create(&label);
            answered.inc_by(usage.answered as u64);
        }
        report::record(|report| {
            report.queries = usage.queries;
            report.add(Stage::Read, usage.read);
            report.add(Stage::Build, usage.build);
            report.add(Stage::Answer, usage.answer);
        });
    }
}

impl Footprint {
    /// The refusal of a request that could never fit.
    fn refusal(self) -> Error {
        let advice = Limits::enough_mebibytes(self.sent, self.work);
        Error::too_large(format!(
            "this request needs more memory than the server has for one; raise --memory to \
             {advice}MiB, which is enough for it, or use a smaller instance or batch"
        ))
    }
}
