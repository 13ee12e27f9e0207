//! The one mapping from errors to statuses and RFC 9457 bodies.

use axum::http::header::{ACCEPT_ENCODING, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

pub use crate::error::{Code, Error};

pub const PROBLEM_JSON: &str = "application/problem+json";

/// Every error's body is shorter than this.
const MAX_BODY: usize = 1000;

pub fn status(code: Code) -> StatusCode {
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

/// The members of an error's body, but for its report.
#[derive(Serialize)]
struct Members<'a> {
    status: u16,
    title: &'static str,
    code: Code,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    columns: &'a [String],
    cause: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file_advice: Option<&'a str>,
    detail: &'a str,
}

/// The body for an error. If it would be too long, it loses its advice, and then the end of its
/// cause and of its detail.
pub fn problem_json(status: StatusCode, error: &Error) -> String {
    let detail = error.to_string();
    let mut members = Members {
        status: status.as_u16(),
        title: title(status),
        code: error.code,
        field: error.field,
        index: error.index,
        line: error.line,
        columns: &error.help.columns,
        cause: &error.cause,
        advice: error.help.advice.as_deref(),
        file_advice: error.help.file_advice,
        detail: &detail,
    };
    loop {
        let json = serde_json::to_string(&members).unwrap_or_default() + "\n";
        if json.len() < MAX_BODY || members.detail.is_empty() {
            return json;
        }
        if members
            .advice
            .take()
            .or(members.file_advice.take())
            .is_none()
        {
            let length = members.detail.len() * 7 / 8;
            members.detail = &detail[..detail.floor_char_boundary(length)];
            members.cause = &error.cause[..error.cause.floor_char_boundary(length)];
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = status(self.code);
        let body = problem_json(status, &self);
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
