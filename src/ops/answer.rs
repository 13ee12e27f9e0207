//! Answering a batch.

use std::mem;

use super::input::{self, Answerer};
use super::usage::timed;
use super::{Body, Estimate, Operation, Output, Request, Sizes, Usage, estimate};
use crate::cpu::Isa;
use crate::error::Error;
use crate::formats::write::Writer;
use crate::formats::{Format, Input};
use crate::solvers::Solver;

/// Answers queries on the stored instance, or else solves the instance that comes with them.
pub struct Answer {
    pub accepted: Accepted,
}

/// The formats that a client likes best, and equally well.
#[derive(Debug, Clone)]
pub struct Accepted(pub Vec<Format>);

impl Accepted {
    /// `usual`, unless the client prefers another.
    pub fn or(&self, usual: Format) -> Format {
        match self.0.first() {
            Some(&first) if !self.0.contains(&usual) => first,
            _ => usual,
        }
    }
}

impl Operation for Answer {
    type Output = Output;

    fn estimate(&self, request: &Request, sizes: &Sizes) -> Estimate {
        let usual = request.label.format.unwrap_or(Format::Text);
        let reply = estimate::answering(sizes.queries, self.accepted.or(usual));
        Estimate::with_reply(request, sizes, reply)
    }

    fn run(
        self,
        request: &Request,
        body: Body,
        stored: Option<&dyn Solver>,
        usage: &mut Usage,
    ) -> Result<Output, Error> {
        let (mut input, usual) = input::read(request, body, usage)?;
        let answerer = Answerer::of(request, &mut input, stored, usage)?;

        let count = input.queries.len();
        let format = self.accepted.or(usual);
        let mut writer = Writer::new(format, request.quoted);
        let answering = || {
            let answers = answers(request, answerer.solver(), &mut input);
            // The text can then take the pages of a structure that was built for this batch.
            drop(answerer);
            answers.map(|answers| writer.list("answers", answers))
        };
        timed(&mut usage.answer, answering)?;
        usage.answered = count;
        Ok(Output::written(writer, input.skipped))
    }
}

/// Takes the queries out of `input`, and turns them into their answers.
pub(super) fn answers(
    request: &Request,
    solver: &dyn Solver,
    input: &mut Input,
) -> Result<Vec<i64>, Error> {
    let queries = mem::take(&mut input.queries);
    let answers = request.answer.with(solver, |solver| {
        solver.answer_batch(Isa::best(), queries, input.parameter.as_ref())
    });
    answers.map_err(|rejection| request.refusal(rejection))
}
