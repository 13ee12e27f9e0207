//! Flags, each of which is also an environment variable.

use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::time::Duration;

use axum::http::Uri;
use bytesize::ByteSize;
use clap::builder::NonEmptyStringValueParser;
use clap::{Parser, Subcommand, ValueEnum};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::instances::Location;

const MIN_MEMORY: usize = 16 << 20;

/// Answers Circus, Wrong Queue and Autotune queries over HTTP.
#[derive(Parser)]
#[command(name = "solverd", version)]
pub struct Config {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// The address to serve on. Port 0 takes a free port, which is logged
    #[arg(long, env = "SOLVERD_LISTEN", global = true, value_name = "ADDRESS", value_parser = address)]
    #[arg(default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,

    /// Where instances are kept: a folder, s3://bucket/prefix, or none for a pure cache
    #[arg(long, env = "SOLVERD_STORE", default_value = "./solverd-data")]
    pub store: Location,

    /// Delete instances that have not been posted for this long, such as 7d [default: never]
    #[arg(long, env = "SOLVERD_EXPIRE_AFTER", value_name = "AGE", value_parser = age)]
    pub expire_after: Option<Duration>,

    /// Memory for the cache and requests in flight [default: half of the container's or machine's]
    #[arg(long, env = "SOLVERD_MEMORY", value_name = "SIZE", value_parser = memory)]
    memory: Option<usize>,

    /// The largest request body, after decompression
    #[arg(long, env = "SOLVERD_MAX_BODY", value_name = "SIZE", value_parser = size, default_value = "256MiB")]
    pub max_body: usize,

    /// Threads for solving [default: the cores it may use]
    #[arg(long, env = "SOLVERD_THREADS", value_name = "COUNT")]
    threads: Option<NonZeroUsize>,

    /// Require "Authorization: Bearer TOKEN" on /v1 and /metrics
    #[arg(long, env = "SOLVERD_TOKEN", hide_env_values = true, value_parser = NonEmptyStringValueParser::new())]
    pub token: Option<String>,

    /// A browser origin that may call the API, such as https://app.example. Repeat it, or use commas
    #[arg(long, env = "SOLVERD_CORS_ORIGIN", value_name = "ORIGIN", value_parser = origin, value_delimiter = ',')]
    pub cors_origin: Vec<String>,

    /// Drop a client that stalls for this long, or that falls this far behind 64 KiB a second
    #[arg(long, env = "SOLVERD_STALL_TIMEOUT", value_name = "TIME", value_parser = duration, default_value = "20s")]
    pub stall_timeout: Duration,

    /// How logs are written to standard error
    #[arg(
        long,
        env = "SOLVERD_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text"
    )]
    pub log_format: LogFormat,
}

#[derive(Subcommand, Clone, Copy)]
pub enum Command {
    /// Exit 0 if the server at --listen is ready
    Healthcheck,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum LogFormat {
    Text,
    Json,
}

impl Config {
    pub fn memory(&self) -> Result<usize, &'static str> {
        let half = || {
            Some(
                usize::try_from(memory_limit()? / 2)
                    .unwrap_or(usize::MAX)
                    .max(MIN_MEMORY),
            )
        };
        self.memory
            .or_else(half)
            .ok_or("cannot tell how much memory this machine has; set --memory")
    }

    pub fn threads(&self) -> usize {
        self.threads
            .or(std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get)
    }
}

/// The memory of this process's control group, or else of the machine.
fn memory_limit() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing(),
        );
        system.process(pid)?.cgroup_limits()
    });
    let groups = own_group.into_iter().chain(system.cgroup_limits());
    groups
        .map(|limits| limits.total_memory)
        .chain([system.total_memory()])
        .filter(|&bytes| bytes > 0)
        .min()
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let addresses = text
        .to_socket_addrs()
        .ok()
        .and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    addresses.ok_or("expected a host and a port, such as 127.0.0.1:8080 or 0.0.0.0:8080")
}

fn size(text: &str) -> Result<usize, &'static str> {
    let bytes = text
        .parse::<ByteSize>()
        .ok()
        .and_then(|size| isize::try_from(size.as_u64()).ok());
    bytes
        .filter(|&bytes| bytes > 0)
        .map(isize::cast_unsigned)
        .ok_or("expected a size such as 512MiB")
}

fn memory(text: &str) -> Result<usize, &'static str> {
    Some(size(text)?)
        .filter(|&bytes| bytes >= MIN_MEMORY)
        .ok_or("it must be at least 16MiB")
}

/// At most a century, so that it can be added to any clock.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = humantime::parse_duration(text)
        .ok()
        .filter(|duration| !duration.is_zero());
    let century = Duration::from_hours(100 * 365 * 24);
    duration
        .map(|duration| duration.min(century))
        .ok_or("expected a time such as 30s, 12h or 7d")
}

fn age(text: &str) -> Result<Duration, &'static str> {
    if text == "never" {
        Ok(Duration::MAX)
    } else {
        duration(text)
    }
}

/// An origin as a browser writes it: lower case, with no final slash and no default port.
fn origin(text: &str) -> Result<String, &'static str> {
    let uri = text
        .trim()
        .to_ascii_lowercase()
        .parse::<Uri>()
        .ok()
        .filter(|uri| uri.path() == "/" && uri.query().is_none());
    match uri
        .as_ref()
        .and_then(|uri| Some((uri.scheme_str()?, uri.host()?, uri.port_u16())))
    {
        Some((scheme, host, _)) if scheme.contains('*') || host.contains('*') => {
            Err("list each origin: * is not allowed")
        }
        Some(
            (scheme @ "http", host, Some(80))
            | (scheme @ "https", host, Some(443))
            | (scheme, host, None),
        ) => Ok(format!("{scheme}://{host}")),
        Some((scheme, host, Some(port))) => Ok(format!("{scheme}://{host}:{port}")),
        None => Err("expected a scheme and a host with no path, such as https://app.example"),
    }
}
