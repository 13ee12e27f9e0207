//! An error together with the value that it is about.

use std::fmt::Display;

use super::Error;

/// An [`Error`], and where in the input its cause is.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{error}")]
pub struct Rejection {
    pub error: Error,
    /// The name of the field, as in a JSON body.
    pub field: Option<&'static str>,
    /// The place of the value within that field, from 0.
    pub index: Option<usize>,
    /// What is wrong, without that place.
    pub cause: String,
}

impl Rejection {
    /// A field, or the value at `index` in it, breaks a rule. `fault` says how: "is 9, but …".
    pub(super) fn invalid(field: &'static str, index: Option<usize>, fault: &str) -> Self {
        Self::new(Error::Invalid, field, index, "the value", fault)
    }

    /// The same for a rule about a whole list: "has 0 values, but …".
    pub(super) fn invalid_list(field: &'static str, fault: &str) -> Self {
        Self::new(Error::Invalid, field, None, "the list", fault)
    }

    /// The answer to `query`, which is at `index` in `field`, does not fit an `i64`.
    pub(super) fn overflow(field: &'static str, index: usize, query: i64) -> Self {
        let fault = format!("is {query}, and its answer is above 2^63 - 1");
        Self::new(Error::Overflow, field, Some(index), "the value", &fault)
    }

    fn new(
        kind: fn(String) -> Error,
        field: &'static str,
        index: Option<usize>,
        subject: &str,
        fault: &str,
    ) -> Self {
        let message = match index {
            Some(index) => format!("{field}[{index}] {fault}"),
            None => format!("{field} {fault}"),
        };
        Self {
            error: kind(message),
            field: Some(field),
            index,
            cause: format!("{subject} {fault}"),
        }
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        rejection.error
    }
}

/// A count with its noun, which is given in the plural: "1 query", "2 queries".
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, plural: &str) -> String {
    match plural.strip_suffix("ies") {
        _ if count != N::from(1) => format!("{count} {plural}"),
        _ if plural == "indices" => "1 index".to_owned(),
        Some(stem) => format!("1 {stem}y"),
        None => format!("1 {}", plural.trim_end_matches('s')),
    }
}
