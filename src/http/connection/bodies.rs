//! A request's body under the stall rule, and a reply's. Each tells its connection when it ends.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use axum::BoxError;
use bytes::Bytes;
use bytesize::ByteSize;
use http_body::{Body, Frame, SizeHint};
use hyper::body::Incoming;

use super::activity::{Activity, Phase};
use super::stall::{MIN_BYTES_PER_SECOND, StallTimer};

/// If the client stalls, this fails with an [`io::Error`] of the kind `TimedOut`, whose message is
/// meant for that client.
pub struct RequestBody {
    incoming: Incoming,
    activity: Arc<Activity>,
    stall_timer: StallTimer,
    /// For the error's message.
    stall_timeout: Duration,
    /// Whether the body has been read to its end.
    ended: bool,
    /// Whether reading has failed. hyper then reports an end, though more may be on the way.
    failed: bool,
}

impl RequestBody {
    pub fn new(incoming: Incoming, activity: Arc<Activity>, stall_timeout: Duration) -> Self {
        let ended = incoming.is_end_stream();
        activity.set_unread_body(!ended);
        Self {
            incoming,
            activity,
            stall_timer: StallTimer::new(stall_timeout, 0),
            stall_timeout,
            ended,
            failed: false,
        }
    }

    fn poll_incoming(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let next = ready!(Pin::new(&mut self.incoming).poll_frame(context));
        self.failed |= matches!(next, Some(Err(_)));
        if !self.failed && !self.ended && (next.is_none() || self.incoming.is_end_stream()) {
            self.ended = true;
            self.activity.set_unread_body(false);
        }
        Poll::Ready(next)
    }

    fn stalled(&self) -> io::Error {
        let limit = humantime::format_duration(self.stall_timeout);
        let rate = ByteSize(MIN_BYTES_PER_SECOND.into());
        let detail = format!("the body stalled for {limit}, or came slower than {rate} a second");
        io::Error::new(io::ErrorKind::TimedOut, detail)
    }
}

impl Body for RequestBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let Poll::Ready(next) = self.poll_incoming(context) else {
            ready!(self.stall_timer.poll_stalled(context));
            return Poll::Ready(Some(Err(self.stalled().into())));
        };
        if let Some(Ok(frame)) = &next {
            let bytes = frame.data_ref().map_or(0, Bytes::len);
            self.stall_timer.progress(bytes);
        }
        Poll::Ready(next.map(|frame| Ok(frame?)))
    }

    fn is_end_stream(&self) -> bool {
        self.incoming.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.incoming.size_hint()
    }
}

impl Drop for RequestBody {
    /// A small body has usually come with its head. Taking it keeps the connection open after a
    /// refusal that did not need the body, such as a 404.
    fn drop(&mut self) {
        if !self.ended {
            let _ = self.poll_incoming(&mut Context::from_waker(Waker::noop()));
        }
    }
}

/// hyper drops a reply's body as soon as it has taken the last piece.
pub struct ReplyBody {
    body: axum::body::Body,
    activity: Arc<Activity>,
}

impl ReplyBody {
    pub fn new(body: axum::body::Body, activity: Arc<Activity>) -> Self {
        Self { body, activity }
    }
}

impl Body for ReplyBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        Pin::new(&mut self.body).poll_frame(context)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for ReplyBody {
    fn drop(&mut self) {
        self.activity.enter(Phase::Flushing);
    }
}
