//! What a connection is doing, which decides when it may be closed.
//!
//! hyper does not tell, and has one timer for a resting connection and a half-sent head alike. So
//! the socket and the two bodies report here.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use crate::sync::lock;

/// However short a timeout is, a connection looks at its clock no more often than this.
const MIN_CHECK_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The client has never sent a byte.
    Silent,
    /// Part of a request's head has come.
    Head,
    /// A request is being received, worked on or replied to.
    Serving,
    /// hyper holds the last of a reply, and has yet to write it.
    Flushing,
    /// Between requests.
    Idle,
    /// The last reply has gone, and what the client still sends is thrown away.
    Draining,
}

impl Phase {
    /// Whether a request is under way, so that closing the connection would lose its reply.
    pub fn is_busy(self) -> bool {
        matches!(self, Self::Serving | Self::Flushing)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct State {
    pub phase: Phase,
    /// When the phase began.
    pub since: Instant,
}

pub struct Activity {
    state: Mutex<State>,
    /// Whether the latest request has a body that has not been read to its end.
    unread_body: AtomicBool,
    /// The state in which the connection was chosen to make room for another.
    evicted_in: Mutex<Option<State>>,
    eviction: Notify,
}

impl Activity {
    pub fn new() -> Self {
        Self {
            state: Mutex::new(State::new(Phase::Silent)),
            unread_body: AtomicBool::new(false),
            evicted_in: Mutex::new(None),
            eviction: Notify::new(),
        }
    }

    pub fn state(&self) -> State {
        *lock(&self.state)
    }

    pub fn enter(&self, phase: Phase) {
        *lock(&self.state) = State::new(phase);
    }

    /// Enters the phase `to`, if the present one is among `from`.
    pub fn advance(&self, from: &[Phase], to: Phase) {
        let mut state = lock(&self.state);
        if from.contains(&state.phase) {
            *state = State::new(to);
        }
    }

    pub fn has_unread_body(&self) -> bool {
        self.unread_body.load(Ordering::Relaxed)
    }

    pub fn set_unread_body(&self, unread: bool) {
        self.unread_body.store(unread, Ordering::Relaxed);
    }

    /// Completes when the client has left the connection waiting for too long.
    pub async fn timed_out(&self, idle_timeout: Duration, stall_timeout: Duration) {
        // A phase that begins during a sleep this short cannot time out before the sleep ends. So
        // a change of phase need not touch the timer, which keeps requests cheap.
        let check_interval = idle_timeout.min(stall_timeout).max(MIN_CHECK_INTERVAL);
        loop {
            let State { phase, since } = self.state();
            let limit = match phase {
                Phase::Silent | Phase::Head | Phase::Draining => stall_timeout,
                Phase::Idle => idle_timeout,
                Phase::Serving | Phase::Flushing => Duration::MAX,
            };
            match limit.checked_sub(since.elapsed()) {
                Some(left) => sleep(left.min(check_interval)).await,
                None => return,
            }
        }
    }

    /// Asks the connection to close, unless it has moved on from `state`.
    pub fn evict(&self, state: State) {
        *lock(&self.evicted_in) = Some(state);
        self.eviction.notify_one();
    }

    /// Completes when the connection should close to make room for another.
    pub async fn evicted(&self) {
        while *lock(&self.evicted_in) != Some(self.state()) {
            self.eviction.notified().await;
        }
    }
}

impl State {
    fn new(phase: Phase) -> Self {
        Self {
            phase,
            since: Instant::now(),
        }
    }
}
