//! `solverd` with no command: the server's log, runtime and signals.

use std::error::Error;
use std::pin::pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, io};

use clap::{Arg, CommandFactory};

use super::config::Config;
use super::log;
use crate::http::Server;
use crate::metrics::Metrics;

pub fn run(config: Config) -> ExitCode {
    let metrics = Arc::new(Metrics::new());
    let _log = log::start(&config, metrics.log_lines_dropped.clone());
    warn_of_unknown_variables();
    match serve(config, metrics) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn serve(config: Config, metrics: Arc<Metrics>) -> Result<(), Box<dyn Error>> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        let mut stop = pin!(stop_signal()?);
        tokio::select! {
            server = Server::start(config, metrics) => server?.serve_until(stop).await,
            () = &mut stop => {}
        }
        Ok(())
    });
    // Work whose client has gone need not finish.
    runtime.shutdown_background();
    outcome
}

/// Listens from the moment it is called, because process 1 ignores a signal that has no handler.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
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

/// A mistyped `SOLVERD_TOKEN` would otherwise leave the server open in silence. The value is not
/// logged, since it may be that token.
fn warn_of_unknown_variables() {
    let command = Config::command();
    let known = Vec::from_iter(command.get_arguments().filter_map(Arg::get_env));
    for (name, value) in env::vars_os() {
        let variable = &*name.to_string_lossy();
        if variable.starts_with("SOLVERD_")
            && !known.contains(&name.as_os_str())
            && !is_service_link(variable, &value.to_string_lossy())
        {
            tracing::warn!(variable, "ignoring an unknown variable; see --help");
        }
    }
}

/// Whether this is one of the variables in which Kubernetes describes a service whose name starts
/// with `solverd`, such as `SOLVERD_SERVICE_HOST` or `SOLVERD_PORT_80_TCP_ADDR`.
fn is_service_link(name: &str, value: &str) -> bool {
    let has_port_number = name
        .split("_PORT_")
        .skip(1)
        .any(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()));
    // `SOLVERD_PORT=tcp://10.0.0.1:80` is a link, but `SOLVERD_PORT=9000` is somebody's guess.
    let is_first_port = name.ends_with("_PORT") && value.contains("://");
    name.ends_with("_SERVICE_HOST")
        || name.contains("_SERVICE_PORT")
        || has_port_number
        || is_first_port
}
