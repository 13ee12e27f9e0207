//! `solverd healthcheck`, for images that hold no HTTP client.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(2);
const REQUEST: &[u8] = b"GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
const READY: [u8; 12] = *b"HTTP/1.1 200";

/// Succeeds if the server that listens on `address` is ready.
pub fn run(mut address: SocketAddr) -> Result<(), String> {
    if address.ip().is_unspecified() {
        address.set_ip(match address {
            SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
            SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
        });
    }
    match status(address) {
        Ok(READY) => Ok(()),
        Ok(other) => Err(format!("{address} is not ready: {}", other.escape_ascii())),
        Err(error) => Err(format!("no answer from {address}: {error}")),
    }
}

/// The reply, as far as its status code.
fn status(address: SocketAddr) -> io::Result<[u8; READY.len()]> {
    let mut stream = TcpStream::connect_timeout(&address, TIMEOUT)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.write_all(REQUEST)?;
    let mut status = [0; READY.len()];
    stream.read_exact(&mut status)?;
    Ok(status)
}
