//! How `--memory` is divided.

const MIB: usize = 1 << 20;

/// Shares of the memory, in sixteenths. Small requests have the one that these two leave.
const INPUT_SIXTEENTHS: usize = 4;
const WORK_SIXTEENTHS: usize = 11;

/// The sizes of the shares, in bytes. Within `work`, a request that is alone in its share may pass it.
#[derive(Debug, Clone, Copy)]
pub struct Shares {
    /// All of `--memory`.
    pub total: usize,
    /// For small requests' bodies, and as much again for their work.
    pub small: usize,
    /// For larger bodies and records, while they arrive and wait.
    pub input: usize,
    /// Working memory: jobs, what they leave, and the cache, which takes whatever is free.
    pub work: usize,
    /// The part of `work` for batches and unsent replies, so that slow readers leave room for builds.
    pub batches: usize,
    /// No create starts while more than this waits for the store, so that a slow one leaves room too.
    pub unsaved: usize,
}

impl Shares {
    pub fn of(total: usize) -> Self {
        let sixteenth = total / 16;
        Self {
            total,
            small: sixteenth / 2,
            input: INPUT_SIXTEENTHS * sixteenth,
            work: WORK_SIXTEENTHS * sixteenth,
            batches: 6 * sixteenth,
            unsaved: 3 * sixteenth,
        }
    }

    /// How large a body of undeclared length is expected to get.
    pub fn undeclared_body(&self) -> usize {
        self.input / 4
    }

    /// Whether work that peaks at `bytes` may use the share of small requests.
    pub fn is_small_work(&self, bytes: usize) -> bool {
        bytes <= self.small / 4
    }

    /// A `--memory`, in MiB, that holds a body of `sent` bytes and `work` bytes of working memory.
    pub fn enough_mebibytes(sent: usize, work: usize) -> usize {
        let for_input = sent.div_ceil(INPUT_SIXTEENTHS * MIB / 16);
        let for_work = work.div_ceil(WORK_SIXTEENTHS * MIB / 16);
        for_input.max(for_work)
    }
}
