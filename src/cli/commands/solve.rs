//! `solverd solve`.

use clap::Args;

use super::Failure;
use super::input::{FileArgs, InputFile, TableArgs};
use super::output::OutputArgs;
use super::problem::ProblemArgs;
use crate::cli::flags::ThreadsFlag;
use crate::formats::{Format, Shape};

#[derive(Args)]
pub struct Solve {
    #[command(flatten)]
    problem: ProblemArgs,

    #[command(flatten)]
    file: FileArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    threads: ThreadsFlag,
}

impl Solve {
    pub fn run(&self) -> Result<(), Failure> {
        if self.file.format == Some(Format::Binary) {
            let reason =
                "binary cannot hold both an instance and queries; use JSON or a contest input";
            return Err(reason.into());
        }
        let request = self.output.apply(self.problem.request(Shape::Solve)?)?;
        let input = InputFile::new(&self.file, &TableArgs::default(), request);
        self.output
            .reply(&input, input.read_alone(&self.threads)?, None)
    }
}
