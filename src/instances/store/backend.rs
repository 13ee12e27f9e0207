//! What a folder and a bucket each do in their own way.

use std::io;
use std::time::SystemTime;

use async_trait::async_trait;
use object_store::PutPayload;

use super::Download;
use crate::instances::{Id, Key, Listed};
use crate::solvers::Problem;

/// Chooses records by the time when they were last written.
pub type Filter<'a> = &'a (dyn Fn(SystemTime) -> bool + Sync);

/// The calls behind the methods of [`Store`](super::Store) that have the same names.
///
/// `None` says only that the record was not found, which is also so when the whole store has gone.
#[async_trait]
pub trait Backend: Send + Sync {
    /// Fails if the store itself has gone.
    async fn confirm(&self) -> io::Result<()>;

    async fn posted(&self, key: Key) -> io::Result<Option<SystemTime>>;

    async fn get(&self, key: Key) -> io::Result<Option<Download<io::Error>>>;

    async fn put(&self, key: Key, record: PutPayload) -> io::Result<bool>;

    async fn delete(&self, key: Key) -> io::Result<Option<()>>;

    async fn list(
        &self,
        problem: &'static Problem,
        after: Option<Id>,
        limit: usize,
        wanted: Filter<'_>,
    ) -> io::Result<Vec<Listed>>;

    async fn sweep(&self) -> io::Result<()> {
        Ok(())
    }
}
