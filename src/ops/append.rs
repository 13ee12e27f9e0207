//! Answering the queries in a column of a table, and writing each answer at the end of its row.

use std::mem;

use super::Request;
use super::answer::answers;
use crate::error::Error;
use crate::formats::{self, Input, Skipped};
use crate::solvers::Solver;

/// Hands `emit` the table in `bytes`, piece by piece, with the answers as a last column called
/// `name`. The inner result is that of `emit`.
pub fn append<E: Send>(
    request: &Request,
    bytes: &[u8],
    solver: &dyn Solver,
    name: &str,
    emit: impl FnMut(&[u8]) -> Result<(), E> + Send,
) -> Result<Result<Skipped, E>, Error> {
    let mut skipped = Skipped::default();
    let answer = |mut input: Input| {
        skipped = mem::take(&mut input.skipped);
        input.parameter = request.merge_parameter(None)?;
        answers(request, solver, &mut input).map_err(|error| request.locate(error, bytes))
    };
    let emitted =
        formats::append_column(&request.source(bytes), request.problem, name, answer, emit)?;
    Ok(emitted.map(|()| skipped))
}
