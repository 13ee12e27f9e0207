//! What a server needs on top of [`ops`](crate::ops): receiving, memory, threads, and finding stored instances.
//!
//! [`Engine::perform`] is the whole path of a request.

mod admission;
mod advice;
mod buffer;
mod create;
mod export;
mod loader;
mod receive;
mod reply;
mod usage;

use std::io;
use std::sync::Arc;

use futures_util::TryFutureExt;

use crate::error::Error;
use crate::formats::write::Writer;
use crate::formats::{Census, Format, Shape};
use crate::instances::{Cache, Id, Instances, Key, Store, Structure};
use crate::metrics::Metrics;
use crate::ops::{Description, Operation, Output, Request, Sizes, Usage, estimate};
use crate::report::{self, Stage, timed};
use admission::{Admission, Grant, Requirements, WaitTimer};
use advice::MemoryAdvice;
use create::{CreateAndBuild, Created, NewStructure};
use export::Export;
use loader::Loader;
use receive::BodyReceiver;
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
    admission: Arc<Admission>,
    loader: Arc<Loader>,
    max_body: usize,
    metrics: Arc<Metrics>,
}

impl Engine {
    /// The store is opened last. It can do without most of its threads, so under a limit on
    /// processes it must not take one that a lane needs.
    pub async fn start(
        settings: Settings,
        opening: impl Future<Output = io::Result<Option<Store>>>,
        metrics: Arc<Metrics>,
    ) -> io::Result<Arc<Self>> {
        let cache = Arc::new(Cache::new(metrics.clone()));
        let waiting = metrics.requests_waiting.clone();
        let admission = Arc::new(Admission::new(
            settings.memory,
            settings.threads,
            cache.clone(),
            waiting,
        )?);
        let instances = Instances::new(cache, opening.await?, metrics.clone());
        metrics.cache_limit.set(admission.memory.shares.work as i64);
        Ok(Arc::new(Self {
            loader: Loader::new(instances.clone(), admission.clone(), metrics.clone()),
            instances,
            admission,
            // No body is larger, and the estimates for one of this size cannot overflow.
            max_body: settings.max_body.min(usize::MAX / 256),
            metrics,
        }))
    }

    /// The memory that requests and the cache have reserved.
    pub fn reserved(&self) -> usize {
        self.admission.memory.reserved()
    }

    /// Gives freed memory back to the system whenever no large requests come. Runs for ever.
    pub async fn purge_when_idle(self: Arc<Self>) {
        self.admission.purge_when_idle().await;
    }

    /// Answers, explains or parses. `id` names the stored instance that a batch asks about.
    pub async fn reply(
        &self,
        operation: impl Operation<Output = Output> + Send + Sync + 'static,
        request: Request,
        id: Option<Id>,
        upload: Upload,
    ) -> Result<Reply, Error> {
        let problem = request.problem;
        let key = id.map(|id| Key { problem, id });
        let (output, grant) = self.perform(operation, request, key, upload).await?;
        Ok(Reply::holding(output, grant))
    }

    /// Builds and stores an instance. Clients that post the same one together share one write.
    pub async fn create(&self, request: Request, upload: Upload) -> Result<Created, Error> {
        // While the store is down, a build would evict what cannot be rebuilt.
        timed(Stage::Store, self.instances.check_store()).await?;

        let operation = CreateAndBuild(self.instances.clone());
        let ((description, structure, skipped), grant) =
            self.perform(operation, request, None, upload).await?;
        let Description { problem, id, .. } = description;
        report::record(|report| report.instance = Some(id));

        let memory = &self.admission.memory;
        let save = |structure: Arc<Structure>| {
            let unsaved = memory.note_unsaved(structure.memory.bytes());
            self.instances.save(Key { problem, id }, structure, unsaved)
        };
        let saving = match structure {
            NewStructure::Built(solver) => save(memory.exchange_for_structure(grant, solver)),
            NewStructure::Cached(structure) => {
                drop(grant);
                save(structure)
            }
            NewStructure::Saving(saving) => {
                drop(grant);
                saving
            }
        };
        Ok(Created {
            description,
            is_new: timed(Stage::Store, saving).await?,
            skipped,
        })
    }

    pub async fn describe(&self, key: Key) -> Result<Description, Error> {
        match self.loader.cached(key).await {
            Some(structure) => Ok(Description::of(key.id, structure.solver.instance())),
            None => export::describe(&self.loader, key).await,
        }
    }

    /// The sorted values. In JSON they make an instance that can be posted again.
    pub async fn export(&self, key: Key, format: Format, quoted: bool) -> Result<Reply, Error> {
        let writer = Writer::new(format, quoted);
        let Some(size) = self.size_if_exported_from_cache(key, format) else {
            // This counts the look-up and names the instance in the log, as a reply's would.
            self.loader.cached(key).await;
            return export::from_store(&self.loader, key, writer).await;
        };
        // An empty binary body is a batch of no queries.
        let mut request = Request::new(key.problem, Shape::Batch);
        request.label.format = Some(Format::Binary);
        let upload = Upload::from(Vec::new());
        self.reply(Export { size, writer }, request, Some(key.id), upload)
            .await
    }

    /// Takes a request from its first byte to its result. That comes with the memory that was
    /// granted for it, which the caller exchanges for what the result goes on holding.
    async fn perform<O>(
        &self,
        operation: O,
        request: Request,
        key: Option<Key>,
        upload: Upload,
    ) -> Result<(O::Output, Grant), Error>
    where
        O: Operation<Output: Send> + Send + Sync + 'static,
    {
        let admission = &*self.admission;
        let shares = &admission.memory.shares;
        let timer = &WaitTimer::default();

        // Look up, so that a missing instance is refused before its queries are uploaded.
        let mut advice = self.advice_before_body(&operation, &request, &upload);
        let mut room = shares.work;
        if let Some(key) = key {
            let stored = self.loader.look_up(key, advice, timer).await?;
            advice.rebuild = stored.rebuilding;
            room = room.saturating_sub(stored.bytes);
        }

        // Receive.
        let receiver = BodyReceiver {
            admission,
            request: &request,
            timer,
            max_body: self.max_body,
            room,
            advice,
        };
        let (mut received, census) = receiver.receive(upload).await?;

        // Estimate. The census may count far too much, so it alone refuses nothing.
        let mut sizes = Sizes::at_most(&request, &census);
        if operation.estimate(&request, &sizes).total() > room {
            (received, sizes) = receiver.recount(received, sizes).await?;
        }
        let estimate = operation.estimate(&request, &sizes);
        advice.body = received.body.bytes.len();
        advice.job = estimate.total();
        if estimate.total() > room {
            return Err(advice.refusal());
        }

        // Admit.
        let requirements = Requirements::of(estimate, received.body.longest_length(), shares);
        let reload = |key| self.loader.rebuild(key, advice, timer).map_ok(drop);
        let (permit, structure) = admission.admit(requirements, key, reload, timer).await?;

        // Run.
        let problem = request.problem;
        let job = move || {
            let _input = received.memory;
            let mut usage = Usage::default();
            let solver = structure.as_ref().map(|structure| &*structure.solver);
            let outcome = operation.run(&request, received.body, solver, &mut usage);
            (outcome, usage)
        };
        let ((outcome, usage), grant) = admission.lanes.run(permit, timer, job).await?;
        usage::record(&self.metrics, problem, &usage);
        Ok((outcome?, grant))
    }

    /// What is enough for the costliest body that may come.
    fn advice_before_body(
        &self,
        operation: &impl Operation,
        request: &Request,
        upload: &Upload,
    ) -> MemoryAdvice {
        let sent = upload.length.unwrap_or(self.max_body).min(self.max_body);
        let expanded = request.label.compression.map_or(sent, |_| self.max_body);
        let sizes = Sizes::at_most(request, &Census::worst(expanded));
        MemoryAdvice {
            body: sent,
            job: operation.estimate(request, &sizes).total(),
            rebuild: 0,
        }
    }

    /// The number of values, if the instance is cached and the store need not be read for them.
    fn size_if_exported_from_cache(&self, key: Key, format: Format) -> Option<usize> {
        let structure = self.instances.cache.get(key)?;
        let size = structure.solver.instance().values().len();
        let bytes = structure.memory.bytes() + estimate::writing(size, format);
        let fits = bytes <= self.admission.memory.shares.work;
        (fits || !self.instances.has_store()).then_some(size)
    }
}
