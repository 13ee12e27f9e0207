//! Keeps the allocator's free pages within `--memory`.
//!
//! mimalloc keeps what is freed for the next request, which spares a large one its page faults.
//! Left alone it would keep it for seconds, whatever the limit, and for ever once the server is idle.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use mimalloc::sys::{
    mi_option_arena_purge_immediate_size, mi_option_arena_purge_min_size, mi_option_purge_delay,
};

use super::Memory;

/// Each thread strands a few partly used pages. With less memory a thread than this, huge pages and
/// late purges would overrun the allowance for the allocator's slack.
const ROOMY_BYTES_PER_THREAD: usize = 64 << 20;

/// Free ranges from this size on go back to the system, even if that splits a huge page.
const MIN_PURGE_KIB: i16 = 64;

/// A freed block up to this size is kept for reuse, and not given back at once.
const MAX_KEPT_KIB: i32 = 256 * 1024;

/// mimalloc also purges by itself, on whichever thread frees next, and that stalls connections if it
/// is one of the runtime's. After this long, the purges here have nearly always come first.
const PURGE_DELAY_MILLIS: i16 = 10_000;
const TIGHT_PURGE_DELAY_MILLIS: i16 = 10;

pub struct Allocator {
    /// What [`Memory::returned`] was at the last purge.
    purged: AtomicUsize,
}

impl Allocator {
    /// Sets the allocator up for the whole process.
    pub fn configure(memory: usize, threads: usize) -> Self {
        mimalloc::option_set(mi_option_arena_purge_min_size, MIN_PURGE_KIB.into());
        mimalloc::option_set(mi_option_arena_purge_immediate_size, MAX_KEPT_KIB.into());
        let is_tight = memory / threads < ROOMY_BYTES_PER_THREAD;
        let delay = if is_tight {
            TIGHT_PURGE_DELAY_MILLIS
        } else {
            PURGE_DELAY_MILLIS
        };
        mimalloc::option_set(mi_option_purge_delay, delay.into());
        if is_tight {
            #[cfg(target_os = "linux")]
            nix::sys::prctl::set_thp_disable(true).ok();
        }
        Self {
            purged: AtomicUsize::new(0),
        }
    }

    /// The most freed memory that it may still be keeping.
    pub fn unpurged(&self, memory: &Memory) -> usize {
        memory.returned().wrapping_sub(self.purged.load(Relaxed))
    }

    /// Whether the free pages and the reserved memory together could pass the limit.
    pub fn needs_purge(&self, memory: &Memory) -> bool {
        self.unpurged(memory) > memory.limits.total.saturating_sub(memory.reserved())
    }

    /// Notes that a purge is about to start.
    pub fn note_purge(&self, memory: &Memory) {
        self.purged.store(memory.returned(), Relaxed);
    }

    /// Gives back to the system the free pages that are shared, or that this thread has.
    pub fn purge() {
        mimalloc::collect(true);
    }
}
