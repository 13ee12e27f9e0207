//! Bytes to integers and back: JSON, text and binary. Synchronous, and written once for every problem.
//!
//! A misread input would give an answer that looks right, so nothing here guesses: a body has one meaning
//! or is refused with the place and the cause. Ranges are the solvers' business.

mod binary;
mod client;
mod compression;
mod encoding;
mod error;
pub mod explanation;
mod json;
mod number;
pub mod scan;
mod skipped;
#[cfg(test)]
mod tests;
mod text;
pub mod write;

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
        if matches!(encoding::first_character(body), Some('{' | '[')) {
            Self::Json
        } else {
            Self::Text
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

/// The most bytes that [`read`] allocates for values and decoded text. It comes from the body's own digits,
/// never from a count that the body states.
pub fn footprint(source: &Source, shape: Shape) -> usize {
    let numbers = |most: usize| scan::count_numbers(source.bytes).min(most);
    let values = match source.format {
        Format::Binary => return source.bytes.len().min(MAX_COUNT * size_of::<i64>()),
        // Two full arrays, and a third that the scanner reads before it is found too long.
        Format::Json => numbers(2 * MAX_COUNT + text::MAX_NUMBERS),
        // The shorter list of a contest input is copied out.
        Format::Text if shape == Shape::Solve => numbers(text::MAX_NUMBERS) * 3 / 2,
        Format::Text => numbers(text::MAX_NUMBERS),
    };
    values * size_of::<i64>() + encoding::decoded_size(source.bytes)
}

/// Reads a body, in time linear in its size. A binary body has no [`Shape::Solve`].
pub fn read(source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let &Source { bytes, format, .. } = source;
    let maybe_joined = source.form_typed || source.client == Client::Curl;
    if bytes.is_empty() && (format, shape) != (Format::Binary, Shape::Batch) {
        refuse!(
            "the body is empty; send the {} as JSON or as text",
            shape.list_name(problem)
        );
    }
    match format {
        Format::Json => json::read(&encoding::decode(bytes)?, shape, problem),
        Format::Text => text::read(&encoding::decode(bytes)?, maybe_joined, shape, problem),
        Format::Binary => binary::read(bytes, shape, problem),
    }
}
