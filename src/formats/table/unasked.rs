//! Recognises a table that was sent with no column, so that its refusal can list the columns.

use super::columns::{self, pick_one};
use super::delimiter::{self, Finder};
use super::layout::Layout;
use super::row::Row;
use crate::error::Error;
use crate::formats::source::{Delimiter, Shape, Source, TableOptions};

/// The layout of a text that was sent with no column, if it is a table rather than a list: it has
/// two lines of several cells, and most of its rows are as wide.
fn as_table(text: &[u8]) -> Option<Layout<'_>> {
    let finder = Finder::new(text, TableOptions::default());
    let layout = finder.by_place(None).into_iter().next()?;
    // Under a header of several names, a row's empty cells are nulls, and count as columns.
    let has_names = layout
        .header
        .is_some_and(|header| layout.unnamed == 0 && !header.is_empty_from(1));
    let is_wide =
        |row: &&Row| row.width == layout.row_width && (has_names || !row.is_empty_from(1));
    let wide = layout.sample.iter().filter(is_wide).count();
    // Uneven lines between blanks are more likely a contest input.
    let is_even = wide == layout.sample.len() && delimiter::is_plain(&layout);
    let is_mostly_wide = wide + usize::from(has_names) >= 2 && 2 * wide > layout.sample.len();
    (is_mostly_wide && (is_even || !layout.dialect.is_blanks())).then_some(layout)
}

/// With one row or enough nulls, a table could pass for a list or a contest input.
pub fn is_table(text: &[u8]) -> bool {
    as_table(text).is_some()
}

/// The refusal of a text that was sent as a list, if it is a table.
pub fn ask_for_column(text: &[u8], source: &Source, shape: Shape) -> Option<Error> {
    let layout = as_table(text)?;
    let mut error = pick_one("the text is a table, but a list is one column or one row");
    let advice = match (layout.header, layout.dialect.delimiter, shape) {
        (None, Some(Delimiter::Comma), _) => {
            Some("if the commas are inside numbers, write whole units with no separators")
        }
        (None, Some(Delimiter::Space), Shape::Instance) => {
            Some("if it is a contest input, give each value of its lists a line of its own")
        }
        _ => None,
    };
    error.help.advice = advice.map(str::to_owned);
    Some(columns::describe(error, source, &layout, None))
}
