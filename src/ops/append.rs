//! Answering the queries in a column of a table, and writing each answer at the end of its row.

use std::mem;

use super::Request;
use crate::cpu::Isa;
use crate::error::Error;
use crate::formats::{Buffer, Input, Rows, Skipped};
use crate::solvers::{ParameterValue, Solver};

/// A table of queries that has been read, and is kept to be written again.
pub struct Table<'a> {
    request: &'a Request,
    bytes: Buffer,
    input: Input,
    rows: Rows,
}

impl<'a> Table<'a> {
    pub fn read(request: &'a Request, bytes: Buffer) -> Result<Self, Error> {
        let (input, rows) = Rows::read(&request.source(&bytes), request.problem)?;
        Ok(Self {
            request,
            bytes,
            input,
            rows,
        })
    }

    pub fn skipped(&self) -> &Skipped {
        &self.input.skipped
    }

    /// Takes the queries, and turns them into their answers.
    pub fn answer(&mut self, solver: &dyn Solver) -> Result<Vec<i64>, Error> {
        let request = self.request;
        let queries = mem::take(&mut self.input.queries);
        let parameter = request.parameter.map(ParameterValue::Once);
        let answers = request.answer.with(solver, |solver| {
            solver.answer_batch(Isa::best(), queries, parameter.as_ref())
        });
        answers.map_err(|rejection| request.locate(rejection.into(), &self.bytes))
    }

    /// Hands `emit` the table, piece by piece, with `answers` as a last column called `name`.
    pub fn append<E: From<Error> + Send>(
        &self,
        answers: &[i64],
        name: &str,
        emit: impl FnMut(&[u8]) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let source = self.request.source(&self.bytes);
        self.rows.append(&source, answers, name, emit)
    }
}
