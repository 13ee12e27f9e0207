//! The one place that decides whether work is worth sharing between threads.

use std::sync::Mutex;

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
///
/// The threads take pieces from one queue. With rayon's own splitting, a helper may wait for a part
/// of its share, and if it loses its core meanwhile then the whole job waits for it.
pub fn map<P: Send, R: Send>(
    values: usize,
    pieces: impl IntoIterator<Item = P>,
    work: impl Fn(P) -> R + Send + Sync,
) -> Vec<R> {
    let threads = threads(values);
    if threads == 1 {
        return pieces.into_iter().map(work).collect();
    }
    let pieces = Vec::from_iter(pieces);
    let mut results = Vec::from_iter(pieces.iter().map(|_| None));
    let helpers = threads.min(pieces.len()).saturating_sub(1);
    let queue = Mutex::new(pieces.into_iter().zip(&mut results));
    // The caller works from the front and the others from the back, so that in one step after
    // another a piece tends to stay with the core that has it in its cache.
    let work_from = |is_front: bool| {
        let take = || {
            let mut queue = queue.lock().ok()?;
            if is_front {
                queue.next()
            } else {
                queue.next_back()
            }
        };
        while let Some((piece, result)) = take() {
            *result = Some(work(piece));
        }
    };
    rayon::scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| work_from(false));
        }
        work_from(true);
    });
    drop(queue);
    results.into_iter().flatten().collect()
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
