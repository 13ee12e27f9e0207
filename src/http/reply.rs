//! From what the engine gives to an HTTP response.

use axum::body::Body;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::error::{self, Error, problem_json};
use super::negotiate::{self, JSON};
use crate::engine::Reply;
use crate::formats::Skipped;

pub const SKIPPED_LINES: HeaderName = HeaderName::from_static("solverd-skipped-lines");

pub fn json(value: &Value) -> Response {
    ([(CONTENT_TYPE, JSON)], format!("{value}\n")).into_response()
}

/// The header that lists the skipped lines, if there are any.
pub fn skipped_lines(skipped: &Skipped) -> HeaderMap {
    let mut headers = HeaderMap::new();
    let lines: Vec<String> = skipped.lines().iter().map(usize::to_string).collect();
    if !lines.is_empty()
        && let Ok(list) = lines.join(", ").try_into()
    {
        headers.insert(SKIPPED_LINES, list);
    }
    headers
}

/// `reply`, labelled as the request's headers ask.
pub fn streamed(mut reply: Reply, request: &HeaderMap) -> Response {
    if let Some(refusal) = reply.refusal.take() {
        return with_report(refusal, reply);
    }
    let content_type = negotiate::content_type(request, reply.format);
    let mut headers = skipped_lines(&reply.skipped);
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    // Without this, a reply that fails midway would look whole over HTTP/1.0.
    headers.insert(CONTENT_LENGTH, reply.length.into());
    let mut response = Response::new(Body::from_stream(reply.pieces));
    *response.headers_mut() = headers;
    response
}

/// The response to `refusal`, with the JSON in `report` as its last member.
fn with_report(refusal: Error, report: Reply) -> Response {
    let members = problem_json(error::status(refusal.code), &refusal);
    let unclosed = members.strip_suffix("}\n").unwrap_or_default();
    let around = [format!(r#"{unclosed},"report":"#), "}\n".to_owned()];
    let length = report.length + around.iter().map(String::len).sum::<usize>();
    let [start, end] = around.map(|text| stream::iter([Ok(text.into())]));
    let mut response = refusal.into_response();
    response.headers_mut().insert(CONTENT_LENGTH, length.into());
    *response.body_mut() = Body::from_stream(start.chain(report.pieces).chain(end));
    response
}
