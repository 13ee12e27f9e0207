//! Explanations as JSON, written step by step with no tree in between.

use std::fmt::Write;

use crate::solvers::Steps;

/// The most steps that are shown of one explanation.
const MAX_STEPS: usize = 1000;

/// The longest that a step, or the rest of an explanation, can be.
const STEP_BYTES: usize = 72;
const FRAME_BYTES: usize = 128;

pub struct Explained<'a> {
    pub query: i64,
    pub answer: i64,
    pub steps: Steps<'a>,
}

/// An upper bound on the length of [`json`].
pub fn max_bytes<'a>(explained: impl Iterator<Item = Explained<'a>>) -> usize {
    FRAME_BYTES
        + explained
            .map(|one| FRAME_BYTES + STEP_BYTES * one.steps.take(MAX_STEPS).count())
            .sum::<usize>()
}

/// The reply to `explain`. `names` are those of a step's two numbers.
pub fn json<'a>(
    explained: impl Iterator<Item = Explained<'a>>,
    names: [&str; 2],
    quoted: bool,
    capacity: usize,
) -> String {
    let ([first, second], q) = (names, if quoted { "\"" } else { "" });
    let comma = |index: usize| if index == 0 { "" } else { "," };
    let mut text = String::with_capacity(capacity) + "{\"explanations\":[";
    // Writing to a string cannot fail.
    for (
        index,
        Explained {
            query,
            answer,
            mut steps,
        },
    ) in explained.enumerate()
    {
        write!(
            text,
            r#"{}{{"query":{q}{query}{q},"answer":{q}{answer}{q},"steps":["#,
            comma(index)
        )
        .ok();
        for (index, [a, b]) in steps.by_ref().take(MAX_STEPS).enumerate() {
            write!(
                text,
                r#"{}{{"{first}":{q}{a}{q},"{second}":{q}{b}{q}}}"#,
                comma(index)
            )
            .ok();
        }
        write!(text, r#"],"truncated":{}}}"#, steps.next().is_some()).ok();
    }
    text + "]}\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solvers::PROBLEMS;

    #[test]
    fn the_bound_holds_for_the_longest_numbers() {
        for (problem, steps) in PROBLEMS
            .into_iter()
            .flat_map(|problem| [(problem, 0), (problem, MAX_STEPS + 1)])
        {
            let longest = || Box::new(std::iter::repeat_n([i64::MIN; 2], steps));
            let explained = (0..3).map(|_| Explained {
                query: i64::MIN,
                answer: i64::MIN,
                steps: longest(),
            });
            let text = json(explained.clone(), problem.step, true, 0);
            assert!(text.len() <= max_bytes(explained));
            let value: serde_json::Value = serde_json::from_str(&text).unwrap();
            assert_eq!(value["explanations"][2]["truncated"], steps > MAX_STEPS);
        }
    }
}
