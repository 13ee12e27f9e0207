//! Finds mistyped variables. A mistyped `SOLVERD_TOKEN` would leave the server open in silence.

use std::env;

use clap::{Arg, Args, Command};

use super::config::Config;

/// The names of the `SOLVERD_*` variables that stand for no flag. Their values may be tokens.
pub fn unknown() -> Vec<String> {
    let command = Config::augment_args(Command::new("solverd"));
    let known = Vec::from_iter(command.get_arguments().filter_map(Arg::get_env));
    env::vars_os()
        .filter(|(name, _)| !known.contains(&name.as_os_str()))
        .map(|(name, value)| (name.display().to_string(), value.display().to_string()))
        .filter(|(name, value)| name.starts_with("SOLVERD_") && !is_service_link(name, value))
        .map(|(name, _)| name)
        .collect()
}

/// Whether this is one of the variables in which Kubernetes describes a service whose name starts
/// with `solverd`, such as `SOLVERD_SERVICE_HOST` or `SOLVERD_PORT_80_TCP_ADDR`.
fn is_service_link(name: &str, value: &str) -> bool {
    let has_port_number = name
        .split("_PORT_")
        .skip(1)
        .any(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()));
    // `SOLVERD_PORT=tcp://10.0.0.1:80` is a link, but `SOLVERD_PORT=9000` is somebody's guess.
    let is_first_port = name.ends_with("_PORT") && value.contains("://");
    name.ends_with("_SERVICE_HOST")
        || name.contains("_SERVICE_PORT")
        || has_port_number
        || is_first_port
}
