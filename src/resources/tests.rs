use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};

use super::*;

const MIB: usize = 1 << 20;
const LARGE: usize = SMALL_BYTES + 1;

#[derive(Default)]
struct FakeCache(Mutex<Option<Reservation>>);

impl Reclaim for FakeCache {
    fn reclaim(&self, _: usize, _: bool) -> bool {
        self.0.lock().unwrap().take().is_some()
    }
}

/// One permit and 11 MiB for large jobs.
fn resources() -> (Arc<Resources>, Arc<FakeCache>) {
    let cache = Arc::new(FakeCache::default());
    (Resources::new(16 * MIB, 1, cache.clone()).unwrap(), cache)
}

async fn hold(
    resources: &Arc<Resources>,
    input: usize,
    bytes: usize,
) -> Result<Reservation, Refusal> {
    resources
        .run(input, move |room| {
            room.reserve(bytes).map(|()| room.keep(bytes))
        })
        .await
}

#[tokio::test]
async fn a_job_evicts_then_waits_and_never_holds_the_lane_while_it_does() {
    let (resources, cache) = resources();
    *cache.0.lock().unwrap() = Some(hold(&resources, LARGE, 8 * MIB).await.unwrap());
    let reply = hold(&resources, LARGE, 8 * MIB).await.unwrap();
    assert!(cache.0.lock().unwrap().is_none());

    let passes_then_frees = async {
        hold(&resources, LARGE, MIB).await.unwrap();
        drop(reply);
    };
    let (waited, ()) = tokio::join!(biased; hold(&resources, LARGE, 8 * MIB), passes_then_frees);
    assert_eq!(waited.unwrap().bytes(), 8 * MIB);
    assert_eq!(resources.reserved(), 0);
}

#[tokio::test]
async fn what_never_fits_names_the_least_memory_that_holds_it() {
    let with =
        |mebibytes| Resources::new(mebibytes * MIB, 1, Arc::new(FakeCache::default())).unwrap();
    let body = async |memory| {
        with(memory)
            .reserve_body(&mut Reservation::default(), 5 * MIB + 1)
            .await
    };
    assert!(
        body(20)
            .await
            .unwrap_err()
            .to_string()
            .contains("--memory to at least 21MiB")
    );
    body(21).await.unwrap();
    let work = async |memory| hold(&with(memory), LARGE, 12 * MIB).await;
    assert!(
        work(17)
            .await
            .unwrap_err()
            .to_string()
            .contains("--memory to at least 18MiB")
    );
    work(18).await.unwrap();
}

#[tokio::test]
async fn only_a_job_that_needs_much_enters_rayon() {
    let (resources, _) = resources();
    for (input, bytes, expected) in [(10, 1024, false), (10, MIB, true), (LARGE, 1024, true)] {
        let job = move |room: &mut Room| {
            room.reserve(bytes)
                .map(|()| rayon::current_thread_index().is_some())
        };
        assert_eq!(resources.run(input, job).await, Ok(expected));
    }
}

#[tokio::test]
async fn abandoned_work_keeps_its_memory_if_it_has_started_and_otherwise_never_starts() {
    let (resources, _) = resources();
    let ((started, has_started), (finish, may_finish)) =
        (tokio::sync::oneshot::channel(), mpsc::channel::<()>());
    let mut started = Some(started);
    let running = resources.run(LARGE, move |room| {
        room.reserve(MIB)?;
        started.take().unwrap().send(()).unwrap();
        Ok::<_, Refusal>(may_finish.recv())
    });
    static RAN: AtomicBool = AtomicBool::new(false);
    let queued = resources.run(LARGE, |_| {
        Ok::<_, Refusal>(RAN.swap(true, Ordering::SeqCst))
    });
    tokio::select! {
        biased;
        _ = running => unreachable!(),
        _ = queued => unreachable!(),
        _ = has_started => {}
    }
    assert_eq!(resources.reserved(), MIB);
    hold(&resources, 10, 1024)
        .await
        .expect("the small lane is free");

    drop(finish);
    hold(&resources, LARGE, 0).await.unwrap();
    assert_eq!(
        (resources.reserved(), RAN.load(Ordering::SeqCst)),
        (0, false)
    );
}

#[tokio::test]
async fn a_panic_fails_one_job_and_frees_what_it_held() {
    let (resources, _) = resources();
    for input in [10, SMALL_BYTES, LARGE] {
        let panics = |room: &mut Room| room.reserve(1024).map(|()| panic!("on purpose"));
        assert_eq!(
            resources.run::<(), _, _>(input, panics).await,
            Err(Refusal::Panicked)
        );
        assert_eq!(resources.reserved(), 0);
        hold(&resources, input, 1024).await.unwrap();
    }
}

#[tokio::test]
async fn tiny_jobs_share_a_thread_and_survive_a_neighbours_panic() {
    let (resources, _) = resources();
    let job = |panics: bool| {
        resources.run(10, move |_| {
            if panics {
                panic!("on purpose")
            } else {
                Ok(std::thread::current().id())
            }
        })
    };
    let (before, panicked, after) = tokio::join!(biased; job(false), job(true), job(false));
    assert_eq!(
        (panicked, before.unwrap()),
        (Err(Refusal::Panicked), after.unwrap())
    );
}
