use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use futures_util::FutureExt;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use super::*;
use crate::cpu::Isa;
use crate::instances::Id;
use crate::metrics::Metrics;
use crate::ops::Estimate;
use crate::solvers::{Instance, PROBLEMS};

const MIB: usize = 1 << 20;

/// Input gets 4 MiB, and working memory 11, of which batches may take 6.
fn memory() -> (Memory, Arc<Cache>) {
    let cache = Arc::new(Cache::new(Arc::new(Metrics::new())));
    (Memory::new(Shares::of(16 * MIB), cache.clone()), cache)
}

/// The requirements of a large request that needs so many MiB.
fn large_job(build: usize, batch: usize) -> Requirements {
    let estimate = Estimate {
        build: build * MIB,
        batch: batch * MIB,
        is_stored: batch == 0,
    };
    Requirements::of(estimate, MIB, &Shares::of(16 * MIB))
}

fn unsent_reply(memory: &Memory, mebibytes: usize) -> Reservation {
    let grant = memory.try_grant(large_job(0, mebibytes)).unwrap();
    grant.keep_for_reply(mebibytes * MIB)
}

fn upload(memory: &Memory, kind: InputKind, kib: usize, peak: usize) -> Option<Reservation> {
    let mut held = Reservation::default();
    let granted = memory.try_reserve_input(&mut held, kind, kib * 1024, peak * 1024);
    granted.then_some(held)
}

/// Caches an instance whose structure takes a little under `mebibytes`.
fn cache_one(memory: &Memory, cache: &Cache, first: i64, mebibytes: usize) -> Key {
    let problem = PROBLEMS[2];
    let build = |count: usize| {
        let values = (first..).take(count).collect();
        (problem.build)(Isa::best(), Instance::new(problem, None, values).unwrap())
    };
    let sample = 100_000;
    let solver = build(mebibytes * MIB / build(sample).bytes().div_ceil(sample));
    let id = Id::of(solver.instance());
    let grant = memory.try_grant(large_job(mebibytes, 0)).unwrap();
    let structure = memory.exchange_for_structure(grant, solver);
    let key = Key { problem, id };
    cache.insert(key, structure, SystemTime::now(), Instant::now());
    key
}

#[test]
fn an_upload_starts_only_if_all_of_it_would_fit() {
    let (memory, _) = memory();
    let mut first = upload(&memory, InputKind::Query, 2048, 3072).unwrap();
    let neither_could_finish = upload(&memory, InputKind::Create, 1024, 3072);
    assert!(neither_could_finish.is_none());
    let smaller = upload(&memory, InputKind::Create, 2048, 2048).unwrap();
    assert!(!memory.try_reserve_input(&mut first, InputKind::Query, 3 * MIB, 3 * MIB));
    drop(smaller);
    assert!(memory.try_reserve_input(&mut first, InputKind::Query, 3 * MIB, 3 * MIB));
    assert_eq!(memory.reserved(), 3 * MIB);
}

#[test]
fn one_kind_of_input_leaves_half_of_the_share_to_the_others() {
    let (memory, _) = memory();
    let creates = [0; 3].map(|_| upload(&memory, InputKind::Create, 1024, 1024));
    assert_eq!(creates.iter().flatten().count(), 2);
    let _small = upload(&memory, InputKind::Query, 100, 100).unwrap();
    assert!(upload(&memory, InputKind::Query, 1900, 1900).is_some());
}

#[test]
fn a_record_never_waits_for_bodies_and_the_cache_makes_room_for_it() {
    let (memory, cache) = memory();
    let keys = [1, 2].map(|first| cache_one(&memory, &cache, first, 5));
    let _body = upload(&memory, InputKind::Query, 4096, 4096).unwrap();
    let _small_body = upload(&memory, InputKind::Small, 512, 512).unwrap();
    let _record = upload(&memory, InputKind::Record, 2048, 2048).unwrap();
    assert!(upload(&memory, InputKind::Record, 1024, 1024).is_none());
    assert_eq!(keys.map(|key| cache.get(key).is_some()), [false, true]);
    assert!(memory.reserved() <= 16 * MIB);
}

#[test]
fn a_body_never_waits_for_records() {
    let (memory, _) = memory();
    let _record = upload(&memory, InputKind::Record, 2048, 2048).unwrap();
    assert!(upload(&memory, InputKind::Query, 4096, 4096).is_some());
    assert!(upload(&memory, InputKind::Small, 64, 64).is_some());
}

#[test]
fn batches_leave_the_cache_its_part_unless_one_is_alone() {
    let (memory, cache) = memory();
    let key = cache_one(&memory, &cache, 1, 4);
    let replies = unsent_reply(&memory, 6);
    assert!(memory.try_grant(large_job(0, 1)).is_none());
    assert!(cache.get(key).is_some());
    drop(replies);
    assert!(memory.try_grant(large_job(0, 11)).is_some());
    assert_eq!((cache.bytes(), memory.reserved()), (0, 0));
}

#[test]
fn eviction_passes_over_a_held_structure_and_never_starts_in_vain() {
    let (memory, cache) = memory();
    let held = cache.get(cache_one(&memory, &cache, 1, 3));
    let idle = cache_one(&memory, &cache, 2, 3);
    let _replies = unsent_reply(&memory, 4);
    let cached = cache.bytes();
    assert!(memory.try_grant(large_job(8, 0)).is_none());
    assert_eq!(cache.bytes(), cached, "an empty cache would not be enough");
    assert!(memory.try_grant(large_job(3, 0)).is_some());
    assert!(held.is_some() && cache.get(idle).is_none() && cache.bytes() == cached / 2);
}

#[test]
fn a_structure_in_steady_use_goes_only_if_waiting_for_builds_cannot_help() {
    let (memory, cache) = memory();
    let key = cache_one(&memory, &cache, 1, 3);
    let build = memory.try_grant(large_job(6, 0)).unwrap();
    let began = Instant::now();
    cache.get(key);
    let evicted = memory.try_grant(large_job(4, 0)).is_some();
    // A machine that stalls here has made the structure idle.
    assert!(!evicted || began.elapsed().as_millis() >= 250);
    drop(build);
    assert!(memory.try_grant(large_job(10, 0)).is_some());
    assert!(cache.get(key).is_none());
}

#[test]
fn builds_take_turns_in_order_so_that_a_large_one_is_not_starved() {
    let (memory, _) = memory();
    let running = memory.try_grant(large_job(6, 0));
    let large = memory.enqueue(large_job(8, 0));
    let later = memory.enqueue(large_job(1, 0));
    assert!(memory.try_grant(large_job(8, 0)).is_none() && !memory.is_turn_of(&later));
    assert!(memory.is_turn_of(&memory.enqueue(large_job(0, 1))));
    drop(running);
    assert!(memory.is_turn_of(&large) && !memory.is_turn_of(&later));
    drop(large);
    assert!(memory.is_turn_of(&later));
}

#[test]
fn a_build_that_waits_for_readers_or_the_store_lets_others_pass() {
    let (memory, _) = memory();
    let replies = unsent_reply(&memory, 6);
    let solve = memory.enqueue(large_job(1, 1));
    let large_create = memory.enqueue(large_job(6, 0));
    let create = memory.enqueue(large_job(2, 0));
    assert!(!memory.is_turn_of(&solve) && !memory.is_turn_of(&large_create));
    assert!(memory.is_turn_of(&create));
    drop(replies);
    assert!(memory.is_turn_of(&solve) && !memory.is_turn_of(&create));

    let _unsaved = memory.note_unsaved(4 * MIB);
    drop(solve);
    assert!(!memory.is_turn_of(&large_create) && !memory.is_turn_of(&create));
    assert!(memory.is_turn_of(&memory.enqueue(large_job(1, 1))));
}

#[tokio::test]
async fn a_follower_spends_what_its_leader_waits_and_no_more() {
    let step = Duration::from_millis(100);
    let (leader, follower) = (WaitTimer::default(), WaitTimer::default());
    let gauge = Gauge::default();
    leader.wait(&gauge, sleep(step)).await.unwrap();
    let before = leader.spent();
    let work = async {
        sleep(step).await;
        leader.wait(&gauge, sleep(step)).await
    };
    follower.follow(&leader, work).await.unwrap();
    assert!(follower.spent() >= step);
    assert_eq!(follower.spent(), leader.spent() - before);
    assert_eq!(gauge.get(), 0);
}

async fn run<T: Send + 'static>(
    lanes: &Lanes,
    lane: Lane,
    job: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let permit = Permit {
        thread: lanes.thread(lane).await,
        grant: memory().0.try_grant(large_job(0, 0)).unwrap(),
        purges: false,
    };
    Some(lanes.run(permit, &WaitTimer::default(), job).await.ok()?.0)
}

#[tokio::test]
async fn an_abandoned_build_keeps_its_permit_and_delays_no_other_lane() {
    let lanes = Lanes::new(1, Gauge::default()).unwrap();
    let (started, has_started) = oneshot::channel();
    let (finish, may_finish) = mpsc::channel::<()>();
    let build = move || started.send(()).map(|()| may_finish.recv());
    tokio::select! {
        _ = run(&lanes, Lane::Builds, build) => unreachable!(),
        _ = has_started => {}
    }
    assert!(lanes.thread(Lane::Builds).now_or_never().is_none());
    let in_pool = || rayon::current_thread_index().is_some();
    assert_eq!(run(&lanes, Lane::Queries, in_pool).await, Some(false));
    assert_eq!(run(&lanes, Lane::Small, in_pool).await, Some(false));
    drop(finish);
    assert_eq!(run(&lanes, Lane::Builds, in_pool).await, Some(true));
}

#[tokio::test]
async fn a_panic_fails_one_job_and_frees_its_permit() {
    let lanes = Lanes::new(1, Gauge::default()).unwrap();
    for lane in [Lane::Small, Lane::Queries, Lane::Builds] {
        assert_eq!(run(&lanes, lane, || panic!("on purpose")).await, None::<()>);
        assert_eq!(run(&lanes, lane, || 7).await, Some(7));
    }
}

#[tokio::test]
async fn small_jobs_share_a_thread_and_survive_a_neighbours_panic() {
    let lanes = Lanes::new(3, Gauge::default()).unwrap();
    let job = |panics: bool| {
        run(&lanes, Lane::Small, move || {
            assert!(!panics, "on purpose");
            // Meanwhile a job that had a thread of its own would start on another.
            std::thread::sleep(Duration::from_millis(50));
            std::thread::current().id()
        })
    };
    let (before, panicked, after) = tokio::join!(biased; job(false), job(true), job(false));
    assert_eq!((panicked, before.unwrap()), (None, after.unwrap()));
}

#[tokio::test]
async fn a_small_job_never_enters_a_pool_whatever_its_size() {
    let lanes = Lanes::new(2, Gauge::default()).unwrap();
    let in_pool = |_| rayon::current_thread_index().is_some();
    let job = move || crate::parallel::map(usize::MAX, 0..2, in_pool);
    assert_eq!(run(&lanes, Lane::Small, job).await.unwrap(), [false; 2]);
}

#[tokio::test]
async fn a_small_job_that_waits_for_a_thread_is_counted_and_timed() {
    let lanes = Lanes::new(1, Gauge::default()).unwrap();
    let (started, has_started) = oneshot::channel();
    let (finish, may_finish) = mpsc::channel::<()>();
    let slow = move || started.send(()).map(|()| may_finish.recv());
    tokio::select! {
        _ = run(&lanes, Lane::Small, slow) => unreachable!(),
        _ = has_started => {}
    }
    let (timer, delay) = (WaitTimer::default(), Duration::from_millis(50));
    let mut quick = pin!(lanes.run_small(&timer, || 7));
    assert!(quick.as_mut().now_or_never().is_none());
    assert_eq!(lanes.waiting.get(), 1);
    sleep(delay).await;
    drop(finish);
    assert_eq!((quick.await, lanes.waiting.get()), (Ok(7), 0));
    assert!(timer.spent() >= delay);
}

#[tokio::test]
async fn a_structure_can_be_evicted_while_its_request_waits_for_a_lane() {
    let cache = Arc::new(Cache::new(Arc::new(Metrics::new())));
    let admission = Admission::new(16 * MIB, 1, cache.clone(), Gauge::default()).unwrap();
    let key = cache_one(&admission.memory, &cache, 1, 3);
    let only_thread = admission.lanes.thread(Lane::Queries).await;
    let timer = WaitTimer::default();
    let reload = |key: Key| async move { Err(key.not_found()) };
    let mut batch = pin!(admission.admit(large_job(0, 1), Some(key), reload, &timer));
    assert!(batch.as_mut().now_or_never().is_none());
    assert!(admission.memory.try_grant(large_job(10, 0)).is_some());
    drop(only_thread);
    assert_eq!(batch.await.err(), Some(key.not_found()));
}
