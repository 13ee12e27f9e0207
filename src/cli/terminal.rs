//! Tells the SIGHUP of a terminal that has closed from one that somebody sends.
//!
//! The signal itself does not say, since a shell passes its own on to its jobs as `kill` would. But
//! a stream stops being a terminal once that has closed. `nohup` leaves the process no such stream.

use std::io::{self, IsTerminal};
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use tokio::time::{sleep, timeout};

/// Some terminals send the signal a moment before they close.
const CLOSING_TIME: Duration = Duration::from_secs(2);
const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// Ends once one of `hangups` has come with the loss of a terminal that the process has now.
pub fn closed(mut hangups: impl Stream<Item = ()> + Unpin) -> impl Future<Output = ()> {
    let at_first = terminal_streams();
    let lost = move || async move {
        while terminal_streams() == at_first {
            sleep(CHECK_INTERVAL).await;
        }
    };
    async move {
        while hangups.next().await.is_some() {
            if timeout(CLOSING_TIME, lost()).await.is_ok() {
                return;
            }
        }
        std::future::pending().await
    }
}

fn terminal_streams() -> [bool; 3] {
    // On other systems, `nohup` may leave standard input as it is.
    let input = cfg!(target_os = "linux") && io::stdin().is_terminal();
    [
        input,
        io::stdout().is_terminal(),
        io::stderr().is_terminal(),
    ]
}
