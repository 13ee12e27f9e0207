//! The server's log, which never makes a request wait for standard error.
//!
//! Lines collect in a bounded buffer that one thread writes out. `tracing-appender` is much the
//! same, but it wakes its thread for each line, and with a full queue it prints to standard output
//! on exit, which hangs if that is the same unread pipe.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, Write};
use std::panic::{self, PanicHookInfo};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;
use std::{mem, thread};

use prometheus_client::metrics::counter::Counter;
use tracing::Level;

use super::config::{Config, LogFormat};
use crate::process;
use crate::sync::lock;

/// The most that may wait to be written, which is several thousand lines.
const BUFFER_BYTES: usize = 2 << 20;

/// The pause after each write, during which a busy server's lines collect for the next.
const WRITE_INTERVAL: Duration = Duration::from_millis(5);

/// How long an exit waits for the last lines to be taken.
const FINISH_TIMEOUT: Duration = Duration::from_secs(2);

/// Dropping this waits a short time for every line so far to be written.
pub struct LogGuard(Arc<Log>);

struct Log {
    queue: Mutex<Queue>,
    /// Signals that the queue has stopped being empty, or that a write has ended.
    changed: Condvar,
    dropped_lines: Counter,
}

#[derive(Default)]
struct Queue {
    /// Whole lines that the thread has not taken yet.
    lines: Vec<u8>,
    /// Whether the thread is still writing the lines that it took.
    writing: bool,
}

/// Takes this process's `tracing` events and panics, unless a program that embeds the server has
/// set up a log of its own.
pub fn start(config: &Config, dropped_lines: Counter) -> io::Result<LogGuard> {
    let log = Arc::new(Log {
        queue: Mutex::default(),
        changed: Condvar::new(),
        dropped_lines,
    });
    let subscriber = tracing_subscriber::fmt()
        .with_writer(log.clone())
        .with_max_level(Level::from(config.log_level))
        .with_target(false)
        .log_internal_errors(false);
    let installed = match config.log_format {
        LogFormat::Text => subscriber.try_init(),
        LogFormat::Json => subscriber.json().flatten_event(true).try_init(),
    };
    if installed.is_ok() {
        let log = log.clone();
        let writer = thread::Builder::new().spawn(move || log.write_forever());
        writer.map_err(process::no_thread)?;
        // The default hook writes to standard error, and so could block.
        panic::set_hook(Box::new(log_panic));
    }
    Ok(LogGuard(log))
}

fn log_panic(panic: &PanicHookInfo<'_>) {
    let backtrace = Backtrace::capture();
    let is_captured = backtrace.status() == BacktraceStatus::Captured;
    tracing::error!(
        cause = panic.to_string(),
        backtrace = is_captured.then(|| backtrace.to_string()),
        "a thread panicked"
    );
}

impl Drop for LogGuard {
    fn drop(&mut self) {
        let Self(log) = self;
        let is_busy = |queue: &mut Queue| queue.writing || !queue.lines.is_empty();
        let waited = log
            .changed
            .wait_timeout_while(lock(&log.queue), FINISH_TIMEOUT, is_busy);
        drop(waited);
    }
}

impl Log {
    fn write_forever(&self) {
        let mut lines = Vec::new();
        loop {
            let mut queue = self
                .changed
                .wait_while(lock(&self.queue), |queue| queue.lines.is_empty())
                .unwrap_or_else(PoisonError::into_inner);
            mem::swap(&mut lines, &mut queue.lines);
            queue.writing = true;
            drop(queue);

            if io::stderr().write_all(&lines).is_err() {
                let count = memchr::memchr_iter(b'\n', &lines).count();
                self.dropped_lines.inc_by(count as u64);
            }
            lines.clear();
            lock(&self.queue).writing = false;
            self.changed.notify_all();
            thread::sleep(WRITE_INTERVAL);
        }
    }
}

/// The subscriber passes each line in one call.
impl Write for &Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut queue = lock(&self.queue);
        if queue.lines.is_empty() {
            self.changed.notify_all();
        }
        if queue.lines.len() + line.len() <= BUFFER_BYTES {
            queue.lines.extend_from_slice(line);
        } else {
            self.dropped_lines.inc();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
