//! The routes that create, list, describe, export and delete instances.

use std::time::UNIX_EPOCH;

use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, LOCATION};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::call::Call;
use super::conditional;
use super::negotiate::{self, ALL_FORMATS};
use super::reply;
use super::url::{UrlParameters, wrong_value};
use crate::error::Error;
use crate::formats::{Format, Shape, TableOptions};
use crate::instances::Id;
use crate::ops::Description;
use crate::report;

const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1000;

pub async fn create(call: Call) -> Result<Response, Error> {
    let query = call.query_for(Shape::Instance, &TableOptions::NAMES)?;
    let request = call.request(Shape::Instance, &query)?;
    let format = call
        .accepted(&[Format::Json, Format::Text])?
        .or(Format::Json);
    let quoted = request.quoted;
    let created = call.app.engine.create(request, call.upload).await?;

    let Description { id, problem, .. } = created.description;
    let body = match format {
        Format::Text => {
            let content_type = negotiate::content_type(&call.parts.headers, format);
            ([(CONTENT_TYPE, content_type)], format!("{id}\n")).into_response()
        }
        _ => description(&created.description, quoted),
    };
    let reply = (reply::skipped_lines(&created.skipped), body);
    if created.is_new {
        let prefix = negotiate::path_prefix(&call.parts.headers);
        let location = format!("{prefix}/v1/{}/instances/{id}", problem.name);
        Ok((StatusCode::CREATED, [(LOCATION, location)], reply).into_response())
    } else {
        Ok(reply.into_response())
    }
}

pub async fn list(call: Call) -> Result<Response, Error> {
    let query = UrlParameters::parse(&call.parts, &["limit", "after"])?;
    call.accepted(&[Format::Json])?;
    let limit = query.count("limit", MAX_PAGE)?.unwrap_or(DEFAULT_PAGE);
    let after = query.text("after").filter(|text| !text.is_empty());
    let after = after.map(|text| {
        Id::parse(text).ok_or_else(|| wrong_value("after", text, "an id, such as a page's next"))
    });

    // One more than the page is asked for, to learn whether another page follows.
    let instances = &call.app.engine.instances;
    let found = instances
        .list(call.problem, after.transpose()?, limit + 1, |_| true)
        .await?;
    let last = found.get(limit - 1).map(|listed| listed.id);
    let next = last
        .filter(|_| found.len() > limit)
        .map(|id| id.to_string());
    let page = found.into_iter().take(limit).map(|listed| {
        let posted = humantime::format_rfc3339_millis(listed.posted.max(UNIX_EPOCH));
        json!({"id": listed.id.to_string(), "size": listed.size, "posted": posted.to_string()})
    });
    let page: Value = page.collect();
    Ok(reply::json(&json!({"instances": page, "next": next})))
}

pub async fn describe(call: Call) -> Result<Response, Error> {
    let quoted = UrlParameters::parse(&call.parts, &["integers"])?.quoted()?;
    call.accepted(&[Format::Json])?;
    let key = call.key()?;
    let described = call.app.engine.describe(key).await?;
    call.entity_tag(Format::Json)
        .apply(description(&described, quoted))
}

pub async fn values(call: Call) -> Result<Response, Error> {
    let quoted = UrlParameters::parse(&call.parts, &["integers"])?.quoted()?;
    let format = call.accepted(&ALL_FORMATS)?.or(Format::Json);
    let key = call.key()?;
    let tag = call.entity_tag(format);
    if !tag.conditions_hold() {
        // No values will be sent, but a missing instance still gets its 404.
        call.app.engine.describe(key).await?;
        return tag.apply(());
    }
    let values = call.app.engine.export(key, format, quoted).await?;
    tag.apply(reply::streamed(values, &call.parts.headers))
}

pub async fn delete(call: Call) -> Result<StatusCode, Error> {
    UrlParameters::parse(&call.parts, &[])?;
    let key = call.key()?;
    report::record(|report| report.instance = Some(key.id));
    let instances = &call.app.engine.instances;
    if conditional::has_conditions(&call.parts.headers) {
        let exists = instances.posted(key).await?.is_some();
        let tag = exists.then(|| call.entity_tag(Format::Json));
        conditional::check_delete(&call.parts.headers, tag)?;
    }
    instances.delete(key).await?;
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
