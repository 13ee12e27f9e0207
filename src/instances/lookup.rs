//! Finding a built instance: in the cache, checked against the store, or rebuilt once for a whole crowd.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::Shared;
use tokio::time::{Instant, timeout};

use super::{Detached, Entry, Error, Id, Instances, Key, freshness, record};
use crate::resources::{Reservation, Room, locked};
use crate::solvers::Problem;

impl Instances {
    /// The built instance, from the cache or else from the store.
    pub async fn get(
        self: &Arc<Self>,
        problem: &'static Problem,
        id: Id,
    ) -> Result<Arc<Entry>, Error> {
        let key = Key {
            problem: problem.name,
            id,
        };
        if let Some(entry) = self.cached(key).await {
            self.metrics.cache_hits.inc();
            return Ok(entry);
        }
        self.metrics.cache_misses.inc();
        let (rebuild, joined) = self.shared_rebuild(problem, key);
        match rebuild.await {
            // That rebuild may have asked the store before another replica created the instance.
            Err(Error::NotFound(_)) if joined => self.shared_rebuild(problem, key).0.await,
            outcome => outcome,
        }
    }

    async fn cached(self: &Arc<Self>, key: Key) -> Option<Arc<Entry>> {
        let entry = self.cache.get(key)?;
        let check = || self.clone().recheck(entry.clone());
        let Some(wait) = self
            .store
            .as_ref()
            .and_then(|_| locked(&entry.freshness).poll(check))
        else {
            return Some(entry);
        };
        wait.await;
        self.cache.get(key)
    }

    /// Drops a cached entry if the store says that it has gone.
    async fn recheck(self: Arc<Self>, entry: Arc<Entry>) {
        if timeout(freshness::GIVE_UP_AFTER, self.posted(entry.key)).await == Ok(Ok(None)) {
            self.cache.remove(entry.key);
        }
        locked(&entry.freshness).finish();
    }

    /// The rebuild of `key`, and whether it was already running.
    fn shared_rebuild(
        self: &Arc<Self>,
        problem: &'static Problem,
        key: Key,
    ) -> (Shared<Detached<Arc<Entry>>>, bool) {
        let mut rebuilds = locked(&self.rebuilds);
        let joined = rebuilds.contains_key(&key);
        let start = || {
            let this = self.clone();
            self.detach(async move {
                let turn = this.turn(key).await;
                let outcome = match &turn {
                    Ok(_) => this.detach(this.clone().rebuild(problem, key)).await,
                    Err(error) => Err(error.clone()),
                };
                // Before the turn ends, so that nobody joins it after a later delete.
                locked(&this.rebuilds).remove(&key);
                outcome
            })
        };
        (
            rebuilds
                .entry(key)
                .or_insert_with(|| start().shared())
                .clone(),
            joined,
        )
    }

    async fn rebuild(
        self: Arc<Self>,
        problem: &'static Problem,
        key: Key,
    ) -> Result<Arc<Entry>, Error> {
        if let Some(entry) = self.cache.get(key) {
            return Ok(entry);
        }
        let (store, began) = (
            self.store.as_ref().ok_or(Error::NotFound(key))?,
            Instant::now(),
        );
        let found = store.get(key).await?.ok_or(Error::NotFound(key))?;
        let (size, posted) = (found.meta.size as usize, found.meta.last_modified.into());
        if size > record::MAX_BYTES {
            return Err(self.corrupt(key));
        }
        let mut memory = Reservation::default();
        self.resources.reserve_body(&mut memory, size).await?;
        let (this, bytes) = (self.clone(), store.read(found).await?);
        let build = move |room: &mut Room| {
            room.reserve(Self::peak_bytes(problem, size / 8))?;
            let instance =
                record::read(problem, key.id, &bytes).ok_or_else(|| this.corrupt(key))?;
            this.build_entry(key, instance, room, began)
        };
        let entry = self.resources.run(size, build).await?;
        self.cache.insert(entry.clone(), posted);
        Ok(entry)
    }

    fn corrupt(&self, key: Key) -> Error {
        self.metrics.store_errors.inc();
        Error::Corrupt(key)
    }
}
