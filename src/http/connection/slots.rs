//! The limit on open connections, and which one is closed to make room for a new one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use super::activity::{Activity, Phase, State};
use crate::sync::lock;

/// A connection that has rested for less than this is taken to be in use, and is never evicted.
const MIN_IDLE: Duration = Duration::from_secs(1);

/// The same for one that has never sent a byte, while others like it are being evicted. The
/// kernel's backlog may hold a thousand more, and a probe behind them cannot wait while each has
/// its full second.
const MIN_SILENCE_IN_A_FLOOD: Duration = Duration::from_millis(50);

/// How often a full server looks for a connection that has now rested long enough.
const SCAN_INTERVAL: Duration = Duration::from_millis(25);

/// Belongs to the accept loop.
pub struct Slots {
    limit: usize,
    open: Arc<Open>,
    next_id: u64,
    /// Until when silent connections get only [`MIN_SILENCE_IN_A_FLOOD`].
    flood_until: Instant,
}

/// The open connections.
struct Open {
    by_id: Mutex<HashMap<u64, Arc<Activity>>>,
    /// Signals that one has closed.
    closed: Notify,
    gauge: Gauge,
}

/// One connection's share of the limit, which is given back on drop.
pub struct Slot {
    id: u64,
    activity: Arc<Activity>,
    open: Arc<Open>,
}

impl Slots {
    pub fn new(limit: usize, gauge: Gauge) -> Self {
        Self {
            limit,
            open: Arc::new(Open {
                by_id: Mutex::default(),
                closed: Notify::new(),
                gauge,
            }),
            next_id: 0,
            flood_until: Instant::now(),
        }
    }

    /// Waits for a free slot, closing an idle connection if there is none.
    pub async fn acquire(&mut self) -> Slot {
        while self.count() >= self.limit {
            self.make_room().await;
        }
        let slot = Slot {
            id: self.next_id,
            activity: Arc::new(Activity::new()),
            open: self.open.clone(),
        };
        self.next_id += 1;
        lock(&self.open.by_id).insert(slot.id, slot.activity.clone());
        self.open.gauge.inc();
        slot
    }

    /// Evicts a connection if any may go, and waits a moment for one to close.
    pub async fn make_room(&mut self) {
        let open = self.open.clone();
        let closed = open.closed.notified();
        if let Some((activity, state)) = self.longest_idle() {
            if state.phase == Phase::Silent {
                self.flood_until = Instant::now() + MIN_IDLE;
            }
            activity.evict(state);
        }
        timeout(SCAN_INTERVAL, closed).await.ok();
    }

    pub async fn all_closed(&self) {
        loop {
            let closed = self.open.closed.notified();
            if self.count() == 0 {
                return;
            }
            closed.await;
        }
    }

    fn count(&self) -> usize {
        lock(&self.open.by_id).len()
    }

    /// Among the connections that may be evicted, the one that has waited longest for its client.
    fn longest_idle(&self) -> Option<(Arc<Activity>, State)> {
        let now = Instant::now();
        let may_go = |state: &State| match state.phase {
            phase if phase.is_busy() => false,
            Phase::Silent if now < self.flood_until => now - state.since >= MIN_SILENCE_IN_A_FLOOD,
            _ => now - state.since >= MIN_IDLE,
        };
        lock(&self.open.by_id)
            .values()
            .map(|activity| (activity, activity.state()))
            .filter(|(_, state)| may_go(state))
            .min_by_key(|(_, state)| state.since)
            .map(|(activity, state)| (activity.clone(), state))
    }
}

impl Slot {
    pub(super) fn activity(&self) -> &Arc<Activity> {
        &self.activity
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.open.by_id).remove(&self.id);
        self.open.gauge.dec();
        self.open.closed.notify_waiters();
    }
}
