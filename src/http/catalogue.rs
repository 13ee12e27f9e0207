//! `GET /v1/problems`.

use axum::http::request::Parts;
use serde_json::{Value, json};

use super::error::Error;
use super::negotiate::Wanted;
use super::reply::Reply;
use super::url::Query;
use crate::formats::Format;
use crate::solvers::{Field, MAX_COUNT, PROBLEMS, Problem, Role};

pub async fn problems(parts: Parts) -> Result<Reply, Error> {
    Query::parse(&parts, [])?;
    Wanted::of(&parts.headers, &[Format::Json])?;
    Ok(Reply::json(&json!({"problems": PROBLEMS.map(describe)})))
}

fn describe(problem: &Problem) -> Value {
    let list = |field: Field| json!({"name": field.name, "min": field.min, "max": field.max, "max_count": MAX_COUNT});
    let mut values = list(problem.list);
    values["repeats"] = if problem.merges_repeats {
        "merged"
    } else {
        "refused"
    }
    .into();

    let mut example = json!({});
    let parameter = problem.parameter.map(|parameter| {
        let Field { name, min, max, .. } = parameter.field;
        example[name] = problem.example.parameter.into();
        json!({"name": name, "min": min, "max": max, "per_query": parameter.role == Role::PerQuery})
    });
    example[problem.list.name] = problem.example.list.into();
    example[problem.query.name] = problem.example.queries.into();
    json!({
        "name": problem.name,
        "title": problem.title,
        "summary": problem.summary,
        "list": values,
        "parameter": parameter,
        "query": list(problem.query),
        "example": example,
    })
}
