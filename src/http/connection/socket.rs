//! The stream that hyper is given. It reports what passes, and gives up on a client that does not
//! read.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::http::StatusCode;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;

use super::activity::{Activity, Phase};
use super::parse_error;
use super::stall::StallTimer;

/// The server sees no progress while a client reads what the two kernels already hold, so bytes
/// that were written earn time in advance, up to this many. Linux asks for more once a sixteenth of
/// the receive buffer is free, and by default that buffer grows to 32 MiB at most.
const READER_CREDIT_BYTES: usize = 2 << 20;

/// The most that the kernel takes beyond what it can send at once. Left alone it takes megabytes,
/// which would earn the whole credit for a client that has read nothing.
#[cfg(target_os = "linux")]
const MAX_UNSENT_BYTES: u32 = 128 * 1024;

/// How much of a refused upload is read and thrown away, and how much at a time.
const DRAIN_BYTES: usize = 1 << 30;
const DRAIN_BUFFER_BYTES: usize = 64 * 1024;

pub struct Socket {
    stream: TcpStream,
    activity: Arc<Activity>,
    stall_timer: StallTimer,
    /// The status of hyper's reply to a request that it could not parse. That reply is held back.
    pub parse_error: Option<StatusCode>,
}

impl Socket {
    pub fn new(stream: TcpStream, activity: Arc<Activity>, stall_timeout: Duration) -> Self {
        stream.set_nodelay(true).ok();
        #[cfg(target_os = "linux")]
        socket2::SockRef::from(&stream)
            .set_tcp_notsent_lowat(MAX_UNSENT_BYTES)
            .ok();
        Self {
            stream,
            activity,
            stall_timer: StallTimer::new(stall_timeout, READER_CREDIT_BYTES),
            parse_error: None,
        }
    }

    pub fn may_have_unread_input(&self) -> bool {
        self.parse_error.is_some() || self.activity.has_unread_body()
    }

    /// Closing with unread input resets the connection, and a client that is still sending would
    /// lose the reply. So the server sends any `refusal`, closes its own half and reads on.
    pub async fn close_gently(&mut self, refusal: Option<String>) -> io::Result<()> {
        if let Some(reply) = refusal {
            self.stream.write_all(reply.as_bytes()).await?;
        }
        self.stream.shutdown().await?;
        let mut buffer = vec![0; DRAIN_BUFFER_BYTES];
        let mut drained = 0;
        while drained < DRAIN_BYTES {
            self.activity.enter(Phase::Draining);
            match self.stream.read(&mut buffer).await? {
                0 => break,
                bytes => drained += bytes,
            }
        }
        Ok(())
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        self.activity
            .advance(&[Phase::Silent, Phase::Idle], Phase::Head);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Socket {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffers: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if let Some(status) = parse_error::recognize(self.activity.state().phase, buffers) {
            self.parse_error = Some(status);
            return Poll::Ready(Ok(buffers[0].len()));
        }
        let stream = Pin::new(&mut self.stream);
        let Poll::Ready(bytes) = stream.poll_write_vectored(context, buffers)? else {
            ready!(self.stall_timer.poll_stalled(context));
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        };
        self.stall_timer.progress(bytes);
        Poll::Ready(Ok(bytes))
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

    /// hyper calls this when it has written everything that it holds.
    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.activity.advance(&[Phase::Flushing], Phase::Idle);
        Poll::Ready(Ok(()))
    }

    /// Does nothing, since [`Socket::close_gently`] may have more to write.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
