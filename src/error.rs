//! The one error that a request can end in, whichever front it came from.

use std::fmt;

use serde::Serialize;

use crate::solvers;

/// What went wrong, in a word that programs can rely on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Malformed,
    Unauthorized,
    #[serde(rename = "unauthorized")]
    InvalidToken,
    Forbidden,
    #[serde(rename = "forbidden")]
    InsufficientScope,
    NotFound,
    MethodNotAllowed,
    NotAcceptable,
    Timeout,
    PreconditionFailed,
    TooLarge,
    UnsupportedMediaType,
    #[serde(rename = "unsupported_media_type")]
    UnsupportedEncoding,
    Invalid,
    Overflow,
    Corrupt,
    Internal,
    Overloaded,
    StoreUnavailable,
    StoreFull,
}

impl fmt::Display for Code {
    /// Writes the word that clients see.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub code: Code,
    /// The field that holds the faulty value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<&'static str>,
    /// The value's place in that field, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    /// The line at which a body cannot be read, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The columns to pick from, if the body is a table.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// What is wrong, where, and what would be right.
    pub detail: String,
}

impl Error {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self {
            code,
            field: None,
            index: None,
            line: None,
            columns: Vec::new(),
            detail: detail.into(),
        }
    }

    pub fn malformed(detail: impl Into<String>) -> Self {
        Self::new(Code::Malformed, detail)
    }

    pub fn too_large(detail: impl Into<String>) -> Self {
        Self::new(Code::TooLarge, detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(Code::NotFound, detail)
    }

    pub fn internal() -> Self {
        let detail = "this is a bug in solverd; its log has the cause, near this request's id";
        Self::new(Code::Internal, detail)
    }

    /// Names the value that the error is about.
    pub fn in_field(self, field: &'static str, index: Option<usize>) -> Self {
        Self {
            field: Some(field),
            index,
            ..self
        }
    }

    pub fn overloaded() -> Self {
        let detail = "the server has no room for this request now; send it again shortly";
        Self::new(Code::Overloaded, detail)
    }
}

impl From<solvers::Rejection> for Error {
    fn from(rejection: solvers::Rejection) -> Self {
        let error = match rejection.error {
            solvers::Error::Invalid(detail) => Self::new(Code::Invalid, detail),
            solvers::Error::Overflow(detail) => Self::new(Code::Overflow, detail),
        };
        Self {
            field: rejection.field,
            index: rejection.index,
            ..error
        }
    }
}
