//! Parses the arguments so that each command shows and reads only its own options.
//!
//! The server's other flags are still accepted beside a command, since scripts pass them.

use std::ffi::OsString;

use clap::{Arg, Command, CommandFactory, FromArgMatches};

use super::config::Config;

pub fn parse(arguments: &[OsString]) -> Result<Config, clap::Error> {
    let mut all = hide_foreign_flags(Config::command());
    // The command is found first, since it decides which variables are read.
    let without_variables = all.clone().mut_args(|flag| flag.env(None));
    let found = without_variables.try_get_matches_from(arguments);
    if let Some(command) = found
        .as_ref()
        .ok()
        .and_then(|found| found.subcommand_name())
    {
        all = all.mut_args(|flag| {
            if obeys(command, &flag) {
                flag
            } else {
                flag.env(None)
            }
        });
    }
    Config::from_arg_matches(&all.try_get_matches_from(arguments)?)
}

/// Whether a command obeys one of the server's flags.
fn obeys(command: &str, flag: &Arg) -> bool {
    matches!(
        (command, flag.get_id().as_str()),
        ("solve" | "create" | "query", "threads")
            | ("create" | "query" | "list", "store")
            | ("create", "read_only")
            | ("healthcheck", "listen")
    )
}

/// Gives each command a hidden copy of every global flag that it does not obey, which takes the
/// flag's place.
fn hide_foreign_flags(all: Command) -> Command {
    let global = all.get_arguments().filter(|flag| flag.is_global_set());
    let global = Vec::from_iter(global.cloned());
    all.mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        let foreign = global.iter().filter(|flag| !obeys(&name, flag));
        command.args(foreign.map(|flag| flag.clone().hide(true).env(None)))
    })
}
