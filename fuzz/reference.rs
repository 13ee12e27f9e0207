//! What the fuzz targets share: a slow, plain reader of numbers, and the promises that hold for any body.

use solverd::internals::{
    self, Error, Format, Input, PROBLEMS, ParameterValue, Problem, Shape, Source,
};

/// The first byte of an input chooses the route. The rest is the body.
pub fn route(data: &[u8]) -> Option<(Shape, &'static Problem, &[u8])> {
    let (&choice, body) = data.split_first()?;
    let choice = usize::from(choice);
    Some((
        [Shape::Instance, Shape::Batch, Shape::Solve][choice % 3],
        PROBLEMS[choice / 3 % 3],
        body,
    ))
}

/// A body from a client that leaves it as it is.
pub fn source(bytes: &[u8], format: Format) -> Source<'_> {
    Source {
        bytes,
        format,
        column: None,
        table: Default::default(),
        may_be_joined: false,
        wants_report: false,
    }
}

/// Reads a body. Checks that the result is within its estimate, that skipped lines are in order,
/// and that a refusal is short and printable.
pub fn read(source: Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let outcome = internals::read(&source, shape, problem);
    match &outcome {
        Ok(input) => {
            let each = if let Some(ParameterValue::Each(each)) = &input.parameter {
                each.capacity()
            } else {
                0
            };
            let held = 8 * (input.list.capacity() + each + input.queries.capacity());
            assert!(input.skipped.lines().is_sorted_by(|a, b| a < b));
            assert!(held <= internals::estimate::reading(&source, shape));
        }
        Err(error) => {
            let detail = error.to_string();
            assert!(
                detail.len() < 600 && !detail.contains(char::is_control),
                "{detail}"
            );
            let json = serde_json::json!([detail, error.help.columns]).to_string();
            assert!(json.len() < 850, "{json}");
        }
    }
    outcome
}

/// The input without its skipped lines, for a reference that knows only values.
pub fn values_only(input: Input) -> Input {
    Input {
        skipped: Default::default(),
        outline: Default::default(),
        ..input
    }
}

/// A space other than a tab or a line break, or an invisible mark.
pub fn is_blank(c: char) -> bool {
    " \x1a\u{ad}\u{34f}\u{61c}\u{180e}\u{feff}".contains(c)
        || c.is_whitespace() && !c.is_ascii()
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}')
}

/// The input of a body that is one list.
pub fn bare(values: Vec<i64>, shape: Shape) -> Input {
    match shape {
        Shape::Batch => Input {
            queries: values,
            ..Input::default()
        },
        _ => Input {
            list: values,
            ..Input::default()
        },
    }
}

/// The integer that a decimal equals, found by moving its point through the string.
pub fn integer(text: &str) -> Option<i64> {
    let text = text.replace('\u{2212}', "-");
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let mut digits = format!("{whole}{fraction}");
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(&digits) || !is_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent)) {
        return None;
    }
    if digits.bytes().all(|digit| digit == b'0') {
        return Some(0);
    }
    let shift = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
    for _ in shift..0 {
        digits.pop().filter(|&digit| digit == '0')?;
    }
    digits += &"0".repeat(shift.clamp(0, 20) as usize);
    format!("{}{digits}", &mantissa[..mantissa.len() - unsigned.len()])
        .parse()
        .ok()
}
