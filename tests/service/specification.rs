//! These tests fail when `openapi.yaml` and the server disagree.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::support::*;

const SOURCE: &str = include_str!("../../openapi.yaml");
const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

/// The specification, with every `$ref` replaced by what it refers to.
static SPECIFICATION: LazyLock<Value> = LazyLock::new(|| {
    fn inline(value: &Value, root: &Value) -> Value {
        match (value, value["$ref"].as_str()) {
            (_, Some(target)) => inline(root.pointer(&target[1..]).expect(target), root),
            (Value::Object(map), _) => map
                .iter()
                .map(|(key, item)| (key, inline(item, root)))
                .collect(),
            (Value::Array(items), _) => items.iter().map(|item| inline(item, root)).collect(),
            _ => value.clone(),
        }
    }
    let root = serde_norway::from_str(SOURCE).unwrap();
    inline(&root, &root)
});

fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.as_str(), value))
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

struct Operation {
    method: &'static str,
    /// With the example's id filled in.
    path: String,
    described: &'static Value,
}

fn operations() -> impl Iterator<Item = Operation> {
    entries(&SPECIFICATION["paths"]).flat_map(|(path, item)| {
        let path = path.replace(
            "{id}",
            item["parameters"][0]["example"]
                .as_str()
                .unwrap_or_default(),
        );
        let specified = entries(item).filter(|(method, _)| METHODS.contains(method));
        specified.map(move |(method, described)| Operation {
            method,
            path: path.clone(),
            described,
        })
    })
}

impl Operation {
    /// A call for each example of the body.
    fn calls(&self, parameters: &str) -> Vec<Call> {
        let path = format!("{}{parameters}", self.path);
        if self.method != "post" {
            return vec![Call::new(self.method, path)];
        }
        let content = entries(&self.described["requestBody"]["content"]);
        let calls =
            content
                .filter(|(media_type, _)| *media_type != BINARY)
                .map(|(media_type, media)| {
                    assert!(
                        fits(&media["example"], &media["schema"]),
                        "{path}: the example of {media_type}"
                    );
                    let example = &media["example"];
                    post(
                        &path,
                        example.as_str().map_or(example.to_string(), str::to_owned),
                    )
                    .typed(media_type)
                });
        calls.collect()
    }

    /// Checks that the reply is described, and returns the example of it.
    fn check(&self, reply: &Reply) -> &Value {
        let (responses, status) = (&self.described["responses"], reply.status.to_string());
        let response = responses
            .get(&status)
            .or(responses.get(format!("{}XX", &status[..1])));
        let media = &response.unwrap_or_else(|| panic!("{}: {reply}", self.path))["content"]
            [reply.media_type()];
        assert!(
            media.is_object() || reply.status == 204,
            "{}: {reply}",
            self.path
        );
        if reply.media_type().ends_with("json") {
            assert!(
                fits(&reply.json(), &media["schema"]),
                "{}: {reply}",
                self.path
            );
        }
        &media["example"]
    }
}

/// Whether a value has the schema's shape. Unlike a validator, this refuses every field that is not
/// described. `checks/schema.py` applies the rest of JSON Schema.
fn fits(value: &Value, schema: &Value) -> bool {
    if let Some(options) = schema.get("oneOf") {
        return items(options).any(|option| fits(value, option));
    }
    let (kind, parts_fit) = match value {
        Value::Null => ("null", true),
        Value::Bool(_) => ("boolean", true),
        Value::Number(number) => ("integer", number.is_i64()),
        Value::String(_) => (
            "string",
            schema
                .get("enum")
                .is_none_or(|all| items(all).any(|one| one == value)),
        ),
        Value::Array(values) => (
            "array",
            values.iter().all(|item| fits(item, &schema["items"])),
        ),
        Value::Object(fields) => {
            let complete =
                items(&schema["required"]).all(|name| fields.contains_key(name.as_str().unwrap()));
            let described =
                |known: &Value| fields.iter().all(|(name, field)| fits(field, &known[name]));
            (
                "object",
                complete && schema.get("properties").is_none_or(described),
            )
        }
    };
    parts_fit && (schema["type"] == kind || items(&schema["type"]).any(|one| one == kind))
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
        let successes = entries(&operation.described["responses"])
            .filter(|(status, _)| status.starts_with('2'));
        let offered =
            successes.flat_map(|(_, response)| entries(&response["content"]).map(|(name, _)| name));
        for media_type in BTreeSet::from_iter(offered.chain(["*/*"])) {
            for call in operation.calls("") {
                let reply = server.send(&call.clone().accept(media_type));
                assert!(
                    reply.status < 300 && ["*/*", reply.media_type()].contains(&media_type),
                    "{call}: {reply}"
                );
                match operation.check(&reply) {
                    Value::Null => {}
                    Value::String(text) => reply.assert(Text(text.clone())),
                    example => reply.assert(Json(example.clone())),
                }
            }
        }
        if items(&operation.described["parameters"])
            .any(|parameter| parameter["name"] == "integers")
        {
            operation.check(&server.send(&operation.calls("?integers=string")[0]));
        }
    }
    let refused =
        &SPECIFICATION["components"]["responses"]["Refused"]["content"]["application/problem+json"];
    let reply = server
        .with_examples()
        .send(&post(CIRCUS.at("/queries"), "[4, 5, 9]"));
    assert_eq!(reply.json(), refused["example"]);
}

#[test]
fn the_methods_are_the_specified_ones() {
    let server = Server::start(&[]);
    for Operation { path, .. } in operations() {
        let specified = BTreeSet::from_iter(
            operations()
                .filter(|other| other.path == path)
                .map(|o| o.method),
        );
        let reply = server.send(&Call::new("PATCH", &path));
        let allow = reply.header("allow").to_lowercase();
        let allowed =
            BTreeSet::from_iter(METHODS.into_iter().filter(|method| allow.contains(method)));
        assert_eq!(allowed, specified, "{path}");
    }
}

#[test]
fn the_token_is_needed_where_it_is_specified() {
    let server = Server::start(&["--token", "sesame"]);
    for operation in operations() {
        let reply = server.send(&operation.calls("")[0]);
        operation.check(&reply);
        assert_eq!(
            reply.status == 401,
            operation.described["security"] != json!([]),
            "{}",
            operation.path
        );
    }
}

/// The names that the server offers when it is sent one called `bogus`.
fn known_names(reply: &Reply) -> BTreeSet<String> {
    reply.assert(Error("malformed", "bogus"));
    let error = reply.json();
    let list = error["detail"]
        .as_str()
        .unwrap()
        .rsplit_once(" are ")
        .map_or("", |(_, list)| list);
    list.split_terminator(", ").map(str::to_owned).collect()
}

#[test]
fn the_parameters_and_fields_are_the_specified_ones() {
    let server = Server::start(&[]).with_examples();
    for operation in operations().filter(|operation| operation.path.starts_with("/v1/")) {
        let Operation {
            path, described, ..
        } = &operation;
        let parameters =
            items(&described["parameters"]).map(|one| one["name"].as_str().unwrap().to_owned());
        assert_eq!(
            known_names(&server.send(&operation.calls("?bogus=1")[0])),
            parameters.collect(),
            "{path}"
        );
        if let Some(body) = described.get("requestBody") {
            let fields = entries(&body["content"][JSON]["schema"]["properties"])
                .map(|(name, _)| name.to_owned());
            assert_eq!(
                known_names(&server.send(&post(path, r#"{"bogus": 1}"#))),
                fields.collect(),
                "{path}"
            );
            let takes_binary = server.send(&post(path, binary(&[1])).typed(BINARY)).status != 415;
            assert_eq!(
                takes_binary,
                body["content"].get(BINARY).is_some(),
                "{path}"
            );
        }
    }
}

#[test]
fn every_problem_has_all_its_paths_and_its_own_limits() {
    let server = Server::start(&[]);
    let listed = server.send(&get("/v1/problems")).json();
    let mut paths = BTreeSet::from(["/v1/problems".to_owned()]);
    for problem in items(&listed["problems"]) {
        let root = format!("/v1/{}", problem["name"].as_str().unwrap());
        paths.extend(["solve", "explain", "instances"].map(|rest| format!("{root}/{rest}")));
        paths.extend(
            ["", "/values", "/queries", "/explain"]
                .map(|rest| format!("{root}/instances/{{id}}{rest}")),
        );

        let solve = format!("{root}/solve");
        let schema =
            &SPECIFICATION["paths"][&solve]["post"]["requestBody"]["content"][JSON]["schema"];
        assert!(fits(&problem["example"], schema), "{problem}");
        server.check([(post(solve, problem["example"].to_string()), Status(200))]);
        let list = &schema["properties"][problem["list"]["name"].as_str().unwrap()];
        assert_eq!(
            list["uniqueItems"] == true,
            problem["list"]["repeats"] == "refused"
        );
        for (limits, array) in [
            (&problem["list"], list),
            (&problem["query"], &schema["properties"]["queries"]),
        ] {
            let specified = [
                &array["items"]["minimum"],
                &array["items"]["maximum"],
                &array["maxItems"],
            ];
            assert_eq!(
                ["min", "max", "max_count"].map(|name| &limits[name]),
                specified,
                "{root}"
            );
        }
    }
    let specified = entries(&SPECIFICATION["paths"]).map(|(path, _)| path.to_owned());
    assert_eq!(
        paths,
        specified.filter(|path| path.starts_with("/v1/")).collect()
    );
}
