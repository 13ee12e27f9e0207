//! The one place that decides whether work is shared between threads, and with which.
//!
//! In a server, a [`Pool`] serves one job at a time, and every other job runs alone on its own
//! thread. Rayon promises no order between the jobs of one pool, so a short one could wait there for
//! the whole of a long one. A job that runs alone asks for the pool again before each piece of work.

use std::cell::RefCell;
use std::iter;
use std::sync::{Arc, Mutex, TryLockError};

use rayon::ThreadPool;

/// Work on up to this many values stays on the calling thread and never enters rayon.
pub const SERIAL_VALUES: usize = 32 * 1024;

/// How many values one piece of shared work holds: few enough to stay in a core's own cache.
pub const PIECE: usize = 8 * 1024;

/// Threads that help one job at a time.
pub struct Pool {
    pub threads: ThreadPool,
    /// Held by the job that they are helping.
    turn: Mutex<()>,
}

impl Pool {
    pub fn new(threads: ThreadPool) -> Arc<Self> {
        let turn = Mutex::default();
        Arc::new(Self { threads, turn })
    }
}

/// Who shares a thread's large work.
#[derive(Clone, Default)]
pub enum Helpers {
    /// The rayon pool that the thread belongs to, or else the global one.
    #[default]
    Rayon,
    /// This pool, whenever it is free.
    Pool(Arc<Pool>),
    Nobody,
}

thread_local! {
    static HELPERS: RefCell<Helpers> = RefCell::default();
}

/// Chooses the calling thread's helpers from now on.
pub fn set_helpers(helpers: Helpers) {
    HELPERS.set(helpers);
}

/// Runs `work` among this thread's helpers if they are free, and tells it whether they were.
pub fn with_helpers<T: Send>(work: impl FnOnce(bool) -> T + Send) -> T {
    HELPERS.with_borrow(|helpers| match helpers {
        Helpers::Rayon => work(true),
        Helpers::Nobody => work(false),
        Helpers::Pool(pool) => match pool.turn.try_lock() {
            Err(TryLockError::WouldBlock) => work(false),
            // A lock that an earlier job's panic has poisoned is held all the same.
            _turn => pool.threads.install(|| work(true)),
        },
    })
}

/// How many threads may come to share the work on this many values.
pub fn threads(values: usize) -> usize {
    if values <= SERIAL_VALUES {
        return 1;
    }
    HELPERS.with_borrow(|helpers| match helpers {
        Helpers::Rayon => rayon::current_num_threads(),
        Helpers::Pool(pool) => pool.threads.current_num_threads(),
        Helpers::Nobody => 1,
    })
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
    let take = |is_front: bool| {
        let mut queue = queue.lock().ok()?;
        if is_front {
            queue.next()
        } else {
            queue.next_back()
        }
    };
    let run = |(piece, result): (P, &mut Option<R>)| *result = Some(work(piece));
    let run_rest = |is_front: bool| iter::from_fn(|| take(is_front)).for_each(run);
    while let Some(piece) = take(true) {
        with_helpers(|has_helpers| {
            if !has_helpers {
                return run(piece);
            }
            rayon::scope(|scope| {
                for _ in 0..helpers {
                    scope.spawn(|_| run_rest(false));
                }
                run(piece);
                run_rest(true);
            });
        });
    }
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
        return (first(), second());
    }
    with_helpers(|has_helpers| {
        if has_helpers {
            rayon::join(first, second)
        } else {
            (first(), second())
        }
    })
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;
    use std::sync::Barrier;
    use std::thread;

    use rayon::ThreadPoolBuilder;

    use super::*;

    const LARGE: usize = SERIAL_VALUES + 1;

    fn pool(threads: usize) -> Arc<Pool> {
        let builder = ThreadPoolBuilder::new().num_threads(threads);
        Pool::new(builder.build().unwrap())
    }

    fn is_in_a_pool() -> bool {
        rayon::current_thread_index().is_some()
    }

    #[test]
    fn with_no_helpers_large_work_stays_on_its_thread() {
        set_helpers(Helpers::Nobody);
        assert_eq!(threads(LARGE), 1);
        assert_eq!(map(LARGE, 0..3, |_| is_in_a_pool()), [false; 3]);
        assert_eq!(join(LARGE, is_in_a_pool, is_in_a_pool), (false, false));
    }

    #[test]
    fn a_job_runs_alone_while_the_pool_is_taken_and_gets_all_of_it_once_it_is_free() {
        let pool = pool(3);
        set_helpers(Helpers::Pool(pool.clone()));
        let (with_other_job, all_three) = (Barrier::new(2), Barrier::new(3));
        thread::scope(|scope| {
            scope.spawn(|| {
                set_helpers(Helpers::Pool(pool.clone()));
                with_helpers(|_| [with_other_job.wait(), with_other_job.wait()]);
                with_other_job.wait();
            });
            with_other_job.wait();
            assert_eq!(join(LARGE, is_in_a_pool, is_in_a_pool), (false, false));
            let pieces = map(LARGE, 0..5, |piece| {
                match piece {
                    0 => {}
                    // The other job ends during this piece.
                    1 => _ = [with_other_job.wait(), with_other_job.wait()],
                    _ if is_in_a_pool() => _ = all_three.wait(),
                    _ => {}
                }
                is_in_a_pool()
            });
            assert_eq!(pieces, [false, false, true, true, true]);
        });
    }

    #[test]
    fn a_panic_leaves_the_pool_free_and_still_for_one_job_at_a_time() {
        let pool = pool(2);
        set_helpers(Helpers::Pool(pool.clone()));
        assert!(catch_unwind(|| with_helpers(|_| panic!("on purpose"))).is_err());
        let is_taken = || matches!(pool.turn.try_lock(), Err(TryLockError::WouldBlock));
        assert!(with_helpers(|has_helpers| has_helpers && is_taken()));
    }
}
