//! How a call to the store fails. The backends give an `io::Error`, which can name buckets, keys and
//! paths. A command prints it, but a server only logs it.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::iter::successors;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::metrics::Metrics;

#[derive(Debug, Clone, thiserror::Error)]
#[error("cannot use the store: {0}")]
pub struct StoreError(Arc<io::Error>);

impl StoreError {
    pub fn is_full(&self) -> bool {
        is_full(&self.0)
    }
}

impl From<io::Error> for StoreError {
    fn from(cause: io::Error) -> Self {
        Self(Arc::new(cause))
    }
}

/// Logs and counts the calls that fail.
pub struct Health {
    /// Whether the last call failed.
    failing: AtomicBool,
    metrics: Arc<Metrics>,
}

impl Health {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        Self {
            failing: AtomicBool::new(false),
            metrics,
        }
    }

    pub fn is_failing(&self) -> bool {
        self.failing.load(Ordering::Relaxed)
    }

    /// Notes how a call ended.
    pub fn report<T>(&self, outcome: io::Result<T>) -> Result<T, StoreError> {
        self.failing.store(outcome.is_err(), Ordering::Relaxed);
        outcome.map_err(|error| {
            self.metrics.store_errors.inc();
            tracing::error!(cause = error.to_string(), "a store call failed");
            error.into()
        })
    }
}

pub fn is_full(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded
    )
}

/// Turns "not found" into `None`.
pub fn optional<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// object_store gives the status and the body of an S3 reply only as text, so they are told by these words.
const S3_REFUSALS: [(&str, ErrorKind); 2] = [
    // The end of the error's code. MinIO sends it with status 400.
    ("QuotaExceeded</Code>", ErrorKind::QuotaExceeded),
    ("429 Too Many Requests", ErrorKind::ResourceBusy),
];

/// Converts object_store's error, keeping its kind and its root cause.
pub fn to_io(error: object_store::Error) -> io::Error {
    let causes = || successors(error.source(), |&cause| cause.source());
    let mut message = error.to_string();
    let root_cause = causes().last().map(ToString::to_string).unwrap_or_default();
    if !message.contains(&root_cause) {
        message = format!("{message}: {root_cause}");
    }

    let refusal = S3_REFUSALS
        .into_iter()
        .find(|(words, _)| message.contains(words));
    let is_out_of_space = causes()
        .filter_map(|cause| cause.downcast_ref())
        .any(is_full);
    let kind = match (&error, refusal) {
        (object_store::Error::NotFound { .. }, _) => ErrorKind::NotFound,
        (_, Some((_, kind))) => kind,
        (object_store::Error::PermissionDenied { .. }, _) => ErrorKind::PermissionDenied,
        _ if is_out_of_space => ErrorKind::StorageFull,
        _ => ErrorKind::Other,
    };
    io::Error::new(kind, message)
}
