//! Explaining a few queries of a batch.

use std::ops::Range;
use std::sync::Arc;

use super::admission::Lane;
use super::estimate::{Output, Plan};
use super::task::Task;
use super::{Code, Engine, Error, Reply, Request, Upload};
use crate::cpu::Isa;
use crate::formats::explanation::{self, Explained};
use crate::formats::{Format, Shape};
use crate::instances::Id;
use crate::report::Stage;
use crate::solvers::{ParameterValue, Rejection, Solver};

/// The most queries that one request explains, and the most that still make a small job.
const MAX_EXPLAINED: usize = 1000;
const FEW_EXPLAINED: usize = 32;

/// A query that has been answered, and so can be explained.
struct Answered {
    query: i64,
    parameter: i64,
    answer: i64,
}

impl Engine {
    /// Explains query number `nth`, from 1, or else every query. `id` is as for
    /// [`answer`](Self::answer).
    pub async fn explain(
        self: &Arc<Self>,
        id: Option<Id>,
        request: &Request,
        upload: Upload,
        nth: Option<usize>,
    ) -> Result<Reply, Error> {
        let shape = id.map_or(Shape::Solve, |_| Shape::Batch);
        let at_most = nth.map_or(MAX_EXPLAINED, |_| 1);
        let plan = Plan::new(request.problem, shape, Output::Explanations { at_most });
        let mut task = Task::new(self, plan);
        task.prepare(id, request, upload.length).await?;
        let batch = task.batch(request, upload).await?;

        let chosen = choose(batch.queries.len(), nth)?;
        let count = chosen.len();
        if count > FEW_EXPLAINED {
            task.lane = Lane::Queries;
        }

        // The steps are counted first, so that short explanations do not reserve what long ones would.
        let structure = task.structure().await?;
        let label = request.label;
        let job = move || {
            let _memory = batch.memory;
            let solver = structure.solver.as_ref();
            let answered = answer(solver, batch.queries, batch.parameter, chosen);
            let answered = answered.map_err(|rejection| label.refusal(rejection))?;
            let bytes = explanation::bytes(explanations(solver, &answered));
            Ok((answered, bytes))
        };
        let (answered, bytes) = task.run(Stage::Answer, job).await?;
        let mut memory = Default::default();
        task.reserve(&mut memory, batch.share, bytes, bytes).await?;

        let structure = task.take_structure().await?;
        let names = request.problem.step;
        let quoted = request.quoted;
        let job = move || {
            let explanations = explanations(structure.solver.as_ref(), &answered);
            let text = explanation::json(explanations, names, quoted, bytes);
            Ok(Reply::new(
                Format::Json,
                vec![text.into()],
                memory,
                batch.skipped,
            ))
        };
        let reply = task.run(Stage::Answer, job).await?;
        task.count_answered(count);
        Ok(reply)
    }
}

/// The places of the queries to explain, in a batch of `count`.
fn choose(count: usize, nth: Option<usize>) -> Result<Range<usize>, Error> {
    match nth {
        Some(nth) if nth <= count => Ok(nth - 1..nth),
        Some(nth) => {
            let detail = format!("nth is {nth}, but the batch has {count} queries");
            Err(Error::new(Code::Invalid, detail))
        }
        None if count <= MAX_EXPLAINED => Ok(0..count),
        None => {
            let detail = format!(
                "explain takes at most {MAX_EXPLAINED} queries, not {count}. Use ?nth= or --nth to pick one"
            );
            Err(Error::new(Code::TooLarge, detail))
        }
    }
}

fn answer(
    solver: &dyn Solver,
    queries: Vec<i64>,
    parameter: Option<ParameterValue>,
    chosen: Range<usize>,
) -> Result<Vec<Answered>, Rejection> {
    let parameter = parameter.as_ref();
    solver.check_given(queries.len(), parameter)?;
    let mut answers = queries[chosen.clone()].to_vec();
    solver.answer_part(Isa::best(), chosen.start, &mut answers, parameter)?;
    let answered = chosen.zip(answers).map(|(index, answer)| Answered {
        query: queries[index],
        parameter: solver.parameter_for(index, parameter),
        answer,
    });
    Ok(answered.collect())
}

fn explanations<'a>(
    solver: &'a dyn Solver,
    answered: &[Answered],
) -> impl Iterator<Item = Explained<'a>> {
    answered.iter().map(|one| Explained {
        query: one.query,
        answer: one.answer,
        steps: solver.steps(one.query, one.parameter),
    })
}
