//! Requests that are not well-formed HTTP.
//!
//! hyper refuses these by itself, with no body and no hook to give it one. So the socket holds that
//! reply back, and sends one with the same status and the usual problem details.

use std::io::IoSlice;
use std::time::SystemTime;

use axum::http::StatusCode;
use axum::http::header::{CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, DATE};
use axum::response::IntoResponse;

use super::activity::Phase;
use crate::http::error::{Code, Error, PROBLEM_JSON, problem_json, title};
use crate::http::observe::{Peer, observe_unparsed};
use crate::metrics::Metrics;

/// The limit on a request's URL and headers together.
pub const MAX_HEAD_BYTES: usize = 32 * 1024;

/// The status in `buffers`, if they are hyper's own refusal. Nothing else is written while no
/// request is being served.
pub fn recognize(phase: Phase, buffers: &[IoSlice<'_>]) -> Option<StatusCode> {
    match buffers {
        [head] if !phase.is_busy() => {
            let status = head.split(|&byte| byte == b' ').nth(1)?;
            StatusCode::from_bytes(status).ok()
        }
        _ => None,
    }
}

/// Logs and counts the refusal, and gives the whole reply that is sent in place of hyper's.
pub fn refuse(status: StatusCode, metrics: &Metrics, peer: Peer) -> String {
    let error = if status == StatusCode::BAD_REQUEST {
        Error::malformed("the request is not well-formed HTTP/1.1; spaces in a URL must be escaped")
    } else {
        let kibibytes = MAX_HEAD_BYTES / 1024;
        let detail = format!("the URL and headers may take {kibibytes} KiB and 100 lines at most");
        Error::new(Code::TooLarge, detail)
    };
    let body = problem_json(status, &error);
    let headers = [
        (CONTENT_TYPE, PROBLEM_JSON.to_owned()),
        (CONTENT_LENGTH, body.len().to_string()),
        (CONNECTION, "close".to_owned()),
        (DATE, httpdate::fmt_http_date(SystemTime::now())),
    ];
    let mut head = (status, headers).into_response();
    head.extensions_mut().insert(error);
    observe_unparsed(metrics, peer, &mut head);

    let mut reply = format!("HTTP/1.1 {} {}\r\n", status.as_u16(), title(status));
    for (name, value) in head.headers() {
        reply += &format!("{name}: {}\r\n", value.to_str().unwrap_or_default());
    }
    reply + "\r\n" + &body
}

#[cfg(test)]
mod tests {
    use axum::http::Response;
    use hyper::server::conn::http1;
    use hyper::service::service_fn;
    use hyper_util::rt::TokioIo;
    use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

    use super::*;

    /// What hyper writes by itself in reply to `request`.
    async fn hypers_reply(request: &str) -> String {
        let (mut client, server) = duplex(1 << 20);
        client.write_all(request.as_bytes()).await.unwrap();
        let service = service_fn(|_| async { Err::<Response<String>, _>("it was parsed") });
        let outcome = http1::Builder::new()
            .max_header_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(server), service)
            .await;
        assert!(outcome.unwrap_err().is_parse());
        let mut reply = String::new();
        client.read_to_string(&mut reply).await.unwrap();
        reply
    }

    /// If this fails after an upgrade, see whether hyper now has a hook that can replace this file.
    #[tokio::test]
    async fn hyper_still_refuses_with_a_bare_head() {
        let with_headers = |lines: &str| format!("GET / HTTP/1.1\r\n{lines}\r\n");
        for (request, status) in [
            ("good morning\r\n\r\n".to_owned(), 400),
            (with_headers("Content-Length: some\r\n"), 400),
            (with_headers(&"A: 1\r\n".repeat(101)), 431),
            (with_headers(&format!("A: {:32768}\r\n", 1)), 431),
        ] {
            let reply = hypers_reply(&request).await;
            assert!(reply.contains("\r\ncontent-length: 0\r\n"), "{reply}");
            assert!(reply.ends_with("\r\n\r\n"), "{reply}");

            let buffers = [IoSlice::new(reply.as_bytes())];
            assert_eq!(recognize(Phase::Head, &buffers).unwrap(), status);
            assert_eq!(recognize(Phase::Serving, &buffers), None);
        }
    }
}
