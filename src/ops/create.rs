//! Making an instance from a body, and a structure from an instance.

use super::usage::timed;
use super::{Body, Estimate, Operation, Request, Sizes, Usage, estimate, input};
use crate::cpu::Isa;
use crate::error::Error;
use crate::formats::Skipped;
use crate::instances::Id;
use crate::solvers::{Instance, ParameterValue, Problem, Solver};

/// Reads an instance, and checks and sorts it. Its estimate leaves room to [`build`] it too.
pub struct Create;

/// What a client is told of an instance.
#[derive(Debug, Clone, Copy)]
pub struct Description {
    pub id: Id,
    pub problem: &'static Problem,
    /// The number of distinct values.
    pub size: usize,
    pub parameter: Option<i64>,
}

impl Description {
    pub fn of(id: Id, instance: &Instance) -> Self {
        Self {
            id,
            problem: instance.problem(),
            size: instance.values().len(),
            parameter: instance.parameter(),
        }
    }

    /// The parameter with its name.
    pub fn named_parameter(&self) -> Option<(&'static str, i64)> {
        Some((self.problem.parameter?.field.name, self.parameter?))
    }
}

impl Operation for Create {
    type Output = (Instance, Skipped);

    fn estimate(&self, request: &Request, sizes: &Sizes) -> Estimate {
        // Nothing but the list is left of the body by the time that the build starts.
        let building = estimate::building(request.problem, sizes.values);
        Estimate {
            build: building.max(sizes.reading),
            batch: 0,
            is_stored: true,
        }
    }

    fn run(
        self,
        request: &Request,
        body: Body,
        _: Option<&dyn Solver>,
        usage: &mut Usage,
    ) -> Result<Self::Output, Error> {
        read_instance(request, body, None, usage)
    }
}

/// Reads, checks and sorts an instance. Its parameter is `default` if the request gives none.
pub fn read_instance(
    request: &Request,
    body: Body,
    default: Option<i64>,
    usage: &mut Usage,
) -> Result<(Instance, Skipped), Error> {
    let (mut input, _) = input::read(request, body, usage)?;
    input.parameter = input.parameter.or(default.map(ParameterValue::Once));
    let instance = input::take_instance(request, &mut input, usage)?;
    Ok((instance, input.skipped))
}

/// Builds the structure that answers queries on `instance`.
pub fn build(instance: Instance, usage: &mut Usage) -> Box<dyn Solver> {
    let problem = instance.problem();
    usage.has_built = true;
    timed(&mut usage.build, || (problem.build)(Isa::best(), instance))
}
