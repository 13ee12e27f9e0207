//! Built structures, least recently used first out. Entries own their memory, so the cache has no
//! size of its own: it grows until a job needs the room.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use lru::LruCache;

use super::Key;
use super::freshness::Freshness;
use crate::metrics::Metrics;
use crate::resources::{Reclaim, Reservation, locked};
use crate::solvers::Solver;

/// A built instance. It lives on after eviction for as long as a request holds it.
pub struct Entry {
    pub key: Key,
    pub solver: Box<dyn Solver>,
    pub memory: Reservation,
    pub(super) freshness: Freshness,
}

/// An entry that was looked up this recently is in steady use. New entries that are waiting for the
/// store cannot be evicted, so under a flood of them the busiest entry may be the only one that can.
const STEADY_USE: Duration = Duration::from_millis(250);

struct Slot {
    entry: Arc<Entry>,
    posted: SystemTime,
    used: Option<Instant>,
}

pub struct Cache {
    slots: Mutex<LruCache<Key, Slot>>,
    metrics: Arc<Metrics>,
}

impl Cache {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        Self {
            slots: Mutex::new(LruCache::unbounded()),
            metrics,
        }
    }

    pub fn get(&self, key: Key) -> Option<Arc<Entry>> {
        let (now, mut slots) = (Instant::now(), locked(&self.slots));
        let slot = slots.get_mut(&key)?;
        slot.used = Some(now);
        Some(slot.entry.clone())
    }

    pub fn posted(&self, key: Key) -> Option<SystemTime> {
        locked(&self.slots).peek(&key).map(|slot| slot.posted)
    }

    /// Every key with the time when it was last posted, in no order.
    pub fn listing(&self) -> Vec<(Key, SystemTime)> {
        locked(&self.slots)
            .iter()
            .map(|(key, slot)| (*key, slot.posted))
            .collect()
    }

    pub fn insert(&self, entry: Arc<Entry>, posted: SystemTime) {
        self.count(&entry, 1);
        let replaced = locked(&self.slots).put(
            entry.key,
            Slot {
                entry,
                posted,
                used: None,
            },
        );
        replaced.inspect(|slot| self.count(&slot.entry, -1));
    }

    pub fn remove(&self, key: Key) {
        let removed = locked(&self.slots).pop(&key);
        removed.inspect(|slot| self.count(&slot.entry, -1));
    }

    fn count(&self, entry: &Entry, change: i64) {
        self.metrics.cache_entries.inc_by(change);
        self.metrics
            .cache_bytes
            .inc_by(change * entry.memory.bytes() as i64);
    }
}

impl Reclaim for Cache {
    fn reclaim(&self, bytes: usize, urgent: bool) -> bool {
        let mut slots = locked(&self.slots);
        // Evicting an entry that a request holds would free nothing.
        let mut idle = slots.iter().rev().filter(|(_, slot)| {
            Arc::strong_count(&slot.entry) == 1
                && (urgent || slot.used.is_none_or(|at| at.elapsed() > STEADY_USE))
        });
        let (mut victims, mut freed) = (Vec::new(), 0);
        while freed < bytes {
            let Some((key, slot)) = idle.next() else {
                return false;
            };
            victims.push(*key);
            freed += slot.entry.memory.bytes();
        }
        let evicted: Vec<Slot> = victims.iter().filter_map(|key| slots.pop(key)).collect();
        drop(slots);
        self.metrics.cache_evictions.inc_by(evicted.len() as u64);
        evicted.iter().for_each(|slot| self.count(&slot.entry, -1));
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::Isa;
    use crate::instances::record::Id;
    use crate::resources::{Refusal, Resources};
    use crate::solvers::{Instance, PROBLEMS};

    #[tokio::test]
    async fn an_entry_in_steady_use_goes_only_when_it_is_urgent() {
        let cache = Arc::new(Cache::new(Arc::new(Metrics::new())));
        let resources = Resources::new(16 << 20, 1, cache.clone()).unwrap();
        let memory: Result<_, Refusal> = resources.run(0, |room| room.keep_cached(1024)).await;
        let [.., problem] = PROBLEMS;
        let instance = Instance::new(problem, None, vec![440]).unwrap();
        let key = Key {
            problem: problem.name,
            id: Id::of(&instance),
        };
        let solver = (problem.build)(Isa::best(), instance);
        let freshness = Freshness::since(Instant::now().into());
        cache.insert(
            Arc::new(Entry {
                key,
                solver,
                memory: memory.unwrap(),
                freshness,
            }),
            SystemTime::now(),
        );

        let (began, held) = (Instant::now(), cache.get(key));
        assert!(!cache.reclaim(1, true), "a request holds it");
        drop(held);
        // A machine that stalls here has made the entry idle.
        let evicted = cache.reclaim(1, false);
        assert!(!evicted || began.elapsed() > STEADY_USE);
        assert!(evicted || cache.reclaim(1, true));
        assert_eq!(resources.reserved(), 0);
    }
}
