//! What the log says, and that a log which nobody reads holds nothing up.

use std::io::{BufRead, BufReader, PipeReader, Read};
use std::time::Duration;

use crate::support::*;

const DROPPED: &str = "solverd_log_lines_dropped_total";

/// A server whose output goes to a pipe, which is read only as far as the port.
fn piped_server() -> (Server, BufReader<PipeReader>) {
    let (process, pipe) = Process::piped(solverd().args(["--log-format", "json"]));
    let mut pipe = BufReader::new(pipe);
    let port = (&mut pipe).lines().find_map(|line| {
        let line: Value = line.unwrap().parse().unwrap();
        let message = line["message"].as_str()?;
        message
            .strip_prefix("listening on http://127.0.0.1:")?
            .parse()
            .ok()
    });
    (Server::at(process, port.unwrap()), pipe)
}

/// Makes the server log `count` lines of about 600 bytes.
fn make_noise(server: &Server, count: usize) {
    let path = "x".repeat(200);
    let mut wire = Wire::open(server);
    for _ in 0..count / 100 {
        wire.send(format!("GET /{path} HTTP/1.1\r\nHost: localhost\r\n\r\n").repeat(100));
        for _ in 0..100 {
            wire.reply().assert(Status(404));
        }
    }
}

#[test]
fn a_log_that_nobody_reads_stops_neither_requests_nor_the_exit() {
    let (mut server, _unread) = piped_server();
    eventually("lines are dropped", || {
        make_noise(&server, 1000);
        server.metric(DROPPED) > 0
    });
    server.check([(CIRCUS.solve(), CIRCUS.answered())]);
    server.process.signal("TERM");
    assert_eq!(server.process.exit_status().code(), Some(0));
}

#[test]
fn lines_to_a_closed_pipe_are_counted_as_dropped() {
    let (server, pipe) = piped_server();
    drop(pipe);
    eventually("lines are dropped", || {
        make_noise(&server, 100);
        server.metric(DROPPED) > 0
    });
}

#[test]
fn the_last_lines_appear_on_an_orderly_exit() {
    let (mut server, mut pipe) = piped_server();
    // More than the pipe holds, so that most are still in the server when it is told to stop.
    make_noise(&server, 1000);
    server.process.signal("TERM");
    let mut log = String::new();
    pipe.read_to_string(&mut log).unwrap();
    assert_eq!(log.matches(r#""status":404"#).count(), 1000);
    assert!(log.lines().last().unwrap().contains("stopping"));
    assert_eq!(server.process.exit_status().code(), Some(0));
}

#[test]
fn a_request_id_ties_each_reply_to_a_line_of_the_log() {
    for format in ["text", "json"] {
        let server = Server::start(&["--log-format", format]);
        let id_of = |call: Call| server.send(&call).header("x-request-id").to_owned();
        let labelled = |id: &str| id_of(CIRCUS.solve().header("x-request-id", id));
        let probe = id_of(get("/healthz"));
        let ids = [
            id_of(CIRCUS.solve()),
            id_of(get("/nowhere")),
            labelled("mine-17"),
            labelled("a \"b\""),
        ];
        assert_eq!(ids[2], "mine-17");
        assert!(!ids[3].contains(' '), "a malformed id is replaced");
        eventually("each id is logged once", || {
            ids.iter()
                .all(|id| server.process.log().matches(id).count() == 1)
        });

        let log = server.process.log();
        assert!(!log.contains(&probe), "probes would drown the log");
        assert!(
            log.lines()
                .all(|line| line.parse::<Value>().is_ok() == (format == "json")),
            "{log}"
        );
    }
}

#[test]
fn a_requests_line_has_its_client_and_a_well_formed_trace_id() {
    const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";
    let server = Server::start(&["--log-format", "json"]);
    for (trace, logged) in [
        (TRACE, json!(TRACE)),
        (&TRACE[1..], Value::Null),
        (&"0".repeat(32), Value::Null),
        (&"\"".repeat(32), Value::Null),
    ] {
        let traceparent = format!("00-{trace}-b7ad6b7169203331-01");
        let line = server.line_about(&CIRCUS.solve().header("traceparent", &traceparent));
        assert_eq!(line["trace_id"], logged, "{line}");
        assert!(line["client"].as_str().unwrap().starts_with("127.0.0.1:"));
        assert_eq!(line["path"], "/v1/circus/solve");
        assert_eq!(line["status"], 200);
    }
}

#[test]
fn a_requests_line_has_its_instance_its_batch_and_its_stages() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["--log-format", "json", "--store"];
    let server = Server::run(solverd().args(flags).arg(folder.path()));
    let created = server.line_about(&CIRCUS.create());
    let answered = server.line_about(&CIRCUS.query());
    assert_eq!(answered["queries"], CIRCUS.queries.len());
    for (line, stages) in [
        (created, &["receive", "read", "build", "store"][..]),
        (answered, &["receive", "read", "answer"]),
    ] {
        assert_eq!(line["instance"], CIRCUS.id, "{line}");
        for stage in stages {
            let micros = line[format!("{stage}_micros")].as_u64();
            assert!(micros.is_some(), "{stage}: {line}");
            assert!(micros <= line["micros"].as_u64(), "{stage}: {line}");
        }
    }
}

#[test]
fn the_level_decides_what_is_logged() {
    let kinds = ["SOLVERD_TYPO", "/v1/problems", "/healthz"];
    for (level, count) in [("error", 0), ("warn", 1), ("info", 2), ("debug", 3)] {
        // Not every level logs the port, so it is chosen here.
        let port = ReservedPort::new();
        let flags = ["--log-level", level, "--listen", &port.address()];
        let process = Process::spawn(solverd().env("SOLVERD_TYPO", "1").args(flags));
        eventually("it listens", || {
            std::net::TcpStream::connect(port.address()).is_ok()
        });
        let mut server = Server::at(process, port.number);
        server.check(["/v1/problems", "/healthz"].map(|path| (get(path), Status(200))));
        server.process.signal("TERM");
        server.process.exit_status();

        let log = server.process.log();
        let logged = Vec::from_iter(kinds.into_iter().filter(|kind| log.contains(kind)));
        assert_eq!(logged, kinds[..count], "{level}: {log}");
    }
}

#[test]
fn start_up_logs_the_version_and_unknown_variables_but_not_their_values() {
    let unknown = [("SOLVERD_TOKN", "open-sesame"), ("SOLVERD_PORT", "9000")];
    let expected = [
        ("SOLVERD_THREADS", "1"),
        ("SOLVERD_SERVICE_HOST", "192.0.2.1"),
        ("SOLVERD_SERVICE_PORT", "80"),
        ("SOLVERD_SERVICE_PORT_HTTP", "80"),
        ("SOLVERD_PORT_80_TCP", "tcp://192.0.2.1:80"),
        ("SOLVERD_PORT_80_TCP_PORT", "80"),
        ("SOLVERD_CANARY_PORT", "tcp://192.0.2.2:80"),
    ];
    let log = Server::run(solverd().envs(unknown).envs(expected)).log();
    assert!(log.contains(env!("CARGO_PKG_VERSION")), "{log}");
    assert_eq!(log.matches("unknown variable").count(), 2, "{log}");
    for (name, _) in unknown {
        assert!(log.contains(&format!("\"{name}\"")), "{log}");
    }
    assert!(!log.contains("open-sesame"));
}

#[test]
fn a_rebuilds_wait_for_the_store_is_not_logged_as_building() {
    let proxy = Proxy::to(&FakeS3::start(1000));
    let (path, record) = autotune_record(&[2, 6]);
    proxy.store.write([(path, record)]);
    let server = proxy.serve(&["--log-format", "json"]);
    proxy.on(&["GET"], || Action::Delay(Duration::from_millis(200)));
    let line = server.line_about(&AUTOTUNE.query());
    let micros = |name: &str| line[name].as_u64().unwrap();
    assert!(micros("store_micros") >= 200_000, "{line}");
    assert!(
        micros("store_micros") + micros("build_micros") <= micros("micros"),
        "{line}"
    );
}

#[test]
fn an_errors_line_has_its_code() {
    let server = Server::start(&["--log-format", "json", "--token", "sesame"]);
    for (call, code) in [
        (CIRCUS.query().token("sesame"), json!("not_found")),
        (CIRCUS.query().token("barley"), json!("unauthorized")),
        (CIRCUS.solve().token("sesame"), Value::Null),
    ] {
        assert_eq!(server.line_about(&call)["code"], code, "{call}");
    }
}
