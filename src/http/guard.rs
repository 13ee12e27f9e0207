//! Who may call: tokens, and the checks that keep web pages away from a private server.
//!
//! The router decides which routes each of these layers guards.

use std::net::IpAddr;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::{
    ACCEPT, ACCEPT_ENCODING, AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE, ETAG, HOST, IF_MATCH,
    IF_NONE_MATCH, LOCATION, ORIGIN, RETRY_AFTER, WWW_AUTHENTICATE,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, Uri, Version};
use axum::middleware::Next;
use axum::response::Response;
use tower_http::cors::CorsLayer;

use super::Settings;
use super::app::AppState;
use super::error::{Code, Error};
use super::headers::{REQUEST_ID, TRACEPARENT};
use super::tokens::{self, Permission, Tokens};
use crate::formats::quote;
use crate::instances::Access;
use crate::report;

/// Lets through a request with any valid token, or every request if the server has no tokens.
pub async fn require_read(
    State(app): AppState,
    request: Request,
    next: Next,
) -> Result<Response, Error> {
    authenticate(&app.tokens, request.headers())?;
    Ok(next.run(request).await)
}

/// Lets through only a request that may change the store.
pub async fn require_write(
    State(app): AppState,
    request: Request,
    next: Next,
) -> Result<Response, Error> {
    let permission = authenticate(&app.tokens, request.headers())?;
    if app.settings.access == Access::ReadOnly {
        let detail = "this server is read-only, so it cannot create or delete";
        return Err(Error::new(Code::Forbidden, detail));
    }
    if permission == Permission::Read {
        let detail = "this is a read token, so it cannot create or delete";
        return Err(Error::new(Code::InsufficientScope, detail));
    }
    Ok(next.run(request).await)
}

fn authenticate(tokens: &Tokens, headers: &HeaderMap) -> Result<Permission, Error> {
    if tokens.is_empty() {
        return Ok(Permission::Write);
    }
    let token = bearer_token(headers).map(tokens::hash).ok_or_else(|| {
        let detail = "this server needs a token; send it in the header Authorization: Bearer TOKEN";
        Error::new(Code::Unauthorized, detail)
    })?;
    report::record(|report| report.token = Some(token));
    tokens.permission(&token).ok_or_else(|| {
        let detail = "the token is not one that this server was given";
        Error::new(Code::InvalidToken, detail)
    })
}

fn bearer_token(headers: &HeaderMap) -> Option<&[u8]> {
    const SCHEME: &[u8] = b"Bearer ";
    let header = headers.get(AUTHORIZATION)?.as_bytes();
    let (scheme, token) = header.split_at_checked(SCHEME.len())?;
    scheme.eq_ignore_ascii_case(SCHEME).then_some(token)
}

/// RFC 9112 asks for this, and hyper leaves it to the application.
pub fn require_one_host(request: &Request) -> Result<(), Error> {
    match request.headers().get_all(HOST).iter().count() {
        1 => Ok(()),
        0 if request.version() == Version::HTTP_10 => Ok(()),
        count => Err(Error::malformed(format!(
            "the request has {count} Host headers. Use exactly one"
        ))),
    }
}

/// Refuses what a browser sends on behalf of a site that is not listed.
pub async fn refuse_other_sites(
    State(app): AppState,
    request: Request,
    next: Next,
) -> Result<Response, Error> {
    let listed = &app.settings.cors_origins;
    if app.tokens.is_empty() && !is_probe(request.uri().path()) {
        check_host(listed, request.headers())?;
    }
    if !request.method().is_safe() {
        check_origin(listed, request.headers())?;
    }
    Ok(next.run(request).await)
}

/// A probe's reply tells nothing private, and some platforms send it under a public name.
pub fn is_probe(path: &str) -> bool {
    matches!(path, "/healthz" | "/readyz")
}

/// Lets pages of the listed origins call the API and read its replies.
pub fn cors(settings: &Settings) -> Option<CorsLayer> {
    if settings.cors_origins.is_empty() {
        return None;
    }
    let origins = settings
        .cors_origins
        .iter()
        .flat_map(|origin| origin.parse());
    let layer = CorsLayer::new()
        .allow_origin(Vec::<HeaderValue>::from_iter(origins))
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers([
            ACCEPT,
            AUTHORIZATION,
            CONTENT_ENCODING,
            CONTENT_TYPE,
            IF_MATCH,
            IF_NONE_MATCH,
            REQUEST_ID,
            TRACEPARENT,
            // Tracing libraries send this beside `traceparent`.
            HeaderName::from_static("tracestate"),
        ])
        .expose_headers([
            ACCEPT_ENCODING,
            ETAG,
            LOCATION,
            REQUEST_ID,
            RETRY_AFTER,
            WWW_AUTHENTICATE,
            super::reply::SKIPPED_LINES,
        ])
        .max_age(Duration::from_mins(10));
    Some(layer)
}

/// A site can point its own name at a private address such as 127.0.0.1, which makes the server its
/// own origin. The name in `Host` gives that away. The address that the server listens on says
/// nothing, since a container listens on all of them even if it is published on loopback.
fn check_host(listed: &[String], headers: &HeaderMap) -> Result<(), Error> {
    let Some(header) = headers.get(HOST) else {
        return Ok(());
    };
    let authority = Authority::try_from(header.as_bytes());
    if authority.is_ok_and(|authority| is_allowed_host(listed, authority.host())) {
        return Ok(());
    }
    let remedy = "with no token, this server answers only to IP addresses and private names \
        such as localhost. Set --token, or list the site with --cors-origin";
    Err(forbidden("host", header.as_bytes(), remedy))
}

fn is_allowed_host(listed: &[String], host: &str) -> bool {
    let host = host.to_ascii_lowercase();
    let mut origins = listed.iter().flat_map(|origin| origin.parse::<Uri>());
    is_private_host(&host) || origins.any(|origin| origin.host() == Some(&host))
}

/// Whether no public site can own this name, which is in lower case.
fn is_private_host(host: &str) -> bool {
    const PRIVATE_ENDINGS: [&str; 6] = [
        ".localhost",
        ".local",
        ".internal",
        ".svc",
        ".test",
        ".home.arpa",
    ];
    // A name may be written with a final dot.
    let dotted = format!(".{}", host.trim_end_matches('.'));
    !host.contains('.')
        || PRIVATE_ENDINGS
            .iter()
            .any(|ending| dotted.ends_with(ending))
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

/// tower-http's `csrf` has the same rule, but cannot trust the origin of an app or an extension,
/// such as `tauri://localhost`.
fn check_origin(listed: &[String], headers: &HeaderMap) -> Result<(), Error> {
    let origin = headers
        .get(ORIGIN)
        .map_or(&b"null"[..], |origin| origin.as_bytes());
    if is_same_origin(headers) || listed.iter().any(|listed| listed.as_bytes() == origin) {
        return Ok(());
    }
    Err(forbidden("origin", origin, "list it with --cors-origin"))
}

/// Whether a request comes from this server's own pages, or from no page at all.
fn is_same_origin(headers: &HeaderMap) -> bool {
    if let Some(site) = headers.get("sec-fetch-site") {
        return site == "same-origin" || site == "none";
    }
    // Browsers leave that header out for plain HTTP beyond loopback, but still send `Origin`.
    let Some(origin) = headers.get(ORIGIN) else {
        return true;
    };
    let Some((_scheme, authority)) = origin.to_str().unwrap_or_default().split_once("://") else {
        return false;
    };
    headers.get(HOST).is_some_and(|host| host == authority)
}

fn forbidden(what: &str, value: &[u8], remedy: &str) -> Error {
    let detail = format!("the {what} {} is not allowed; {remedy}", quote(value));
    Error::new(Code::Forbidden, detail)
}
