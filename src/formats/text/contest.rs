//! Divides the numbers of a contest input into its parts, by the counts among them.

use std::ops::Range;

use crate::formats::error::refuse;
use crate::formats::{Error, Input, Shape};
use crate::solvers::{Given, MAX_COUNT, Part, Problem};

/// `line_of` finds the line of the number at an index. Only a refusal calls it.
pub fn divide(
    numbers: Vec<i64>,
    shape: Shape,
    problem: &Problem,
    line_of: impl Fn(usize) -> usize,
) -> Result<Input, Error> {
    let name =
        |part| if matches!(part, Part::ListCount | Part::List) { problem.list.name } else { "queries" };
    // The counts met so far, each with its index.
    let mut counts: Vec<(Part, usize)> = Vec::new();
    let promises = |counts: &[(Part, usize)]| {
        let promise =
            |&(part, at): &_| format!("line {} promises {} {}", line_of(at), numbers[at], name(part));
        counts.iter().map(promise).collect::<Vec<_>>().join(" and ")
    };
    let (mut parameter, mut list, mut queries) = (None, 0..0, 0..0);
    let (mut list_count, mut query_count, mut next) = (0, 0, 0);
    for (step, &part) in problem.contest.iter().enumerate() {
        let left = numbers.len() - next;
        match part {
            Part::List | Part::Queries => {
                let (range, count) =
                    if part == Part::List { (&mut list, list_count) } else { (&mut queries, query_count) };
                let is_last = step + 1 == problem.contest.len();
                if count > left || is_last && count < left {
                    refuse!("{}, but the {} found come to {left}", promises(&counts), name(part));
                }
                if count > MAX_COUNT {
                    return Err(Error::too_many(name(part)));
                }
                *range = next..next + count;
                next += count;
                continue;
            }
            _ if left > 0 => {}
            _ if shape == Shape::Instance && problem.contest[step..] == [Part::QueryCount, Part::Queries] => {
                break;
            }
            _ if counts.is_empty() || list.end == 0 => {
                refuse!("line {}: the text ends too soon", line_of(next - 1))
            }
            _ => refuse!(
                "{}, and the text ends with the {} numbers found from there on",
                promises(&counts),
                numbers.len() - list.start
            ),
        }
        if part == Part::Parameter {
            parameter = Some(Given::Once(numbers[next]));
        } else {
            counts.push((part, next));
            let Ok(count) = usize::try_from(numbers[next]) else {
                refuse!("{}, but a count cannot be negative", promises(&counts));
            };
            // Further on, a huge count is more likely a value that a miscount has moved into its place.
            if count > MAX_COUNT && list.end == 0 {
                return Err(Error::TooLarge(format!("{}, but the limit is {MAX_COUNT}", promises(&counts))));
            }
            *(if part == Part::ListCount { &mut list_count } else { &mut query_count }) = count;
        }
        next += 1;
    }
    let (list, queries) = separate(numbers, list, if shape == Shape::Solve { queries } else { 0..0 });
    Ok(Input { list, parameter, queries })
}

/// What a contest input of this problem holds, for a refusal.
pub fn describe(problem: &Problem) -> String {
    let parameter = problem.parameter.map_or("", |parameter| parameter.field.name);
    let parts = problem.contest.iter().map(|part| match part {
        Part::ListCount => format!("the number of {}", problem.list.name),
        Part::Parameter => format!("the {parameter}"),
        Part::List => format!("the {}", problem.list.name),
        Part::QueryCount => "the number of queries".into(),
        Part::Queries => "the queries".into(),
    });
    format!("A contest input holds {}", parts.collect::<Vec<_>>().join(", "))
}

/// Two ranges of `numbers`. The shorter is copied, and the longer keeps the allocation.
fn separate(mut numbers: Vec<i64>, first: Range<usize>, second: Range<usize>) -> (Vec<i64>, Vec<i64>) {
    if first.len() < second.len() {
        let (second, first) = separate(numbers, second, first);
        return (first, second);
    }
    let copied = numbers[second].to_vec();
    numbers.truncate(first.end);
    numbers.drain(..first.start);
    (numbers, copied)
}
