//! `queries` and `solve`.

use crate::support::*;

const LIMIT: i64 = 1_000_000_000_000_000_000;

#[test]
fn solve_answers_and_stores_nothing() {
    let server = Server::start(&[]);
    server.check(EXAMPLES.map(|example| (example.solve(), example.answered())));
    server.check([
        (
            post("/v1/circus/solve", "3 8\n0\n3\n6\n2\n4\n5\n"),
            Text(lines(&[2, 3])),
        ),
        (
            post("/v1/circus/solve", "3 8 0 3 6 2 4 5"),
            Text(lines(&[2, 3])),
        ),
        (
            post("/v1/wrong-queue/solve", "2\n2 5\n3 1\n1\n2\n8\n"),
            Text(lines(&[1, 3, 10])),
        ),
        (
            post("/v1/autotune/solve", "2 3\n2\n6\n3\n4\n5\n"),
            Text(lines(&[-1, 2, 1])),
        ),
        (
            post(
                "/v1/circus/solve?target=8",
                r#"{"ropes": [0, 3, 6], "queries": [4]}"#,
            ),
            answers(&[2]),
        ),
        (
            post(
                "/v1/autotune/solve",
                r#"{"frequencies": [2], "queries": []}"#,
            ),
            answers(&[]),
        ),
        (
            post("/v1/autotune/solve", AUTOTUNE.instance),
            Error("malformed", "queries"),
        ),
        (post("/v1/autotune/solve", "[2, 6]"), Error("malformed", "")),
        (
            post("/v1/autotune/solve", "2 3\n2\n6\n3\n4\n"),
            Error("malformed", "3"),
        ),
        (
            post("/v1/circus/solve?target=9", "3 8\n0\n3\n6\n1\n4\n"),
            Error("malformed", "target"),
        ),
    ]);
    server.check(EXAMPLES.map(|example| (get(example.at("")), Error("not_found", ""))));
}

#[test]
fn autotune_gives_the_nearest_frequency_if_asked() {
    let server = Server::start(&[]).with_examples();
    let ask = |example: Example, rest| post(example.at(rest), "[3, 4]");
    let widest = json!({"frequencies": [4 * LIMIT], "queries": [-4 * LIMIT]}).to_string();
    server.check([
        (ask(AUTOTUNE, "/queries?answer=nearest"), answers(&[2, 6])),
        (ask(AUTOTUNE, "/queries?answer=shift"), answers(&[-1, 2])),
        (
            get(AUTOTUNE.at("/queries?q=3,4&answer=nearest")),
            answers(&[2, 6]),
        ),
        (
            post("/v1/autotune/solve?answer=nearest", widest),
            answers(&[4 * LIMIT]),
        ),
        (
            ask(AUTOTUNE, "/queries?answer=near"),
            Error("malformed", "shift or nearest"),
        ),
        (
            ask(CIRCUS, "/queries?answer=shift"),
            Error("malformed", "answer"),
        ),
    ]);
    let explained = server.send(&ask(AUTOTUNE, "/explain?answer=nearest"));
    assert_eq!(explained.json()["explanations"][1]["answer"], 6);

    let samples = Vec::from_iter(-50_000..50_000);
    let nearest = Vec::from_iter(samples.iter().map(|&at| if at < 4 { 2 } else { 6 }));
    let many = post(AUTOTUNE.at("/queries?answer=nearest"), lines(&samples));
    server.check([(many, Text(lines(&nearest)))]);
}

#[test]
fn a_batch_is_answered_in_order_or_not_at_all() {
    let ask = |example: Example, body: &str| post(example.at("/queries"), body);
    Server::start(&[]).with_examples().check([
        (
            ask(CIRCUS, r#"{"queries": [5, 4, 5]}"#),
            answers(&[3, 2, 3]),
        ),
        (ask(CIRCUS, "[]"), answers(&[])),
        (ask(CIRCUS, "").typed(BINARY), Binary(vec![])),
        (ask(CIRCUS, ""), Error("malformed", "empty")),
        (ask(CIRCUS, "{}"), Error("malformed", "queries")),
        (
            ask(CIRCUS, "[4, 5, 9]"),
            Error("invalid", "queries[2] is 9"),
        ),
        (ask(CIRCUS, "[8]"), Error("invalid", "target")),
        (ask(CIRCUS, "[-1]"), Error("invalid", "queries[0] is -1")),
        (
            ask(WRONG_QUEUE, "[1, 0]"),
            Error("invalid", "queries[1] is 0"),
        ),
        (
            ask(AUTOTUNE, "[1e18, -1e18]"),
            answers(&[6 - LIMIT, LIMIT + 2]),
        ),
        (
            ask(AUTOTUNE, "[-4000000000000000001]"),
            Error("invalid", "queries[0]"),
        ),
        (
            post(AUTOTUNE.at("/queries"), binary(&[i64::MIN])).typed(BINARY),
            Error("invalid", "queries[0]"),
        ),
    ]);
}

#[test]
fn a_batch_may_override_the_pops() {
    let server = Server::start(&[]).with_examples();
    let ask =
        |parameter: &str, body: &str| post(WRONG_QUEUE.at(&format!("/queries{parameter}")), body);
    let solve = |body: &str| post("/v1/wrong-queue/solve", body);
    server.check([
        (ask("?pops=0", "[2, 3]"), answers(&[2, 3])),
        (ask("?pops=1", "2\n3\n"), Text(lines(&[3, 4]))),
        (
            ask("", r#"{"queries": [2, 3], "pops": 1}"#),
            answers(&[3, 4]),
        ),
        (
            ask("?pops=1", r#"{"queries": [2, 3], "pops": 1}"#),
            answers(&[3, 4]),
        ),
        (
            ask("", r#"{"queries": [3, 3, 3], "pops": [2, 0, 1]}"#),
            answers(&[6, 3, 4]),
        ),
        (ask("", "[3]"), answers(&[6])),
        (
            ask("?pops=2", r#"{"queries": [3], "pops": 1}"#),
            Error("malformed", "pops"),
        ),
        (ask("?pops=-1", "[3]"), Error("invalid", "pops")),
        (
            ask("", r#"{"queries": [3, 3], "pops": [1]}"#),
            Error("invalid", "pops"),
        ),
        (
            ask("", r#"{"queries": [3, 3], "pops": [1, -1]}"#),
            Error("invalid", "pops[1]"),
        ),
        (
            post(CIRCUS.at("/queries?target=9"), "[4]"),
            Error("malformed", "target"),
        ),
    ]);
    assert_eq!(
        server.metric(r#"solverd_build_duration_seconds_count{problem="wrong-queue"}"#),
        1
    );
    server.check([
        (
            solve(r#"{"indices": [2, 5], "queries": [3, 3], "pops": [1, 2]}"#),
            answers(&[4, 6]),
        ),
        (
            solve(r#"{"indices": [2, 5], "queries": [3], "pops": [1, 2]}"#),
            Error("invalid", "pops"),
        ),
        (
            solve(r#"{"indices": [2, 5], "queries": [3]}"#),
            Error("malformed", "pops"),
        ),
    ]);
}

#[test]
fn an_answer_past_64_bits_fails_its_batch() {
    // Each pop takes the first nine, so the answer is the query plus nine times the pops.
    let solve = |route: &str, queries: &[i64]| {
        let body =
            json!({"indices": [1, 2, 3, 4, 5, 6, 7, 8, 9], "pops": LIMIT, "queries": queries});
        post(format!("/v1/wrong-queue/{route}"), body.to_string())
    };
    let last = i64::MAX - 9 * LIMIT;
    Server::start(&[]).check([
        (
            solve("solve", &[1, last]),
            answers(&[9 * LIMIT + 1, i64::MAX]),
        ),
        (
            solve("solve", &[1, last + 1]),
            Error("overflow", "queries[1]"),
        ),
        (
            solve("explain", &[1, last + 1]),
            Error("overflow", "queries[1]"),
        ),
    ]);
}

/// Such a batch is answered in parts while it arrives.
#[test]
fn a_large_binary_batch_is_still_all_or_nothing() {
    let server = Server::start(&[]).with_examples();
    let ask = |rest: &str, body: Vec<u8>| post(WRONG_QUEUE.at(rest), body).typed(BINARY);
    let indices = Vec::from_iter(5..600_005);
    let moved = |by: i64| Binary(indices.iter().map(|index| index + by).collect());
    let mut spoiled = indices.clone();
    spoiled[150_000] = 0;
    spoiled[599_999] = -1;
    let npy = [&b"\x93NUMPY\x01\0v\0{'desc"[..], &binary(&indices)].concat();
    server.check([
        (ask("/queries", binary(&indices)), moved(4)),
        (ask("/queries?pops=1", binary(&indices)), moved(2)),
        (
            ask("/queries?pops=-1", binary(&indices)),
            Error("invalid", "pops"),
        ),
        (
            ask("/queries", binary(&spoiled)),
            Error("invalid", "queries[150000] is 0"),
        ),
        (
            ask("/queries", binary(&spoiled[150_001..])),
            Error("invalid", "queries[449998] is -1"),
        ),
        (ask("/queries", npy), Error("malformed", ".npy")),
    ]);
    let cached = server.metric("solverd_cache_bytes");
    eventually("only the cache holds memory", || {
        server.metric("solverd_memory_reserved_bytes") == cached
    });
}

#[test]
fn a_large_batch_keeps_its_order_in_every_format() {
    let frequencies = Vec::from_iter((-50_000..=50_000).map(|n| n * 10));
    let mut random = fastrand::Rng::with_seed(1);
    let mut samples = Vec::from_iter((0..300_000).map(|_| random.i64(-500_000..500_000)));
    let shifts = Vec::from_iter(
        samples
            .iter()
            .map(|sample| (sample + 5).div_euclid(10) * 10 - sample),
    );
    let contest = format!(
        "{} {}\n{}{}",
        frequencies.len(),
        samples.len(),
        lines(&frequencies),
        lines(&samples)
    );
    for threads in ["1", "3"] {
        let server = Server::start(&["--threads", threads]);
        let path = server.create(&post("/v1/autotune/instances", lines(&frequencies)));
        let queries = format!("{path}/queries");
        server.check([
            (post(&queries, json!(samples).to_string()), answers(&shifts)),
            (post(&queries, lines(&samples)), Text(lines(&shifts))),
            (
                post(&queries, binary(&samples)).typed(BINARY),
                Binary(shifts.clone()),
            ),
            (post("/v1/autotune/solve", &*contest), Text(lines(&shifts))),
            (
                get(format!("{path}/values")),
                Json(json!({"frequencies": frequencies})),
            ),
        ]);
    }
    samples[250_000..].fill(4 * LIMIT + 1);
    let refused = (
        post(AUTOTUNE.at("/queries"), lines(&samples)),
        Error("invalid", "queries[250000]"),
    );
    Server::start(&[]).with_examples().check([refused]);
}
