//! The routes that answer, explain or parse. Each reads its URL and headers, and calls the engine.

use axum::extract::{Request as HttpRequest, State};
use axum::http::request::Parts;
use axum::response::Response;
use serde_json::json;

use super::Shared;
use super::error::Error;
use super::negotiate::{self, ALL_FORMATS};
use super::reply::EntityTag;
use super::request::{request, upload};
use super::url::{IdPath, ProblemPath, QUERIES, Query, wrong_value};
use crate::engine::{Accepted, Label, Reply, Request};
use crate::formats::{Format, Shape};
use crate::solvers::MAX_COUNT;

/// A batch on the instance `id`, or with none a `solve`.
pub async fn answer(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    id: Option<IdPath>,
    incoming: HttpRequest,
) -> Result<Reply, Error> {
    let (parts, body) = incoming.into_parts();
    let (shape, more): (_, &[_]) = match id {
        Some(_) => (Shape::Batch, &["column"]),
        None => (Shape::Solve, &[]),
    };
    let query = Query::for_input(&parts, problem, shape, more)?;
    let accepted = negotiate::accepted(&parts.headers, &ALL_FORMATS)?;
    let request = request(problem, shape, &parts, &query)?;
    let id = id.map(IdPath::get).transpose()?;
    app.engine
        .answer(id, &request, upload(body), &accepted)
        .await
}

pub async fn explain(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    id: Option<IdPath>,
    incoming: HttpRequest,
) -> Result<Reply, Error> {
    let (parts, body) = incoming.into_parts();
    let (shape, more): (_, &[_]) = match id {
        Some(_) => (Shape::Batch, &["column", "nth"]),
        None => (Shape::Solve, &["nth"]),
    };
    let query = Query::for_input(&parts, problem, shape, more)?;
    let nth = query.count("nth", MAX_COUNT)?;
    let request = request(problem, shape, &parts, &query)?;
    let id = id.map(IdPath::get).transpose()?;
    app.engine.explain(id, &request, upload(body), nth).await
}

/// A batch by GET. Its queries go to the engine as a JSON body.
pub async fn query_by_url(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    id: IdPath,
    parts: Parts,
) -> Result<Response, Error> {
    let query = Query::for_input(&parts, problem, Shape::Batch, &[QUERIES])?;
    let format = negotiate::accepted(&parts.headers, &ALL_FORMATS)?.or(Format::Json);
    let request = Request {
        problem,
        parameter: query.parameter(problem)?,
        quoted: query.quoted()?,
        label: Label::default(),
        column: None,
    };
    let queries = json!(query.queries()?).to_string().into_bytes();
    let id = Some(id.get()?);

    let accepted = Accepted(vec![format]);
    let answering = app.engine.answer(id, &request, queries.into(), &accepted);
    Ok(EntityTag::of(&parts, format).apply(answering.await?))
}

pub async fn parse(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    incoming: HttpRequest,
) -> Result<Reply, Error> {
    let (parts, body) = incoming.into_parts();
    let query = Query::for_input(&parts, problem, Shape::Solve, &["as", "column"])?;
    let shape = match query.text("as") {
        Some("solve") => Shape::Solve,
        Some("instance") => Shape::Instance,
        Some("queries") => Shape::Batch,
        Some(other) => return Err(wrong_value("as", other, "solve, instance or queries")),
        None => {
            return Err(Error::malformed(
                "as is missing; give ?as=solve, ?as=instance or ?as=queries",
            ));
        }
    };
    // A batch knows fewer parameters than an instance does.
    let query = Query::for_input(&parts, problem, shape, &["as", "column"])?;
    negotiate::accepted(&parts.headers, &[Format::Json])?;
    let request = request(problem, shape, &parts, &query)?;
    app.engine.parse(shape, &request, upload(body)).await
}
