//! The empty object that start-up writes, reads and deletes, to prove that it may.

use std::hash::{BuildHasher, RandomState};
use std::io;

use super::error::is_full;

/// What every probe's name starts with.
pub const PREFIX: &str = "probe";

/// A name that no other process uses. Replicas start together, and R2 allows one write a second to a key.
pub fn unique_name() -> String {
    let random = RandomState::new().hash_one(());
    format!("{PREFIX}-{random:016x}")
}

/// Passes on the outcome of a probe, unless the store is merely full: queries and deletes work then.
pub fn allow_full(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if is_full(&error) => {
            tracing::warn!("the store is full, so nothing new can be stored");
            Ok(())
        }
        outcome => outcome,
    }
}
