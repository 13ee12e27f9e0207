//! Errors that no one route owns.

use crate::support::*;

#[test]
fn routing_errors_are_problem_details() {
    Server::start(&[]).check([
        (get("/nowhere"), Error("not_found", "")),
        (get("/v1/sudoku/instances"), Error("not_found", "")),
        (post("/v1/sudoku/solve", "[1]"), Error("not_found", "")),
        (get("/docs/nothing.js"), Error("not_found", "")),
        (get("/v1/circus/solve"), Error("method_not_allowed", "")),
        (post("/healthz", ""), Error("method_not_allowed", "")),
        (
            get("/v1/circus/instances?limit=1&limit=2"),
            Error("malformed", "limit"),
        ),
    ]);
}

#[test]
fn broken_http_gets_problem_details_too() {
    let server = Server::start(&[]);
    let head =
        |rest: &str| format!("POST /v1/autotune/instances HTTP/1.1\r\nHost: localhost\r\n{rest}");
    for (request, code) in [
        ("good morning\r\n\r\n".to_owned(), "malformed"),
        (head("no colon\r\n\r\n"), "malformed"),
        (head("Content-Length: some\r\n\r\n"), "malformed"),
        (
            head("Transfer-Encoding: chunked\r\n\r\nxyz\r\n"),
            "malformed",
        ),
        (
            head(&format!("{}\r\n", "Extra: 1\r\n".repeat(500))),
            "too_large",
        ),
        (
            format!("GET /{} HTTP/1.1\r\n\r\n", "a".repeat(70_000)),
            "too_large",
        ),
    ] {
        let mut wire = Wire::open(&server);
        wire.send(request);
        wire.reply().assert(Error(code, ""));
    }
}

#[test]
fn a_request_that_cannot_be_parsed_is_dated_logged_and_counted() {
    let server = Server::start(&["--log-format", "json"]);
    let too_long = format!("GET /{} HTTP/1.1\r\n\r\n", "a".repeat(32 * 1024));
    for (request, status) in [("good morning\r\n\r\n", 400), (&too_long, 431)] {
        let mut wire = Wire::open(&server);
        wire.send(request);
        let reply = wire.reply();
        reply.assert(Status(status));
        assert!(httpdate::parse_http_date(reply.header("date")).is_ok());
        assert_eq!(reply.header("cache-control"), "no-store");

        let line = server.line_of(&reply);
        assert_eq!(line["status"], status);
        assert_eq!(line["detail"], reply.json()["detail"]);
        let labels = format!(r#"method="other",route="unmatched",status="{status}""#);
        assert_eq!(
            server.metric(&format!("solverd_requests_total{{{labels}}}")),
            1
        );
    }
}

#[test]
fn a_request_needs_one_host_unless_it_is_http_1_0() {
    let server = Server::start(&["--cors-origin", "https://app.example"]);
    let twice = "Host: localhost\r\nHost: localhost\r\n";
    for (line, hosts, expected) in [
        ("GET /healthz HTTP/1.0", "", Status(200)),
        ("GET /healthz HTTP/1.0", twice, Error("malformed", "2 Host")),
        ("GET /healthz HTTP/1.1", "", Error("malformed", "0 Host")),
        ("GET /healthz HTTP/1.1", twice, Error("malformed", "2 Host")),
        (
            "OPTIONS /v1/problems HTTP/1.1",
            "",
            Error("malformed", "0 Host"),
        ),
    ] {
        let mut wire = Wire::open(&server);
        wire.send(format!("{line}\r\n{hosts}\r\n"));
        wire.reply().assert(expected);
    }
}

#[test]
fn an_upload_that_is_cut_short_stores_nothing() {
    let server = Server::start(&[]);
    let mut wire = Wire::post(&server, "/v1/autotune/instances", Some(100), &[]);
    wire.send("2\n6\n");
    wire.0
        .get_ref()
        .shutdown(std::net::Shutdown::Write)
        .unwrap();
    wire.reply().assert(Error("malformed", ""));
    server.check([(AUTOTUNE.create(), Status(201))]);
}

/// Every expected [`Error`] is held to under 1 KB, with no control characters.
#[test]
fn an_error_quotes_little_of_its_cause_and_escapes_it() {
    let server = Server::start(&[]);
    let create = |body: String| post("/v1/autotune/instances", body);
    for nuisance in ["x", "\u{1b}[2J\u{7}", "\u{9b}", "\\\"", "𝄞"] {
        let (long, in_url) = (nuisance.repeat(200_000), nuisance.repeat(400));
        let in_url = String::from_iter(form_urlencoded::byte_serialize(in_url.as_bytes()));
        server.check([
            (
                create(format!("1\n2{long}\n")),
                Error("malformed", "line 2"),
            ),
            (create(json!([long]).to_string()), Error("malformed", "")),
            (
                create(json!({long: [1]}).to_string()),
                Error("malformed", "field"),
            ),
            (get(format!("/{in_url}")), Error("not_found", "")),
            (
                get(format!("/v1/circus/instances/{in_url}")),
                Error("not_found", ""),
            ),
            (
                get(format!("/v1/circus/instances?{in_url}=1")),
                Error("malformed", "limit"),
            ),
            (
                get(format!("/v1/circus/instances?limit={in_url}")),
                Error("malformed", "limit"),
            ),
        ]);
    }
    let long = "x\t\"".repeat(1500);
    let headers = [
        ("content-type", "unsupported_media_type"),
        ("content-encoding", "unsupported_media_type"),
        ("accept", "not_acceptable"),
        ("origin", "forbidden"),
        ("host", "forbidden"),
    ];
    server.check(
        headers.map(|(name, code)| (AUTOTUNE.create().header(name, &long), Error(code, ""))),
    );
    assert!(!server.log().contains(|c: char| c.is_control() && c != '\n'));
}
