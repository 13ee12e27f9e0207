//! Divides the numbers of a contest input into its parts, by the counts among them.

use std::ops::Range;

use super::cells::cells;
use super::lenient::{data_lines, line_of_each};
use super::numbers::Values;
use crate::error::{Code, Error};
use crate::formats::input::Input;
use crate::formats::refusal::too_many;
use crate::formats::source::Shape;
use crate::solvers::{MAX_COUNT, ParameterValue, Part, Problem, counted};

/// Reads the `numbers` that were found in `text` as a contest input.
pub fn read(text: &[u8], numbers: Values, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let mut reader = ContestReader {
        text,
        numbers: &numbers,
        problem,
        next: 0,
        counts: Vec::new(),
    };
    let parts = reader.parts(shape).map_err(|error| {
        let error = error.advise(describe(problem));
        match shape {
            Shape::Instance => {
                error.note("Uneven lines mark this text as one: a list is one column or one row")
            }
            Shape::Batch | Shape::Solve => error,
        }
    })?;
    if shape == Shape::Instance && is_wrapped(text) {
        let cause = "the text may be a list that is wrapped over several lines, or a contest input";
        return Err(Error::malformed(cause).advise("give each value of a list a line of its own"));
    }
    let kept_queries = match shape {
        Shape::Solve => parts.queries,
        Shape::Instance | Shape::Batch => 0..0,
    };
    let (list, queries) = numbers.into_lists(parts.list, kept_queries)?;
    Ok(Input {
        list,
        parameter: parts.parameter.map(ParameterValue::Once),
        queries,
        ..Input::default()
    })
}

/// Whether the lines are filled evenly up to a last one, as R's `write` and `fold` leave a list.
/// Such a list can pass for a contest input by chance.
fn is_wrapped(text: &[u8]) -> bool {
    let mut widths = data_lines(text)
        .map(|line| cells(line.text).count())
        .peekable();
    let first = widths.next().unwrap_or(0);
    if first < 2 {
        return false;
    }
    // Lines of one length hold more numbers or fewer, as those are shorter or longer.
    let full = first - first / 4..=first + first / 4;
    let mut lines = 1;
    while widths.next_if(|width| full.contains(width)).is_some() {
        lines += 1;
    }
    let last = widths.next();
    lines += usize::from(last.is_some());
    // A tiny contest input has two numbers on each line but the last, too.
    let is_telling = first > 2 || lines > 3;
    is_telling && last.is_none_or(|width| width < first) && widths.next().is_none()
}

/// Where the parts of a contest input lie among its numbers.
#[derive(Default)]
struct Parts {
    list: Range<usize>,
    parameter: Option<i64>,
    queries: Range<usize>,
}

/// Takes the parts from the numbers, one after another.
struct ContestReader<'a> {
    /// Where a refusal finds its line numbers.
    text: &'a [u8],
    numbers: &'a Values<'a>,
    problem: &'a Problem,
    /// The index of the first number that is not yet taken.
    next: usize,
    /// The counts taken so far, each with its index and its value.
    counts: Vec<(Part, usize, i64)>,
}

impl ContestReader<'_> {
    fn parts(&mut self, shape: Shape) -> Result<Parts, Error> {
        let mut parts = Parts::default();
        let mut list_count = 0;
        let mut query_count = 0;
        for (step, &part) in self.problem.contest.iter().enumerate() {
            let to_come = &self.problem.contest[step..];
            let may_end = shape == Shape::Instance && to_come == [Part::QueryCount, Part::Queries];
            if may_end && self.left() == 0 {
                break;
            }
            let is_last = to_come.len() == 1;
            let in_header = to_come.contains(&Part::List);
            match part {
                Part::Parameter => parts.parameter = Some(self.number(part)?),
                Part::ListCount => list_count = self.count(part, in_header)?,
                Part::QueryCount => query_count = self.count(part, in_header)?,
                Part::List => parts.list = self.values(part, list_count, is_last)?,
                Part::Queries => parts.queries = self.values(part, query_count, is_last)?,
            }
        }
        Ok(parts)
    }

    fn left(&self) -> usize {
        self.numbers.count() - self.next
    }

    fn number(&mut self, part: Part) -> Result<i64, Error> {
        if self.left() == 0 {
            let missing = phrase(part, self.problem);
            let found = self.next;
            return Err(self.broken_promise(&format!(
                ", but it ends before {missing}; numbers found in all: {found}"
            )));
        }
        self.next += 1;
        self.numbers.get(self.next - 1)
    }

    fn count(&mut self, part: Part, in_header: bool) -> Result<usize, Error> {
        let number = self.number(part)?;
        self.counts.push((part, self.next - 1, number));
        let Ok(count) = usize::try_from(number) else {
            return Err(self.broken_promise(", but a count cannot be negative"));
        };
        // Past the header, a huge count is more likely a value that a miscount has moved there.
        if count > MAX_COUNT && in_header {
            let mut error = self.broken_promise(&format!(", but the limit is {MAX_COUNT}"));
            error.code = Code::TooLarge;
            return Err(error);
        }
        Ok(count)
    }

    fn values(&mut self, part: Part, count: usize, is_last: bool) -> Result<Range<usize>, Error> {
        let noun = noun(part, self.problem);
        let left = self.left();
        if count > left || count < left && is_last {
            return Err(self.broken_promise(&format!("; {noun} found: {left}")));
        }
        if count > MAX_COUNT {
            return Err(too_many(noun));
        }
        self.next += count;
        Ok(self.next - count..self.next)
    }

    /// A refusal that says what the counts promise, and goes on with `ending`.
    fn broken_promise(&self, ending: &str) -> Error {
        let promise = |&(part, _, count): &_| counted(count, noun(part, self.problem));
        let promises = Vec::from_iter(self.counts.iter().map(promise)).join(" and ");
        let error = Error::malformed(format!("the text promises {promises}{ending}"));
        let last_count = self.counts.last().map_or(0, |&(_, index, _)| index);
        error.on_line(line_of_each(self.text).nth(last_count).unwrap_or(1))
    }
}

/// What a contest input of this problem holds, for a refusal.
fn describe(problem: &Problem) -> String {
    let parts = Vec::from_iter(problem.contest.iter().map(|&part| phrase(part, problem)));
    format!("a contest input holds {}", parts.join(", "))
}

fn phrase(part: Part, problem: &Problem) -> String {
    let noun = noun(part, problem);
    match part {
        Part::ListCount | Part::QueryCount => format!("the number of {noun}"),
        _ => format!("the {noun}"),
    }
}

fn noun(part: Part, problem: &Problem) -> &'static str {
    match part {
        Part::ListCount | Part::List => problem.list.name,
        Part::QueryCount | Part::Queries => "queries",
        Part::Parameter => problem
            .parameter
            .map_or("parameter", |parameter| parameter.field.name),
    }
}
