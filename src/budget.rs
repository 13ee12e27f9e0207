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

    pub fn take(self: &Arc<Self>, bytes: usize) -> Reservation {
        self.used.fetch_add(bytes, Relaxed);
        self.reservation(bytes)
    }

    /// Takes `bytes`, if `allowed` accepts what is in use already.
    pub fn take_if(
        self: &Arc<Self>,
        bytes: usize,
        allowed: impl Fn(usize) -> bool,
    ) -> Option<Reservation> {
        let grow = |used: usize| allowed(used).then_some(used + bytes);
        self.used.try_update(Relaxed, Relaxed, grow).ok()?;
        Some(self.reservation(bytes))
    }

    /// The part of `held` that is counted in this budget: all or nothing.
    pub fn part_of(self: &Arc<Self>, held: &Reservation) -> usize {
        match &held.budget {
            Some(budget) if Arc::ptr_eq(budget, self) => held.bytes,
            _ => 0,
        }
    }

    /// Turns `held` into `bytes` of this budget, which is more than its part of that so far.
    pub fn raise(self: &Arc<Self>, held: &mut Reservation, bytes: usize) {
        let own = self.part_of(held);
        self.used.fetch_add(bytes - own, Relaxed);
        // What it held in another budget goes back there when it is replaced.
        held.bytes -= own;
        *held = self.reservation(bytes);
    }

    fn reservation(self: &Arc<Self>, bytes: usize) -> Reservation {
        Reservation {
            budget: Some(self.clone()),
            bytes,
        }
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
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if let Some(budget) = &self.budget
            && self.bytes > 0
        {
            budget.used.fetch_sub(self.bytes, Relaxed);
            budget.freed.notify_waiters();
        }
    }
}
