//! Slow and idle clients, the limit on connections, early refusals, and the orderly stop.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::limits::padded_queries;
use crate::support::*;

const RESERVED: &str = "solverd_memory_reserved_bytes";

/// A server with the least memory has room for this many connections.
const SMALL: [&str; 2] = ["--memory", "16MiB"];
const SMALL_LIMIT: usize = 64;

fn impatient() -> Server {
    Server::start(&["--stall-timeout", "2s", "--memory", "1GiB"]).with_examples()
}

/// Runs a client that stalls, and one that moves a few bytes at a time, against a server each.
fn stall_and_trickle(client: impl Fn(&Server, usize) + Sync) {
    together([0, 4], |bytes_at_a_time| {
        client(&impatient(), bytes_at_a_time)
    });
}

/// Asks for twenty megabytes of answers, which is more than the kernel will hold for a socket.
fn ask_for_a_large_reply(server: &Server) -> Wire {
    let queries = "9\n".repeat(1_000_000);
    let mut wire = Wire::open(server);
    wire.send_post(&WRONG_QUEUE.at("/queries?pops=1e18"), &queries);
    wire
}

fn trickle_until_news(wire: &mut Wire, bytes_at_a_time: usize) {
    eventually("the server gives up", || {
        wire.has_news()
            || wire
                .0
                .get_mut()
                .write_all(&vec![b' '; bytes_at_a_time])
                .is_err()
    });
}

#[test]
fn headers_that_stall_or_trickle_are_dropped() {
    stall_and_trickle(|server, bytes_at_a_time| {
        let mut silent = Wire::open(server);
        let first_request = Wire::open(server);
        let mut later_request = Wire::open(server);
        later_request.ping();
        together([first_request, later_request], |mut wire| {
            wire.send("GET /healthz HTTP/1.1\r\nHost: ");
            trickle_until_news(&mut wire, bytes_at_a_time);
            wire.drain();
        });
        silent.drain();
    });
}

#[test]
fn a_body_that_stalls_or_trickles_times_out_and_gives_its_memory_back() {
    stall_and_trickle(|server, bytes_at_a_time| {
        let at_rest = server.metric(RESERVED);
        let mut wire = Wire::post(server, &CIRCUS.at("/queries"), Some(MIB), &[]);
        trickle_until_news(&mut wire, bytes_at_a_time);
        wire.reply().assert(Error("timeout", "stalled for 2s"));
        eventually("the memory is back", || server.metric(RESERVED) <= at_rest);
    });
}

#[test]
fn a_reader_that_stalls_or_trickles_is_dropped_and_gives_its_memory_back() {
    stall_and_trickle(|server, bytes_at_a_time| {
        let at_rest = server.metric(RESERVED);
        let mut wire = ask_for_a_large_reply(server);
        wire.head().assert(Status(200));
        assert!(
            server.metric(RESERVED) > at_rest + MIB,
            "an unread reply counts against the budget"
        );
        eventually("the memory is back", || {
            // It fails if the server has hung up already.
            let _ = wire.0.read_exact(&mut vec![0; 100 * bytes_at_a_time]);
            server.metric(RESERVED) <= at_rest
        });
        assert!(wire.drain() < 15_000_000);
    });
}

#[test]
fn a_slow_but_steady_upload_may_outlast_the_timeout() {
    let (server, body) = (impatient(), padded_queries(2 * MIB));
    let mut wire = Wire::post(&server, &CIRCUS.at("/queries"), Some(body.len()), &[]);
    for piece in body.chunks(64 * 1024) {
        wire.send(piece);
        sleep(Duration::from_millis(100));
    }
    wire.reply().assert(CIRCUS.answered());
}

#[test]
fn a_slow_but_steady_reader_may_outlast_the_timeout() {
    let server = Server::start(&["--stall-timeout", "1s", "--memory", "1GiB"]).with_examples();
    // A fast start grows the client's receive buffer, which then frees its room in larger steps.
    together([0, 8 * MIB], |read_at_once| {
        let mut wire = ask_for_a_large_reply(&server);
        let length = wire.head().header("content-length").parse().unwrap();
        let mut body = vec![0; length];
        let (start, rest) = body.split_at_mut(read_at_once);
        let (slow_part, rest) = rest.split_at_mut(400 * 1024);
        wire.0.read_exact(start).unwrap();
        let began = Instant::now();
        for (piece, tenths) in slow_part.chunks_mut(7 * 1024).zip(1..) {
            wire.0.read_exact(piece).unwrap();
            sleep(Duration::from_millis(100 * tenths).saturating_sub(began.elapsed()));
        }
        wire.0.read_exact(rest).unwrap();
    });
}

#[test]
fn a_connection_may_rest_for_longer_than_the_stall_timeout() {
    let server = Server::start(&["--stall-timeout", "1s"]);
    let mut wire = Wire::open(&server);
    wire.ping();
    sleep(Duration::from_millis(2500));
    wire.ping();
}

#[test]
fn the_idle_timeout_closes_a_connection_only_between_requests() {
    let flags = ["--idle-timeout", "200ms", "--stall-timeout", "5m"];
    let server = Server::start(&flags).with_examples();
    let mut sending = Wire::post(&server, &CIRCUS.at("/queries"), Some(6), &[]);
    let mut reading = ask_for_a_large_reply(&server);
    eventually("the large reply begins", || reading.has_news());
    sleep(Duration::from_secs(1));
    sending.send("[4, 5]");
    sending.reply().assert(CIRCUS.answered());
    reading.reply().assert(Status(200));
    assert_eq!(sending.drain(), 0);
    assert_eq!(reading.drain(), 0);
}

#[test]
fn at_the_limit_the_longest_idle_connection_makes_room_once_it_has_rested() {
    let server = Server::start(&SMALL);
    let mut busy = Wire::post(&server, "/v1/autotune/instances", Some(6), &[]);
    let mut idle = Vec::from_iter((1..SMALL_LIMIT).map(|_| Wire::open(&server)));
    // The last to be opened is the first to go idle.
    let began = Instant::now();
    let mut longest_idle = idle.pop().unwrap();
    longest_idle.ping();
    std::thread::sleep(Duration::from_millis(200));
    idle.iter_mut().for_each(Wire::ping);

    let mut newcomer = Wire::open(&server);
    newcomer.ping();
    assert!(began.elapsed() >= Duration::from_secs(1));
    assert_eq!(longest_idle.drain(), 0);
    idle.iter_mut().for_each(Wire::ping);
    busy.send("[2, 6]");
    busy.reply().assert(Status(201));
}

#[test]
fn a_backlog_of_silent_connections_does_not_shut_out_a_probe() {
    const ROUNDS: usize = 8;
    let server = Server::start(&SMALL);
    let _silent = Vec::from_iter((0..ROUNDS * SMALL_LIMIT).map(|_| Wire::open(&server)));
    let began = Instant::now();
    server.check([(get("/healthz"), Status(200))]);
    // It would take a second for each round if each connection were given that long.
    assert!(began.elapsed() < Duration::from_secs(ROUNDS as u64 - 2));
    assert!(server.metric("solverd_open_connections") <= SMALL_LIMIT);
}

#[test]
fn open_connections_are_counted() {
    let server = Server::start(&[]);
    let wires = [Wire::open(&server), Wire::open(&server)];
    // The one that asks is counted too.
    let others = || server.metric("solverd_open_connections") - 1;
    eventually("both are counted", || others() == 2);
    drop(wires);
    eventually("neither is counted", || others() == 0);
}

#[test]
fn a_client_that_closes_its_half_after_a_request_gets_the_reply() {
    let server = Server::start(&["--memory", "1GiB"]).with_examples();
    let half_closed = |wire: Wire| {
        wire.0.get_ref().shutdown(Shutdown::Write).unwrap();
        wire
    };
    for _ in 0..20 {
        let mut wire = Wire::open(&server);
        wire.send_post(&CIRCUS.at("/queries"), "[4, 5]");
        let mut wire = half_closed(wire);
        wire.reply().assert(CIRCUS.answered());
        assert_eq!(wire.drain(), 0);
    }
    let mut wire = half_closed(ask_for_a_large_reply(&server));
    wire.reply().assert(Status(200));
}

#[test]
fn a_reply_that_comes_before_the_body_is_read_arrives_whatever_its_status() {
    let server = Server::start(&[]);
    let body = "1\n".repeat(8 * MIB);
    for (request, expected) in [
        ("POST /v1/circus/instances?target=1e30", Status(422)),
        ("POST /v1/circus/instances?colour=red", Status(400)),
        ("POST /v1/sudoku/instances", Status(404)),
        ("GET /healthz", Status(200)),
    ] {
        let length = body.len();
        let mut wire = Wire::open(&server);
        wire.send(format!(
            "{request} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n{body}"
        ));
        let reply = wire.reply();
        reply.assert(expected);
        assert_eq!(reply.header("connection"), "close", "{request}");
    }
}

#[test]
fn a_refusal_that_comes_after_the_whole_body_keeps_the_connection() {
    let server = Server::start(&[]);
    server.create(&CIRCUS.create());
    let queries = CIRCUS.at("/queries");
    let ends_badly = "4\n".repeat(MIB) + "4x\n";
    let mut wire = Wire::open(&server);
    for (path, body, expected) in [
        (&queries, "[4]", answers(&[2])),
        (&queries, "[9]", Error("invalid", "")),
        (&queries, "[4,", Error("malformed", "")),
        (&queries, &ends_badly, Error("malformed", "")),
        (&AUTOTUNE.at("/queries"), "[4]", Error("not_found", "")),
        (&queries, "[5]", answers(&[3])),
    ] {
        wire.send_post(path, body);
        wire.reply().assert(expected);
    }
    wire.send(format!(
        "POST {queries} HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
    ));
    wire.send_chunked(b"[4, x]", 2);
    wire.reply().assert(Error("malformed", ""));
    wire.ping();
}

#[test]
fn broken_http_after_a_good_request_gets_problem_details() {
    let server = Server::start(&[]);
    let mut wire = Wire::open(&server);
    wire.send("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\ngood morning\r\n\r\n");
    wire.reply().assert(Status(200));
    wire.reply().assert(Error("malformed", "HTTP/1.1"));
}

#[test]
fn a_signal_stops_the_server_once_requests_in_flight_have_finished() {
    for signal in ["TERM", "INT"] {
        let mut server = Server::start(&[]).with_examples();
        let mut idle = Wire::open(&server);
        let mut busy = Wire::post(
            &server,
            &CIRCUS.at("/queries"),
            Some(6),
            &["Expect: 100-continue"],
        );
        busy.head().assert(Status(100));

        server.process.signal(signal);
        idle.drain();
        eventually("it stops accepting", || {
            TcpStream::connect(&server.address).is_err()
        });
        busy.send("[4, 5]");
        busy.reply().assert(CIRCUS.answered());
        drop((idle, busy));
        assert_eq!(server.process.exit_status().code(), Some(0));
    }
}
