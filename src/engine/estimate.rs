//! All of the engine's memory arithmetic: how `--memory` is divided, and what each step needs.
//!
//! `tests/allocations.rs` holds these estimates to what is really allocated.

use crate::formats::{self, Format, Input, Shape, Source, explanation, scan, write};
use crate::solvers::{BATCH_BYTES_PER_QUERY, MAX_COUNT, ParameterValue, Problem, Solver};

const VALUE_BYTES: usize = size_of::<i64>();
const MIB: usize = 1 << 20;

/// Shares of the memory, in sixteenths. Small requests have the one that these two leave.
const INPUT_SIXTEENTHS: usize = 4;
const WORK_SIXTEENTHS: usize = 11;

/// The parts of working memory that each kind of request may fill, unless it is alone. Builds thus
/// leave room for batches, and slow readers leave room for builds and the cache.
const BUILDS_SIXTEENTHS: usize = 10;
const BATCHES_SIXTEENTHS: usize = 6;

/// A structure's memory that does not grow with its values, with its place in the cache.
const STRUCTURE_BYTES: usize = 3 * 1024;

/// What a decoder holds beside its window: tables, and a few blocks.
const DECODER_BYTES: usize = 512 * 1024;

/// The system backs a buffer with memory as it fills, at most this much at a time.
const HUGE_PAGE: usize = 2 * MIB;

/// How much larger a buffer gets each time that it is full, and its least size.
const GROWTH: usize = 4;
const MIN_BUFFER: usize = 4096;

/// The sizes of the shares, in bytes.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub total: usize,
    /// For small requests' bodies, and as much again for their work.
    pub small: usize,
    pub input: usize,
    pub work: usize,
    pub builds: usize,
    pub batches: usize,
}

impl Limits {
    pub fn of(total: usize) -> Self {
        let sixteenth = total / 16;
        Self {
            total,
            small: sixteenth / 2,
            input: INPUT_SIXTEENTHS * sixteenth,
            work: WORK_SIXTEENTHS * sixteenth,
            builds: BUILDS_SIXTEENTHS * sixteenth,
            batches: BATCHES_SIXTEENTHS * sixteenth,
        }
    }

    /// How large a body of undeclared length is expected to get.
    pub fn undeclared_body(&self) -> usize {
        self.input / 4
    }

    /// Whether work that peaks at `bytes` may use the share of small requests.
    pub fn is_small_work(&self, bytes: usize) -> bool {
        bytes <= self.small / 4
    }
}

/// What a request replies with, as far as memory is concerned.
#[derive(Debug, Clone, Copy)]
pub enum Output {
    Description,
    Answers,
    /// All that was read, with nothing built.
    Echo,
    Explanations {
        at_most: usize,
    },
}

/// Upper bounds on what a request will need. Each stage learns more, and so lowers them.
#[derive(Debug, Clone)]
pub struct Plan {
    pub problem: &'static Problem,
    pub shape: Shape,
    output: Output,
    /// The body as it is sent.
    sent: usize,
    /// Expanding the body, and then the values that are read from it.
    reading: usize,
    /// The values of the instance, whether it is sent or stored.
    values: usize,
    queries: usize,
}

impl Plan {
    pub fn new(problem: &'static Problem, shape: Shape, output: Output) -> Self {
        Self {
            problem,
            shape,
            output,
            sent: 0,
            reading: 0,
            values: 0,
            queries: 0,
        }
    }

    /// Notes the exact size of the instance.
    pub fn note_instance(&mut self, values: usize) {
        self.values = values;
    }

    /// Notes a body that has not been seen, of up to `sent` bytes, or `expanded` if it is compressed.
    pub fn note_unseen(&mut self, format: Option<Format>, sent: usize, expanded: Option<usize>) {
        let length = expanded.unwrap_or(sent);
        let (numbers, decoded) = match format {
            Some(Format::Binary) => (length / VALUE_BYTES, 0),
            // At worst each number is one digit and a separator, and the text is UTF-16.
            _ => (length.div_ceil(2), length / 2 * 3 + 4),
        };
        let as_text = parsing(Format::Text, self.shape, numbers);
        let as_json = parsing(Format::Json, self.shape, numbers);
        let table = formats::table_scratch_bytes(decoded);
        let reading = expanded.map_or(0, expanding) + decoded + table + as_text.max(as_json);
        self.sent = sent;
        self.note_numbers(numbers, reading);
    }

    /// Notes a body that holds up to `numbers` numbers, and takes `reading` bytes to read.
    pub fn note_numbers(&mut self, numbers: usize, reading: usize) {
        self.reading = reading;
        if self.shape != Shape::Batch {
            self.values = numbers.min(MAX_COUNT);
        }
        if self.shape != Shape::Instance {
            self.queries = numbers.min(MAX_COUNT);
        }
    }

    pub fn note_input(&mut self, input: &Input) {
        self.reading = self::input(input);
        self.queries = input.queries.len();
        if self.shape != Shape::Batch {
            self.values = input.list.len();
        }
    }

    /// The most working memory that the request will hold, apart from a stored instance.
    pub fn peak(&self) -> usize {
        let output = match self.output {
            Output::Description => 0,
            Output::Answers => answering(self.queries, Format::Json),
            Output::Echo => return echoing(self.reading),
            Output::Explanations { at_most } => explanation::max_bytes(self.queries.min(at_most)),
        };
        let build = match self.shape {
            Shape::Batch => 0,
            Shape::Instance | Shape::Solve => building(self.problem, self.values),
        };
        self.reading + build + output
    }

    /// A `--memory`, in MiB, with which every step of the request fits, a rebuild included.
    pub fn enough_mebibytes(&self) -> usize {
        let rebuild = match self.shape {
            Shape::Batch => building(self.problem, self.values),
            Shape::Instance | Shape::Solve => 0,
        };
        let for_input = self.sent.div_ceil(INPUT_SIXTEENTHS * MIB / 16);
        let for_work = (self.peak() + rebuild).div_ceil(WORK_SIXTEENTHS * MIB / 16);
        for_input.max(for_work)
    }
}

/// The capacity for a buffer that must hold `length` bytes now, and will hold at most `limit`.
pub fn buffer_capacity(length: usize, limit: usize) -> usize {
    let mut capacity = limit.max(length);
    while capacity / GROWTH >= length.max(MIN_BUFFER) {
        capacity /= GROWTH;
    }
    capacity
}

/// The memory behind the first `length` bytes of a buffer of `capacity`.
pub fn buffer(length: usize, capacity: usize) -> usize {
    length.next_multiple_of(HUGE_PAGE).min(capacity)
}

/// Expanding a body to `length` bytes. A decoder's window is touched only as far as the output goes.
pub fn expanding(length: usize) -> usize {
    DECODER_BYTES + length.min(formats::MAX_WINDOW) + length
}

/// The length that `sent` bytes are expected to expand to. Digits seldom compress better than this.
pub fn usual_expansion(sent: usize) -> usize {
    4 * sent
}

/// Reading a body that has up to `numbers` runs of digits.
pub fn reading(source: &Source, shape: Shape, numbers: usize) -> usize {
    if source.format == Format::Binary {
        return source.bytes.len().min(VALUE_BYTES * MAX_COUNT);
    }
    let decoded = formats::decoded_size(source.bytes);
    let values = match source.column {
        Some(_) => {
            let scratch = formats::table_scratch_bytes(source.bytes.len().max(decoded));
            scratch + VALUE_BYTES * numbers.min(MAX_COUNT)
        }
        None => parsing(source.format, shape, numbers),
    };
    decoded + values
}

fn parsing(format: Format, shape: Shape, numbers: usize) -> usize {
    let values = match format {
        Format::Binary => numbers.min(MAX_COUNT),
        // Two full arrays, and a third that the scanner reads before it is found too long.
        Format::Json => numbers.min(2 * MAX_COUNT + scan::MAX_NUMBERS),
        // The shorter list of a contest input is copied out.
        Format::Text if shape == Shape::Solve => numbers.min(scan::MAX_NUMBERS) * 3 / 2,
        Format::Text => numbers.min(scan::MAX_NUMBERS),
    };
    VALUE_BYTES * values
}

/// What was read from a body.
pub fn input(input: &Input) -> usize {
    VALUE_BYTES * input.list.capacity() + batch(input)
}

/// What was read from a body, apart from the list's values, which a build accounts for.
fn beside_list(input: &Input) -> usize {
    VALUE_BYTES * (input.list.capacity() - input.list.len()) + batch(input)
}

/// The queries that were read from a body, with their own parameters.
pub fn batch(input: &Input) -> usize {
    let parameters = match &input.parameter {
        Some(ParameterValue::Each(values)) => values.capacity(),
        _ => 0,
    };
    VALUE_BYTES * (input.queries.capacity() + parameters)
}

/// Sorting the list that was read from a body, the input included.
pub fn sorting(read: &Input) -> usize {
    input(read) + VALUE_BYTES * read.list.len()
}

/// Building from the list that was read from a body, while the rest of the input is kept.
pub fn solving(problem: &Problem, input: &Input) -> usize {
    beside_list(input) + building(problem, input.list.len())
}

/// Building a structure from a list of `values`, the list included.
pub fn building(problem: &Problem, values: usize) -> usize {
    // A rebuild starts by holding the list twice: as a record, and as values.
    let least = 2 * VALUE_BYTES;
    STRUCTURE_BYTES + values * problem.peak_bytes_per_value.max(least)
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
    match format {
        Format::Binary => VALUE_BYTES * values,
        Format::Json | Format::Text => write::BYTES_PER_VALUE * values,
    }
}

/// Writing out as JSON an [`input`] of `bytes`, which is included.
pub fn echoing(bytes: usize) -> usize {
    bytes + writing(bytes / VALUE_BYTES, Format::Json)
}

/// Passing on a record of `size` bytes from the store, a chunk at a time.
pub fn relaying(size: usize) -> usize {
    let chunk = size.min(MIB);
    2 * chunk + writing(chunk / VALUE_BYTES, Format::Json)
}
