//! The arguments that `solve` and `create` share, which stand for a request's URL and headers.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Args, FromArgMatches, ValueEnum};

use crate::error::Error;
use crate::formats::{self, Buffer, Compression, Format, Shape};
use crate::ops::{Label, Request};
use crate::solvers::{PROBLEMS, Problem};

/// Room for a piped input, so that a large one is not copied as it grows. Only what is filled
/// takes memory.
const STDIN_CAPACITY: usize = 64 << 20;

#[derive(Args, Clone)]
pub struct InputArgs {
    #[arg(value_parser = problem())]
    problem: &'static Problem,

    /// The input, as it would be posted [default: standard input]
    file: Option<PathBuf>,

    #[command(flatten)]
    parameters: Parameters,

    /// The input's format [default: JSON if it starts with { or [, and otherwise text]
    #[arg(long)]
    format: Option<Format>,

    /// How the input is compressed
    #[arg(long)]
    encoding: Option<Compression>,

    /// How JSON output writes its integers
    #[arg(long, default_value = "number", value_name = "STYLE")]
    integers: Integers,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
enum Integers {
    Number,
    String,
}

impl InputArgs {
    pub fn request(&self, shape: Shape, column: Option<String>) -> Result<Request, Error> {
        if shape == Shape::Solve && self.format == Some(Format::Binary) {
            let detail =
                "binary cannot hold both an instance and queries; use JSON or a contest input";
            return Err(Error::malformed(detail));
        }
        let own = self.problem.parameter.map(|parameter| parameter.field.name);
        let mut parameter = None;
        for (name, text) in &self.parameters.0 {
            if own != Some(name) {
                let problem = self.problem.name;
                return Err(Error::malformed(format!("{problem} takes no --{name}")));
            }
            parameter = Some(formats::integer(name, text)?);
        }
        Ok(Request {
            label: Label {
                format: self.format,
                compression: self.encoding,
                may_be_joined: false,
            },
            parameter,
            column,
            quoted: self.integers == Integers::String,
            ..Request::new(self.problem, shape)
        })
    }

    /// The bytes of the file, or of standard input.
    pub fn read(&self) -> Result<Buffer, String> {
        match self.file.as_deref().filter(|path| *path != Path::new("-")) {
            Some(path) => {
                read_file(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
            }
            None => Buffer::read_from(io::stdin(), STDIN_CAPACITY)
                .map_err(|error| format!("cannot read standard input: {error}")),
        }
    }
}

fn read_file(path: &Path) -> io::Result<Buffer> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    Buffer::read_from(file, usize::try_from(length).unwrap_or(0))
}

fn problem() -> impl TypedValueParser<Value = &'static Problem> {
    PossibleValuesParser::new(PROBLEMS.map(|problem| problem.name)).try_map(|name| {
        let problem = PROBLEMS.into_iter().find(|problem| problem.name == name);
        problem.ok_or("there is no such problem")
    })
}

/// A flag for each problem's parameter, such as `--target`, with the text that it was given.
#[derive(Clone)]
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
