//! The flags that the server and some of the commands both have.

use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;

use clap::Args;
use clap::builder::BoolishValueParser;

use crate::instances::Location;

#[derive(Args)]
pub struct ListenFlag {
    /// The server's address. Given port 0, a server takes a free port and logs it
    #[arg(long = "listen", env = "SOLVERD_LISTEN")]
    #[arg(value_parser = address, default_value = "127.0.0.1:8080")]
    pub address: SocketAddr,
}

#[derive(Args)]
pub struct StoreFlag {
    /// Where instances are kept: a folder, s3://bucket/prefix, or none
    #[arg(long = "store", env = "SOLVERD_STORE", value_name = "STORE")]
    #[arg(default_value = "./solverd-data")]
    pub location: Location,
}

#[derive(Args)]
pub struct ReadOnlyFlag {
    /// Never write to the store, and refuse to create or delete
    #[arg(long = "read-only", env = "SOLVERD_READ_ONLY")]
    #[arg(value_parser = BoolishValueParser::new())]
    pub is_set: bool,
}

#[derive(Args)]
pub struct ThreadsFlag {
    /// Threads for each kind of work [default: the cores it may use]
    #[arg(long, env = "SOLVERD_THREADS", value_name = "COUNT")]
    #[arg(value_parser = from_one)]
    threads: Option<NonZeroUsize>,
}

impl ThreadsFlag {
    pub fn count(&self) -> usize {
        let cores = || std::thread::available_parallelism().ok();
        self.threads.or_else(cores).map_or(1, NonZeroUsize::get)
    }
}

/// Prefers IPv4 where a name has both kinds of address.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.to_socket_addrs()
        .ok()
        .and_then(|found| found.min_by_key(SocketAddr::is_ipv6))
        .ok_or("expected a host and a port, such as 127.0.0.1:8080 or 0.0.0.0:8080")
}

pub fn from_one(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().or(Err("expected a whole number from 1 up"))
}
