//! One column of a table. Unlike a list, a table is read strictly: each row below the header gives
//! exactly one value, so that the answers can be put back beside their rows.
//!
//! Before you add a rule, see whether a refusal will do: an option settles a doubt, and a guess
//! may be wrong. `tests/written_tables.rs` knows the truth about the tables that it writes.
//!
//! | step | file |
//! | --- | --- |
//! | cut the text into rows and cells | `split`, `row` |
//! | for one delimiter, find the header and the first row | `header`, `layout` |
//! | find the delimiters that show the column | `selector`, `delimiter` |
//! | say what each row below the header is | `rules` |
//! | gather the values, on several threads or row by row | `values`, `reader` |
//! | refuse what another delimiter reads differently, and a row of totals | here, `totals` |
//! | list the columns | `columns` |
//! | write the table again, with the answers | `append` |

mod append;
mod columns;
mod delimiter;
mod header;
mod layout;
mod reader;
mod row;
mod rules;
mod selector;
mod split;
mod totals;
mod values;

pub use append::Appender;
pub use columns::report_bytes;

use super::input::Input;
use super::line::{self, Position};
use super::refusal::quote;
use super::source::{Delimiter, Shape, Source, TableOptions};
use super::title::MAX_TITLES;
use crate::error::Error;
use crate::solvers::Problem;
use delimiter::Finder;
use layout::Layout;
use row::Row;
use rules::Table;
use selector::Selector;
use values::Contents;

/// The most that [`read`] allocates beside the values, for a text of `length` bytes. The values
/// take 8 bytes for each line or for each run of digits, whichever are fewer.
pub fn scratch_bytes(length: usize) -> usize {
    // The titles and the samples are lists that grow by doubling. One row may be copied or decoded.
    let rows = (8 * length).min(2 * MAX_TITLES + 10 * layout::SAMPLE_ROWS);
    rows * size_of::<Row>() + 6 * length.min(row::MAX_ROW_BYTES) + values::scratch_bytes(length)
}

/// Reads the column that `source` picks. `text` is its body decoded.
pub fn read(text: &[u8], source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let (table, contents) = read_column(text, source, shape, problem)?;
    let mut input = Input::from_list(contents.values, shape);
    input.skipped = contents.skipped;
    if source.wants_report {
        input.outline = columns::outline(&table.layout, Some(table.index));
    }
    Ok(input)
}

/// The same for a batch whose answers are to be appended under `name`.
pub fn read_to_append<'a>(
    text: &'a [u8],
    source: &Source,
    problem: &Problem,
    name: &str,
) -> Result<(Input, Appender<'a>), Error> {
    let (table, contents) = read_column(text, source, Shape::Batch, problem)?;
    let mut input = Input::from_list(contents.values, Shape::Batch);
    input.skipped = contents.skipped;
    Ok((input, Appender::new(table, contents.chunks, name)?))
}

/// The line of the value at `index`, from 0, in a table that has been read.
pub fn line_of(text: &[u8], source: &Source, index: usize) -> Option<usize> {
    let table = find(text, source).ok()?.into_iter().next()?;
    let (row, _) = table.values(table.layout.start).nth(index)?;
    Some(row.start.line)
}

fn read_column<'a>(
    text: &'a [u8],
    source: &Source,
    shape: Shape,
    problem: &Problem,
) -> Result<(Table<'a>, Contents), Error> {
    let mut rivals =
        find(text, source).map_err(|error| match Finder::new(text, source.table).any() {
            Some(layout) => columns::describe(error, source, &layout, None),
            None => error,
        })?;
    let table = rivals.remove(0);
    let read = || {
        let contents = values::read(&table, shape.list_name(problem));
        for rival in &rivals {
            check_rival(&table, contents.as_ref().ok(), rival)?;
        }
        let contents = contents?;
        if contents.values.is_empty() && shape != Shape::Batch {
            return Err(Error::malformed(
                "the table has no row with a number below its header",
            ));
        }
        check_guesses(&table)?;
        totals::check(&table, &contents)?;
        Ok(contents)
    };
    let describe = |error| columns::describe(error, source, &table.layout, Some(table.index));
    let contents = read().map_err(describe)?;
    Ok((table, contents))
}

/// The table, as each delimiter that finds the column reads it. There is at least one.
fn find<'a>(text: &'a [u8], source: &Source) -> Result<Vec<Table<'a>>, Error> {
    let Some(column) = source.column else {
        return Err(pick_one("the options of a table are given, but no column"));
    };
    let finder = Finder::new(text, source.table);
    let shown = quote(column.as_bytes());
    let cause = match Selector::parse(column)? {
        Selector::Name(_) if source.table.header == Some(false) => {
            let error = Error::malformed("header is false, so no column has a name");
            return Err(error
                .advise("pick one by its place from 1")
                .in_field("header", None));
        }
        Selector::Name(name) => match finder.by_name(&name) {
            Some(layout) => {
                let index = layout.header.and_then(|header| name.only_in(&header));
                let several = || pick_one(format!("the table has several columns {shown}"));
                let index = layout.unnamed + index.ok_or_else(several)?;
                return Ok(vec![Table::new(text, layout, index, true)]);
            }
            None => format!("the table has no column {shown}"),
        },
        Selector::Place(index) => {
            let mut found = finder.by_place(Some(index));
            if found.is_empty() && !has_many_titles(text, &finder) {
                // It has no rows, or else its first will be refused.
                found.extend(finder.any());
            }
            found.retain(|layout| index < layout.row_width);
            if !found.is_empty() {
                let table = |layout| Table::new(text, layout, index, false);
                return Ok(found.into_iter().map(table).collect());
            }
            format!(
                "the table has no column {} (digits always mean a place)",
                index + 1
            )
        }
    };
    let mut error = pick_one(cause);
    if has_many_titles(text, &finder) {
        error = error.advise(format!(
            "at most {MAX_TITLES} titles may stand above the first value"
        ));
    }
    Err(error)
}

fn pick_one(cause: impl Into<String>) -> Error {
    Error::malformed(cause).settled_by("column", "", "to pick one, by name or by place from 1")
}

/// Whether the search may have ended among titles, above the real table.
fn has_many_titles(text: &[u8], finder: &Finder) -> bool {
    let is_table = |layout: Layout| {
        let has_values = layout.sample.iter().any(Row::has_number);
        has_values && layout.header.is_some() && !layout.dialect.is_blanks()
    };
    line::lines(text, Position::START).nth(MAX_TITLES).is_some()
        && !finder.any().is_some_and(is_table)
}

/// Refuses a table unless its rival gives the same values. A rival that starts lower, or that
/// has only blanks to go by, may have met its delimiter in some text. It counts only if it reads.
fn check_rival(table: &Table, contents: Option<&Contents>, rival: &Table) -> Result<(), Error> {
    let values = || rival.values(rival.layout.start).map(|(_, value)| value);
    let agrees = |contents: &Contents| values().eq(contents.values.iter().copied().map(Some));
    let line = table.layout.first_line();
    let is_weak = if rival.layout.dialect.is_blanks() {
        !delimiter::has_commas_in_numbers(&table.layout)
    } else {
        rival.layout.first_line() > line
    };
    let is_text = || is_weak && values().any(|value| value.is_none());
    if contents.is_some_and(agrees) || is_text() {
        return Ok(());
    }
    let delimiters = [table, rival].map(|table| table.layout.dialect.delimiter);
    let [one, other] = delimiters.map(|delimiter| delimiter.map_or("", Delimiter::name));
    let cause = format!(
        "the column holds other values if the delimiter is a {one} than if it is a {other}"
    );
    let error = Error::malformed(cause).on_line(line);
    Err(error.settled_by("delimiter", one, "or the other, to say which"))
}

/// Refuses a table that was picked by place, if its header or its blanks are only a guess.
fn check_guesses(table: &Table) -> Result<(), Error> {
    let layout = &table.layout;
    let options = layout.dialect.options;
    let Some(first) = layout.sample.first().filter(|_| !table.is_named) else {
        return Ok(());
    };
    let is_spaced = layout.dialect.is_blanks() && layout.header.is_none();
    if options.delimiter.is_none() && is_spaced && !delimiter::is_plain(layout) {
        let error = first.refusal("has blanks between cells, but the rows hold other delimiters");
        return Err(error.settled_by("delimiter", "space", "if blanks divide the cells"));
    }
    if options.header.is_none() && layout.may_start_with_header() {
        let error = first.refusal("may be a row of values, or a header that has a number in it");
        return Err(error.settled_by("header", "true", "if it is a header, and false if not"));
    }
    Ok(())
}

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
