//! The commands that work on files and on a store.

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

/// A folder with these files, in which commands are run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        Self(folder)
    }

    /// The words before the command, such as `SOLVERD_STORE=a`, are variables.
    fn run(&self, line: &str, input: &str) -> Output {
        let variables = Vec::from_iter(line.split(' ').map_while(|word| word.split_once('=')));
        let mut command = solverd();
        command.env_remove("SOLVERD_STORE").current_dir(&self.0);
        command.args(line.split(' ').skip(variables.len()));
        let child = start(command.envs(variables), input.as_bytes());
        child.wait_with_output().unwrap()
    }

    #[track_caller]
    fn prints(&self, line: &str, input: &str) -> String {
        let output = self.run(line, input);
        assert!(output.status.success(), "{line}: {output:?}");
        text(&output.stdout).to_owned()
    }

    #[track_caller]
    fn refuses(&self, line: &str, input: &str, words: &str) {
        let output = self.run(line, input);
        let outcome = (output.status.code(), text(&output.stdout));
        assert_eq!(outcome, (Some(1), ""), "{line}");
        assert!(text(&output.stderr).contains(words), "{line}: {output:?}");
    }

    fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }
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

const JOIN: &str = "--instance-column ts --column ts --answer nearest --append quote_ts";

#[test]
fn query_joins_two_tables() {
    let trades = "ts,note\n3,\"a, b\"\n5,c\n";
    let folder = Folder::with(&[
        ("quotes.csv.gz", &gzip(b"ts\n2\n6\n")),
        ("trades.csv", trades.as_bytes()),
        (
            "trades.zst",
            &zstd::encode_all(trades.as_bytes(), 1).unwrap(),
        ),
        ("zstd.gz", &zstd::encode_all(trades.as_bytes(), 1).unwrap()),
    ]);
    for queries in ["trades.csv", "trades.zst", "zstd.gz --encoding zstd", "-"] {
        let line = format!("query autotune quotes.csv.gz {queries} {JOIN}");
        let joined = folder.prints(&line, trades);
        assert_eq!(joined, "ts,note,quote_ts\n3,\"a, b\",2\n5,c,6\n");
    }
    assert!(!folder.has("solverd-data"));
}

#[test]
fn a_large_join_is_exact_on_any_number_of_threads() {
    const START: i64 = 1_700_000_000_000_000_001;
    let quotes = lines(&Vec::from_iter((0..=20_000).map(|step| START + 10 * step)));
    let mut trades = "id,ts\r\n".to_owned();
    let mut expected = "id,ts,quote_ts\r\n".to_owned();
    for id in 0..200_000 {
        let offset = id * 7 % 200_000;
        let row = format!("{id},{}", START + offset);
        trades += &format!("{row}\r\n");
        expected += &format!("{row},{}\r\n", START + (offset + 5) / 10 * 10);
    }
    let folder = Folder::with(&[
        ("quotes", format!("ts\n{quotes}").as_bytes()),
        ("trades", trades.as_bytes()),
    ]);
    for threads in [1, 3] {
        let line = format!("query autotune quotes trades {JOIN} --threads {threads}");
        assert!(folder.prints(&line, "") == expected);
    }
}

#[test]
fn query_prints_what_the_server_replies_for_a_file_or_an_id() {
    let server = Server::start(&[]).with_examples();
    for (example, flags, route) in [
        (CIRCUS, "", "/queries"),
        (CIRCUS, " --nth 2", "/explain?nth=2"),
        (
            WRONG_QUEUE,
            " --integers string",
            "/queries?integers=string",
        ),
        (WRONG_QUEUE, " --pops 7", "/queries?pops=7"),
        (AUTOTUNE, " --answer nearest", "/queries?answer=nearest"),
    ] {
        let Example { problem, id, .. } = example;
        let folder = Folder::with(&[("instance", example.instance.as_bytes())]);
        folder.prints(&format!("create {problem} instance"), "");
        for queries in [lines(&example.queries), json!(example.queries).to_string()] {
            let reply = server.send(&post(example.at(route), queries.clone()).typed(TEXT));
            for instance in ["instance", id, &id.to_uppercase()] {
                let line = format!("query {problem} {instance}{flags}");
                assert_eq!(folder.prints(&line, &queries), reply.text(), "{line}");
            }
        }
    }
}

#[test]
fn a_flag_gives_the_parameter_that_an_instance_lacks() {
    let folder = Folder::with(&[("ropes", b"0\n3\n6\n"), ("indices", b"2\n5\n")]);
    let depths = folder.prints("query circus ropes --target 8", "4\n5\n");
    assert_eq!(depths, "2\n3\n");
    let numbers = folder.prints("query wrong-queue indices --pops 2", "1\n3\n");
    assert_eq!(numbers, "1\n6\n");
}

#[test]
fn a_refusal_names_its_file_and_line() {
    let folder = Folder::with(&[
        ("good.csv", b"ts\n2\n"),
        ("date.csv", b"ts\n2\n2026-01-05\n"),
        ("huge.csv", b"Take 2\nts\n2\n5000000000000000000\n"),
        ("series.csv", b",0\n0,440\n1,494\n"),
        ("plain.gz", b"ts\n2\n"),
    ]);
    for (files, words) in [
        ("date.csv good.csv", "date.csv: line 3: `2026-01-05`"),
        ("good.csv date.csv", "date.csv: line 3: `2026-01-05`"),
        ("huge.csv good.csv", "huge.csv: line 4: frequencies[1]"),
        ("good.csv huge.csv", "huge.csv: line 4: queries[1]"),
        ("good.csv -", "standard input: line 2"),
        (
            "plain.gz good.csv",
            "plain.gz: the input is not the whole gzip",
        ),
        ("absent.csv good.csv", "cannot read absent.csv"),
        ("- -", "both be standard input"),
    ] {
        folder.refuses(&format!("query autotune {files} {JOIN}"), "ts\nx\n", words);
    }
    let series = "query autotune series.csv --instance-column 2";
    folder.refuses(series, "1\n", "--instance-header true");
    let told = folder.prints(&format!("{series} --instance-header true"), "1\n");
    assert_eq!(told, "439\n");
}

#[test]
fn a_value_out_of_range_has_its_line_in_a_list_or_a_contest_input() {
    let folder = Folder::with(&[
        ("list", b"Ropes\n0\n\n-3\n"),
        ("rope", b"2 8\n0\n-3\n1\n4\n"),
        ("query", b"2 8\n0 3\n2\n4\n9\n"),
    ]);
    for (line, words) in [
        ("create circus list --target 8", "list: line 4: ropes[1]"),
        ("query circus query list", "list: line 4: queries[1]"),
        ("create circus rope", "rope: line 3: ropes[1]"),
        ("solve circus rope", "rope: line 3: ropes[1]"),
        ("solve circus query", "query: line 5: queries[1]"),
    ] {
        folder.refuses(line, "", words);
    }
}

#[test]
fn list_and_query_only_read_the_store() {
    let folder = Folder::with(&[]);
    let query = format!("query autotune {}", AUTOTUNE.id);
    for line in ["list autotune", &query] {
        folder.refuses(line, "3\n", "solverd-data");
        folder.refuses(&format!("{line} --store none"), "3\n", "--store is none");
    }
    assert!(!folder.has("solverd-data"));

    let created = ["1\n", "1\n2\n3\n"].map(|values| folder.prints("create autotune", values));
    folder.refuses(&query, "3\n", "there is no autotune instance");
    assert_eq!(folder.prints("list circus", ""), "");
    let listed = folder.prints("list autotune", "");
    assert!(listed.lines().count() == 2 && listed.lines().is_sorted());
    for (id, size) in created.iter().zip([1, 3]) {
        let start = format!("{}\t{size}\t", id.trim());
        let posted = listed.lines().find_map(|line| line.strip_prefix(&start));
        humantime::parse_rfc3339(posted.unwrap()).unwrap();
    }

    let id = created[0].trim();
    let record = folder.0.path().join("solverd-data/v1/autotune").join(id);
    std::fs::write(record, "damaged").unwrap();
    folder.refuses(&format!("query autotune {id}"), "3\n", "is damaged");
}

#[test]
fn create_obeys_read_only_and_refuses_a_record() {
    let folder = Folder::with(&[]);
    for line in [
        "create autotune --read-only",
        "create autotune --read-only",
        "SOLVERD_READ_ONLY=true create autotune",
    ] {
        folder.refuses(line, "2\n6\n", "--read-only forbids");
    }
    assert!(!folder.has("solverd-data"));
    folder.prints("create autotune", "2\n6\n");
    let record = format!("solverd-data/v1/autotune/{}", AUTOTUNE.id);
    let line = format!("create autotune {record} --format binary");
    folder.refuses(&line, "", "a store's own record");
}

#[test]
fn explanations_as_text_end_with_their_reason() {
    let folder = Folder::with(&[]);
    let explain = |problem: &str, input: &str| {
        folder.prints(&format!("solve {problem} --nth 1 --accept text"), input)
    };
    let steps = "query 4: answer 2\n  rope 4, depth 2\n  rope 6, depth 2\n";
    let reason = "  the last swing reaches the target: 6 + 2 is at least 8\n";
    assert_eq!(explain("circus", CONTEST), format!("{steps}{reason}"));

    let ladder =
        json!({"target": 2000, "ropes": Vec::from_iter(0..2000), "queries": [0]}).to_string();
    // With 1, 2, 4, 7 and so on deleted, the steps pass 2, 3, ... 2000 indices, and 2000 again.
    let indices = Vec::from_iter((0..2000).map(|n| 1 + n * (n + 1) / 2));
    let many_runs = json!({"indices": indices, "pops": 2000, "queries": [1]}).to_string();
    for (problem, input, ending) in [
        (
            "circus",
            &*ladder,
            "and more steps\n  the route goes on until a swing reaches the target, 2000",
        ),
        ("autotune", "2 1\n2 6\n3\n", "2 is nearer than 6"),
        ("autotune", "2 1\n2 6\n5\n", "6 is nearer than 2"),
        (
            "autotune",
            "2 1\n2 6\n4\n",
            "2 and 6 are equally near, and a tie goes up",
        ),
        (
            "autotune",
            "2 1\n2 6\n6\n",
            "the sample is the frequency 6 already",
        ),
        (
            "autotune",
            "2 1\n2 6\n9\n",
            "6 is the nearest, and there is none on the other side",
        ),
        (
            "wrong-queue",
            "2\n2 5\n1 2\n3\n",
            "pops 0, index 6: 1 step back, past 2 deleted indices\n  \
             with no pops, each number stands at its own index: 6",
        ),
        (
            "wrong-queue",
            &*many_runs,
            "and more steps\n  the steps go on to pops 0, where the index is the number itself: 2003000",
        ),
        (
            "wrong-queue",
            "2\n2 5\n1 0\n3\n",
            "with no pops, each number stands at its own index: 3",
        ),
    ] {
        let lines = explain(problem, input);
        assert!(lines.ends_with(&format!("  {ending}\n")), "{lines}");
    }
}

#[test]
fn each_command_shows_and_reads_only_its_own_options() {
    let folder = Folder::with(&[]);
    for (command, own) in [
        ("solve", &["--threads"][..]),
        ("query", &["--store", "--threads"]),
        ("create", &["--store", "--read-only", "--threads"]),
        ("list", &["--store"]),
        ("healthcheck", &["--listen"]),
    ] {
        let help = folder.prints(&format!("help {command}"), "");
        for flag in ["--listen", "--store", "--read-only", "--threads"] {
            let is_shown = help.lines().any(|line| line.trim().starts_with(flag));
            assert_eq!(is_shown, own.contains(&flag), "{command} {flag}");
        }
    }
    let others_variables =
        "SOLVERD_LISTEN=bad SOLVERD_MEMORY=bad SOLVERD_STORE=ftp://bad solve circus";
    assert_eq!(folder.prints(others_variables, CONTEST), "2\n3\n");
    for (line, named) in [
        ("SOLVERD_THREADS=0 solve circus", "--threads"),
        ("solve circus --listen 127.0.0.1:1", "--listen"),
        ("solve circus --store a", "--store"),
        ("list circus --read-only", "--read-only"),
        ("healthcheck --threads 1", "--threads"),
        ("create autotune --integers string", "--integers"),
        ("--log-level debug solve circus", "must come first"),
        ("--store a create autotune", "must come first"),
    ] {
        let output = folder.run(line, "");
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{line}");
        assert!(message.contains(named), "{line}: {message}");
    }
    for (line, store) in [
        ("SOLVERD_LISTEN=bad SOLVERD_STORE=a create autotune", "a"),
        ("create --store b autotune", "b"),
    ] {
        folder.prints(line, "2\n");
        assert!(folder.has(store), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn a_large_file_gives_what_a_pipe_does_however_it_ends() {
    let folder = tempfile::tempdir().unwrap();
    let values = lines(&Vec::from_iter((1..=50_000).map(|value| 4 * value)));
    let input = format!("50000 50000\n{values}{}", values.replace('4', "5"));
    let run = |line: &str| {
        let output = in_a_shell(line).current_dir(&folder).output().unwrap();
        (output.status.code(), output.stdout)
    };
    for (ending, code) in [("", 0), ("# the end\n", 0), ("7\n", 1)] {
        std::fs::write(folder.path().join("plain"), format!("{input}{ending}")).unwrap();
        std::fs::write(folder.path().join("later"), format!("1\n{input}{ending}")).unwrap();
        for flags in [
            "",
            "--accept json --integers string --answer nearest",
            "--accept binary",
        ] {
            let solve = format!("\"$0\" solve autotune {flags}");
            let piped = run(&format!("cat plain | {solve}"));
            assert_eq!((piped.0, piped.1.is_empty()), (Some(code), code == 1));
            assert!(run(&format!("{solve} plain")) == piped, "{ending} {flags}");
            let after_a_line = format!("{{ read -r line; {solve}; }} < later");
            assert!(run(&after_a_line) == piped, "{ending} {flags}");
        }
    }
}
