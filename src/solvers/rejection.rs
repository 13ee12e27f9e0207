//! An error together with the value that it is about.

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
}

impl Rejection {
    /// A field, or the value at `index` in it, breaks a rule.
    pub(super) fn invalid(field: &'static str, index: Option<usize>, message: String) -> Self {
        Self {
            error: Error::Invalid(message),
            field: Some(field),
            index,
        }
    }

    /// The answer to `query`, which is at `index` in `field`, does not fit an `i64`.
    pub(super) fn overflow(field: &'static str, index: usize, query: i64) -> Self {
        let message = format!("{field}[{index}] is {query}, and its answer is above 2^63 - 1");
        Self {
            error: Error::Overflow(message),
            field: Some(field),
            index: Some(index),
        }
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        rejection.error
    }
}
