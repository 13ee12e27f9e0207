//! The outermost layer: a request's id, its log line and its metrics.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header::X_CONTENT_TYPE_OPTIONS;
use axum::http::{HeaderName, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;

use super::Shared;
use super::error::{Code, Error};

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub async fn observe(State(app): Shared, request: Request, next: Next) -> Response {
    let began = Instant::now();
    let id = request
        .headers()
        .get(REQUEST_ID)
        .filter(|id| is_plain(id))
        .cloned()
        .unwrap_or_else(new_id);
    let (uri, matched) = (
        request.uri().clone(),
        request.extensions().get::<MatchedPath>().cloned(),
    );
    let method = [
        Method::GET,
        Method::POST,
        Method::DELETE,
        Method::HEAD,
        Method::OPTIONS,
    ];
    let method = method
        .iter()
        .find(|known| *known == request.method())
        .map_or("other", Method::as_str);

    let mut response = next.run(request).await;

    let (route, status) = (
        matched.as_ref().map_or("unmatched", MatchedPath::as_str),
        response.status(),
    );
    let (elapsed, error) = (began.elapsed(), response.extensions().get::<Error>());
    let labels = [
        ("method", method.into()),
        ("route", route.into()),
        ("status", status.as_str().into()),
    ];
    app.metrics.requests.get_or_create(&labels).inc();
    app.metrics
        .request_seconds
        .get_or_create(&[("route", route.into())])
        .observe(elapsed.as_secs_f64());
    if error.is_some_and(|error| error.code == Code::Overloaded) && route != "/readyz" {
        app.metrics.shed.inc();
    }

    if error.is_some() || !matches!(route, "/healthz" | "/readyz") {
        let (request_id, micros) = (id.to_str().unwrap_or_default(), elapsed.as_micros() as u64);
        let (path, status) = (
            &uri.path()[..uri.path().floor_char_boundary(200)],
            status.as_u16(),
        );
        match error.map(|error| error.detail.as_str()) {
            Some(detail) if status >= 500 => {
                tracing::warn!(request_id, method, path, status, micros, detail, "request")
            }
            detail => tracing::info!(request_id, method, path, status, micros, detail, "request"),
        }
    }
    response.headers_mut().insert(REQUEST_ID, id);
    response
        .headers_mut()
        .insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// Whether a client's own id is safe to repeat in headers and logs.
fn is_plain(id: &HeaderValue) -> bool {
    (1..=64).contains(&id.len())
        && id
            .as_bytes()
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
}

fn new_id() -> HeaderValue {
    // Each `RandomState` has keys of its own.
    HeaderValue::try_from(format!("{:016x}", RandomState::new().hash_one(())))
        .unwrap_or(HeaderValue::from(0))
}
