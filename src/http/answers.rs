//! Answering and explaining a batch, on a stored instance or on one that comes with it.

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
use crate::formats::explanation::{self, Explained};
use crate::formats::{Format, Shape};
use crate::instances::Instances;
use crate::resources::Room;
use crate::solvers::{BATCH_BYTES_PER_QUERY, Instance, MAX_COUNT, ParameterValue, Solver};

/// The most queries in one explanation, and in one that is still a small job.
const MAX_EXPLAINED: usize = 1000;
const FEW_EXPLAINED: usize = 32;

pub async fn answer(
    State(app): Shared,
    target: Target,
    parts: Parts,
    body: Body,
) -> Result<Reply, Error> {
    let query = parse_query(target, &parts, None)?;
    let ask = Ask::Answers(Wanted::of(&parts.headers, &ALL_FORMATS)?);
    respond(&app, target, &parts, &query, body, ask).await
}

pub async fn explain(
    State(app): Shared,
    target: Target,
    parts: Parts,
    body: Body,
) -> Result<Reply, Error> {
    let query = parse_query(target, &parts, Some("nth"))?;
    let ask = Ask::Explanations {
        nth: query.count("nth", MAX_COUNT)?,
    };
    respond(&app, target, &parts, &query, body, ask).await
}

#[derive(Clone, Copy)]
enum Ask {
    Answers(Wanted),
    Explanations { nth: Option<usize> },
}

fn parse_query(target: Target, parts: &Parts, extra: Option<&'static str>) -> Result<Query, Error> {
    Query::parse(
        parts,
        target
            .parameter()
            .iter()
            .map(|field| field.name)
            .chain(["integers"])
            .chain(extra),
    )
}

/// Finds the stored instance if there is one, and then does everything else in one job.
async fn respond(
    app: &App,
    target: Target,
    parts: &Parts,
    query: &Query,
    body: Body,
    ask: Ask,
) -> Result<Reply, Error> {
    let (problem, shape) = (
        target.problem,
        if target.names_instance() {
            Shape::Batch
        } else {
            Shape::Solve
        },
    );
    let (parameter, quoted) = (query.parameter(target.parameter())?, query.quoted()?);
    let label = Label::of(&parts.headers, shape)?;
    let stored = if shape == Shape::Batch {
        Some(app.instances.get(problem, target.id()?).await?)
    } else {
        None
    };
    let (received, instances) = (
        Received::from(app, label, body).await?,
        app.instances.clone(),
    );

    let answering = app.resources.run(received.len(), move |room| {
        room.pin(stored.as_ref().map_or(0, |entry| entry.memory.bytes()));
        let (input, format) = received.read(room, shape, problem)?;
        let count = input.queries.len();
        let reply_bytes = match ask {
            Ask::Answers(wanted) => {
                Reply::list_bytes(count, wanted.or(format)).max(count * BATCH_BYTES_PER_QUERY)
            }
            Ask::Explanations { .. } => 0,
        };
        let reserved = input.bytes_beside_list()
            + Instances::peak_bytes(problem, input.list.len())
            + reply_bytes;
        room.reserve(reserved)?;

        let (given, built) = (parameter.merge(input.parameter)?, &mut None);
        let solver = match &stored {
            Some(entry) => &entry.solver,
            None => {
                let instance =
                    Instance::new(problem, parameter.of_instance(given.as_ref())?, input.list)?;
                built.insert(instances.build(instance))
            }
        };
        let given = problem.per_query().and(given.as_ref());
        let batch = Batch {
            solver: solver.as_ref(),
            queries: input.queries,
            given,
            quoted,
        };
        match ask {
            Ask::Answers(wanted) => batch.answers(room, wanted.or(format)),
            Ask::Explanations { nth } => batch.explanations(room, reserved, nth),
        }
    });
    let (count, reply) = answering.await?;
    app.metrics
        .queries
        .get_or_create(&[("problem", problem.name)])
        .inc_by(count as u64);
    Ok(reply)
}

/// Queries that have been read. Each way of replying also returns how many it has answered.
struct Batch<'a> {
    solver: &'a dyn Solver,
    queries: Vec<i64>,
    /// The batch's own parameter.
    given: Option<&'a ParameterValue>,
    quoted: bool,
}

impl Batch<'_> {
    fn answers(self, room: &mut Room, format: Format) -> Result<(usize, Reply), Error> {
        let answers = self
            .solver
            .answer_batch(Isa::best(), self.queries, self.given)?;
        Ok((
            answers.len(),
            Reply::list(room, answers, format, self.quoted, "{\"answers\":[".into()),
        ))
    }

    /// `reserved` is the memory that the job needs beside the reply.
    fn explanations(
        self,
        room: &mut Room,
        reserved: usize,
        nth: Option<usize>,
    ) -> Result<(usize, Reply), Error> {
        let (
            Self {
                solver,
                queries,
                given,
                quoted,
            },
            count,
        ) = (&self, self.queries.len());
        let chosen = match nth {
            Some(nth) if nth <= count => nth - 1..nth,
            None if count <= MAX_EXPLAINED => 0..count,
            Some(nth) => {
                return Err(Error::new(
                    Code::Invalid,
                    format!("nth is {nth}, but the batch has {count} queries"),
                ));
            }
            None => {
                let detail = format!(
                    "explain takes at most {MAX_EXPLAINED} queries, not {count}; pick one with ?nth="
                );
                return Err(Error::new(Code::TooLarge, detail));
            }
        };
        if chosen.len() > FEW_EXPLAINED {
            room.leave_small_lane()?;
        }
        solver.check_given(count, *given)?;
        let mut answers = queries[chosen.clone()].to_vec();
        solver.answer_part(Isa::best(), chosen.start, &mut answers, *given)?;

        let explained = chosen.zip(answers).map(|(index, answer)| {
            let steps = solver.steps(queries[index], solver.parameter_for(index, *given));
            Explained {
                query: queries[index],
                answer,
                steps,
            }
        });
        // Counting the steps first keeps a short explanation from reserving what a long one would.
        let (count, bytes) = (explained.len(), explanation::max_bytes(explained.clone()));
        room.reserve(reserved + bytes)?;
        let text = explanation::json(explained, solver.instance().problem().step, *quoted, bytes);
        Ok((count, Reply::new(Format::Json, text, room.keep(bytes))))
    }
}
