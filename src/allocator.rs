//! When the allocator's free pages go back to the system.
//!
//! A page that is kept spares later work a page fault, however long that work is in coming. So
//! mimalloc gives none back by its own clock, but only when it is asked to.

use mimalloc::sys::{
    mi_option_arena_purge_immediate_size, mi_option_purge_delay, mi_option_remap_threshold,
};

/// A freed block up to this size is kept for reuse, and not given back at once.
const MAX_KEPT_KIB: i32 = 256 * 1024;

/// Sets the allocator up for the whole process.
pub fn keep_freed_pages() {
    mimalloc::option_set(mi_option_arena_purge_immediate_size, MAX_KEPT_KIB.into());
    // Otherwise a large body would grow into a mapping of its own, whose pages are never used again.
    mimalloc::option_set(mi_option_remap_threshold, 0);
    // A negative delay would forbid `purge` too.
    mimalloc::option_set(mi_option_purge_delay, i32::MAX.into());
}

/// Hands in the calling thread's free pages, and gives all free pages back to the system.
pub fn purge() {
    mimalloc::collect(true);
}
