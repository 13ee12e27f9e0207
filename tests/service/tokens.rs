//! Token files and their reloading, challenges, and fingerprints.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::support::*;

const RELOADED: &str = "reloaded the tokens";
const KEPT: &str = "keeping the old tokens";

/// A folder with the files `write` and `read`, and a command that takes its tokens from them.
fn token_files(write: &str, read: &str) -> (TempDir, Command) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("write"), write).unwrap();
    fs::write(folder.path().join("read"), read).unwrap();
    let mut command = solverd();
    command.current_dir(&folder);
    command.args(["--token-file", "write", "--read-token-file", "read"]);
    (folder, command)
}

/// Sends SIGHUP, and returns the line with these words that it adds to the log.
fn hang_up(server: &Server, words: &str) -> String {
    let logged = server.process.log().len();
    server.process.signal("HUP");
    let line = || {
        let log = server.process.log();
        let line = log[logged..].lines().find(|line| line.contains(words));
        line.map(str::to_owned)
    };
    eventually(words, || line().is_some());
    line().unwrap()
}

/// A token gets 204 from this if it is a full one, 403 if it may only read, and otherwise 401.
fn probe(token: &str) -> Call {
    delete(CIRCUS.at("")).token(token)
}

fn fingerprint(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_hex()[..8].to_owned()
}

#[test]
fn a_comment_in_a_file_is_never_a_token() {
    let write = "\u{feff}#billing\r\nplain\r\n\r\n  padded \r\n#\n  #indented\n# spaced\n#old\n\
        noted # reports\ntabbed\t#audit\nin#side\n/a//b;c\n";
    let (_folder, mut command) = token_files(write, "first\n#retired\nsecond #2");
    let server = Server::run(command.args(["--token", "#flag"]));
    let full = [
        "plain", "padded", "noted", "tabbed", "in#side", "/a//b;c", "#flag",
    ];
    server.check(full.map(|token| (probe(token), Status(204))));
    server.check(["first", "second"].map(|token| (probe(token), Status(403))));
    let refused = [
        "",
        "#",
        "#billing",
        "billing",
        "#indented",
        "# spaced",
        "#old",
        "old",
        "noted # reports",
        "tabbed\t#audit",
        "in",
        "#retired",
    ];
    server.check(refused.map(|token| (probe(token), Status(401))));
}

#[test]
fn tokens_that_would_not_guard_as_meant_stop_start_up() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("blank"), "\n \r\n# nobody\n").unwrap();
    for flag in ["--token-file", "--read-token-file"] {
        for file in ["missing", "blank"] {
            let message = refusal_to_start(solverd().current_dir(&folder).args([flag, file]));
            assert!(message.contains(&format!("{flag} {file}")), "{message}");
        }
    }
    let message = refusal_to_start(solverd().args(["--token", "sesame", "--read-token", "sesame"]));
    assert!(message.contains("--read-token") && !message.contains("sesame"));
}

#[test]
fn a_remark_in_a_file_stops_start_up_and_is_not_logged() {
    let remarks = [
        "//sesame",
        "  // sesame",
        ";sesame",
        "\u{feff};sesame # old",
        "sesame team",
        "sesame\tteam",
        "sesame\u{a0}team",
        "sesame ;old",
    ];
    for remark in remarks {
        let lines = format!("first\n{remark}\n");
        for (write, read) in [(&*lines, "reader"), ("writer", &*lines)] {
            let (_folder, mut command) = token_files(write, read);
            let message = refusal_to_start(&mut command);
            assert!(message.contains("line 2 of --"), "{message}");
            assert!(!message.contains("sesame"), "{message}");
        }
    }
}

#[test]
fn sighup_rotates_tokens_and_fails_no_request() {
    let (folder, mut command) = token_files("steady\nold", "old-reader");
    let server = Server::run(command.args(["--token", "flag"]));
    let headers = ["Authorization: Bearer old", "Expect: 100-continue"];
    let mut under_way = Wire::post(&server, "/v1/autotune/instances", Some(6), &headers);
    under_way.head().assert(Status(100));

    fs::write(folder.path().join("write"), "steady\nnew").unwrap();
    fs::write(folder.path().join("read"), "new-reader").unwrap();
    std::thread::scope(|scope| {
        let reloads = scope.spawn(|| {
            for _ in 0..5 {
                hang_up(&server, RELOADED);
            }
        });
        while !reloads.is_finished() {
            server.check([(CIRCUS.solve().token("steady"), CIRCUS.answered())]);
        }
    });

    under_way.send("[2, 6]");
    under_way.reply().assert(Status(201));
    server.check([
        (probe("new"), Status(204)),
        (probe("flag"), Status(204)),
        (probe("new-reader"), Status(403)),
        (probe("old"), Status(401)),
        (probe("old-reader"), Status(401)),
    ]);
}

#[test]
fn a_reload_says_whether_anything_changed_and_which_tokens_are_valid() {
    let (folder, mut command) = token_files("old\nnew", "reader");
    let server = Server::run(command.args(["--log-format", "json"]));
    let assert_lists = |line: &str, tokens: &[&str]| {
        let line: Value = line.parse().unwrap();
        let fingerprints = Vec::from_iter(tokens.iter().copied().map(fingerprint));
        assert_eq!(line["tokens"], fingerprints.join(","), "{line}");
        assert_eq!(line["read_tokens"], fingerprint("reader"), "{line}");
    };
    assert_lists(server.log().lines().next().unwrap(), &["old", "new"]);
    assert_lists(&hang_up(&server, "have not changed"), &["old", "new"]);

    fs::write(folder.path().join("write"), "#old\nnew").unwrap();
    assert_lists(&hang_up(&server, "have changed"), &["new"]);
    server.check(["old", "#old"].map(|token| (probe(token), Status(401))));
}

#[test]
fn commenting_out_the_last_token_revokes_it_and_opens_nothing() {
    let (folder, mut command) = token_files("writer", "reader");
    let server = Server::run(&mut command);
    fs::write(folder.path().join("read"), "#reader").unwrap();
    hang_up(&server, "have changed");
    let restarted = Server::run(&mut command);
    for server in [&server, &restarted] {
        server.check([
            (probe("writer"), Status(204)),
            (probe("reader"), Status(401)),
        ]);
    }

    fs::write(folder.path().join("write"), "# writer").unwrap();
    hang_up(&server, "have changed");
    server.check([
        (probe("writer"), Status(401)),
        (CIRCUS.solve(), Status(401)),
    ]);
}

#[test]
fn a_reload_that_fails_keeps_the_old_tokens() {
    let (folder, mut command) = token_files("writer", "reader");
    let server = Server::run(&mut command);
    let file = folder.path().join("write");
    for (content, reason) in [
        (None, "cannot read --token-file"),
        (Some(""), "holds no token"),
        (Some("reader"), "is also a --token"),
        (Some("new\n//writer"), "start a comment with #"),
    ] {
        match content {
            Some(content) => fs::write(&file, content).unwrap(),
            None => fs::remove_file(&file).unwrap(),
        }
        let line = hang_up(&server, KEPT);
        assert!(line.contains("ERROR") && line.contains(reason), "{line}");
        server.check([
            (probe("writer"), Status(204)),
            (probe("reader"), Status(403)),
            (CIRCUS.solve(), Status(401)),
        ]);
    }
}

#[test]
fn sighup_leaves_a_server_with_no_tokens_as_it_was() {
    let server = Server::start(&[]);
    hang_up(&server, "no tokens to reload");
    server.check([(CIRCUS.solve(), CIRCUS.answered())]);
}

#[test]
fn a_challenge_says_what_is_wrong_with_the_token() {
    let server = Server::start(&["--token", "writer", "--read-token", "reader"]);
    let read_only = Server::start(&["--token", "writer", "--read-only"]);
    for (server, call, code, challenge) in [
        (
            &server,
            CIRCUS.create(),
            "unauthorized",
            r#"Bearer realm="solverd""#,
        ),
        (
            &server,
            probe("wrong"),
            "unauthorized",
            r#"Bearer error="invalid_token""#,
        ),
        (
            &server,
            probe("reader"),
            "forbidden",
            r#"Bearer error="insufficient_scope""#,
        ),
        // No other token would help.
        (&read_only, probe("writer"), "forbidden", ""),
    ] {
        let reply = server.send(&call);
        reply.assert(Error(code, ""));
        assert_eq!(reply.header("www-authenticate"), challenge, "{call}");
    }
}

#[test]
fn a_requests_line_has_the_fingerprint_of_its_token() {
    let server = Server::start(&[
        "--log-format",
        "json",
        "--token",
        "writer",
        "--read-token",
        "reader",
    ]);
    for token in ["writer", "reader", "revoked"] {
        let line = server.line_about(&probe(token));
        assert_eq!(line["token"], fingerprint(token));
    }
    assert_eq!(server.line_about(&CIRCUS.solve()).get("token"), None);
}
