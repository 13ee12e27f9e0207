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
//! | refuse a second reading, and a row of totals | `doubts`, `totals` |
//! | list the columns | `columns`, `unasked` |
//! | write the table again, with the answers | `append` |

mod append;
mod columns;
mod delimiter;
mod doubts;
mod header;
mod layout;
mod reader;
mod row;
mod rules;
mod selector;
mod split;
mod totals;
mod unasked;
mod values;

pub use append::Appender;
pub use columns::report_bytes;
pub use unasked::{ask_for_column, is_table};

use super::input::Input;
use super::line::{self, Position};
use super::refusal::quote;
use super::source::{Shape, Source};
use super::title::{self, MAX_TITLES};
use crate::error::Error;
use crate::solvers::Problem;
use columns::pick_one;
use delimiter::Finder;
use layout::Layout;
use row::Row;
use rules::Table;
use selector::Selector;
use values::Chunk;

/// The most that [`read`] allocates beside the values, for a text of `length` bytes. The values
/// take 8 bytes for each line or for each run of digits, whichever are fewer.
pub fn scratch_bytes(length: usize) -> usize {
    // The titles and the samples are lists that grow by doubling. One row may be copied or decoded.
    let rows = (8 * length).min(2 * MAX_TITLES + 10 * layout::SAMPLE_ROWS);
    rows * size_of::<Row>() + 6 * length.min(row::MAX_ROW_BYTES) + values::scratch_bytes(length)
}

/// Reads the column that `source` picks. `text` is its body decoded.
pub fn read(text: &[u8], source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    read_column(text, source, shape, problem).map(|(input, ..)| input)
}

/// The line of the value at `index`, from 0, in a table that has been read.
pub fn line_of(text: &[u8], source: &Source, index: usize) -> Option<usize> {
    let table = find(text, source).ok()?.into_iter().next()?;
    let (row, _) = table.values(table.layout.start).nth(index)?;
    Some(row.start.line)
}

/// What [`read`] gives, with the table and the chunks of it that an [`Appender`] needs.
pub fn read_column<'a>(
    text: &'a [u8],
    source: &Source,
    shape: Shape,
    problem: &Problem,
) -> Result<(Input, Table<'a>, Vec<Chunk>), Error> {
    let mut rivals =
        find(text, source).map_err(|error| match Finder::new(text, source.table).any() {
            Some(layout) => columns::describe(error, source, &layout, None),
            None => error,
        })?;
    let table = rivals.remove(0);
    let read = || {
        let contents = values::read(&table, shape.list_name(problem));
        for rival in &rivals {
            doubts::check_rival(&table, contents.as_ref().ok(), rival)?;
        }
        let contents = contents?;
        // A batch may be empty, but `hz 440 494` is more likely rows that a shell has joined.
        let header = table.layout.header.map_or(&[][..], |header| header.text);
        if contents.values.is_empty() && (shape != Shape::Batch || title::has_number(header)) {
            let cause = "the table has no row with a number below its header";
            return Err(Error::malformed(cause));
        }
        doubts::check_guesses(&table)?;
        totals::check(&table, &contents)?;
        Ok(contents)
    };
    let describe = |error| columns::describe(error, source, &table.layout, Some(table.index));
    let contents = read().map_err(describe)?;
    let mut input = Input::from_list(contents.values, shape);
    input.skipped = contents.skipped;
    if source.wants_report {
        input.outline = columns::outline(&table.layout, Some(table.index));
    }
    Ok((input, table, contents.chunks))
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
            let error = error.advise("pick one by its place from 1");
            return Err(error.in_field("header", None));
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
            let place = index + 1;
            format!("the table has no column {place} (digits always mean a place)")
        }
    };
    let mut error = pick_one(cause);
    error.help.advice = has_many_titles(text, &finder).then(title::limit);
    Err(error)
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
