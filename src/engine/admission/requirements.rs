//! What a job needs before it can start: a lane, and memory from each budget.

use super::shares::Shares;
use crate::ops::Estimate;
use crate::parallel::SERIAL_VALUES;

/// The queue in which a job waits for the processor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// Jobs that end within milliseconds, on one thread.
    Small,
    Queries,
    Builds,
}

/// The most input for a small job. At two bytes a value, it is too little to share between threads.
pub const SMALL_BYTES: usize = 2 * SERIAL_VALUES;

/// The most memory for a small job. A short body can ask for long explanations.
const SMALL_MEMORY: usize = 4 << 20;

/// The memory is in bytes.
#[derive(Debug, Clone, Copy)]
pub struct Requirements {
    pub lane: Lane,
    /// From the budget of small jobs. A job that has this has no other memory.
    pub small: usize,
    /// From the budget of builds.
    pub build: usize,
    /// From the budget of batches.
    pub batch: usize,
    /// Whether it leaves a structure that has to wait for the store.
    pub is_stored: bool,
}

impl Requirements {
    /// For an operation on a body of `length` bytes.
    pub fn of(estimate: Estimate, length: usize, shares: &Shares) -> Self {
        let total = estimate.total();
        let lane = if is_small(length, total) {
            Lane::Small
        } else if estimate.build > 0 {
            Lane::Builds
        } else {
            Lane::Queries
        };
        // A structure that is kept lives in working memory, so it is built there too.
        if lane == Lane::Small && !estimate.is_stored && shares.is_small_work(total) {
            return Self {
                lane,
                small: total,
                build: 0,
                batch: 0,
                is_stored: false,
            };
        }
        Self {
            lane,
            small: 0,
            build: estimate.build,
            batch: estimate.batch,
            is_stored: estimate.is_stored,
        }
    }

    /// For building a record of `length` bytes.
    pub fn to_rebuild(bytes: usize, length: usize) -> Self {
        Self {
            lane: if is_small(length, bytes) {
                Lane::Small
            } else {
                Lane::Builds
            },
            small: 0,
            build: bytes,
            batch: 0,
            is_stored: false,
        }
    }

    /// For measuring a body of `length` bytes. That must wait neither behind builds nor for slow
    /// readers, so it takes the lane of queries and the budget of builds.
    pub fn to_measure(bytes: usize, length: usize, shares: &Shares) -> Self {
        let estimate = Estimate {
            build: bytes,
            batch: 0,
            is_stored: false,
        };
        let mut requirements = Self::of(estimate, length, shares);
        if requirements.lane == Lane::Builds {
            requirements.lane = Lane::Queries;
        }
        requirements
    }

    /// What it takes of working memory.
    pub fn work(self) -> usize {
        self.build + self.batch
    }
}

/// Whether a job that takes `bytes` of memory for `length` bytes of input is sure to end soon.
fn is_small(length: usize, bytes: usize) -> bool {
    length <= SMALL_BYTES && bytes <= SMALL_MEMORY
}
