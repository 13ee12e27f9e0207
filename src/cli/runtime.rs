//! The runtime in which a server or a command uses the store.

use std::io;

use tokio::runtime::Builder;

use crate::instances::STORE_THREADS;
use crate::parallel::Helpers;
use crate::process;

/// Runs `work` to its end in the runtime of `builder`.
pub fn block_on<T>(builder: &mut Builder, work: impl Future<Output = T>) -> io::Result<T> {
    builder.max_blocking_threads(STORE_THREADS).enable_all();
    let runtime = process::start_runtime(builder, Helpers::Nobody)?;
    let outcome = runtime.block_on(async {
        survive_file_size_limit()?;
        Ok(work.await)
    });
    // Work whose client has gone need not finish, and a call to a folder that hangs never will.
    runtime.shutdown_background();
    outcome
}

/// A write past `ulimit -f` kills the process unless its signal is caught. Then it only fails.
fn survive_file_size_limit() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    drop(tokio::signal::unix::signal(nix::libc::SIGXFSZ.into())?);
    Ok(())
}
