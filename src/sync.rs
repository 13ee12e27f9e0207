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

/// A task that is shared, as one caller sees it.
#[derive(Clone)]
pub struct Flight<T, P> {
    pub outcome: Outcome<T>,
    /// What the task shows of itself while it runs.
    pub progress: P,
    /// Whether it was this caller that started it.
    pub is_new: bool,
}

type Flights<K, T, P> = Arc<Mutex<HashMap<K, Flight<T, P>>>>;

/// At most one task for each key, whose result is shared by everybody who asks while it runs.
pub struct SingleFlight<K, T, P = ()>(Flights<K, T, P>);

/// Others can join a task until it drops this.
pub struct Joinable<K: Hash + Eq, T, P> {
    flights: Flights<K, T, P>,
    key: K,
    pub progress: P,
}

impl<K: Hash + Eq + Copy, T: Clone + Send + 'static, P: Clone + Default> SingleFlight<K, T, P> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn running(&self, key: K) -> Option<Outcome<T>> {
        Some(lock(&self.0).get(&key)?.outcome.clone())
    }

    /// Joins the task for `key`, or else starts one.
    pub fn run<F>(&self, key: K, task: impl FnOnce(Joinable<K, T, P>) -> F) -> Flight<T, P>
    where
        F: Future<Output = T> + Send + 'static,
    {
        let mut flights = lock(&self.0);
        if let Some(running) = flights.get(&key) {
            return running.clone();
        }
        let progress = P::default();
        let task = task(Joinable {
            flights: self.0.clone(),
            key,
            progress: progress.clone(),
        });
        // The task is spawned after the unlock, because a runtime that is stopping drops it at once.
        let spawned = async { tokio::spawn(task).await.expect("a shared task failed") };
        let mut flight = Flight {
            outcome: spawned.boxed().shared(),
            progress,
            is_new: false,
        };
        flights.insert(key, flight.clone());
        drop(flights);
        flight.outcome.clone().now_or_never();
        flight.is_new = true;
        flight
    }
}

impl<K: Hash + Eq, T, P> Drop for Joinable<K, T, P> {
    fn drop(&mut self) {
        lock(&self.flights).remove(&self.key);
    }
}
