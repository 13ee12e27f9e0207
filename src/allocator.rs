//! Decides when the allocator's free pages go back to the system.
//!
//! A page that is kept spares the next request a page fault, however long that is in coming. So
//! mimalloc gives none back by its own clock. The server asks it to, when it holds too many.

use mimalloc::sys::{mi_option_arena_purge_immediate_size, mi_option_purge_delay};

/// A freed block up to this size is kept for reuse, and not given back at once.
const MAX_KEPT_KIB: i32 = 256 * 1024;

/// An idle server may hold this much beside its cache, and so much more for each of `--threads`.
/// The manual allows 2 MiB more, which small requests may take between two looks.
const IDLE_BYTES: usize = 62 << 20;
const IDLE_BYTES_PER_THREAD: usize = 6 << 20;

/// Sets the allocator up for the whole process.
pub fn configure() {
    mimalloc::option_set(mi_option_arena_purge_immediate_size, MAX_KEPT_KIB.into());
    // A negative delay would forbid `purge` too.
    mimalloc::option_set(mi_option_purge_delay, i32::MAX.into());
}

/// What an idle server may hold beside its cache.
pub fn idle_allowance(threads: usize) -> usize {
    IDLE_BYTES + IDLE_BYTES_PER_THREAD * threads
}

/// Hands in the calling thread's free pages, and gives all free pages back to the system.
pub fn purge() {
    mimalloc::collect(true);
}
