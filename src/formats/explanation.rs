//! Explanations as JSON or as lines, written step by step with no tree in between.

use std::fmt::Write;

use crate::solvers::{Problem, Steps};

/// The most steps that are shown of one explanation.
const MAX_STEPS: usize = 1000;

/// The longest that a step can be.
const STEP_BYTES: usize = 72;

/// The longest that the rest of an explanation, or of the reply, can be.
const FRAME_BYTES: usize = 128;

/// One query, its answer and the reason.
pub struct Explained<'a> {
    pub query: i64,
    pub parameter: i64,
    pub answer: i64,
    pub steps: Steps<'a>,
}

/// An upper bound on the length of [`json`] for `count` explanations of up to `steps` steps.
pub fn max_bytes(count: usize, steps: usize) -> usize {
    FRAME_BYTES + count * (FRAME_BYTES + STEP_BYTES * steps.min(MAX_STEPS))
}

/// An upper bound on the length of [`json`] for these explanations.
pub fn bytes<'a>(explained: impl Iterator<Item = Explained<'a>>) -> usize {
    let steps = explained.map(|one| one.steps.take(MAX_STEPS).count());
    let each = steps.map(|steps| FRAME_BYTES + STEP_BYTES * steps);
    FRAME_BYTES + each.sum::<usize>()
}

/// The reply to `explain`. `names` are those of a step's two numbers.
pub fn json<'a>(
    explained: impl Iterator<Item = Explained<'a>>,
    names: [&str; 2],
    quoted: bool,
    capacity: usize,
) -> String {
    let quote = if quoted { "\"" } else { "" };
    // Writes an object's first two fields, and leaves it open. Writing to a string cannot fail.
    let open_object = |text: &mut String, index, [first, second]: [&str; 2], [a, b]: [i64; 2]| {
        let comma = if index == 0 { "" } else { "," };
        write!(text, r#"{comma}{{"{first}":{quote}{a}{quote},"#).ok();
        write!(text, r#""{second}":{quote}{b}{quote}"#).ok();
    };
    let mut text = String::with_capacity(capacity);
    text += r#"{"explanations":["#;
    for (index, mut one) in explained.enumerate() {
        let numbers = [one.query, one.answer];
        open_object(&mut text, index, ["query", "answer"], numbers);
        text += r#","steps":["#;
        for (index, step) in one.steps.by_ref().take(MAX_STEPS).enumerate() {
            open_object(&mut text, index, names, step);
            text += "}";
        }
        let truncated = one.steps.next().is_some();
        write!(text, r#"],"truncated":{truncated}}}"#).ok();
    }
    text + "]}\n"
}

/// The same for a person to read: each query on a line, and below it its steps and their point.
/// It is at most twice as long as the bounds on [`json`].
pub fn lines<'a>(
    explained: impl Iterator<Item = Explained<'a>>,
    problem: &Problem,
    capacity: usize,
) -> String {
    let [first, second] = problem.step;
    let mut text = String::with_capacity(capacity);
    for mut one in explained {
        writeln!(text, "query {}: answer {}", one.query, one.answer).ok();
        let steps = Vec::from_iter(one.steps.by_ref().take(MAX_STEPS));
        for (index, &[a, b]) in steps.iter().enumerate() {
            write!(text, "  {first} {a}, {second} {b}").ok();
            if let Some(describe) = problem.describe_run.filter(|_| index > 0) {
                write!(text, ": {}", describe(steps[index - 1], [a, b])).ok();
            }
            text += "\n";
        }
        if one.steps.next().is_some() {
            text += "  and more steps\n";
        }
        let reason = (problem.reason)(one.parameter, one.answer, &steps);
        writeln!(text, "  {reason}").ok();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solvers::PROBLEMS;

    #[test]
    fn the_longest_lines_fit_twice_the_bound() {
        for problem in PROBLEMS {
            for count in [1, MAX_STEPS as i64 + 1] {
                // Wrong Queue's pops fall while its index rises. The other problems take any steps.
                let step = |at: i64| [(1 << 60) - (at << 49), (1 << 60) + (at << 51)];
                let explained = (0..3).map(|_| Explained {
                    query: i64::MIN,
                    parameter: 1 << 60,
                    answer: i64::MIN,
                    steps: Box::new((0..count).map(step)),
                });
                assert!(lines(explained.clone(), problem, 0).len() <= 2 * bytes(explained));
            }
        }
    }

    #[test]
    fn the_bounds_hold_for_the_longest_numbers() {
        for problem in PROBLEMS {
            for steps in [0, MAX_STEPS + 1] {
                let explained = (0..3).map(|_| Explained {
                    query: i64::MIN,
                    parameter: 0,
                    answer: i64::MIN,
                    steps: Box::new(std::iter::repeat_n([i64::MIN; 2], steps)),
                });
                let text = json(explained.clone(), problem.step, true, 0);
                assert!((text.len()..=max_bytes(3, steps)).contains(&bytes(explained)));
                let value: serde_json::Value = serde_json::from_str(&text).unwrap();
                assert_eq!(value["explanations"][2]["truncated"], steps > MAX_STEPS);
            }
        }
    }
}
