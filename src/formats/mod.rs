//! Bytes to integers and back: JSON, text and binary. Synchronous, and written once for every problem.
//!
//! A misread input would give an answer that looks right, so nothing here guesses: a body has one meaning
//! or is refused with the place and the cause. Ranges are the solvers' business.

mod binary;
mod blanks;
mod client;
mod compression;
mod encoding;
mod error;
pub mod explanation;
mod json;
mod mistakes;
mod number;
pub mod scan;
mod skipped;
mod table;
#[cfg(test)]
mod tests;
mod text;
pub mod write;

pub use binary::BINARY_ADVICE;
pub use client::Client;
pub use compression::{Compression, expand};
pub use error::{Error, ErrorKind, quote};
pub use number::integer;
pub use skipped::Skipped;

use crate::solvers::{MAX_COUNT, ParameterValue, Problem};
use error::refuse;

/// How integers are written in a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
            [b'{' | b'[', ..] => Self::Json,
            _ => Self::Text,
        }
    }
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
    /// The front that remedies are worded for.
    pub client: Client,
    /// Whether it came labelled `application/x-www-form-urlencoded`.
    pub form_typed: bool,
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
    /// The memory that it holds, apart from the list's values.
    pub fn bytes_beside_list(&self) -> usize {
        let each = if let Some(ParameterValue::Each(values)) = &self.parameter {
            values.capacity()
        } else {
            0
        };
        size_of::<i64>() * (self.list.capacity() - self.list.len() + self.queries.capacity() + each)
    }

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

/// The most bytes that [`read`] allocates for values, decoded text and the row of a table. It comes
/// from the body's own digits, never from a count that the body states.
pub fn footprint(source: &Source, shape: Shape) -> usize {
    let numbers = |most: usize| scan::count_numbers(source.bytes).min(most);
    let values = match source.format {
        Format::Binary => return source.bytes.len().min(MAX_COUNT * size_of::<i64>()),
        // Two full arrays, and a third that the scanner reads before it is found too long.
        Format::Json => numbers(2 * MAX_COUNT + text::MAX_NUMBERS),
        // The shorter list of a contest input is copied out.
        Format::Text if shape == Shape::Solve => numbers(text::MAX_NUMBERS) * 3 / 2,
        Format::Text if source.column.is_some() => numbers(MAX_COUNT),
        Format::Text => numbers(text::MAX_NUMBERS),
    };
    let decoded = encoding::decoded_size(source.bytes);
    let scratch = match source.column {
        Some(_) => table::scratch_bytes(source.bytes.len().max(decoded)),
        None => 0,
    };
    values * size_of::<i64>() + decoded + scratch
}

/// Reads a body, in time linear in its size. A binary body has no [`Shape::Solve`].
pub fn read(source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    if source.bytes.is_empty() && (source.format, shape) != (Format::Binary, Shape::Batch) {
        refuse!(
            "the body is empty; it must hold the {}",
            shape.list_name(problem)
        );
    }
    if source.column.is_some() {
        check_column_applies(source, shape)?;
    }
    if source.format == Format::Binary {
        return binary::read(source, shape, problem);
    }
    let text = encoding::decode(source.bytes);
    let outcome = match source.format {
        Format::Json => json::read(&text, shape, problem, source.client),
        _ => text::read(&text, source, shape, problem),
    };
    outcome.map_err(|error| mistakes::recognise(source, &text).unwrap_or(error))
}

fn check_column_applies(source: &Source, shape: Shape) -> Result<(), Error> {
    let reason = match source.format {
        _ if shape == Shape::Solve => "an instance and its queries cannot be one column",
        Format::Json => "the body is JSON",
        Format::Binary => "the body is binary",
        Format::Text => return Ok(()),
    };
    let column = source.client.setting("column");
    refuse!("{column} picks a list from a CSV or TSV table, but {reason}; leave it out")
}
