//! The commands that call [`ops`](crate::ops) on files and on a store, and what they share.

mod create;
mod input;
mod list;
mod output;
mod problem;
mod query;
mod read;
mod solve;

use std::error::Error;
use std::sync::Arc;

use rayon::ThreadPoolBuilder;
use tokio::runtime::Builder;

use super::flags::{StoreFlag, ThreadsFlag};
use super::{runtime, tell, variables};
use crate::instances::{Access, Store};
use crate::metrics::Metrics;
use crate::{allocator, process};
pub use {create::Create, list::List, query::Query, solve::Solve};

/// Why a command failed, in words for its user.
type Failure = Box<dyn Error + Send + Sync>;

/// Starts the threads that share large work, this one among them.
fn start_threads(threads: &ThreadsFlag) {
    allocator::keep_freed_pages();
    let pool = ThreadPoolBuilder::new().num_threads(threads.count());
    // An error with no source says only that a program that embeds the command has a pool already.
    if let Err(error) = pool.use_current_thread().build_global()
        && error.source().is_some()
    {
        tell(process::no_thread(error));
        std::process::exit(1);
    }
}

/// Opens `--store` for `work`. It gives nothing if that is `none`.
fn with_store<T>(
    store: &StoreFlag,
    access: Access,
    work: impl AsyncFnOnce(Store) -> Result<T, Failure>,
) -> Result<Option<T>, Failure> {
    for variable in variables::unknown() {
        tell(format!("ignoring the unknown variable {variable:?}"));
    }
    runtime::block_on(&mut Builder::new_current_thread(), async {
        let metrics = Arc::new(Metrics::new());
        match Store::open(&store.location, access, metrics).await? {
            Some(store) => work(store).await.map(Some),
            None => Ok(None),
        }
    })?
}

/// Reads from `--store`, and never writes to it.
fn read_store<T>(
    store: &StoreFlag,
    work: impl AsyncFnOnce(Store) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let outcome = with_store(store, Access::ReadOnly, work)?;
    Ok(outcome.ok_or("--store is none, so it holds no instances")?)
}
