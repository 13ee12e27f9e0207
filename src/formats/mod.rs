//! Bytes to integers and back: JSON, text, tables and binary. Everything here is synchronous, and
//! is written once for all the problems.
//!
//! A misread input would give an answer that looks right, so a body has one meaning or is refused
//! with the line and the cause. The solvers check that values are in range.
//!
//! Lists (`text`) and tables (`table`) share what a number, a cell, a line and a title are, each
//! in the file of that name.

pub mod binary;
mod blanks;
mod buffer;
mod cell;
mod census;
mod compression;
mod digits;
mod encoding;
pub mod explanation;
mod input;
mod json;
mod line;
mod mistakes;
mod number;
mod refusal;
pub mod scan;
mod skipped;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod title;
pub mod write;

pub use binary::BINARY_ADVICE;
pub use buffer::Buffer;
pub use census::Census;
pub use compression::{Compression, MAX_WINDOW, Measured};
pub use encoding::Decoded;
pub use input::Input;
pub use number::integer;
pub use refusal::{quote, quote_up_to};
pub use skipped::Skipped;
pub use source::{Delimiter, Format, Shape, Source, TableOptions};
pub use table::{Appender, report_bytes, scratch_bytes as table_scratch_bytes};
pub use text::has_grouped_digits;

use crate::error::Error;
use crate::solvers::Problem;

/// Reads a body, in time linear in its size. A binary body has no [`Shape::Solve`].
pub fn read(source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    source.check(shape, problem)?;
    if source.format == Format::Binary {
        return binary::read(source.bytes.into(), shape, problem);
    }
    let (text, _) = encoding::decode(source.bytes);
    let outcome = match source.format {
        Format::Json => json::read(&text, source, shape, problem),
        _ => text::read(&text, source, shape, problem),
    };
    outcome.map_err(|error| mistakes::recognise(source, &text).unwrap_or(error))
}

/// Reads a column of queries, and gives with them what writes the table again with their answers
/// as a last column called `name`. `source` describes the body of `decoded`.
pub fn read_to_append<'a>(
    decoded: &'a Decoded,
    source: &Source,
    problem: &Problem,
    name: &str,
) -> Result<(Input, Appender<'a>), Error> {
    source.check(Shape::Batch, problem)?;
    let text = decoded.text();
    let (input, table, chunks) = table::read_column(text, source, Shape::Batch, problem)
        .map_err(|error| mistakes::recognise(source, text).unwrap_or(error))?;
    Ok((input, Appender::new(decoded, table, chunks, name)?))
}

/// The line of the value that `error` is about, if `source` is text. A solver knows only the
/// value's index, so the text is read again.
pub fn line_of(error: &Error, source: &Source, shape: Shape, problem: &Problem) -> Option<usize> {
    let index = error.index.filter(|_| source.format == Format::Text)?;
    let (text, _) = encoding::decode(source.bytes);
    if source.is_table() {
        return table::line_of(&text, source, index);
    }
    let input = text::read(&text, source, shape, problem).ok()?;
    text::line_of(&text, &input, problem, error.field?, index)
}
