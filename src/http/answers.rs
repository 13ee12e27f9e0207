//! The routes that answer, explain or parse. Each reads its URL and headers, and calls the engine.

use axum::response::Response;
use serde_json::json;

use super::call::Call;
use super::negotiate::ALL_FORMATS;
use super::reply::streamed;
use super::url::{QUERIES, wrong_value};
use crate::error::Error;
use crate::formats::{Format, Shape, TableOptions};
use crate::ops::{Accepted, Answer, Explain, Parse, Request};
use crate::solvers::MAX_COUNT;

/// A batch on a stored instance, or a `solve`.
pub async fn answer(call: Call) -> Result<Response, Error> {
    let shape = call.shape();
    let query = call.query_for_answers(table_names(shape))?;
    let accepted = call.accepted(&ALL_FORMATS)?;
    let request = call.request(shape, &query)?;
    let id = call.id()?;
    let engine = &call.app.engine;
    let reply = engine.reply(Answer { accepted }, request, id, call.upload);
    Ok(streamed(reply.await?, &call.parts.headers))
}

pub async fn explain(call: Call) -> Result<Response, Error> {
    let shape = call.shape();
    let query = call.query_for_answers(&[table_names(shape), &["nth"]].concat())?;
    let nth = query.count("nth", MAX_COUNT)?;
    let request = call.request(shape, &query)?;
    let id = call.id()?;
    let operation = Explain {
        nth,
        as_lines: false,
    };
    let reply = call.app.engine.reply(operation, request, id, call.upload);
    Ok(streamed(reply.await?, &call.parts.headers))
}

/// A batch by GET. Its queries go to the engine as a JSON body.
pub async fn query_by_url(call: Call) -> Result<Response, Error> {
    let query = call.query_for_answers(&[QUERIES])?;
    let format = call.accepted(&ALL_FORMATS)?.or(Format::Json);
    let request = Request {
        parameter: query.parameter(call.problem)?,
        quoted: query.quoted()?,
        answer: query.choice("answer")?.unwrap_or_default(),
        ..Request::new(call.problem, Shape::Batch)
    };
    let upload = json!(query.queries()?).to_string().into_bytes().into();
    let operation = Answer {
        accepted: Accepted(vec![format]),
    };
    let reply = call
        .app
        .engine
        .reply(operation, request, call.id()?, upload)
        .await?;
    call.entity_tag(format)
        .apply(streamed(reply, &call.parts.headers))
}

pub async fn parse(call: Call) -> Result<Response, Error> {
    let more = &[&["as", "report"], &TableOptions::NAMES[..]].concat();
    let shape = match call.query_for(Shape::Solve, more)?.text("as") {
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
    let query = call.query_for(shape, more)?;
    call.accepted(&[Format::Json])?;
    let request = Request {
        wants_report: query.boolean("report")?.unwrap_or(false),
        ..call.request(shape, &query)?
    };
    let reply = call.app.engine.reply(Parse, request, None, call.upload);
    Ok(streamed(reply.await?, &call.parts.headers))
}

/// The URL parameters about tables. An instance and its queries cannot be one.
fn table_names(shape: Shape) -> &'static [&'static str] {
    match shape {
        Shape::Solve => &[],
        Shape::Instance | Shape::Batch => &TableOptions::NAMES,
    }
}
