//! The HTTP client beneath object_store. It changes two replies that object_store handles badly and
//! has no setting for.

use std::io::{self, ErrorKind};

use async_trait::async_trait;
use axum::http::StatusCode;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};

use crate::instances::Id;

#[derive(Debug)]
pub struct Connector;

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let client = ReqwestConnector::default().connect(options)?;
        Ok(HttpClient::new(Transport(client)))
    }
}

#[derive(Debug)]
struct Transport(HttpClient);

#[async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let query = request.uri().query().unwrap_or_default();
        let is_listing = query.contains("list-type=");
        let reply = self.0.execute(request).await?;
        match reply.status() {
            StatusCode::INSUFFICIENT_STORAGE => Err(storage_full(reply).await),
            StatusCode::OK if is_listing => without_stray_keys(reply).await,
            _ => Ok(reply),
        }
    }
}

/// object_store repeats a call after any 5xx status, but not after an error of an unknown kind.
async fn storage_full(reply: HttpResponse) -> HttpError {
    let status = reply.status();
    let body = reply.into_body().bytes().await.unwrap_or_default();
    let message = format!("{status}: {}", String::from_utf8_lossy(&body));
    let cause = io::Error::new(ErrorKind::StorageFull, message);
    HttpError::new(HttpErrorKind::Unknown, cause)
}

/// Leaves only records in a listing. object_store refuses a whole page for one name that it cannot
/// take as a path, such as `a//b`, `a/..` or one with a control character.
async fn without_stray_keys(reply: HttpResponse) -> Result<HttpResponse, HttpError> {
    let (head, body) = reply.into_parts();
    let body = body.bytes().await?;
    let listing = String::from_utf8_lossy(&body);
    let listing = retain_elements(&listing, "CommonPrefixes", |_| false);
    let listing = retain_elements(&listing, "Contents", is_record);
    Ok(HttpResponse::from_parts(head, listing.into()))
}

/// Removes each element called `name`, unless its content passes `keep`.
///
/// A search finds the tags, because XML has no bare `<` in its text.
fn retain_elements(xml: &str, name: &str, keep: fn(&str) -> bool) -> String {
    let start_tag = format!("<{name}>");
    let end_tag = format!("</{name}>");
    let mut kept = String::with_capacity(xml.len());
    for piece in xml.split_inclusive(&end_tag) {
        match piece.split_once(&start_tag) {
            Some((before, content)) if !keep(content) => kept.push_str(before),
            _ => kept.push_str(piece),
        }
    }
    kept
}

/// Whether the key in this entry of a listing ends with a slash and an id.
fn is_record(entry: &str) -> bool {
    let name = entry
        .split_once("</Key>")
        .and_then(|(key, _)| key.rsplit('/').next());
    name.and_then(Id::parse).is_some()
}
