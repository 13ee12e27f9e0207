//! `solverd solve`.

use clap::Args;

use super::input::{FileArgs, InputFile, TableArgs};
use super::output::OutputArgs;
use super::problem::ProblemArgs;
use super::{Failure, start_threads};
use crate::cli::flags::ThreadsFlag;
use crate::formats::{Format, Shape};
use crate::{allocator, ops};

const EXAMPLE_AND_LAYOUTS: &str = r"Example:
  printf '3 8\n0\n3\n6\n2\n4\n5\n' | solverd solve circus

A contest input holds these numbers, with blanks or line breaks between them:
  circus       N and the target, N ropes, Q, and Q positions
  wrong-queue  N, N indices, Q and the number of pops, and Q indices
  autotune     N and Q, N frequencies, and Q samples";

#[derive(Args)]
#[command(after_help = EXAMPLE_AND_LAYOUTS)]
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
        let Some(answers) = self.solve_in_pieces(&input)? else {
            let bytes = input.read_alone(&self.threads)?;
            return self.output.reply(&input, bytes, None);
        };
        // Otherwise the exit would take back the structure's pages, after all else is done.
        let print = || self.output.print_answers(&input.request, &answers);
        let (printed, ()) = rayon::join(print, allocator::purge);
        printed
    }

    /// The answers, if the input is a large file that needs no more than the fast reader.
    fn solve_in_pieces(&self, input: &InputFile) -> Result<Option<Vec<i64>>, Failure> {
        if self.output.explains() {
            return Ok(None);
        }
        input.try_in_pieces(|file, length| {
            start_threads(&self.threads);
            ops::solve_plain(&input.request, file, length)
        })
    }
}
