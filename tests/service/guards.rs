//! The token, and the checks that keep web pages away.

use crate::support::*;

const TOKEN: &str = "open-sesame";
const APP: &str = "https://app.example";

fn with_token(call: Call, token: &str) -> Call {
    call.header("authorization", &format!("Bearer {token}"))
}

#[test]
fn a_token_guards_the_api_and_the_metrics_and_is_never_shown() {
    let server = Server::start(&["--token", TOKEN]);
    for (call, status) in [
        (get("/v1/problems"), 200),
        (get("/metrics"), 200),
        (CIRCUS.create(), 201),
        (CIRCUS.query(), 200),
        (CIRCUS.solve(), 200),
        (delete(CIRCUS.at("")), 204),
    ] {
        let wrong = ["", &TOKEN[1..], &TOKEN.to_uppercase(), &format!("{TOKEN}!")];
        server
            .check(wrong.map(|token| (with_token(call.clone(), token), Error("unauthorized", ""))));
        server.check([
            (call.clone(), Error("unauthorized", "Bearer")),
            (
                call.clone()
                    .header("authorization", &format!("Basic {TOKEN}")),
                Error("unauthorized", ""),
            ),
            (with_token(call, TOKEN), Status(status)),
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
    assert!(
        server
            .send(&get("/metrics"))
            .header("www-authenticate")
            .starts_with("Bearer")
    );
    assert!(!server.process.log().contains(TOKEN));

    let help = String::from_utf8(
        solverd()
            .env("SOLVERD_TOKEN", TOKEN)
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
    let server = Server::start(&["--cors-origin", APP]).with_examples();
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
fn an_open_server_on_loopback_answers_only_to_local_names() {
    let named = |host: &str| with_token(get("/v1/problems"), TOKEN).header("host", host);
    let server = Server::start(&["--cors-origin", APP]);
    let allowed = [
        "localhost",
        "LOCALHOST:8080",
        "127.0.0.1",
        "[::1]:8080",
        "192.0.2.1:80",
        "app.example",
    ];
    server.check(allowed.map(|host| (named(host), Status(200))));
    let refused = [
        "other.example",
        "localhost.example:8080",
        "127.0.0.1.example",
    ];
    server.check(refused.map(|host| (named(host), Error("forbidden", "--"))));
    for flags in [["--token", TOKEN], ["--listen", "0.0.0.0:0"]] {
        Server::start(&flags).check([(named("other.example"), Status(200))]);
    }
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
            with_token(CIRCUS.solve(), TOKEN),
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
    let created = server.send(&with_token(CIRCUS.create(), TOKEN).header("origin", APP));
    assert!(matches!(granted.status, 200 | 204));
    for (reply, header, words) in [
        (&granted, "access-control-allow-methods", &["delete"][..]),
        (
            &granted,
            "access-control-allow-headers",
            &["authorization", "content-type", "content-encoding"],
        ),
        (
            &created,
            "access-control-expose-headers",
            &["location", "retry-after", "x-request-id"],
        ),
    ] {
        let value = reply.header(header).to_lowercase();
        assert!(
            words.iter().all(|word| value.contains(word)),
            "{header}: {value}"
        );
    }
}
