//! Creating, describing, exporting, listing and deleting instances.

use std::time::{Duration, SystemTime};

use crate::support::*;

#[test]
fn an_instance_lives_from_create_to_delete_under_its_pinned_id() {
    let server = Server::start(&[]);
    for (example, size, parameters, values) in [
        (CIRCUS, 3, json!({"target": 8}), vec![0, 3, 6]),
        (WRONG_QUEUE, 2, json!({"pops": 2}), vec![2, 5]),
        (AUTOTUNE, 2, json!({}), vec![2, 6]),
    ] {
        let (id, problem) = (example.id, example.problem);
        let description =
            Json(json!({"id": id, "problem": problem, "size": size, "parameters": parameters}));
        assert_eq!(server.create(&example.create()), example.at(""));
        server.check([
            (example.create(), Status(200)),
            (example.create(), description.clone()),
            (example.create().accept(TEXT), Text(format!("{id}\n"))),
            (get(example.at("")), description),
            (
                get(example.at("/values")),
                Json(example.instance.parse().unwrap()),
            ),
            (
                get(example.at("/values")).accept(TEXT),
                Text(lines(&values)),
            ),
            (get(example.at("/values")).accept(BINARY), Binary(values)),
            (example.query(), example.answered()),
            (delete(example.at("")), Status(204)),
            (delete(example.at("")), Status(204)),
            (get(example.at("")), Error("not_found", id)),
            (get(example.at("/values")), Error("not_found", id)),
            (example.query(), Error("not_found", id)),
            (post(example.at("/explain"), "[1]"), Error("not_found", id)),
            (example.create(), Status(201)),
            (example.query(), example.answered()),
        ]);
    }
}

#[test]
fn the_id_is_the_same_in_any_order_and_format() {
    let rows = [
        (
            CIRCUS,
            "",
            JSON,
            r#"{"ropes": [6, 0, 3, 6], "target": 8}"#.into(),
        ),
        (
            CIRCUS,
            "?target=8",
            JSON,
            r#"{"ropes": [6, 0, 3], "target": "8"}"#.into(),
        ),
        (CIRCUS, "?target=8", JSON, r#"{"ropes": [6, 0, 3]}"#.into()),
        (CIRCUS, "?target=8", JSON, "[3, 6, 0]".into()),
        (CIRCUS, "?target=8", TEXT, "3\n6\n0\n".into()),
        (CIRCUS, "?target=8", "text/csv", "3,6,0\r\n".into()),
        (CIRCUS, "", TEXT, "3 8\n0\n3\n6\n2\n4\n5\n".into()),
        (CIRCUS, "", TEXT, "3 8\n0\n3\n6\n".into()),
        (CIRCUS, "?target=8", BINARY, binary(&[6, 3, 0, 0])),
        (WRONG_QUEUE, "?pops=2", JSON, "[5, 2]".into()),
        (WRONG_QUEUE, "", TEXT, "2\n5 2\n1 2\n3\n".into()),
        (WRONG_QUEUE, "?pops=2", BINARY, binary(&[5, 2])),
        (AUTOTUNE, "", JSON, "[6, 2, 2]".into()),
        (AUTOTUNE, "", TEXT, "2 1\n2\n6\n3\n".into()),
        (AUTOTUNE, "", BINARY, binary(&[6, 2])),
    ];
    Server::start(&[]).check(rows.map(
        |(Example { problem, id, .. }, parameter, media_type, body)| {
            let call = post(format!("/v1/{problem}/instances{parameter}"), body).typed(media_type);
            (call.accept(TEXT), Text(format!("{id}\n")))
        },
    ));
}

#[test]
fn a_bad_instance_is_refused_and_stores_nothing() {
    let server = Server::start(&[]);
    let create = |rest: &str, body: &str| post(format!("/v1/{rest}"), body);
    server.check([
        (
            create("circus/instances", "[0, 3]"),
            Error("malformed", "target"),
        ),
        (
            create("circus/instances", r#"{"target": 8}"#),
            Error("malformed", "ropes"),
        ),
        (
            create("circus/instances?target=9", CIRCUS.instance),
            Error("malformed", "target"),
        ),
        (
            create("circus/instances?target=9", "3 8\n0\n3\n6\n"),
            Error("malformed", "target"),
        ),
        (
            create("circus/instances?target=eight", "[0]"),
            Error("malformed", "target"),
        ),
        (
            create("circus/instances?target=0", "[0]"),
            Error("invalid", "target"),
        ),
        (
            create("circus/instances?target=1000000000000000001", "[0]"),
            Error("invalid", "target"),
        ),
        (
            create("circus/instances?target=8", "[0, 8]"),
            Error("invalid", "ropes[1]"),
        ),
        (
            create("circus/instances?target=8", "[-1]"),
            Error("invalid", "-1"),
        ),
        (
            create("circus/instances?target=8", "[]"),
            Error("invalid", "ropes"),
        ),
        (
            create("wrong-queue/instances", "[2]"),
            Error("malformed", "pops"),
        ),
        (
            create("wrong-queue/instances?pops=-1", "[2]"),
            Error("invalid", "pops"),
        ),
        (
            create("wrong-queue/instances?pops=1", "[0]"),
            Error("invalid", "indices[0]"),
        ),
        (
            create("wrong-queue/instances?pops=1", "[77, 2, 77]"),
            Error("invalid", "77"),
        ),
        (
            create(
                "wrong-queue/instances",
                r#"{"pops": [1, 2], "indices": [2]}"#,
            ),
            Error("malformed", "pops"),
        ),
        (
            create("autotune/instances", ""),
            Error("malformed", "empty"),
        ),
        (
            create("autotune/instances", "[1, 2"),
            Error("malformed", ""),
        ),
        (
            create("autotune/instances", "[4.5]"),
            Error("malformed", "4.5"),
        ),
        (
            create("autotune/instances", "[4000000000000000001]"),
            Error("invalid", "frequencies[0]"),
        ),
        (
            create("autotune/instances", "[-99999999999999999999999]"),
            Error("invalid", ""),
        ),
    ]);
    server.check(EXAMPLES.map(|Example { problem, .. }| {
        (
            get(format!("/v1/{problem}/instances")),
            Json(json!({"instances": [], "next": null})),
        )
    }));
}

#[test]
fn an_id_is_found_only_under_its_own_problem_and_spelling() {
    let server = Server::start(&[]).with_examples();
    let ids = [
        AUTOTUNE.id,
        &CIRCUS.id[1..],
        &CIRCUS.id.to_uppercase(),
        &format!("{}0", CIRCUS.id),
        "%FF",
    ];
    server.check(ids.map(|id| {
        (
            get(format!("/v1/circus/instances/{id}")),
            Error("not_found", ""),
        )
    }));
    server.check([(
        delete("/v1/circus/instances/nonsense"),
        Error("not_found", ""),
    )]);
}

#[test]
fn a_list_gives_each_problems_ids_and_sizes_and_when_they_were_posted() {
    let earliest = SystemTime::now() - Duration::from_secs(1);
    let server = Server::start(&[]).with_examples();
    for example in EXAMPLES {
        let path = format!("/v1/{}/instances", example.problem);
        assert_eq!(server.page(&path), (vec![example.id.to_owned()], None));
        assert_eq!(
            server.page(&format!("{path}?limit=1")),
            (vec![example.id.to_owned()], None)
        );
        assert_eq!(
            server.page(&format!("{path}?after={}", example.id)),
            (vec![], None)
        );
        let page = server.send(&get(path)).json();
        let description = server.send(&get(example.at(""))).json();
        assert_eq!(page["instances"][0]["size"], description["size"]);
        let posted =
            humantime::parse_rfc3339(page["instances"][0]["posted"].as_str().unwrap()).unwrap();
        assert!((earliest..=SystemTime::now()).contains(&posted));
    }
    server.check([
        (
            get("/v1/circus/instances?limit=0"),
            Error("malformed", "limit"),
        ),
        (
            get("/v1/circus/instances?limit=1001"),
            Error("malformed", "limit"),
        ),
        (
            get("/v1/circus/instances?limit=many"),
            Error("malformed", "limit"),
        ),
        (
            get("/v1/circus/instances?after=nonsense"),
            Error("malformed", "after"),
        ),
    ]);
}

#[test]
fn location_keeps_a_proxys_prefix_if_that_is_a_plain_path() {
    let server = Server::start(&[]);
    for (given, kept) in [
        ("/api/solverd", "/api/solverd"),
        ("/solverd/", "/solverd"),
        ("/", ""),
        ("//other.example", ""),
        ("/\\other.example", ""),
        ("https://other.example", ""),
        ("/a?b", ""),
        ("/a,/b", "/a/b"),
        ("/a/, /, /b/c", "/a/b/c"),
        ("/,//other.example", ""),
        ("/a,b", ""),
    ] {
        let location = server.create(&CIRCUS.create().header("x-forwarded-prefix", given));
        assert_eq!(location, format!("{kept}{}", CIRCUS.at("")), "{given}");
        server.check([(delete(CIRCUS.at("")), Status(204))]);
    }

    let headers = ["X-Forwarded-Prefix: /a", "X-Forwarded-Prefix: /b"];
    let mut wire = Wire::post(&server, "/v1/autotune/instances", Some(6), &headers);
    wire.send("[2, 6]");
    let reply = wire.reply();
    assert!(reply.header("location").starts_with("/a/b/v1/"), "{reply}");
}

#[test]
fn only_the_404_of_a_missing_instance_names_the_id() {
    let server = Server::start(&[]);
    let field_of = |call: Call| {
        let reply = server.send(&call);
        reply.assert(Error("not_found", ""));
        reply.json()["field"].clone()
    };
    for call in [
        get(CIRCUS.at("")),
        get(CIRCUS.at("/values")),
        get(CIRCUS.at("/queries?q=4")),
        post(CIRCUS.at("/explain"), "[4]"),
        CIRCUS.query(),
    ] {
        assert_eq!(field_of(call), "id");
    }
    for path in [
        CIRCUS.at("/query"),
        CIRCUS.at("0"),
        CIRCUS.at("").replace("circus", "cirkus"),
        "/web/missing.js".to_owned(),
    ] {
        assert_eq!(field_of(get(path)), Value::Null);
    }
}
