//! A bare connection, for the requests that an HTTP client would not send, or not so slowly.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;

use reqwest::header::{HeaderMap, HeaderName};

use super::{PATIENCE, Reply, Server};

pub struct Wire(pub BufReader<TcpStream>);

impl Wire {
    pub fn open(server: &Server) -> Self {
        let stream = TcpStream::connect(&server.address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(PATIENCE)).unwrap();
        Self(BufReader::new(stream))
    }

    /// Sends the head of a POST whose body will have `length` bytes, or else come in chunks.
    pub fn post(server: &Server, path: &str, length: Option<usize>, headers: &[&str]) -> Self {
        let framing = length.map_or("Transfer-Encoding: chunked".into(), |n| {
            format!("Content-Length: {n}")
        });
        let headers = [headers, &["Host: localhost", &framing]]
            .concat()
            .join("\r\n");
        let mut wire = Self::open(server);
        wire.send(format!("POST {path} HTTP/1.1\r\n{headers}\r\n\r\n"));
        wire
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    /// Sends a whole POST in one write.
    pub fn send_post(&mut self, path: &str, body: &str) {
        let length = body.len();
        self.send(format!(
            "POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n{body}"
        ));
    }

    /// Checks that the connection is served.
    #[track_caller]
    pub fn ping(&mut self) {
        self.send("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
        assert_eq!(self.reply().status, 200);
    }

    /// Sends a whole body in chunks of `size` bytes.
    pub fn send_chunked(&mut self, body: &[u8], size: usize) {
        for chunk in body.chunks(size).chain([&[][..]]) {
            self.send([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
        }
    }

    /// Whether the server has replied or hung up. Does not wait.
    pub fn has_news(&self) -> bool {
        let stream = self.0.get_ref();
        stream.set_nonblocking(true).unwrap();
        let silent = stream
            .peek(&mut [0])
            .is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        stream.set_nonblocking(false).unwrap();
        !silent
    }

    /// Reads a reply up to its body.
    pub fn head(&mut self) -> Reply {
        let mut lines = (&mut self.0)
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty());
        let status = lines
            .next()
            .expect("a reply")
            .split(' ')
            .nth(1)
            .unwrap()
            .parse()
            .unwrap();
        let headers = HeaderMap::from_iter(lines.map(|line| {
            let (name, value) = line.split_once(": ").unwrap();
            (name.parse::<HeaderName>().unwrap(), value.parse().unwrap())
        }));
        Reply {
            status,
            headers,
            body: Vec::new(),
        }
    }

    pub fn reply(&mut self) -> Reply {
        let mut reply = self.head();
        reply
            .body
            .resize(reply.header("content-length").parse().unwrap(), 0);
        self.0.read_exact(&mut reply.body).unwrap();
        reply
    }

    /// Reads until the server hangs up, and counts the bytes.
    pub fn drain(&mut self) -> usize {
        let mut rest = Vec::new();
        if let Err(error) = self.0.read_to_end(&mut rest) {
            assert_eq!(
                error.kind(),
                ErrorKind::ConnectionReset,
                "the connection stayed open"
            );
        }
        rest.len()
    }
}
