//! Records as objects in S3. A call is given up when the store falls silent, not when it is slow.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3;
use object_store::list::{PaginatedListOptions, PaginatedListResult, PaginatedListStore};
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStoreExt, PutPayload};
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
    /// Whether a listing can start after a given key. In an S3 directory bucket it cannot.
    has_start_after: bool,
}

impl Bucket {
    pub async fn open(name: &str, prefix: &Path, access: Access) -> io::Result<Self> {
        let bucket = Self {
            client: s3::client(name)?,
            records: prefix.clone().join(record::FOLDER),
            silence_limit: s3::silence_limit(),
            has_start_after: !s3::is_directory_bucket(),
        };
        if access == Access::ReadWrite {
            probe::allow_full(bucket.probe_writes().await)?;
        }
        bucket.probe_reads().await?;
        bucket.probe_missing_key().await?;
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
        for problem in PROBLEMS {
            if let Some(first) = self.objects(problem, None).try_next().await? {
                return self.head(&first.location).await.map(drop);
            }
        }
        Ok(())
    }

    /// Every create begins by asking for a key that may be missing, which some policies refuse.
    async fn probe_missing_key(&self) -> io::Result<()> {
        let path = self.folder(PROBLEMS[0].name).join(probe::unique_name());
        match self.head(&path).await {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                Err(io::Error::other(format!(
                    "a missing key must give 404, so allow s3:GetObject, and s3:ListBucket with \
                     no condition on the prefix: {error}"
                )))
            }
            outcome => outcome.map(drop),
        }
    }

    /// A problem's objects, in the store's order. Those up to `after` are left out if the store can.
    fn objects(
        &self,
        problem: &Problem,
        after: Option<Id>,
    ) -> BoxStream<'_, io::Result<ObjectMeta>> {
        let folder = self.folder(problem.name);
        let after = after.filter(|_| self.has_start_after);
        let first_call = PaginatedListOptions {
            offset: after.map(|id| format!("{folder}/{id}")),
            ..Default::default()
        };
        let pages = stream::try_unfold(Some(first_call), move |call| {
            let folder = folder.clone();
            async move {
                let Some(call) = call else {
                    return io::Result::Ok(None);
                };
                let page = self.list_page(&folder, call.clone()).await?;
                let token = page.page_token.filter(|token| !token.is_empty());
                let next_call = token.map(|token| PaginatedListOptions {
                    page_token: Some(token),
                    ..call
                });
                Ok(Some((stream::iter(page.result.objects).map(Ok), next_call)))
            }
        });
        pages.try_flatten().boxed()
    }

    /// One call of a listing. Each has its own time limit, since a store may send many empty pages.
    async fn list_page(
        &self,
        folder: &Path,
        mut options: PaginatedListOptions,
    ) -> io::Result<PaginatedListResult> {
        let prefix = format!("{folder}/");
        // This leaves out the keys in folders further down.
        options.delimiter = Some("/".into());
        let token = options.page_token.clone();
        let page = self
            .call(self.client.list_paginated(Some(&prefix), options))
            .await?;
        if token.is_some() && page.page_token == token {
            return Err(io::Error::other("the listing repeats a page for ever"));
        }
        Ok(page)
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
        let nothing = self.folder(probe::PREFIX);
        self.list_page(&nothing, Default::default()).await.map(drop)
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
        let mut objects = self.objects(problem, after);
        let mut page = BTreeMap::new();
        let mut seen = 0;
        let mut previous = Path::default();
        let mut in_order = true;
        while let Some(object) = objects.try_next().await? {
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
