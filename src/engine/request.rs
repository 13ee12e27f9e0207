//! What a front hands to the engine.

use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, stream};

use super::{Code, Error};
use crate::formats::{BINARY_ADVICE, Compression, Format, Source};
use crate::solvers::{Problem, Rejection};

/// Everything about a request that has a body, but for the body's bytes.
#[derive(Clone)]
pub struct Request {
    pub problem: &'static Problem,
    pub label: Label,
    /// The problem's parameter, if it is given beside the body.
    pub parameter: Option<i64>,
    /// The name or place of the column to read, if the body is a table.
    pub column: Option<String>,
    /// Whether a JSON reply quotes its integers.
    pub quoted: bool,
}

impl Request {
    /// The plain `bytes` of this request's body, for a reader.
    pub(super) fn source<'a>(&'a self, bytes: &'a [u8]) -> Source<'a> {
        Source {
            bytes,
            format: self.label.format.unwrap_or_else(|| Format::guess(bytes)),
            column: self.column.as_deref(),
            may_be_joined: self.label.may_be_joined,
        }
    }
}

/// What the sender says that a body is.
#[derive(Debug, Clone, Copy, Default)]
pub struct Label {
    /// With none, the body's first character decides between JSON and text.
    pub format: Option<Format>,
    pub compression: Option<Compression>,
    /// Whether its sender may have removed its line breaks, as `curl -d` does.
    pub may_be_joined: bool,
}

impl Label {
    /// A solver's refusal. A wrong value in a binary body is often one that was written wrongly.
    pub(super) fn refusal(self, rejection: Rejection) -> Error {
        let mut error = Error::from(rejection);
        let is_about_value = error.code == Code::Invalid && error.index.is_some();
        if is_about_value && self.format == Some(Format::Binary) {
            error.detail = format!("{}. {BINARY_ADVICE}", error.detail);
        }
        error
    }
}

/// A body's bytes, as they arrive.
pub struct Upload {
    pub chunks: BoxStream<'static, Result<Bytes, Error>>,
    /// The length that the sender has declared. The chunks never add up to more.
    pub length: Option<usize>,
}

impl From<Vec<u8>> for Upload {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            length: Some(bytes.len()),
            chunks: stream::iter([Ok(bytes.into())]).boxed(),
        }
    }
}

/// The formats that a client likes best, and equally well.
#[derive(Debug, Clone)]
pub struct Accepted(pub Vec<Format>);

impl Accepted {
    /// `usual`, unless the client prefers another.
    pub fn or(&self, usual: Format) -> Format {
        match self.0.first() {
            Some(&first) if !self.0.contains(&usual) => first,
            _ => usual,
        }
    }
}
