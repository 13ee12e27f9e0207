//! A count of bytes in use, and reservations that take themselves off it when they are dropped.
//!
//! A budget only counts. Who may have how much is decided in `engine::admission`.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tokio::sync::Notify;

#[derive(Debug, Default)]
pub struct Budget {
    used: AtomicUsize,
    /// Every byte that has ever been given back. It may wrap round.
    returned: AtomicUsize,
    /// Signalled whenever bytes are given back.
    pub freed: Arc<Notify>,
}

impl Budget {
    pub fn signalling(freed: Arc<Notify>) -> Arc<Self> {
        Arc::new(Self {
            freed,
            ..Self::default()
        })
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn returned(&self) -> usize {
        self.returned.load(Relaxed)
    }

    /// The part of `held` that is counted in this budget: all or nothing.
    pub fn part_of(self: &Arc<Self>, held: &Reservation) -> usize {
        match &held.budget {
            Some(budget) if Arc::ptr_eq(budget, self) => held.bytes,
            _ => 0,
        }
    }

    /// Turns `held` into at least `bytes` of this budget, if `allowed` accepts what others use.
    pub fn try_reserve(
        self: &Arc<Self>,
        held: &mut Reservation,
        bytes: usize,
        allowed: impl Fn(usize) -> bool,
    ) -> bool {
        let own = self.part_of(held);
        let bytes = bytes.max(own);
        let grow = |used: usize| allowed(used - own).then_some(used - own + bytes);
        if self.used.try_update(Relaxed, Relaxed, grow).is_err() {
            return false;
        }
        // What it held in another budget goes back there when it is replaced.
        held.bytes -= own;
        *held = Reservation {
            budget: Some(self.clone()),
            bytes,
        };
        true
    }
}

/// The right to hold some memory. Whatever owns the memory owns this.
#[derive(Debug, Default)]
pub struct Reservation {
    budget: Option<Arc<Budget>>,
    bytes: usize,
}

impl Reservation {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Moves `bytes`, or as much as it has, into a reservation of their own.
    pub fn split(&mut self, bytes: usize) -> Self {
        let bytes = bytes.min(self.bytes);
        self.bytes -= bytes;
        Self {
            budget: self.budget.clone(),
            bytes,
        }
    }

    /// Gives back whatever it has beyond `bytes`.
    pub fn shrink_to(&mut self, bytes: usize) {
        *self = self.split(bytes);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if let Some(budget) = &self.budget
            && self.bytes > 0
        {
            budget.used.fetch_sub(self.bytes, Relaxed);
            budget.returned.fetch_add(self.bytes, Relaxed);
            budget.freed.notify_waiters();
        }
    }
}
