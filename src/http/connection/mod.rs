//! One connection: HTTP/1.1 under time limits, and a close that lets the client read a refusal.
//!
//! | the server waits for | limit | kept by |
//! | --- | --- | --- |
//! | the next request | `--idle-timeout` | [`activity`] |
//! | the first request, or the rest of a head | `--stall-timeout` | [`activity`] |
//! | a request's body | the [`stall`] rule | [`bodies`] |
//! | the client to read | the [`stall`] rule | [`socket`] |

mod activity;
mod bodies;
mod parse_error;
mod slots;
mod socket;
mod stall;
#[cfg(target_os = "linux")]
mod window;

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::header::{CONNECTION, CONTENT_LENGTH};
use axum::http::{HeaderValue, Request, Response, StatusCode};
use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tower::ServiceExt;

use super::app::App;
use super::observe::Peer;
use activity::Phase;
use bodies::{ReplyBody, RequestBody};
use parse_error::MAX_HEAD_BYTES;
pub use slots::{Slot, Slots};
use socket::Socket;

const BUFFER_BYTES: usize = 128 * 1024;

/// How long the rest of a refused upload is read and thrown away.
const DRAIN_TIME: Duration = Duration::from_secs(30);
const DRAIN_TIME_WHEN_STOPPING: Duration = Duration::from_secs(2);

pub(super) struct Connection {
    pub app: Arc<App>,
    pub router: Router,
    pub peer: Peer,
    pub slot: Slot,
}

impl Connection {
    pub async fn serve(self, stream: TcpStream) {
        #[cfg(target_os = "linux")]
        window::widen(&stream, self.app.metrics.open_connections.get());
        let settings = &self.app.settings;
        let activity = self.slot.activity();
        let mut socket = Socket::new(stream, activity.clone(), settings.stall_timeout);
        let serving = async {
            if let Err(error) = self.serve_requests(&mut socket).await {
                tracing::debug!(client = %self.peer.0, ?error, "a connection failed");
            }
            if socket.may_have_unread_input() {
                let refuse = |status| parse_error::refuse(status, &self.app.metrics, self.peer);
                let refusal = socket.parse_error.map(refuse);
                let stopping = self.app.stopping.cancelled();
                tokio::select! {
                    _ = timeout(DRAIN_TIME, socket.close_gently(refusal)) => {}
                    () = stopping.then(|()| sleep(DRAIN_TIME_WHEN_STOPPING)) => {}
                }
            }
        };
        tokio::select! {
            // A request that has just arrived saves its connection from being closed.
            biased;
            () = serving => {}
            () = activity.timed_out(settings.idle_timeout, settings.stall_timeout) => {
                tracing::debug!(client = %self.peer.0, "closed a connection that timed out");
            }
            () = activity.evicted() => {
                tracing::debug!(client = %self.peer.0, "closed an idle connection to make room");
            }
        }
    }

    async fn serve_requests(&self, socket: &mut Socket) -> hyper::Result<()> {
        let service = service_fn(|request| self.respond(request));
        let connection = http1::Builder::new()
            .half_close(true)
            .max_header_size(MAX_HEAD_BYTES)
            .max_buf_size(BUFFER_BYTES)
            .serve_connection(TokioIo::new(socket), service);
        let mut connection = pin!(connection);
        tokio::select! {
            biased;
            outcome = &mut connection => outcome,
            () = self.app.stopping.cancelled() => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        }
    }

    async fn respond(&self, request: Request<Incoming>) -> Result<Response<ReplyBody>, Infallible> {
        let activity = self.slot.activity();
        activity.enter(Phase::Serving);
        let stall_timeout = self.app.settings.stall_timeout;
        let mut request =
            request.map(|body| RequestBody::new(body, activity.clone(), stall_timeout));
        request.extensions_mut().insert(self.peer);

        let mut response = self.router.clone().oneshot(request).await?;
        // axum gives every empty body a length of 0, which hyper passes on in reply to HEAD.
        if response.status() == StatusCode::NOT_MODIFIED {
            response.headers_mut().remove(CONTENT_LENGTH);
        }
        if activity.has_unread_body() {
            let close = HeaderValue::from_static("close");
            response.headers_mut().insert(CONNECTION, close);
        }
        Ok(response.map(|body| ReplyBody::new(body, activity.clone())))
    }
}
