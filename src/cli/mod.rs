//! The process: its flags, its commands and its exit code.
//!
//! Each command sets up only what it needs, so that a short one starts quickly.

mod arguments;
mod commands;
mod config;
mod flags;
mod healthcheck;
mod log;
mod out_of_memory;
mod runtime;
mod serve;
mod terminal;
mod variables;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use arguments::{Action, Command};

/// Does what the `solverd` command does with these arguments, the first of which is its name.
///
/// With no others it serves until SIGTERM or Ctrl-C. It starts a runtime of its own, so call it
/// from outside any other.
///
/// ```no_run
/// let exit_code = solverd::run(["solverd", "--listen", "127.0.0.1:9000", "--store", "none"]);
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    let arguments = Vec::from_iter(arguments.into_iter().map(Into::into));
    match arguments::parse(&arguments) {
        Ok(Action::Serve(config)) => serve::run(config),
        Ok(Action::Run(command)) => run_command(command),
        Err(usage) => {
            usage.print().ok();
            ExitCode::from(usage.exit_code() as u8)
        }
    }
}

fn run_command(command: Command) -> ExitCode {
    out_of_memory::exit_on_failure();
    match command {
        Command::Solve(command) => exit_code(command.run()),
        Command::Query(command) => exit_code(command.run()),
        Command::Create(command) => exit_code(command.run()),
        Command::List(command) => exit_code(command.run()),
        Command::Healthcheck(listen) => exit_code(healthcheck::run(listen.address)),
    }
}

/// Ends a command that has no log: a failure's reason goes to standard error.
fn exit_code(outcome: Result<(), impl Display>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            tell(reason);
            ExitCode::FAILURE
        }
    }
}

/// Unlike `eprintln!`, this does not panic if standard error is closed.
fn tell(message: impl Display) {
    writeln!(io::stderr(), "solverd: {message}").ok();
}
