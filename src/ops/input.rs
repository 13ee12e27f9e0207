//! The steps that the operations share: from a body to its integers, and from those to a solver.

use std::mem;

use super::usage::timed;
use super::{Body, Request, Usage, build};
use crate::error::Error;
use crate::formats::{self, Buffer, Format, Input, binary};
use crate::solvers::{Instance, Solver};

/// Expands and reads a body. Also gives the format that it came in.
pub fn read(request: &Request, body: Body, usage: &mut Usage) -> Result<(Input, Format), Error> {
    let bytes = match request.label.compression {
        Some(compression) => {
            // The packed bytes are freed as soon as they are expanded.
            let packed = body.bytes;
            let expand = || compression.expand(&packed, body.expanded_length);
            timed(&mut usage.read, expand)?
        }
        None => body.bytes,
    };
    let format = request.source(&bytes).format;
    let mut input = timed(&mut usage.read, || integers(request, bytes))?;
    input.parameter = request.merge_parameter(input.parameter)?;
    Ok((input, format))
}

fn integers(request: &Request, bytes: Buffer) -> Result<Input, Error> {
    let Request { shape, problem, .. } = *request;
    let source = request.source(&bytes);
    if source.format != Format::Binary {
        return formats::read(&source, shape, problem);
    }
    // The buffer itself becomes the list, with no copy.
    source.check(shape, problem)?;
    binary::read(bytes, shape, problem)
}

/// Takes the list out of `input`, and checks and sorts it.
pub fn take_instance(
    request: &Request,
    input: &mut Input,
    usage: &mut Usage,
) -> Result<Instance, Error> {
    let parameter = request.instance_parameter(input.parameter.as_ref())?;
    let list = mem::take(&mut input.list);
    let instance = timed(&mut usage.build, || {
        Instance::new(request.problem, parameter, list)
    });
    instance.map_err(|rejection| request.refusal(rejection))
}

/// What answers a request's queries.
pub enum Answerer<'a> {
    Stored(&'a dyn Solver),
    /// Built from the instance that came with them.
    Own(Box<dyn Solver>),
}

impl<'a> Answerer<'a> {
    /// The `stored` solver, or else one that is built from the list of `input`. That is left with
    /// the batch and the batch's own parameter.
    pub fn of(
        request: &Request,
        input: &mut Input,
        stored: Option<&'a dyn Solver>,
        usage: &mut Usage,
    ) -> Result<Self, Error> {
        usage.queries = Some(input.queries.len());
        if let Some(solver) = stored {
            return Ok(Self::Stored(solver));
        }
        let instance = take_instance(request, input, usage)?;
        input.parameter = request.problem.per_query().and(input.parameter.take());
        Ok(Self::Own(build(instance, usage)))
    }

    pub fn solver(&self) -> &dyn Solver {
        match self {
            Self::Stored(solver) => *solver,
            Self::Own(solver) => solver.as_ref(),
        }
    }
}
