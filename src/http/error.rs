//! The one mapping from errors to statuses and RFC 9457 bodies.

use axum::http::header::{ACCEPT_ENCODING, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

pub use crate::error::{Code, Error};

pub const PROBLEM_JSON: &str = "application/problem+json";

/// Every error's body is shorter than this.
const MAX_BODY: usize = 1000;

fn status(code: Code) -> StatusCode {
    match code {
        Code::Malformed => StatusCode::BAD_REQUEST,
        Code::Unauthorized | Code::InvalidToken => StatusCode::UNAUTHORIZED,
        Code::Forbidden | Code::InsufficientScope => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        Code::NotAcceptable => StatusCode::NOT_ACCEPTABLE,
        Code::Timeout => StatusCode::REQUEST_TIMEOUT,
        Code::PreconditionFailed => StatusCode::PRECONDITION_FAILED,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::UnsupportedMediaType | Code::UnsupportedEncoding => {
            StatusCode::UNSUPPORTED_MEDIA_TYPE
        }
        Code::Invalid | Code::Overflow => StatusCode::UNPROCESSABLE_ENTITY,
        Code::Corrupt | Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        Code::Overloaded | Code::StoreUnavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::StoreFull => StatusCode::INSUFFICIENT_STORAGE,
    }
}

/// RFC 9110's name for a status.
pub fn title(status: StatusCode) -> &'static str {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE => "Content Too Large",
        StatusCode::UNPROCESSABLE_ENTITY => "Unprocessable Content",
        status => status.canonical_reason().unwrap_or_default(),
    }
}

/// The body for an error. Its detail is cut short if the body would be too long.
pub fn problem_json(status: StatusCode, error: &mut Error) -> String {
    #[derive(Serialize)]
    struct Body<'a> {
        status: u16,
        title: &'static str,
        #[serde(flatten)]
        error: &'a Error,
    }
    loop {
        let body = Body {
            status: status.as_u16(),
            title: title(status),
            error,
        };
        let json = serde_json::to_string(&body).unwrap_or_default() + "\n";
        if json.len() < MAX_BODY || error.detail.len() <= "...".len() {
            return json;
        }
        let excess = json.len() - MAX_BODY + "...".len() + 1;
        let end = error.detail.len().saturating_sub(excess);
        let end = error.detail.floor_char_boundary(end);
        error.detail.replace_range(end.., "...");
    }
}

impl IntoResponse for Error {
    fn into_response(mut self) -> Response {
        let status = status(self.code);
        let body = problem_json(status, &mut self);
        let mut response = (status, [(CONTENT_TYPE, PROBLEM_JSON)], body).into_response();
        let remedy = match self.code {
            // RFC 6750 asks for some parameter, but for no error if the request has no token.
            Code::Unauthorized => Some((WWW_AUTHENTICATE, r#"Bearer realm="solverd""#)),
            Code::InvalidToken => Some((WWW_AUTHENTICATE, r#"Bearer error="invalid_token""#)),
            Code::InsufficientScope => {
                Some((WWW_AUTHENTICATE, r#"Bearer error="insufficient_scope""#))
            }
            Code::UnsupportedEncoding => Some((ACCEPT_ENCODING, "gzip, zstd")),
            Code::Overloaded | Code::StoreUnavailable => Some((RETRY_AFTER, "1")),
            _ => None,
        };
        if let Some((name, value)) = remedy {
            response
                .headers_mut()
                .insert(name, HeaderValue::from_static(value));
        }
        // The log reads the error from here.
        response.extensions_mut().insert(self);
        response
    }
}
