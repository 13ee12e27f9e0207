//! Records as files.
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
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::backend::{Backend, Filter};
use super::calls::{CallQueue, SILENCE_LIMIT};
use super::error::{optional, to_io};
use super::{Access, Download, probe};
use crate::instances::{Id, Key, Listed, record};
use crate::solvers::{PROBLEMS, Problem};

/// How much of a record is read at a time.
const CHUNK_BYTES: usize = 512 * 1024;

/// How many files one call looks at, so that it is short however large the folder is.
const FILES_PER_CALL: usize = 1000;

/// A write gets a second more for this many bytes.
const SLOWEST_WRITE: usize = 1 << 20;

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
    scanning: Mutex<()>,
    reads: Arc<CallQueue>,
    /// These wait for the disk, so they queue apart from the reads. Those of one record take turns,
    /// so a late delete cannot undo a write that was acknowledged.
    writes: CallQueue,
}

impl Folder {
    pub async fn open(root: &Path, access: Access) -> io::Result<Self> {
        let root = std::path::absolute(root)?;
        let opening = move || Self::open_root(&root, access);
        let folder = CallQueue::new().blocking(opening).await?;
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
            scanning: Mutex::default(),
            reads: Arc::new(CallQueue::new()),
            writes: CallQueue::new(),
        })
    }

    /// Writing under each problem also makes its folder durable before any request relies on it.
    async fn probe_writes(&self) -> io::Result<()> {
        let name = probe::unique_name();
        for problem in PROBLEMS {
            self.write(problem.name, &name, PutPayload::new(), None)
                .await?;
            let path = self.records.join(problem.name).join(&name);
            let read_and_remove = move || fs::read(&path).and(fs::remove_file(&path));
            self.writes.blocking(read_and_remove).await?;
        }
        Ok(())
    }

    fn path(&self, key: Key) -> PathBuf {
        self.records.join(key.problem.name).join(key.id.to_string())
    }

    async fn write(
        &self,
        problem: &str,
        name: &str,
        content: PutPayload,
        turn: Option<OwnedMutexGuard<()>>,
    ) -> io::Result<()> {
        let path = [record::FOLDER, problem, name].into_iter().collect();
        let transfer = Duration::from_secs((content.content_length() / SLOWEST_WRITE) as u64);
        let writer = self.writer.clone();
        let write = async move {
            let _turn = turn;
            writer.put(&path, content).await.map_err(to_io)
        };
        self.writes.run(SILENCE_LIMIT + transfer, write).await?;
        Ok(())
    }

    /// What `pick` makes of each entry of `folder`. A folder that is not there has none.
    async fn scan<T: Send + 'static>(
        &self,
        folder: PathBuf,
        pick: impl Fn(DirEntry) -> io::Result<Option<T>> + Copy + Send + 'static,
    ) -> io::Result<Vec<T>> {
        let _scanning = self.reads.while_moving(self.scanning.lock()).await?;
        let open = |folder: &Path| optional(fs::read_dir(folder));
        let mut unread = self.reads.blocking_at(folder.clone(), open).await?;
        let mut picked = Vec::new();
        while let Some(mut entries) = unread {
            let read_some = move |_: &Path| {
                for _ in 0..FILES_PER_CALL {
                    match entries.next() {
                        Some(entry) => picked.extend(pick(entry?)?),
                        None => return Ok((picked, None)),
                    }
                }
                Ok((picked, Some(entries)))
            };
            (picked, unread) = self.reads.blocking_at(folder.clone(), read_some).await?;
        }
        Ok(picked)
    }
}

#[async_trait]
impl Backend for Folder {
    async fn confirm(&self) -> io::Result<()> {
        let landmark = self.landmark.clone();
        if self.reads.blocking(|| fs::exists(landmark)).await? {
            return Ok(());
        }
        let message = format!(
            "the folder {} has gone; mount or restore it, or restart the server if it was removed \
             on purpose",
            self.landmark.display()
        );
        Err(io::Error::new(io::ErrorKind::NotFound, message))
    }

    async fn posted(&self, key: Key) -> io::Result<Option<SystemTime>> {
        let file = self.reads.blocking_at(self.path(key), metadata).await?;
        file.map(|file| file.modified()).transpose()
    }

    async fn get(&self, key: Key) -> io::Result<Option<Download<io::Error>>> {
        let reads = self.reads.clone();
        let open = |path: &Path| optional(download(path, reads));
        self.reads.blocking_at(self.path(key), open).await
    }

    async fn put(&self, key: Key, record: PutPayload) -> io::Result<bool> {
        let turn = self.writes.turn_at(self.path(key)).await?;
        let is_new = self.posted(key).await?.is_none();
        if is_new {
            // The write would create a folder that has gone.
            self.confirm().await?;
        }
        self.write(key.problem.name, &key.id.to_string(), record, Some(turn))
            .await?;
        Ok(is_new)
    }

    async fn delete(&self, key: Key) -> io::Result<Option<()>> {
        let folder = self.records.join(key.problem.name);
        let delete = move |path: &Path| {
            let removed = optional(fs::remove_file(path))?;
            // Sync even if the file was not there: the process that removed it may have died first.
            optional(sync_folder(&folder))?;
            Ok(removed)
        };
        self.writes.blocking_at(self.path(key), delete).await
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
        let id_above = move |file: DirEntry| {
            let id = file.file_name().to_str().and_then(Id::parse);
            Ok(id.filter(|&id| Some(id) > after).map(Reverse))
        };
        let ids = self.scan(folder.clone(), id_above).await?;
        // A heap gives the lowest first, and leaves the rest unsorted.
        let mut ids = self.reads.blocking(|| Ok(BinaryHeap::from(ids))).await?;
        while page.len() < limit && !ids.is_empty() {
            let count = limit.min(FILES_PER_CALL);
            let lowest = Vec::from_iter(iter::from_fn(|| Some(ids.pop()?.0)).take(count));
            let describe = move |folder: &Path| describe(folder, problem, lowest);
            let found = self.reads.blocking_at(folder.clone(), describe).await?;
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
            self.scan(self.records.join(problem.name), remove_if_abandoned)
                .await?;
        }
        self.confirm().await
    }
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

fn download(path: &Path, reads: Arc<CallQueue>) -> io::Result<Download<io::Error>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let unread = file.take(metadata.len());
    let path = path.to_owned();
    let step = move |unread| next_chunk(unread, path.clone(), reads.clone());
    Ok(Download {
        size: metadata.len() as usize,
        posted: metadata.modified()?,
        chunks: stream::try_unfold(unread, step).boxed(),
    })
}

async fn next_chunk(
    mut unread: io::Take<File>,
    path: PathBuf,
    reads: Arc<CallQueue>,
) -> io::Result<Option<(Bytes, io::Take<File>)>> {
    let length = unread.limit().min(CHUNK_BYTES as u64);
    if length == 0 {
        return Ok(None);
    }
    let read = move |_: &Path| {
        let mut chunk = Vec::with_capacity(length as usize);
        unread.by_ref().take(length).read_to_end(&mut chunk)?;
        Ok((!chunk.is_empty()).then(|| (chunk.into(), unread)))
    };
    reads.blocking_at(path, read).await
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

fn remove_if_abandoned(file: DirEntry) -> io::Result<Option<()>> {
    if !is_abandoned(&file) {
        return Ok(None);
    }
    optional(fs::remove_file(file.path()))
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
