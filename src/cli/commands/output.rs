//! The flags that say what `solve` and `query` print, and the printing.

use std::io::{self, ErrorKind, Write};
use std::num::NonZeroUsize;

use clap::{Args, ValueEnum};

use super::Failure;
use super::input::InputFile;
use crate::cli::flags::from_one;
use crate::cli::tell;
use crate::formats::write::{Piece, Writer};
use crate::formats::{Buffer, Format};
use crate::ops::{Accepted, Answer, AnswerKind, Explain, Operation, Request, Usage};
use crate::parallel::PIECE;
use crate::solvers::Solver;

#[derive(Args)]
pub struct OutputArgs {
    /// What Autotune gives [default: shift]
    #[arg(long, value_name = "KIND")]
    answer: Option<AnswerKind>,

    /// Give the reason for each answer: as JSON, or with --accept text as lines
    #[arg(long)]
    explain: bool,

    /// Explain only this query, counted from 1
    #[arg(long, value_name = "N", value_parser = from_one)]
    nth: Option<NonZeroUsize>,

    /// Print the answers as json, as text with one a line, or as binary 64-bit integers
    /// [default: the input's format]
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    accept: Option<Format>,

    /// How JSON output writes its integers
    #[arg(long, default_value = "number", value_name = "STYLE")]
    integers: Integers,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
enum Integers {
    Number,
    String,
}

impl OutputArgs {
    /// Adds what these flags say to a request.
    pub fn apply(&self, mut request: Request) -> Result<Request, Failure> {
        if self.answer.is_some() && !request.problem.answers_with_shifts {
            return Err(format!("{} takes no --answer", request.problem.name).into());
        }
        request.answer = self.answer.unwrap_or_default();
        request.quoted = self.integers == Integers::String;
        Ok(request)
    }

    /// Prints the answers to the queries in `bytes`, or their explanations. With no `solver`, the
    /// bytes hold an instance too.
    pub fn reply(
        &self,
        input: &InputFile,
        bytes: Buffer,
        solver: Option<&dyn Solver>,
    ) -> Result<(), Failure> {
        let usage = &mut Usage::default();
        let nth = self.nth.map(NonZeroUsize::get);
        let outcome = if self.explains() {
            if self.accept == Some(Format::Binary) {
                tell("explanations have no binary form, so they are printed as JSON");
            }
            let as_lines = self.accept == Some(Format::Text);
            Explain { nth, as_lines }.run(&input.request, bytes.into(), solver, usage)
        } else {
            let accepted = Accepted(Vec::from_iter(self.accept));
            Answer { accepted }.run(&input.request, bytes.into(), solver, usage)
        };
        let output = outcome.map_err(|error| input.refusal(error))?;
        input.tell_of(&output.skipped);
        widen_pipe();
        print_pieces(&output.pieces)
    }

    pub fn explains(&self) -> bool {
        self.explain || self.nth.is_some()
    }

    /// Prints the answers to an input that came as text. Each piece is printed while the next is
    /// written, so all use the same few pages.
    pub fn print_answers(&self, request: &Request, answers: &[i64]) -> Result<(), Failure> {
        widen_pipe();
        let mut writer = Writer::new(self.accept.unwrap_or(Format::Text), request.quoted);
        writer.open_list("answers");
        for piece in answers.chunks(PIECE) {
            let written = writer.take();
            let ((), printed) = rayon::join(|| writer.values(piece), || print_pieces(&written));
            printed?;
        }
        writer.close_list();
        print_pieces(&writer.finish())
    }
}

fn print_pieces(pieces: &[Piece]) -> Result<(), Failure> {
    pieces.iter().try_for_each(|piece| print(piece.as_ref()))
}

/// A pipe holds 64 KiB unless it is asked for more, and each refill costs two context switches.
pub fn widen_pipe() {
    #[cfg(target_os = "linux")]
    nix::fcntl::fcntl(io::stdout(), nix::fcntl::FcntlArg::F_SETPIPE_SZ(1 << 20)).ok();
}

/// A closed pipe is no error: its reader, such as `head`, has all that it wants.
pub fn print(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}
