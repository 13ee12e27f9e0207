//! Records as files. A file operation cannot be called off, so none has a time limit.
//!
//! object_store only writes here. Its reads come 8 KiB at a time and never end if the file shrinks,
//! its `head` needs the right to read the file, and its deletes are not synced.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, Read};
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use object_store::local::LocalFileSystem;
use object_store::{ObjectStoreExt, PutPayload};
use tokio::sync::Mutex;

use super::backend::{Backend, Filter};
use super::error::{optional, to_io};
use super::{Access, Download, probe};
use crate::instances::{Id, Key, Listed, record};
use crate::solvers::{PROBLEMS, Problem};

/// How much of a record is read at a time.
const CHUNK_BYTES: usize = 512 * 1024;

/// A temporary file this old belongs to no write in progress. Only its age can tell, because on a
/// network file system a lock may hold on one host alone.
const ABANDONED_AFTER: Duration = Duration::from_hours(1);

pub struct Folder {
    /// The folder that holds one folder for each problem.
    records: PathBuf,
    /// A folder that was there at start-up. Without it the store has gone, as when a volume is unmounted.
    landmark: PathBuf,
    /// Writes a file under a temporary name, syncs it and renames it.
    writer: LocalFileSystem,
    /// Held while all the names in a folder are read, so that many listers do not take every core.
    scanning: Arc<Mutex<()>>,
}

impl Folder {
    pub async fn open(root: &Path, access: Access) -> io::Result<Self> {
        let root = std::path::absolute(root)?;
        let folder = blocking(move || Self::open_root(&root, access)).await?;
        if access == Access::ReadWrite {
            probe::allow_full(folder.probe_writes().await)?;
        }
        Ok(folder)
    }

    fn open_root(root: &Path, access: Access) -> io::Result<Self> {
        if access == Access::ReadWrite {
            create_folder(root)?;
        }
        let root = root.canonicalize()?;
        let records = root.join(record::FOLDER);
        for problem in PROBLEMS {
            optional(fs::read_dir(records.join(problem.name)))?;
        }
        // A reader may start before anything has been written.
        let is_unwritten = access == Access::ReadOnly && !records.exists();
        Ok(Self {
            writer: LocalFileSystem::new_with_prefix(&root)?.with_fsync(true),
            landmark: if is_unwritten { root } else { records.clone() },
            records,
            scanning: Arc::default(),
        })
    }

    /// Writing under each problem also makes its folder durable before any request relies on it.
    async fn probe_writes(&self) -> io::Result<()> {
        let name = probe::unique_name();
        for problem in PROBLEMS {
            self.write(problem.name, &name, PutPayload::new()).await?;
            let path = self.records.join(problem.name).join(&name);
            blocking(move || fs::read(&path).and(fs::remove_file(&path))).await?;
        }
        Ok(())
    }

    fn path(&self, key: Key) -> PathBuf {
        self.records.join(key.problem.name).join(key.id.to_string())
    }

    async fn write(&self, problem: &str, name: &str, content: PutPayload) -> io::Result<()> {
        let path = [record::FOLDER, problem, name].into_iter().collect();
        self.writer.put(&path, content).await.map_err(to_io)?;
        Ok(())
    }

    /// Runs `work`, which reads all the names in a folder, when no other such work is running.
    async fn scan<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let guard = self.scanning.clone().lock_owned().await;
        // The guard goes with the work, which carries on if the client leaves.
        blocking(move || {
            let _guard = guard;
            work()
        })
        .await
    }
}

#[async_trait]
impl Backend for Folder {
    async fn confirm(&self) -> io::Result<()> {
        let landmark = self.landmark.clone();
        blocking(move || fs::metadata(landmark).map(drop)).await
    }

    async fn posted(&self, key: Key) -> io::Result<Option<SystemTime>> {
        let path = self.path(key);
        let file = blocking(move || metadata(&path)).await?;
        file.map(|file| file.modified()).transpose()
    }

    async fn get(&self, key: Key) -> io::Result<Option<Download<io::Error>>> {
        let path = self.path(key);
        blocking(move || optional(download(&path))).await
    }

    async fn put(&self, key: Key, record: PutPayload) -> io::Result<bool> {
        let is_new = self.posted(key).await?.is_none();
        if is_new {
            // The write would create a folder that has gone.
            self.confirm().await?;
        }
        self.write(key.problem.name, &key.id.to_string(), record)
            .await?;
        Ok(is_new)
    }

    async fn delete(&self, key: Key) -> io::Result<Option<()>> {
        let path = self.path(key);
        let folder = self.records.join(key.problem.name);
        blocking(move || {
            let removed = optional(fs::remove_file(path))?;
            // Sync even if the file was not there: the process that removed it may have died first.
            optional(sync_folder(&folder))?;
            Ok(removed)
        })
        .await
    }

    /// Reads every name, since a folder has no order, but looks at few more files than the page holds.
    async fn list(
        &self,
        problem: &'static Problem,
        after: Option<Id>,
        limit: usize,
        wanted: Filter<'_>,
    ) -> io::Result<Vec<Listed>> {
        let folder = self.records.join(problem.name);
        let mut page = Vec::new();
        let mut ids = {
            let folder = folder.clone();
            self.scan(move || ids_above(&folder, after)).await?
        };
        while page.len() < limit && !ids.is_empty() {
            let lowest = Vec::from_iter(iter::from_fn(|| Some(ids.pop()?.0)).take(limit));
            let folder = folder.clone();
            let found = blocking(move || describe(&folder, problem, lowest)).await?;
            let matches = found.into_iter().filter(|listed| wanted(listed.posted));
            page.extend(matches.take(limit - page.len()));
        }
        if page.is_empty() {
            self.confirm().await?;
        }
        Ok(page)
    }

    /// Removes abandoned probes, and abandoned temporary files, which are named `{id}#{number}`.
    async fn sweep(&self) -> io::Result<()> {
        for problem in PROBLEMS {
            let folder = self.records.join(problem.name);
            self.scan(move || {
                for file in entries(&folder)? {
                    let file = file?;
                    if is_abandoned(&file) {
                        optional(fs::remove_file(file.path()))?;
                    }
                }
                Ok(())
            })
            .await?;
        }
        self.confirm().await
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}

/// Creates a folder and any that are missing above it, durably.
fn create_folder(path: &Path) -> io::Result<()> {
    let missing = path.ancestors().take_while(|path| !path.exists()).count();
    fs::create_dir_all(path)?;
    let mut parents = path.ancestors().skip(1).take(missing);
    parents.try_for_each(sync_folder)
}

/// Makes the changes to a folder's entries durable. Windows cannot open a folder as a file.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(path)?.sync_all()?;
    }
    Ok(())
}

/// The file's metadata, if there is a file.
fn metadata(path: &Path) -> io::Result<Option<Metadata>> {
    Ok(optional(fs::metadata(path))?.filter(Metadata::is_file))
}

fn download(path: &Path) -> io::Result<Download<io::Error>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let unread = file.take(metadata.len());
    Ok(Download {
        size: metadata.len() as usize,
        posted: metadata.modified()?,
        chunks: stream::try_unfold(unread, next_chunk).boxed(),
    })
}

async fn next_chunk(mut unread: io::Take<File>) -> io::Result<Option<(Bytes, io::Take<File>)>> {
    let length = unread.limit().min(CHUNK_BYTES as u64);
    if length == 0 {
        return Ok(None);
    }
    blocking(move || {
        let mut chunk = Vec::with_capacity(length as usize);
        unread.by_ref().take(length).read_to_end(&mut chunk)?;
        Ok((!chunk.is_empty()).then(|| (chunk.into(), unread)))
    })
    .await
}

/// A folder's entries. A folder that is not there has none.
fn entries(folder: &Path) -> io::Result<impl Iterator<Item = io::Result<DirEntry>>> {
    Ok(optional(fs::read_dir(folder))?.into_iter().flatten())
}

/// The ids above `after`, in a heap that gives the lowest first.
fn ids_above(folder: &Path, after: Option<Id>) -> io::Result<BinaryHeap<Reverse<Id>>> {
    let mut ids = Vec::new();
    for file in entries(folder)? {
        let id = file?.file_name().to_str().and_then(Id::parse);
        if id > after {
            ids.extend(id.map(Reverse));
        }
    }
    Ok(ids.into())
}

/// The size and time of each of these records, leaving out those that have been deleted.
fn describe(folder: &Path, problem: &Problem, ids: Vec<Id>) -> io::Result<Vec<Listed>> {
    let mut found = Vec::with_capacity(ids.len());
    for id in ids {
        if let Some(file) = metadata(&folder.join(id.to_string()))? {
            found.push(Listed {
                id,
                size: record::values_in(problem, file.len() as usize),
                posted: file.modified()?,
            });
        }
    }
    Ok(found)
}

fn is_abandoned(file: &DirEntry) -> bool {
    let name = file.file_name();
    let name = name.to_string_lossy();
    let is_temporary = name
        .split_once('#')
        .is_some_and(|(stem, _)| Id::parse(stem).is_some());
    if !is_temporary && !name.starts_with(probe::PREFIX) {
        return false;
    }
    let written = file.metadata().and_then(|file| file.modified());
    written.is_ok_and(|at| at.elapsed().is_ok_and(|age| age >= ABANDONED_AFTER))
}
