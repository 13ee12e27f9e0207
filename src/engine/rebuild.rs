//! Finding a stored instance's structure: in the cache, or rebuilt once for everybody who asks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::TryStreamExt;

use super::admission::{Demand, Inflow, Patience, no_structure};
use super::receive::Inbox;
use super::{Engine, Footprint};
use crate::error::{Code, Error};
use crate::instances::{Download, Key, Structure, record};
use crate::ops::{self, Usage, estimate};
use crate::report::{self, Stage, timed};
use crate::sync::SingleFlight;

/// The rebuilds under way. Each shows its patience to the requests that wait for it.
pub type Rebuilds = SingleFlight<Key, Result<Rebuilt, Error>, Arc<Patience>>;

#[derive(Clone)]
pub enum Rebuilt {
    Structure {
        structure: Arc<Structure>,
        /// How long its job ran.
        took: Duration,
    },
    /// Building it takes this much memory, which the server does not have.
    NeverFits(usize),
}

/// The memory that a request's stored instance takes. Both are 0 if it has none.
#[derive(Default)]
pub struct StoredSize {
    /// As a structure.
    pub bytes: usize,
    /// While it is built.
    pub rebuilding: usize,
}

impl Engine {
    /// Makes sure that a request's instance exists and is cached, but does not hold on to it.
    pub(super) async fn look_up(
        self: &Arc<Self>,
        key: Option<Key>,
        footprint: Footprint,
        patience: &Patience,
    ) -> Result<StoredSize, Error> {
        let Some(key) = key else {
            return Ok(StoredSize::default());
        };
        let structure = match self.cached(key).await {
            Some(structure) => structure,
            None => self.rebuild(key, footprint, patience).await?,
        };
        let values = structure.solver.instance().values().len();
        Ok(StoredSize {
            bytes: structure.memory.bytes(),
            rebuilding: estimate::building(key.problem, values),
        })
    }

    /// The structure of an instance that has been looked up. It may have been evicted since.
    pub(super) async fn find(
        self: &Arc<Self>,
        key: Option<Key>,
        footprint: Footprint,
        patience: &Patience,
    ) -> Result<Option<Arc<Structure>>, Error> {
        let Some(key) = key else {
            return Ok(None);
        };
        match self.instances.cache.get(key) {
            Some(structure) => Ok(Some(structure)),
            None => self.rebuild(key, footprint, patience).await.map(Some),
        }
    }

    /// The cached structure, if there is one and the store has not lost its instance.
    pub(super) async fn cached(&self, key: Key) -> Option<Arc<Structure>> {
        report::record(|report| report.instance = Some(key.id));
        let structure = self.instances.cached(key).await;
        match structure {
            Some(_) => self.metrics.cache_hits.inc(),
            None => self.metrics.cache_misses.inc(),
        };
        structure
    }

    /// Starts to fetch a record.
    pub(super) async fn download(&self, key: Key) -> Result<Download, Error> {
        let download = timed(Stage::Store, self.instances.download(key)).await?;
        let download = download.ok_or_else(|| key.not_found())?;
        if download.size > record::MAX_BYTES {
            return Err(self.corrupt(key));
        }
        Ok(download)
    }

    pub(super) fn corrupt(&self, key: Key) -> Error {
        self.metrics.store_errors.inc();
        key.corrupt()
    }

    async fn rebuild(
        self: &Arc<Self>,
        key: Key,
        mut footprint: Footprint,
        patience: &Patience,
    ) -> Result<Arc<Structure>, Error> {
        let rebuilt = match self.join_rebuild(key, patience).await {
            // That rebuild may have asked the store before another replica created the instance.
            (Err(error), false) if error.code == Code::NotFound => {
                self.join_rebuild(key, patience).await.0
            }
            (rebuilt, _) => rebuilt,
        };
        match rebuilt? {
            Rebuilt::Structure { structure, .. } => Ok(structure),
            Rebuilt::NeverFits(bytes) => {
                footprint.work += bytes;
                Err(footprint.refusal())
            }
        }
    }

    /// Waits for the rebuild that is under way, or else for a new one. Also says whether it is new.
    async fn join_rebuild(
        self: &Arc<Self>,
        key: Key,
        patience: &Patience,
    ) -> (Result<Rebuilt, Error>, bool) {
        let engine = self.clone();
        let flight = self.rebuilds.run(key, |joinable| async move {
            let rebuilt = engine.build_from_store(key, &joinable.progress).await;
            drop(joinable);
            rebuilt
        });
        let began = Instant::now();
        let waited_before = patience.spent();
        let rebuilt = patience.follow(&flight.progress, flight.outcome).await;

        // What was not spent waiting for memory or building went to the store.
        let waited = patience.spent() - waited_before;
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
    async fn build_from_store(&self, key: Key, patience: &Patience) -> Result<Rebuilt, Error> {
        if let Some(structure) = self.instances.cache.get(key) {
            let took = Duration::ZERO;
            return Ok(Rebuilt::Structure { structure, took });
        }
        let Key { problem, id } = key;
        let fetched = self.instances.now();
        let mut download = self.download(key).await?;
        let size = download.size;
        let bytes = estimate::building(problem, record::values_in(problem, size));
        if bytes > self.memory.limits.work {
            return Ok(Rebuilt::NeverFits(bytes));
        }

        let mut inbox = Inbox::default();
        while let Some(chunk) = download.chunks.try_next().await? {
            self.keep(&chunk, &mut inbox, Inflow::Records, Some(size), patience)
                .await?;
        }

        let demand = Demand::to_rebuild(bytes, size);
        let (permit, _) = self.admit(demand, no_structure, patience).await?;
        let job = move || {
            let instance = record::read(problem, id, &inbox.bytes);
            drop(inbox);
            let mut usage = Usage::default();
            let solver = instance.map(|instance| ops::build(instance, &mut usage));
            (solver, usage)
        };
        let began = Instant::now();
        let ((solver, usage), grant) = self.lanes.run(permit, job).await?;
        let took = began.elapsed();
        self.record(problem.name, &usage);
        let solver = solver.ok_or_else(|| self.corrupt(key))?;
        let structure = self.memory.exchange_for_structure(grant, solver);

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
