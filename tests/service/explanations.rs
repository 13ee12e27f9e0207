//! Both `explain` routes. The specification's examples pin the steps of each problem.

use crate::support::*;

fn explanation(query: i64, answer: i64, steps: Value) -> Expect {
    Json(
        json!({"explanations": [{"query": query, "answer": answer, "steps": steps, "truncated": false}]}),
    )
}

#[test]
fn any_format_is_explained_in_json() {
    let by_rope_six = explanation(
        4,
        2,
        json!([{"rope": 4, "depth": 2}, {"rope": 6, "depth": 2}]),
    );
    let tie = explanation(
        4,
        2,
        json!([{"frequency": 6, "shift": 2}, {"frequency": 2, "shift": -2}]),
    );
    let one_pop = explanation(
        3,
        4,
        json!([{"pops": 1, "index": 3}, {"pops": 0, "index": 4}]),
    );
    Server::start(&[]).with_examples().check([
        (post(CIRCUS.at("/explain"), "4\n"), by_rope_six.clone()),
        (
            post(CIRCUS.at("/explain"), binary(&[4])).typed(BINARY),
            by_rope_six.clone(),
        ),
        (
            post(CIRCUS.at("/explain"), "[4]").accept(TEXT),
            by_rope_six.clone(),
        ),
        (
            post("/v1/circus/explain", "3 8\n0\n3\n6\n1\n4\n"),
            by_rope_six,
        ),
        (post(AUTOTUNE.at("/explain"), "[4]"), tie),
        (
            post(AUTOTUNE.at("/explain"), "[9]"),
            explanation(9, -3, json!([{"frequency": 6, "shift": -3}])),
        ),
        (
            post(WRONG_QUEUE.at("/explain?pops=1"), "[3]"),
            one_pop.clone(),
        ),
        (
            post(
                WRONG_QUEUE.at("/explain?nth=2"),
                r#"{"queries": [9, 3], "pops": [5, 1]}"#,
            ),
            one_pop.clone(),
        ),
        (
            post(
                "/v1/wrong-queue/explain?pops=1",
                r#"{"indices": [2, 5], "queries": [3]}"#,
            ),
            one_pop,
        ),
        (
            post(WRONG_QUEUE.at("/explain"), r#"{"queries": [], "pops": []}"#),
            Json(json!({"explanations": []})),
        ),
        (
            post(CIRCUS.at("/explain"), "[]"),
            Json(json!({"explanations": []})),
        ),
        (
            post(CIRCUS.at("/explain"), "[4, 9]"),
            Error("invalid", "queries[1] is 9"),
        ),
        (
            post("/v1/circus/explain", binary(&[4])).typed(BINARY),
            Error("unsupported_media_type", ""),
        ),
    ]);
}

#[test]
fn nth_picks_one_query_from_a_batch_of_any_size() {
    let batch = |size: i64| Vec::from_iter(1..=size);
    let stored = |parameter: &str, size| {
        post(
            AUTOTUNE.at(&format!("/explain{parameter}")),
            lines(&batch(size)),
        )
    };
    let whole = |parameter: &str, size| {
        let body = json!({"frequencies": [2, 6], "queries": batch(size)});
        post(format!("/v1/autotune/explain{parameter}"), body.to_string())
    };
    let server = Server::start(&[]).with_examples();
    for explain in [&stored as &dyn Fn(&str, i64) -> Call, &whole] {
        assert_eq!(
            server.send(&explain("", 1000)).json()["explanations"][999]["query"],
            1000
        );
        server.check([
            (explain("", 1001), Error("too_large", "nth")),
            (
                explain("?nth=5000", 5000),
                explanation(5000, -4994, json!([{"frequency": 6, "shift": -4994}])),
            ),
            (explain("?nth=4", 3), Error("invalid", "nth")),
            (explain("?nth=0", 3), Error("malformed", "nth")),
        ]);
    }
}

#[test]
fn only_the_first_thousand_steps_are_given() {
    let server = Server::start(&[]).with_examples();
    for (pops, truncated) in [(999, false), (1000, true), (10_i64.pow(18), true)] {
        let reply = server
            .send(&post(
                WRONG_QUEUE.at(&format!("/explain?pops={pops}")),
                "[5]",
            ))
            .json();
        let steps = Vec::from_iter(
            (0..1000).map(|back| json!({"pops": pops - back, "index": 5 + 2 * back})),
        );
        let expected =
            json!({"query": 5, "answer": 5 + 2 * pops, "steps": steps, "truncated": truncated});
        assert!(reply["explanations"][0] == expected, "{pops} pops: {reply}");
    }
}
