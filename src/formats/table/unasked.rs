//! Recognises a table that was sent with no column, so that its refusal can list the columns. It
//! runs only after the text was refused as a list.

use memchr::memchr;

use super::delimiter::{declared_delimiter, finalists};
use super::layout::Layout;
use super::options::Delimiter;
use super::reading::Reading;
use super::row::{Dialect, Row};
use super::sample::Sample;
use super::{columns, spaces};
use crate::error::Error;

/// Enough to know a table by.
const START_BYTES: usize = 16 * 1024;

/// The refusal of a text that was sent as a list, if it is a table.
pub fn ask_for_column(text: &[u8]) -> Option<Error> {
    let layout = find_table(text)?;
    let mut problem = "the text is a table, but a list is one column or one row".to_owned();
    if layout.header.is_none() && layout.dialect.delimiter == Delimiter::Comma {
        problem += ". If the commas are inside numbers, write whole units with no separators";
    }
    Some(columns::offer(&problem, &layout))
}

fn find_table(mut text: &[u8]) -> Option<Layout<'_>> {
    // Directives may run to thousands of lines.
    while text.starts_with(b"##") {
        text = &text[memchr(b'\n', text)? + 1..];
    }
    let text = &text[..text.len().min(START_BYTES)];
    let (_, start) = declared_delimiter(text);
    let sample = |delimiter| Sample::take(text, start, Dialect::of(delimiter));
    let read = |delimiter| Reading::of(&sample(delimiter), None, None);
    let readings = Delimiter::CHARACTERS.map(read);
    if let Some(best) = finalists(&readings).first()
        && is_no_list(&sample(best.delimiter()), &best.layout)
    {
        return Some(best.layout);
    }
    // With no header, numbers between blanks are more likely a contest input.
    let spaced = sample(Delimiter::Space);
    let layout = Layout::of(&spaced, None, None);
    let is_plain = |row: &Row| row.width == layout.width && !spaces::has_other_delimiter(row);
    let is_table = layout.header.is_some()
        && spaced.rows_from(layout.start).iter().all(is_plain)
        && is_no_list(&spaced, &layout);
    is_table.then_some(layout)
}

/// Whether two rows hold several things, and two more for each row that has no delimiter.
fn is_no_list(sample: &Sample, layout: &Layout) -> bool {
    let rows = || layout.header.iter().chain(sample.rows_from(layout.start));
    // Under a header of several names, a row's empty cells are nulls, and count as columns.
    let has_names = layout.header.is_some_and(|header| header.filled() > 1);
    let is_wide = |row: &&Row| !row.is_empty_from(1) || has_names && row.width == layout.width;
    let undivided = rows().filter(|row| row.width <= 1).count();
    rows().filter(is_wide).count() >= 2 + 2 * undivided
}
