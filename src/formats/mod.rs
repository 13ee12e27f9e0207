//! Bytes to integers and back: JSON, text, tables and binary. Everything here is synchronous, and
//! is written once for all the problems.
//!
//! A misread input would give an answer that looks right, so a body has one meaning or is refused
//! with the place and the cause. The solvers check that values are in range.

pub mod binary;
mod blanks;
mod buffer;
mod census;
mod compression;
mod digits;
mod encoding;
pub mod explanation;
mod json;
mod locate;
mod mistakes;
mod number;
mod refusal;
pub mod scan;
mod skipped;
mod table;
#[cfg(test)]
mod tests;
mod text;
pub mod write;

pub use binary::BINARY_ADVICE;
pub use buffer::Buffer;
pub use census::Census;
pub use compression::{Compression, MAX_WINDOW, Measured};
pub use locate::line_of;
pub use number::integer;
pub use refusal::quote;
pub use skipped::Skipped;
pub use table::{Delimiter, Rows, TableOptions, scratch_bytes as table_scratch_bytes};

use serde::de::IgnoredAny;

use crate::error::{Code, Error};
use crate::solvers::{Field, ParameterValue, Problem};
use refusal::refuse;

/// How integers are written in a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// An object of integers and arrays, or a bare array.
    Json,
    /// A list or a contest input.
    Text,
    /// Little-endian signed 64-bit integers.
    Binary,
}

impl Format {
    /// The format of a carelessly labelled body. Binary is never guessed.
    pub fn guess(body: &[u8]) -> Self {
        match blanks::trim_lines_start(&encoding::decode_start(body)) {
            [b'{', ..] => Self::Json,
            text @ [b'[', ..] if !starts_with_unit(text) => Self::Json,
            _ => Self::Text,
        }
    }

    /// The same for a body that is said to be a table. Its first cell may be `{id}` or `[1]`, so
    /// it is JSON only if a good part of it is.
    pub fn guess_for_table(body: &[u8]) -> Self {
        const START_BYTES: usize = 1024;
        let text = encoding::decode_start(body);
        let start = &text[..text.len().min(START_BYTES)];
        match serde_json::from_slice::<IgnoredAny>(start) {
            Err(error) if !error.is_eof() => Self::Text,
            _ => Self::guess(body),
        }
    }
}

/// Whether a text starts with a header such as `[s],[Hz]`. An array of integers has no such letters
/// or signs on its first line, and nothing after its first `]`.
fn starts_with_unit(text: &[u8]) -> bool {
    const HEADER_BYTES: usize = 256;
    let start = text.iter().take(HEADER_BYTES);
    let mut line = start.take_while(|byte| !b"\r\n".contains(byte));
    let Some(close) = line.clone().position(|&byte| byte == b']') else {
        return false;
    };
    let is_in_arrays = |byte: &u8| byte.is_ascii_digit() || b"[],.+-eE\" \t".contains(byte);
    !line.all(is_in_arrays) && !blanks::trim_lines_start(&text[close + 1..]).is_empty()
}

/// What a route expects of a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A list and perhaps its parameter.
    Instance,
    /// Queries and perhaps a parameter that overrides the instance's.
    Batch,
    /// An instance and queries.
    Solve,
}

impl Shape {
    /// The parameter that may come with it: any with an instance, and otherwise only a batch's own.
    pub fn parameter(self, problem: &Problem) -> Option<Field> {
        match self {
            Self::Batch => problem.per_query(),
            Self::Instance | Self::Solve => problem.parameter.map(|parameter| parameter.field),
        }
    }

    /// What a bare list holds.
    fn list_name(self, problem: &Problem) -> &'static str {
        if self == Self::Batch {
            "queries"
        } else {
            problem.list.name
        }
    }
}

/// An expanded body.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    /// The body itself.
    pub bytes: &'a [u8],
    /// As labelled or guessed.
    pub format: Format,
    /// The name or place of the column to read, if the body is a table.
    pub column: Option<&'a str>,
    /// How the table is written.
    pub table: TableOptions,
    /// Whether its sender may have removed its line breaks, as `curl -d` does.
    pub may_be_joined: bool,
}

/// What a body holds. The parts that its shape has no place for are empty.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// The instance's values, in the order given.
    pub list: Vec<i64>,
    /// The parameter, if the body gives it.
    pub parameter: Option<ParameterValue>,
    /// The batch.
    pub queries: Vec<i64>,
    /// The lines of a text that gave no value.
    pub skipped: Skipped,
}

impl Input {
    fn from_list(values: Vec<i64>, shape: Shape) -> Self {
        match shape {
            Shape::Batch => Self {
                queries: values,
                ..Self::default()
            },
            _ => Self {
                list: values,
                ..Self::default()
            },
        }
    }
}

/// Reads a body, in time linear in its size. A binary body has no [`Shape::Solve`].
pub fn read(source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    source.check(shape, problem)?;
    if source.format == Format::Binary {
        return binary::read(source.bytes.into(), shape, problem);
    }
    let text = encoding::decode(source.bytes);
    let outcome = match source.format {
        Format::Json => json::read(&text, shape, problem),
        _ => text::read(&text, source, shape, problem),
    };
    outcome.map_err(|error| mistakes::recognise(source, &text).unwrap_or(error))
}

impl Source<'_> {
    /// Whether anything is said that only a table can have.
    fn is_table(&self) -> bool {
        self.column.is_some() || self.table != TableOptions::default()
    }

    /// Refuses a body that is empty, or that has no columns to pick from.
    pub fn check(&self, shape: Shape, problem: &Problem) -> Result<(), Error> {
        if self.bytes.is_empty() && (self.format, shape) != (Format::Binary, Shape::Batch) {
            let name = shape.list_name(problem);
            refuse!("the input is empty; it must hold the {name}");
        }
        let reason = match self.format {
            _ if !self.is_table() => return Ok(()),
            _ if shape == Shape::Solve => "an instance and its queries cannot be one column",
            Format::Json => "the input is JSON",
            Format::Binary => "the input is binary",
            Format::Text => return Ok(()),
        };
        refuse!("column and its options are for a CSV or TSV table, but {reason}; leave them out")
    }
}
