//! A running solverd, on a port of its own.

use std::process::Command;

use super::process::Process;
use super::{Call, EXAMPLES, Expect, Reply, Status, Value, eventually, get};

/// The binary, with none of the caller's settings. Flags override the two defaults given here.
pub fn solverd() -> Command {
    isolated(env!("CARGO_BIN_EXE_solverd"))
}

/// The same for a line of the shell, in which `$0` is the binary.
pub fn in_a_shell(line: &str) -> Command {
    let mut command = isolated("sh");
    command.args(["-c", line, env!("CARGO_BIN_EXE_solverd")]);
    command
}

fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("SOLVERD_LISTEN", "127.0.0.1:0")
        .env("SOLVERD_STORE", "none");
    command
}

/// Runs a command that must fail, and returns what it said.
pub fn refusal_to_start(command: &mut Command) -> String {
    let mut process = Process::spawn(command);
    let (status, log) = (process.exit_status(), process.log());
    assert!(
        status.code().is_some_and(|code| code != 0) && !log.contains("panicked"),
        "{status}: {log}"
    );
    log
}

pub struct Server {
    pub process: Process,
    pub address: String,
    pub url: String,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::run(solverd().args(flags))
    }

    pub fn run(command: &mut Command) -> Self {
        let mut process = Process::spawn(command);
        let address = process.wait_for_log("listening on http://");
        let (_host, rest) = address.split_once(':').unwrap();
        let port = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap();
        Self::at(process, port.parse().unwrap())
    }

    pub fn at(process: Process, port: u16) -> Self {
        let address = format!("127.0.0.1:{port}");
        Self {
            process,
            url: format!("http://{address}"),
            address,
        }
    }

    pub fn with_examples(self) -> Self {
        self.check(EXAMPLES.map(|example| (example.create(), Status(201))));
        self
    }

    pub fn send(&self, call: &Call) -> Reply {
        call.send(&self.url)
    }

    /// The log, with the line of every request that has been answered. Lines are written a moment
    /// after their replies, so this sends one more request and waits for its line.
    pub fn log(&self) -> String {
        let reply = self.send(&get("/openapi.yaml"));
        let id = reply.header("x-request-id");
        eventually("the log catches up", || self.process.log().contains(id));
        let log = self.process.log();
        let earlier = log.split_inclusive('\n');
        earlier.take_while(|line| !line.contains(id)).collect()
    }

    /// Sends a call, and returns its line in a JSON log.
    pub fn line_about(&self, call: &Call) -> Value {
        self.line_of(&self.send(call))
    }

    /// The line in a JSON log that has the reply's request id.
    pub fn line_of(&self, reply: &Reply) -> Value {
        let log = self.log();
        let mut lines = log.lines().map(|line| line.parse::<Value>().unwrap());
        let line = lines.find(|line| line["request_id"] == reply.header("x-request-id"));
        line.expect(&log)
    }

    /// Sends each call in turn, and reports all whose replies were not as expected.
    #[track_caller]
    pub fn check(&self, rows: impl IntoIterator<Item = (Call, Expect)>) {
        let mut failures = String::new();
        for (call, expected) in rows {
            let reply = self.send(&call);
            if !reply.is(&expected) {
                failures += &format!(
                    "{call}\n  expected {:.400}\n  but got {reply}\n",
                    format!("{expected:?}")
                );
            }
        }
        assert!(failures.is_empty(), "{failures}");
    }

    /// Creates an instance, and returns its path.
    #[track_caller]
    pub fn create(&self, call: &Call) -> String {
        let reply = self.send(call);
        reply.assert(Status(201));
        reply.header("location").to_owned()
    }

    /// The ids on a page of a list, and its `next`.
    pub fn page(&self, path: &str) -> (Vec<String>, Option<String>) {
        let reply = self.send(&get(path));
        reply.assert(Status(200));
        let page = reply.json();
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let ids = page["instances"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| text(&entry["id"]).unwrap());
        (ids.collect(), text(&page["next"]))
    }

    /// The value of one series, such as `solverd_queries_total{problem="circus"}`.
    #[track_caller]
    pub fn metric(&self, series: &str) -> usize {
        let reply = self.send(&get("/metrics"));
        let value = reply
            .text()
            .lines()
            .find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value
            .unwrap_or_else(|| panic!("no {series} in\n{}", reply.text()))
            .parse::<f64>()
            .unwrap() as usize
    }
}
