//! What the tests are written with.

mod call;
mod fake_s3;
mod minio;
mod port;
mod process;
mod proxy;
mod server;
mod store;
mod wire;

use std::time::{Duration, Instant};

pub use call::{Call, Expect, Expect::*, Reply, binary, delete, get, post};
pub use fake_s3::FakeS3;
pub use minio::Minio;
pub use port::ReservedPort;
pub use process::Process;
pub use proxy::{Action, Proxy};
pub use serde_json::{Value, json};
pub use server::{Server, in_a_shell, refusal_to_start, solverd};
pub use store::{Store, autotune_record};
pub use wire::Wire;

pub const JSON: &str = "application/json";
pub const TEXT: &str = "text/plain";
pub const BINARY: &str = "application/vnd.solverd.i64le";
pub const MIB: usize = 1 << 20;

/// How long a test waits for something that must happen. Only a failure takes this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// A problem's small instance, with two queries and their answers.
pub struct Example {
    pub problem: &'static str,
    /// Pinned: users keep ids across releases.
    pub id: &'static str,
    pub instance: &'static str,
    pub queries: [i64; 2],
    pub answers: [i64; 2],
}

pub const CIRCUS: Example = Example {
    problem: "circus",
    id: "abe675fbe845a4e8f63bda1ff0a7cde5",
    instance: r#"{"target": 8, "ropes": [0, 3, 6]}"#,
    queries: [4, 5],
    answers: [2, 3],
};
pub const WRONG_QUEUE: Example = Example {
    problem: "wrong-queue",
    id: "a7580b664f066af7b958589249a18d5b",
    instance: r#"{"pops": 2, "indices": [2, 5]}"#,
    queries: [1, 3],
    answers: [1, 6],
};
pub const AUTOTUNE: Example = Example {
    problem: "autotune",
    id: "d0256170cf1684e99d6289d5db9ff07c",
    instance: r#"{"frequencies": [2, 6]}"#,
    queries: [3, 4],
    answers: [-1, 2],
};
pub const EXAMPLES: [Example; 3] = [CIRCUS, WRONG_QUEUE, AUTOTUNE];

/// Tests that loop over [`EXAMPLES`] would pass over a new problem in silence.
#[test]
fn every_problem_has_an_example() {
    let listed = Server::start(&[]).send(&get("/v1/problems")).json();
    let problems = listed["problems"].as_array().unwrap();
    let names = Vec::from_iter(problems.iter().map(|problem| &problem["name"]));
    assert_eq!(names, EXAMPLES.map(|example| example.problem));
}

impl Example {
    /// The instance's path, followed by `rest`.
    pub fn at(&self, rest: &str) -> String {
        format!("/v1/{}/instances/{}{rest}", self.problem, self.id)
    }

    pub fn create(&self) -> Call {
        post(format!("/v1/{}/instances", self.problem), self.instance)
    }

    pub fn query(&self) -> Call {
        post(self.at("/queries"), json!(self.queries).to_string())
    }

    pub fn solve(&self) -> Call {
        let mut body: Value = self.instance.parse().unwrap();
        body["queries"] = json!(self.queries);
        post(format!("/v1/{}/solve", self.problem), body.to_string())
    }

    pub fn answered(&self) -> Expect {
        answers(&self.answers)
    }
}

pub fn answers(values: &[i64]) -> Expect {
    Json(json!({"answers": values}))
}

/// One value a line.
pub fn lines(values: &[i64]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

/// Polls until `holds` does.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// Runs `work` on every item at the same moment, each on a thread of its own.
pub fn together<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items = Vec::from_iter(items);
    let start = std::sync::Barrier::new(items.len());
    let run = |item| {
        start.wait();
        work(item)
    };
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(items.into_iter().map(|item| scope.spawn(move || run(item))));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

/// reqwest wants this before it makes a client, even for plain HTTP.
fn install_tls_provider() {
    // It fails only if it has been done already.
    #[allow(
        deprecated,
        reason = "ring is the provider that the server is built with"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
