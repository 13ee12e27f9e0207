//! Records as objects in S3. A call is given up when the store falls silent, not when it is slow.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, PutPayload};
use tokio::time::{sleep, timeout};

use super::backend::{Backend, Filter};
use super::error::{optional, to_io};
use super::{Access, Download, probe, s3};
use crate::instances::{Id, Key, Listed, record};
use crate::solvers::{PROBLEMS, Problem};

/// How often a cheap call asks whether the store still responds, while an upload lasts.
const PING_EVERY: Duration = Duration::from_secs(2);

/// An upload slower than this many bytes a second is stuck, though the store answers other calls.
const SLOWEST_UPLOAD: usize = 16 * 1024;

/// A listing whose first keys are in order, as many as S3 sends in one reply, is taken to be sorted.
const KEYS_TO_TRUST_ORDER: usize = 1000;

pub struct Bucket {
    client: AmazonS3,
    /// The prefix under which each problem has its own.
    records: Path,
    /// How long to wait for the reply to a call, or for more of a download.
    silence_limit: Duration,
}

impl Bucket {
    pub async fn open(name: &str, prefix: &Path, access: Access) -> io::Result<Self> {
        let bucket = Self {
            client: s3::client(name)?,
            records: prefix.clone().join(record::FOLDER),
            silence_limit: s3::silence_limit(),
        };
        if access == Access::ReadWrite {
            probe::allow_full(bucket.probe_writes().await)?;
        }
        bucket.probe_reads().await?;
        Ok(bucket)
    }

    async fn probe_writes(&self) -> io::Result<()> {
        let path = self.folder(PROBLEMS[0].name).join(probe::unique_name());
        self.call(self.client.put(&path, PutPayload::new())).await?;
        let read = self.call(self.client.get(&path)).await;
        self.call(self.client.delete(&path)).await?;
        read.map(drop)
    }

    /// Lists the records and asks for the first. A missing key would not prove the right to read.
    async fn probe_reads(&self) -> io::Result<()> {
        let mut objects = self.client.list(Some(&self.records));
        if let Some(first) = self.call(objects.try_next()).await? {
            self.head(&first.location).await?;
        }
        Ok(())
    }

    fn folder(&self, name: &str) -> Path {
        self.records.clone().join(name)
    }

    fn path(&self, key: Key) -> Path {
        self.folder(key.problem.name).join(key.id.to_string())
    }

    /// When the object was last written. `None` may also mean that the bucket has gone.
    async fn head(&self, path: &Path) -> io::Result<Option<SystemTime>> {
        let object = optional(self.call(self.client.head(path)).await)?;
        Ok(object.map(|object| object.last_modified.into()))
    }

    async fn upload(&self, path: Path, record: PutPayload) -> io::Result<()> {
        let transfer = Duration::from_secs((record.content_length() / SLOWEST_UPLOAD) as u64);
        let client = self.client.clone();
        let mut put = async move { client.put(&path, record).await }.boxed();
        // The first poll hashes the whole record for the signature, which would stall a runtime thread.
        let started = tokio::task::spawn_blocking(move || match (&mut put).now_or_never() {
            Some(outcome) => std::future::ready(outcome).boxed(),
            None => put,
        });
        within(self.silence_limit.saturating_add(transfer), started.await?).await?;
        Ok(())
    }

    /// Ends when the store stops responding. An upload shows no progress itself, so this runs beside it.
    async fn until_silent(&self) -> io::Error {
        loop {
            sleep(PING_EVERY).await;
            // Any reply is a sign of life, even a refusal.
            if let Err(error) = self.head(&self.folder(probe::PREFIX)).await
                && error.kind() == ErrorKind::TimedOut
            {
                return error;
            }
        }
    }

    async fn call<T>(&self, call: impl Future<Output = object_store::Result<T>>) -> io::Result<T> {
        within(self.silence_limit, call).await
    }
}

#[async_trait]
impl Backend for Bucket {
    async fn confirm(&self) -> io::Result<()> {
        let mut nothing = self.client.list(Some(&self.folder(probe::PREFIX)));
        self.call(nothing.try_next()).await.map(drop)
    }

    async fn posted(&self, key: Key) -> io::Result<Option<SystemTime>> {
        self.head(&self.path(key)).await
    }

    async fn get(&self, key: Key) -> io::Result<Option<Download<io::Error>>> {
        let Some(object) = optional(self.call(self.client.get(&self.path(key))).await)? else {
            return Ok(None);
        };
        let size = object.meta.size as usize;
        let posted = object.meta.last_modified.into();
        // The clock starts when a chunk is asked for, so the reader's pauses do not count.
        let limit = self.silence_limit;
        let chunks = stream::try_unfold(object.into_stream(), move |mut body| async move {
            let chunk = within(limit, body.try_next()).await?;
            Ok(chunk.map(|chunk| (chunk, body)))
        });
        Ok(Some(Download {
            size,
            posted,
            chunks: chunks.boxed(),
        }))
    }

    async fn put(&self, key: Key, record: PutPayload) -> io::Result<bool> {
        let path = self.path(key);
        // Absence needs no confirming here, because the upload fails if the bucket has gone.
        let before = self.head(&path).await?;
        let uploaded = tokio::select! {
            uploaded = self.upload(path.clone(), record) => uploaded,
            error = self.until_silent() => Err(error),
        };
        match uploaded {
            // R2 refuses a write while other replicas keep writing the key. They write the same bytes.
            Err(error)
                if error.kind() == ErrorKind::ResourceBusy && self.head(&path).await? > before => {}
            uploaded => uploaded?,
        }
        Ok(before.is_none())
    }

    async fn delete(&self, key: Key) -> io::Result<Option<()>> {
        optional(self.call(self.client.delete(&self.path(key))).await)
    }

    /// Stops early if the store lists in order, as most do, and otherwise reads the whole listing.
    async fn list(
        &self,
        problem: &'static Problem,
        after: Option<Id>,
        limit: usize,
        wanted: Filter<'_>,
    ) -> io::Result<Vec<Listed>> {
        let folder = self.folder(problem.name);
        let mut objects = match after {
            Some(id) => {
                let offset = folder.clone().join(id.to_string());
                self.client.list_with_offset(Some(&folder), &offset)
            }
            None => self.client.list(Some(&folder)),
        };
        let mut page = BTreeMap::new();
        let mut seen = 0;
        let mut previous = Path::default();
        let mut in_order = true;
        while let Some(object) = self.call(objects.try_next()).await? {
            let posted = object.last_modified.into();
            if let Some(id) = object.location.filename().and_then(Id::parse)
                && Some(id) > after
                && wanted(posted)
            {
                let size = record::values_in(problem, object.size as usize);
                page.insert(id, Listed { id, size, posted });
            }
            if page.len() > limit {
                page.pop_last();
            }
            seen += 1;
            in_order &= previous < object.location;
            previous = object.location;
            if page.len() == limit && in_order && seen >= KEYS_TO_TRUST_ORDER {
                break;
            }
        }
        Ok(page.into_values().collect())
    }
}

async fn within<T>(
    limit: Duration,
    call: impl Future<Output = object_store::Result<T>>,
) -> io::Result<T> {
    match timeout(limit, call).await {
        Ok(outcome) => outcome.map_err(to_io),
        Err(_) => Err(io::Error::new(
            ErrorKind::TimedOut,
            format!("no reply in {limit:?}"),
        )),
    }
}
