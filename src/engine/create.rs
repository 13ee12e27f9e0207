//! Creating an instance.

use std::sync::Arc;

use super::admission::Share;
use super::estimate::{self, Output, Plan};
use super::task::Task;
use super::{Description, Engine, Error, Request, Upload};
use crate::budget::Reservation;
use crate::formats::{Shape, Skipped};
use crate::instances::{Id, Key, Structure};
use crate::report::{self, Stage, timed};
use crate::solvers::Instance;

pub struct Created {
    pub description: Description,
    /// Whether it was this request that put the instance in the store.
    pub is_new: bool,
    /// The lines of the request's text that gave no value.
    pub skipped: Skipped,
}

impl Engine {
    /// Builds an instance unless it is cached, and stores it. Clients that post the same instance
    /// at the same time share one write.
    pub async fn create(
        self: &Arc<Self>,
        request: &Request,
        upload: Upload,
    ) -> Result<Created, Error> {
        let problem = request.problem;
        let plan = Plan::new(problem, Shape::Instance, Output::Description);
        let mut task = Task::new(self, plan);
        // While the store is down, a build would evict what cannot be rebuilt.
        timed(Stage::Store, self.instances.check_store()).await?;

        task.expect(upload.length, request.label);
        let body = task.receive(upload, request).await?;
        task.claim_peak().await?;
        task.begin_build().await?;
        let mut parsed = task.read(body, request, Share::Structures).await?;

        let bytes = estimate::sorting(&parsed.input).min(task.room());
        task.reserve(&mut parsed.memory, Share::Structures, bytes, bytes)
            .await?;
        let given = request.merge_parameter(parsed.input.parameter)?;
        let parameter = request.instance_parameter(given.as_ref())?;
        let label = request.label;
        let job = move || {
            let instance = Instance::new(problem, parameter, parsed.input.list);
            let instance = instance.map_err(|rejection| label.refusal(rejection))?;
            Ok((Id::of(&instance), instance, parsed.memory))
        };
        let (id, instance, memory) = task.run(Stage::Build, job).await?;
        let description = Description::of(id, &instance);
        let key = Key { problem, id };
        report::record(|report| report.instance = Some(id));

        let saving = if let Some(saving) = self.instances.join_save(key) {
            drop((instance, memory));
            saving
        } else if let Some(structure) = self.instances.cache.get(key) {
            drop((instance, memory));
            self.instances.save(key, structure)
        } else {
            self.instances
                .save(key, task.build_for_cache(instance, memory).await?)
        };
        task.end_build();
        task.claim.shrink_to(0);

        Ok(Created {
            description,
            is_new: timed(Stage::Store, saving).await?,
            skipped: parsed.input.skipped,
        })
    }
}

impl Task {
    /// Builds a structure that may go into the cache. `memory` covers the instance.
    pub async fn build_for_cache(
        &mut self,
        instance: Instance,
        mut memory: Reservation,
    ) -> Result<Arc<Structure>, Error> {
        let values = instance.values().len();
        self.plan.note_instance(values);
        let bytes = estimate::building(instance.problem(), values);
        self.reserve(&mut memory, Share::Structures, bytes, bytes)
            .await?;
        let engine = self.engine.clone();
        let job = move || Ok(engine.build(instance, &mut memory));
        self.run(Stage::Build, job).await
    }
}
