//! The most memory that each step of an operation takes, in bytes.
//!
//! `tests/allocations.rs` holds these estimates to what is really allocated.

use super::Request;
use crate::formats::{self, Census, Format, Input, Shape, Source, scan, write};
use crate::solvers::{BATCH_BYTES_PER_QUERY, MAX_COUNT, ParameterValue, Problem, Solver};

const VALUE_BYTES: usize = size_of::<i64>();

/// A structure's memory that does not grow with its values, with its place in the cache.
const STRUCTURE_BYTES: usize = 3 * 1024;

/// A reply's memory that does not grow with its values.
const REPLY_BYTES: usize = 256;

/// The most memory that a whole operation takes, beside its body and a stored instance.
#[derive(Debug, Clone, Copy)]
pub struct Need {
    /// For reading and building an instance. It is 0 if nothing is built.
    pub build: usize,
    /// For the rest: the queries and the reply. It is 0 if the result is a structure.
    pub batch: usize,
}

impl Need {
    /// Reading a body, building the instance in it if it has one, and a reply of `reply` bytes.
    pub(super) fn to_reply(request: &Request, body: &Census, reply: usize) -> Self {
        let reading = reading_any(request, body);
        if request.shape == Shape::Batch {
            return Self {
                build: 0,
                batch: reading + reply,
            };
        }
        // Each number is a value or a query, which is not known yet. The costlier one counts.
        let numbers = numbers(request, body);
        let building = building(request.problem, numbers) - VALUE_BYTES * numbers;
        let shared = reply.min(write::BYTES_PER_VALUE * list_length(request, body));
        Self {
            build: reading + building.saturating_sub(shared) + STRUCTURE_BYTES,
            batch: reply,
        }
    }

    pub fn total(self) -> usize {
        self.build + self.batch
    }
}

/// The most numbers that are read from a body.
pub(super) fn numbers(request: &Request, body: &Census) -> usize {
    match request.label.format {
        Some(Format::Binary) => body.length / VALUE_BYTES,
        _ => body.numbers(),
    }
    .min(3 * MAX_COUNT)
}

/// The most numbers in any one list of a body.
pub(super) fn list_length(request: &Request, body: &Census) -> usize {
    numbers(request, body).min(MAX_COUNT)
}

/// Expanding and reading a body that has not been looked at, apart from its census.
pub(super) fn reading_any(request: &Request, body: &Census) -> usize {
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

/// Sorting a list of `values`, beside the list.
pub fn sorting(values: usize) -> usize {
    VALUE_BYTES * values
}

/// Building from the list that was read from a body, while the rest of the input is kept.
pub(super) fn solving(problem: &Problem, read: &Input) -> usize {
    let values = read.list.len();
    input(read) - VALUE_BYTES * values + building(problem, values)
}

/// Building a structure from a list of `values`, the list included.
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

/// The same for a job that is short of memory, and so without the fixed margin. Binary answers
/// replace their queries, unless those are sorted first.
pub(super) fn answering_on(solver: &dyn Solver, queries: usize, format: Format) -> usize {
    if format == Format::Binary && !solver.sorts_batch_of(queries) {
        return 0;
    }
    answering(queries, format).saturating_sub(REPLY_BYTES)
}

/// Writing `values` out, beside the values.
pub fn writing(values: usize, format: Format) -> usize {
    let each = match format {
        Format::Binary => VALUE_BYTES,
        Format::Json | Format::Text => write::BYTES_PER_VALUE,
    };
    REPLY_BYTES + each * values
}

/// Writing out as JSON all that was read, which is included.
pub(super) fn echoing(read: &Input) -> usize {
    input(read) + writing(input(read) / VALUE_BYTES, Format::Json)
}
