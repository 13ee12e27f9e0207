//! A body, and what its sender says about it.

use serde::de::IgnoredAny;

use super::{blanks, encoding};
use crate::error::Error;
use crate::solvers::{Field, Problem};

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
    pub(super) fn list_name(self, problem: &Problem) -> &'static str {
        match self {
            Self::Batch => "queries",
            Self::Instance | Self::Solve => problem.list.name,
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
    /// Whether its sender asks how it was read, so that all its columns and empty lines are listed.
    pub wants_report: bool,
}

impl Source<'_> {
    /// Whether anything is said that only a table can have.
    pub(super) fn is_table(&self) -> bool {
        self.column.is_some() || self.table != TableOptions::default()
    }

    /// Refuses a body that is empty, or that has no columns to pick from.
    pub fn check(&self, shape: Shape, problem: &Problem) -> Result<(), Error> {
        if self.bytes.is_empty() && (self.format, shape) != (Format::Binary, Shape::Batch) {
            let advice = format!("it must hold the {}", shape.list_name(problem));
            return Err(Error::malformed("the input is empty").advise(advice));
        }
        let reason = match self.format {
            _ if !self.is_table() => return Ok(()),
            _ if shape == Shape::Solve => "an instance and its queries cannot be one column",
            Format::Json => "the input is JSON",
            Format::Binary => "the input is binary",
            Format::Text => return Ok(()),
        };
        let cause = format!("column and its options are for a CSV or TSV table, but {reason}");
        Err(Error::malformed(cause).advise("leave them out"))
    }
}

/// How a table is written. Whatever is left out is taken from the table itself.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct TableOptions {
    /// What divides the cells.
    pub delimiter: Option<Delimiter>,
    /// Whether the first row below any titles and comments is a header.
    pub header: Option<bool>,
    /// Whether a line that starts with `#` is a comment.
    pub comment: Option<bool>,
    /// Whether double quotes enclose cells.
    pub quotes: Option<bool>,
}

impl TableOptions {
    /// The names of the column and of these options, in a URL and as flags.
    pub const NAMES: [&str; 5] = ["column", "delimiter", "header", "comment", "quotes"];
}

/// What divides the cells of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Delimiter {
    /// A comma
    Comma,
    /// A semicolon
    Semicolon,
    /// A tab
    Tab,
    /// A vertical bar
    Pipe,
    /// A run of spaces and tabs
    Space,
}

impl Delimiter {
    /// Those that are one character, the commonest first.
    pub(super) const CHARACTERS: [Self; 4] = [Self::Comma, Self::Semicolon, Self::Tab, Self::Pipe];

    pub(super) const ALL: [Self; 5] = [
        Self::Comma,
        Self::Semicolon,
        Self::Tab,
        Self::Pipe,
        Self::Space,
    ];

    /// The character that is written for it.
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
            Self::Space => b' ',
        }
    }

    /// Its name as the value of the option.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Comma => "comma",
            Self::Semicolon => "semicolon",
            Self::Tab => "tab",
            Self::Pipe => "pipe",
            Self::Space => "space",
        }
    }
}
