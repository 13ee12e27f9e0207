//! The `solverd` command.

/// Keeps freed memory for the next request, so a large request takes few page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    solverd::run(std::env::args_os())
}
