//! Hands clean text to the vectorised scanner. It accepts nothing that the lenient reader would
//! read otherwise.

use memchr::{memchr2, memchr3};

use super::lines::lines;
use super::values::Values;
use super::{Layout, Numbers};
use crate::cpu::Isa;
use crate::formats::skipped::Gaps;
use crate::formats::{Shape, Skipped, scan};

pub fn read(text: &[u8], shape: Shape) -> Option<Numbers<'_>> {
    let trimmed = text.trim_ascii();
    let (layout, separators) = match (shape, list_separators(trimmed)) {
        (Shape::Instance | Shape::Batch, Some(separators)) => (Layout::List, separators),
        (Shape::Instance, None) if is_uneven(trimmed) => (Layout::Contest, scan::Layout::Spaced),
        (Shape::Solve, _) => (Layout::Contest, scan::Layout::Spaced),
        _ => return None,
    };
    let numbers = scan::Scanned::new(Isa::best(), trimmed, separators)?;
    let skipped = if numbers.may_have_empty_lines {
        empty_lines(text)
    } else {
        Skipped::default()
    };
    let values = match shape {
        Shape::Solve => Values::Scanned { numbers, text },
        Shape::Instance | Shape::Batch => Values::Converted(numbers.convert(0..numbers.count)?),
    };
    Some(Numbers {
        values,
        layout,
        skipped,
    })
}

/// The empty lines between the values of a clean text.
fn empty_lines(text: &[u8]) -> Skipped {
    let mut skipped = Skipped::default();
    let mut filled = lines(text).filter(|line| !line.text.trim_ascii().is_empty());
    let mut gaps = Gaps::from_line(filled.next().map_or(1, |first| first.number + 1));
    for line in filled {
        gaps.pass_value(line.number, &mut skipped);
        if skipped.is_full() {
            break;
        }
    }
    skipped
}

/// Separators with which the scanner accepts the text only if it is a list, judged by its start.
fn list_separators(text: &[u8]) -> Option<scan::Layout> {
    let start = &text[..text.len().min(64)];
    match memchr2(b' ', b',', start).map(|at| start[at]) {
        None => Some(scan::Layout::Column),
        Some(_) if memchr3(b'\n', b'\r', b'\t', text).is_some() => None,
        Some(b' ') => Some(scan::Layout::Spaced),
        Some(_) => Some(scan::Layout::Commas),
    }
}

/// Whether the lines hold different numbers of values. A contest input shows it within three.
fn is_uneven(text: &[u8]) -> bool {
    let mut widths = lines(text)
        .take(3)
        .map(|line| scan::count_numbers(line.text))
        .filter(|&width| width > 0);
    widths
        .next()
        .is_some_and(|first| widths.any(|width| width != first))
}
