//! Slow clients, and the orderly stop.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread::sleep;
use std::time::Duration;

use crate::limits::padded_queries;
use crate::support::*;

const RESERVED: &str = "solverd_memory_reserved_bytes";

fn impatient() -> Server {
    Server::start(&["--stall-timeout", "2s", "--memory", "1GiB"]).with_examples()
}

/// Runs a client that stalls, and one that moves a few bytes at a time, against a server each.
fn stall_and_trickle(client: impl Fn(&Server, usize) + Sync) {
    together([0, 4], |bytes_at_a_time| {
        client(&impatient(), bytes_at_a_time)
    });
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
        let (mut silent, mut wire) = (Wire::open(server), Wire::open(server));
        wire.send("GET /healthz HTTP/1.1\r\nHost: ");
        trickle_until_news(&mut wire, bytes_at_a_time);
        wire.drain();
        silent.drain();
    });
}

#[test]
fn a_body_that_stalls_or_trickles_times_out_and_gives_its_memory_back() {
    stall_and_trickle(|server, bytes_at_a_time| {
        let at_rest = server.metric(RESERVED);
        let mut wire = Wire::post(server, &CIRCUS.at("/queries"), Some(MIB), &[]);
        trickle_until_news(&mut wire, bytes_at_a_time);
        wire.reply().assert(Error("timeout", ""));
        eventually("the memory is back", || server.metric(RESERVED) <= at_rest);
    });
}

#[test]
fn a_reader_that_stalls_or_trickles_is_dropped_and_gives_its_memory_back() {
    stall_and_trickle(|server, bytes_at_a_time| {
        let at_rest = server.metric(RESERVED);
        // Twenty megabytes of answers, which is more than the kernel will hold for a socket.
        let queries = "9\n".repeat(1_000_000);
        let mut wire = Wire::post(
            server,
            &WRONG_QUEUE.at("/queries?pops=1e18"),
            Some(queries.len()),
            &[],
        );
        wire.send(queries);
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
fn a_connection_serves_one_request_after_another() {
    let server = Server::start(&[]).with_examples();
    let mut wire = Wire::open(&server);
    for (body, expected) in [
        ("[4]", answers(&[2])),
        ("[9]", Error("invalid", "")),
        ("[5]", answers(&[3])),
    ] {
        let path = CIRCUS.at("/queries");
        wire.send(format!(
            "POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 3\r\n\r\n{body}"
        ));
        wire.reply().assert(expected);
    }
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
