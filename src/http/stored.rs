//! The routes that create, list, describe, export and delete instances.

use std::time::UNIX_EPOCH;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::Shared;
use super::error::Error;
use super::negotiate::{self, ALL_FORMATS};
use super::reply::{self, EntityTag};
use super::request::{request, upload};
use super::url::{IdPath, ProblemPath, Query, wrong_value};
use crate::engine::Description;
use crate::formats::{Format, Shape};
use crate::instances::{Id, Key};
use crate::report;

const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1000;

pub async fn create(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    parts: Parts,
    body: Body,
) -> Result<Response, Error> {
    let query = Query::for_input(&parts, problem, Shape::Instance, &["column"])?;
    let request = request(problem, Shape::Instance, &parts, &query)?;
    let format =
        negotiate::accepted(&parts.headers, &[Format::Json, Format::Text])?.or(Format::Json);
    let created = app.engine.create(&request, upload(body)).await?;

    let Description { id, problem, .. } = created.description;
    let body = match format {
        Format::Text => format!("{id}\n").into_response(),
        _ => description(&created.description, request.quoted),
    };
    let reply = (reply::skipped_lines(&created.skipped), body);
    if created.is_new {
        let location = format!("/v1/{}/instances/{id}", problem.name);
        Ok((StatusCode::CREATED, [(LOCATION, location)], reply).into_response())
    } else {
        Ok(reply.into_response())
    }
}

pub async fn list(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    parts: Parts,
) -> Result<Response, Error> {
    let query = Query::parse(&parts, &["limit", "after"])?;
    negotiate::accepted(&parts.headers, &[Format::Json])?;
    let limit = query.count("limit", MAX_PAGE)?.unwrap_or(DEFAULT_PAGE);
    let after = query.text("after").filter(|text| !text.is_empty());
    let after = after.map(|text| {
        Id::parse(text).ok_or_else(|| wrong_value("after", text, "an id, such as a page's next"))
    });

    // One more than the page is asked for, to learn whether another page follows.
    let instances = &app.engine.instances;
    let found = instances
        .list(problem, after.transpose()?, limit + 1, |_| true)
        .await?;
    let last = found.keys().nth(limit - 1);
    let next = last.filter(|_| found.len() > limit).map(Id::to_string);
    let page = found.into_iter().take(limit).map(|(id, posted)| {
        let posted = humantime::format_rfc3339_millis(posted.max(UNIX_EPOCH));
        json!({"id": id.to_string(), "posted": posted.to_string()})
    });
    let page: Value = page.collect();
    Ok(reply::json(&json!({"instances": page, "next": next})))
}

pub async fn describe(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    id: IdPath,
    parts: Parts,
) -> Result<Response, Error> {
    let quoted = Query::parse(&parts, &["integers"])?.quoted()?;
    negotiate::accepted(&parts.headers, &[Format::Json])?;
    let id = id.get()?;
    let described = app.engine.describe(Key { problem, id }).await?;
    Ok(EntityTag::of(&parts, Format::Json).apply(description(&described, quoted)))
}

pub async fn values(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    id: IdPath,
    parts: Parts,
) -> Result<Response, Error> {
    let quoted = Query::parse(&parts, &["integers"])?.quoted()?;
    let format = negotiate::accepted(&parts.headers, &ALL_FORMATS)?.or(Format::Json);
    let id = id.get()?;
    let key = Key { problem, id };
    let tag = EntityTag::of(&parts, format);
    if tag.is_known {
        // The client has the values, and needs to know only that the instance is still there.
        app.engine.describe(key).await?;
        return Ok(tag.apply(()));
    }
    Ok(tag.apply(app.engine.export(key, format, quoted).await?))
}

pub async fn delete(
    State(app): Shared,
    ProblemPath(problem): ProblemPath,
    id: IdPath,
    parts: Parts,
) -> Result<StatusCode, Error> {
    Query::parse(&parts, &[])?;
    let id = id.get()?;
    report::record(|report| report.instance = Some(id));
    app.engine.instances.delete(Key { problem, id }).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn description(description: &Description, quoted: bool) -> Response {
    let parameters = match description.named_parameter() {
        Some((name, value)) if quoted => json!({name: value.to_string()}),
        Some((name, value)) => json!({name: value}),
        None => json!({}),
    };
    reply::json(&json!({
        "id": description.id.to_string(),
        "problem": description.problem.name,
        "size": description.size,
        "parameters": parameters,
    }))
}
