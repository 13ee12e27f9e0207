//! Creating an instance: building it unless it is at hand, and then storing it.

use std::sync::Arc;

use super::{Engine, Upload};
use crate::error::Error;
use crate::formats::Skipped;
use crate::instances::{Id, Instances, Key, Saving, Structure};
use crate::ops::{self, Body, Create, Description, Estimate, Operation, Request, Sizes, Usage};
use crate::report::{self, Stage, timed};
use crate::solvers::Solver;

pub struct Created {
    pub description: Description,
    /// Whether it was this request that put the instance in the store.
    pub is_new: bool,
    /// The lines of the request's text that gave no value.
    pub skipped: Skipped,
}

/// [`Create`], and then a build unless these instances make it needless.
struct CreateAndBuild(Arc<Instances>);

/// Where a new instance's structure comes from.
enum Found {
    /// Another request has built it and is storing it.
    Saving(Saving),
    Cached(Arc<Structure>),
    Built(Box<dyn Solver>),
}

impl Engine {
    /// Clients that post the same instance at the same time share one write.
    pub async fn create(
        self: &Arc<Self>,
        request: Request,
        upload: Upload,
    ) -> Result<Created, Error> {
        // While the store is down, a build would evict what cannot be rebuilt.
        timed(Stage::Store, self.instances.check_store()).await?;

        let operation = CreateAndBuild(self.instances.clone());
        let ((description, found, skipped), grant) =
            self.perform(operation, request, None, upload).await?;
        let Description { problem, id, .. } = description;
        report::record(|report| report.instance = Some(id));

        let save = |structure: Arc<Structure>| {
            let unsaved = self.memory.note_unsaved(structure.memory.bytes());
            self.instances.save(Key { problem, id }, structure, unsaved)
        };
        let saving = match found {
            Found::Built(solver) => save(self.memory.exchange_for_structure(grant, solver)),
            Found::Cached(structure) => {
                drop(grant);
                save(structure)
            }
            Found::Saving(saving) => {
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
}

impl Operation for CreateAndBuild {
    type Output = (Description, Found, Skipped);

    fn estimate(&self, request: &Request, sizes: &Sizes) -> Estimate {
        Create.estimate(request, sizes)
    }

    fn run(
        self,
        request: &Request,
        body: Body,
        _: Option<&dyn Solver>,
        usage: &mut Usage,
    ) -> Result<Self::Output, Error> {
        let Self(instances) = self;
        let (instance, skipped) = Create.run(request, body, None, usage)?;
        let key = Key {
            problem: request.problem,
            id: Id::of(&instance),
        };
        let description = Description::of(key.id, &instance);
        let found = if let Some(saving) = instances.join_save(key) {
            Found::Saving(saving)
        } else if let Some(structure) = instances.cache.get(key) {
            Found::Cached(structure)
        } else {
            Found::Built(ops::build(instance, usage))
        };
        Ok((description, found, skipped))
    }
}
