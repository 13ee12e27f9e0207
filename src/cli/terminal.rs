//! Tells the SIGHUP of a terminal that has closed from one that somebody sends.
//!
//! The signal itself does not say, since a shell passes its own on to its jobs as `kill` would. So a
//! signal is taken for the terminal's if the process loses its terminal at about the same time.

use std::fs::{self, File};
use std::future::pending;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use futures_util::{Stream, StreamExt};
use tokio::time::timeout;

/// How far apart the signal and the loss may come, in either order.
const CLOSING_TIME: Duration = Duration::from_secs(2);
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// Whether the process runs in a terminal, and not under `nohup`. Ask before SIGHUP gets a handler.
pub fn stops_with_terminal() -> bool {
    // Where the system does not tell, `nohup` shows in that it takes the output off the terminal.
    let is_under_nohup = ignores_hangups().unwrap_or_else(|| !io::stderr().is_terminal());
    has_terminal() && !is_under_nohup
}

/// Ends if one of `hangups` comes with the loss of the terminal. After a loss with no signal, as
/// when a shell exits and leaves its jobs running, it never ends.
pub async fn closed(mut hangups: impl Stream<Item = ()> + Unpin, has_terminal: impl Fn() -> bool) {
    let mut last_hangup = None;
    while has_terminal() {
        if timeout(CHECK_INTERVAL, hangups.next()).await.is_ok() {
            last_hangup = Some(Instant::now());
        }
    }
    let has_come = last_hangup.is_some_and(|at| at.elapsed() < CLOSING_TIME);
    if !has_come && timeout(CLOSING_TIME, hangups.next()).await.is_err() {
        pending().await
    }
}

pub fn has_terminal() -> bool {
    File::open("/dev/tty").is_ok()
}

fn ignores_hangups() -> Option<bool> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    // SIGHUP is the first signal, so it has the lowest bit.
    Some(mask.chars().last()?.to_digit(16)? % 2 == 1)
}

#[cfg(test)]
mod tests {
    use futures_util::stream;
    use tokio::time::sleep;

    use super::*;

    #[tokio::test]
    async fn a_signal_long_after_the_terminal_has_gone_is_not_the_terminals() {
        let stops_for_signal_after = async |delay| {
            let hangups = Box::pin(stream::once(sleep(delay)));
            timeout(delay + CLOSING_TIME / 2, closed(hangups, || false))
                .await
                .is_ok()
        };
        let soon = stops_for_signal_after(Duration::ZERO);
        let late = stops_for_signal_after(2 * CLOSING_TIME);
        assert_eq!(tokio::join!(soon, late), (true, false));
    }
}
