//! From what the engine gives to an HTTP response.

use axum::body::Body;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::negotiate::{BINARY, JSON};
use crate::engine::Reply;
use crate::formats::{Format, Skipped};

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

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let content_type = match self.format {
            Format::Json => JSON,
            Format::Text => "text/plain; charset=utf-8",
            Format::Binary => BINARY,
        };
        let mut headers = skipped_lines(&self.skipped);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
        headers.insert(CONTENT_LENGTH, self.length.into());
        let mut response = Response::new(Body::from_stream(self.pieces));
        *response.headers_mut() = headers;
        response
    }
}

/// The entity tag of a GET on an instance. An id fixes its instance, so the URL, the format and the
/// release fix the reply.
pub struct EntityTag {
    tag: String,
    /// Whether the client has that reply already.
    pub is_known: bool,
}

impl EntityTag {
    pub fn of(parts: &Parts, format: Format) -> Self {
        let url = parts.uri.path_and_query().map_or("", |url| url.as_str());
        let source = format!("{} {format:?} {url}", env!("CARGO_PKG_VERSION"));
        let tag = format!("\"{}\"", &blake3::hash(source.as_bytes()).to_hex()[..32]);
        let lines = parts.headers.get_all(IF_NONE_MATCH).iter();
        let mut offered = lines.flat_map(|line| line.to_str().unwrap_or_default().split(','));
        // A proxy that compresses a reply marks its tag as weak.
        let is_known =
            offered.any(|one| [&tag, "*"].contains(&one.trim().trim_start_matches("W/")));
        Self { tag, is_known }
    }

    /// `reply` with the tag, or 304 in its place if the client has it.
    pub fn apply(self, reply: impl IntoResponse) -> Response {
        let headers = [(ETAG, self.tag), (VARY, "Accept".to_owned())];
        if self.is_known {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else {
            (headers, reply).into_response()
        }
    }
}
