//! The one error type, and the one mapping to statuses and RFC 9457 bodies.

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

use crate::resources::Refusal;
use crate::{formats, instances, solvers};

pub const PROBLEM_JSON: &str = "application/problem+json";

/// The most bytes in a detail, as JSON, which keeps every error under 1 KB.
const MAX_DETAIL: usize = 850;

/// What went wrong, in a word that programs can rely on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Malformed,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    NotAcceptable,
    Timeout,
    TooLarge,
    UnsupportedMediaType,
    Invalid,
    Overflow,
    Corrupt,
    Internal,
    Overloaded,
    StoreUnavailable,
    StoreFull,
}

#[derive(Debug, Clone)]
pub struct Error {
    pub status: StatusCode,
    pub code: Code,
    pub detail: String,
}

impl Error {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        let status = match code {
            Code::Malformed => StatusCode::BAD_REQUEST,
            Code::Unauthorized => StatusCode::UNAUTHORIZED,
            Code::Forbidden => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Code::NotAcceptable => StatusCode::NOT_ACCEPTABLE,
            Code::Timeout => StatusCode::REQUEST_TIMEOUT,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::UnsupportedMediaType => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Code::Invalid | Code::Overflow => StatusCode::UNPROCESSABLE_ENTITY,
            Code::Corrupt | Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Code::Overloaded | Code::StoreUnavailable => StatusCode::SERVICE_UNAVAILABLE,
            Code::StoreFull => StatusCode::INSUFFICIENT_STORAGE,
        };
        let (mut detail, mut length) = (detail.into(), 0);
        let overruns = |(_, letter): &(usize, char)| {
            length += if letter.is_control() {
                6
            } else {
                letter.len_utf8() + usize::from(matches!(letter, '"' | '\\'))
            };
            length > MAX_DETAIL
        };
        if let Some((cut, _)) = detail.char_indices().find(overruns) {
            detail.replace_range(cut.., "...");
        }
        Self {
            status,
            code,
            detail,
        }
    }

    pub fn malformed(detail: impl Into<String>) -> Self {
        Self::new(Code::Malformed, detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(Code::NotFound, detail)
    }

    pub fn internal() -> Self {
        Self::new(
            Code::Internal,
            "this is a bug in solverd; the server's log has the cause, near this request's id",
        )
    }

    /// RFC 9110's name for the status.
    pub fn title(&self) -> &'static str {
        match self.status {
            StatusCode::PAYLOAD_TOO_LARGE => "Content Too Large",
            StatusCode::UNPROCESSABLE_ENTITY => "Unprocessable Content",
            status => status.canonical_reason().unwrap_or_default(),
        }
    }

    pub fn json(&self) -> String {
        let body = json!({"status": self.status.as_u16(), "title": self.title(), "code": self.code, "detail": self.detail});
        format!("{body}\n")
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let mut response =
            (self.status, [(CONTENT_TYPE, PROBLEM_JSON)], self.json()).into_response();
        response.headers_mut().extend(match self.status {
            StatusCode::UNAUTHORIZED => {
                Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")))
            }
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, HeaderValue::from_static("1"))),
            _ => None,
        });
        // For the log.
        response.extensions_mut().insert(self);
        response
    }
}

impl From<solvers::Rejection> for Error {
    fn from(rejection: solvers::Rejection) -> Self {
        match rejection.error {
            solvers::Error::Invalid(detail) => Self::new(Code::Invalid, detail),
            solvers::Error::Overflow(detail) => Self::new(Code::Overflow, detail),
        }
    }
}

impl From<formats::Error> for Error {
    fn from(error: formats::Error) -> Self {
        let detail = error.detail;
        match error.kind {
            formats::ErrorKind::Malformed => Self::malformed(detail),
            formats::ErrorKind::Invalid => Self::new(Code::Invalid, detail),
            formats::ErrorKind::TooLarge => Self::new(Code::TooLarge, detail),
            formats::ErrorKind::NoRoom => Refusal::Overloaded.into(),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Overloaded => Self::new(Code::Overloaded, refusal.to_string()),
            Refusal::NeverFits { .. } => Self::new(Code::TooLarge, refusal.to_string()),
            Refusal::Panicked => Self::internal(),
        }
    }
}

impl From<instances::Error> for Error {
    fn from(error: instances::Error) -> Self {
        let code = match error {
            instances::Error::NotFound(_) => Code::NotFound,
            instances::Error::Corrupt(_) => Code::Corrupt,
            instances::Error::StoreUnavailable => Code::StoreUnavailable,
            instances::Error::StoreFull => Code::StoreFull,
            instances::Error::Refused(refusal) => return refusal.into(),
        };
        Self::new(code, error.to_string())
    }
}
