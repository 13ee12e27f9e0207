//! Finding a stored instance's structure: in the cache, or rebuilt once for everybody who asks.

use std::sync::Arc;

use futures_util::TryStreamExt;

use super::admission::Share;
use super::estimate::{self, Output, Plan};
use super::task::Task;
use super::{Code, Engine, Error};
use crate::budget::Reservation;
use crate::formats::Shape;
use crate::instances::{Download, Key, Structure, record};
use crate::report::{self, Stage, timed};

#[derive(Clone)]
pub enum Rebuilt {
    Structure(Arc<Structure>),
    /// This server has too little memory for an instance of so many values.
    NeverFits {
        values: usize,
    },
}

impl Task {
    /// Makes `key` the instance that the task uses, and takes its structure in hand.
    pub async fn use_stored(&mut self, key: Key) -> Result<(), Error> {
        self.stored = Some(key);
        self.structure = self.engine.cached(key).await;
        self.find_stored().await
    }

    /// Takes the stored instance's structure in hand again, if the task has let go of it.
    pub async fn find_stored(&mut self) -> Result<(), Error> {
        let Some(key) = self.stored else {
            return Ok(());
        };
        let cache = &self.engine.instances.cache;
        let structure = match self.structure.take().or_else(|| cache.get(key)) {
            Some(structure) => structure,
            None => {
                // Boxed, because a rebuild is a task with steps like this one's.
                let rebuild = Box::pin(self.engine.rebuild(key));
                match timed(Stage::Build, rebuild).await? {
                    Rebuilt::Structure(structure) => structure,
                    Rebuilt::NeverFits { values } => {
                        self.plan.note_instance(values);
                        return Err(self.never_fits());
                    }
                }
            }
        };
        self.plan
            .note_instance(structure.solver.instance().values().len());
        self.structure = Some(structure);
        Ok(())
    }

    /// The structure, stored or its own, for a job to use.
    pub async fn structure(&mut self) -> Result<Arc<Structure>, Error> {
        self.find_stored().await?;
        self.structure.clone().ok_or_else(Error::internal)
    }

    /// The structure for the task's last job, at whose end it is let go.
    pub async fn take_structure(&mut self) -> Result<Arc<Structure>, Error> {
        let structure = self.structure().await;
        self.structure = None;
        structure
    }
}

impl Engine {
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
        let id = key.id;
        let detail =
            format!("the stored record of {id} is damaged; post the instance again to repair it");
        Error::new(Code::Corrupt, detail)
    }

    fn rebuild(self: &Arc<Self>, key: Key) -> impl Future<Output = Result<Rebuilt, Error>> + Send {
        let join_or_start = move || {
            let engine = self.clone();
            self.rebuilds.run(key, |joinable| async move {
                let _joinable = joinable;
                engine.build_from_store(key).await
            })
        };
        async move {
            let (rebuild, started) = join_or_start();
            match rebuild.await {
                // That rebuild may have asked the store before another replica created the instance.
                Err(error) if error.code == Code::NotFound && !started => join_or_start().0.await,
                outcome => outcome,
            }
        }
    }

    async fn build_from_store(self: &Arc<Self>, key: Key) -> Result<Rebuilt, Error> {
        if let Some(structure) = self.instances.cache.get(key) {
            return Ok(Rebuilt::Structure(structure));
        }
        let problem = key.problem;
        let fetched = self.instances.now();
        let mut download = self.download(key).await?;
        let values = record::values_in(problem, download.size);
        let bytes = estimate::building(problem, values);
        if bytes > self.memory.limits.work {
            return Ok(Rebuilt::NeverFits { values });
        }

        let plan = Plan::new(problem, Shape::Instance, Output::Description);
        let mut task = Task::new(self, plan);
        task.plan.note_instance(values);
        task.choose_lane(download.size);
        task.claim_peak().await?;

        // The record is charged to the build. The share for input may be full of the very batches
        // that are waiting for it.
        let size = download.size;
        let mut memory = Reservation::default();
        task.reserve(&mut memory, Share::Structures, size, size)
            .await?;
        let mut record = Vec::with_capacity(size);
        while let Some(chunk) = download.chunks.try_next().await? {
            record.extend_from_slice(&chunk);
        }

        task.begin_build().await?;
        task.reserve(&mut memory, Share::Structures, bytes, bytes)
            .await?;
        let engine = self.clone();
        let job = move || {
            let instance = record::read(problem, key.id, &record);
            drop(record);
            let instance = instance.ok_or_else(|| engine.corrupt(key))?;
            Ok(engine.build(instance, &mut memory))
        };
        let structure = task.run(Stage::Build, job).await?;
        drop(task);

        let keeping = self
            .instances
            .keep(key, structure.clone(), download.posted, fetched);
        if keeping.await? {
            Ok(Rebuilt::Structure(structure))
        } else {
            Err(key.not_found())
        }
    }
}
