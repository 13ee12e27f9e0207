//! Answering the queries in a column of a table, to write each answer at the end of its row.

use super::Request;
use super::answer::answers;
use crate::error::Error;
use crate::formats::{self, Appender, Decoded, Input};
use crate::solvers::Solver;

/// A table of queries. Reading it needs no solver, so one can be built meanwhile.
pub struct QueryTable<'a> {
    request: &'a Request,
    body: &'a [u8],
    pub input: Input,
    pub appender: Appender<'a>,
}

impl<'a> QueryTable<'a> {
    /// `name` is to head the answers.
    pub fn read(request: &'a Request, decoded: &'a Decoded, name: &str) -> Result<Self, Error> {
        let body = &decoded.body;
        let (mut input, appender) =
            formats::read_to_append(decoded, &request.source(body), request.problem, name)?;
        input.parameter = request.merge_parameter(None)?;
        Ok(Self {
            request,
            body,
            input,
            appender,
        })
    }

    pub fn answer(&mut self, solver: &dyn Solver) -> Result<Vec<i64>, Error> {
        let outcome = answers(self.request, solver, &mut self.input);
        outcome.map_err(|error| self.request.locate(error, self.body))
    }
}
