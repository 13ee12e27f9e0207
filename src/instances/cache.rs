//! Built structures, least recently used first out. Entries own their memory, so the cache has no
//! size of its own: it grows until a job needs the room.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use lru::LruCache;

use super::freshness::Freshness;
use super::{Key, locked};
use crate::metrics::Metrics;
use crate::resources::{Reclaim, Reservation};
use crate::solvers::Solver;

/// A built instance. It lives on after eviction for as long as a request holds it.
pub struct Entry {
    pub key: Key,
    pub solver: Box<dyn Solver>,
    pub memory: Reservation,
    pub(super) freshness: Mutex<Freshness>,
}

pub struct Cache {
    /// Each entry with the time when it was last posted.
    entries: Mutex<LruCache<Key, (Arc<Entry>, SystemTime)>>,
    metrics: Arc<Metrics>,
}

impl Cache {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        Self { entries: Mutex::new(LruCache::unbounded()), metrics }
    }

    pub fn get(&self, key: Key) -> Option<Arc<Entry>> {
        locked(&self.entries).get(&key).map(|(entry, _)| entry.clone())
    }

    pub fn posted(&self, key: Key) -> Option<SystemTime> {
        locked(&self.entries).peek(&key).map(|(_, posted)| *posted)
    }

    /// Every key with the time when it was last posted, in no order.
    pub fn listing(&self) -> Vec<(Key, SystemTime)> {
        locked(&self.entries).iter().map(|(key, (_, posted))| (*key, *posted)).collect()
    }

    pub fn insert(&self, entry: Arc<Entry>, posted: SystemTime) {
        self.count(&entry, 1);
        let replaced = locked(&self.entries).put(entry.key, (entry, posted));
        replaced.inspect(|(entry, _)| self.count(entry, -1));
    }

    pub fn remove(&self, key: Key) {
        let removed = locked(&self.entries).pop(&key);
        removed.inspect(|(entry, _)| self.count(entry, -1));
    }

    fn count(&self, entry: &Entry, change: i64) {
        self.metrics.cache_entries.inc_by(change);
        self.metrics.cache_bytes.inc_by(change * entry.memory.bytes() as i64);
    }
}

impl Reclaim for Cache {
    fn reclaim(&self, bytes: usize) -> bool {
        let mut entries = locked(&self.entries);
        // Evicting an entry that a request holds would free nothing.
        let mut idle =
            entries.iter().rev().map(|(_, (entry, _))| entry).filter(|entry| Arc::strong_count(entry) == 1);
        let (mut victims, mut freed) = (Vec::new(), 0);
        while freed < bytes {
            let Some(entry) = idle.next() else { return false };
            victims.push(entry.key);
            freed += entry.memory.bytes();
        }
        let evicted: Vec<_> = victims.iter().filter_map(|key| entries.pop(key)).collect();
        drop(entries);
        self.metrics.cache_evictions.inc_by(evicted.len() as u64);
        evicted.iter().for_each(|(entry, _)| self.count(entry, -1));
        true
    }
}
