//! The process: flags, logs, signals and the exit code.

pub mod config;

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use crate::cli::config::{Command, Config, LogFormat};
use crate::http;

/// Does what the `solverd` command does with these arguments, the first of which is its name.
///
/// With no others it serves until SIGTERM or Ctrl-C. It starts a runtime of its own, so call it
/// from outside any other.
///
/// ```no_run
/// let exit_code = solverd::run(["solverd", "--listen", "127.0.0.1:9000", "--store", "none"]);
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    let config = match Config::try_parse_from(arguments) {
        Ok(config) => config,
        Err(usage) => {
            usage.print().ok();
            return ExitCode::from(usage.exit_code() as u8);
        }
    };
    let logs = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    // Either fails only if a program that embeds the server has set up its own logs.
    match config.log_format {
        LogFormat::Text => logs.try_init().ok(),
        LogFormat::Json => logs.json().flatten_event(true).try_init().ok(),
    };
    let outcome = match config.command {
        Some(Command::Healthcheck) => healthcheck(config.listen),
        None => serve(config),
    };
    outcome
        .inspect_err(|error| tracing::error!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn serve(config: Config) -> Result<(), Box<dyn Error>> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        let mut stop = std::pin::pin!(stop_signal()?);
        tokio::select! {
            server = http::Server::start(config) => server?.serve_until(stop).await,
            () = &mut stop => {}
        }
        Ok(())
    });
    // Work whose client has gone need not finish.
    runtime.shutdown_background();
    outcome
}

/// Listens from the moment it is called: process 1 ignores a signal that has no handler.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

fn healthcheck(mut address: SocketAddr) -> Result<(), Box<dyn Error>> {
    const PATIENCE: Duration = Duration::from_secs(2);
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    let ask = || -> io::Result<[u8; 12]> {
        let (mut stream, mut status_line) =
            (TcpStream::connect_timeout(&address, PATIENCE)?, [0; 12]);
        stream.set_read_timeout(Some(PATIENCE))?;
        stream
            .write_all(b"GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
        stream.read_exact(&mut status_line).map(|()| status_line)
    };
    match ask() {
        Ok(status_line) if &status_line == b"HTTP/1.1 200" => Ok(()),
        Ok(status_line) => {
            Err(format!("{address} is not ready: {}", status_line.escape_ascii()).into())
        }
        Err(error) => Err(format!("no answer from {address}: {error}").into()),
    }
}
