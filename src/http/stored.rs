//! Creating, listing, describing, exporting and deleting instances.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};

use super::Shared;
use super::body::Received;
use super::error::Error;
use super::negotiate::{ALL_FORMATS, Label, Wanted};
use super::reply::{self, Reply};
use super::url::{Query, Target};
use crate::formats::{Format, Shape, quote};
use crate::instances::{Created, Entry, Id, Key};
use crate::resources::{Reservation, Room};
use crate::solvers::Instance;

const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1000;

pub async fn create(
    State(app): Shared,
    target: Target,
    parts: Parts,
    body: Body,
) -> Result<Response, Error> {
    let (problem, field) = (target.problem, target.parameter());
    let query = Query::parse(
        &parts,
        field.iter().map(|field| field.name).chain(["integers"]),
    )?;
    let (parameter, quoted) = (query.parameter(field)?, query.quoted()?);
    let label = Label::of(&parts.headers, Shape::Instance)?;
    let format = Wanted::of(&parts.headers, &[Format::Json, Format::Text])?.or(Format::Json);
    app.instances.check_writable().await?;

    let (received, instances) = (
        Received::from(&app, label, body).await?,
        app.instances.clone(),
    );
    let storing = app.resources.run(received.len(), move |room| {
        let (input, _) = received.read(room, Shape::Instance, problem)?;
        let parameter = parameter.of_instance(parameter.merge(input.parameter)?.as_ref())?;
        Ok::<_, Error>(instances.create(Instance::new(problem, parameter, input.list)?, room)?)
    });
    let Created { entry, is_new } = storing.await?.await?;

    let reply = match format {
        Format::Text => Reply::new(
            format,
            format!("{}\n", entry.key.id),
            Reservation::default(),
        ),
        _ => description(&entry, quoted),
    };
    let location = [(
        LOCATION,
        format!("/v1/{}/instances/{}", problem.name, entry.key.id),
    )];
    Ok(if is_new {
        (StatusCode::CREATED, location, reply).into_response()
    } else {
        reply.into_response()
    })
}

pub async fn list(State(app): Shared, target: Target, parts: Parts) -> Result<Reply, Error> {
    let query = Query::parse(&parts, ["limit", "after"])?;
    Wanted::of(&parts.headers, &[Format::Json])?;
    let limit = query.count("limit", MAX_PAGE)?.unwrap_or(DEFAULT_PAGE);
    let after = query
        .text("after")
        .filter(|text| !text.is_empty())
        .map(|text| {
            let detail = || {
                format!(
                    "after is {}, but it must be an id, such as a page's next",
                    quote(text.as_bytes())
                )
            };
            Id::parse(text).ok_or_else(|| Error::malformed(detail()))
        });

    let found = app
        .instances
        .list(target.problem, after.transpose()?, limit + 1, |_| true)
        .await?;
    let next = found
        .keys()
        .nth(limit - 1)
        .filter(|_| found.len() > limit)
        .map(Id::to_string);
    let page = found.into_iter().take(limit).map(|(id, posted)| {
        let posted = humantime::format_rfc3339_millis(posted.max(std::time::UNIX_EPOCH));
        json!({"id": id.to_string(), "posted": posted.to_string()})
    });
    Ok(Reply::json(
        &json!({"instances": Value::from_iter(page), "next": next}),
    ))
}

pub async fn describe(State(app): Shared, target: Target, parts: Parts) -> Result<Reply, Error> {
    let quoted = Query::parse(&parts, ["integers"])?.quoted()?;
    Wanted::of(&parts.headers, &[Format::Json])?;
    Ok(description(
        &*app.instances.get(target.problem, target.id()?).await?,
        quoted,
    ))
}

pub async fn values(State(app): Shared, target: Target, parts: Parts) -> Result<Reply, Error> {
    let quoted = Query::parse(&parts, ["integers"])?.quoted()?;
    let format = Wanted::of(&parts.headers, &ALL_FORMATS)?.or(Format::Json);
    let entry = app.instances.get(target.problem, target.id()?).await?;
    let size = size_of_val(entry.solver.instance().values());
    let export = move |room: &mut Room| {
        let instance = entry.solver.instance();
        room.pin(entry.memory.bytes());
        room.reserve(size + Reply::list_bytes(instance.values().len(), format))?;
        let parameter = parameters(instance, quoted)
            .into_iter()
            .map(|(name, value)| format!("\"{name}\":{value},"));
        let opening = format!(
            "{{{}\"{}\":[",
            String::from_iter(parameter),
            instance.problem().list.name
        );
        Ok(Reply::list(
            room,
            instance.values().to_vec(),
            format,
            quoted,
            opening.into(),
        ))
    };
    app.resources.run(size, export).await
}

pub async fn delete(State(app): Shared, target: Target, parts: Parts) -> Result<StatusCode, Error> {
    Query::parse(&parts, [])?;
    app.instances
        .delete(Key {
            problem: target.problem.name,
            id: target.id()?,
        })
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

fn description(entry: &Entry, quoted: bool) -> Reply {
    let instance = entry.solver.instance();
    Reply::json(&json!({
        "id": entry.key.id.to_string(),
        "problem": entry.key.problem,
        "size": instance.values().len(),
        "parameters": parameters(instance, quoted),
    }))
}

fn parameters(instance: &Instance, quoted: bool) -> Map<String, Value> {
    let named = instance.problem().parameter.zip(instance.parameter());
    named
        .map(|(parameter, value)| {
            (
                parameter.field.name.to_owned(),
                reply::integer(value, quoted),
            )
        })
        .into_iter()
        .collect()
}
