//! `solverd` with no command: the server's log, runtime and signals.

use std::error::Error;
use std::io;
use std::process::ExitCode;
use std::sync::Arc;

use futures_util::{Stream, stream};
use tokio::runtime::Builder;

use super::config::Config;
use super::{exit_code, log, runtime, terminal, variables};
use crate::http::Server;
use crate::metrics::Metrics;

pub fn run(config: Config) -> ExitCode {
    let metrics = Arc::new(Metrics::new());
    let _log = match log::start(&config, metrics.log_lines_dropped.clone()) {
        Ok(log) => log,
        Err(error) => return exit_code(Err(error)),
    };
    for variable in variables::unknown() {
        tracing::warn!(variable, "ignoring an unknown variable; see --help");
    }
    match serve(config, metrics) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn serve(config: Config, metrics: Arc<Metrics>) -> Result<(), Box<dyn Error>> {
    let settings = config.settings()?;
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(settings.engine.threads);
    runtime::block_on(&mut builder, async {
        let mut stop = Box::pin(stop_request()?);
        let reloads = hangup_signals()?;
        let server = tokio::select! {
            server = Server::start(settings, metrics) => server?,
            () = &mut stop => return Ok(()),
        };
        // As a task, it accepts on the thread that hears of a connection, and wakes no other.
        Ok(tokio::spawn(server.serve(reloads, stop)).await?)
    })?
}

/// Ends when the server is told to stop, or its terminal closes.
fn stop_request() -> io::Result<impl Future<Output = ()>> {
    let signal = stop_signal()?;
    let stops_with_terminal = terminal::stops_with_terminal();
    let closed = terminal::closed(hangup_signals()?, terminal::has_terminal);
    Ok(async move {
        tokio::select! {
            () = signal => {}
            () = closed, if stops_with_terminal => {}
        }
    })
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

/// Listens from the moment it is called, so that SIGHUP does not kill a server that is starting.
#[cfg(unix)]
fn hangup_signals() -> io::Result<impl Stream<Item = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(stream::poll_fn(move |context| hangup.poll_recv(context)))
}

#[cfg(not(unix))]
fn hangup_signals() -> io::Result<impl Stream<Item = ()>> {
    Ok(stream::empty())
}
