//! Answering and explaining a batch, on a stored instance or on one that comes with it.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::request::Parts;

use super::body::Received;
use super::error::{Code, Error};
use super::negotiate::{ALL_FORMATS, Label, Wanted};
use super::reply::Reply;
use super::url::{Query, Target};
use super::{App, Shared};
use crate::cpu::Isa;
use crate::formats::{Format, Shape, explanation};
use crate::instances::Instances;
use crate::resources::Room;
use crate::solvers::{Given, Instance, MAX_COUNT, Solver};

/// The most queries in one explanation.
const MAX_EXPLAINED: usize = 1000;

pub async fn answer(State(app): Shared, target: Target, parts: Parts, body: Body) -> Result<Reply, Error> {
    let query = parse_query(target, &parts, None)?;
    let (quoted, wanted) = (query.quoted()?, Wanted::of(&parts.headers, &ALL_FORMATS)?);
    let reply_bytes = move |count, format| Reply::list_bytes(count, wanted.or(format));
    run(app, target, &parts, &query, body, reply_bytes, move |room, solver, batch| {
        let answers = solver.answer_batch(Isa::best(), batch.queries, batch.given.as_ref())?;
        Ok((
            answers.len(),
            Reply::list(room, answers, wanted.or(batch.format), quoted, "{\"answers\":[".into()),
        ))
    })
    .await
}

pub async fn explain(State(app): Shared, target: Target, parts: Parts, body: Body) -> Result<Reply, Error> {
    let query = parse_query(target, &parts, Some("nth"))?;
    let (quoted, nth) = (query.quoted()?, query.count("nth", MAX_COUNT)?);
    run(
        app,
        target,
        &parts,
        &query,
        body,
        |_, _| 0,
        move |room, solver, batch| {
            let (count, given) = (batch.queries.len(), batch.given.as_ref());
            let chosen = match nth {
                Some(nth) if nth <= count => nth - 1..nth,
                Some(nth) => {
                    return Err(Error::new(
                        Code::Invalid,
                        format!("nth is {nth}, but the batch has {count} queries"),
                    ));
                }
                None if count <= MAX_EXPLAINED => 0..count,
                None => {
                    let detail = format!(
                        "explain takes at most {MAX_EXPLAINED} queries, not {count}; pick one with ?nth="
                    );
                    return Err(Error::new(Code::TooLarge, detail));
                }
            };
            solver.check_given(count, given)?;
            let mut answers = batch.queries[chosen.clone()].to_vec();
            solver.answer_part(Isa::best(), chosen.start, &mut answers, given)?;

            let explained = chosen.zip(answers).map(|(index, answer)| {
                let query = batch.queries[index];
                explanation::Explained {
                    query,
                    answer,
                    steps: solver.steps(query, solver.parameter_for(index, given)),
                }
            });
            // Counting the steps first keeps a short explanation from reserving what a long one would.
            let bytes = explanation::max_bytes(explained.clone());
            room.reserve(batch.reserved + bytes)?;
            let (count, names) = (explained.len(), solver.instance().problem().step);
            Ok((
                count,
                Reply::new(
                    Format::Json,
                    explanation::json(explained, names, quoted, bytes),
                    room.keep(bytes),
                ),
            ))
        },
    )
    .await
}

/// A batch that has been read.
struct Batch {
    queries: Vec<i64>,
    /// The parameter that the request gave, if a batch may have its own.
    given: Option<Given>,
    format: Format,
    /// The memory that is reserved for it so far.
    reserved: usize,
}

fn parse_query(target: Target, parts: &Parts, extra: Option<&'static str>) -> Result<Query, Error> {
    Query::parse(parts, target.parameter().iter().map(|field| field.name).chain(["integers"]).chain(extra))
}

/// Finds or builds the solver, reads the batch, and lets `respond` count and write its reply, all in one job.
async fn run(
    app: Arc<App>,
    target: Target,
    parts: &Parts,
    query: &Query,
    body: Body,
    reply_bytes: impl Fn(usize, Format) -> usize + Send + 'static,
    respond: impl Fn(&mut Room, &dyn Solver, Batch) -> Result<(usize, Reply), Error> + Send + 'static,
) -> Result<Reply, Error> {
    let (problem, shape) =
        (target.problem, if target.names_instance() { Shape::Batch } else { Shape::Solve });
    let (label, parameter) = (Label::of(&parts.headers, shape)?, query.parameter(target.parameter())?);
    let stored =
        if shape == Shape::Batch { Some(app.instances.get(problem, target.id()?).await?) } else { None };
    let (received, instances) = (Received::from(&app, label, body).await?, app.instances.clone());

    let input_bytes = received.len();
    let job = move |room: &mut Room| {
        room.pin(stored.as_ref().map_or(0, |entry| entry.memory.bytes()));
        let (input, format) = received.read(room, shape, problem)?;
        let given = parameter.merge(input.parameter)?;
        let each = if let Some(Given::Each(values)) = &given { values.capacity() } else { 0 };
        let reserved = 8 * (input.queries.capacity() + input.list.capacity() - input.list.len() + each)
            + Instances::peak_bytes(problem, input.list.len())
            + reply_bytes(input.queries.len(), format);
        room.reserve(reserved)?;

        let built;
        let solver = match &stored {
            Some(entry) => &entry.solver,
            None => {
                built = instances.build(Instance::new(
                    problem,
                    parameter.of_instance(given.as_ref())?,
                    input.list,
                )?);
                &built
            }
        };
        let given = problem.per_query().and(given);
        respond(room, solver.as_ref(), Batch { queries: input.queries, given, format, reserved })
    };
    let (count, reply) = app.resources.run(input_bytes, job).await?;
    app.metrics.queries.get_or_create(&[("problem", problem.name)]).inc_by(count as u64);
    Ok(reply)
}
