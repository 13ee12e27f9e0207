//! JSON: the reader accepts exactly what serde_json and the documented shapes do.
#![no_main]

use serde_json::Value;
use solverd::internals::{self, Format, Input, ParameterValue, Problem, Shape};
use solverd_fuzz::{bare, integer, is_blank, read, route, source};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((shape, problem, bytes)) = route(data) else {
        return;
    };
    let outcome = read(source(bytes, Format::Json), shape, problem);
    let Ok(text) = str::from_utf8(bytes) else {
        return;
    };
    // serde_json lets a repeated field win, and has no limit on the length of a string with escapes.
    let is_stricter =
        |detail: String| detail.contains("twice") || text.len() > 256 && text.contains('\\');
    if !outcome
        .as_ref()
        .is_err_and(|error| is_stricter(error.to_string()))
    {
        assert_eq!(
            outcome.ok(),
            reference(
                text.trim_matches(|c: char| c.is_ascii_whitespace() || is_blank(c)),
                shape,
                problem
            )
        );
    }
});

fn reference(text: &str, shape: Shape, problem: &Problem) -> Option<Input> {
    let mut fields = match serde_json::from_str(text).ok()? {
        Value::Object(fields) => fields,
        array @ Value::Array(_) if shape != Shape::Solve => {
            return Some(bare(list(&array)?, shape));
        }
        _ => return None,
    };
    fields.remove("report");
    let mut input = Input::default();
    if shape != Shape::Batch {
        input.list = list(&fields.remove(problem.list.name)?)?;
    }
    if shape != Shape::Instance {
        input.queries = list(&fields.remove("queries")?)?;
    }
    input.parameter = match (
        problem.name,
        shape,
        fields.remove("target"),
        fields.remove("pops"),
    ) {
        (_, _, None, None) => None,
        ("wrong-queue", Shape::Batch | Shape::Solve, None, Some(pops)) if pops.is_array() => {
            Some(ParameterValue::Each(list(&pops)?))
        }
        ("wrong-queue", _, None, Some(value))
        | ("circus", Shape::Instance | Shape::Solve, Some(value), None) => {
            let &[value] = &list(&value)?[..] else {
                return None;
            };
            Some(ParameterValue::Once(value))
        }
        _ => return None,
    };
    fields.is_empty().then_some(input)
}

/// One value stands for a list of one.
fn list(value: &Value) -> Option<Vec<i64>> {
    match value {
        Value::Array(items) => items.iter().map(number).collect(),
        one => Some(vec![number(one)?]),
    }
}

fn number(value: &Value) -> Option<i64> {
    match value {
        Value::Number(number) => {
            integer(number.as_str()).filter(|&value| !is_rounded(number.as_str(), value))
        }
        // A string follows the rules of text, which refuse more.
        Value::String(text) => integer(text).filter(|_| internals::integer("", text).is_ok()),
        _ => None,
    }
}

/// A float cannot hold every integer beyond 2^53, and nobody types more than five digits of one.
fn is_rounded(text: &str, value: i64) -> bool {
    let mantissa = text.split(['e', 'E']).next().unwrap_or(text);
    let digits = mantissa.bytes().filter(u8::is_ascii_digit).count();
    text.contains(['.', 'e', 'E']) && value.unsigned_abs() > 1 << 53 && digits > 5
}
