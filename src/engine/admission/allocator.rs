//! Keeps the allocator's free pages from adding to `--memory`.
//!
//! mimalloc keeps what is freed for a moment, which spares the next large request its page faults.
//! It gives pages back only while it is in use, so an idle server has to ask it to.

use std::sync::Arc;
use std::time::Duration;

use mimalloc::sys::{
    mi_option_arena_purge_immediate_size, mi_option_arena_purge_min_size, mi_option_purge_delay,
};

use crate::engine::Engine;

/// Each thread strands a few partly used pages. With less memory a thread than this, huge pages and
/// late purges would overrun the allowance for the allocator's slack.
const ROOMY_BYTES_PER_THREAD: usize = 64 << 20;

/// Free ranges from this size on go back to the system, even if that splits a huge page.
const MIN_PURGE_KIB: i16 = 64;

/// A freed block up to this size is kept for reuse, and not given back at once.
const MAX_KEPT_KIB: i32 = 256 * 1024;

const PURGE_DELAY_MILLIS: i16 = 250;
const TIGHT_PURGE_DELAY_MILLIS: i16 = 10;

/// Freed memory goes back to the system once no large job has started for this long.
const IDLE_PERIOD: Duration = Duration::from_secs(2);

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

impl Engine {
    /// Gives freed memory back to the system whenever the engine is idle. Runs for ever.
    pub async fn purge_when_idle(self: Arc<Self>) {
        loop {
            tokio::time::sleep(IDLE_PERIOD).await;
            if self.lanes.take_has_worked() {
                continue;
            }
            let engine = self.clone();
            let purge_everywhere = move || {
                // Each thread hands in its own pages. One that finds another purging skips the
                // purge itself, so a last one follows.
                engine.lanes.broadcast(|| mimalloc::collect(true));
                mimalloc::collect(true);
            };
            super::run_light(purge_everywhere).await.ok();
        }
    }
}
