//! Finds the line of a value that a solver refused. A solver knows only the value's index, so the
//! text is read again.

use super::text::line_of_each;
use super::{Error, Format, Shape, Source, encoding, read, table};
use crate::solvers::problem::{Part, Problem};

/// The line of the value that `error` is about, if `source` is text.
pub fn line_of(error: &Error, source: &Source, shape: Shape, problem: &Problem) -> Option<usize> {
    let index = error.index.filter(|_| source.format == Format::Text)?;
    let text = encoding::decode(source.bytes);
    if source.is_table() {
        return table::line_of(&text, source, index);
    }
    let input = read(source, shape, problem).ok()?;
    let is_list = line_of_each(&text).count() == input.list.len() + input.queries.len();
    if is_list {
        return line_of_each(&text).nth(index);
    }
    let wanted = if error.field == Some(problem.list.name) {
        Part::List
    } else {
        Part::Queries
    };
    let parts_before = problem.contest.iter().take_while(|&&part| part != wanted);
    let length = |part: &Part| match part {
        Part::List => input.list.len(),
        _ => 1,
    };
    line_of_each(&text).nth(parts_before.map(length).sum::<usize>() + index)
}
