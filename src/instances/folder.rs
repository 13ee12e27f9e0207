//! What a folder needs beyond object_store: creating it, and clearing up after a crash.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::record::{self, Id};
use super::store::PROBE;
use crate::solvers::PROBLEMS;

/// A temporary file this old belongs to no write in progress.
const ABANDONED_AFTER: Duration = Duration::from_hours(1);

pub struct Folder {
    root: PathBuf,
    /// A shared lock, by which a server that starts later knows that it is not alone.
    _in_use: File,
}

impl Folder {
    pub fn open(root: &Path) -> io::Result<Self> {
        let root = std::path::absolute(root)?;
        let missing = root
            .ancestors()
            .take_while(|folder| !folder.exists())
            .count();
        fs::create_dir_all(&root)?;
        for parent in root.ancestors().skip(1).take(missing) {
            File::open(parent)?.sync_all()?;
        }
        let in_use = File::open(&root)?;
        if in_use.try_lock().is_ok() {
            sweep(&root, Duration::ZERO);
        }
        // Without locks, as on some network file systems, only old files are ever swept.
        in_use.lock_shared().ok();
        Ok(Self {
            root,
            _in_use: in_use,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn sweep(&self) -> io::Result<()> {
        sweep(&self.root, ABANDONED_AFTER);
        self.confirm()
    }

    /// Fails if the folder has gone, as when its volume is unmounted.
    pub fn confirm(&self) -> io::Result<()> {
        fs::metadata(self.root.join(record::FOLDER)).map(drop)
    }

    /// Makes a problem's deletes durable.
    pub fn sync(&self, problem: &str) -> io::Result<()> {
        match File::open(self.root.join(record::FOLDER).join(problem)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            folder => folder?.sync_all(),
        }
    }
}

/// Removes object_store's temporary files, `name#1`, that are at least `age` old.
fn sweep(root: &Path, age: Duration) {
    let folders = PROBLEMS
        .iter()
        .filter_map(|problem| fs::read_dir(root.join(record::FOLDER).join(problem.name)).ok());
    for file in folders.flatten().flatten() {
        let name = file.file_name();
        let stem = name.to_str().and_then(|name| Some(name.split_once('#')?.0));
        let is_old = || {
            file.metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|at| at.elapsed().unwrap_or_default() >= age)
        };
        if stem.is_some_and(|stem| stem == PROBE || Id::parse(stem).is_some()) && is_old() {
            fs::remove_file(file.path()).ok();
        }
    }
}
