//! Small bodies that are easy to misread, or to refuse for the wrong reason.

use std::fs;

use crate::support::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/inputs");
const CREATE: &str = "/v1/autotune/instances";

fn file(path: &str, name: &str) -> Call {
    let body = fs::read(format!("{FOLDER}/{name}")).unwrap();
    let media_type = match name {
        "float64.bin" => BINARY,
        "cmd-quotes.txt" | "two-lines.txt" => JSON,
        _ => "application/x-www-form-urlencoded",
    };
    post(path, body).typed(media_type).accept(JSON)
}

#[test]
fn each_is_read_and_says_what_was_skipped() {
    let server = Server::start(&[]);
    // Each answer is minus its query.
    let queries = &(server.create(&post(CREATE, "[0]")) + "/queries");
    let by_name = &format!("{queries}?column=frequency");
    let rows: [(&str, &str, &[i64], Option<&str>); 7] = [
        (queries, "blank-null.csv", &[-440, -494], Some("1, 3")),
        (queries, "spacer-row.csv", &[-440, -494], Some("1, 3")),
        (queries, "java-doubles.csv", &[-12345601, -12345610], None),
        (by_name, "table.csv", &[-440, -494], Some("1")),
        ("/v1/wrong-queue/solve", "ctrl-z.in", &[1, 4, 6], None),
        ("/v1/circus/solve", "r-one-query.json", &[2], None),
        ("/v1/circus/solve", "r-boxed.json", &[2, 3], None),
    ];
    for (path, name, expected, skipped) in rows {
        let reply = server.send(&file(path, name));
        reply.assert(answers(expected));
        let listed = reply.headers.get("solverd-skipped-lines");
        assert_eq!(
            listed.map(|lines| lines.to_str().unwrap()),
            skipped,
            "{name}"
        );
    }
    assert_eq!(
        server.send(&file(CREATE, "nanoseconds.txt")).json()["size"],
        2
    );
}

#[test]
fn each_refusal_names_the_real_cause() {
    let server = Server::start(&[]);
    let queries = &(server.create(&post(CREATE, "[0]")) + "/queries");
    let by_name = &format!("{queries}?column=hz");
    let rows: [(&str, &str, &str); 10] = [
        (by_name, "blank-null.csv", "line 3: an empty line"),
        (by_name, "word-first.csv", "line 2: `about 440`"),
        (
            queries,
            "missing-first.csv",
            "line 2: `missing` is a missing value",
        ),
        (CREATE, "wrapped-list.txt", "wrapped"),
        (
            queries,
            "table.csv",
            "`time`, `frequency`, `remark`. Use ?column=",
        ),
        (queries, "r-millis.csv", "may be a rounded display"),
        (queries, "ruled-header.txt", "export the table as CSV"),
        (
            "/v1/circus/instances",
            "form-body.txt",
            "form fields; give JSON",
        ),
        (
            "/v1/circus/solve",
            "cmd-quotes.txt",
            "shell has changed the quotes",
        ),
        (queries, "two-lines.txt", "Content-Type: text/plain"),
    ];
    for (path, name, words) in rows {
        let reply = server.send(&file(path, name));
        reply.assert(Error("malformed", words));
        // Advice suits any client, and curl's flags come only as an aside.
        let advice = reply.text().replace("(curl: ", "");
        assert!(!advice.contains("curl"), "{name}");
    }
    server.check([(file(queries, "float64.bin"), Error("invalid", "floats"))]);
}

/// Sends a table as curl does, to learn how it is read. `options` starts with the column.
fn parse_table(table: &str, options: &str) -> Call {
    let path = format!("/v1/autotune/parse?as=queries&column={options}");
    post(&path, table.to_owned()).typed("application/x-www-form-urlencoded")
}

#[test]
fn the_options_of_a_table_are_taken_from_the_url() {
    let server = Server::start(&[]);
    let marked = "city,km\nOslo,12\n# Rome,7\nLima,30\n";
    let numbered = ",1\nx,12\ny,30\n";
    let rows: [(&str, &str, &[i64], &str); 7] = [
        (marked, "km", &[12, 7, 30], "1"),
        (marked, "km&comment=true", &[12, 30], "1"),
        (numbered, "2&header=true", &[12, 30], "1"),
        (numbered, "2&header=False", &[1, 12, 30], ""),
        ("a,5,b|12\nc,6,d|30\n", "2&delimiter=pipe", &[12, 30], ""),
        ("[h];[km]\n1;12\n2;30\n", "2", &[12, 30], "1"),
        ("city,km\n", "km", &[], "1"),
    ];
    for (table, options, expected, skipped) in rows {
        let reply = server.send(&parse_table(table, options));
        reply.assert(Json(json!({"queries": expected})));
        assert_eq!(reply.header("solverd-skipped-lines"), skipped, "{table:?}");
    }
}

#[test]
fn the_refusal_of_a_table_has_the_option_as_its_field() {
    let server = Server::start(&[]);
    let table = ",1\nx,12\ny,30\n";
    for (table, options, field, words) in [
        ("a,5,b|12\nc,6,d|30\n", "2", "delimiter", "Use ?delimiter="),
        (table, "2&delimiter=colon", "delimiter", "semicolon or tab"),
        (table, "2", "header", "Use ?header=true"),
        (table, "2&header=1", "header", "true or false"),
        (table, "km&header=false", "header", "by its place"),
        ("km,a\n1,b\n# 2,c\n", "km", "comment", "Use ?comment=true"),
    ] {
        let reply = server.send(&parse_table(table, options));
        reply.assert(Error("malformed", words));
        assert_eq!(reply.json()["field"], field, "{options}");
    }
}
