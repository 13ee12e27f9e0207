//! A bucket in memory, on loopback. Unlike MinIO it takes any key, and can list in short or empty pages.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use super::Minio;
use super::proxy::{content_length, header, parse_call, read_head};

/// Every object has this time, so all are old enough to expire.
const HTTP_TIME: &str = "Mon, 01 Jan 2024 00:00:00 GMT";
const XML_TIME: &str = "2024-01-01T00:00:00.000Z";

pub struct FakeS3 {
    pub address: String,
    keys_a_page: usize,
    /// A deleted key stays as `None` and takes up a place in a page, like a delete marker in S3.
    objects: Mutex<BTreeMap<String, Option<Vec<u8>>>>,
}

impl FakeS3 {
    pub fn start(keys_a_page: usize) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let bucket = Arc::new(Self {
            address: listener.local_addr().unwrap().to_string(),
            keys_a_page,
            objects: Mutex::default(),
        });
        let served = bucket.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let served = served.clone();
                thread::spawn(move || served.serve(client));
            }
        });
        bucket
    }

    /// Adds an empty object.
    pub fn touch(&self, key: &str) {
        let mut objects = self.objects.lock().unwrap();
        objects.insert(key.to_owned(), Some(Vec::new()));
    }

    /// Serves one call.
    fn serve(&self, client: TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(&client);
        let head = read_head(&mut reader)?;
        let mut body = Vec::new();
        reader.take(content_length(&head)).read_to_end(&mut body)?;

        let call = parse_call(&head);
        let (path, query) = call.target.split_once('?').unwrap_or((&call.target, ""));
        let key = path.replacen(&format!("/{}/", Minio::BUCKET), "", 1);
        let reply = match call.kind.as_str() {
            "LIST" => reply(200, "", self.list(query).as_bytes()),
            "PUT" => self.set(key, Some(body)),
            "DELETE" => self.set(key, None),
            _ => self.get(&key, header(&head, "range")),
        };
        (&client).write_all(reply.head.as_bytes())?;
        if call.kind != "HEAD" {
            (&client).write_all(&reply.body)?;
        }
        Ok(())
    }

    fn set(&self, key: String, content: Option<Vec<u8>>) -> Reply {
        self.objects.lock().unwrap().insert(key, content);
        reply(200, "", b"")
    }

    /// A range is taken to reach the end of the object.
    fn get(&self, key: &str, range: Option<&str>) -> Reply {
        let objects = self.objects.lock().unwrap();
        let Some(Some(content)) = objects.get(key) else {
            return reply(404, "", b"");
        };
        let Some(range) = range else {
            return reply(200, "", content);
        };
        let range = range.strip_prefix("bytes=").unwrap();
        let start: usize = range.split('-').next().unwrap().parse().unwrap();
        let header = format!("Content-Range: bytes {range}/{}\r\n", content.len());
        reply(206, &header, &content[start..])
    }

    /// The token for the next page is how many keys have been passed.
    fn list(&self, query: &str) -> String {
        let query: HashMap<_, _> = form_urlencoded::parse(query.as_bytes()).collect();
        let parameter = |name: &str| query.get(name).map_or("", |value| value.as_ref());
        let prefix = parameter("prefix");
        let passed: usize = parameter("continuation-token").parse().unwrap_or(0);

        let objects = self.objects.lock().unwrap();
        let mut remaining = objects
            .iter()
            .filter(|(key, _)| key.starts_with(prefix) && key.as_str() > parameter("start-after"))
            .skip(passed);
        let mut xml = String::new();
        for (key, content) in remaining.by_ref().take(self.keys_a_page) {
            let Some(content) = content else { continue };
            xml += &match key[prefix.len()..].split_once('/') {
                Some((folder, _)) if parameter("delimiter") == "/" => {
                    let folder = element("Prefix", &escape(&format!("{prefix}{folder}/")));
                    element("CommonPrefixes", &folder)
                }
                _ => entry(key, content.len()),
            };
        }
        if remaining.next().is_some() {
            let token = passed + self.keys_a_page;
            xml += &element("NextContinuationToken", &token.to_string());
        }
        element("ListBucketResult", &xml)
    }
}

struct Reply {
    head: String,
    body: Vec<u8>,
}

fn reply(status: u16, headers: &str, body: &[u8]) -> Reply {
    let length = body.len();
    let head = format!(
        "HTTP/1.0 {status} Fake\r\nETag: \"1\"\r\nLast-Modified: {HTTP_TIME}\r\n\
         Content-Length: {length}\r\n{headers}\r\n"
    );
    let body = body.to_vec();
    Reply { head, body }
}

fn entry(key: &str, size: usize) -> String {
    let fields = [
        element("Key", &escape(key)),
        element("Size", &size.to_string()),
        element("LastModified", XML_TIME),
    ];
    element("Contents", &fields.concat())
}

fn element(name: &str, content: &str) -> String {
    format!("<{name}>{content}</{name}>")
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('\t', "&#x9;")
}
