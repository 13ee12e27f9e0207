//! Limits on bytes, counts and memory.

use crate::formats::{gzip, zstd};
use crate::support::*;

/// The Circus example's queries, padded to `length` bytes.
pub fn padded_queries(length: usize) -> Vec<u8> {
    let mut body = b"[4, 5]".to_vec();
    body.resize(length, b' ');
    body
}

#[test]
fn max_body_holds_however_the_body_comes() {
    let server = Server::start(&["--max-body", "1MiB"]).with_examples();
    let path = CIRCUS.at("/queries");
    for (length, expected) in [
        (MIB, CIRCUS.answered()),
        (MIB + 1, Error("too_large", "--max-body")),
    ] {
        let body = padded_queries(length);
        server.check([
            (post(&path, &*body), expected.clone()),
            (
                post(&path, gzip(&body)).header("content-encoding", "gzip"),
                expected.clone(),
            ),
            (
                post(&path, zstd(&body)).header("content-encoding", "zstd"),
                expected.clone(),
            ),
        ]);
        let mut wire = Wire::post(&server, &path, None, &[]);
        wire.send_chunked(&body, 50_000);
        wire.reply().assert(expected);
    }
}

#[test]
fn what_memory_could_never_hold_is_too_large() {
    let server = Server::start(&["--memory", "16MiB"]).with_examples();
    let (path, body) = (CIRCUS.at("/queries"), padded_queries(20 * MIB));
    let too_large = || Error("too_large", "--memory");
    let mut wire = Wire::post(&server, &path, None, &[]);
    wire.send_chunked(&body, MIB);
    wire.reply().assert(too_large());
    server.check([
        (
            post(&path, zstd(&body)).header("content-encoding", "zstd"),
            too_large(),
        ),
        (post(&path, body), too_large()),
        // The body fits, but the structure would not.
        (
            post(
                "/v1/circus/instances?target=1e9",
                lines(&Vec::from_iter(0..500_000)),
            ),
            too_large(),
        ),
        (CIRCUS.query(), CIRCUS.answered()),
    ]);
}

/// Each body is near the most that the manual's rules allow, and has far more runs of digits than values.
#[test]
fn what_the_rules_for_sizing_allow_fits_however_it_is_written() {
    const WORKING_MEMORY: usize = 11 * MIB;
    let ropes = 0..(WORKING_MEMORY / 104 * 99 / 100);
    let written = |line: fn(usize) -> String| String::from_iter(ropes.clone().map(line));
    let floats = written(|rope| format!("{rope}.0e0\n"));
    let table = written(|rope| format!("7,{rope}\r\n"));
    let marked = format!("\u{feff}{}", written(|rope| format!("{rope}\n")));
    let utf16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    let queries = WORKING_MEMORY / 32 * 99 / 100;
    let solve = format!("3 8\n0 3 6\n{queries}\n{}", "4\n".repeat(queries));

    let create = |target: &str| format!("/v1/circus/instances?target={target}");
    Server::start(&["--memory", "16MiB"]).check([
        (post(create("1e6"), &*floats), Status(201)),
        (post(create("2e6&column=2"), table), Status(201)),
        (post(create("3e6"), utf16), Status(201)),
        (
            post(create("4e6"), zstd(floats.as_bytes())).header("content-encoding", "zstd"),
            Status(201),
        ),
        (post("/v1/circus/solve", solve), Text("2\n".repeat(queries))),
    ]);
}

#[test]
fn a_list_or_a_batch_holds_at_most_ten_million() {
    let zeros = |count| "0\n".repeat(count);
    let server = Server::start(&["--memory", "2GiB"]).with_examples();
    server.check([
        (
            post(AUTOTUNE.at("/queries"), zeros(10_000_001)),
            Error("too_large", "10"),
        ),
        (
            post("/v1/autotune/instances", zeros(10_000_001)),
            Error("too_large", "10"),
        ),
        (
            post(AUTOTUNE.at("/queries"), zeros(10_000_000)),
            Text("2\n".repeat(10_000_000)),
        ),
    ]);
}

#[test]
fn absurd_input_is_refused_in_little_memory() {
    let create = |body: String| post("/v1/autotune/instances", body);
    Server::start(&["--memory", "16MiB"]).check([
        (
            post("/v1/autotune/solve", "1000000000000 1\n2\n3\n"),
            Error("too_large", ""),
        ),
        (
            post("/v1/autotune/solve", "9000000 1\n2\n3\n"),
            Error("malformed", ""),
        ),
        (create("[".repeat(MIB)), Error("malformed", "")),
        (
            create(format!("[{}]", "9".repeat(1_000_000))),
            Error("invalid", ""),
        ),
        (create("[1e999999999]".into()), Error("invalid", "")),
    ]);
}

#[test]
fn an_early_refusal_reaches_a_client_that_uploads_everything_first() {
    let server = Server::start(&[
        "--max-body",
        "48MiB",
        "--memory",
        "1GiB",
        "--token",
        "sesame",
    ]);
    let token = "Authorization: Bearer sesame";
    for (path, length, header, code) in [
        ("/v1/autotune/instances", 64 * MIB, token, "too_large"),
        (
            "/v1/autotune/instances",
            32 * MIB,
            "Authorization: Bearer barley",
            "unauthorized",
        ),
        ("/v1/sudoku/instances", 32 * MIB, token, "not_found"),
        (&CIRCUS.at("/queries"), 32 * MIB, token, "not_found"),
    ] {
        let mut wire = Wire::post(&server, path, Some(length), &[header]);
        wire.send(padded_queries(length));
        wire.reply().assert(Error(code, ""));
    }
}

#[test]
fn a_client_that_asks_first_is_spared_the_upload() {
    let server = Server::start(&[]);
    let mut wire = Wire::post(
        &server,
        "/v1/autotune/instances",
        Some(1 << 40),
        &["Expect: 100-continue"],
    );
    wire.reply().assert(Error("too_large", ""));
}

#[test]
fn a_large_request_with_no_room_is_shed_while_small_ones_go_on() {
    let server = Server::start(&["--memory", "16MiB"]).with_examples();
    let (path, body) = (CIRCUS.at("/queries"), padded_queries(3 * MIB));
    let mut hog = Wire::post(&server, &path, Some(body.len()), &[]);
    hog.send(&body[..body.len() - 1]);
    eventually("the body has its memory", || {
        server.metric("solverd_memory_reserved_bytes") >= body.len()
    });

    let large = post(&path, &*body);
    std::thread::scope(|scope| {
        let shed = scope.spawn(|| server.check([(large.clone(), Error("overloaded", ""))]));
        eventually("the large request is refused", || {
            server.check([
                (CIRCUS.query(), CIRCUS.answered()),
                (get("/readyz"), Status(200)),
            ]);
            shed.is_finished()
        });
    });
    assert_eq!(server.metric("solverd_requests_shed_total"), 1);

    hog.send(" ");
    hog.reply().assert(CIRCUS.answered());
    server.check([(large, CIRCUS.answered())]);
}

#[test]
fn an_early_refusal_outlasts_a_pause_in_the_upload() {
    let server = Server::start(&[]);
    let mut wire = Wire::post(&server, "/v1/sudoku/instances", Some(16 * MIB), &[]);
    std::thread::sleep(std::time::Duration::from_secs(3));
    wire.send(padded_queries(16 * MIB));
    wire.reply().assert(Error("not_found", ""));
}
