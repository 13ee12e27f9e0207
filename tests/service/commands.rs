//! `solverd solve` and `solverd create`.

use std::io::{Read, Write};
use std::process::{Child, Command, Output, Stdio};

use crate::formats::gzip;
use crate::support::*;

const CONTEST: &str = "3 8\n0\n3\n6\n2\n4\n5\n";

fn start(command: &mut Command, input: &[u8]) -> Child {
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    // A command that refuses its flags does not read its input.
    child.stdin.take().unwrap().write_all(input).ok();
    child
}

fn run(arguments: &str, input: impl AsRef<[u8]>) -> Output {
    let child = start(solverd().args(arguments.split(' ')), input.as_ref());
    child.wait_with_output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn solve_prints_what_the_server_replies() {
    let server = Server::start(&[]);
    let json = r#"{"indices": [2, 5], "queries": [3, 1]}"#;
    let large = format!("1 100000\n7\n{}", lines(&Vec::from_iter(0..100_000)));
    for (arguments, path, input) in [
        ("solve circus", "circus/solve", CONTEST),
        ("solve circus -", "circus/solve", CONTEST),
        ("solve autotune", "autotune/solve", &large),
        (
            "solve autotune --answer nearest",
            "autotune/solve?answer=nearest",
            &large,
        ),
        ("solve circus --explain", "circus/explain", CONTEST),
        ("solve circus --nth 2", "circus/explain?nth=2", CONTEST),
        (
            "solve wrong-queue --pops 1e17",
            "wrong-queue/solve?pops=1e17",
            json,
        ),
        (
            "solve wrong-queue --pops 2 --integers string",
            "wrong-queue/solve?pops=2&integers=string",
            json,
        ),
    ] {
        let output = run(arguments, input);
        let reply = server.send(&post(format!("/v1/{path}"), input));
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
        assert!(
            reply.status == 200 && output.stdout == reply.body,
            "{arguments}: {reply}"
        );
    }
    let packed = run(
        "solve circus --encoding gzip --accept json",
        gzip(CONTEST.as_bytes()),
    );
    assert_eq!(text(&packed.stdout), "{\"answers\":[2,3]}\n");
}

#[test]
fn refused_input_exits_1_with_a_reason_that_fits_a_command() {
    let many = format!("1 1001\n7\n{}", "1\n".repeat(1001));
    for (arguments, input, words) in [
        ("solve circus", "3 8\n0\n3\n6\n2\n4\n9\n", "queries[1] is 9"),
        ("solve circus", "3 8036245", "promises 3"),
        ("solve circus", "", "the input is empty"),
        ("solve circus", "name,rope\na,0\n", "as a contest input"),
        ("solve circus --target 9", CONTEST, "target is given as 9"),
        (
            "solve circus --target -1",
            r#"{"ropes": [0], "queries": []}"#,
            "at least 1",
        ),
        ("solve circus --target 1e30", CONTEST, "target: `1e30`"),
        ("solve circus --pops 1", CONTEST, "--pops"),
        ("solve circus --answer shift", CONTEST, "takes no --answer"),
        ("solve circus --format binary", CONTEST, "binary"),
        ("solve circus no-such-file", "", "no-such-file"),
        ("solve autotune --explain", &many, "--nth"),
        ("create circus", "0\n3\n", "--target"),
        ("create autotune", "time,hz\n0,440\n1,880\n", "--column"),
    ] {
        let output = run(arguments, input);
        let reason = text(&output.stderr);
        assert_eq!(
            (output.status.code(), text(&output.stdout)),
            (Some(1), ""),
            "{arguments}"
        );
        assert!(reason.contains(words), "{arguments}: {reason}");
        assert!(
            !reason.contains("curl") && !reason.contains("URL"),
            "{reason}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let input = format!("1 500000\n7\n{}", "1000000\n".repeat(500_000));
    let mut child = start(solverd().args(["solve", "autotune"]), input.as_bytes());
    child
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 8])
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn solve_opens_no_store() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = solverd();
    command
        .env_remove("SOLVERD_STORE")
        .current_dir(&folder)
        .args(["solve", "circus"]);
    let output = start(&mut command, CONTEST.as_bytes())
        .wait_with_output()
        .unwrap();
    assert_eq!(text(&output.stdout), "2\n3\n");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_running_server_answers_for_what_create_stores() {
    let folder = tempfile::tempdir().unwrap();
    let server = Store::folder(&folder).serve(&[]);
    server.check([(CIRCUS.query(), Error("not_found", ""))]);
    let file = folder.path().join("ropes.csv");
    std::fs::write(&file, "name,rope\na,6\nb,0\nc,3\n").unwrap();
    let mut command = solverd();
    command
        .args(["create", "circus"])
        .arg(&file)
        .args(["--target", "8", "--column", "rope"]);
    let output = command.arg("--store").arg(folder.path()).output().unwrap();
    assert_eq!(text(&output.stdout), format!("{}\n", CIRCUS.id));
    assert_eq!(
        text(&output.stderr),
        "",
        "a lone header goes without saying"
    );
    server.check([(CIRCUS.query(), CIRCUS.answered())]);
}

#[test]
fn skipped_lines_are_told_of() {
    let output = run("create autotune", "hz\n2\n\n6\n");
    assert_eq!(text(&output.stdout), format!("{}\n", AUTOTUNE.id));
    assert!(text(&output.stderr).contains('3'), "{output:?}");
}

#[test]
fn create_says_when_it_may_not_have_stored_where_it_was_meant_to() {
    let mut command = solverd();
    command
        .env("SOLVERD_STOER", "elsewhere")
        .args(["create", "autotune", "--store", "none"]);
    let output = start(&mut command, b"2\n6\n").wait_with_output().unwrap();
    assert_eq!(text(&output.stdout), format!("{}\n", AUTOTUNE.id));
    let notices = text(&output.stderr);
    assert!(notices.contains("SOLVERD_STOER"), "{notices}");
    assert!(notices.contains("nothing was stored"), "{notices}");
}
