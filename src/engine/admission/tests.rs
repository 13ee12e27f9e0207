use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use futures_util::FutureExt;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::*;
use crate::budget::Reservation;
use crate::cpu::Isa;
use crate::engine::estimate::Limits;
use crate::instances::{Cache, Id, Key, Structure};
use crate::metrics::Metrics;
use crate::solvers::{Instance, PROBLEMS};

const MIB: usize = 1 << 20;

/// Input gets 4 MiB, and working memory 11, of which builds may claim 10 and batches fill 6.
fn memory() -> (Memory, Arc<Cache>) {
    let cache = Arc::new(Cache::new(Arc::new(Metrics::new())));
    (Memory::new(Limits::of(16 * MIB), cache.clone()), cache)
}

fn take(memory: &Memory, share: Share, mebibytes: usize, peak: usize) -> Option<Reservation> {
    let mut held = Reservation::default();
    let granted = memory.try_reserve(&mut held, share, mebibytes * MIB, peak * MIB);
    granted.then_some(held)
}

fn cache_one(memory: &Memory, cache: &Cache, value: i64, mebibytes: usize) -> Key {
    let problem = PROBLEMS[0];
    let instance = Instance::new(problem, problem.example.parameter, vec![value]).unwrap();
    let key = Key {
        problem,
        id: Id::of(&instance),
    };
    let structure = Structure {
        solver: (problem.build)(Isa::best(), instance),
        memory: take(memory, Share::Structures, mebibytes, 0).unwrap(),
    };
    cache.insert(key, Arc::new(structure), SystemTime::now(), Instant::now());
    key
}

#[test]
fn an_upload_starts_only_if_all_of_it_would_fit() {
    let (memory, _) = memory();
    let mut first = take(&memory, Share::Input, 2, 3).unwrap();
    assert!(
        take(&memory, Share::Input, 1, 3).is_none(),
        "neither could finish"
    );
    let smaller = take(&memory, Share::Input, 2, 2).unwrap();
    assert!(!memory.try_reserve(&mut first, Share::Input, 3 * MIB, 3 * MIB));
    drop(smaller);
    assert!(memory.try_reserve(&mut first, Share::Input, 3 * MIB, 3 * MIB));
    assert_eq!(memory.reserved(), 3 * MIB);
}

#[test]
fn batches_leave_the_cache_its_part_unless_one_is_alone() {
    let (memory, cache) = memory();
    cache_one(&memory, &cache, 1, 5);
    let replies = take(&memory, Share::Batches, 6, 0).unwrap();
    assert!(take(&memory, Share::Batches, 1, 0).is_none());
    assert_eq!(cache.bytes(), 5 * MIB);
    drop(replies);
    assert!(take(&memory, Share::Batches, 11, 0).is_some());
    assert_eq!((cache.bytes(), memory.reserved()), (0, 0));
}

#[test]
fn memory_moves_between_shares_without_being_counted_twice() {
    let (memory, _) = memory();
    let mut held = take(&memory, Share::Structures, 8, 0).unwrap();
    assert!(memory.try_reserve(&mut held, Share::Batches, 11 * MIB, 0));
    assert_eq!(memory.reserved(), 11 * MIB);
}

#[test]
fn eviction_passes_over_a_held_structure_and_never_starts_in_vain() {
    let (memory, cache) = memory();
    let held = cache.get(cache_one(&memory, &cache, 1, 3));
    let idle = cache_one(&memory, &cache, 2, 3);
    let _replies = take(&memory, Share::Batches, 4, 0).unwrap();
    assert!(take(&memory, Share::Structures, 8, 0).is_none());
    assert_eq!(
        cache.bytes(),
        6 * MIB,
        "an empty cache would not have been enough"
    );
    assert!(take(&memory, Share::Structures, 4, 0).is_some());
    assert!(held.is_some() && cache.get(idle).is_none() && cache.bytes() == 3 * MIB);
}

#[test]
fn a_structure_in_steady_use_goes_only_if_waiting_for_builds_cannot_help() {
    let (memory, cache) = memory();
    let key = cache_one(&memory, &cache, 1, 3);
    let build = take(&memory, Share::Structures, 6, 0).unwrap();
    let began = Instant::now();
    cache.get(key);
    let evicted = take(&memory, Share::Structures, 4, 0).is_some();
    // A machine that stalls here has made the structure idle.
    assert!(!evicted || began.elapsed().as_millis() >= 250);
    drop(build);
    assert!(take(&memory, Share::Structures, 10, 0).is_some());
    assert!(cache.get(key).is_none());
}

#[tokio::test]
async fn builds_take_turns_in_order_so_that_a_large_one_is_not_starved() {
    let (memory, _) = memory();
    let mut first = memory.claim(6 * MIB).await;
    let mut large = Box::pin(memory.claim(8 * MIB));
    assert!(large.as_mut().now_or_never().is_none());
    assert!(memory.claim(MIB).now_or_never().is_none());
    first.shrink_to(2 * MIB);
    assert!(large.now_or_never().is_some());
}

async fn run<T: Send + 'static>(
    lanes: &Lanes,
    lane: Lane,
    job: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    lanes.run(lanes.permit(lane).await, job).await
}

#[tokio::test]
async fn an_abandoned_build_keeps_its_permit_and_delays_no_other_lane() {
    let lanes = Lanes::new(1).unwrap();
    let (started, has_started) = oneshot::channel();
    let (finish, may_finish) = mpsc::channel::<()>();
    let build = move || started.send(()).map(|()| may_finish.recv());
    tokio::select! {
        _ = run(&lanes, Lane::Builds, build) => unreachable!(),
        _ = has_started => {}
    }
    assert!(lanes.permit(Lane::Builds).now_or_never().is_none());
    let in_pool = || rayon::current_thread_index().is_some();
    assert_eq!(run(&lanes, Lane::Queries, in_pool).await, Some(true));
    assert_eq!(run(&lanes, Lane::Small, in_pool).await, Some(false));
    drop(finish);
    assert_eq!(run(&lanes, Lane::Builds, in_pool).await, Some(true));
}

#[tokio::test]
async fn a_panic_fails_one_job_and_frees_its_permit() {
    let lanes = Lanes::new(1).unwrap();
    for lane in [Lane::Tiny, Lane::Small, Lane::Queries, Lane::Builds] {
        assert_eq!(run(&lanes, lane, || panic!("on purpose")).await, None::<()>);
        assert_eq!(run(&lanes, lane, || 7).await, Some(7));
    }
}

#[tokio::test]
async fn tiny_jobs_share_a_thread_and_survive_a_neighbours_panic() {
    let lanes = Lanes::new(1).unwrap();
    let job = |panics: bool| {
        run(&lanes, Lane::Tiny, move || {
            assert!(!panics, "on purpose");
            std::thread::current().id()
        })
    };
    let (before, panicked, after) = tokio::join!(biased; job(false), job(true), job(false));
    assert_eq!((panicked, before.unwrap()), (None, after.unwrap()));
}
