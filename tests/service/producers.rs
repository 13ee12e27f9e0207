//! Files that real programs wrote. `make.sh` beside them says how.

use std::fs;

use crate::support::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/producers");

/// Every other file holds 500, 1000 and 1500.
const REFUSED: [(&str, &str, &str); 13] = [
    (
        "csv-none.csv",
        "malformed",
        "line 2: an empty entry is a missing value",
    ),
    (
        "jq-nulls.txt",
        "malformed",
        "line 1: `null` is a missing value",
    ),
    ("jq-stream.json", "malformed", "jq -s"),
    (
        "libreoffice-error.csv",
        "malformed",
        "line 1: `#DIV/0!` is a missing value",
    ),
    (
        "libreoffice-grouped.csv",
        "malformed",
        "line 2: `1,500` has grouped digits",
    ),
    (
        "libreoffice-rounded.csv",
        "malformed",
        "line 2: `1.23E+11` may be a rounded display",
    ),
    ("numpy-floats.i64", "invalid", "[0]"),
    (
        "numpy-thousandths.txt",
        "malformed",
        "line 1: `500.000` has grouped digits",
    ),
    ("numpy.npy", "malformed", "tobytes()"),
    ("pandas-index.csv", "malformed", "is a table"),
    (
        "pandas-nan.csv",
        "malformed",
        "line 2: an empty entry is a missing value",
    ),
    ("pandas-one-row.csv", "malformed", "is a table"),
    (
        "seq-rounded.txt",
        "malformed",
        "line 1: `1.23457e+06` may be a rounded display",
    ),
];

#[test]
fn files_read_like_the_clean_one_or_say_what_to_send() {
    let server = Server::start(&[]);
    let create = "/v1/autotune/instances";
    let clean = server.send(&post(create, "[500, 1000, 1500]")).json();
    let query = server.create(&post(create, "[0]")) + "/queries";

    let mut names = Vec::from_iter(
        fs::read_dir(FOLDER)
            .unwrap()
            .map(|file| file.unwrap().file_name()),
    );
    names.retain(|name| name != "make.sh" && name != ".gitattributes");
    assert!(
        REFUSED
            .iter()
            .all(|(refused, ..)| names.iter().any(|name| name == refused))
    );
    for name in names.iter().map(|name| name.to_str().unwrap()) {
        let body = fs::read(format!("{FOLDER}/{name}")).unwrap();
        let media_type = if name.ends_with(".i64") {
            BINARY
        } else {
            "application/octet-stream"
        };
        let call = |path: &str| post(path, body.clone()).typed(media_type).accept(JSON);
        let (created, answered) = match REFUSED.iter().find(|(refused, ..)| *refused == name) {
            Some(&(_, code, words)) => (Error(code, words), Error(code, words)),
            None => (Json(clean.clone()), answers(&[-500, -1000, -1500])),
        };
        server.check([(call(create), created), (call(&query), answered)]);
    }
}
