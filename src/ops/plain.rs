//! Solves a plain contest input as it is read, without ever holding its text.
//!
//! A new process pays for each page that it touches, and the text would take as many as the numbers
//! do. Like the other fast readers, this never decides. At anything unusual it gives up, and its
//! caller reads the whole input again for [`Answer`](super::Answer).

use std::io::Read;
use std::sync::Mutex;

use super::input::take_instance;
use super::{Request, Usage, answer, build};
use crate::cpu::Isa;
use crate::formats::Input;
use crate::formats::scan::{PIECE_BYTES, Scanned, Spacing};
use crate::parallel;
use crate::solvers::{MAX_COUNT, ParameterValue, Part};
use crate::sync::lock;

/// The answers to the contest input in `reader`, which has `length` bytes.
pub fn solve_plain(request: &Request, reader: impl Read + Send, length: usize) -> Option<Vec<i64>> {
    if request.parameter.is_some() {
        return None;
    }
    let problem = request.problem;
    let list_at = problem
        .contest
        .iter()
        .position(|&part| part == Part::List)?;
    let (first_parts, last_parts) = problem.contest.split_at(list_at + 1);
    let mut contest = Contest {
        numbers: Numbers::new(reader),
        input: Input::default(),
        most: length.min(MAX_COUNT),
        list_count: 0,
        query_count: 0,
    };
    contest.read(first_parts)?;

    // A parameter that is still to come is the batch's, and the instance does not use its own.
    let input = &mut contest.input;
    input
        .parameter
        .get_or_insert(ParameterValue::Each(Vec::new()));
    let usage = &mut Usage::default();
    let instance = take_instance(request, input, usage).ok()?;

    // A build starts on one thread, so another is free to read the queries meanwhile.
    let (solver, read) = parallel::join(
        length,
        || build(instance, usage),
        || contest.read(last_parts),
    );
    read?;
    contest.numbers.finish()?;
    let mut input = contest.input;
    input.parameter = problem.per_query().and(input.parameter);
    answer::answers(request, &*solver, &mut input).ok()
}

/// A contest input, as far as it has been read.
struct Contest<R> {
    numbers: Numbers<R>,
    input: Input,
    /// No count can be true that is larger than this.
    most: usize,
    list_count: usize,
    query_count: usize,
}

impl<R: Read + Send> Contest<R> {
    fn read(&mut self, parts: &[Part]) -> Option<()> {
        for part in parts {
            match part {
                Part::Parameter => {
                    self.input.parameter = Some(ParameterValue::Once(self.number()?))
                }
                Part::ListCount => self.list_count = self.count()?,
                Part::QueryCount => self.query_count = self.count()?,
                Part::List => self.input.list = self.numbers.take(self.list_count)?,
                Part::Queries => self.input.queries = self.numbers.take(self.query_count)?,
            }
        }
        Some(())
    }

    fn number(&mut self) -> Option<i64> {
        self.numbers.take(1)?.pop()
    }

    fn count(&mut self) -> Option<usize> {
        let count = usize::try_from(self.number()?).ok()?;
        (count <= self.most).then_some(count)
    }
}

/// The numbers of a text, which is read a piece at a time.
struct Numbers<R> {
    reader: R,
    /// What followed the last whole number of the last piece.
    text_left: Vec<u8>,
    /// The numbers of the last piece that have not been taken.
    numbers_left: Vec<i64>,
}

impl<R: Read + Send> Numbers<R> {
    fn new(reader: R) -> Self {
        Self {
            reader,
            text_left: Vec::new(),
            numbers_left: Vec::new(),
        }
    }

    /// The next `count`. Threads take turns to read and count a piece, and convert it on their own.
    fn take(&mut self, count: usize) -> Option<Vec<i64>> {
        let mut values = vec![0; count];
        let (early, unfilled) = values.split_at_mut(count.min(self.numbers_left.len()));
        early.copy_from_slice(self.numbers_left.drain(..early.len()).as_slice());

        let shared = Mutex::new((self, unfilled));
        let fill = |_| {
            let mut text = Vec::with_capacity(PIECE_BYTES);
            loop {
                let mut turn = lock(&shared);
                let (numbers, unfilled) = &mut *turn;
                if unfilled.is_empty() {
                    return Some(());
                }
                numbers.read_piece(&mut text)?;
                let piece = Scanned::new(Isa::best(), &text, Spacing::Spaced)?;
                if piece.may_have_empty_lines {
                    return None;
                }
                let wanted = unfilled.split_off_mut(..piece.count.min(unfilled.len()))?;
                numbers.numbers_left = piece.convert(wanted.len()..piece.count)?;
                drop(turn);
                piece.convert_into(0, wanted)?;
            }
        };
        let outcomes = parallel::map(count, 0..parallel::threads(count), fill);
        outcomes.iter().all(Option::is_some).then_some(values)
    }

    /// Replaces `text` by the next piece, which ends where a number or the whole text does.
    fn read_piece(&mut self, text: &mut Vec<u8>) -> Option<()> {
        text.clear();
        text.append(&mut self.text_left);
        let room = PIECE_BYTES - text.len();
        self.reader
            .by_ref()
            .take(room as u64)
            .read_to_end(text)
            .ok()?;
        if text.len() == PIECE_BYTES {
            let ends_number = |[byte, next]: &[u8; 2]| byte.is_ascii_digit() && *next <= b' ';
            let end = text.array_windows().rposition(ends_number)? + 1;
            self.text_left = text.split_off(end);
        }
        Some(())
    }

    /// Succeeds if nothing but white space is left.
    fn finish(mut self) -> Option<()> {
        let mut text = Vec::new();
        self.read_piece(&mut text)?;
        let is_blank = text.iter().all(|byte| b" \t\r\n".contains(byte));
        (is_blank && self.numbers_left.is_empty()).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::formats::write::Piece;
    use crate::formats::{Buffer, Format, Shape};
    use crate::ops::{Accepted, Answer, Operation};
    use crate::solvers::{PROBLEMS, Problem};

    fn contest(rng: &mut Rng, problem: &Problem, size: usize) -> String {
        let (values, queries) = (rng.usize(1..=size), rng.usize(..=size));
        let mut numbers = Vec::new();
        for part in problem.contest {
            match part {
                Part::Parameter => numbers.push(1000 * size + 1000),
                Part::ListCount => numbers.push(values),
                Part::QueryCount => numbers.push(queries),
                Part::List => numbers.extend((0..values).map(|at| 1000 * at + rng.usize(1..1000))),
                Part::Queries => numbers.extend((0..queries).map(|_| rng.usize(1..1000 * size))),
            }
        }
        let gap = ["\n", "\r\n", " ", " \n"][rng.usize(..4)];
        let words = Vec::from_iter(numbers.iter().map(usize::to_string));
        words.join(gap) + ["", "\n", " \n\n"][rng.usize(..3)]
    }

    /// The answers from the whole text, unless it is refused or there is something to tell of it.
    fn solve_whole(request: &Request, text: &str) -> Option<Vec<i64>> {
        let accepted = Accepted(vec![Format::Binary]);
        let body = Buffer::from(text.as_bytes()).into();
        let output = Answer { accepted }.run(request, body, None, &mut Usage::default());
        let output = output
            .ok()
            .filter(|output| output.skipped.notice().is_none())?;
        let bytes = Vec::from_iter(output.pieces.iter().map(Piece::as_ref)).concat();
        Some(Buffer::from(&bytes[..]).into_words())
    }

    #[test]
    fn it_solves_plain_inputs_and_gives_no_answer_that_the_whole_text_does_not() {
        const FAULTS: [&str; 10] = [
            "-",
            "0",
            "7",
            " 7",
            ",",
            "\n\n",
            "\n ",
            ".5",
            "#",
            "99999999999999999999",
        ];
        let mut rng = Rng::with_seed(3);
        for round in 0..900 {
            let problem = PROBLEMS[round % 3];
            let request = Request::new(problem, Shape::Solve);
            let size = if round % 10 == 0 { 50_000 } else { 8 };
            let mut text = contest(&mut rng, problem, size);
            let solve = |text: &str| solve_plain(&request, text.as_bytes(), text.len());
            assert!(
                solve(&text) == Some(solve_whole(&request, &text).unwrap()),
                "{round}"
            );

            // Faults gather where the text is cut, and at its end.
            let at = match rng.u8(..3) {
                0 => text.len(),
                _ if text.len() > PIECE_BYTES => PIECE_BYTES - rng.usize(..12),
                _ => rng.usize(..text.len()),
            };
            text.insert_str(at, FAULTS[rng.usize(..FAULTS.len())]);
            let answers = solve(&text);
            assert!(
                answers.is_none() || answers == solve_whole(&request, &text),
                "{round}"
            );
        }
    }

    #[test]
    fn a_number_beyond_a_piece_of_blanks_is_noticed() {
        let request = Request::new(PROBLEMS[2], Shape::Solve);
        let text = format!("1 1 2 3{}4", " ".repeat(3 * PIECE_BYTES));
        assert_eq!(solve_plain(&request, text.as_bytes(), text.len()), None);
    }
}
