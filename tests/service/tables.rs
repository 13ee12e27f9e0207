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

#[test]
fn a_doubtful_table_is_right_or_refused() {
    let server = Server::start(&[]);
    let parse = |name: &str, options: &str| {
        let body = fs::read(format!("{FOLDER}/../doubts/{name}")).unwrap();
        let path = format!("/v1/autotune/parse?as=queries{options}");
        server.send(&post(&path, body).typed("text/csv"))
    };
    #[rustfmt::skip]
    let refused = [
        ("decimal-commas.csv", "&column=1", 2, "fraction"),
        ("tabs-in-remarks.csv", "&column=2", 2, "?delimiter="),
        ("quotation.tsv", "&column=start", 2, "?quotes="),
        ("backslashes.csv", "&column=3", 1, "backslash escapes"),
        ("wide-hash-row.csv", "&column=hz", 3, "3 cells"),
        ("years-under-title.csv", "&column=2", 2, "?header="),
        ("word-first.txt", "", 2, "`about 440`"),
    ];
    for (name, options, line, words) in refused {
        let reply = parse(name, options);
        reply.assert(Error("malformed", words));
        assert_eq!(reply.json()["line"], line, "{name}");
    }
    #[rustfmt::skip]
    let read: [(&str, &str, &[i64]); 10] = [
        ("tabs-in-remarks.csv", "2&delimiter=comma", &[440, 494]),
        ("quotation.tsv", "start&quotes=false", &[10, 20, 30, 40]),
        ("quotation.tsv", "start&quotes=true", &[10, 40]),
        ("years-under-title.csv", "2&header=true", &[440, 494]),
        ("metric-called-total.csv", "at", &[440, 440, 494]),
        ("even-steps.tsv", "start", &[0, 2000, 4000, 6000, 8000]),
        ("blank-before-quote.csv", "start", &[440, 494]),
        ("r-row-names.csv", "hz", &[440, 494]),
        ("annotations.csv", "hz", &[440, 494]),
        ("doubled-returns.csv", "hz", &[440, 494]),
    ];
    for (name, column, values) in read {
        parse(name, &format!("&column={column}")).assert(Json(json!({"queries": values})));
    }
}
