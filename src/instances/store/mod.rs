//! Records in a folder or an S3 bucket.
//!
//! A vanished bucket or folder reads like a missing record, so the store confirms that it is there
//! itself before it reports that a record is not.

mod backend;
mod bucket;
mod calls;
mod error;
mod folder;
mod location;
mod probe;
mod s3;
mod transport;

use std::io;
use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use object_store::PutPayload;

use super::{Id, Key, Listed};
use crate::metrics::Metrics;
use crate::solvers::Problem;
use backend::Backend;
use bucket::Bucket;
use error::Health;
pub use error::StoreError;
use folder::Folder;
pub use location::Location;

/// The threads for `spawn_blocking` that a runtime needs for a store: one for each of a folder's
/// reads and writes, and a few that stay free if all of those hang.
pub const STORE_THREADS: usize = 2 * calls::MAX_CALLS + 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadWrite,
    /// Nothing is ever written, created or swept.
    ReadOnly,
}

/// A record that has been found, with its bytes still to come.
pub struct Download<E = StoreError> {
    /// The record's length in bytes.
    pub size: usize,
    /// When the record was last written.
    pub posted: SystemTime,
    /// The bytes, in chunks of less than 1 MiB. The reader may pause between them.
    pub chunks: BoxStream<'static, Result<Bytes, E>>,
}

pub struct Store {
    backend: Box<dyn Backend>,
    access: Access,
    /// Shared with the downloads under way.
    health: Arc<Health>,
}

impl Store {
    /// Opens the store and proves that it allows `access`. The error names the place and the remedy.
    pub async fn open(
        location: &Location,
        access: Access,
        metrics: Arc<Metrics>,
    ) -> Result<Option<Self>, String> {
        let opened = match location {
            Location::None => return Ok(None),
            Location::Folder(path) => Folder::open(path, access).await.map(boxed),
            Location::Bucket { name, prefix } => {
                Bucket::open(name, prefix, access).await.map(boxed)
            }
        };
        let backend = opened.map_err(|cause| {
            let remedy = remedy(location, access);
            format!("cannot use the store {location}: {remedy}. The cause: {cause}")
        })?;
        Ok(Some(Self {
            backend,
            access,
            health: Arc::new(Health::new(metrics)),
        }))
    }

    pub fn access(&self) -> Access {
        self.access
    }

    /// Fails if the last call did and the store is still out of reach.
    pub async fn check_recovered(&self) -> Result<(), StoreError> {
        if !self.health.is_failing() {
            return Ok(());
        }
        self.health.report(self.backend.confirm().await)
    }

    /// When the record was last written, if it is there.
    pub async fn posted(&self, key: Key) -> Result<Option<SystemTime>, StoreError> {
        self.find(self.backend.posted(key)).await
    }

    /// Starts to read the record, if it is there.
    pub async fn get(&self, key: Key) -> Result<Option<Download>, StoreError> {
        let found = self.find(self.backend.get(key)).await?;
        let health = self.health.clone();
        Ok(found.map(|found| Download {
            size: found.size,
            posted: found.posted,
            chunks: found.chunks.map(move |chunk| health.report(chunk)).boxed(),
        }))
    }

    /// Writes the record whole and durably, and returns whether it is new.
    ///
    /// A record that is there is written again, which renews it and repairs any damage.
    pub async fn put(&self, key: Key, record: PutPayload) -> Result<bool, StoreError> {
        self.check_writable()?;
        self.health.report(self.backend.put(key, record).await)
    }

    /// Deletes the record durably. It is no error if the record is not there.
    pub async fn delete(&self, key: Key) -> Result<(), StoreError> {
        self.check_writable()?;
        self.find(self.backend.delete(key)).await?;
        Ok(())
    }

    /// In order of id, the first `limit` records above `after` whose time of posting passes `wanted`.
    pub async fn list(
        &self,
        problem: &'static Problem,
        after: Option<Id>,
        limit: usize,
        wanted: impl Fn(SystemTime) -> bool + Sync,
    ) -> Result<Vec<Listed>, StoreError> {
        let page = self.backend.list(problem, after, limit, &wanted).await;
        self.health.report(page)
    }

    /// Removes the temporary files that writers left in a folder when they died.
    pub async fn sweep(&self) {
        // Success is not reported, because a bucket's sweep makes no call and so proves nothing.
        if self.access == Access::ReadWrite
            && let failure @ Err(_) = self.backend.sweep().await
        {
            self.health.report(failure).ok();
        }
    }

    /// Makes a call about one record. If the record is missing, it fails unless the store is there.
    async fn find<T>(
        &self,
        call: impl Future<Output = io::Result<Option<T>>>,
    ) -> Result<Option<T>, StoreError> {
        let outcome = match call.await {
            Ok(None) => self.backend.confirm().await.map(|()| None),
            outcome => outcome,
        };
        self.health.report(outcome)
    }

    /// Callers refuse a change to a read-only store first, with a better error.
    fn check_writable(&self) -> Result<(), StoreError> {
        match self.access {
            Access::ReadWrite => Ok(()),
            Access::ReadOnly => Err(io::Error::other("it is read-only").into()),
        }
    }
}

fn boxed(backend: impl Backend + 'static) -> Box<dyn Backend> {
    Box::new(backend)
}

/// What to check when a store cannot be opened.
fn remedy(location: &Location, access: Access) -> String {
    let rights = match access {
        Access::ReadWrite => "read and write",
        Access::ReadOnly => "read",
    };
    match location {
        Location::Bucket { .. } => format!(
            "check that the bucket exists, that AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY may \
             list, {rights} it, and AWS_REGION, AWS_ENDPOINT_URL and AWS_ALLOW_HTTP"
        ),
        _ => format!(
            "make it a folder that this user may {rights}, or choose another with --store \
             (--store none keeps nothing)"
        ),
    }
}
