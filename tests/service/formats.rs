//! Reading a body's format, and choosing the reply's.

use std::io::Read;

use crate::support::*;

const FORM: &str = "application/x-www-form-urlencoded";

fn ask(body: impl Into<Vec<u8>>) -> Call {
    post(CIRCUS.at("/queries"), body)
}

fn as_text() -> Expect {
    Text(lines(&CIRCUS.answers))
}

#[test]
fn a_careless_label_leaves_the_body_to_say_whether_it_is_json() {
    let server = Server::start(&[]).with_examples();
    let labels = [
        FORM,
        "application/octet-stream",
        "application/vnd.ms-excel",
        TEXT,
        "text/tab-separated-values",
    ];
    for label in labels
        .into_iter()
        .chain(["text/csv; charset=utf-8", "Text/Plain;charset=UTF-8"])
    {
        server.check([
            (ask("4\n5\n").typed(label), as_text()),
            (ask("[4, 5]").typed(label), CIRCUS.answered()),
            (
                ask(r#"{"queries": [4, 5]}"#).typed(label),
                CIRCUS.answered(),
            ),
            (ask(binary(&[4, 5])).typed(label), Error("malformed", "")),
        ]);
    }
}

#[test]
fn an_exact_label_is_believed() {
    Server::start(&[]).with_examples().check([
        (
            ask("[4, 5]").typed("application/json; charset=utf-8"),
            CIRCUS.answered(),
        ),
        (ask("4\n5\n").typed(JSON), Error("malformed", "")),
        (ask(binary(&[4, 5])).typed(BINARY), Binary(vec![2, 3])),
        (ask([0; 9]).typed(BINARY), Error("malformed", "8")),
        (
            ask("[4]").typed("application/xml"),
            Error("unsupported_media_type", JSON),
        ),
        (
            ask("[4]").typed("multipart/form-data; boundary=x"),
            Error("unsupported_media_type", ""),
        ),
        (
            post("/v1/autotune/solve", binary(&[2])).typed(BINARY),
            Error("unsupported_media_type", ""),
        ),
    ]);
}

#[test]
fn answers_keep_the_requests_format_unless_accept_prefers_another() {
    let (in_json, in_text, in_binary) = (
        ask("[4, 5]"),
        ask("4\n5\n"),
        ask(binary(&[4, 5])).typed(BINARY),
    );
    let server = Server::start(&[]).with_examples();
    for (call, own) in [
        (in_json, CIRCUS.answered()),
        (in_text, as_text()),
        (in_binary, Binary(vec![2, 3])),
    ] {
        let rows = [
            ("*/*", own.clone()),
            (&format!("{BINARY}, {TEXT}, {JSON}"), own.clone()),
            ("text/html, application/xml;q=0.9, */*;q=0.8", own),
            (JSON, CIRCUS.answered()),
            (TEXT, as_text()),
            (BINARY, Binary(vec![2, 3])),
            ("text/*", as_text()),
            ("application/json;q=0.5, text/plain", as_text()),
            ("application/json, */*;q=0.1", CIRCUS.answered()),
            ("*/*, application/json;q=0, text/*;q=0", Binary(vec![2, 3])),
            ("image/png", Error("not_acceptable", JSON)),
        ];
        server.check(rows.map(|(accept, expected)| (call.clone().accept(accept), expected)));
    }
    server.check([
        (CIRCUS.solve().accept(BINARY), Binary(vec![2, 3])),
        (
            get(CIRCUS.at("/values")).accept("image/png"),
            Error("not_acceptable", ""),
        ),
        (delete(CIRCUS.at("")), Status(204)),
        (
            CIRCUS.create().accept("image/png"),
            Error("not_acceptable", ""),
        ),
        (CIRCUS.create(), Status(201)),
    ]);
}

#[test]
fn integers_past_two_to_the_53_stay_exact_and_can_be_quoted() {
    const BIG: i64 = (1 << 53) + 1;
    let quoted = BIG.to_string();
    let server = Server::start(&[]);
    let create = post(
        format!("/v1/circus/instances?target={BIG}&integers=string"),
        r#"["0"]"#,
    );
    let path = server.create(&create);
    let id = path.rsplit('/').next();
    let description =
        json!({"id": id, "problem": "circus", "size": 1, "parameters": {"target": quoted}});
    let steps = json!([{"rope": "0", "depth": quoted}]);
    let explained = json!({"explanations": [{"query": "0", "answer": quoted, "steps": steps, "truncated": false}]});
    let whole = json!({"target": quoted, "ropes": [0], "queries": [0]}).to_string();
    server.check([
        (create, Json(description.clone())),
        (get(format!("{path}?integers=string")), Json(description)),
        (
            get(format!("{path}/values")),
            Json(json!({"target": BIG, "ropes": [0]})),
        ),
        (
            get(format!("{path}/values?integers=string")),
            Json(json!({"target": quoted, "ropes": ["0"]})),
        ),
        (
            post(format!("{path}/queries?integers=number"), "[0]"),
            answers(&[BIG]),
        ),
        (
            post(format!("{path}/queries?integers=string"), "[0]"),
            Json(json!({"answers": [quoted]})),
        ),
        (
            post(format!("{path}/queries?integers=string"), "0\n"),
            Text(lines(&[BIG])),
        ),
        (
            post(format!("{path}/explain?integers=string"), "[0]"),
            Json(explained.clone()),
        ),
        (
            post("/v1/circus/solve?integers=string", &*whole),
            Json(json!({"answers": [quoted]})),
        ),
        (
            post("/v1/circus/explain?integers=string", &*whole),
            Json(explained),
        ),
        (
            get(format!("{path}?integers=float")),
            Error("malformed", "string"),
        ),
    ]);
}

pub fn gzip(body: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(body, flate2::Compression::fast())
        .read_to_end(&mut packed)
        .unwrap();
    packed
}

pub fn zstd(body: &[u8]) -> Vec<u8> {
    zstd::encode_all(body, 1).unwrap()
}

#[test]
fn a_body_may_be_compressed() {
    let server = Server::start(&[]).with_examples();
    for (encoding, pack) in [("gzip", gzip as fn(&[u8]) -> Vec<u8>), ("zstd", zstd)] {
        let packed = |body: &[u8]| ask(body).header("content-encoding", encoding);
        let whole = pack(b"4\n5\n");
        server.check([
            (packed(&whole), as_text()),
            (packed(&pack(b"[4, 5]")), CIRCUS.answered()),
            (
                packed(&pack(&binary(&[4, 5]))).typed(BINARY),
                Binary(vec![2, 3]),
            ),
            (packed(&[pack(b"4\n"), pack(b"5\n")].concat()), as_text()),
            (
                packed(&whole[..whole.len() - 1]),
                Error("malformed", encoding),
            ),
            (packed(b"4\n5\n"), Error("malformed", encoding)),
        ]);
    }
    server.check([
        (
            ask("4\n5\n").header("content-encoding", "identity"),
            as_text(),
        ),
        (
            ask("4\n5\n").header("content-encoding", "br"),
            Error("unsupported_media_type", "gzip"),
        ),
    ]);
}

#[test]
fn text_is_read_as_people_save_it() {
    let utf16 = Vec::from_iter(
        "\u{feff}4\r\n5\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    Server::start(&[]).with_examples().check([
        (ask(utf16), as_text()),
        (ask("# from the survey\nPosition\n\"4\",\n\n5.0"), as_text()),
        (ask("\u{feff}[4.000, \"5\"]"), CIRCUS.answered()),
        (ask("4\nNaN\n"), Error("malformed", "line 2")),
        (ask("4\n5\n4.5\n"), Error("malformed", "line 3")),
        (ask(",position\n0,4\n1,5\n"), Error("malformed", "?column=")),
    ]);
}

#[test]
fn lines_that_curl_may_have_joined_are_refused() {
    let server = Server::start(&[]).with_examples();
    for (name, value) in [("content-type", FORM), ("user-agent", "curl/8.5.0")] {
        let joined = || Error("malformed", "--data-binary");
        let rows = [
            (post("/v1/autotune/instances", "123"), joined()),
            (post("/v1/autotune/instances", "2 6"), joined()),
            (post("/v1/autotune/instances", "2 6\n"), Status(200)),
            (post(AUTOTUNE.at("/queries"), "45"), joined()),
            (post(AUTOTUNE.at("/queries"), "0,4401,4942,523"), joined()),
            (post(AUTOTUNE.at("/explain"), "3 4"), joined()),
            (
                post(AUTOTUNE.at("/queries"), "3 4\n"),
                Text(lines(&[-1, 2])),
            ),
            (post(AUTOTUNE.at("/queries"), "[3, 4]"), answers(&[-1, 2])),
            (post("/v1/circus/solve", "3 8036245"), joined()),
        ];
        server.check(rows.map(|(call, expected)| (call.header(name, value), expected)));
    }
    server.check([(post(AUTOTUNE.at("/queries"), "45"), Text(lines(&[-39])))]);
}

#[test]
fn a_table_with_no_line_break_is_refused_from_every_client() {
    let server = Server::start(&[]).with_examples();
    let routes = [
        AUTOTUNE.at("/queries?"),
        AUTOTUNE.at("/explain?"),
        "/v1/autotune/instances?".into(),
        "/v1/autotune/parse?as=queries&".into(),
    ];
    for route in routes {
        for (column, table) in [("hz", "hz 440 494"), ("1", "440,A 494,B 523,C")] {
            let call = post(format!("{route}column={column}"), table);
            let types = [TEXT, "text/csv", FORM, "application/octet-stream"];
            let joined = || Error("malformed", "no line break");
            server.check(types.map(|media_type| (call.clone().typed(media_type), joined())));
            server.check([(call, joined())]);
        }
    }
    let by_name = |table| post(AUTOTUNE.at("/queries?column=hz"), table);
    server.check([
        (by_name("hz 440 494\n"), Error("malformed", "no row")),
        (
            by_name("hz,note 440,A 494,B\n"),
            Error("malformed", "no row"),
        ),
        (by_name("hz,f0\n"), Text(String::new())),
    ]);
    let one_row = post(AUTOTUNE.at("/queries?column=1"), "4,A\n");
    server.check([(one_row, Text(lines(&[2])))]);
}
