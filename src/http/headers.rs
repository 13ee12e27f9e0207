//! The names of headers that the `http` crate lacks, and the reading of a header that is a list.

use axum::http::{HeaderMap, HeaderName};

pub const FORWARDED_PREFIX: HeaderName = HeaderName::from_static("x-forwarded-prefix");
pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
pub const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");

/// The items of a header, whether they stand on several lines or between commas.
pub fn items(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(name).into_iter();
    let items = lines.flat_map(|line| line.to_str().unwrap_or_default().split(','));
    items.map(str::trim)
}
