//! `solverd healthcheck`, for images that hold no HTTP client.

use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(2);
const REQUEST: &[u8] = b"GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
const READY: [u8; 12] = *b"HTTP/1.1 200";

/// Succeeds if the server that listens on `address` is ready.
pub fn run(address: SocketAddr) -> Result<(), String> {
    match status(address) {
        Ok(READY) => Ok(()),
        Ok(other) => Err(format!("{address} is not ready: {}", other.escape_ascii())),
        Err(error) => Err(format!("no answer from {address}: {error}")),
    }
}

/// A server that listens on every address is reached through loopback, which may lack IPv6.
fn connect(address: SocketAddr) -> io::Result<TcpStream> {
    let to = |ip: IpAddr| TcpStream::connect_timeout(&(ip, address.port()).into(), TIMEOUT);
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => to(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => {
            to(Ipv6Addr::LOCALHOST.into()).or_else(|_| to(Ipv4Addr::LOCALHOST.into()))
        }
        _ => TcpStream::connect_timeout(&address, TIMEOUT),
    }
}

/// The reply, as far as its status code.
fn status(address: SocketAddr) -> io::Result<[u8; READY.len()]> {
    let mut stream = connect(address)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.write_all(REQUEST)?;
    let mut status = [0; READY.len()];
    stream.read_exact(&mut status)?;
    Ok(status)
}
