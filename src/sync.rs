//! Locks, and work that is shared or ordered by key.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

/// Locks a mutex whose data is never left half changed, so that a panic elsewhere does not spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A lock for each key.
pub struct KeyLocks<K>(Mutex<HashMap<K, Weak<AsyncMutex<()>>>>);

impl<K: Hash + Eq> KeyLocks<K> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// Waits, in order of arrival, until nobody else holds `key`.
    pub async fn lock(&self, key: K) -> OwnedMutexGuard<()> {
        let mutex = {
            let mut mutexes = lock(&self.0);
            if mutexes.len() == mutexes.capacity() {
                mutexes.retain(|_, mutex| mutex.strong_count() > 0);
            }
            let slot = mutexes.entry(key).or_default();
            let mutex = slot.upgrade().unwrap_or_default();
            *slot = Arc::downgrade(&mutex);
            mutex
        };
        mutex.lock_owned().await
    }
}

/// The result of a task that runs to its end whether or not this is awaited. If the task panics,
/// so does whoever awaits it.
pub type Outcome<T> = Shared<BoxFuture<'static, T>>;

type Flights<K, T> = Arc<Mutex<HashMap<K, Outcome<T>>>>;

/// At most one task for each key, whose result is shared by everybody who asks while it runs.
pub struct SingleFlight<K, T>(Flights<K, T>);

/// Others can join a task until it drops this.
pub struct Joinable<K: Hash + Eq, T> {
    flights: Flights<K, T>,
    key: K,
}

impl<K: Hash + Eq + Copy, T: Clone + Send + 'static> SingleFlight<K, T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn running(&self, key: K) -> Option<Outcome<T>> {
        lock(&self.0).get(&key).cloned()
    }

    /// Joins the task for `key`, or else starts one. Also says whether it started it.
    pub fn run<F>(&self, key: K, task: impl FnOnce(Joinable<K, T>) -> F) -> (Outcome<T>, bool)
    where
        F: Future<Output = T> + Send + 'static,
    {
        let mut flights = lock(&self.0);
        if let Some(running) = flights.get(&key) {
            return (running.clone(), false);
        }
        let joinable = Joinable {
            flights: self.0.clone(),
            key,
        };
        // The task is spawned after the unlock, because a runtime that is stopping drops it at once.
        let task = task(joinable);
        let spawned = async { tokio::spawn(task).await.expect("a shared task failed") };
        let outcome = spawned.boxed().shared();
        flights.insert(key, outcome.clone());
        drop(flights);
        outcome.clone().now_or_never();
        (outcome, true)
    }
}

impl<K: Hash + Eq, T> Drop for Joinable<K, T> {
    fn drop(&mut self) {
        lock(&self.flights).remove(&self.key);
    }
}
