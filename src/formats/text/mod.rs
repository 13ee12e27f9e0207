//! Text bodies: lists and contest inputs, as programs print them and as people save them.

mod clean;
mod contest;
mod lenient;
pub mod lines;
pub mod titles;
mod values;

use memchr::memchr2;

use super::refusal::refuse;
use super::{Code, Error, Input, Shape, Skipped, Source, table};
use crate::solvers::{MAX_COUNT, Problem};
pub use lenient::line_of_each;
use values::Values;

/// All the numbers in a text.
struct Numbers<'a> {
    values: Values<'a>,
    /// What their lines say that they are.
    layout: Layout,
    /// The lines that gave none.
    skipped: Skipped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// One column or one row.
    List,
    /// Counts, and the lists that they count.
    Contest,
}

/// Reads `text`, which is the body of `source` decoded.
pub fn read(text: &[u8], source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    if source.may_be_joined && memchr2(b'\n', b'\r', text).is_none() {
        return read_maybe_joined(text, source, shape, problem);
    }
    if source.is_table() {
        return table::read(text, source, shape, problem);
    }
    read_numbers(text, shape, problem).map_err(|error| match shape {
        Shape::Instance | Shape::Batch => table::ask_for_column(text).unwrap_or(error),
        Shape::Solve => error,
    })
}

/// Reads one line that may once have been several, if joining cannot have changed its meaning.
fn read_maybe_joined(
    text: &[u8],
    source: &Source,
    shape: Shape,
    problem: &Problem,
) -> Result<Input, Error> {
    const REMEDY: &str = "Use curl's --data-binary @file, since -d @file joins a file's lines, \
        or Content-Type: text/plain from another client, or JSON";
    if shape == Shape::Instance || source.column.is_some() {
        refuse!("the text has no line break; if it is one row, end it with one. {REMEDY}");
    }
    match read_numbers(text, shape, problem) {
        // Joined lines make huge values and huge counts, so the fault is not in their size.
        Err(error) if shape == Shape::Solve || error.code == Code::Malformed => Err(Error {
            code: Code::Malformed,
            detail: format!("{error}. {REMEDY}"),
            ..error
        }),
        _ if is_one_long_number(text) => {
            refuse!("the text is one number; if that is meant, end it with a line break. {REMEDY}")
        }
        outcome => outcome,
    }
}

fn is_one_long_number(text: &[u8]) -> bool {
    let mut cells = lines::lines(text).flat_map(lines::Line::cells);
    let Some(first) = cells.next() else {
        return false;
    };
    let mut digits = first.text.iter().filter(|byte| byte.is_ascii_digit());
    cells.next().is_none() && digits.nth(1).is_some()
}

fn read_numbers(text: &[u8], shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let numbers = match clean::read(text, shape) {
        Some(numbers) => numbers,
        None => lenient::read(text, shape)?,
    };
    let input = match numbers.layout {
        Layout::List if numbers.values.count() > MAX_COUNT => {
            return Err(Error::too_many(shape.list_name(problem)));
        }
        Layout::List => Input::from_list(numbers.values.into_list()?, shape),
        Layout::Contest => contest::read(text, numbers.values, shape, problem)?,
    };
    Ok(Input {
        skipped: numbers.skipped,
        ..input
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_full(numbers: Numbers) -> Result<(Vec<i64>, Layout, Skipped), Error> {
        Ok((numbers.values.into_list()?, numbers.layout, numbers.skipped))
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
                if let Some(numbers) = clean::read(text, shape) {
                    assert_eq!(
                        in_full(numbers),
                        lenient::read(text, shape).and_then(in_full),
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
            assert!(clean::read(text.as_bytes(), shape).is_some(), "{text:?}");
            assert!(
                clean::read(text.as_bytes(), Shape::Instance).is_some(),
                "{text:?}"
            );
        }
    }
}
