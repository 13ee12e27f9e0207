//! What an operator sees: flags, health, metrics and the pages.

use std::io::{Read, Write};
use std::net::TcpListener;

use crate::support::*;

#[test]
fn every_flag_is_also_a_variable() {
    let help = String::from_utf8(solverd().arg("--help").output().unwrap().stdout).unwrap();
    let flags = "listen store read-only expire-after memory max-body threads token token-file \
        read-token read-token-file cors-origin max-age stall-timeout idle-timeout log-level \
        log-format";
    for flag in flags.split(' ') {
        let variable = format!("SOLVERD_{}", flag.to_uppercase().replace('-', "_"));
        assert!(
            help.contains(&format!("--{flag}")) && help.contains(&variable),
            "{flag}"
        );
    }
    for (value, status) in [("1", 403), ("true", 403), ("false", 201)] {
        let server = Server::run(solverd().env("SOLVERD_READ_ONLY", value));
        server.check([(CIRCUS.create(), Status(status))]);
    }
    let variables = [("SOLVERD_MAX_BODY", "1KiB"), ("SOLVERD_MEMORY", "32MiB")];
    let server = Server::run(solverd().envs(variables).args(["--memory", "64MiB"]));
    server.check([(
        post("/v1/autotune/instances", "1\n".repeat(513)),
        Error("too_large", "--max-body"),
    )]);
    assert_eq!(
        server.metric("solverd_memory_limit_bytes"),
        64 * MIB,
        "a flag beats its variable"
    );
}

#[test]
fn the_command_gives_its_version() {
    let printed = solverd().arg("--version").output().unwrap().stdout;
    let expected = format!("solverd {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(printed, expected.as_bytes());
}

#[test]
fn a_bad_setting_stops_start_up_and_is_named() {
    let other = Server::start(&[]);
    for (flag, value, named) in [
        ("--listen", &*other.address, &*other.address),
        ("--memory", "plenty", "--memory"),
        ("--memory", "1MiB", "--memory"),
        ("--threads", "0", "--threads"),
        ("--expire-after", "soon", "--expire-after"),
        ("--log-format", "xml", "--log-format"),
        ("--cors-origin", "app.example", "--cors-origin"),
        ("--store", "ftp://localhost/instances", "ftp://"),
        ("--store", "~/data", "$HOME"),
        ("--store", "\"/data\"", "quote"),
        ("--store", "'s3://bucket'", "quote"),
        ("--token", "", "--token"),
        ("--read-token", "", "--read-token"),
        ("--idle-timeout", "0s", "--idle-timeout"),
        ("--log-level", "loud", "--log-level"),
        ("--read-only", "--expire-after=7d", "--expire-after"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let message = refusal_to_start(solverd().current_dir(&folder).args([flag, value]));
        assert!(message.contains(named), "{flag} {value}: {message}");
    }
}

#[test]
fn healthcheck_succeeds_only_while_the_server_is_ready() {
    let is_healthy = |address: &str| {
        solverd()
            .env("SOLVERD_LISTEN", address)
            .arg("healthcheck")
            .output()
            .unwrap()
            .status
            .success()
    };
    let port = ReservedPort::new();
    let mut server = Server::start(&["--token", "sesame", "--listen", &port.address()]);
    assert!(is_healthy(&server.address));
    assert!(
        is_healthy(&server.address.replace("127.0.0.1", "0.0.0.0")),
        "as in the image"
    );
    let on_ipv4_alone = server.address.replace("127.0.0.1", "[::]");
    assert!(is_healthy(&on_ipv4_alone));
    assert!(
        solverd()
            .args(["healthcheck", "--listen", &server.address])
            .status()
            .unwrap()
            .success()
    );
    server.process.kill();
    assert!(!is_healthy(&server.address));

    let stopping = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = stopping.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let (mut stream, _) = stopping.accept().unwrap();
        assert!(stream.read(&mut [0; 1024]).unwrap() > 0);
        stream
            .write_all(b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n")
            .unwrap();
    });
    assert!(!is_healthy(&address));
}

#[test]
fn metrics_count_by_route_pattern_and_never_hold_what_a_client_wrote() {
    let server = Server::start(&[]).with_examples();
    server.check([
        (CIRCUS.query(), Status(200)),
        (AUTOTUNE.query(), Status(200)),
        (CIRCUS.solve(), Status(200)),
        (post(CIRCUS.at("/queries"), "[9]"), Status(422)),
        (get(CIRCUS.at("/queries?q=")), Status(200)),
        (get("/graffiti"), Status(404)),
        (get("/v1/graffiti/instances"), Status(404)),
        (get("/v1/circus/instances/graffiti"), Status(404)),
        (Call::new("GRAFFITI", "/v1/problems"), Status(405)),
    ]);
    let route = r#"route="/v1/{problem}/instances/{id}/queries""#;
    for (series, value) in [
        (
            &*format!(r#"solverd_requests_total{{method="POST",{route},status="200"}}"#),
            2,
        ),
        (
            &format!(r#"solverd_requests_total{{method="POST",{route},status="422"}}"#),
            1,
        ),
        (
            &format!(r#"solverd_request_duration_seconds_count{{method="POST",{route}}}"#),
            3,
        ),
        (
            &format!(r#"solverd_request_duration_seconds_count{{method="GET",{route}}}"#),
            1,
        ),
        (r#"solverd_queries_total{problem="circus"}"#, 4),
        (
            r#"solverd_build_duration_seconds_count{problem="autotune"}"#,
            1,
        ),
        ("solverd_cache_hits_total", 4),
        ("solverd_cache_entries", 3),
        ("solverd_cache_evictions_total", 0),
        ("solverd_requests_shed_total", 0),
        ("solverd_server_errors_total", 0),
        ("solverd_store_errors_total", 0),
        ("solverd_requests_waiting", 0),
        ("solverd_log_lines_dropped_total", 0),
        (
            &format!(
                r#"solverd_build_info{{version="{}"}}"#,
                env!("CARGO_PKG_VERSION")
            ),
            1,
        ),
    ] {
        assert_eq!(server.metric(series), value, "{series}");
    }
    assert!(
        (1..=server.metric("solverd_memory_reserved_bytes"))
            .contains(&server.metric("solverd_cache_bytes"))
    );
    let metrics = server.send(&get("/metrics")).text().to_lowercase();
    assert!(
        !metrics.contains("graffiti") && !metrics.contains(CIRCUS.id),
        "{metrics}"
    );
}

#[test]
fn metrics_have_only_types_that_the_older_text_format_knows() {
    let server = Server::start(&[]).with_examples();
    let reply = server.send(&get("/metrics").accept("text/plain; version=0.0.4"));
    assert!(reply.text().contains("# TYPE solverd_build_info gauge\n"));
    for line in reply
        .text()
        .lines()
        .filter(|line| line.starts_with("# TYPE"))
    {
        let kind = line.rsplit(' ').next().unwrap();
        assert!(matches!(kind, "counter" | "gauge" | "histogram"), "{line}");
    }
}

#[test]
fn the_cache_states_its_limit_and_a_scrape_is_not_logged() {
    let server = Server::start(&["--memory", "64MiB"]);
    assert_eq!(server.metric("solverd_cache_limit_bytes"), 44 * MIB);
    assert!(!server.log().contains("/metrics"));
}

#[test]
fn a_wrong_route_is_shown_to_its_end() {
    let (typo, long) = (WRONG_QUEUE.at("/query"), "/x".repeat(2000));
    let server = Server::start(&[]);
    assert!(
        server
            .send(&get(&typo))
            .text()
            .contains(&format!("`{typo}`"))
    );
    server.check([(get(long), Error("not_found", "…"))]);
}

#[test]
fn the_help_of_a_command_sets_tables_apart_and_its_example_works() {
    let help = |command| {
        let output = solverd().args([command, "--help"]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    for command in ["create", "query"] {
        let help = help(command);
        let (general, tables) = help.split_once("Options for a table:").unwrap();
        assert!(general.contains("--threads") && tables.contains("--delimiter"));
    }
    let help = help("solve");
    let example = help.lines().find(|line| line.contains("printf")).unwrap();
    let output = in_a_shell(&example.replace("solverd", "\"$0\"")).output();
    assert_eq!(output.unwrap().stdout, b"2\n3\n");
}

#[test]
fn the_pages_are_served() {
    let server = Server::start(&[]);
    for (path, content_type) in [
        ("/", "text/html; charset=utf-8"),
        ("/docs", "text/html; charset=utf-8"),
        ("/docs/", "text/html; charset=utf-8"),
        ("/web/main.js", "text/javascript; charset=utf-8"),
        ("/web/style.css", "text/css; charset=utf-8"),
        ("/web/icon.svg", "image/svg+xml"),
        (
            "/web/swagger-ui-bundle.js",
            "text/javascript; charset=utf-8",
        ),
        ("/web/swagger-ui.css", "text/css; charset=utf-8"),
    ] {
        let reply = server.send(&get(path));
        reply.assert(Status(200));
        assert_eq!(reply.header("content-type"), content_type, "{path}");
    }
    // A debug build reads these files from the folder, and must stay inside it.
    server.check([(get("/web/..%2FCargo.toml"), Error("not_found", ""))]);
    assert!(
        server
            .send(&get("/"))
            .header("content-security-policy")
            .contains("default-src")
    );
}
