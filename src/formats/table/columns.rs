//! Lists the columns of a table, for a report and for the refusals that ask a user to pick one.

use std::iter;

use super::layout::Layout;
use super::row::{MAX_ROW_BYTES, Row};
use crate::error::Error;
use crate::formats::cell;
use crate::formats::refusal::quote;
use crate::formats::source::{Delimiter, Source, TableOptions};
use crate::outline::{Column, Outline};

/// The most columns in a report. A spreadsheet has no more.
const MAX_COLUMNS: usize = 16_384;

/// The most memory that the report on a text of `length` bytes takes, as data and as JSON.
pub fn report_bytes(length: usize) -> usize {
    // A byte takes up to 3 when it is decoded and 6 in JSON, and both grow by doubling.
    8192 + 24 * length.min(2 * MAX_ROW_BYTES) + 256 * length.min(MAX_COLUMNS)
}

/// `index` is that of the column that was picked.
pub fn outline(layout: &Layout, index: Option<usize>) -> Outline {
    let mut cells = layout.sample.iter().take(1).flat_map(Row::cells);
    let column = |name: &[u8]| Column {
        name: (!name.is_empty()).then(|| cell::text(name)),
        first: shortened(cells.next().unwrap_or_default()),
    };
    let delimiter = layout.dialect.delimiter.filter(|_| layout.row_width > 1);
    Outline {
        object: false,
        delimiter: delimiter.map(Delimiter::name),
        header: layout.header.map(|header| header.start.line),
        width: layout.width,
        columns: names(layout).take(MAX_COLUMNS).map(column).collect(),
        column: index.map(|index| index + 1),
    }
}

/// Adds the first columns to a refusal that a column or an option settles, and the report to any.
pub fn describe(mut error: Error, source: &Source, layout: &Layout, index: Option<usize>) -> Error {
    /// With this, a whole refusal stays under 1 KB as JSON.
    const COLUMNS_BYTES: usize = 320;
    let label = |(name, place): (&[u8], usize)| match name {
        [] => place.to_string(),
        _ => shortened(name).replace(char::is_control, "\u{fffd}"),
    };
    if TableOptions::NAMES.map(Some).contains(&error.field) {
        error.help.columns = first_that_fit(names(layout).zip(1..).map(label), COLUMNS_BYTES);
    }
    if error.field == Some("column") {
        error.help.note = Some(listing(layout, &error.help.columns));
    }
    error.help.outline = source.wants_report.then(|| outline(layout, index));
    error
}

fn listing(layout: &Layout, labels: &[String]) -> String {
    const LISTING_BYTES: usize = 120;
    /// A table with any other delimiter looks like one column.
    const DELIMITERS: &str = "only commas, semicolons, tabs, bars or blanks separate columns";

    let quoted = labels.iter().map(|label| quote(label.as_bytes()));
    let mut listing = first_that_fit(quoted, LISTING_BYTES);
    if listing.len() < layout.width {
        listing.push(format!("and {} more", layout.width - listing.len()));
    }
    let listing = listing.join(", ");
    match (layout.header, layout.width) {
        (None, 1) => format!("It has no header and 1 column ({DELIMITERS})"),
        (None, width) => format!("It has no header and {width} columns"),
        (Some(_), 1) => format!("Its one column is {listing} ({DELIMITERS})"),
        (Some(_), _) => format!("Its columns are {listing}"),
    }
}

/// The name of each column, which is empty if it has none.
fn names<'a>(layout: &Layout<'a>) -> impl Iterator<Item = &'a [u8]> {
    let named = layout.header.iter().flat_map(Row::cells);
    let unnamed = iter::repeat_n(&[][..], layout.unnamed);
    let all = unnamed.chain(named).chain(iter::repeat(&[][..]));
    all.take(layout.width)
}

fn shortened(content: &[u8]) -> String {
    const SHOWN_BYTES: usize = 32;
    let text = cell::text(content);
    let shown = &text[..text.floor_char_boundary(SHOWN_BYTES)];
    let ending = if shown.len() < text.len() { "…" } else { "" };
    [shown, ending].concat()
}

/// The first items, as many as take up `budget` bytes in a JSON array.
fn first_that_fit(items: impl Iterator<Item = String>, budget: usize) -> Vec<String> {
    let mut used = 0;
    let fits = |item: &String| {
        used += item.len() + item.matches(['"', '\\']).count() + "\"\",".len();
        used <= budget
    };
    items.take_while(fits).collect()
}

/// A refusal that asks for a column.
pub fn pick_one(cause: impl Into<String>) -> Error {
    Error::malformed(cause).settled_by("column", "", "to pick one, by name or by place from 1")
}
