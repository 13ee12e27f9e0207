//! What `parse` says about how it read a body, and the parts of an error.

use std::io::Write;

use serde_json::Value;

use crate::support::*;

fn report(server: &Server, options: &str, body: impl AsRef<[u8]>) -> Value {
    let path = format!("/v1/autotune/parse?as=queries&report=true{options}");
    server
        .send(&post(&path, body.as_ref().to_vec()).typed("text/plain"))
        .json()
}

/// The count and the lines of each kind that was skipped at all.
fn skipped(reply: &Value) -> Value {
    let mut kinds = reply["report"]["skipped"].as_object().unwrap().clone();
    assert_eq!(kinds.len(), 6);
    kinds.retain(|_, kind| kind["count"] != 0);
    kinds
        .values_mut()
        .for_each(|kind| *kind = json!([kind["count"], kind["lines"]]));
    kinds.into()
}

#[test]
fn a_table_is_reported_in_a_reply_that_can_be_posted() {
    let server = Server::start(&[]);
    let table = b"Take 2\nZeit;Tonh\xf6he\n0,5;440\n\n1,5;494\n(2 rows)\n";
    for column in ["Tonh%C3%B6he", "2"] {
        let reply = report(&server, &format!("&column={column}"), table);
        let said = &reply["report"];
        let columns =
            json!([{"name": "Zeit", "first": "0,5"}, {"name": "Tonhöhe", "first": "440"}]);
        assert_eq!(said["columns"], columns);
        let layout = json!([
            said["delimiter"],
            said["header"],
            said["width"],
            said["column"]
        ]);
        assert_eq!(layout, json!(["semicolon", 2, 2, 2]));
        let kinds = json!({"titles": [1, [1]], "headers": [1, [2]], "empty_between": [1, [4]], "counts": [1, [6]]});
        assert_eq!(skipped(&reply), kinds);

        let again = post("/v1/autotune/parse?as=queries", reply.to_string());
        server.check([(again, Json(json!({"queries": [440, 494]})))]);
    }
}

#[test]
fn the_empty_lines_at_the_ends_of_a_single_column_are_counted() {
    let server = Server::start(&[]);
    let ending = json!([500, Vec::from_iter(5..15)]);
    // The second is too unusual for the fast reader.
    for value in ["494", "494.0"] {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        write!(packed, "\n440\n\n{value}\n{}", "\n".repeat(500)).unwrap();
        let call = post(
            "/v1/autotune/parse?as=queries&report=true",
            packed.finish().unwrap(),
        );
        let reply = server.send(&call.header("content-encoding", "gzip")).json();
        let kinds =
            json!({"empty_start": [1, [1]], "empty_between": [1, [3]], "empty_end": ending});
        assert_eq!(skipped(&reply), kinds);
    }
    for options in ["", "&column=hz"] {
        let reply = report(&server, options, "Take two\nhz\n440\n\n\n");
        let kinds = json!({"titles": [1, [1]], "headers": [1, [2]], "empty_end": [2, [4, 5]]});
        assert_eq!(
            (skipped(&reply), &reply["report"]["header"]),
            (kinds, &json!(2))
        );
    }
    assert_eq!(skipped(&report(&server, "", "\n4 5\n\n")), json!({}));
    let titled = report(&server, "", "Take two\n\n4\n");
    assert_eq!(titled["report"]["header"], Value::Null);
}

#[test]
fn a_refusal_lists_all_the_columns_only_if_asked() {
    let server = Server::start(&[]);
    let names = Vec::from_iter((0..2000).map(|place| format!("name{place}")));
    let wide = format!("{}\n{}\n", names.join(","), ["4.5"; 2000].join(","));
    for options in ["", "&column=hz", "&column=name7", "&delimiter=comma"] {
        let columns = &report(&server, options, &wide)["report"]["columns"];
        assert_eq!(columns[1999], json!({"name": "name1999", "first": "4.5"}));
        let path = format!("/v1/autotune/parse?as=queries{options}");
        let plain = server.send(&post(&path, wide.clone()));
        assert!(plain.status == 400 && plain.text().len() < 1000);
    }
    for table in ["0 440\n1 494\n", "Ada 2\nBo 4\n"] {
        let refusal = report(&server, "", table);
        let said = json!([
            refusal["field"],
            refusal["report"]["delimiter"],
            refusal["report"]["width"]
        ]);
        assert_eq!(said, json!(["column", "space", 2]));
    }
}

#[test]
fn a_json_object_is_reported_as_one() {
    let server = Server::start(&[]);
    for (body, expected) in [
        ("[4]", false),
        (r#"{"queries": [4]}"#, true),
        (r#"{"x": 4}"#, true),
    ] {
        let reply = server.send(&post("/v1/autotune/parse?as=queries&report=true", body));
        assert_eq!(reply.json()["report"]["object"], expected, "{body}");
    }
}

#[test]
fn an_error_gives_its_cause_apart_from_its_place_and_its_remedy() {
    let server = Server::start(&[]);
    let send = |path, body: &'static str| server.send(&post(path, body)).json();
    let error = send(
        "/v1/circus/solve",
        r#"{"target": 8, "ropes": [0], "queries": [4, 9]}"#,
    );
    assert_eq!(
        error["cause"],
        "the value is 9, but a position must be below the target, 8"
    );
    assert_eq!(
        error["detail"],
        "queries[1] is 9, but a position must be below the target, 8"
    );

    let error = send("/v1/circus/instances", "[0, 3]");
    assert_eq!(
        json!([error["cause"], error["field"]]),
        json!(["target is missing", "target"])
    );
    assert_eq!(
        error["detail"],
        "target is missing. Use ?target=8 or a field of a JSON object"
    );

    let error = report(&server, "", "4\n1.23E+11\n");
    assert_eq!(
        error["cause"],
        "`1.23E+11` may be a rounded display that has lost its last digits"
    );
    assert!(error["advice"].is_string() && error["file_advice"].is_string());
}

#[test]
fn json_refusals_say_what_to_do() {
    let server = Server::start(&[]);
    let solve = |body| post("/v1/autotune/solve", body);
    let recipe = "docs/recipes.md#convert-times-and-decimals";
    server.check([
        (
            solve(r#"{"frequencies": [4], "queries": [1.76760720075e+18]}"#),
            Error("malformed", "rounded"),
        ),
        (
            solve(r#"{"frequencies": [0], "queries": [1e17]}"#),
            answers(&[-100_000_000_000_000_000]),
        ),
        (
            solve(r#"{"answer": "nearest"}"#),
            Error("malformed", "?answer= in the URL"),
        ),
        (
            solve(r#"{"integers": "string"}"#),
            Error("malformed", "?integers= in the URL"),
        ),
        (solve(r#"{"queries": [4.5]}"#), Error("malformed", recipe)),
        (
            solve(r#"{"queries": ["2026-01-05"]}"#),
            Error("malformed", recipe),
        ),
    ]);
}
