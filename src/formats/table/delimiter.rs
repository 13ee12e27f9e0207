//! Chooses the delimiter, by reading the start of the table with each.
//!
//! 1. The option decides, or else a first line such as `sep=;`.
//! 2. A delimiter must show the column's name, divide most rows, and set a number apart. Blanks
//!    are tried only if no other delimiter does, or occurs in the rows.
//! 3. Of several, the one whose table starts highest wins, so a header counts and a title does not.
//!    But a tab in every row wins over the others, and any delimiter wins over decimal commas.
//! 4. If several are left that put no word in the column, the table is refused.

use super::cell;
use super::columns::Column;
use super::layout::Layout;
use super::options::{Delimiter, TableOptions};
use super::reading::Reading;
use super::row::{Dialect, Position};
use super::sample::Sample;
use super::spaces;
use crate::error::Error;
use crate::formats::quote;

/// The layout of the table in `text`, by the one reading that makes sense.
pub fn choose<'a>(
    text: &'a [u8],
    column: &Column,
    options: TableOptions,
) -> Result<Layout<'a>, Error> {
    let (declared, start) = declared_delimiter(text);
    let sample = |delimiter| {
        let comment = options.comment;
        Sample::take(text, start, Dialect { delimiter, comment })
    };
    let read = |delimiter| Reading::of(&sample(delimiter), Some(column), options.header);
    if let Some(delimiter) = options.delimiter.or(declared) {
        return Ok(read(delimiter).layout);
    }
    let readings = Delimiter::CHARACTERS.map(read);
    let best = match finalists(&readings)[..] {
        [] => fallback(&readings),
        [only] => only,
        [first, second, ..] => return Err(ambiguous(first, second)),
    };
    if best.divides && (best.index.is_some() || column.index().is_some()) {
        return Ok(best.layout);
    }
    let sample = sample(Delimiter::Space);
    let spaced = Reading::of(&sample, Some(column), options.header);
    let is_spaced = spaces::are_delimiter(&sample, &spaced, best)?;
    Ok(if is_spaced { &spaced } else { best }.layout)
}

/// The delimiter that a first line such as `sep=;` declares for Excel, and where the rest starts.
pub fn declared_delimiter(text: &[u8]) -> (Option<Delimiter>, Position) {
    let declares = |delimiter: Delimiter| {
        let row = Dialect::of(delimiter).rows(text, Position::START).next()?;
        let line = row.text.strip_prefix(b"\"").unwrap_or(row.text);
        let ([key @ .., byte], rest) = line.split_first_chunk::<5>()?;
        let is_declaration = key.eq_ignore_ascii_case(b"sep=") && *byte == delimiter.byte();
        let is_alone = rest.iter().all(|more| [*byte, b'"', b' '].contains(more));
        (is_declaration && is_alone).then_some((Some(delimiter), row.next))
    };
    let mut all = Delimiter::CHARACTERS.into_iter().chain([Delimiter::Space]);
    all.find_map(declares).unwrap_or((None, Position::START))
}

/// The readings that divide the rows and that no other beats. There are several only if each could
/// give values.
pub fn finalists<'r, 'a>(readings: &'r [Reading<'a>]) -> Vec<&'r Reading<'a>> {
    // By name, a reading that lacks the name is no rival. By place, one that lacks the place is.
    let is_named = readings.iter().any(|reading| reading.layout.has_name);
    let is_rival = |reading: &&Reading| reading.divides && reading.layout.has_name == is_named;
    let rivals = || readings.iter().filter(is_rival);
    let is_unbeaten = |reading: &&Reading| !rivals().any(|rival| rival.beats(reading));
    let mut finalists = Vec::from_iter(rivals().filter(is_unbeaten));
    if finalists.iter().any(|reading| reading.may_give_values) {
        finalists.retain(|reading| reading.may_give_values);
    } else {
        finalists.truncate(1);
    }
    finalists
}

/// The reading of a table that has one column, no rows, or mostly short ones.
fn fallback<'r, 'a>(readings: &'r [Reading<'a>; 4]) -> &'r Reading<'a> {
    let rank = |reading: &Reading| {
        let layout = &reading.layout;
        (layout.has_name, reading.sets_number_apart, layout.width > 1)
    };
    let better = |best, next| if rank(next) > rank(best) { next } else { best };
    readings.iter().fold(&readings[0], better)
}

fn ambiguous(first: &Reading, second: &Reading) -> Error {
    let line = first.layout.first_row.map_or(1, |row| row.start.line);
    let [one, other] = [first, second].map(|reading| reading.first_cell().unwrap_or_default());
    let [name, other_name] = [first, second].map(|reading| reading.delimiter().name());
    let problem = format!(
        "the column holds {} if the delimiter is a {name}, but {} if it is a {other_name}",
        quote(one),
        quote(other)
    );
    let error = match cell::value(other) {
        Ok(_) => Error::at_line(line, problem),
        Err(flaw) => Error::at_line(line, format_args!("{problem}, and that {}", flaw.cause())),
    };
    error.settled_by("delimiter", name, &format!("to say which, or {other_name}"))
}
