//! The static pages.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new().route(
        "/openapi.yaml",
        get(async || ([(CONTENT_TYPE, "application/yaml")], include_str!("../../openapi.yaml"))),
    )
}
