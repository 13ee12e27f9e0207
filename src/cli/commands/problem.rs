//! The argument that names a problem, and a flag for each problem's parameter.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Args, FromArgMatches};

use super::Failure;
use crate::formats::{self, Shape};
use crate::ops::Request;
use crate::solvers::{PROBLEMS, Problem};

#[derive(Args)]
pub struct ProblemArgs {
    #[arg(value_parser = parser())]
    problem: &'static Problem,

    #[command(flatten)]
    parameters: Parameters,
}

impl ProblemArgs {
    /// A request with the problem and its parameter, and defaults for the rest.
    pub fn request(&self, shape: Shape) -> Result<Request, Failure> {
        let own = self.problem.parameter.map(|parameter| parameter.field.name);
        let mut request = Request::new(self.problem, shape);
        for (name, text) in &self.parameters.0 {
            if own != Some(name) {
                return Err(format!("{} takes no --{name}", self.problem.name).into());
            }
            request.parameter = Some(formats::integer(name, text)?);
        }
        Ok(request)
    }
}

pub fn parser() -> impl TypedValueParser<Value = &'static Problem> {
    PossibleValuesParser::new(PROBLEMS.map(|problem| problem.name)).try_map(|name| {
        let problem = PROBLEMS.into_iter().find(|problem| problem.name == name);
        problem.ok_or("there is no such problem")
    })
}

/// A flag for each problem's parameter, such as `--target`, with the text that it was given.
struct Parameters(Vec<(&'static str, String)>);

fn parameter_flags() -> impl Iterator<Item = (&'static str, &'static Problem)> {
    PROBLEMS
        .into_iter()
        .filter_map(|problem| Some((problem.parameter?.field.name, problem)))
}

impl Args for Parameters {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(parameter_flags().map(|(name, problem)| {
            let help = format!("{}'s {name}, if the input does not give it", problem.title);
            Arg::new(name)
                .long(name)
                .value_name("N")
                .allow_negative_numbers(true)
                .help(help)
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Parameters {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |(name, _)| Some((name, matches.get_one::<String>(name)?.clone()));
        Ok(Self(parameter_flags().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
