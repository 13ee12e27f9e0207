//! The most memory that each step of an operation takes, in bytes.
//!
//! `tests/allocations.rs` holds these estimates to what is really allocated.

use super::{Body, Request};
use crate::error::Error;
use crate::formats::{self, Census, Format, Input, Shape, Source, scan, write};
use crate::solvers::{BATCH_BYTES_PER_QUERY, MAX_COUNT, ParameterValue, Problem, Solver};

const VALUE_BYTES: usize = size_of::<i64>();

/// A structure's memory that does not grow with its values, with its place in the cache.
const STRUCTURE_BYTES: usize = 3 * 1024;

/// A reply's memory that does not grow with its values.
const REPLY_BYTES: usize = 256;

/// The most memory that a whole operation takes, beside its body and a stored instance.
#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    /// For reading and building an instance.
    pub build: usize,
    /// For the queries and the reply.
    pub batch: usize,
    /// Whether what it builds is kept, and so has to wait for the store.
    pub is_stored: bool,
}

impl Estimate {
    /// For an operation that builds nothing.
    pub fn of_batch(bytes: usize) -> Self {
        Self {
            build: 0,
            batch: bytes,
            is_stored: false,
        }
    }

    /// Reading a body, building the instance in it if it has one, and a reply of `reply` bytes.
    pub(super) fn with_reply(request: &Request, sizes: &Sizes, reply: usize) -> Self {
        if request.shape == Shape::Batch {
            return Self::of_batch(sizes.reading.max(sizes.lists + reply));
        }
        let building = building(request.problem, sizes.values) - VALUE_BYTES * sizes.values;
        // A number that may be a value or a query is only one of them, so the cheaper is taken off.
        let counted_twice = (sizes.values + sizes.queries).saturating_sub(sizes.numbers);
        let cheaper =
            (request.problem.peak_bytes_per_value - VALUE_BYTES).min(write::BYTES_PER_VALUE);
        let overlap = reply.min(cheaper * counted_twice);
        let total = sizes.reading.max(sizes.lists + building + reply - overlap);
        Self {
            build: total - reply,
            batch: reply,
            is_stored: false,
        }
    }

    pub fn total(self) -> usize {
        self.build + self.batch
    }
}

/// Upper bounds on what a body holds, from which each operation works out its [`Estimate`].
#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    /// The memory that expanding and reading it takes.
    pub reading: usize,
    /// The part of that which stays: the lists that were read.
    pub lists: usize,
    /// How many numbers it has in all.
    pub numbers: usize,
    /// How many of them are the instance's values.
    pub values: usize,
    /// How many of them are queries.
    pub queries: usize,
    /// The memory for a report on it, if one is asked for. It is a part of `reading` and `lists`.
    pub report: usize,
}

impl Sizes {
    /// For any body that has this census once it is expanded. Each run of digits counts as a
    /// number, and each number as both a value and a query.
    pub fn at_most(request: &Request, census: &Census) -> Self {
        let numbers = match request.label.format {
            Some(Format::Binary) => census.length / VALUE_BYTES,
            _ => census.numbers(),
        };
        let report = usize::from(request.wants_report) * formats::report_bytes(census.length);
        let reading = reading_any(request, census) + report;
        Self {
            reading,
            lists: reading,
            numbers: numbers.min(3 * MAX_COUNT),
            values: numbers.min(MAX_COUNT),
            queries: numbers.min(MAX_COUNT),
            report,
        }
    }

    /// The real sizes of `body`, which is within these. It is read to find them, which takes the
    /// memory in [`reading`](Self::reading). It must not be binary.
    pub fn recount(self, request: &Request, body: &Body) -> Result<Self, Error> {
        let expanded = match request.label.compression {
            Some(compression) => &compression.expand(&body.bytes, body.expanded_length)?,
            None => &body.bytes,
        };
        let read = formats::read(&request.source(expanded), request.shape, request.problem);
        // A refusal with a report is sent as a reply is, so it is left to the job.
        let read = match read {
            Err(error) if error.help.outline.is_some() => Input::default(),
            read => read?,
        };
        let parameters = match &read.parameter {
            Some(ParameterValue::Each(values)) => values.len(),
            _ => 1,
        };
        Ok(Self {
            reading: self.reading,
            lists: input(&read) + self.report,
            numbers: read.list.len() + read.queries.len() + parameters,
            values: read.list.len(),
            queries: read.queries.len(),
            report: self.report,
        })
    }
}

/// Expanding and reading a body that has not been looked at, apart from its census.
fn reading_any(request: &Request, body: &Census) -> usize {
    let reading = |format| integers(format, request.column.is_some(), request.shape, body);
    let guessed = || reading(Format::Json).max(reading(Format::Text));
    let reading = request.label.format.map_or_else(guessed, reading);
    match request.label.compression {
        // A binary body is expanded straight into its integers.
        Some(own) if request.label.format == Some(Format::Binary) => own.state_bytes() + reading,
        Some(own) => own.state_bytes() + body.length + reading,
        None => reading,
    }
}

/// Reading a plain body.
pub fn reading(source: &Source, shape: Shape) -> usize {
    let is_table = source.column.is_some();
    let mut census = Census::new(is_table);
    census.add(source.bytes);
    integers(source.format, is_table, shape, &census)
}

fn integers(format: Format, is_table: bool, shape: Shape, body: &Census) -> usize {
    let numbers = body.numbers();
    let (values, scratch) = match format {
        Format::Binary => return body.length,
        // Two full arrays, and a third that the scanner reads before it is found too long.
        Format::Json => (numbers.min(2 * MAX_COUNT + scan::MAX_NUMBERS), 0),
        Format::Text if is_table => {
            let scratch = formats::table_scratch_bytes(body.length.max(body.decoded_length()));
            (numbers.min(MAX_COUNT), scratch)
        }
        // The shorter list of a contest input is copied out.
        Format::Text if shape == Shape::Solve => (numbers.min(scan::MAX_NUMBERS) * 3 / 2, 0),
        Format::Text => (numbers.min(scan::MAX_NUMBERS), 0),
    };
    body.decoded_length() + scratch + VALUE_BYTES * values
}

/// What was read from a body.
pub fn input(input: &Input) -> usize {
    let parameters = match &input.parameter {
        Some(ParameterValue::Each(values)) => values.capacity(),
        _ => 0,
    };
    VALUE_BYTES * (input.list.capacity() + input.queries.capacity() + parameters)
}

/// Sorting a list of `values` and building a structure from it, the list included.
pub fn building(problem: &Problem, values: usize) -> usize {
    STRUCTURE_BYTES + values * problem.peak_bytes_per_value
}

/// A built structure.
pub fn structure(solver: &dyn Solver) -> usize {
    STRUCTURE_BYTES + solver.bytes()
}

/// Answering `queries` and then writing the answers, beside the queries.
pub fn answering(queries: usize, format: Format) -> usize {
    writing(queries, format).max(BATCH_BYTES_PER_QUERY * queries)
}

/// Writing `values` out, beside the values.
pub fn writing(values: usize, format: Format) -> usize {
    let each = match format {
        Format::Binary => VALUE_BYTES,
        Format::Json | Format::Text => write::BYTES_PER_VALUE,
    };
    REPLY_BYTES + each * values
}
