//! One connection: HTTP/1.1 under time limits, and a close that lets the client read a refusal.

use std::convert::Infallible;
use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use axum::http::header::CONNECTION;
use axum::http::{HeaderValue, Request, StatusCode};
use futures_util::FutureExt;
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tower::ServiceExt;

use super::App;
use super::error::{Code, Error, PROBLEM_JSON};
use super::pace::Pace;

const MAX_HEAD_BYTES: usize = 32 * 1024;
const BUFFER_BYTES: usize = 128 * 1024;

/// How much of a refused upload is read and thrown away, for how long, and for how long during a stop.
const DRAIN_BYTES: usize = 1 << 30;
const DRAIN_TIME: Duration = Duration::from_secs(30);
const DRAIN_TIME_STOPPING: Duration = Duration::from_secs(2);

pub(super) async fn serve(app: Arc<App>, router: Router, stream: TcpStream) {
    stream.set_nodelay(true).ok();
    let mut socket = Socket {
        stream,
        pace: Pace::new(app.config.stall_timeout),
        unreadable: None,
    };
    let refused_upload = &AtomicBool::new(false);
    let service = service_fn(|request: Request<Incoming>| {
        let (has_body, responding) = (
            !request.body().is_end_stream(),
            router.clone().oneshot(request),
        );
        async move {
            let mut response = responding.await?;
            // Only a 422 is sure to have come after the whole body.
            if has_body
                && response.status().as_u16() >= 400
                && response.status() != StatusCode::UNPROCESSABLE_ENTITY
            {
                response
                    .headers_mut()
                    .insert(CONNECTION, HeaderValue::from_static("close"));
                refused_upload.store(true, Ordering::Relaxed);
            }
            Ok::<_, Infallible>(response)
        }
    });
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(app.config.stall_timeout);
        http.max_header_size(MAX_HEAD_BYTES)
            .max_buf_size(BUFFER_BYTES);
        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut socket), service));
        // A connection's errors are its client's doing, and there is nobody to tell.
        tokio::select! {
            biased;
            _ = &mut connection => {}
            () = app.stopping.cancelled() => {
                connection.as_mut().graceful_shutdown();
                connection.await.ok();
            }
        }
    }
    if socket.unreadable.is_some() || refused_upload.load(Ordering::Relaxed) {
        tokio::select! {
            _ = timeout(DRAIN_TIME, socket.close_gently(app.config.stall_timeout)) => {}
            () = app.stopping.cancelled().then(|()| sleep(DRAIN_TIME_STOPPING)) => {}
        }
    }
}

/// A stream that gives up on a client that does not read.
struct Socket {
    stream: TcpStream,
    pace: Pace,
    /// The status of hyper's own reply to a request that it could not parse, which is held back.
    unreadable: Option<StatusCode>,
}

impl Socket {
    /// Closing with unread input resets the connection, and a client that is still sending would
    /// lose the reply. So the server closes its own half and reads on.
    async fn close_gently(mut self, silence: Duration) -> io::Result<()> {
        if let Some(status) = self.unreadable {
            self.stream
                .write_all(unreadable_reply(status).as_bytes())
                .await?;
        }
        self.stream.shutdown().await?;
        let (mut scrap, mut drained) = (vec![0; BUFFER_BYTES / 2], 0);
        while drained < DRAIN_BYTES
            && let read @ 1.. = timeout(silence, self.stream.read(&mut scrap)).await??
        {
            drained += read;
        }
        Ok(())
    }
}

/// hyper answers what it cannot parse by itself, with no body and no hook to give it one. Such a
/// reply is known by its shape: every error of ours has a body.
fn hypers_own_refusal(buffers: &[IoSlice<'_>]) -> Option<StatusCode> {
    let [head] = buffers else { return None };
    let status = head
        .strip_prefix(b"HTTP/1.1 ")?
        .get(..3)
        .filter(|status| status[0] == b'4')?;
    let is_bare =
        head.len() < 200 && memchr::memmem::find(head, b"\r\ncontent-length: 0\r\n").is_some();
    StatusCode::from_bytes(status).ok().filter(|_| is_bare)
}

fn unreadable_reply(status: StatusCode) -> String {
    let error = match status {
        StatusCode::BAD_REQUEST => Error::malformed(
            "the request is not well-formed HTTP/1.1; spaces in a URL must be escaped",
        ),
        _ => Error {
            status,
            ..Error::new(
                Code::TooLarge,
                "the URL and headers may take 32 KiB and 100 lines at most",
            )
        },
    };
    let (body, title) = (error.json(), error.title());
    let headers = format!(
        "content-type: {PROBLEM_JSON}\r\ncontent-length: {}\r\nconnection: close",
        body.len()
    );
    format!(
        "HTTP/1.1 {} {title}\r\n{headers}\r\n\r\n{body}",
        status.as_u16()
    )
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffers: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if let Some(status) = hypers_own_refusal(buffers) {
            self.unreadable = Some(status);
            return Poll::Ready(Ok(buffers[0].len()));
        }
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, buffers);
        let written = self
            .pace
            .watch(context, written, |written| *written.as_ref().unwrap_or(&0));
        written.map(|written| written.unwrap_or_else(|| Err(io::ErrorKind::TimedOut.into())))
    }

    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(buffer)])
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// Left to [`serve`], which may have more to say.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
