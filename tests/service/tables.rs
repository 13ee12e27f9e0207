//! Tables that real programs exported. `make.sh` beside them says how.

use std::fs;

use crate::support::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tables");
const PROGRAMS: [&str; 5] = ["duckdb", "libreoffice", "pandas", "polars", "sqlite"];
const CREATE: &str = "/v1/autotune/instances";
const SKIPPED: &str = "solverd-skipped-lines";

fn send(server: &Server, path: &str, name: &str) -> Reply {
    let body = fs::read(format!("{FOLDER}/{name}.csv")).unwrap();
    server.send(&post(path, body).typed("text/csv").accept(JSON))
}

#[test]
fn a_column_is_read_from_every_export() {
    let server = Server::start(&[]);
    let queries = server.create(&post(CREATE, "[0]")) + "/queries";
    let instance = server.send(&post(CREATE, "[440, 494, 523]")).json();
    let forms = ["comma", "quoted", "semicolon-latin1", "tab", "tab-utf16"];
    let titled = forms.map(|form| (format!("libreoffice-titled-{form}"), "1, 3, 5"));
    let plain = PROGRAMS.map(|program| (program.to_owned(), "1"));
    for (name, skipped) in plain.into_iter().chain(titled) {
        for column in ["hz", "HZ", "2"] {
            let reply = send(&server, &format!("{queries}?column={column}"), &name);
            reply.assert(answers(&[-440, -494, -523]));
            assert_eq!(reply.header(SKIPPED), skipped, "{name}");
            let created = send(&server, &format!("{CREATE}?column={column}"), &name);
            assert_eq!(created.json(), instance, "{name}");
        }
        let refusal = send(&server, &queries, &name);
        refusal.assert(Error("malformed", "?column="));
        assert_eq!(refusal.json()["columns"], json!(["time", "hz", "remark"]));
    }
}

#[test]
fn a_null_is_refused_with_its_line() {
    let server = Server::start(&[]);
    let path = server.create(&post(CREATE, "[0]")) + "/queries?column=hz";
    for program in PROGRAMS {
        for form in ["null", "column"] {
            let reply = send(&server, &path, &format!("{program}-{form}"));
            reply.assert(Error("malformed", "missing value"));
            let error = reply.json();
            let place = json!([error["field"], error["index"], error["line"]]);
            assert_eq!(place, json!(["queries", 1, 3]), "{program}-{form}");
        }
    }
}

#[test]
fn without_a_column_a_null_that_is_an_empty_line_is_listed() {
    let server = Server::start(&[]);
    let queries = server.create(&post(CREATE, "[0]")) + "/queries";
    for program in ["duckdb", "libreoffice", "polars", "sqlite"] {
        let reply = send(&server, &queries, &format!("{program}-column"));
        reply.assert(answers(&[-440, -523]));
        assert_eq!(reply.header(SKIPPED), "1, 3", "{program}");
    }
}
