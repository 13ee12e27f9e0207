//! From an HTTP request to what the engine takes.

use std::io;

use axum::body::{Body, HttpBody};
use axum::http::request::Parts;
use futures_util::{StreamExt, TryStreamExt};

use super::error::{Code, Error};
use super::negotiate;
use super::url::Query;
use crate::engine::{Request, Upload};
use crate::formats::Shape;
use crate::solvers::Problem;

/// What the URL and the headers say of a body that is to have `shape`.
pub fn request(
    problem: &'static Problem,
    shape: Shape,
    parts: &Parts,
    query: &Query,
) -> Result<Request, Error> {
    Ok(Request {
        problem,
        parameter: query.parameter(problem)?,
        quoted: query.quoted()?,
        label: negotiate::label(&parts.headers, shape)?,
        column: query.text("column").map(str::to_owned),
    })
}

pub fn upload(body: Body) -> Upload {
    let declared = body.size_hint().exact();
    Upload {
        length: declared.map(|length| usize::try_from(length).unwrap_or(usize::MAX)),
        chunks: body.into_data_stream().map_err(broken_body).boxed(),
    }
}

fn broken_body(error: axum::Error) -> Error {
    match error.into_inner().downcast::<io::Error>() {
        Ok(stall) if stall.kind() == io::ErrorKind::TimedOut => {
            Error::new(Code::Timeout, stall.to_string())
        }
        _ => Error::malformed("the body ended early, or its chunks are not well formed"),
    }
}
