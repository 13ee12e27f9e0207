//! One change at a time for each instance.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::{Mutex as Lock, OwnedMutexGuard};

use super::Key;
use crate::resources::locked;

#[derive(Default)]
pub struct Turns(Mutex<HashMap<Key, Weak<Lock<()>>>>);

impl Turns {
    /// Waits, in order of arrival, until nobody else holds `key`.
    pub async fn take(&self, key: Key) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = locked(&self.0);
            if locks.len() == locks.capacity() {
                locks.retain(|_, lock| lock.strong_count() > 0);
            }
            let slot = locks.entry(key).or_default();
            let lock = slot.upgrade().unwrap_or_default();
            *slot = Arc::downgrade(&lock);
            lock
        };
        lock.lock_owned().await
    }
}
