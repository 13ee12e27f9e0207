//! Instances by id: the store holds their values, and the cache their built structures.
//!
//! Create, delete and rebuild run as detached tasks, so a client that vanishes cannot leave one half
//! done, and they take turns for each id, so the cache never holds what the store has lost.

mod cache;
mod expiry;
mod freshness;
mod lookup;
pub mod record;
mod store;
mod turns;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::runtime::Handle;
use tokio::time::Instant;

use crate::metrics::Metrics;
use crate::resources::{Refusal, Resources, Room};
use crate::solvers::{Instance, Problem, Solver};
pub use cache::{Cache, Entry};
use freshness::Freshness;
pub use record::Id;
pub use store::{Access, Location, Store, StoreError};
use turns::Turns;

/// A structure's memory that does not grow with its values, with its place in the cache.
const FIXED_BYTES: usize = 3 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub problem: &'static str,
    pub id: Id,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("there is no {} instance {}; post the instance again, and it will have the same id", .0.problem, .0.id)]
    NotFound(Key),
    #[error("the stored record of {} is damaged; post the instance again to repair it", .0.id)]
    Corrupt(Key),
    #[error("the store cannot be reached; cached instances and solve still answer")]
    StoreUnavailable,
    #[error("the store is full, so nothing was stored; delete instances or free some space")]
    StoreFull,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Unavailable => Self::StoreUnavailable,
            StoreError::Full => Self::StoreFull,
        }
    }
}

/// A task that runs to its end whether or not this is awaited.
pub type Detached<T> = BoxFuture<'static, Result<T, Error>>;

pub struct Created {
    pub entry: Arc<Entry>,
    pub is_new: bool,
}

pub struct Instances {
    cache: Arc<Cache>,
    store: Option<Arc<Store>>,
    turns: Turns,
    rebuilds: Mutex<HashMap<Key, Shared<Detached<Arc<Entry>>>>>,
    resources: Arc<Resources>,
    metrics: Arc<Metrics>,
    runtime: Handle,
}

impl Instances {
    pub fn new(
        cache: Arc<Cache>,
        store: Option<Store>,
        resources: Arc<Resources>,
        metrics: Arc<Metrics>,
    ) -> Arc<Self> {
        let (turns, rebuilds, runtime) = (Turns::default(), Mutex::default(), Handle::current());
        Arc::new(Self {
            cache,
            store: store.map(Arc::new),
            turns,
            rebuilds,
            resources,
            metrics,
            runtime,
        })
    }

    /// The most memory in use while an instance of `values` values is built.
    pub fn peak_bytes(problem: &Problem, values: usize) -> usize {
        FIXED_BYTES + values * problem.peak_bytes_per_value
    }

    /// Builds a structure and keeps nothing. The caller has reserved [`peak_bytes`](Self::peak_bytes).
    pub fn build(&self, instance: Instance) -> Box<dyn Solver> {
        let (problem, began) = (instance.problem(), Instant::now());
        let solver = (problem.build)(crate::cpu::Isa::best(), instance);
        self.metrics
            .build_seconds
            .get_or_create(&[("problem", problem.name)])
            .observe(began.elapsed().as_secs_f64());
        solver
    }

    /// Refuses a create while the store is down, before it evicts what could not be rebuilt.
    pub async fn check_writable(&self) -> Result<(), Error> {
        match &self.store {
            Some(store) => Ok(store.check_recovered().await?),
            None => Ok(()),
        }
    }

    /// Builds on the calling thread unless the instance is cached, then stores it in the background.
    pub fn create(
        self: &Arc<Self>,
        instance: Instance,
        room: &mut Room,
    ) -> Result<Detached<Created>, Error> {
        let key = Key {
            problem: instance.problem().name,
            id: Id::of(&instance),
        };
        let entry = match self.cache.get(key) {
            Some(entry) => entry,
            None => self.build_entry(key, instance, room, Instant::now())?,
        };
        let this = self.clone();
        Ok(self.detach(async move {
            let _turn = this.turns.take(key).await;
            let began = Instant::now();
            let is_new = match &this.store {
                Some(store) => {
                    let header = Bytes::from(record::header(entry.solver.instance()));
                    let values = Bytes::from_owner(Values(entry.clone()));
                    store
                        .put(key, [header, values].into_iter().collect())
                        .await?
                }
                None => this.cache.posted(key).is_none(),
            };
            entry.freshness.confirm(began);
            this.cache.insert(entry.clone(), SystemTime::now());
            Ok(Created { entry, is_new })
        }))
    }

    pub fn delete(self: &Arc<Self>, key: Key) -> Detached<()> {
        let this = self.clone();
        self.detach(async move {
            let _turn = this.turns.take(key).await;
            this.remove(key).await
        })
    }

    /// Deletes the instance if its time of last posting passes `wanted`, and returns whether it did.
    async fn delete_if(
        &self,
        key: Key,
        wanted: impl Fn(SystemTime) -> bool,
    ) -> Result<bool, Error> {
        let _turn = self.turns.take(key).await;
        let is_wanted = self.posted(key).await?.is_some_and(wanted);
        if is_wanted {
            self.remove(key).await?;
        }
        Ok(is_wanted)
    }

    /// The first `limit` ids above `after` whose time of last posting passes `wanted`.
    pub async fn list(
        &self,
        problem: &Problem,
        after: Option<Id>,
        limit: usize,
        wanted: impl Fn(SystemTime) -> bool,
    ) -> Result<BTreeMap<Id, SystemTime>, Error> {
        if let Some(store) = &self.store {
            return Ok(store.list(problem.name, after, limit, wanted).await?);
        }
        let mut cached = self.cache.listing();
        cached.retain(|&(key, posted)| {
            key.problem == problem.name && Some(key.id) > after && wanted(posted)
        });
        cached.sort_unstable_by_key(|(key, _)| key.id);
        Ok(cached
            .into_iter()
            .take(limit)
            .map(|(key, posted)| (key.id, posted))
            .collect())
    }

    fn build_entry(
        &self,
        key: Key,
        instance: Instance,
        room: &mut Room,
        checked: Instant,
    ) -> Result<Arc<Entry>, Error> {
        room.reserve(Self::peak_bytes(
            instance.problem(),
            instance.values().len(),
        ))?;
        let solver = self.build(instance);
        let memory = room.keep_cached(FIXED_BYTES + solver.bytes())?;
        Ok(Arc::new(Entry {
            key,
            solver,
            memory,
            freshness: Freshness::since(checked),
        }))
    }

    /// When the instance was last posted, if it exists.
    async fn posted(&self, key: Key) -> Result<Option<SystemTime>, Error> {
        match &self.store {
            Some(store) => Ok(store.posted(key).await?),
            None => Ok(self.cache.posted(key)),
        }
    }

    /// If the store fails, the entry stays: it is needed most while the store is down, and a
    /// recheck drops it if the delete did go through.
    async fn remove(&self, key: Key) -> Result<(), Error> {
        if let Some(store) = &self.store {
            store.delete(key).await?;
        }
        self.cache.remove(key);
        Ok(())
    }

    fn detach<T: Send + 'static>(
        &self,
        task: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Detached<T> {
        self.runtime
            .spawn(task)
            .map(|joined| joined.unwrap_or(Err(Refusal::Panicked.into())))
            .boxed()
    }
}

/// An entry's values, lent to the store without a copy.
struct Values(Arc<Entry>);

impl AsRef<[u8]> for Values {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(self.0.solver.instance().values())
    }
}
