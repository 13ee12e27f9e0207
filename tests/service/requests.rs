//! Batches by GET, `parse`, and the members of errors.

use crate::support::*;

#[test]
fn a_batch_by_get_answers_like_the_post() {
    let ask = |parameters: &str| get(CIRCUS.at(&format!("/queries{parameters}")));
    Server::start(&[]).with_examples().check([
        (ask("?q=4,5"), CIRCUS.answered()),
        (ask("?q=4&q=5"), CIRCUS.answered()),
        (ask("?q=4%2C5&q=4"), answers(&[2, 3, 2])),
        (ask("?q="), answers(&[])),
        (ask("?q=4,5").accept(TEXT), Text(lines(&[2, 3]))),
        (ask("?q=4,5").accept(BINARY), Binary(vec![2, 3])),
        (ask("?q=4&integers=string"), Json(json!({"answers": ["2"]}))),
        (
            get(WRONG_QUEUE.at("/queries?q=2,3&pops=1")),
            answers(&[3, 4]),
        ),
        (get(AUTOTUNE.at("/queries?q=-1,1e3")), answers(&[3, -994])),
        (ask(""), Error("malformed", "q is missing")),
        (ask("?q=4,,5"), Error("malformed", "missing")),
        (ask("?q=4.5"), Error("malformed", "fraction")),
        (ask("?q=1,000"), Error("malformed", "thousands")),
        (ask("?q=1,000.00"), Error("malformed", "thousands")),
        (ask("?q=1,05,500"), Error("malformed", "thousands")),
        (ask("?q=4,%201,760"), Error("malformed", "thousands")),
        (ask("?q=4&q=-1,500,+2,500"), Error("malformed", "thousands")),
        (ask("?q=4,+5"), CIRCUS.answered()),
        (get(AUTOTUNE.at("/queries?q=1,106")), answers(&[1, -100])),
        (ask("?q=4,9"), Error("invalid", "queries[1] is 9")),
        (delete(CIRCUS.at("")), Status(204)),
        (ask("?q=4"), Error("not_found", "")),
    ]);
}

#[test]
fn parse_gives_the_json_that_means_the_same_and_stores_nothing() {
    let parse =
        |rest: &str, body: &str| post(format!("/v1/{}", rest.replace('?', "/parse?")), body);
    let each = json!({"pops": [2, 1], "indices": [5, 2], "queries": [3, 3]});
    let server = Server::start(&[]);
    server.check([
        (
            parse("autotune?as=solve", "2 3 6 2 3 4 5"),
            Json(json!({"frequencies": [6, 2], "queries": [3, 4, 5]})),
        ),
        (
            parse("circus?as=instance", "2 8\n9\n9\n"),
            Json(json!({"target": 8, "ropes": [9, 9]})),
        ),
        (
            parse("circus?as=instance", "6\n0\n"),
            Json(json!({"ropes": [6, 0]})),
        ),
        (
            parse("circus?as=instance&target=8&integers=string", "6\n"),
            Json(json!({"target": "8", "ropes": ["6"]})),
        ),
        (
            parse("circus?as=queries&column=2", "a,4\nb,5\n"),
            Json(json!({"queries": [4, 5]})),
        ),
        (parse("wrong-queue?as=solve", &each.to_string()), Json(each)),
        (
            parse("circus?as=queries&target=8", "4\n"),
            Error("malformed", "target"),
        ),
        (
            parse("circus?as=list", "4\n"),
            Error("malformed", "instance"),
        ),
        (parse("circus?", "4\n"), Error("malformed", "as is missing")),
        (
            get("/v1/circus/instances"),
            Json(json!({"instances": [], "next": null})),
        ),
    ]);
}

#[test]
fn every_route_that_reads_text_says_what_it_skipped() {
    let server = Server::start(&[]).with_examples();
    let list = "hz\n2\n\n6\n";
    let contest = "Case\n1 1\n\n2\n3\n";
    for call in [
        post("/v1/autotune/instances", list),
        post("/v1/autotune/parse?as=queries", list),
        post(AUTOTUNE.at("/queries"), list),
        post(AUTOTUNE.at("/explain"), list),
        post("/v1/autotune/solve", contest),
        post("/v1/autotune/explain", contest),
    ] {
        assert_eq!(
            server.send(&call).header("solverd-skipped-lines"),
            "1, 3",
            "{call}"
        );
    }
    assert!(
        !server
            .send(&AUTOTUNE.query())
            .headers
            .contains_key("solverd-skipped-lines")
    );
}

#[test]
fn an_error_about_one_value_says_which() {
    let server = Server::start(&[]).with_examples();
    for (call, members) in [
        (
            post(CIRCUS.at("/queries"), "[4, 5, 9]"),
            json!(["queries", 2, null]),
        ),
        (
            get(CIRCUS.at("/queries?q=4,x")),
            json!(["queries", 1, null]),
        ),
        (
            post("/v1/circus/instances?target=0", "[0]"),
            json!(["target", null, null]),
        ),
        (
            post("/v1/circus/instances?target=x", "[0]"),
            json!(["target", null, null]),
        ),
        (
            post("/v1/circus/instances", "[0]"),
            json!(["target", null, null]),
        ),
        (get("/nowhere"), json!([null, null, null])),
    ] {
        let error = server.send(&call).json();
        assert_eq!(
            json!([error["field"], error["index"], error["line"]]),
            members,
            "{call}"
        );
    }
    assert_eq!(
        server.send(&post(CIRCUS.at("/queries"), "4\nx\n")).json()["line"],
        2
    );
}

#[test]
fn only_a_refused_encoding_lists_the_accepted_ones() {
    let server = Server::start(&[]);
    let encoded = server.send(&CIRCUS.solve().header("content-encoding", "br"));
    assert_eq!(
        (encoded.status, encoded.header("accept-encoding")),
        (415, "gzip, zstd")
    );
    let typed = server.send(&CIRCUS.solve().typed("application/xml"));
    assert_eq!((typed.status, typed.header("accept-encoding")), (415, ""));
}

#[test]
fn the_accept_headers_of_common_clients_are_understood() {
    let java = "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2";
    let axios = "application/json, text/plain, */*";
    let in_text = post(CIRCUS.at("/queries"), "4\n5\n");
    Server::start(&[]).with_examples().check([
        (CIRCUS.query().accept(java), CIRCUS.answered()),
        (
            CIRCUS.query().accept("application/json; charset=utf-8"),
            CIRCUS.answered(),
        ),
        (in_text.accept(axios), Text(lines(&CIRCUS.answers))),
    ]);
}

#[test]
fn text_is_labelled_csv_for_a_client_that_refuses_plain_text() {
    let server = Server::start(&[]).with_examples();
    let only_csv = "text/csv, text/plain;q=0";
    let in_text = post(CIRCUS.at("/queries"), "4\n5\n");
    for (call, media_type, body) in [
        (CIRCUS.query().accept(only_csv), "text/csv", "2\n3\n"),
        (
            get(CIRCUS.at("/queries?q=4")).accept(only_csv),
            "text/csv",
            "2\n",
        ),
        (
            get(CIRCUS.at("/values")).accept("text/csv, */*;q=0"),
            "text/csv",
            "0\n3\n6\n",
        ),
        (
            CIRCUS.create().accept(only_csv),
            "text/csv",
            &format!("{}\n", CIRCUS.id),
        ),
        (CIRCUS.query().accept("text/csv"), TEXT, "2\n3\n"),
        (in_text.clone().accept("text/csv;q=0, */*"), TEXT, "2\n3\n"),
        (
            in_text.accept("text/plain;q=0, */*"),
            JSON,
            "{\"answers\":[2,3]}\n",
        ),
    ] {
        let reply = server.send(&call);
        assert_eq!(
            (reply.media_type(), reply.text()),
            (media_type, body),
            "{call}"
        );
    }
}
