//! The playground, the browsable specification, and the files that they load.
//!
//! Every address in them is relative, so a proxy may serve them under a prefix.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flate2::read::GzDecoder;

use super::error::Error;

/// Allows this server's files and nothing inline. Swagger UI's icons are `data:` images.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HTML: &str = "text/html; charset=utf-8";
const PLAYGROUND: &str = include_str!("../../web/index.html");
const DOCS: &str = include_str!("../../web/docs.html");
const SPECIFICATION: &str = include_str!("../../openapi.yaml");

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_bytes!(concat!("../../web/", $name)).as_slice())),*]
    };
}

const OWN_FILES: &[(&str, &[u8])] = &embed![
    "api.js",
    "autotune.js",
    "axis.js",
    "background.js",
    "circus.js",
    "command.js",
    "docs.css",
    "docs.js",
    "dom.js",
    "editor.js",
    "field.js",
    "icon.svg",
    "main.js",
    "read.js",
    "results.js",
    "sketch.js",
    "stored.js",
    "style.css",
    "table.js",
    "token.js",
    "worker.js",
    "wrong-queue.js",
];

/// Embedded gzipped, and expanded once, on first use, into what every client can read.
static SWAGGER_FILES: LazyLock<HashMap<&str, Vec<u8>>> = LazyLock::new(|| {
    let expand = |name| {
        let file = utoipa_swagger_ui::serve(name, Arc::default()).ok()??;
        let mut bytes = Vec::new();
        GzDecoder::new(&*file.bytes).read_to_end(&mut bytes).ok()?;
        Some((name, bytes))
    };
    ["swagger-ui-bundle.js", "swagger-ui.css"]
        .into_iter()
        .filter_map(expand)
        .collect()
});

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new()
        .route("/", get(async || reply(HTML, PLAYGROUND)))
        .route("/docs", get(async || reply(HTML, DOCS)))
        // The final slash puts the page one level further down.
        .route(
            "/docs/",
            get(async || reply(HTML, DOCS.replace("\"./", "\"../"))),
        )
        .route(
            "/openapi.yaml",
            get(async || reply("application/yaml", SPECIFICATION)),
        )
        .route("/web/{file}", get(file))
}

async fn file(name: Result<Path<String>, PathRejection>) -> Result<Response, Error> {
    let name = name.as_ref().map_or("", |name| name.as_str());
    let own = OWN_FILES
        .iter()
        .find(|(own, _)| *own == name)
        .map(|(_, bytes)| *bytes);
    let bytes = own
        .or_else(|| SWAGGER_FILES.get(name).map(Vec::as_slice))
        .ok_or_else(|| Error::not_found("the pages have no such file; the playground is at /"))?;
    let media_type = match name.rsplit_once('.') {
        Some((_, "css")) => "text/css; charset=utf-8",
        Some((_, "svg")) => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(reply(media_type, bytes))
}

fn reply(media_type: &'static str, body: impl IntoResponse) -> Response {
    let headers = [
        (CONTENT_TYPE, media_type),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // After an upgrade, an old module must not meet a new one.
        (CACHE_CONTROL, "no-cache"),
    ];
    (headers, body).into_response()
}
