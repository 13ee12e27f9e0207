//! What a job asks for: a lane, and memory from each share.

use super::Limits;
use super::lanes::Lane;
use crate::ops::Estimate;
use crate::parallel::SERIAL_VALUES;

/// The most input for a small job. At two bytes a value, it is too little to share between threads.
pub const SMALL_BYTES: usize = 2 * SERIAL_VALUES;

/// The most memory for a small job. A short body can ask for long explanations.
const SMALL_NEED: usize = 4 << 20;

/// The same for a job that costs less than waking a thread.
const TINY_BYTES: usize = 4096;
const TINY_NEED: usize = 256 * 1024;

/// The memory is in bytes.
#[derive(Debug, Clone, Copy)]
pub struct Demand {
    pub lane: Lane,
    /// From the share of small requests. If it has this, it has no other memory.
    pub small: usize,
    /// From the share of builds.
    pub build: usize,
    /// From the share of batches.
    pub batch: usize,
    /// For a decoder. Slow readers can fill the share of batches, so this is apart from it.
    pub decoder: usize,
    /// Whether it leaves a structure that has to wait for the store.
    pub saves: bool,
}

impl Demand {
    /// For an operation on a body of `length` bytes.
    pub fn of(need: Estimate, length: usize, limits: &Limits) -> Self {
        let total = need.total();
        let large = if need.build > 0 {
            Lane::Builds
        } else {
            Lane::Queries
        };
        let empty = Self::in_lane(length, total, large);
        let saves = need.is_stored;
        if !empty.lane.is_large() && !saves && limits.is_small_work(total) {
            return Self {
                small: total,
                ..empty
            };
        }
        Self {
            build: need.build,
            batch: need.batch,
            saves,
            ..empty
        }
    }

    /// For building a record of `length` bytes.
    pub fn to_rebuild(bytes: usize, length: usize) -> Self {
        Self {
            build: bytes,
            ..Self::in_lane(length, bytes, Lane::Builds)
        }
    }

    /// For decoding up to `length` bytes.
    pub fn to_measure(bytes: usize, length: usize, limits: &Limits) -> Self {
        let empty = Self::in_lane(length, bytes, Lane::Queries);
        if !empty.lane.is_large() && limits.is_small_work(bytes) {
            Self {
                small: bytes,
                ..empty
            }
        } else {
            Self {
                decoder: bytes,
                ..empty
            }
        }
    }

    /// What it takes of working memory.
    pub fn work(self) -> usize {
        self.build + self.batch + self.decoder
    }

    /// No memory yet, and the lane for a job on `length` bytes of input that takes `bytes`.
    fn in_lane(length: usize, bytes: usize, large: Lane) -> Self {
        let lane = if length <= TINY_BYTES && bytes <= TINY_NEED {
            Lane::Tiny
        } else if length <= SMALL_BYTES && bytes <= SMALL_NEED {
            Lane::Small
        } else {
            large
        };
        Self {
            lane,
            small: 0,
            build: 0,
            batch: 0,
            decoder: 0,
            saves: false,
        }
    }
}
