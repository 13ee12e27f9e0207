//! `GET /v1/problems`.

use axum::http::request::Parts;
use axum::response::Response;
use serde_json::{Value, json};

use super::error::Error;
use super::url::UrlParameters;
use super::{negotiate, reply};
use crate::formats::Format;
use crate::solvers::{Field, MAX_COUNT, PROBLEMS, Problem};

pub async fn problems(parts: Parts) -> Result<Response, Error> {
    UrlParameters::parse(&parts, &[])?;
    negotiate::accepted(&parts.headers, &[Format::Json])?;
    Ok(reply::json(&json!({"problems": PROBLEMS.map(describe)})))
}

fn describe(problem: &Problem) -> Value {
    let mut list = describe_field(problem.list, "max_count", MAX_COUNT);
    let repeats = if problem.merges_repeats {
        "merged"
    } else {
        "refused"
    };
    list["repeats"] = repeats.into();
    let per_query = problem.per_query().is_some();
    let parameter = problem
        .parameter
        .map(|parameter| describe_field(parameter.field, "per_query", per_query));
    json!({
        "name": problem.name,
        "title": problem.title,
        "summary": problem.summary,
        "list": list,
        "parameter": parameter,
        "query": describe_field(problem.query, "max_count", MAX_COUNT),
        "example": example(problem),
    })
}

/// A field's name and range, and one more fact about it.
fn describe_field(field: Field, fact: &str, value: impl Into<Value>) -> Value {
    json!({"name": field.name, "min": field.min, "max": field.max, fact: value.into()})
}

fn example(problem: &Problem) -> Value {
    let mut example = json!({});
    if let Some(parameter) = problem.parameter {
        example[parameter.field.name] = problem.example.parameter.into();
    }
    example[problem.list.name] = problem.example.list.into();
    example[problem.query.name] = problem.example.queries.into();
    example
}
