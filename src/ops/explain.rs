//! Explaining a few queries of a batch.

use std::ops::Range;

use super::input::{self, Answerer};
use super::usage::timed;
use super::{Body, Estimate, Operation, Output, Request, Sizes, Usage};
use crate::cpu::Isa;
use crate::error::{Code, Error};
use crate::formats::explanation::{self, Explained};
use crate::formats::{Format, Input};
use crate::solvers::{Rejection, Solver, counted};

/// The most queries that one request explains.
const MAX_EXPLAINED: usize = 1000;

/// Gives the reason for each answer that [`Answer`](super::Answer) would give.
pub struct Explain {
    /// The one query to explain, counted from 1.
    pub nth: Option<usize>,
    /// Whether to write lines for a person, in place of JSON.
    pub as_lines: bool,
}

/// A query that has been answered, and so can be explained.
struct Answered {
    query: i64,
    parameter: i64,
    answer: i64,
}

impl Operation for Explain {
    type Output = Output;

    fn estimate(&self, request: &Request, sizes: &Sizes) -> Estimate {
        let count = match self.nth {
            Some(_) => 1,
            None => sizes.queries.min(MAX_EXPLAINED),
        };
        let reply = explanation::max_bytes(count, request.problem.max_steps);
        Estimate::with_reply(request, sizes, self.room(reply))
    }

    fn run(
        self,
        request: &Request,
        body: Body,
        stored: Option<&dyn Solver>,
        usage: &mut Usage,
    ) -> Result<Output, Error> {
        let (mut input, _) = input::read(request, body, usage)?;
        let answerer = Answerer::of(request, &mut input, stored, usage)?;
        let solver = answerer.solver();

        let chosen = self.choose(input.queries.len())?;
        let ask = |solver: &dyn Solver| answer(solver, &input, chosen);
        let answered = timed(&mut usage.answer, || request.answer.with(solver, ask));
        let answered = answered.map_err(|rejection| request.refusal(rejection))?;
        let skipped = std::mem::take(&mut input.skipped);
        drop(input);

        let explained = || self.explanations(solver, &answered);
        let bytes = self.room(timed(&mut usage.answer, || explanation::bytes(explained())));
        let names = request.problem.step;
        let (format, text) = timed(&mut usage.answer, || {
            if self.as_lines {
                let lines = explanation::lines(explained(), request.problem, bytes);
                return (Format::Text, lines);
            }
            let json = explanation::json(explained(), names, request.quoted, bytes);
            (Format::Json, json)
        });
        usage.answered = answered.len();
        Ok(Output {
            format,
            pieces: vec![text.into()],
            skipped,
            refusal: None,
        })
    }
}

impl Explain {
    /// The room for a reply that would take `json_bytes` as JSON.
    fn room(&self, json_bytes: usize) -> usize {
        if self.as_lines {
            2 * json_bytes
        } else {
            json_bytes
        }
    }

    fn explanations<'a>(
        &self,
        solver: &'a dyn Solver,
        answered: &[Answered],
    ) -> impl Iterator<Item = Explained<'a>> {
        answered.iter().map(|one| Explained {
            query: one.query,
            parameter: one.parameter,
            answer: one.answer,
            steps: if self.as_lines {
                solver.runs(one.query, one.parameter)
            } else {
                solver.steps(one.query, one.parameter)
            },
        })
    }

    /// The indices of the queries to explain, in a batch of `count`.
    fn choose(&self, count: usize) -> Result<Range<usize>, Error> {
        match self.nth {
            Some(nth) if nth <= count => Ok(nth - 1..nth),
            Some(nth) => {
                let detail = format!(
                    "nth is {nth}, but the batch has {}",
                    counted(count, "queries")
                );
                Err(Error::new(Code::Invalid, detail))
            }
            None if count <= MAX_EXPLAINED => Ok(0..count),
            None => {
                let cause = format!("explain takes at most {MAX_EXPLAINED} queries, not {count}");
                Err(Error::too_large(cause).settled_by("nth", "", "to pick one"))
            }
        }
    }
}

fn answer(
    solver: &dyn Solver,
    input: &Input,
    chosen: Range<usize>,
) -> Result<Vec<Answered>, Rejection> {
    let parameter = input.parameter.as_ref();
    solver.check_given(input.queries.len(), parameter)?;
    let mut answers = input.queries[chosen.clone()].to_vec();
    solver.answer_part(Isa::best(), chosen.start, &mut answers, parameter)?;
    let answered = chosen.zip(answers).map(|(index, answer)| Answered {
        query: input.queries[index],
        parameter: solver.parameter_for(index, parameter),
        answer,
    });
    Ok(answered.collect())
}
