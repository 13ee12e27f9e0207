//! From the command line to what the process is to do.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use super::commands::{Create, List, Query, Solve};
use super::config::Config;
use super::flags::ListenFlag;

pub enum Action {
    Serve(Config),
    Run(Command),
}

#[derive(Parser)]
#[command(name = "solverd")]
pub enum Command {
    /// Print the answers to a contest input, or to an instance and its queries in JSON
    Solve(Solve),
    /// Print the answers to queries on an instance in a file or in --store
    Query(Box<Query>),
    /// Write an instance to --store, and print its id
    Create(Create),
    /// Print the id, size and time posted of each instance in --store
    List(List),
    /// Exit 0 if the server at --listen is ready
    Healthcheck(ListenFlag),
}

/// Answers Circus, Wrong Queue and Autotune queries over HTTP. The options below are the server's.
#[derive(Parser)]
#[command(name = "solverd", version)]
#[command(override_usage = "solverd [OPTIONS]\n       solverd <COMMAND> [ITS ARGUMENTS]")]
struct ServerArguments {
    /// This lists the commands in the help, and finds one that does not come first.
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    config: Config,
}

/// A command is parsed apart from the server's flags, so that their variables cannot fail it.
pub fn parse(arguments: &[OsString]) -> Result<Action, clap::Error> {
    let first = arguments.get(1).and_then(|first| first.to_str());
    if first.is_some_and(Command::has_subcommand) {
        return Command::try_parse_from(arguments).map(Action::Run);
    }
    let server = ServerArguments::try_parse_from(arguments)?;
    if server.command.is_some() {
        let message = "a command must come first, and its own flags after it";
        return Err(ServerArguments::command().error(ErrorKind::ArgumentConflict, message));
    }
    Ok(Action::Serve(server.config))
}
