//! Entity tags, conditional requests, and what caches are told.

use crate::support::*;

const FAILED: Expect = Error("precondition_failed", "If-Match");

/// Calls whose replies each have a tag of their own.
fn tagged_calls() -> [Call; 7] {
    [
        get(CIRCUS.at("")),
        get(CIRCUS.at("/values")),
        get(CIRCUS.at("/values")).accept(TEXT),
        get(CIRCUS.at("/values")).accept("text/csv, text/plain;q=0"),
        get(CIRCUS.at("/queries?q=4")),
        get(CIRCUS.at("/queries?q=5")),
        get(CIRCUS.at("/queries?q=5")).accept(BINARY),
    ]
}

fn tag_of(server: &Server, call: &Call) -> String {
    server.send(call).header("etag").to_owned()
}

#[test]
fn every_reply_says_how_it_may_be_cached() {
    for (flags, tagged) in [
        (&[][..], "no-cache"),
        (&["--max-age", "10m"], "max-age=600"),
        (&["--token", "sesame"], "private, no-cache"),
        (
            &["--token", "sesame", "--max-age", "1h"],
            "private, max-age=3600",
        ),
    ] {
        let server = Server::start(flags);
        let check = |call: Call, status: u16, expected: &str| {
            let reply = server.send(&call.clone().token("sesame"));
            reply.assert(Status(status));
            assert_eq!(reply.header("cache-control"), expected, "{flags:?} {call}");
        };
        check(CIRCUS.create(), 201, "no-store");
        for call in tagged_calls() {
            check(call.clone(), 200, tagged);
            check(call.clone().header("if-none-match", "*"), 304, tagged);
            check(call.header("if-match", "\"other\""), 412, "no-store");
        }
        for path in [
            "/v1/problems",
            "/v1/circus/instances",
            "/healthz",
            "/readyz",
            "/metrics",
        ] {
            check(get(path), 200, "no-store");
        }
        check(CIRCUS.query(), 200, "no-store");
        check(get(AUTOTUNE.at("")), 404, "no-store");
        check(get("/nowhere"), 404, "no-store");
        check(get("/docs"), 200, "no-cache");
        check(delete(CIRCUS.at("")), 204, "no-store");
    }
}

#[test]
fn a_known_tag_gets_304_for_as_long_as_the_instance_is_there() {
    let server = Server::start(&[]).with_examples();
    let calls = tagged_calls();
    let tags = calls
        .clone()
        .map(|call| server.send(&call).header("etag").to_owned());
    for (call, own) in calls.iter().zip(&tags) {
        for tag in &tags {
            let reply = server.send(
                &call
                    .clone()
                    .header("if-none-match", &format!("\"x\", W/{tag}")),
            );
            let is_own = std::ptr::eq(tag, own);
            assert_eq!(reply.status, if is_own { 304 } else { 200 }, "{call}");
            assert_eq!(
                (reply.header("etag"), reply.header("vary")),
                (own.as_str(), "Accept")
            );
        }
    }
    server.check([(delete(CIRCUS.at("")), Status(204))]);
    server.check(calls.map(|call| (call.header("if-none-match", "*"), Error("not_found", ""))));
}

#[test]
fn a_304_claims_no_length() {
    let server = Server::start(&[]).with_examples();
    for method in ["GET", "HEAD"] {
        for rest in ["", "/values", "/queries?q=4"] {
            let call = Call::new(method, CIRCUS.at(rest)).header("if-none-match", "*");
            let reply = server.send(&call);
            reply.assert(Status(304));
            assert_eq!(reply.header("content-length"), "", "{call}");
        }
    }
}

#[test]
fn if_match_needs_the_replys_own_strong_tag() {
    let server = Server::start(&[]).with_examples();
    for call in tagged_calls() {
        let tag = tag_of(&server, &call);
        let expecting = |tags: &str| call.clone().header("if-match", tags);
        server.check([
            (expecting("*"), Status(200)),
            (expecting(&format!("\"other\", {tag}")), Status(200)),
            (expecting(&tag).header("if-none-match", &tag), Status(304)),
            (expecting("\"other\""), FAILED),
            (expecting("\"other\"").header("if-none-match", &tag), FAILED),
            (expecting(&format!("W/{tag}")), FAILED),
        ]);
    }
    let missing = get(AUTOTUNE.at("/values")).header("if-match", "\"other\"");
    server.check([
        (delete(AUTOTUNE.at("")), Status(204)),
        (missing, Status(404)),
    ]);
}

#[test]
fn a_delete_happens_only_if_its_condition_holds() {
    let folder = tempfile::tempdir().unwrap();
    for server in [Server::start(&[]), Store::folder(&folder).serve(&[])] {
        let server = server.with_examples();
        let tag = tag_of(&server, &get(CIRCUS.at("")));
        let delete_if = |name, tags: &str| delete(CIRCUS.at("")).header(name, tags);
        server.check([
            (delete_if("if-match", "\"other\""), FAILED),
            (delete_if("if-none-match", &tag), FAILED),
            (delete_if("if-none-match", "*"), FAILED),
            (CIRCUS.query(), CIRCUS.answered()),
            (delete_if("if-match", &tag), Status(204)),
            (CIRCUS.query(), Status(404)),
            (delete_if("if-match", "*"), FAILED),
            (delete_if("if-none-match", "*"), Status(204)),
        ]);
    }
}

#[test]
fn a_route_with_no_tag_matches_none() {
    let server = Server::start(&[]);
    for (call, status) in [
        (CIRCUS.create(), 201),
        (CIRCUS.query(), 200),
        (get("/v1/circus/instances"), 200),
    ] {
        server.check([
            (call.clone().header("if-match", "\"other\""), FAILED),
            (call.header("if-match", "*"), Status(status)),
        ]);
    }
}

#[test]
fn vary_is_one_line_when_origins_are_listed() {
    let server = Server::start(&["--cors-origin", "https://app.example"]).with_examples();
    for (path, expected) in [
        (CIRCUS.at("/queries?q=4"), "Accept, origin"),
        ("/v1/problems".to_owned(), "origin"),
    ] {
        let reply = server.send(&get(path));
        assert_eq!(Vec::from_iter(reply.headers.get_all("vary")), [expected]);
    }
}
