//! Keeps the allocator's free pages from adding to `--memory`.
//!
//! mimalloc keeps what is freed for a moment, which spares the next large request its page faults.
//! It gives pages back only while it is in use, so an idle server has to ask it to.

use mimalloc::sys::{
    mi_option_arena_purge_immediate_size, mi_option_arena_purge_min_size, mi_option_purge_delay,
};

/// Each thread strands a few partly used pages. With less memory a thread than this, huge pages and
/// late purges would overrun the allowance for the allocator's slack.
const ROOMY_BYTES_PER_THREAD: usize = 64 << 20;

/// Free ranges from this size on go back to the system, even if that splits a huge page.
const MIN_PURGE_KIB: i16 = 64;

/// A freed block up to this size is kept for reuse, and not given back at once.
const MAX_KEPT_KIB: i32 = 256 * 1024;

const PURGE_DELAY_MILLIS: i16 = 250;
const TIGHT_PURGE_DELAY_MILLIS: i16 = 10;

/// Sets the allocator up for the whole process.
pub fn configure(memory: usize, threads: usize) {
    mimalloc::option_set(mi_option_arena_purge_min_size, MIN_PURGE_KIB.into());
    mimalloc::option_set(mi_option_arena_purge_immediate_size, MAX_KEPT_KIB.into());
    if memory / threads >= ROOMY_BYTES_PER_THREAD {
        mimalloc::option_set(mi_option_purge_delay, PURGE_DELAY_MILLIS.into());
    } else {
        mimalloc::option_set(mi_option_purge_delay, TIGHT_PURGE_DELAY_MILLIS.into());
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_thp_disable(true).ok();
    }
}

/// Hands in the calling thread's free pages, and gives all free pages back to the system.
pub fn purge() {
    mimalloc::collect(true);
}
