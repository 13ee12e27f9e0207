//! A request, its reply, and what a test expects of the reply.

use std::fmt;
use std::sync::LazyLock;

use reqwest::blocking::Client;
use reqwest::header::{HeaderMap, HeaderName};

use super::{BINARY, JSON, PATIENCE, TEXT, Value, install_tls_provider};

#[derive(Clone)]
pub struct Call {
    method: String,
    path: String,
    headers: HeaderMap,
    body: Option<Vec<u8>>,
}

pub fn get(path: impl Into<String>) -> Call {
    Call::new("GET", path)
}

pub fn delete(path: impl Into<String>) -> Call {
    Call::new("DELETE", path)
}

/// A POST with no `Content-Type`, until [`Call::typed`] gives one.
pub fn post(path: impl Into<String>, body: impl Into<Vec<u8>>) -> Call {
    Call {
        body: Some(body.into()),
        ..Call::new("POST", path)
    }
}

pub fn binary(values: &[i64]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

impl Call {
    pub fn new(method: &str, path: impl Into<String>) -> Self {
        Self {
            method: method.to_uppercase(),
            path: path.into(),
            headers: HeaderMap::new(),
            body: None,
        }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers
            .insert(HeaderName::from_static(name), value.parse().unwrap());
        self
    }

    pub fn typed(self, media_type: &str) -> Self {
        self.header("content-type", media_type)
    }

    pub fn accept(self, media_types: &str) -> Self {
        self.header("accept", media_types)
    }

    pub fn token(self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    pub(super) fn send(&self, url: &str) -> Reply {
        static CLIENT: LazyLock<Client> = LazyLock::new(|| {
            install_tls_provider();
            // No pool: a connection must not outlive its server.
            Client::builder()
                .no_proxy()
                .pool_max_idle_per_host(0)
                .timeout(PATIENCE)
                .build()
                .unwrap()
        });
        let mut request =
            CLIENT.request(self.method.parse().unwrap(), format!("{url}{}", self.path));
        if let Some(body) = &self.body {
            request = request.body(body.clone());
        }
        let reply = request.headers(self.headers.clone()).send();
        let reply = reply.unwrap_or_else(|error| panic!("{self}: {error:?}"));
        let (status, headers) = (reply.status().as_u16(), reply.headers().clone());
        Reply {
            status,
            headers,
            body: reply.bytes().unwrap().into(),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = excerpt(self.body.as_deref().unwrap_or_default());
        write!(
            f,
            "{} {:.200} {:?} {body}",
            self.method, self.path, self.headers
        )
    }
}

fn excerpt(body: &[u8]) -> String {
    format!(
        "`{}`",
        String::from_utf8_lossy(&body[..body.len().min(400)]).replace('\n', "\\n")
    )
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

#[derive(Clone, Debug)]
pub enum Expect {
    Status(u16),
    /// A success with this body. So are the next two.
    Json(Value),
    Text(String),
    Binary(Vec<i64>),
    /// A well-formed error: its code, and words that its detail must hold.
    Error(&'static str, &'static str),
}

impl Reply {
    /// The header's value, or nothing if it is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    pub fn media_type(&self) -> &str {
        self.header("content-type").split(';').next().unwrap()
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("not JSON: {self}"))
    }

    #[track_caller]
    pub fn assert(&self, expected: Expect) {
        assert!(
            self.is(&expected),
            "expected {:.400}\nbut got {self}",
            format!("{expected:?}")
        );
    }

    pub fn is(&self, expected: &Expect) -> bool {
        let succeeded_as =
            |media_type| matches!(self.status, 200 | 201) && self.media_type() == media_type;
        match expected {
            Expect::Status(status) => self.status == *status,
            Expect::Json(value) => succeeded_as(JSON) && self.json() == *value,
            Expect::Text(text) => succeeded_as(TEXT) && self.text() == text,
            Expect::Binary(values) => succeeded_as(BINARY) && self.body == binary(values),
            Expect::Error(code, words) => self.is_error(code, words),
        }
    }

    /// Holds every error to the whole format, whichever test provoked it.
    fn is_error(&self, code: &str, words: &str) -> bool {
        if self.media_type() != "application/problem+json" || !statuses(code).contains(&self.status)
        {
            return false;
        }
        let error = self.json();
        let detail = error["detail"].as_str().unwrap();
        error["code"] == code
            && error["status"] == self.status
            && error["title"].is_string()
            && detail.contains(words)
            && !detail.contains(char::is_control)
            && self.body.len() < 1000
            && (self.status != 503 || self.header("retry-after").parse::<u32>().is_ok())
    }
}

fn statuses(code: &str) -> &[u16] {
    match code {
        "malformed" => &[400],
        "unauthorized" => &[401],
        "forbidden" => &[403],
        "not_found" => &[404],
        "method_not_allowed" => &[405],
        "not_acceptable" => &[406],
        "timeout" => &[408],
        "precondition_failed" => &[412],
        "too_large" => &[413, 414, 431],
        "unsupported_media_type" => &[415],
        "invalid" | "overflow" => &[422],
        "corrupt" => &[500],
        "overloaded" | "store_unavailable" => &[503],
        "store_full" => &[507],
        _ => panic!("no status is listed for {code}"),
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {} {}",
            self.status,
            self.media_type(),
            excerpt(&self.body)
        )
    }
}
