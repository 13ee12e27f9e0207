//! These tests fail when `openapi.yaml` and the server disagree.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::support::*;

const SOURCE: &str = include_str!("../../openapi.yaml");
const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];
/// The headers that a reply may have only where they are described.
const HEADERS: [&str; 5] = [
    "Accept-Encoding",
    "ETag",
    "Location",
    "Retry-After",
    "Solverd-Skipped-Lines",
];

/// The specification, with each reply's formats together and every `$ref` replaced by its target.
static SPECIFICATION: LazyLock<Value> = LazyLock::new(|| {
    let text = SOURCE.replace("      x-other-formats:\n", "");
    let root = serde_norway::from_str(&text).unwrap();
    resolve(&root, &root)
});

fn resolve(value: &Value, root: &Value) -> Value {
    if let Some(target) = value["$ref"].as_str() {
        return resolve(root.pointer(&target[1..]).expect(target), root);
    }
    match value {
        Value::Object(map) => map
            .iter()
            .map(|(key, item)| (key, resolve(item, root)))
            .collect(),
        Value::Array(items) => items.iter().map(|item| resolve(item, root)).collect(),
        _ => value.clone(),
    }
}

/// An object's entries, or none if it is absent.
fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let entries = object.as_object().into_iter().flatten();
    entries.map(|(key, value)| (key.as_str(), value))
}

fn keys(object: &Value) -> BTreeSet<String> {
    entries(object).map(|(key, _)| key.to_owned()).collect()
}

/// An array's items, or none if it is absent.
fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

/// How a value writes what the specification calls an `int64`.
#[derive(Clone, Copy, PartialEq)]
enum Integers {
    Plain,
    Quoted,
}

/// Whether a value has the schema's shape. Unlike a validator, this refuses every field that is not
/// described. `checks/schema.py` applies the rest of JSON Schema.
fn fits(value: &Value, schema: &Value, integers: Integers) -> bool {
    if let Some(options) = schema.get("oneOf") {
        return items(options).any(|option| fits(value, option, integers));
    }
    if schema.get("if").is_some() {
        return fits(value, &schema["then"], integers) || fits(value, &schema["else"], integers);
    }
    if schema["format"] == "int64" && integers == Integers::Quoted {
        return value
            .as_str()
            .is_some_and(|digits| digits.parse::<i64>().is_ok());
    }
    let allows = |kind| schema["type"] == kind || items(&schema["type"]).any(|one| one == kind);
    match value {
        Value::Null => allows("null"),
        Value::Bool(_) => allows("boolean"),
        Value::Number(number) => allows("integer") && number.is_i64(),
        Value::String(_) => {
            let listed = |options| items(options).any(|option| option == value);
            allows("string") && schema.get("enum").is_none_or(listed)
        }
        Value::Array(values) => {
            let item_fits = |item| fits(item, &schema["items"], integers);
            allows("array") && values.iter().all(item_fits)
        }
        Value::Object(fields) => {
            let present = |name: &Value| fields.contains_key(name.as_str().unwrap());
            let described = |known: &Value| {
                entries(value).all(|(name, field)| fits(field, &known[name], integers))
            };
            allows("object")
                && items(&schema["required"]).all(present)
                && schema.get("properties").is_none_or(described)
        }
    }
}

/// An example as it is written in a body: a string as it stands, and anything else as JSON.
fn written(example: &Value) -> String {
    example.as_str().map_or(example.to_string(), str::to_owned)
}

struct Operation {
    method: &'static str,
    /// The path, with the example's id filled in.
    path: String,
    /// What the specification says of it.
    described: &'static Value,
}

fn operations() -> impl Iterator<Item = Operation> {
    entries(&SPECIFICATION["paths"]).flat_map(|(path, item)| {
        let id = item["parameters"][0]["example"].as_str();
        let path = path.replace("{id}", id.unwrap_or_default());
        let specified = entries(item).filter(|(method, _)| METHODS.contains(method));
        specified.map(move |(method, described)| Operation {
            method,
            path: path.clone(),
            described,
        })
    })
}

impl Operation {
    fn url_parameters(&self) -> impl Iterator<Item = &Value> {
        items(&self.described["parameters"]).filter(|parameter| parameter["in"] == "query")
    }

    fn takes(&self, name: &str) -> bool {
        items(&self.described["parameters"]).any(|parameter| parameter["name"] == name)
    }

    /// The path with the example of each required parameter, and then the `extra` ones.
    fn url(&self, extra: &[&str]) -> String {
        let mut pairs = Vec::new();
        for parameter in self.url_parameters().filter(|one| one["required"] == true) {
            let value = written(&parameter["example"]).replace(['[', ']'], "");
            pairs.push(format!("{}={value}", written(&parameter["name"])));
        }
        pairs.extend(extra.iter().map(|pair| pair.to_string()));
        if pairs.is_empty() {
            return self.path.clone();
        }
        format!("{}?{}", self.path, pairs.join("&"))
    }

    /// A call for each example of the body. The first is JSON.
    fn calls(&self, extra: &[&str]) -> Vec<Call> {
        let url = self.url(extra);
        if self.method != "post" {
            return vec![Call::new(self.method, url)];
        }
        let mut calls = Vec::new();
        for (media_type, media) in entries(&self.described["requestBody"]["content"]) {
            if media_type != BINARY {
                let example = &media["example"];
                assert!(
                    fits(example, &media["schema"], Integers::Plain),
                    "{url}: the example of {media_type}"
                );
                calls.push(post(&url, written(example)).typed(media_type));
            }
        }
        calls
    }

    /// The media types in which it can succeed.
    fn formats(&self) -> BTreeSet<String> {
        entries(&self.described["responses"])
            .filter(|(status, _)| status.starts_with('2'))
            .flat_map(|(_, response)| keys(&response["content"]))
            .collect()
    }

    /// Checks that the reply is described, and returns the example of it.
    #[track_caller]
    fn check(&self, reply: &Reply, integers: Integers) -> &Value {
        let context = format!("{} {}: {reply}", self.method, self.path);
        let responses = &self.described["responses"];
        let response = responses
            .get(reply.status.to_string())
            .or(responses.get(format!("{}XX", reply.status / 100)))
            .expect(&context);
        for name in HEADERS {
            let described = response["headers"].get(name).is_some();
            assert!(
                described || reply.header(name).is_empty(),
                "{name}, {context}"
            );
        }
        let media = &response["content"][reply.media_type()];
        assert_eq!(
            media.is_object(),
            response.get("content").is_some(),
            "{context}"
        );
        if reply.media_type().ends_with("json") {
            assert!(fits(&reply.json(), &media["schema"], integers), "{context}");
        }
        &media["example"]
    }
}

#[test]
fn the_server_serves_this_specification() {
    assert!(Server::start(&[]).send(&get("/openapi.yaml")).text() == SOURCE);
    assert_eq!(SPECIFICATION["info"]["version"], env!("CARGO_PKG_VERSION"));
}

/// In the order of the document, as a reader of `/docs` would run them.
#[test]
fn every_example_gets_the_reply_that_is_shown() {
    let server = Server::start(&[]);
    for operation in operations() {
        let formats = operation.formats();
        for accepted in formats.iter().map(String::as_str).chain(["*/*"]) {
            for call in operation.calls(&[]) {
                let reply = server.send(&call.clone().accept(accepted));
                assert!(reply.status < 300, "{call}: {reply}");
                assert!(
                    ["*/*", reply.media_type()].contains(&accepted),
                    "{call}: {reply}"
                );
                match operation.check(&reply, Integers::Plain) {
                    Value::Null => {}
                    Value::String(text) => reply.assert(Text(text.clone())),
                    example => reply.assert(Json(example.clone())),
                }
            }
        }
    }
}

#[test]
fn the_example_of_an_error_is_a_real_one() {
    let server = Server::start(&[]).with_examples();
    let reply = server.send(&post(CIRCUS.at("/queries"), "[4, 5, 9]"));
    let refused = &SPECIFICATION["components"]["responses"]["Refused"];
    let media = &refused["content"]["application/problem+json"];
    assert_eq!(reply.json(), media["example"]);
}

#[test]
fn every_member_of_an_error_is_described() {
    let server = Server::start(&[]).with_examples();
    let schema = &SPECIFICATION["components"]["schemas"]["Error"];
    let mut members = BTreeSet::new();
    for body in ["[4, 5, 9]", "4\nfive\n", "name,place\na,4\nb,5\n"] {
        let error = server.send(&post(CIRCUS.at("/queries"), body)).json();
        assert!(fits(&error, schema, Integers::Plain), "{error}");
        members.extend(keys(&error));
    }
    let reported = "/v1/circus/parse?as=queries&column=a&report=true";
    let error = server.send(&post(reported, "a\n1.23E+11\n")).json();
    assert!(fits(&error, schema, Integers::Plain), "{error}");
    members.extend(keys(&error));
    assert_eq!(members, keys(&schema["properties"]));
}

#[test]
fn every_int64_and_nothing_else_can_be_quoted() {
    let server = Server::start(&[]).with_examples();
    for operation in operations().filter(|operation| operation.takes("integers")) {
        let reply = server.send(&operation.calls(&["integers=string"])[0]);
        assert!(reply.status < 300, "{}: {reply}", operation.path);
        operation.check(&reply, Integers::Quoted);
    }
}

#[test]
fn replies_are_conditional_where_that_is_specified() {
    let server = Server::start(&[]).with_examples();
    for operation in operations().filter(|operation| operation.method == "get") {
        let call = operation.calls(&[]).remove(0);
        let reply = server.send(&call);
        let tag = reply.header("etag");
        assert_eq!(!tag.is_empty(), operation.takes("If-None-Match"), "{call}");
        if !tag.is_empty() {
            let again = server.send(&call.header("if-none-match", tag));
            again.assert(Status(304));
            operation.check(&again, Integers::Plain);
        }
    }
}

#[test]
fn skipped_lines_and_unknown_encodings_are_reported_as_specified() {
    let server = Server::start(&[]).with_examples();
    for operation in operations().filter(|operation| operation.method == "post") {
        let example = &operation.described["requestBody"]["content"][TEXT]["example"];
        let titled = format!("A title\n{}", written(example));
        let call = post(operation.url(&[]), titled).typed(TEXT);

        let reply = server.send(&call);
        assert_eq!(reply.header("solverd-skipped-lines"), "1", "{call}");
        operation.check(&reply, Integers::Plain);

        let reply = server.send(&call.clone().header("content-encoding", "br"));
        assert!(reply.header("accept-encoding").contains("gzip"), "{call}");
        operation.check(&reply, Integers::Plain);
    }
}

#[test]
fn the_methods_are_the_specified_ones() {
    let server = Server::start(&[]);
    for Operation { path, .. } in operations() {
        let specified: BTreeSet<_> = operations()
            .filter(|other| other.path == path)
            .map(|other| other.method)
            .collect();
        let reply = server.send(&Call::new("PATCH", &path));
        let allow = reply.header("allow").to_lowercase();
        let allowed = METHODS.into_iter().filter(|method| allow.contains(method));
        assert_eq!(BTreeSet::from_iter(allowed), specified, "{path}");
    }
}

#[test]
fn the_token_is_needed_where_it_is_specified() {
    let server = Server::start(&["--token", "sesame"]);
    for operation in operations() {
        let reply = server.send(&operation.calls(&[])[0]);
        operation.check(&reply, Integers::Plain);
        let guarded = operation.described["security"] != json!([]);
        assert_eq!(reply.status == 401, guarded, "{}", operation.path);
    }
}

/// The names that the server offers when it is sent one called `bogus`.
fn known_names(reply: &Reply) -> BTreeSet<String> {
    reply.assert(Error("malformed", "bogus"));
    let error = reply.json();
    let detail = error["detail"].as_str().unwrap();
    let list = detail.rsplit_once(" are ").map_or("", |(_, list)| list);
    list.split_terminator(", ").map(str::to_owned).collect()
}

#[test]
fn the_url_parameters_are_the_specified_ones() {
    let server = Server::start(&[]).with_examples();
    for operation in operations().filter(|operation| operation.path.starts_with("/v1/")) {
        let call = &operation.calls(&["bogus=1"])[0];
        let specified = operation.url_parameters().map(|one| written(&one["name"]));
        assert_eq!(
            known_names(&server.send(call)),
            specified.collect(),
            "{call}"
        );
    }
}

#[test]
fn the_fields_and_formats_of_a_body_are_the_specified_ones() {
    let server = Server::start(&[]).with_examples();
    for operation in operations().filter(|operation| operation.method == "post") {
        let url = operation.url(&[]);
        let content = &operation.described["requestBody"]["content"];
        let reply = server.send(&post(&url, r#"{"bogus": 1}"#));
        let mut fields = keys(&content[JSON]["schema"]["properties"]);
        // It is only ignored, so no refusal offers it.
        fields.remove("report");
        assert_eq!(known_names(&reply), fields, "{url}");

        // `parse` takes the formats of the route that it stands in for.
        let url = url.replace("as=solve", "as=queries");
        let reply = server.send(&post(&url, binary(&[1])).typed(BINARY));
        assert_eq!(reply.status != 415, content.get(BINARY).is_some(), "{url}");
    }
}

fn problems(server: &Server) -> Vec<Value> {
    let listed = server.send(&get("/v1/problems")).json();
    items(&listed["problems"]).cloned().collect()
}

#[test]
fn every_problem_has_all_its_paths() {
    let routes = [
        "solve",
        "explain",
        "parse",
        "instances",
        "instances/{id}",
        "instances/{id}/values",
        "instances/{id}/queries",
        "instances/{id}/explain",
    ];
    let mut expected = BTreeSet::from(["/v1/problems".to_owned()]);
    for problem in problems(&Server::start(&[])) {
        let name = written(&problem["name"]);
        expected.extend(routes.map(|route| format!("/v1/{name}/{route}")));
    }
    let mut specified = keys(&SPECIFICATION["paths"]);
    specified.retain(|path| path.starts_with("/v1/"));
    assert_eq!(specified, expected);
}

#[test]
fn every_problem_has_the_specified_limits() {
    let server = Server::start(&[]);
    for problem in problems(&server) {
        let solve = format!("/v1/{}/solve", written(&problem["name"]));
        let body = &SPECIFICATION["paths"][&solve]["post"]["requestBody"];
        let schema = &body["content"][JSON]["schema"];
        let example = &problem["example"];
        assert!(fits(example, schema, Integers::Plain), "{problem}");
        server.check([(post(&solve, example.to_string()), Status(200))]);

        let list = &schema["properties"][written(&problem["list"]["name"])];
        let queries = &schema["properties"]["queries"];
        let refuses_repeats = problem["list"]["repeats"] == "refused";
        assert_eq!(list["uniqueItems"] == true, refuses_repeats, "{solve}");
        for (limits, array) in [(&problem["list"], list), (&problem["query"], queries)] {
            assert_eq!(limits["min"], array["items"]["minimum"], "{solve}");
            assert_eq!(limits["max"], array["items"]["maximum"], "{solve}");
            assert_eq!(limits["max_count"], array["maxItems"], "{solve}");
        }
    }
}
