//! Finding a built instance: in the cache, checked against the store, or rebuilt once for a whole crowd.

use std::sync::Arc;

use futures_util::future::Shared;
use futures_util::{FutureExt, TryStreamExt};
use tokio::time::Instant;

use super::{Detached, Entry, Error, Id, Instances, Key, record};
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
        let Some(store) = &self.store else {
            return Some(entry);
        };
        let cache = self.cache.clone();
        let on_gone = move || cache.remove(key);
        entry.freshness.verify(store, key, on_gone).await;
        self.cache.get(key)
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
                let _turn = this.turns.take(key).await;
                let outcome = this.detach(this.clone().rebuild(problem, key)).await;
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
        let mut found = store.get(key).await?.ok_or(Error::NotFound(key))?;
        let (size, posted) = (found.size, found.posted);
        if size > record::MAX_BYTES {
            return Err(self.corrupt(key));
        }
        let mut memory = Reservation::default();
        self.resources.reserve_body(&mut memory, size).await?;
        let mut bytes = Vec::with_capacity(size);
        while let Some(chunk) = found.chunks.try_next().await? {
            bytes.extend_from_slice(&chunk);
        }
        let this = self.clone();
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
