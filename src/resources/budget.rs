//! A share of memory, and reservations that return to it when they are dropped.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Memory is counted in these, because one semaphore call takes at most 2^32 permits.
const UNIT: usize = 1024;

#[derive(Debug)]
pub struct Budget {
    capacity: usize,
    free: Arc<Semaphore>,
}

impl Budget {
    pub fn new(bytes: usize) -> Self {
        let units = (bytes / UNIT).min(u32::MAX as usize);
        Self {
            capacity: units * UNIT,
            free: Arc::new(Semaphore::new(units)),
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn free(&self) -> usize {
        self.free.available_permits() * UNIT
    }

    /// Waits its turn for `bytes`, which must be within the capacity.
    pub async fn reserve(&self, bytes: usize) -> Reservation {
        Reservation(
            self.free
                .clone()
                .acquire_many_owned(bytes.div_ceil(UNIT) as u32)
                .await
                .ok(),
        )
    }

    /// Raises one of this budget's reservations to at least `bytes`, if there is room now.
    pub fn try_grow(&self, reservation: &mut Reservation, bytes: usize) -> bool {
        let units = bytes.saturating_sub(reservation.bytes()).div_ceil(UNIT);
        if units == 0 {
            return true;
        }
        let more = u32::try_from(units)
            .ok()
            .and_then(|units| self.free.clone().try_acquire_many_owned(units).ok());
        match (&mut reservation.0, more) {
            (_, None) => return false,
            (Some(held), Some(more)) => held.merge(more),
            (nothing, more) => *nothing = more,
        }
        true
    }
}

/// The right to hold some memory. Whatever owns the memory owns this.
#[derive(Debug, Default)]
pub struct Reservation(Option<OwnedSemaphorePermit>);

impl Reservation {
    pub fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |held| held.num_permits() * UNIT)
    }

    /// Moves `bytes`, or as much as it has, into a reservation of their own.
    pub fn split(&mut self, bytes: usize) -> Self {
        Self(
            self.0
                .as_mut()
                .and_then(|held| held.split(bytes.div_ceil(UNIT).min(held.num_permits()))),
        )
    }
}
