//! Text bodies: lists and contest inputs, as programs print them and as people save them.

mod cells;
mod clean;
mod contest;
mod gaps;
mod groups;
mod lenient;
mod numbers;
mod titles;

use memchr::memchr2;

use super::input::Input;
use super::refusal::too_many;
use super::source::{Shape, Source};
use super::table;
use crate::error::{Code, Error};
use crate::solvers::{MAX_COUNT, Part, Problem};
pub use groups::has_grouped_digits;
use numbers::{Form, Numbers};

/// Reads `text`, which is the body of `source` decoded.
pub fn read(text: &[u8], source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    if source.may_be_joined && memchr2(b'\n', b'\r', text).is_none() {
        // Only a contest input has counts, which show that its line is whole.
        let outcome = match shape {
            Shape::Solve => read_numbers(text, source, shape, problem),
            Shape::Instance | Shape::Batch => Err(Error::malformed("the text has no line break")
                .advise("if it is one row, end it with one")),
        };
        return outcome.map_err(blame_joining);
    }
    if source.is_table() {
        return table::read(text, source, shape, problem);
    }
    read_numbers(text, source, shape, problem).map_err(|error| match shape {
        Shape::Solve => error,
        _ => table::ask_for_column(text, source, shape).unwrap_or(error),
    })
}

/// The refusal of one line that may once have been several.
fn blame_joining(mut error: Error) -> Error {
    const REMEDY: &str = "a file's own bytes (curl: --data-binary @file, since -d joins its \
        lines; PowerShell: -InFile file), or JSON";
    // Joined lines make huge values and huge counts, so the fault is not in their size.
    error.code = Code::Malformed;
    error.remedy(REMEDY, None, "")
}

fn read_numbers(
    text: &[u8],
    source: &Source,
    shape: Shape,
    problem: &Problem,
) -> Result<Input, Error> {
    let leniently = || lenient::read(text, shape, source.wants_report);
    let Some(numbers) = clean::read(text, shape, source.wants_report) else {
        return divide(text, leniently()?, shape, problem);
    };
    divide(text, numbers, shape, problem).map_err(|error| match error.code {
        // A number does not fit, and only the lenient reader can say which.
        Code::Invalid => leniently().err().unwrap_or(error),
        _ => error,
    })
}

/// Puts the `numbers` of `text` where they belong.
fn divide(text: &[u8], numbers: Numbers, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let mut input = match numbers.form {
        Form::List if numbers.values.count() > MAX_COUNT => {
            return Err(too_many(shape.list_name(problem)));
        }
        Form::List => Input::from_list(numbers.values.into_list()?, shape),
        Form::Contest => contest::read(text, numbers.values, shape, problem)?,
    };
    input.outline.header = numbers.skipped.headers.lines.first().copied();
    input.skipped = numbers.skipped;
    Ok(input)
}

/// The line of the value at `index` in `field`, in a text that was read as `input`.
pub fn line_of(
    text: &[u8],
    input: &Input,
    problem: &Problem,
    field: &str,
    index: usize,
) -> Option<usize> {
    let lines = || lenient::line_of_each(text);
    let is_list = lines().count() == input.list.len() + input.queries.len();
    if is_list {
        return lines().nth(index);
    }
    let wanted = if field == problem.list.name {
        Part::List
    } else {
        Part::Queries
    };
    let parts_before = problem.contest.iter().take_while(|&&part| part != wanted);
    let length = |part: &Part| match part {
        Part::List => input.list.len(),
        _ => 1,
    };
    lines().nth(parts_before.map(length).sum::<usize>() + index)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::skipped::Skipped;

    fn in_full(numbers: Numbers) -> Result<(Vec<i64>, Form, Skipped), Error> {
        Ok((numbers.values.into_list()?, numbers.form, numbers.skipped))
    }

    #[test]
    fn the_clean_and_lenient_readers_agree() {
        let numbers = [
            "0",
            "7",
            "-7",
            "500",
            "000",
            "1000000000000000000",
            "9223372036854775808",
            "-9223372036854775808",
            "-0",
            "-",
            "x",
        ];
        let gaps = [
            "\n",
            " ",
            ",",
            "\r\n",
            "\t",
            ", ",
            "\r",
            "\n\n",
            " \n",
            "\n \t\r\n",
            "\n\r",
            ",\n",
            ";",
            "\x0c",
            "",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut pick = |choices: usize| random.usize(..choices);
        let mut taken = 0;
        for _ in 0..30_000 {
            let (usual_gap, mut text) = (pick(4), String::new());
            for _ in 0..[2, 5, 40][pick(3)] {
                let (number, gap) = if pick(12) == 0 {
                    (pick(numbers.len()), pick(gaps.len()))
                } else {
                    (pick(4), usual_gap)
                };
                text.extend([gaps[gap], numbers[number]]);
            }
            let text = &text.as_bytes()[pick(2)..];
            for shape in [Shape::Instance, Shape::Batch, Shape::Solve] {
                if let Some(numbers) = clean::read(text, shape, true) {
                    assert_eq!(
                        in_full(numbers).ok(),
                        lenient::read(text, shape, true).and_then(in_full).ok(),
                        "{shape:?} {}",
                        text.escape_ascii()
                    );
                    taken += 1;
                }
            }
        }
        assert!(taken > 20_000, "the clean reader took only {taken}");
    }

    #[test]
    fn clean_text_never_needs_the_lenient_reader() {
        let lists =
            ["4\n-5\n", "4\r\n5", "4 5\n", "4,5\r\n", "4, 5"].map(|text| (text, Shape::Batch));
        let contests = ["2 8\n0\n3\n1\n4\n", "2\n2 5\n1 1\n3\n", "1 1\r\n2\r\n3\r\n"]
            .map(|text| (text, Shape::Solve));
        for (text, shape) in lists.into_iter().chain(contests) {
            assert!(
                clean::read(text.as_bytes(), shape, false).is_some(),
                "{text:?}"
            );
            assert!(
                clean::read(text.as_bytes(), Shape::Instance, false).is_some(),
                "{text:?}"
            );
        }
    }
}
