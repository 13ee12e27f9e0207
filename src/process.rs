//! What the process takes from its host: threads, file descriptors and memory.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::time::Duration;

use rlimit::increase_nofile_limit;
use tokio::runtime::{Builder, Runtime};

use crate::parallel::{self, Helpers};
use crate::sync::lock;

/// Builds a runtime that has a thread for `spawn_blocking` already, and that never lets one go.
///
/// If a limit later stops another thread from starting, tokio gives the work to one that it has.
/// With none, it would panic.
pub fn start_runtime(builder: &mut Builder, helpers: Helpers) -> io::Result<Runtime> {
    builder.thread_keep_alive(Duration::MAX);
    builder.on_thread_start(move || parallel::set_helpers(helpers.clone()));
    let start = || {
        // Building opens descriptors too, but only a limit on threads says to try again.
        let runtime = builder.build().map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => no_thread(error),
            _ => error,
        })?;
        runtime.spawn_blocking(|| ());
        Ok(runtime)
    };
    // Here that panic is tokio's way to report the limit, and no bug to be logged.
    catch_quietly(start).unwrap_or_else(|cause| Err(no_thread(cause)))
}

/// Turns a panic of `work` into its message, and keeps it from the process's hook.
fn catch_quietly<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static SWAPPING_HOOKS: Mutex<()> = Mutex::new(());
    let _swapping = lock(&SWAPPING_HOOKS);
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| ()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    panic::set_hook(hook);
    outcome.map_err(|panic| *panic.downcast().unwrap_or_default())
}

/// The error for a thread that did not start.
pub fn no_thread(cause: impl Display) -> io::Error {
    io::Error::other(format!(
        "cannot start a thread: lower --threads, or raise the limit on processes (a container's \
         pids limit, systemd's TasksMax or ulimit -u) or on memory. The cause: {cause}"
    ))
}

/// Raises the limit on file descriptors as far as the process may, and returns it.
///
/// On Linux this is a call of `prlimit64`, which systemd's filters allow where they deny `setrlimit`.
pub fn raise_descriptor_limit() -> usize {
    // If the system refuses, asking for no more than there is gives the limit as it stands.
    let limit = increase_nofile_limit(u64::MAX).or_else(|_| increase_nofile_limit(0));
    limit.map_or(usize::MAX, |limit| limit.try_into().unwrap_or(usize::MAX))
}

/// The memory that the process really has, on a system that tells it as Linux does.
///
/// Every large job waits for this, and `statm` is much quicker to read than `status`.
#[cfg(target_os = "linux")]
pub fn resident_bytes() -> Option<usize> {
    use nix::unistd::{SysconfVar, sysconf};

    let page_bytes = sysconf(SysconfVar::PAGE_SIZE).ok()?? as usize;
    let counts = std::fs::read_to_string("/proc/self/statm").ok()?;
    let pages: usize = counts.split(' ').nth(1)?.parse().ok()?;
    Some(pages * page_bytes)
}

#[cfg(not(target_os = "linux"))]
pub fn resident_bytes() -> Option<usize> {
    None
}

/// How many file descriptors are open, on a system that tells it as Linux does.
pub fn open_descriptors() -> Option<usize> {
    Some(std::fs::read_dir("/proc/self/fd").ok()?.count())
}
