//! The one place that decides whether work is worth sharing between threads.

use rayon::prelude::*;

/// Work on up to this many values stays on the calling thread and never enters rayon.
pub const SERIAL_VALUES: usize = 32 * 1024;

/// How many values one piece of shared work holds: few enough to stay in a core's own cache.
pub const PIECE: usize = 8 * 1024;

/// How many threads share the work on this many values.
pub fn threads(values: usize) -> usize {
    if values <= SERIAL_VALUES {
        1
    } else {
        rayon::current_num_threads()
    }
}

/// Runs `work` on each of `pieces`, which hold `values` values in all. Results keep their order.
pub fn map<P: Send, R: Send>(
    values: usize,
    pieces: impl IntoIterator<Item = P>,
    work: impl Fn(P) -> R + Send + Sync,
) -> Vec<R> {
    if values <= SERIAL_VALUES {
        pieces.into_iter().map(work).collect()
    } else {
        Vec::from_iter(pieces).into_par_iter().map(work).collect()
    }
}

/// Runs two independent jobs on `values` values.
pub fn join<A: Send, B: Send>(
    values: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if values <= SERIAL_VALUES {
        (first(), second())
    } else {
        rayon::join(first, second)
    }
}
