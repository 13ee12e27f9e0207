//! Finding a stored instance's structure: in the cache, or rebuilt once for everybody who asks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::TryStreamExt;

use super::admission::{Admission, InputKind, Requirements, WaitTimer};
use super::advice::MemoryAdvice;
use super::buffer::ReservedBuffer;
use super::usage;
use crate::error::{Code, Error};
use crate::instances::{Download, Instances, Key, Structure, record};
use crate::metrics::Metrics;
use crate::ops::{self, Usage, estimate};
use crate::report::{self, Stage, timed};
use crate::sync::SingleFlight;

pub struct Loader {
    instances: Arc<Instances>,
    pub admission: Arc<Admission>,
    metrics: Arc<Metrics>,
    /// The rebuilds under way. Each shows its timer to the requests that wait for it.
    rebuilds: SingleFlight<Key, Result<Rebuilt, Error>, Arc<WaitTimer>>,
}

#[derive(Clone)]
enum Rebuilt {
    Structure {
        structure: Arc<Structure>,
        /// How long its job ran.
        took: Duration,
    },
    /// Building it takes this much memory, which the server does not have.
    NeverFits(usize),
}

/// The memory that a stored instance takes.
pub struct StoredSize {
    /// As a structure.
    pub bytes: usize,
    /// While it is built.
    pub rebuilding: usize,
}

impl Loader {
    pub fn new(
        instances: Arc<Instances>,
        admission: Arc<Admission>,
        metrics: Arc<Metrics>,
    ) -> Arc<Self> {
        Arc::new(Self {
            instances,
            admission,
            metrics,
            rebuilds: SingleFlight::new(),
        })
    }

    /// Makes sure that an instance exists and is cached, but does not hold on to it.
    pub async fn look_up(
        self: &Arc<Self>,
        key: Key,
        advice: MemoryAdvice,
        timer: &WaitTimer,
    ) -> Result<StoredSize, Error> {
        let structure = match self.cached(key).await {
            Some(structure) => structure,
            None => self.rebuild(key, advice, timer).await?,
        };
        let values = structure.solver.instance().values().len();
        Ok(StoredSize {
            bytes: structure.memory.bytes(),
            rebuilding: estimate::building(key.problem, values),
        })
    }

    /// The cached structure, if there is one and the store has not lost its instance.
    pub async fn cached(&self, key: Key) -> Option<Arc<Structure>> {
        report::record(|report| report.instance = Some(key.id));
        let structure = self.instances.cached(key).await;
        match structure {
            Some(_) => self.metrics.cache_hits.inc(),
            None => self.metrics.cache_misses.inc(),
        };
        structure
    }

    /// Starts to fetch a record.
    pub async fn download(&self, key: Key) -> Result<Download, Error> {
        let download = timed(Stage::Store, self.instances.download(key)).await?;
        let download = download.ok_or_else(|| key.not_found())?;
        if download.size > record::MAX_BYTES {
            return Err(self.corrupt(key));
        }
        Ok(download)
    }

    pub fn corrupt(&self, key: Key) -> Error {
        self.metrics.store_errors.inc();
        key.corrupt()
    }

    /// Builds an instance from its record, and caches it.
    pub async fn rebuild(
        self: &Arc<Self>,
        key: Key,
        advice: MemoryAdvice,
        timer: &WaitTimer,
    ) -> Result<Arc<Structure>, Error> {
        let rebuilt = match self.join_rebuild(key, timer).await {
            // That rebuild may have asked the store before another replica created the instance.
            (Err(error), false) if error.code == Code::NotFound => {
                self.join_rebuild(key, timer).await.0
            }
            (rebuilt, _) => rebuilt,
        };
        match rebuilt? {
            Rebuilt::Structure { structure, .. } => Ok(structure),
            Rebuilt::NeverFits(rebuild) => Err(MemoryAdvice { rebuild, ..advice }.refusal()),
        }
    }

    /// Waits for the rebuild that is under way, or else for a new one. Also says whether it is new.
    async fn join_rebuild(
        self: &Arc<Self>,
        key: Key,
        timer: &WaitTimer,
    ) -> (Result<Rebuilt, Error>, bool) {
        let loader = self.clone();
        let flight = self.rebuilds.run(key, |joinable| async move {
            let rebuilt = loader.build_from_store(key, &joinable.progress).await;
            drop(joinable);
            rebuilt
        });
        let began = Instant::now();
        let waited_before = timer.spent();
        let rebuilt = timer.follow(&flight.progress, flight.outcome).await;

        // What was not spent waiting for memory or building went to the store.
        let waited = timer.spent() - waited_before;
        let working = began.elapsed().saturating_sub(waited);
        let building = match &rebuilt {
            Ok(Rebuilt::Structure { took, .. }) => working.min(*took),
            _ => Duration::ZERO,
        };
        report::record(|report| {
            report.add(Stage::Wait, waited);
            report.add(Stage::Build, building);
            report.add(Stage::Store, working - building);
        });
        (rebuilt, flight.is_new)
    }

    /// Receives a record as a body is received, and only then asks for memory to build it.
    async fn build_from_store(&self, key: Key, timer: &WaitTimer) -> Result<Rebuilt, Error> {
        if let Some(structure) = self.instances.cache.get(key) {
            let took = Duration::ZERO;
            return Ok(Rebuilt::Structure { structure, took });
        }
        let Key { problem, id } = key;
        let fetched = self.instances.now();
        let mut download = self.download(key).await?;
        let size = download.size;
        let bytes = estimate::building(problem, record::values_in(problem, size));
        if bytes > self.admission.memory.shares.work {
            return Ok(Rebuilt::NeverFits(bytes));
        }

        let mut buffer = ReservedBuffer::new(InputKind::Record, Some(size), size);
        while let Some(chunk) = download.chunks.try_next().await? {
            buffer.push(&chunk, &self.admission, timer).await?;
        }

        let requirements = Requirements::to_rebuild(bytes, size);
        let permit = self.admission.permit(requirements, timer).await?;
        let job = move || {
            let began = Instant::now();
            let instance = record::read(problem, id, &buffer.bytes);
            drop(buffer);
            let mut usage = Usage::default();
            let solver = instance.map(|instance| ops::build(instance, &mut usage));
            (solver, usage, began.elapsed())
        };
        let ((solver, usage, took), grant) = self.admission.lanes.run(permit, timer, job).await?;
        usage::record(&self.metrics, problem, &usage);
        let solver = solver.ok_or_else(|| self.corrupt(key))?;
        let structure = self.admission.memory.exchange_for_structure(grant, solver);

        let keeping = self
            .instances
            .keep(key, structure.clone(), download.posted, fetched);
        if keeping.await? {
            Ok(Rebuilt::Structure { structure, took })
        } else {
            Err(key.not_found())
        }
    }
}
