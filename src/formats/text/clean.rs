//! Hands clean text to the vectorised scanner. It accepts nothing that the lenient reader would read otherwise.

use memchr::{memchr2, memchr3};

use super::Numbers;
use super::lines::lines;
use crate::formats::Shape;
use crate::formats::scan::{self, Layout};

pub fn read(text: &[u8], shape: Shape) -> Option<Numbers> {
    let text = text.trim_ascii();
    match (shape, list_layout(text)) {
        (Shape::Instance | Shape::Batch, Some(layout)) => {
            scan::read(text, layout).map(Numbers::List)
        }
        (Shape::Instance, None) if is_uneven(text) => {
            scan::read(text, Layout::Spaced).map(Numbers::Contest)
        }
        (Shape::Solve, _) => scan::read(text, Layout::Spaced).map(Numbers::Contest),
        _ => None,
    }
}

/// The layout in which the scanner will accept this text only if it is a list, judged by how it starts.
fn list_layout(text: &[u8]) -> Option<Layout> {
    let head = &text[..text.len().min(64)];
    match memchr2(b' ', b',', head).map(|at| head[at]) {
        None => Some(Layout::Column),
        Some(_) if memchr3(b'\n', b'\r', b'\t', text).is_some() => None,
        Some(b' ') => Some(Layout::Spaced),
        Some(_) => Some(Layout::Commas),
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
