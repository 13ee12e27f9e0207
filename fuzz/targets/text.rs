//! Text: whatever is accepted is exactly the numbers in the file, and plain files are always accepted.
#![no_main]

use solverd::internals::{Format, Input, ParameterValue, Problem, Shape, Source};
use solverd_fuzz::{bare, integer, is_blank, read, route, source, values_only};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((shape, problem, body)) = route(data) else {
        return;
    };
    let read = |bytes: &[u8], may_be_joined| {
        read(
            Source {
                may_be_joined,
                ..source(bytes, Format::Text)
            },
            shape,
            problem,
        )
        .ok()
    };
    let input = read(body, false);
    let from_curl = read(body, true);
    assert!(from_curl.is_none() || from_curl == input);

    let Ok(text) = str::from_utf8(body) else {
        return;
    };
    if shape != Shape::Solve && !text.contains(['\n', '\r']) {
        assert_eq!(from_curl, None);
    }
    // A comment keeps the scanner out, so the lenient reader must agree with it.
    assert_eq!(input, read(format!("{text}\n# end").as_bytes(), false));
    if input.is_some() || is_plain(text, shape) {
        assert_eq!(input.map(values_only), reference(text, shape, problem));
    }
});

/// Integers and ASCII white space, with no row in a list, since a row can be ambiguous. So can a
/// contest input's `1 000`.
fn is_plain(text: &str, shape: Shape) -> bool {
    let gaps: &[char] = if shape == Shape::Solve {
        &['\n', '\r', ' ', '\t']
    } else {
        &['\n', '\r']
    };
    let may_be_group =
        |word: &str| shape == Shape::Solve && word.len() > 1 && word.starts_with('0');
    text.split(gaps)
        .all(|word| word.is_empty() || word.parse::<i64>().is_ok() && !may_be_group(word))
}

/// Takes every word below the titles as a number, and asks no questions about separators.
fn reference(text: &str, shape: Shape, problem: &Problem) -> Option<Input> {
    let is_gap = |c: char| c.is_whitespace() || is_blank(c) || ",;\"='".contains(c);
    let starts_comment =
        |word: &str| word == "#" || word.starts_with("#!") || word.starts_with("##");
    // Inside quotes, a comma is a decimal one, and only zeros can follow it.
    let text = text.replace(",00\"", "\"").replace(",0\"", "\"");
    let words = |line| {
        str::split(line, is_gap)
            .filter(|word| !word.is_empty())
            .take_while(|word| !starts_comment(word))
    };
    let starts_number =
        |word: &str| word.starts_with(|c: char| c.is_ascii_digit() || "+-.\u{2212}".contains(c));
    let rows: Vec<Vec<i64>> = (text.split(['\n', '\r']))
        .skip_while(|line| !words(line).next().is_some_and(starts_number))
        .filter(|line| words(line).next().is_some())
        .map(|line| words(line).map(integer).collect())
        .collect::<Option<_>>()?;
    let width = rows.first()?.len();
    if shape == Shape::Solve
        || shape == Shape::Instance && rows.iter().any(|row| row.len() != width)
    {
        contest(&rows.concat(), shape, problem)
    } else {
        (rows.len() == 1 || rows.iter().all(|row| row.len() == 1))
            .then(|| bare(rows.concat(), shape))
    }
}

fn contest(numbers: &[i64], shape: Shape, problem: &Problem) -> Option<Input> {
    let (&count, rest) = numbers.split_first()?;
    let header = usize::from(problem.name != "wrong-queue");
    let (second, rest) = rest.split_at_checked(header)?;
    let (list, rest) = rest.split_at_checked(count.try_into().ok()?)?;
    let (parameter, promised, queries) = match (problem.name, second, rest) {
        ("circus", &[target], []) if shape == Shape::Instance => (Some(target), 0, rest),
        ("circus", &[target], [promised, queries @ ..]) => (Some(target), *promised, queries),
        ("wrong-queue", [], [promised, pops, queries @ ..]) => (Some(*pops), *promised, queries),
        ("autotune", &[promised], queries) => (None, promised, queries),
        _ => return None,
    };
    (promised == queries.len() as i64).then(|| Input {
        list: list.to_vec(),
        parameter: parameter.map(ParameterValue::Once),
        queries: if shape == Shape::Solve {
            queries.to_vec()
        } else {
            vec![]
        },
        ..Input::default()
    })
}
