//! How a running job asks for memory.

use std::sync::Arc;

use super::{Refusal, Reservation, Resources, SMALL_BYTES, WORK_SIXTEENTHS};

/// A lane, and working memory in it.
#[derive(Debug, Clone, Copy)]
pub struct Need {
    pub small: bool,
    pub bytes: usize,
}

/// A running job's working memory. A job passes on any error from here, and is then run again if that can help.
pub struct Room {
    resources: Arc<Resources>,
    small: bool,
    held: Reservation,
    pinned: usize,
    /// What the job stopped for.
    pub(super) unmet: Option<Need>,
}

impl Room {
    pub(super) fn new(resources: Arc<Resources>, small: bool, held: Reservation) -> Self {
        Self {
            resources,
            small,
            held,
            pinned: 0,
            unmet: None,
        }
    }

    /// Makes sure that the job may hold `bytes` in all, evicting from the cache if need be.
    pub fn reserve(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.unmet = None;
        let (needed, limit) = (bytes + self.pinned, self.resources.large.work.capacity());
        let small = self.small && bytes <= self.resources.small.work.capacity() / 4;
        if !small && needed > limit {
            return Err(Refusal::NeverFits {
                purpose: "its work",
                needed,
                sixteenths: WORK_SIXTEENTHS,
            });
        }
        let need = Need { small, bytes };
        if small == self.small && self.resources.try_grow(&mut self.held, need, false) {
            Ok(())
        } else {
            self.stop(need)
        }
    }

    /// Notes that the job uses a cached structure of `bytes`, which cannot be evicted for it.
    pub fn pin(&mut self, bytes: usize) {
        self.pinned = bytes;
    }

    /// The most input that the job may work on in its lane.
    pub fn input_limit(&self) -> usize {
        if self.small { SMALL_BYTES } else { usize::MAX }
    }

    /// For a job that turns out to be more work than its size suggested.
    pub fn leave_small_lane(&mut self) -> Result<(), Refusal> {
        if self.small {
            self.stop(Need {
                small: false,
                bytes: 0,
            })
        } else {
            Ok(())
        }
    }

    /// Hands over part of what is reserved, for a reply that outlives the job.
    pub fn keep(&mut self, bytes: usize) -> Reservation {
        self.held.split(bytes)
    }

    /// Like [`keep`](Self::keep), for a structure that goes into the cache, whichever lane built it.
    pub fn keep_cached(&mut self, bytes: usize) -> Result<Reservation, Refusal> {
        let mut kept = if self.small {
            Reservation::default()
        } else {
            self.keep(bytes)
        };
        let need = Need {
            small: false,
            bytes,
        };
        if !self.resources.try_grow(&mut kept, need, false) {
            self.stop(need)?;
        }
        Ok(kept)
    }

    fn stop(&mut self, need: Need) -> Result<(), Refusal> {
        self.unmet = Some(need);
        Err(Refusal::Overloaded)
    }
}
