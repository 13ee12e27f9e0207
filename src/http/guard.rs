//! Who may call: the token, and the checks that keep web pages away from a local server.

use std::net::IpAddr;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::{
    ACCEPT, AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE, HOST, LOCATION, ORIGIN, RETRY_AFTER,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, Uri};
use axum::middleware::Next;
use axum::response::Response;
use tower_http::cors::CorsLayer;

use super::Shared;
use super::error::{Code, Error};
use super::observe::REQUEST_ID;
use crate::cli::config::Config;
use crate::formats::quote;

pub async fn check(State(app): Shared, request: Request, next: Next) -> Result<Response, Error> {
    let (config, headers, path) = (&app.config, request.headers(), request.uri().path());
    if config.token.is_none() && config.listen.ip().is_loopback() {
        check_host(config, headers)?;
    }
    if !request.method().is_safe() {
        check_origin(config, headers)?;
    }
    if let Some(token) = config
        .token
        .as_ref()
        .filter(|_| path.starts_with("/v1") || path == "/metrics")
    {
        check_token(token, headers)?;
    }
    Ok(next.run(request).await)
}

/// Lets the listed origins read replies.
pub fn cors(config: &Config) -> Option<CorsLayer> {
    let origins: Vec<HeaderValue> = config
        .cors_origin
        .iter()
        .filter_map(|origin| origin.parse().ok())
        .collect();
    (!origins.is_empty()).then(|| {
        CorsLayer::new()
            .allow_origin(origins)
            .allow_methods([Method::GET, Method::POST, Method::DELETE])
            .allow_headers([
                ACCEPT,
                AUTHORIZATION,
                CONTENT_ENCODING,
                CONTENT_TYPE,
                REQUEST_ID,
            ])
            .expose_headers([LOCATION, RETRY_AFTER, REQUEST_ID])
            .max_age(Duration::from_mins(10))
    })
}

/// A page can point its own name at 127.0.0.1, and is then of the same origin. Its name gives it away.
fn check_host(config: &Config, headers: &HeaderMap) -> Result<(), Error> {
    let Some(header) = headers.get(HOST) else {
        return Ok(());
    };
    let allowed = Authority::try_from(header.as_bytes()).is_ok_and(|authority| {
        let host = authority.host();
        let is_listed = |origin: &String| {
            origin.parse::<Uri>().is_ok_and(|uri| {
                uri.host()
                    .is_some_and(|listed| listed.eq_ignore_ascii_case(host))
            })
        };
        host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || config.cors_origin.iter().any(is_listed)
    });
    let remedy = "use localhost or an IP address, set --token, or list the site with --cors-origin";
    allowed
        .then_some(())
        .ok_or_else(|| forbidden("host", header, remedy))
}

fn check_origin(config: &Config, headers: &HeaderMap) -> Result<(), Error> {
    let origin = headers.get(ORIGIN);
    let is_own = match headers.get("sec-fetch-site") {
        Some(site) => site == "same-origin" || site == "none",
        // Browsers leave that header out for plain HTTP beyond loopback, and other clients send neither.
        None => origin.is_none_or(|origin| {
            let authority = origin
                .to_str()
                .ok()
                .and_then(|origin| Some(origin.split_once("://")?.1));
            authority
                .zip(headers.get(HOST))
                .is_some_and(|(authority, host)| host == authority)
        }),
    };
    if is_own
        || config
            .cors_origin
            .iter()
            .any(|listed| origin.is_some_and(|origin| origin == listed))
    {
        return Ok(());
    }
    Err(forbidden(
        "origin",
        origin.unwrap_or(&HeaderValue::from_static("null")),
        "list it with --cors-origin",
    ))
}

fn forbidden(what: &str, value: &HeaderValue, remedy: &str) -> Error {
    Error::new(
        Code::Forbidden,
        format!(
            "the {what} {} is not allowed; {remedy}",
            quote(value.as_bytes())
        ),
    )
}

/// Compares hashes, so that the time taken tells nothing, not even the token's length.
fn check_token(token: &str, headers: &HeaderMap) -> Result<(), Error> {
    let credentials = headers
        .get(AUTHORIZATION)
        .and_then(|header| header.as_bytes().split_at_checked("Bearer ".len()));
    let detail = match credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"Bearer ")) {
        Some((_, offered)) => {
            let [offered, token] =
                [offered, token.as_bytes()].map(|text| blake3::hash(text.trim_ascii()));
            if offered == token {
                return Ok(());
            }
            "the token is not the one that this server was given with --token"
        }
        None => "this server needs a token; send it in the header Authorization: Bearer TOKEN",
    };
    Err(Error::new(Code::Unauthorized, detail))
}
