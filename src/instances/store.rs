//! Records in a folder or an S3 bucket. "Not there" is said only when the store itself is.

use std::collections::BTreeMap;
use std::error::Error as _;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{
    ClientConfigKey, GetResult, ObjectStore, ObjectStoreExt, PutPayload, RetryConfig,
};

use super::folder::Folder;
use super::record::{self, Id};
use super::{Error, Key};
use crate::metrics::Metrics;
use crate::resources::blocking_io;
use crate::solvers::PROBLEMS;

/// The name of the object that start-up writes and deletes.
pub const PROBE: &str = "probe";

/// How long a call to S3 may take, beside a second for each [`SLOWEST_TRANSFER`] bytes.
const PATIENCE: Duration = Duration::from_secs(4);
const SLOWEST_TRANSFER: usize = 4 << 20;

/// The value of `--store`.
#[derive(Debug, Clone)]
pub enum Location {
    None,
    Folder(PathBuf),
    Bucket { name: String, prefix: Path },
}

impl FromStr for Location {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a folder, s3://bucket/prefix, or none";
        let Some((scheme, rest)) = text.split_once("://") else {
            return match text {
                "" => Err(EXPECTED),
                "none" => Ok(Self::None),
                folder => Ok(Self::Folder(folder.into())),
            };
        };
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let plain = !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
        let prefix = Path::parse(prefix)
            .ok()
            .filter(|_| scheme == "s3" && plain)
            .ok_or(EXPECTED)?;
        Ok(Self::Bucket {
            name: name.to_owned(),
            prefix,
        })
    }
}

type Outcome<T> = object_store::Result<T>;

pub struct Store {
    objects: Box<dyn ObjectStore>,
    prefix: Path,
    folder: Option<Arc<Folder>>,
    /// Whether the last call failed.
    failing: AtomicBool,
    metrics: Arc<Metrics>,
}

impl Store {
    /// Opens the store and proves that it can be written. The error names the place and the remedy.
    pub async fn open(location: &Location, metrics: Arc<Metrics>) -> Result<Option<Self>, String> {
        let refusal = |cause: &dyn std::fmt::Display| match location {
            Location::Bucket { name, prefix } => format!(
                "cannot use the store s3://{name}/{prefix}: check that the bucket exists, that AWS_ACCESS_KEY_ID and \
                 AWS_SECRET_ACCESS_KEY may read, write and list it, and AWS_REGION, AWS_ENDPOINT_URL and \
                 AWS_ALLOW_HTTP. The cause: {cause}"
            ),
            Location::Folder(path) => format!(
                "cannot write to the store {}: make it a folder that this user may write, or choose another with \
                 --store (--store none keeps nothing). The cause: {cause}",
                path.display()
            ),
            Location::None => cause.to_string(),
        };
        let (objects, prefix, folder): (Box<dyn ObjectStore>, _, _) = match location {
            Location::None => return Ok(None),
            Location::Folder(path) => {
                let folder = Folder::open(path).map_err(|error| refusal(&error))?;
                let files = LocalFileSystem::new_with_prefix(folder.root())
                    .map_err(|error| refusal(&error))?;
                (
                    Box::new(files.with_fsync(true)),
                    Path::default(),
                    Some(Arc::new(folder)),
                )
            }
            Location::Bucket { name, prefix } => (
                bucket(name).map_err(|error| refusal(&error))?,
                prefix.clone(),
                None,
            ),
        };
        let store = Self {
            objects,
            prefix,
            folder,
            failing: AtomicBool::new(false),
            metrics,
        };
        match store.probe().await {
            Err(error) if is_full(&error) => {
                tracing::warn!("the store is full, so nothing new can be stored")
            }
            probed => probed.map_err(|error| refusal(&with_causes(&error)))?,
        }
        Ok(Some(store))
    }

    /// Writing under each problem also makes its folder durable before any request relies on it.
    async fn probe(&self) -> Outcome<()> {
        for problem in PROBLEMS {
            let path = self.folder_of(problem.name).join(PROBE);
            self.timed(0, self.objects.put(&path, PutPayload::new()))
                .await?;
            self.found(self.objects.delete(&path)).await?;
        }
        self.confirm().await
    }

    /// Whether calls can hang, and so have time limits.
    pub fn is_remote(&self) -> bool {
        self.folder.is_none()
    }

    /// Fails if the last call did and the store is still out of reach.
    pub async fn check_recovered(&self) -> Result<(), Error> {
        if self.failing.load(Ordering::Relaxed) {
            self.report(self.confirm().await)
        } else {
            Ok(())
        }
    }

    /// When the record was written, if it is there.
    pub async fn posted(&self, key: Key) -> Result<Option<SystemTime>, Error> {
        let head = self.found(self.objects.head(&self.path(key))).await;
        Ok(self.report(head)?.map(|head| head.last_modified.into()))
    }

    /// The record's size and time, with its bytes still to be [`read`](Self::read).
    pub async fn get(&self, key: Key) -> Result<Option<GetResult>, Error> {
        self.report(self.found(self.objects.get(&self.path(key))).await)
    }

    pub async fn read(&self, record: GetResult) -> Result<Bytes, Error> {
        self.report(self.timed(record.meta.size as usize, record.bytes()).await)
    }

    /// Replaces the record whole, and durably.
    pub async fn put(&self, key: Key, record: PutPayload) -> Result<(), Error> {
        self.report(
            self.timed(
                record.content_length(),
                self.objects.put(&self.path(key), record),
            )
            .await,
        )
        .map(drop)
    }

    /// Durable, and not an error if the record is not there.
    pub async fn delete(&self, key: Key) -> Result<(), Error> {
        self.report(self.found(self.objects.delete(&self.path(key))).await)?;
        // Also when it was not there: the delete that removed it may have died before it synced.
        self.report(self.on_folder(move |folder| folder.sync(key.problem)).await)
    }

    /// The first `limit` ids above `after` whose time passes `wanted`.
    pub async fn list(
        &self,
        problem: &str,
        after: Option<Id>,
        limit: usize,
        wanted: impl Fn(SystemTime) -> bool,
    ) -> Result<BTreeMap<Id, SystemTime>, Error> {
        let (folder, mut page) = (self.folder_of(problem), BTreeMap::new());
        let mut objects = match after {
            Some(id) => self
                .objects
                .list_with_offset(Some(&folder), &folder.clone().join(id.to_string())),
            None => self.objects.list(Some(&folder)),
        };
        // S3 lists in order, a thousand to a call. A folder has no order, so all of it is read.
        while !(self.is_remote() && page.len() == limit)
            && let Some(object) = self.report(self.timed(0, objects.try_next()).await)?
        {
            let id = object.location.filename().and_then(Id::parse);
            page.extend(id.zip(Some(object.last_modified.into()).filter(|&posted| wanted(posted))));
            if page.len() > limit {
                page.pop_last();
            }
        }
        if page.is_empty() && !self.is_remote() {
            self.report(self.confirm().await)?;
        }
        Ok(page)
    }

    /// Removes what writers that died have left behind.
    pub async fn sweep(&self) {
        self.report(self.on_folder(Folder::sweep).await).ok();
    }

    fn folder_of(&self, problem: &str) -> Path {
        self.prefix.clone().join(record::FOLDER).join(problem)
    }

    fn path(&self, key: Key) -> Path {
        self.folder_of(key.problem).join(key.id.to_string())
    }

    /// A vanished bucket or folder reads like a missing key, so a missing key is confirmed.
    async fn found<T>(&self, call: impl Future<Output = Outcome<T>>) -> Outcome<Option<T>> {
        match self.timed(0, call).await {
            Err(object_store::Error::NotFound { .. }) => self.confirm().await.map(|()| None),
            outcome => outcome.map(Some),
        }
    }

    /// Fails if the bucket or the folder itself cannot be found.
    async fn confirm(&self) -> Outcome<()> {
        if self.is_remote() {
            self.timed(
                0,
                self.objects.list(Some(&self.folder_of(PROBE))).try_next(),
            )
            .await?;
        }
        self.on_folder(Folder::confirm).await
    }

    /// Does nothing for a bucket.
    async fn on_folder(
        &self,
        chore: impl FnOnce(&Folder) -> io::Result<()> + Send + 'static,
    ) -> Outcome<()> {
        let Some(folder) = self.folder.clone() else {
            return Ok(());
        };
        blocking_io(move || chore(&folder)).await.map_err(generic)
    }

    /// A file operation cannot be called off, and must not outlive its turn, so it has no limit.
    async fn timed<T>(&self, bytes: usize, call: impl Future<Output = Outcome<T>>) -> Outcome<T> {
        if !self.is_remote() {
            return call.await;
        }
        let limit = PATIENCE + Duration::from_secs((bytes / SLOWEST_TRANSFER) as u64);
        tokio::time::timeout(limit, call)
            .await
            .unwrap_or_else(|_| Err(generic(ErrorKind::TimedOut.into())))
    }

    /// Logs a failure's cause, which clients are not told.
    fn report<T>(&self, outcome: Outcome<T>) -> Result<T, Error> {
        self.failing.store(outcome.is_err(), Ordering::Relaxed);
        outcome.map_err(|error| {
            self.metrics.store_errors.inc();
            tracing::error!(cause = with_causes(&error), "a store call failed");
            if is_full(&error) {
                Error::StoreFull
            } else {
                Error::StoreUnavailable
            }
        })
    }
}

fn bucket(name: &str) -> Outcome<Box<dyn ObjectStore>> {
    #[allow(
        deprecated,
        reason = "ring lacks only post-quantum key exchange, and builds far sooner"
    )]
    rustls::crypto::ring::default_provider()
        .install_default()
        .ok();
    let retry = RetryConfig {
        max_retries: 3,
        retry_timeout: PATIENCE,
        ..RetryConfig::default()
    };
    let builder = AmazonS3Builder::from_env()
        .with_bucket_name(name)
        .with_retry(retry);
    Ok(Box::new(
        builder
            .with_config(
                AmazonS3ConfigKey::Client(ClientConfigKey::ConnectTimeout),
                "1s",
            )
            .build()?,
    ))
}

fn generic(error: io::Error) -> object_store::Error {
    object_store::Error::Generic {
        store: "store",
        source: error.into(),
    }
}

fn causes(error: &object_store::Error) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
    std::iter::successors(error.source(), |&cause| cause.source())
}

/// The message, and the root cause if the message leaves it out.
fn with_causes(error: &object_store::Error) -> String {
    let (message, root) = (
        error.to_string(),
        causes(error)
            .last()
            .map(ToString::to_string)
            .unwrap_or_default(),
    );
    if message.contains(&root) {
        message
    } else {
        format!("{message}: {root}")
    }
}

fn is_full(error: &object_store::Error) -> bool {
    let mut kinds = causes(error).filter_map(|cause| cause.downcast_ref().map(io::Error::kind));
    // object_store gives S3's status only as text.
    kinds.any(|kind| matches!(kind, ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
        || error.to_string().contains("507 Insufficient Storage")
}
