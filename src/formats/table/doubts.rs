//! Refuses a table that has a second honest reading, and names the option that settles it.

use super::delimiter;
use super::rules::Table;
use super::values::Contents;
use crate::error::Error;
use crate::formats::source::Delimiter;

/// Refuses a table unless its rival gives the same values. A rival that starts lower, lacks the
/// header or has only blanks to go by may have met its delimiter in some text. Such a one counts
/// only if it can be read.
pub fn check_rival(table: &Table, contents: Option<&Contents>, rival: &Table) -> Result<(), Error> {
    let values = || rival.values(rival.layout.start).map(|(_, value)| value);
    let agrees = |contents: &Contents| values().eq(contents.values.iter().copied().map(Some));
    let line = table.layout.first_line();
    let is_weak = if rival.layout.dialect.is_blanks() {
        !delimiter::has_commas_in_numbers(&table.layout)
    } else {
        let lacks_header = table.layout.header.is_some() && rival.layout.header.is_none();
        rival.layout.first_line() > line || lacks_header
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
pub fn check_guesses(table: &Table) -> Result<(), Error> {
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
