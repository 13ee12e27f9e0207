//! The outermost layer: a request's id, its line in the log, and its metrics.

use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, HeaderValue, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tracing::Level;

use super::app::AppState;
use super::error::{Code, Error};
use super::guard;
use super::headers::{REQUEST_ID, TRACEPARENT};
use super::tokens::fingerprint;
use crate::metrics::{DurationLabels, Metrics, RequestLabels};
use crate::report::{Report, Stage};

/// Any other method is counted as `other`, so that clients cannot invent labels.
const METHODS: [&str; 5] = ["GET", "POST", "DELETE", "HEAD", "OPTIONS"];
const OTHER_METHOD: &str = "other";
pub const MAX_LOGGED_PATH: usize = 200;

/// The other end of a request's connection. It is in every request's extensions.
#[derive(Clone, Copy)]
pub struct Peer(pub SocketAddr);

pub async fn observe(State(app): AppState, request: Request, next: Next) -> Response {
    let began = Instant::now();
    let summary = Summary::of(&request);
    let (mut response, report) = match guard::require_one_host(&request) {
        Ok(()) => Report::collect(next.run(request)).await,
        Err(error) => (error.into_response(), Report::default()),
    };
    summary.finish(&app.metrics, &mut response, &report, began.elapsed());
    response
}

/// Does the same for the refusal of a request that could not be parsed.
pub fn observe_unparsed(metrics: &Metrics, peer: Peer, response: &mut Response) {
    let summary = Summary {
        id: new_request_id(),
        peer: Some(peer),
        method: OTHER_METHOD,
        uri: None,
        route: None,
        traceparent: None,
    };
    summary.finish(metrics, response, &Report::default(), Duration::ZERO);
}

/// What is remembered of a request while its handler has it.
struct Summary {
    id: HeaderValue,
    peer: Option<Peer>,
    method: &'static str,
    uri: Option<Uri>,
    route: Option<MatchedPath>,
    traceparent: Option<HeaderValue>,
}

impl Summary {
    fn of(request: &Request) -> Self {
        let method = METHODS.into_iter().find(|known| request.method() == known);
        Self {
            id: request_id(request.headers()),
            peer: request.extensions().get().copied(),
            method: method.unwrap_or(OTHER_METHOD),
            uri: Some(request.uri().clone()),
            route: request.extensions().get().cloned(),
            traceparent: request.headers().get(TRACEPARENT).cloned(),
        }
    }

    /// Counts and logs the request, and adds the headers that every reply has.
    fn finish(
        self,
        metrics: &Metrics,
        response: &mut Response,
        report: &Report,
        elapsed: Duration,
    ) {
        self.count(metrics, response, elapsed);
        self.log(response, report, elapsed);

        let headers = response.headers_mut();
        headers.insert(REQUEST_ID, self.id);
        headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        headers
            .entry(CACHE_CONTROL)
            .or_insert(HeaderValue::from_static("no-store"));
    }

    fn route(&self) -> &str {
        self.route.as_ref().map_or("unmatched", MatchedPath::as_str)
    }

    fn is_probe(&self) -> bool {
        guard::is_probe(self.route())
    }

    fn count(&self, metrics: &Metrics, response: &Response, elapsed: Duration) {
        let labels = RequestLabels {
            method: self.method,
            route: self.route().to_owned(),
            status: response.status().as_u16(),
        };
        metrics.requests.get_or_create(&labels).inc();
        let labels = DurationLabels {
            method: labels.method,
            route: labels.route,
        };
        metrics
            .request_seconds
            .get_or_create(&labels)
            .observe(elapsed.as_secs_f64());
        if response.status().is_server_error() {
            metrics.server_errors.inc();
        }
        let error = response.extensions().get::<Error>();
        if error.is_some_and(|error| error.code == Code::Overloaded) && !self.is_probe() {
            metrics.shed.inc();
        }
    }

    fn log(&self, response: &Response, report: &Report, elapsed: Duration) {
        let status = response.status();
        let path = self.uri.as_ref().map(Uri::path);
        let error = response.extensions().get::<Error>();
        let micros = |time: Duration| time.as_micros() as u64;
        let micros_in = |stage| report.time_in(stage).map(micros);

        // An event's level must be a constant. A field that is `None` is left out of the line.
        macro_rules! log_at {
            ($level:expr) => {
                tracing::event!(
                    $level,
                    request_id = self.id.to_str().ok(),
                    client = self.peer.map(|peer| display(peer.0)),
                    token = report.token.as_ref().map(fingerprint),
                    method = self.method,
                    path = path.map(|path| &path[..path.floor_char_boundary(MAX_LOGGED_PATH)]),
                    status = status.as_u16(),
                    micros = micros(elapsed),
                    instance = report.instance.map(display),
                    queries = report.queries,
                    receive_micros = micros_in(Stage::Receive),
                    wait_micros = micros_in(Stage::Wait),
                    read_micros = micros_in(Stage::Read),
                    build_micros = micros_in(Stage::Build),
                    answer_micros = micros_in(Stage::Answer),
                    store_micros = micros_in(Stage::Store),
                    trace_id = self.traceparent.as_ref().and_then(trace_id),
                    code = error.map(|error| display(error.code)),
                    detail = error.map(|error| error.to_string()),
                    "request"
                )
            };
        }
        if status.is_server_error() {
            log_at!(Level::WARN);
        } else if status.is_success() && (self.is_probe() || self.route() == "/metrics") {
            log_at!(Level::DEBUG);
        } else {
            log_at!(Level::INFO);
        }
    }
}

/// The client's own id if it is safe to repeat in headers and logs, or else a new one.
fn request_id(headers: &HeaderMap) -> HeaderValue {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    if let Some(id) = headers.get(REQUEST_ID)
        && (1..=64).contains(&id.len())
        && id.as_bytes().iter().all(is_plain)
    {
        return id.clone();
    }
    new_request_id()
}

fn new_request_id() -> HeaderValue {
    // Each `RandomState` has keys of its own.
    let random = RandomState::new().hash_one(());
    HeaderValue::try_from(format!("{random:016x}")).expect("hex digits are a valid header")
}

/// The second part of W3C Trace Context's `VERSION-TRACE-PARENT-FLAGS`, if it is well formed.
fn trace_id(traceparent: &HeaderValue) -> Option<&str> {
    let id = traceparent.to_str().ok()?.split('-').nth(1)?;
    let is_hex = id
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let is_zero = id.bytes().all(|byte| byte == b'0');
    (id.len() == 32 && is_hex && !is_zero).then_some(id)
}
