//! The server's flags, each of which is also an environment variable.

use std::path::PathBuf;
use std::time::Duration;

use axum::http::Uri;
use bytesize::ByteSize;
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ValueEnum};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tracing::Level;

use super::flags::{ListenFlag, ReadOnlyFlag, StoreFlag, ThreadsFlag};
use crate::engine;
use crate::http::{self, TokenSource};
use crate::instances::Access;

const MIN_MEMORY: usize = 16 << 20;

/// Each thread keeps pages of its own outside `--memory`. With more threads than one for this much,
/// those would pass the allowance that the manual gives.
const MEMORY_PER_THREAD: usize = 8 << 20;

#[derive(Args)]
pub struct Config {
    #[command(flatten)]
    listen: ListenFlag,

    #[command(flatten)]
    store: StoreFlag,

    #[command(flatten)]
    read_only: ReadOnlyFlag,

    /// Delete instances that have not been posted for this long, such as 7d [default: never]
    #[arg(long, env = "SOLVERD_EXPIRE_AFTER", value_name = "AGE")]
    #[arg(value_parser = age)]
    pub expire_after: Option<Duration>,

    /// Memory for the cache and requests in flight [default: half of the container's or machine's]
    #[arg(long, env = "SOLVERD_MEMORY", value_name = "SIZE")]
    #[arg(value_parser = memory)]
    memory: Option<usize>,

    /// The largest request body, after decompression
    #[arg(long, env = "SOLVERD_MAX_BODY", value_name = "SIZE")]
    #[arg(value_parser = size, default_value = "256MiB")]
    pub max_body: usize,

    #[command(flatten)]
    threads: ThreadsFlag,

    /// Require "Authorization: Bearer TOKEN" on /v1 and /metrics
    #[arg(long, env = "SOLVERD_TOKEN", hide_env_values = true)]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    pub token: Option<String>,

    /// Like --token, for each line of this file. SIGHUP reads it again
    #[arg(long, env = "SOLVERD_TOKEN_FILE", value_name = "FILE")]
    pub token_file: Option<PathBuf>,

    /// Like --token, but this one may not create or delete
    #[arg(long, env = "SOLVERD_READ_TOKEN", hide_env_values = true)]
    #[arg(value_name = "TOKEN", value_parser = NonEmptyStringValueParser::new())]
    pub read_token: Option<String>,

    /// Like --read-token, for each line of this file. SIGHUP reads it again
    #[arg(long, env = "SOLVERD_READ_TOKEN_FILE", value_name = "FILE")]
    pub read_token_file: Option<PathBuf>,

    /// A browser origin that may call the API, such as https://app.example. Repeat it, or use commas
    #[arg(long, env = "SOLVERD_CORS_ORIGIN", value_name = "ORIGIN")]
    #[arg(value_parser = origin, value_delimiter = ',')]
    pub cors_origin: Vec<String>,

    /// Let caches reuse a reply that has an ETag for this long, such as 10m
    #[arg(long, env = "SOLVERD_MAX_AGE", value_name = "TIME")]
    #[arg(value_parser = duration)]
    pub max_age: Option<Duration>,

    /// Drop a client that stalls for this long, or that falls this far behind 64 KiB a second
    #[arg(long, env = "SOLVERD_STALL_TIMEOUT", value_name = "TIME")]
    #[arg(value_parser = duration, default_value = "20s")]
    pub stall_timeout: Duration,

    /// Close a connection that rests for this long between requests
    #[arg(long, env = "SOLVERD_IDLE_TIMEOUT", value_name = "TIME")]
    #[arg(value_parser = duration, default_value = "11m")]
    pub idle_timeout: Duration,

    /// The least severe events to log. Successful requests are logged at info
    #[arg(long, env = "SOLVERD_LOG_LEVEL", value_name = "LEVEL")]
    #[arg(default_value = "info", ignore_case = true)]
    pub log_level: LogLevel,

    /// How logs are written to standard error
    #[arg(long, env = "SOLVERD_LOG_FORMAT", value_name = "FORMAT")]
    #[arg(default_value = "text")]
    pub log_format: LogFormat,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

impl From<LogLevel> for Level {
    fn from(level: LogLevel) -> Self {
        match level {
            LogLevel::Error => Self::ERROR,
            LogLevel::Warn => Self::WARN,
            LogLevel::Info => Self::INFO,
            LogLevel::Debug => Self::DEBUG,
        }
    }
}

impl Config {
    /// What the server is to do.
    pub fn settings(self) -> Result<http::Settings, &'static str> {
        let expire_after = self.expire_after.filter(|&age| age != Duration::MAX);
        if self.read_only.is_set && expire_after.is_some() {
            return Err(
                "--expire-after deletes instances, which --read-only forbids; leave one of them out",
            );
        }
        let memory = self.memory()?;
        Ok(http::Settings {
            engine: engine::Settings {
                memory,
                max_body: self.max_body,
                threads: self.threads.count().min(memory / MEMORY_PER_THREAD),
            },
            listen: self.listen.address,
            store: self.store.location,
            access: if self.read_only.is_set {
                Access::ReadOnly
            } else {
                Access::ReadWrite
            },
            expire_after,
            write_tokens: TokenSource {
                token: self.token,
                file: self.token_file,
            },
            read_tokens: TokenSource {
                token: self.read_token,
                file: self.read_token_file,
            },
            cors_origins: self.cors_origin,
            max_age: self.max_age,
            stall_timeout: self.stall_timeout,
            idle_timeout: self.idle_timeout,
        })
    }

    fn memory(&self) -> Result<usize, &'static str> {
        if let Some(memory) = self.memory {
            return Ok(memory);
        }
        let limit =
            memory_limit().ok_or("cannot tell how much memory this machine has; set --memory")?;
        let half = usize::try_from(limit / 2).unwrap_or(usize::MAX);
        Ok(half.max(MIN_MEMORY))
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

fn size(text: &str) -> Result<usize, &'static str> {
    match text.parse().map(|ByteSize(bytes)| isize::try_from(bytes)) {
        Ok(Ok(bytes @ 1..)) => Ok(bytes.cast_unsigned()),
        _ => Err("expected a size such as 512MiB"),
    }
}

fn memory(text: &str) -> Result<usize, &'static str> {
    match size(text)? {
        bytes @ MIN_MEMORY.. => Ok(bytes),
        _ => Err("it must be at least 16MiB"),
    }
}

/// Cuts a time to a century, so that it can be added to any clock.
fn duration(text: &str) -> Result<Duration, &'static str> {
    const CENTURY: Duration = Duration::from_hours(100 * 365 * 24);
    match humantime::parse_duration(text) {
        Ok(Duration::ZERO) => Err("it must be longer than zero"),
        Ok(duration) => Ok(duration.min(CENTURY)),
        Err(_) => Err("expected a time such as 30s, 12h or 7d"),
    }
}

fn age(text: &str) -> Result<Duration, &'static str> {
    if text == "never" {
        Ok(Duration::MAX)
    } else {
        duration(text)
    }
}

/// Writes an origin as a browser does: in lower case, with no final slash and no default port.
fn origin(text: &str) -> Result<String, &'static str> {
    const EXPECTED: &str = "expected a scheme and a host with no path, such as https://app.example";
    let text = text.trim().to_ascii_lowercase();
    let uri: Uri = text.parse().map_err(|_| EXPECTED)?;
    let scheme = uri.scheme_str().ok_or(EXPECTED)?;
    let host = uri.host().ok_or(EXPECTED)?;
    if uri.path() != "/" || uri.query().is_some() {
        return Err(EXPECTED);
    }
    if text.contains('*') {
        return Err("list each origin: * is not allowed");
    }
    Ok(match (scheme, uri.port_u16()) {
        (_, None) | ("http", Some(80)) | ("https", Some(443)) => format!("{scheme}://{host}"),
        (_, Some(port)) => format!("{scheme}://{host}:{port}"),
    })
}
