//! Divides the numbers of a contest input into its parts, by the counts among them.

use std::ops::Range;

use crate::formats::error::refuse;
use crate::formats::{Error, Input, Shape};
use crate::solvers::{MAX_COUNT, ParameterValue, Part, Problem};

/// `line_of` finds the line of the number at an index. Only a refusal calls it.
pub fn divide(
    numbers: Vec<i64>,
    shape: Shape,
    problem: &Problem,
    line_of: impl Fn(usize) -> usize,
) -> Result<Input, Error> {
    let promise = |part, at| {
        format!(
            "line {} promises {} {}",
            line_of(at),
            numbers[at],
            noun(part, problem)
        )
    };
    let promises = |counts: &[(Part, usize)]| {
        counts
            .iter()
            .map(|&(part, at)| promise(part, at))
            .collect::<Vec<_>>()
            .join(" and ")
    };
    // The counts met so far, each with its index.
    let mut counts = Vec::new();
    let (mut list, mut queries) = (Span::default(), Span::default());
    let (mut parameter, mut next) = (None, 0);
    for (step, &part) in problem.contest.iter().enumerate() {
        let (left, parts_left) = (numbers.len() - next, &problem.contest[step..]);
        let in_header = list.start == 0;
        let span = if matches!(part, Part::ListCount | Part::List) {
            &mut list
        } else {
            &mut queries
        };
        match part {
            Part::List | Part::Queries => {
                if span.count > left || span.count < left && parts_left.len() == 1 {
                    refuse!(
                        "{}; {} found: {left}",
                        promises(&counts),
                        noun(part, problem)
                    );
                }
                if span.count > MAX_COUNT {
                    return Err(Error::too_many(noun(part, problem)));
                }
                span.start = next;
                next += span.count;
                continue;
            }
            _ if left == 0
                && shape == Shape::Instance
                && parts_left == [Part::QueryCount, Part::Queries] =>
            {
                break;
            }
            _ if left == 0 => {
                let missing = phrase(part, problem);
                refuse!(
                    "{}, but the text ends before {missing}; numbers found in all: {next}",
                    promises(&counts)
                );
            }
            Part::Parameter => parameter = Some(ParameterValue::Once(numbers[next])),
            Part::ListCount | Part::QueryCount => {
                counts.push((part, next));
                let Ok(count) = usize::try_from(numbers[next]) else {
                    refuse!("{}, but a count cannot be negative", promise(part, next));
                };
                // Past the header, a huge count is more likely a value that a miscount has moved into its place.
                if count > MAX_COUNT && in_header {
                    return Err(Error::too_large(format!(
                        "{}, but the limit is {MAX_COUNT}",
                        promise(part, next)
                    )));
                }
                span.count = count;
            }
        }
        next += 1;
    }
    let kept_queries = if shape == Shape::Solve {
        queries.range()
    } else {
        0..0
    };
    let (list, queries) = separate(numbers, list.range(), kept_queries);
    Ok(Input {
        list,
        parameter,
        queries,
        ..Input::default()
    })
}

/// Where a list lies among the numbers. Its count is known before its start.
#[derive(Default)]
struct Span {
    start: usize,
    count: usize,
}

impl Span {
    fn range(&self) -> Range<usize> {
        self.start..self.start + self.count
    }
}

/// Two ranges of `numbers`. The shorter is copied, and the longer keeps the allocation.
fn separate(
    mut numbers: Vec<i64>,
    first: Range<usize>,
    second: Range<usize>,
) -> (Vec<i64>, Vec<i64>) {
    if first.len() < second.len() {
        let (second, first) = separate(numbers, second, first);
        return (first, second);
    }
    let copied = numbers[second].to_vec();
    numbers.truncate(first.end);
    numbers.drain(..first.start);
    (numbers, copied)
}

/// What a contest input of this problem holds, for a refusal.
pub fn describe(problem: &Problem) -> String {
    let parts: Vec<_> = problem
        .contest
        .iter()
        .map(|&part| phrase(part, problem))
        .collect();
    format!("A contest input holds {}", parts.join(", "))
}

fn phrase(part: Part, problem: &Problem) -> String {
    let article = if matches!(part, Part::ListCount | Part::QueryCount) {
        "the number of"
    } else {
        "the"
    };
    format!("{article} {}", noun(part, problem))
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
