//! The routes that answer, explain or parse. Each reads its URL and headers, and calls the engine.

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::error::Error;
use super::negotiate::{self, ALL_FORMATS};
use super::reply::EntityTag;
use super::request::{request, upload};
use super::url::{IdPath, ProblemPath, QUERIES, Query, wrong_value};
use super::{App, Shared};
use crate::engine::{Accepted, Label, Request};
use crate::formats::{Format, Shape};
use crate::report::Report;
use crate::solvers::{MAX_COUNT, Problem};

pub async fn solve(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    parts: Parts,
    body: Body,
) -> Result<Response, Error> {
    answer(&app, problem, None, parts, body).await
}

pub async fn query(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    id: IdPath,
    parts: Parts,
    body: Body,
) -> Result<Response, Error> {
    answer(&app, problem, Some(id), parts, body).await
}

pub async fn solve_and_explain(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    parts: Parts,
    body: Body,
) -> Result<Response, Error> {
    explain(&app, problem, None, parts, body).await
}

pub async fn query_and_explain(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    id: IdPath,
    parts: Parts,
    body: Body,
) -> Result<Response, Error> {
    explain(&app, problem, Some(id), parts, body).await
}

async fn answer(
    app: &App,
    problem: &'static Problem,
    id: Option<IdPath>,
    parts: Parts,
    body: Body,
) -> Result<Response, Error> {
    let (shape, more): (_, &[_]) = match id {
        Some(_) => (Shape::Batch, &["column"]),
        None => (Shape::Solve, &[]),
    };
    let query = Query::for_input(&parts, problem, shape, more)?;
    let accepted = negotiate::accepted(&parts.headers, &ALL_FORMATS)?;
    let request = request(problem, shape, &parts, &query)?;
    let id = id.map(IdPath::get).transpose()?;

    let mut report = Report::default();
    let answering = app
        .engine
        .answer(id, &request, upload(body), &accepted, &mut report);
    let reply = answering.await;
    Ok((Extension(report), reply).into_response())
}

async fn explain(
    app: &App,
    problem: &'static Problem,
    id: Option<IdPath>,
    parts: Parts,
    body: Body,
) -> Result<Response, Error> {
    let (shape, more): (_, &[_]) = match id {
        Some(_) => (Shape::Batch, &["column", "nth"]),
        None => (Shape::Solve, &["nth"]),
    };
    let query = Query::for_input(&parts, problem, shape, more)?;
    let nth = query.count("nth", MAX_COUNT)?;
    let request = request(problem, shape, &parts, &query)?;
    let id = id.map(IdPath::get).transpose()?;

    let mut report = Report::default();
    let explaining = app
        .engine
        .explain(id, &request, upload(body), nth, &mut report);
    let reply = explaining.await;
    Ok((Extension(report), reply).into_response())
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
        client: negotiate::client(&parts.headers),
    };
    let queries = json!(query.queries()?).to_string().into_bytes();
    let id = Some(id.get()?);

    let accepted = Accepted(vec![format]);
    let mut report = Report::default();
    let answering = app
        .engine
        .answer(id, &request, queries.into(), &accepted, &mut report);
    let reply = answering
        .await
        .map(|reply| EntityTag::of(&parts, format).apply(reply));
    Ok((Extension(report), reply).into_response())
}

pub async fn parse(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    parts: Parts,
    body: Body,
) -> Result<Response, Error> {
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

    let mut report = Report::default();
    let reply = app
        .engine
        .parse(shape, &request, upload(body), &mut report)
        .await;
    Ok((Extension(report), reply).into_response())
}
