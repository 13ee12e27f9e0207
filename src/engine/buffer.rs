//! A buffer for a body or a record. Its memory follows the bytes that have arrived, not the length declared.

use super::admission::{Admission, InputKind, WaitTimer};
use crate::budget::Reservation;
use crate::error::Error;
use crate::formats::Buffer;

/// A buffer is charged for this much at a time, as it fills.
const CHARGE_STEP: usize = 2 << 20;

/// How much larger a buffer gets each time that it is full, and its least size.
const GROWTH: usize = 4;
const MIN_BUFFER: usize = 4096;

pub struct ReservedBuffer {
    pub bytes: Buffer,
    pub memory: Reservation,
    kind: InputKind,
    /// The whole length, if the sender has given it.
    declared: Option<usize>,
    /// The most that it may come to hold.
    most: usize,
}

impl ReservedBuffer {
    /// For `declared` bytes, or else for any number up to `limit`.
    pub fn new(kind: InputKind, declared: Option<usize>, limit: usize) -> Self {
        Self {
            bytes: Buffer::default(),
            memory: Reservation::default(),
            kind,
            declared,
            most: declared.unwrap_or(limit),
        }
    }

    /// Adds `chunk`, once there is memory for it.
    pub async fn push(
        &mut self,
        chunk: &[u8],
        admission: &Admission,
        timer: &WaitTimer,
    ) -> Result<(), Error> {
        let length = self.bytes.len() + chunk.len();
        let capacity = self.capacity_for(length);
        let charged = length.next_multiple_of(CHARGE_STEP).min(capacity);
        admission
            .reserve_input(&mut self.memory, self.kind, charged, self.declared, timer)
            .await?;
        self.bytes.grow_to(capacity);
        self.bytes.extend_from_slice(chunk);
        Ok(())
    }

    fn capacity_for(&self, length: usize) -> usize {
        let mut capacity = self.most.max(length);
        while capacity / GROWTH >= length.max(MIN_BUFFER) {
            capacity /= GROWTH;
        }
        capacity
    }
}
