//! Text bodies: lists and contest inputs, as programs print them and as people save them.

mod clean;
mod contest;
mod lenient;
mod lines;

use memchr::memchr2;

use super::error::refuse;
use super::{Error, Input, Shape};
use crate::solvers::{MAX_COUNT, Problem};

/// The most numbers in a contest input: two lists, and room for the counts and the parameter.
pub const MAX_NUMBERS: usize = 2 * MAX_COUNT + 8;

const JOINED: &str =
    "Note that curl -d @file joins a file's lines into one: use --data-binary @file, or send JSON";

/// All the numbers in a text, and what its layout says they are.
#[derive(Debug, PartialEq)]
enum Numbers {
    List(Vec<i64>),
    Contest(Vec<i64>),
}

/// `maybe_joined` says that the client may have been `curl -d`, which turns the lines `4` and `5` into `45`.
pub fn read(
    text: &[u8],
    maybe_joined: bool,
    shape: Shape,
    problem: &Problem,
) -> Result<Input, Error> {
    let is_one_line = |text| memchr2(b'\n', b'\r', text).is_none();
    let outcome = || read_whole(text, shape, problem);
    if !(maybe_joined && is_one_line(text)) {
        return outcome().map_err(|error| match shape {
            Shape::Solve if is_one_line(text.trim_ascii()) => error.advise(JOINED),
            _ => error,
        });
    }
    let is_one_long_number = || {
        let mut cells = lines::lines(text).flat_map(lines::Line::cells);
        matches!((cells.next(), cells.next()), (Some(only), None)
            if only.text.iter().filter(|byte| byte.is_ascii_digit()).nth(1).is_some())
    };
    if shape == Shape::Instance {
        refuse!("the text has no line break; if it is one row, end it with one. {JOINED}");
    }
    match outcome() {
        // Joined lines make huge values and huge counts.
        Err(error) if shape == Shape::Solve || error.kind == super::ErrorKind::Malformed => {
            refuse!("{error}. {JOINED}")
        }
        _ if is_one_long_number() => {
            refuse!("the text is one number; if that is meant, end it with a line break. {JOINED}")
        }
        outcome => outcome,
    }
}

fn read_whole(text: &[u8], shape: Shape, problem: &Problem) -> Result<Input, Error> {
    match clean::read(text, shape).map_or_else(|| lenient::read(text, shape), Ok)? {
        Numbers::List(values) if values.len() > MAX_COUNT => {
            Err(Error::too_many(shape.list_name(problem)))
        }
        Numbers::List(values) => Ok(Input::from_list(values, shape)),
        Numbers::Contest(numbers) => contest::divide(numbers, shape, problem, |index| {
            lenient::line_of(text, index)
        })
        .map_err(|error| {
            let error = error.advise(&contest::describe(problem));
            match shape {
                Shape::Instance => error
                    .advise("Uneven lines mark this text as one: a list is one column or one row"),
                _ => error,
            }
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            "-0",
            "-",
            "x",
        ];
        let gaps = [
            "\n", " ", ",", "\r\n", "\t", ", ", "\r", "\n\n", " \n", ",\n", ";", "\x0c", "",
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
                        Ok(numbers),
                        lenient::read(text, shape),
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
