//! A proxy on loopback that makes a bucket behave like a distant or fussy store.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::{FakeS3, Minio, PATIENCE, Server, Store};

/// How much is passed on at a time.
const PIECE: usize = 16 * 1024;

/// A call to S3, as the proxy sees it.
#[derive(Clone, Debug)]
pub struct S3Call {
    /// The method, or `LIST` for a listing.
    pub kind: String,
    /// The path and the query.
    pub target: String,
}

/// What the proxy does with a call.
pub enum Action {
    Pass,
    Delay(Duration),
    /// Replies with this status and S3 error code.
    Refuse(u16, &'static str),
    /// Keeps the connection open, and neither reads nor replies.
    Hang,
    /// Sends half of the reply and then hangs.
    HangHalfWay,
    /// Sends half of the reply and then closes the connection.
    CloseHalfWay,
    /// Changes the body of the reply.
    Rewrite(Box<dyn FnOnce(&str) -> String>),
}

type Rule = dyn Fn(&S3Call) -> Action + Send + Sync;

pub struct Proxy {
    /// The bucket itself, with no proxy in the way.
    pub store: Store,
    endpoint: String,
    relay: Arc<Relay>,
    /// Held so that it lasts as long as the proxy.
    _minio: Option<Minio>,
}

/// What the threads of all connections share.
struct Relay {
    bucket_address: String,
    rule: Mutex<Arc<Rule>>,
    calls: Mutex<Vec<S3Call>>,
    link: Mutex<Link>,
}

/// One rate for all connections and both directions.
struct Link {
    bytes_a_second: f64,
    busy_until: Instant,
}

impl Proxy {
    /// Starts MinIO and a proxy that passes everything on.
    pub fn start() -> Self {
        let minio = Minio::start();
        Self::to_address(minio.address.clone(), Some(minio))
    }

    /// Starts a proxy that passes everything on to `bucket`.
    pub fn to(bucket: &FakeS3) -> Self {
        Self::to_address(bucket.address.clone(), None)
    }

    fn to_address(address: String, minio: Option<Minio>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Arc::new(Relay {
            bucket_address: address.clone(),
            rule: Mutex::new(Arc::new(|_| Action::Pass)),
            calls: Mutex::default(),
            link: Mutex::new(Link {
                bytes_a_second: f64::INFINITY,
                busy_until: Instant::now(),
            }),
        });
        let proxy = Self {
            store: Store::bucket_at(&address),
            endpoint: format!("http://{}", listener.local_addr().unwrap()),
            relay: relay.clone(),
            _minio: minio,
        };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let relay = relay.clone();
                thread::spawn(move || relay.serve(client));
            }
        });
        proxy
    }

    /// Decides what happens to each call from now on.
    pub fn set_rule(&self, rule: impl Fn(&S3Call) -> Action + Send + Sync + 'static) {
        *self.relay.rule.lock().unwrap() = Arc::new(rule);
    }

    /// Applies `action` to each call of these kinds from now on, and passes on the rest.
    pub fn on(
        &self,
        kinds: &'static [&'static str],
        action: impl Fn() -> Action + Send + Sync + 'static,
    ) {
        self.set_rule(move |call| {
            if kinds.contains(&call.kind.as_str()) {
                action()
            } else {
                Action::Pass
            }
        });
    }

    pub fn limit_rate(&self, bytes_a_second: f64) {
        self.relay.link.lock().unwrap().bytes_a_second = bytes_a_second;
    }

    /// The kinds of the calls made since this was last asked.
    pub fn take_calls(&self) -> Vec<String> {
        let mut calls = self.relay.calls.lock().unwrap();
        calls.drain(..).map(|call| call.kind).collect()
    }

    pub fn solverd(&self) -> Command {
        let mut command = self.store.solverd();
        command.env("AWS_ENDPOINT_URL", &self.endpoint);
        command
    }

    pub fn serve(&self, flags: &[&str]) -> Server {
        Server::run(self.solverd().args(flags))
    }
}

impl Relay {
    /// Serves one call. It speaks HTTP/1.0, so that each reply ends with its connection.
    fn serve(&self, client: TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(&client);
        let head = read_head(&mut reader)?;
        let call = parse_call(&head);
        self.calls.lock().unwrap().push(call.clone());
        let rule = self.rule.lock().unwrap().clone();
        let action = rule(&call);
        match action {
            Action::Delay(delay) => thread::sleep(delay),
            Action::Hang => return hang(),
            _ => {}
        }

        let mut request = head.replacen("HTTP/1.1", "HTTP/1.0", 1).into_bytes();
        self.copy(reader.take(content_length(&head)), &mut request)?;
        if let Action::Refuse(status, code) = action {
            let body = format!("<Error><Code>{code}</Code></Error>");
            return self.copy(make_reply(status, &body).as_bytes(), &client);
        }

        let mut bucket = TcpStream::connect(&self.bucket_address)?;
        bucket.write_all(&request)?;
        let mut reply = Vec::new();
        bucket.read_to_end(&mut reply)?;
        let half = &reply[..reply.len() / 2];
        match action {
            Action::HangHalfWay => self.copy(half, &client).and_then(|()| hang()),
            Action::CloseHalfWay => self.copy(half, &client),
            Action::Rewrite(rewrite) => {
                let reply = String::from_utf8(reply).unwrap();
                let (_head, body) = reply.split_once("\r\n\r\n").unwrap();
                self.copy(make_reply(200, &rewrite(body)).as_bytes(), &client)
            }
            _ => self.copy(&reply[..], &client),
        }
    }

    /// Copies at this connection's share of the link.
    fn copy(&self, mut from: impl Read, mut to: impl Write) -> io::Result<()> {
        let mut piece = [0; PIECE];
        while let length @ 1.. = from.read(&mut piece)? {
            let arrival = self.link.lock().unwrap().send(length);
            thread::sleep(arrival.saturating_duration_since(Instant::now()));
            to.write_all(&piece[..length])?;
        }
        Ok(())
    }
}

impl Link {
    /// Queues `bytes` and returns when they will have arrived.
    fn send(&mut self, bytes: usize) -> Instant {
        // A thread that wakes late may catch up, so that a busy machine does not slow the link.
        let earliest = Instant::now() - Duration::from_millis(100);
        let takes = Duration::from_secs_f64(bytes as f64 / self.bytes_a_second);
        self.busy_until = self.busy_until.max(earliest) + takes;
        self.busy_until
    }
}

pub fn read_head(reader: &mut impl BufRead) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if reader.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

pub fn parse_call(head: &str) -> S3Call {
    let mut words = head.split(' ');
    let method = words.next().unwrap();
    let target = words.next().unwrap();
    let is_listing = target.contains("list-type=");
    S3Call {
        kind: if is_listing { "LIST" } else { method }.to_owned(),
        target: target.to_owned(),
    }
}

pub fn header<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    head.lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

pub fn content_length(head: &str) -> u64 {
    header(head, "content-length").map_or(0, |value| value.parse().unwrap())
}

fn make_reply(status: u16, body: &str) -> String {
    let length = body.len();
    format!("HTTP/1.0 {status} Proxied\r\nContent-Length: {length}\r\n\r\n{body}")
}

fn hang() -> io::Result<()> {
    thread::sleep(PATIENCE);
    Ok(())
}
