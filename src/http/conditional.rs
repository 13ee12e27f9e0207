//! Entity tags: how long a tagged reply may be kept, and the requests that depend on a tag.

use std::time::Duration;

use axum::http::header::{CACHE_CONTROL, ETAG, IF_MATCH, IF_NONE_MATCH, VARY};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};

use super::call::Call;
use super::error::{Code, Error};
use super::negotiate;
use crate::formats::Format;

/// The `Cache-Control` of every reply that has a tag.
pub fn cache_control(max_age: Option<Duration>, is_private: bool) -> HeaderValue {
    let scope = if is_private { "private, " } else { "" };
    let directives = match max_age {
        Some(age) => format!("{scope}max-age={}", age.as_secs()),
        None => format!("{scope}no-cache"),
    };
    HeaderValue::try_from(directives).expect("these words are a valid header")
}

/// The entity tag of a GET on an instance. An id fixes its instance, so the URL, the media type and
/// the release fix the reply.
pub struct EntityTag {
    tag: String,
    cache_control: HeaderValue,
    /// Whether `If-Match` allows this tag.
    is_expected: bool,
    /// Whether `If-None-Match` says that the client has this reply already.
    is_known: bool,
}

impl EntityTag {
    pub fn of(call: &Call, format: Format) -> Self {
        let headers = &call.parts.headers;
        let url = call
            .parts
            .uri
            .path_and_query()
            .map_or("", |url| url.as_str());
        let content_type = negotiate::content_type(headers, format);
        let source = format!("{} {content_type} {url}", env!("CARGO_PKG_VERSION"));
        let tag = format!("\"{}\"", &blake3::hash(source.as_bytes()).to_hex()[..32]);
        // A proxy that compresses a reply marks its tag as weak.
        let mut known = listed(headers, IF_NONE_MATCH).map(|one| one.trim_start_matches("W/"));
        Self {
            is_expected: is_expected(headers, Some(&tag)),
            is_known: known.any(|one| one == tag || one == "*"),
            cache_control: call.app.cache_control.clone(),
            tag,
        }
    }

    /// Whether the request is to be carried out, and not answered with 304 or 412.
    pub fn conditions_hold(&self) -> bool {
        self.is_expected && !self.is_known
    }

    /// `reply` with the tag, or 304 or 412 in its place.
    pub fn apply(self, reply: impl IntoResponse) -> Result<Response, Error> {
        if !self.is_expected {
            return Err(failed());
        }
        let tag = [(ETAG, self.tag)];
        let caching = [
            (CACHE_CONTROL, self.cache_control),
            (VARY, HeaderValue::from_static("Accept")),
        ];
        if self.is_known {
            Ok((StatusCode::NOT_MODIFIED, tag, caching).into_response())
        } else {
            Ok((tag, caching, reply).into_response())
        }
    }
}

pub fn has_conditions(headers: &HeaderMap) -> bool {
    headers.contains_key(IF_MATCH) || headers.contains_key(IF_NONE_MATCH)
}

/// Holds a DELETE to its conditions, which are about the instance's description.
pub fn check_delete(call: &Call, exists: bool) -> Result<(), Error> {
    let conditions_hold = if exists {
        EntityTag::of(call, Format::Json).conditions_hold()
    } else {
        !call.parts.headers.contains_key(IF_MATCH)
    };
    conditions_hold.then_some(()).ok_or_else(failed)
}

/// Refuses a request that expects a tag of a route that has none.
pub fn check_untagged(headers: &HeaderMap) -> Result<(), Error> {
    is_expected(headers, None).then_some(()).ok_or_else(failed)
}

fn is_expected(headers: &HeaderMap, tag: Option<&str>) -> bool {
    !headers.contains_key(IF_MATCH)
        || listed(headers, IF_MATCH).any(|one| Some(one) == tag || one == "*")
}

/// The tags on every line of a header.
fn listed(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(name).into_iter();
    let items = lines.flat_map(|line| line.to_str().unwrap_or_default().split(','));
    items.map(str::trim)
}

fn failed() -> Error {
    let detail = "the condition in If-Match or If-None-Match does not hold. Use the ETag that a GET \
        of this URL gives, or leave the header out";
    Error::new(Code::PreconditionFailed, detail)
}
