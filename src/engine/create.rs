//! The job of a create: reading an instance, and building it unless it is at hand.

use std::sync::Arc;

use crate::error::Error;
use crate::formats::Skipped;
use crate::instances::{Id, Instances, Key, Saving, Structure};
use crate::ops::{self, Body, Create, Description, Estimate, Operation, Request, Sizes, Usage};
use crate::solvers::Solver;

pub struct Created {
    pub description: Description,
    /// Whether it was this request that put the instance in the store.
    pub is_new: bool,
    /// The lines of the request's text that gave no value.
    pub skipped: Skipped,
}

/// [`Create`], and then a build unless these instances make it needless.
pub struct CreateAndBuild(pub Arc<Instances>);

/// Where a new instance's structure comes from.
pub enum NewStructure {
    /// Another request has built it and is storing it.
    Saving(Saving),
    Cached(Arc<Structure>),
    Built(Box<dyn Solver>),
}

impl Operation for CreateAndBuild {
    type Output = (Description, NewStructure, Skipped);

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
        let structure = if let Some(saving) = instances.join_save(key) {
            NewStructure::Saving(saving)
        } else if let Some(structure) = instances.cache.get(key) {
            NewStructure::Cached(structure)
        } else {
            NewStructure::Built(ops::build(instance, usage))
        };
        Ok((description, structure, skipped))
    }
}
