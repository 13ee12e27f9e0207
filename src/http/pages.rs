//! The playground, the browsable specification, and the files that they load.
//!
//! Every address in them is relative, so a proxy may serve them under a prefix.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flate2::read::GzDecoder;
use rust_embed::{Embed, EmbeddedFile};

use super::error::Error;

/// Allows this server's files and nothing inline. Swagger UI's icons are `data:` images.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";

const SPECIFICATION: &str = include_str!("../../openapi.yaml");

/// A release build holds these files. A debug build reads them from the folder on each request.
#[derive(Embed)]
#[folder = "web"]
struct Web;

/// The media type and the bytes of each file of Swagger UI that `/docs` loads. They are embedded
/// gzipped, and expanded on first use so that every client can read them.
static SWAGGER_FILES: LazyLock<HashMap<&str, (String, Vec<u8>)>> = LazyLock::new(|| {
    let expand = |name| {
        let file = utoipa_swagger_ui::serve(name, Arc::default()).ok()??;
        let mut bytes = Vec::new();
        GzDecoder::new(&*file.bytes).read_to_end(&mut bytes).ok()?;
        Some((name, (file.content_type, bytes)))
    };
    ["swagger-ui-bundle.js", "swagger-ui.css"]
        .into_iter()
        .filter_map(expand)
        .collect()
});

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let specification = async || reply("application/yaml", SPECIFICATION);
    Router::new()
        .route("/", get(async || own_file("index.html")))
        .route("/docs", get(async || own_file("docs.html")))
        .route("/docs/", get(docs_one_level_down))
        .route("/openapi.yaml", get(specification))
        .route("/web/{*file}", get(file))
}

/// A final slash puts the page one level further down, so its addresses must lead one level up.
async fn docs_one_level_down() -> Result<Response, Error> {
    let file = find("docs.html")?;
    let page = String::from_utf8_lossy(&file.data).replace("\"./", "\"../");
    Ok(reply(file.metadata.mimetype(), page))
}

async fn file(name: Result<Path<String>, PathRejection>) -> Result<Response, Error> {
    let name = name.as_ref().map_or("", |name| name.as_str());
    own_file(name).or_else(|not_found| {
        let (media_type, bytes) = SWAGGER_FILES.get(name).ok_or(not_found)?;
        Ok(reply(media_type, bytes.as_slice()))
    })
}

fn own_file(name: &str) -> Result<Response, Error> {
    let file = find(name)?;
    Ok(reply(file.metadata.mimetype(), file.data))
}

fn find(name: &str) -> Result<EmbeddedFile, Error> {
    Web::get(name)
        .ok_or_else(|| Error::not_found("the pages have no such file; the playground is at /"))
}

fn reply(media_type: &str, body: impl IntoResponse) -> Response {
    let mut content_type = media_type.to_owned();
    if media_type.starts_with("text/") {
        content_type += "; charset=utf-8";
    }
    let headers = [
        (CONTENT_TYPE, content_type.as_str()),
        (CONTENT_SECURITY_POLICY, POLICY),
        // After an upgrade, an old module must not meet a new one.
        (CACHE_CONTROL, "no-cache"),
    ];
    (headers, body).into_response()
}
