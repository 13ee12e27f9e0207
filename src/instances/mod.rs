//! Instances by id: the store holds their values, and the cache their built structures.
//!
//! Saving and deleting run as detached tasks, so a client that vanishes cannot leave one half done.
//! Changes to one id take turns, so the cache never holds what the store has lost.

mod cache;
mod expiry;
mod freshness;
pub mod record;
mod store;

use std::borrow::Borrow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use tokio::time::Instant;

use crate::budget::Reservation;
use crate::error::{Code, Error};
use crate::metrics::Metrics;
use crate::solvers::{Instance, Problem};
use crate::sync::{KeyLocks, SingleFlight};
pub use cache::{Cache, Structure};
pub use record::Id;
pub use store::{Access, Download, Location, STORE_THREADS, Store, StoreError};

/// Names an instance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub problem: &'static Problem,
    pub id: Id,
}

impl Key {
    /// No other 404 names the field `id`, so a client knows by it when to post again.
    pub fn not_found(self) -> Error {
        let Self { problem, id } = self;
        let problem = problem.name;
        let detail = format!(
            "there is no {problem} instance {id}; post the instance again, and it will have the same id"
        );
        Error::not_found(detail).in_field("id", None)
    }

    pub fn corrupt(self) -> Error {
        let id = self.id;
        let detail = format!(
            "the stored record of {id} is damaged; post the instance again, or restore the record from a backup"
        );
        Error::new(Code::Corrupt, detail)
    }
}

/// A client is not told the cause.
impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        if error.is_full() {
            let detail =
                "the store is full, so nothing was stored; delete instances or free some space";
            return Self::new(Code::StoreFull, detail);
        }
        let detail = "the store cannot be reached; cached instances and solve still answer";
        Self::new(Code::StoreUnavailable, detail)
    }
}

/// An instance as a list shows it.
#[derive(Debug, Clone, Copy)]
pub struct Listed {
    pub id: Id,
    /// The number of distinct values.
    pub size: usize,
    /// When the instance was last posted.
    pub posted: SystemTime,
}

/// A write under way. It ends with whether this caller put the instance in the store.
pub type Saving = BoxFuture<'static, Result<bool, StoreError>>;

/// When a record was fetched, by which [`Instances::keep`] tells whether it may have gone since.
#[derive(Clone, Copy)]
pub struct Moment {
    time: Instant,
    deletes: u64,
}

pub struct Instances {
    pub cache: Arc<Cache>,
    store: Option<Arc<Store>>,
    locks: KeyLocks<Key>,
    saves: SingleFlight<Key, Result<bool, StoreError>>,
    deletes: SingleFlight<Key, Result<(), StoreError>>,
    /// How many deletes have been done, of any instance.
    delete_count: AtomicU64,
    metrics: Arc<Metrics>,
}

impl Instances {
    pub fn new(cache: Arc<Cache>, store: Option<Store>, metrics: Arc<Metrics>) -> Arc<Self> {
        Arc::new(Self {
            cache,
            store: store.map(Arc::new),
            locks: KeyLocks::new(),
            saves: SingleFlight::new(),
            deletes: SingleFlight::new(),
            delete_count: AtomicU64::new(0),
            metrics,
        })
    }

    pub fn has_store(&self) -> bool {
        self.store.is_some()
    }

    /// Fails if the store's last call did, and it is still out of reach.
    pub async fn check_store(&self) -> Result<(), StoreError> {
        match &self.store {
            Some(store) => store.check_recovered().await,
            None => Ok(()),
        }
    }

    /// The cached structure, unless a check finds that another replica has deleted the instance.
    pub async fn cached(&self, key: Key) -> Option<Arc<Structure>> {
        if let Some(store) = &self.store {
            let freshness = self.cache.freshness(key)?;
            let cache = self.cache.clone();
            freshness
                .verify(store, key, move || cache.remove(key))
                .await;
        }
        self.cache.get(key)
    }

    pub async fn download(&self, key: Key) -> Result<Option<Download>, StoreError> {
        match &self.store {
            Some(store) => store.get(key).await,
            None => Ok(None),
        }
    }

    pub fn now(&self) -> Moment {
        Moment {
            time: Instant::now(),
            deletes: self.delete_count.load(Ordering::SeqCst),
        }
    }

    /// Caches a structure that was built from the store, unless it has been deleted since it was
    /// `fetched`. Returns whether the instance still exists.
    pub async fn keep(
        &self,
        key: Key,
        structure: Arc<Structure>,
        posted: SystemTime,
        fetched: Moment,
    ) -> Result<bool, StoreError> {
        let _lock = self.locks.lock(key).await;
        let exists = self.now().deletes == fetched.deletes || self.posted(key).await?.is_some();
        if exists {
            self.cache.insert(key, structure, posted, fetched.time);
        }
        Ok(exists)
    }

    /// Joins another request's write of this instance, if there is one.
    pub fn join_save(&self, key: Key) -> Option<Saving> {
        Some(self.saves.running(key)?.map_ok(|_| false).boxed())
    }

    /// Writes the instance to the store and then caches its structure, or joins a write that does.
    /// `unsaved` is held for as long as the write lasts, even after it has been given up.
    pub fn save(
        self: &Arc<Self>,
        key: Key,
        structure: Arc<Structure>,
        unsaved: Reservation,
    ) -> Saving {
        let instances = self.clone();
        let saving = self.saves.run(key, |joinable| async move {
            let _lock = instances.locks.lock(key).await;
            // This is dropped before the lock, so nobody joins a write that a delete has undone.
            let _joinable = joinable;
            let began = Instant::now();
            let written = Unsaved {
                structure: structure.clone(),
                _counted: unsaved,
            };
            let is_new = instances.put(key, written).await?;
            instances
                .cache
                .insert(key, structure, SystemTime::now(), began);
            Ok(is_new)
        });
        let started = saving.is_new;
        saving
            .outcome
            .map_ok(move |is_new| is_new && started)
            .boxed()
    }

    pub async fn delete(self: &Arc<Self>, key: Key) -> Result<(), StoreError> {
        let instances = self.clone();
        let deleting = self.deletes.run(key, |joinable| async move {
            let _lock = instances.locks.lock(key).await;
            let _joinable = joinable;
            instances.remove(key).await
        });
        deleting.outcome.await
    }

    /// The first `limit` instances above `after` whose time of last posting passes `wanted`.
    pub async fn list(
        &self,
        problem: &'static Problem,
        after: Option<Id>,
        limit: usize,
        wanted: impl Fn(SystemTime) -> bool + Sync,
    ) -> Result<Vec<Listed>, StoreError> {
        if let Some(store) = &self.store {
            return store.list(problem, after, limit, wanted).await;
        }
        let mut cached = self.cache.listing(problem.name);
        cached.retain(|listed| Some(listed.id) > after && wanted(listed.posted));
        cached.sort_unstable_by_key(|listed| listed.id);
        cached.truncate(limit);
        Ok(cached)
    }

    /// Deletes the instance if its time of last posting passes `wanted`, and returns whether it did.
    async fn delete_if(
        &self,
        key: Key,
        wanted: impl Fn(SystemTime) -> bool,
    ) -> Result<bool, StoreError> {
        let _lock = self.locks.lock(key).await;
        let is_wanted = self.posted(key).await?.is_some_and(wanted);
        if is_wanted {
            self.remove(key).await?;
        }
        Ok(is_wanted)
    }

    /// When the instance was last posted, if it exists.
    pub async fn posted(&self, key: Key) -> Result<Option<SystemTime>, StoreError> {
        match &self.store {
            Some(store) => store.posted(key).await,
            None => Ok(self.cache.posted(key)),
        }
    }

    /// Returns whether the instance is new.
    async fn put(&self, key: Key, unsaved: Unsaved) -> Result<bool, StoreError> {
        let Some(store) = &self.store else {
            return Ok(self.cache.posted(key).is_none());
        };
        store.put(key, record::payload(unsaved)).await
    }

    /// If the store fails, the structure stays: it is needed most while the store is down, and a
    /// later check drops it if the delete did go through.
    async fn remove(&self, key: Key) -> Result<(), StoreError> {
        if let Some(store) = &self.store {
            store.delete(key).await?;
        }
        self.delete_count.fetch_add(1, Ordering::SeqCst);
        self.cache.remove(key);
        Ok(())
    }
}

/// A structure that lends its instance to a write.
struct Unsaved {
    structure: Arc<Structure>,
    _counted: Reservation,
}

impl Borrow<Instance> for Unsaved {
    fn borrow(&self) -> &Instance {
        self.structure.solver.instance()
    }
}
