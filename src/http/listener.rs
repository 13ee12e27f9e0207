//! The listening socket, whose options every connection inherits.

use std::io;
use std::net::SocketAddr;

use tokio::net::{TcpListener, TcpSocket};

const BACKLOG: u32 = 1024;
const LOOPBACK_RECEIVE_BYTES: u32 = 2 << 20;

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let new = || {
        if address.is_ipv4() {
            TcpSocket::new_v4()
        } else {
            TcpSocket::new_v6()
        }
    };
    let socket = if address.ip().is_loopback() {
        for_loopback(new)?
    } else {
        new()?
    };
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// A new connection spends its first megabytes learning the network: its receive buffer grows step by
/// step, and a congestion control such as BBR paces its replies. Loopback has no network to learn.
fn for_loopback(new: impl Fn() -> io::Result<TcpSocket>) -> io::Result<TcpSocket> {
    let mut socket = new()?;
    socket.set_recv_buffer_size(LOOPBACK_RECEIVE_BYTES).ok();
    // A size once set never grows, so one that the system has cut short is worse than none.
    if socket.recv_buffer_size()? < LOOPBACK_RECEIVE_BYTES {
        socket = new()?;
    }
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&socket)
        .set_tcp_congestion(b"reno")
        .ok();
    Ok(socket)
}
