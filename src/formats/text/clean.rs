//! Hands clean text to the vectorised scanner. It accepts nothing that the lenient reader would
//! read otherwise.

use memchr::{memchr, memchr_iter, memchr2, memchr3};

use super::gaps;
use super::numbers::{Form, Numbers, Values};
use crate::cpu::Isa;
use crate::formats::line::{Position, lines};
use crate::formats::scan::{self, Spacing};
use crate::formats::skipped::Skipped;
use crate::formats::source::Shape;

pub fn read(text: &[u8], shape: Shape, wants_report: bool) -> Option<Numbers<'_>> {
    let trimmed = text.trim_ascii();
    let (form, spacing) = match (shape, list_spacing(trimmed)) {
        (Shape::Instance | Shape::Batch, Some(spacing)) => (Form::List, spacing),
        (Shape::Instance, None) if is_uneven(trimmed) => (Form::Contest, Spacing::Spaced),
        (Shape::Solve, _) => (Form::Contest, Spacing::Spaced),
        _ => return None,
    };
    let numbers = scan::Scanned::new(Isa::best(), trimmed, spacing)?;
    let mut skipped = Skipped::default();
    if wants_report && form == Form::List && spacing == Spacing::Column {
        gaps::list_all(text, Position::START, &mut skipped);
    } else if numbers.may_have_empty_lines {
        gaps::list_between(text, Position::START, wants_report, &mut skipped);
    }
    let values = match shape {
        Shape::Solve => Values::Scanned(numbers),
        Shape::Instance | Shape::Batch => Values::Converted(numbers.convert(0..numbers.count)?),
    };
    Some(Numbers {
        values,
        form,
        skipped,
    })
}

/// The spacing with which the scanner accepts the text only if it is a list, judged by its start.
fn list_spacing(text: &[u8]) -> Option<Spacing> {
    let start = &text[..text.len().min(64)];
    match memchr2(b' ', b',', start).map(|at| start[at]) {
        None => Some(Spacing::Column),
        Some(_) if memchr3(b'\n', b'\r', b'\t', text).is_some() => None,
        Some(b' ') => Some(Spacing::Spaced),
        Some(_) => has_even_commas(text).then_some(Spacing::Commas),
    }
}

/// Whether a space follows every comma, or there is none. Otherwise some may group digits.
fn has_even_commas(text: &[u8]) -> bool {
    let is_spaced = |at: usize| text.get(at + 1) == Some(&b' ');
    memchr(b' ', text).is_none() || memchr_iter(b',', text).all(is_spaced)
}

/// Whether the lines hold different numbers of values. A contest input shows it within three.
fn is_uneven(text: &[u8]) -> bool {
    let mut widths = lines(text, Position::START)
        .take(3)
        .map(|line| scan::count_numbers(line.text))
        .filter(|&width| width > 0);
    widths
        .next()
        .is_some_and(|first| widths.any(|width| width != first))
}
