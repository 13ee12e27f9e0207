//! Built structures, least recently used first out. Each owns its memory, so the cache has no size
//! of its own: it grows until a request needs the room.

use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use lru::LruCache;
use tokio::time::Instant;

use super::freshness::Freshness;
use super::{Key, Listed};
use crate::budget::Reservation;
use crate::metrics::Metrics;
use crate::solvers::Solver;
use crate::sync::lock;

/// A structure that was looked up this recently is in steady use.
const STEADY_USE: Duration = Duration::from_millis(250);

/// A built instance, with the memory that it takes.
pub struct Structure {
    pub solver: Box<dyn Solver>,
    pub memory: Reservation,
}

struct Entry {
    structure: Arc<Structure>,
    freshness: Freshness,
    /// When the instance was last posted.
    posted: SystemTime,
    /// When it was last looked up.
    used: Option<Instant>,
}

pub struct Cache {
    entries: Mutex<LruCache<Key, Entry>>,
    /// The memory in them.
    bytes: AtomicIsize,
    metrics: Arc<Metrics>,
}

impl Cache {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        Self {
            entries: Mutex::new(LruCache::unbounded()),
            bytes: AtomicIsize::new(0),
            metrics,
        }
    }

    /// The memory in cached structures.
    pub fn bytes(&self) -> usize {
        usize::try_from(self.bytes.load(Relaxed)).unwrap_or(0)
    }

    pub fn get(&self, key: Key) -> Option<Arc<Structure>> {
        let now = Instant::now();
        let mut entries = lock(&self.entries);
        let entry = entries.get_mut(&key)?;
        entry.used = Some(now);
        Some(entry.structure.clone())
    }

    pub(super) fn freshness(&self, key: Key) -> Option<Freshness> {
        Some(lock(&self.entries).peek(&key)?.freshness.clone())
    }

    pub(super) fn posted(&self, key: Key) -> Option<SystemTime> {
        Some(lock(&self.entries).peek(&key)?.posted)
    }

    /// A problem's instances, in no order.
    pub(super) fn listing(&self, problem: &str) -> Vec<Listed> {
        let entries = lock(&self.entries);
        let own = entries
            .iter()
            .filter(|(key, _)| key.problem.name == problem);
        let listed = own.map(|(key, entry)| Listed {
            id: key.id,
            size: entry.structure.solver.instance().values().len(),
            posted: entry.posted,
        });
        listed.collect()
    }

    /// The store is known to have held the instance at `confirmed`.
    pub fn insert(
        &self,
        key: Key,
        structure: Arc<Structure>,
        posted: SystemTime,
        confirmed: Instant,
    ) {
        let entry = Entry {
            structure,
            freshness: Freshness::since(confirmed),
            posted,
            used: None,
        };
        self.count(&entry, 1);
        let replaced = lock(&self.entries).put(key, entry);
        replaced.inspect(|entry| self.count(entry, -1));
    }

    pub(super) fn remove(&self, key: Key) {
        let removed = lock(&self.entries).pop(&key);
        removed.inspect(|entry| self.count(entry, -1));
    }

    /// Evicts until `bytes` are free or nothing more may go, and returns how many it freed. With
    /// `spare_steady`, it stops at the first structure that is in steady use.
    ///
    /// It passes over only structures that requests hold, so a failure costs next to nothing.
    pub fn evict(&self, bytes: usize, spare_steady: bool) -> usize {
        let mut entries = lock(&self.entries);
        let mut victims = Vec::new();
        let mut freed = 0;
        for (key, entry) in entries.iter().rev() {
            let is_steady = entry.used.is_some_and(|used| used.elapsed() < STEADY_USE);
            if freed >= bytes || spare_steady && is_steady {
                break;
            }
            // Evicting a structure that a request holds would free nothing.
            if Arc::strong_count(&entry.structure) == 1 {
                victims.push(*key);
                freed += entry.structure.memory.bytes();
            }
        }
        let evicted: Vec<Entry> = victims.iter().filter_map(|key| entries.pop(key)).collect();
        drop(entries);
        for entry in evicted {
            self.metrics.cache_evictions.inc();
            self.count(&entry, -1);
        }
        freed
    }

    fn count(&self, entry: &Entry, change: i64) {
        let bytes = entry.structure.memory.bytes() as i64;
        self.bytes.fetch_add((change * bytes) as isize, Relaxed);
        self.metrics.cache_entries.inc_by(change);
        self.metrics.cache_bytes.inc_by(change * bytes);
    }
}
