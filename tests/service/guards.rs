//! Tokens, `--read-only`, and the checks that keep web pages away.

use crate::support::*;

const TOKEN: &str = "open-sesame";
const READ_TOKEN: &str = "only-looking";
const APP: &str = "https://app.example";

/// What `openapi.yaml` implies that an operation needs.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    Nothing,
    Read,
    Write,
}

/// A call to every operation in `openapi.yaml`, in an order that leaves deletes for last.
fn every_operation() -> Vec<(Call, Needs)> {
    let specification: Value = serde_norway::from_str(include_str!("../../openapi.yaml")).unwrap();
    let mut calls = Vec::new();
    for method in ["get", "post", "put", "patch", "delete"] {
        for (path, item) in specification["paths"].as_object().unwrap() {
            let Some(operation) = item.get(method) else {
                continue;
            };
            let creates = operation["responses"].get("201").is_some();
            let needs = if operation["security"] == json!([]) {
                Needs::Nothing
            } else if creates || !matches!(method, "get" | "post") {
                Needs::Write
            } else {
                Needs::Read
            };
            let example = EXAMPLES.iter().find(|one| path.contains(one.problem));
            let path = path.replace("{id}", example.map_or("", |example| example.id));
            let call = match example {
                Some(example) if creates => post(path, example.instance),
                _ => Call::new(method, path),
            };
            calls.push((call, needs));
        }
    }
    let writes = calls.iter().filter(|(_, needs)| *needs == Needs::Write);
    assert_eq!(writes.count(), 2 * EXAMPLES.len());
    calls
}

/// Sends every operation, and checks which guard, if any, refuses those that read and that write.
#[track_caller]
fn walk(server: &Server, token: Option<&str>, reads: Option<&str>, writes: Option<&str>) {
    for (mut call, needs) in every_operation() {
        if let Some(token) = token {
            call = call.token(token);
        }
        let reply = server.send(&call);
        let refusal = ["unauthorized", "forbidden"]
            .into_iter()
            .find(|code| reply.is(&Error(code, "")));
        let expected = match needs {
            Needs::Nothing => None,
            Needs::Read => reads,
            Needs::Write => writes,
        };
        assert_eq!(refusal, expected, "{call}: {reply}");
        // The route exists, and so does the instance. A bare call may still lack its queries.
        assert!(
            !matches!(reply.status, 404 | 405 | 500..),
            "{call}: {reply}"
        );
    }
}

const ALLOWED: Option<&str> = None;
const UNAUTHORIZED: Option<&str> = Some("unauthorized");
const FORBIDDEN: Option<&str> = Some("forbidden");

#[test]
fn every_route_is_guarded_under_each_kind_of_token() {
    let server = Server::start(&["--token", TOKEN, "--read-token", READ_TOKEN]);
    server.check(EXAMPLES.map(|example| (example.create().token(TOKEN), Status(201))));
    walk(&server, None, UNAUTHORIZED, UNAUTHORIZED);
    walk(&server, Some("wrong"), UNAUTHORIZED, UNAUTHORIZED);
    walk(&server, Some(READ_TOKEN), ALLOWED, FORBIDDEN);
    walk(&server, Some(TOKEN), ALLOWED, ALLOWED);
}

#[test]
fn a_read_only_server_answers_every_route_but_create_and_delete() {
    let folder = tempfile::tempdir().unwrap();
    let start =
        |flags: &[&str]| Server::run(solverd().arg("--store").arg(folder.path()).args(flags));
    drop(start(&[]).with_examples());

    walk(&start(&["--read-only"]), None, ALLOWED, FORBIDDEN);
    let server = start(&["--read-only", "--token", TOKEN]);
    walk(&server, None, UNAUTHORIZED, UNAUTHORIZED);
    walk(&server, Some(TOKEN), ALLOWED, FORBIDDEN);
    server.check([(CIRCUS.query().token(TOKEN), CIRCUS.answered())]);
}

#[test]
fn a_read_token_alone_closes_the_server_to_everyone_else() {
    Server::start(&["--read-token", READ_TOKEN]).check([
        (CIRCUS.solve(), Error("unauthorized", "")),
        (CIRCUS.create(), Error("unauthorized", "")),
        (CIRCUS.solve().token(READ_TOKEN), CIRCUS.answered()),
        (
            CIRCUS.create().token(READ_TOKEN),
            Error("forbidden", "read token"),
        ),
    ]);
}

#[test]
fn a_token_guards_the_api_and_the_metrics_and_is_never_shown() {
    let server = Server::start(&["--token", TOKEN]);
    for (call, status) in [
        (get("/v1/problems"), 200),
        (get("/metrics"), 200),
        (get("/v1/circus/solve"), 405),
        (CIRCUS.create(), 201),
        (CIRCUS.query(), 200),
        (CIRCUS.solve(), 200),
        (delete(CIRCUS.at("")), 204),
    ] {
        let wrong = ["", &TOKEN[1..], &TOKEN.to_uppercase(), &format!("{TOKEN}!")];
        server.check(wrong.map(|token| (call.clone().token(token), Error("unauthorized", ""))));
        server.check([
            (call.clone(), Error("unauthorized", "Bearer")),
            (
                call.clone()
                    .header("authorization", &format!("Basic {TOKEN}")),
                Error("unauthorized", ""),
            ),
            (call.token(TOKEN), Status(status)),
        ]);
    }
    server.check([(
        CIRCUS
            .solve()
            .header("authorization", &format!("bearer {TOKEN}")),
        Status(200),
    )]);
    server.check(
        ["/healthz", "/readyz", "/openapi.yaml", "/docs", "/"].map(|path| (get(path), Status(200))),
    );
    assert!(!server.log().contains(TOKEN));

    let help = String::from_utf8(
        solverd()
            .env("SOLVERD_TOKEN", TOKEN)
            .env("SOLVERD_READ_TOKEN", TOKEN)
            .arg("--help")
            .output()
            .unwrap()
            .stdout,
    );
    assert!(help.is_ok_and(|help| help.contains("SOLVERD_TOKEN") && !help.contains(TOKEN)));
}

#[test]
fn listening_beyond_loopback_without_a_token_is_warned_of() {
    for (flags, warned) in [
        (&["--listen", "0.0.0.0:0"][..], true),
        (&["--listen", "0.0.0.0:0", "--token", TOKEN], false),
        (&["--listen", "127.0.0.1:0"], false),
    ] {
        let server = Server::start(flags);
        server.check([(get("/readyz"), Status(200))]);
        assert_eq!(
            server.process.log().contains("--token"),
            warned,
            "{flags:?}"
        );
    }
}

#[test]
fn a_page_from_another_origin_cannot_post_or_delete() {
    let server = Server::start(&["--cors-origin", APP, "--cors-origin", "tauri://localhost"])
        .with_examples();
    let refused = || Error("forbidden", "--cors-origin");
    let from = |origin: &str| CIRCUS.query().header("origin", origin);
    server.check([
        (from("https://other.example"), refused()),
        (from("https://app.example.net"), refused()),
        (from("http://app.example"), refused()),
        (from("http://127.0.0.1:1"), refused()),
        (from("null"), refused()),
        (
            CIRCUS.query().header("sec-fetch-site", "cross-site"),
            refused(),
        ),
        (
            from("http://127.0.0.1:1").header("sec-fetch-site", "same-site"),
            refused(),
        ),
        (
            delete(CIRCUS.at("")).header("origin", "https://other.example"),
            refused(),
        ),
        (
            from(APP).header("sec-fetch-site", "cross-site"),
            CIRCUS.answered(),
        ),
        (from("tauri://localhost"), CIRCUS.answered()),
        (from(&server.url), CIRCUS.answered()),
        // The playground, behind a proxy that rewrites `Host`.
        (
            from("https://proxy.example").header("sec-fetch-site", "same-origin"),
            CIRCUS.answered(),
        ),
        (get("/").header("sec-fetch-site", "cross-site"), Status(200)),
    ]);
}

#[test]
fn an_open_server_at_any_address_answers_only_to_private_names() {
    let named = |call: Call, host: &str| call.token(TOKEN).header("host", host);
    let allowed = [
        "localhost",
        "LOCALHOST:8080",
        "localhost.",
        "app.localhost",
        "127.0.0.1",
        "[::1]:8080",
        "[::ffff:192.0.2.1]",
        "192.0.2.1:80",
        "solverd-1:8080",
        "project_solverd_1",
        "host.docker.internal:8080",
        "solverd.default.svc",
        "solverd.default.svc.cluster.local.:80",
        "APP.example",
        "solverd.test",
        "nas.home.arpa:8080",
    ];
    let refused = [
        "other.example",
        "other.example.",
        "example.",
        "localhost.example:8080",
        "127.0.0.1.example",
        "solverd.svc.example",
        "other.notlocal",
        "other.nothome.arpa",
        "1.in-addr.arpa",
        "sub.app.example",
    ];
    for address in ["127.0.0.1:0", "0.0.0.0:0"] {
        let server = Server::start(&["--listen", address, "--cors-origin", APP]).with_examples();
        for call in [get("/v1/circus/instances"), delete(CIRCUS.at(""))] {
            let refusal = || Error("forbidden", "Set --token");
            server.check(refused.map(|host| (named(call.clone(), host), refusal())));
        }
        server.check(allowed.map(|host| (named(CIRCUS.query(), host), CIRCUS.answered())));
        let probe = |path| named(get(path), "other.example");
        server.check(["/healthz", "/readyz"].map(|path| (probe(path), Status(200))));
    }
    Server::start(&["--token", TOKEN])
        .check([(named(CIRCUS.solve(), "other.example"), Status(200))]);
}

#[test]
fn only_listed_origins_may_read_replies() {
    let second = "http://localhost:5173";
    let server = Server::start(&[
        "--cors-origin",
        APP,
        "--cors-origin",
        second,
        "--token",
        TOKEN,
    ]);
    let preflight = Call::new("OPTIONS", CIRCUS.at(""))
        .header("access-control-request-method", "DELETE")
        .header(
            "access-control-request-headers",
            "authorization,content-type,content-encoding",
        );
    for (origin, allowed) in [(APP, APP), (second, second), ("https://other.example", "")] {
        // A page must be able to read errors too, and a preflight never carries the token.
        for call in [
            preflight.clone(),
            CIRCUS.solve().token(TOKEN),
            CIRCUS.solve(),
        ] {
            let reply = server.send(&call.header("origin", origin));
            assert_eq!(
                reply.header("access-control-allow-origin"),
                allowed,
                "{reply}"
            );
        }
    }
    let granted = server.send(&preflight.header("origin", APP));
    let created = server.send(&CIRCUS.create().token(TOKEN).header("origin", APP));
    assert!(matches!(granted.status, 200 | 204));
    for (reply, header, words) in [
        (&granted, "access-control-allow-methods", &["delete"][..]),
        (
            &granted,
            "access-control-allow-headers",
            &[
                "authorization",
                "content-type",
                "content-encoding",
                "if-match",
                "if-none-match",
                "traceparent",
            ],
        ),
        (
            &created,
            "access-control-expose-headers",
            &[
                "location",
                "retry-after",
                "x-request-id",
                "etag",
                "solverd-skipped-lines",
                "accept-encoding",
                "www-authenticate",
            ],
        ),
    ] {
        let value = reply.header(header).to_lowercase();
        assert!(
            words.iter().all(|word| value.contains(word)),
            "{header}: {value}"
        );
    }
}
