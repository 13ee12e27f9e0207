//! Eviction and rebuilding.

use crate::support::*;

/// Creates instances until the cache has had to evict several, querying `in_use` all the while.
fn crowd_out(server: &Server, in_use: &Example) {
    let mut starts = 0..;
    eventually("the cache overflows", || {
        let frequencies = Vec::from_iter((starts.next().unwrap()..).step_by(1 << 20).take(50_000));
        server.create(&post("/v1/autotune/instances", binary(&frequencies)).typed(BINARY));
        server.check([(in_use.query(), in_use.answered())]);
        assert!(
            server.metric("solverd_memory_reserved_bytes")
                <= server.metric("solverd_memory_limit_bytes")
        );
        server.metric("solverd_cache_evictions_total") > 5
    });
}

#[test]
fn an_evicted_instance_still_answers() {
    let folder = tempfile::tempdir().unwrap();
    let server = Store::folder(&folder)
        .serve(&["--memory", "16MiB"])
        .with_examples();
    crowd_out(&server, &CIRCUS);
    let misses = server.metric("solverd_cache_misses_total");
    server.check(EXAMPLES.map(|example| (example.query(), example.answered())));
    assert_eq!(
        server.metric("solverd_cache_misses_total"),
        misses + 2,
        "all but the one in use were evicted"
    );
}

#[test]
fn with_no_store_nothing_is_written_and_an_evicted_instance_is_forgotten() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = solverd();
    let server = Server::run(
        command
            .current_dir(&folder)
            .args(["--store", "none", "--memory", "16MiB"]),
    );
    let server = server.with_examples();
    crowd_out(&server, &CIRCUS);
    assert_eq!(server.page("/v1/wrong-queue/instances"), (vec![], None));
    server.check([
        (WRONG_QUEUE.query(), Error("not_found", "")),
        (WRONG_QUEUE.create(), Status(201)),
        (WRONG_QUEUE.query(), WRONG_QUEUE.answered()),
    ]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_crowd_causes_one_rebuild() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::folder(&folder);
    let even = binary(&Vec::from_iter((1..=300_000).map(|n| 2 * n)));
    let path = store
        .serve(&[])
        .create(&post("/v1/wrong-queue/instances?pops=1", even).typed(BINARY));

    let server = store.serve(&[]);
    together(1..=24, |index| {
        server.check([(
            post(format!("{path}/queries"), format!("[{index}]")),
            answers(&[2 * index - 1]),
        )]);
    });
    assert_eq!(
        server.metric(r#"solverd_build_duration_seconds_count{problem="wrong-queue"}"#),
        1
    );
}
