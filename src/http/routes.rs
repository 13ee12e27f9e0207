//! Every route, and the layers that a request passes on its way to one.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::handler::Handler;
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, Uri};
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use tower_http::catch_panic::CatchPanicLayer;

use super::app::{App, AppState};
use super::conditional::join_vary;
use super::error::{Code, Error};
use super::{answers, catalogue, guard, observe, pages, stored};
use crate::formats::{quote, quote_up_to};

pub fn router(app: Arc<App>) -> Router {
    let mut router = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readyz))
        .merge(pages::routes())
        .method_not_allowed_fallback(wrong_method)
        .merge(guarded_routes(&app))
        .fallback(no_route)
        .layer(CatchPanicLayer::custom(|_| {
            Error::internal().into_response()
        }))
        .layer(from_fn_with_state(app.clone(), guard::refuse_other_sites));
    if let Some(cors) = guard::cors(&app.settings) {
        router = router.layer(cors).layer(map_response(join_vary));
    }
    router
        .layer(from_fn_with_state(app.clone(), observe::observe))
        .with_state(app)
}

/// The routes that need a token, if the server has any.
fn guarded_routes(app: &Arc<App>) -> Router<Arc<App>> {
    let require_write = from_fn_with_state(app.clone(), guard::require_write);
    let create = stored::create.layer(require_write.clone());
    let delete = stored::delete.layer(require_write);
    Router::new()
        .route("/v1/problems", get(catalogue::problems))
        .route("/v1/{problem}/instances", get(stored::list).post(create))
        .route(
            "/v1/{problem}/instances/{id}",
            get(stored::describe).delete(delete),
        )
        .route("/v1/{problem}/instances/{id}/values", get(stored::values))
        .route(
            "/v1/{problem}/instances/{id}/queries",
            get(answers::query_by_url).post(answers::answer),
        )
        .route(
            "/v1/{problem}/instances/{id}/explain",
            post(answers::explain),
        )
        .route("/v1/{problem}/solve", post(answers::answer))
        .route("/v1/{problem}/explain", post(answers::explain))
        .route("/v1/{problem}/parse", post(answers::parse))
        .route("/metrics", get(metrics))
        .method_not_allowed_fallback(wrong_method)
        .route_layer(from_fn_with_state(app.clone(), guard::require_read))
}

async fn readyz(State(app): AppState) -> Result<&'static str, Error> {
    if app.stopping.is_cancelled() {
        Err(Error::new(Code::Overloaded, "the server is stopping"))
    } else {
        Ok("ok\n")
    }
}

async fn metrics(State(app): AppState) -> Result<impl IntoResponse, Error> {
    app.metrics
        .memory_reserved
        .set(app.engine.reserved() as i64);
    let text = app.metrics.text().map_err(|_| Error::internal())?;
    Ok((
        [(
            CONTENT_TYPE,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )],
        text,
    ))
}

/// The path is shown as far as the log shows it, since a mistake is often at its end.
async fn no_route(uri: Uri) -> Error {
    let path = quote_up_to(uri.path().as_bytes(), observe::MAX_LOGGED_PATH);
    Error::not_found(format!("there is no route {path}; /docs lists them all"))
}

async fn wrong_method(method: Method) -> Error {
    let method = quote(method.as_str().as_bytes());
    Error::new(
        Code::MethodNotAllowed,
        format!("this route does not take {method}; the Allow header lists what it does"),
    )
}
