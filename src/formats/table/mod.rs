//! One column of a table. Unlike a list, a table is read strictly: each row below the header gives
//! exactly one value, so that the answers can be put back beside their rows.
//!
//! | step | file |
//! | --- | --- |
//! | cut the text into rows and cells | `split`, `row`, `cell` |
//! | take the first rows, once for each delimiter | `sample` |
//! | tell their titles, header and values apart | `layout` |
//! | choose the delimiter, by each one's `reading` | `delimiter`, `spaces` |
//! | find the column | `columns` |
//! | say what each row below the header is | `body` |
//! | gather the values, on several threads or row by row | `values`, `reader` |
//! | refuse a row of totals | `totals` |
//! | write the table again, with the answers | `append` |

mod append;
mod body;
mod cell;
mod columns;
mod delimiter;
mod layout;
mod options;
mod reader;
mod reading;
mod row;
mod sample;
mod spaces;
mod split;
mod totals;
mod unasked;
mod values;

pub use append::Rows;
pub use options::{Delimiter, TableOptions};
pub use unasked::ask_for_column;

use super::refusal::refuse;
use super::{Input, Shape, Source};
use crate::error::Error;
use crate::solvers::Problem;
use body::Body;
use values::Found;

/// The most that [`read`] allocates beside the values, for a text of `length` bytes. The values
/// take 8 bytes for each line or for each run of digits, whichever are fewer.
pub fn scratch_bytes(length: usize) -> usize {
    sample::scratch_bytes(length) + values::scratch_bytes(length) + cell::SCRATCH_BYTES
}

/// Reads the column that `source` picks. `text` is its body decoded.
pub fn read(text: &[u8], source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let body = Body::of(text, source)?;
    let found = find_values(&body, shape.list_name(problem))?;
    if found.values.is_empty() && shape != Shape::Batch {
        refuse!("the table has no row with a number below its header");
    }
    Ok(Input {
        skipped: found.skipped,
        ..Input::from_list(found.values, shape)
    })
}

/// `field` is what the values are, for a refusal.
fn find_values(body: &Body, field: &'static str) -> Result<Found, Error> {
    let found = values::read(body, field)?;
    totals::check(body, &found)?;
    Ok(found)
}

/// The line of the value at `index`, from 0, in a table that has been read.
pub fn line_of(text: &[u8], source: &Source, index: usize) -> Option<usize> {
    let body = Body::of(text, source).ok()?;
    let (row, _) = body.values_from(body.layout.start?).nth(index)?;
    Some(row.start.line)
}
