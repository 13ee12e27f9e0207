//! Entity tags: how long a tagged reply may be kept, and the requests that depend on a tag.

use std::time::Duration;

use axum::http::header::{CACHE_CONTROL, ETAG, IF_MATCH, IF_NONE_MATCH, VARY};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};

use super::error::{Code, Error};
use super::headers::items;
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
    pub fn new(request: &Parts, format: Format, cache_control: HeaderValue) -> Self {
        let headers = &request.headers;
        let url = request.uri.path_and_query().map_or("", |url| url.as_str());
        let content_type = negotiate::content_type(headers, format);
        let source = format!("{} {content_type} {url}", env!("CARGO_PKG_VERSION"));
        let tag = format!("\"{}\"", &blake3::hash(source.as_bytes()).to_hex()[..32]);
        // A proxy that compresses a reply marks its tag as weak.
        let mut known = items(headers, IF_NONE_MATCH).map(|one| one.trim_start_matches("W/"));
        Self {
            is_expected: is_expected(headers, Some(&tag)),
            is_known: known.any(|one| one == tag || one == "*"),
            cache_control,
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

/// Puts all of `Vary` on one line. The CORS layer adds a line of its own, and nginx before 1.23
/// obeys only the last, so it would serve one cached format to every client.
pub async fn join_vary(mut response: Response) -> Response {
    let names = Vec::from_iter(items(response.headers(), VARY));
    if let Ok(line) = names.join(", ").try_into() {
        response.headers_mut().insert(VARY, line);
    }
    response
}

pub fn has_conditions(headers: &HeaderMap) -> bool {
    headers.contains_key(IF_MATCH) || headers.contains_key(IF_NONE_MATCH)
}

/// Holds a DELETE to its conditions. `tag` is that of the instance's description, if it exists.
pub fn check_delete(headers: &HeaderMap, tag: Option<EntityTag>) -> Result<(), Error> {
    let conditions_hold = match tag {
        Some(tag) => tag.conditions_hold(),
        None => !headers.contains_key(IF_MATCH),
    };
    conditions_hold.then_some(()).ok_or_else(failed)
}

/// Refuses a request that expects a tag of a route that has none.
pub fn check_untagged(headers: &HeaderMap) -> Result<(), Error> {
    is_expected(headers, None).then_some(()).ok_or_else(failed)
}

fn is_expected(headers: &HeaderMap, tag: Option<&str>) -> bool {
    !headers.contains_key(IF_MATCH)
        || items(headers, IF_MATCH).any(|one| Some(one) == tag || one == "*")
}

fn failed() -> Error {
    let detail = "the condition in If-Match or If-None-Match does not hold. Use the ETag that a GET \
        of this URL gives, or leave the header out";
    Error::new(Code::PreconditionFailed, detail)
}
