//! A wide receive window, for the first few connections.
//!
//! Linux sizes a socket's buffer by the round trip, so a client that is close by gets a small one.
//! That client and the server then take turns at a large upload, and wake each other for every turn.

use nix::sys::socket::setsockopt;
use nix::sys::socket::sockopt::SetUsize;
use nix::{libc, setsockopt_impl};
use tokio::net::TcpStream;

const WINDOW_BYTES: usize = 2 << 20;

/// The kernel's buffers count towards a container's memory, so only this many are widened at a time.
/// A server with more connections has other work to do between turns.
const MAX_WIDENED: i64 = 4;

#[derive(Clone)]
struct ReceiveLowWater;
setsockopt_impl!(
    ReceiveLowWater,
    libc::SOL_SOCKET,
    libc::SO_RCVLOWAT,
    usize,
    SetUsize
);

/// Widens the window of a new connection, unless too many others are open.
///
/// Raising the low-water mark makes Linux grow the buffer to hold that much, and the buffer stays
/// when the mark is lowered again. `SO_RCVBUF` would be cut to `rmem_max`, which is usually small,
/// and would stop the buffer from growing further for a distant client.
pub fn widen(stream: &TcpStream, open_connections: i64) {
    if open_connections <= MAX_WIDENED {
        setsockopt(stream, ReceiveLowWater, &WINDOW_BYTES).ok();
        setsockopt(stream, ReceiveLowWater, &1).ok();
    }
}

#[cfg(test)]
mod tests {
    use socket2::SockRef;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn the_buffer_grows_on_a_quiet_server_and_one_byte_still_arrives() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        for (open_connections, grows) in [(1, true), (MAX_WIDENED + 1, false)] {
            let mut client = TcpStream::connect(listener.local_addr().unwrap())
                .await
                .unwrap();
            let (mut stream, _) = listener.accept().await.unwrap();
            let size = |stream| SockRef::from(stream).recv_buffer_size().unwrap();
            let before = size(&stream);
            widen(&stream, open_connections);
            assert_eq!(size(&stream) > before, grows && before < WINDOW_BYTES);
            client.write_u8(7).await.unwrap();
            assert_eq!(stream.read_u8().await.unwrap(), 7);
        }
    }
}
