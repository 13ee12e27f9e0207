//! Refuses a row of totals, which dashboards and spreadsheets put above or below the values.
//!
//! Such a row has a label like `Total`, and its value is the sum of the rows above it, or of all
//! the others if it comes first. Either sign alone is too common among true values.

use super::body::Body;
use super::cell;
use super::row::Row;
use super::values::{Found, Part};
use crate::error::Error;
use crate::formats::quote;

/// A cell with one of these words is the label of a total, as `Grand Total` and `Sum of hz` are.
const WORDS: &str = "total totals subtotal sum overall totale totali totales totaux totaal totalt \
    gesamt gesamtergebnis gesamtsumme insgesamt summe somme suma summa razem итого всего 合计 总计 合計";

pub fn check(body: &Body, found: &Found) -> Result<(), Error> {
    let values = &found.values[..];
    let mut above = 0;
    for part in &found.parts {
        let before = above;
        let mut has_sum = false;
        for &value in &values[part.values.clone()] {
            has_sum |= value == above;
            above = above.wrapping_add(value);
        }
        if has_sum {
            check_part(body, part, before)?;
        }
    }
    // The first value is the sum of the others if the sum of all is twice as much.
    if values.len() > 2 && above == values[0].wrapping_mul(2) {
        let mut rows = body.values_from(found.parts[0].start);
        return rows.next().map_or(Ok(()), |(first, _)| check_label(&first));
    }
    Ok(())
}

/// `above` is the sum of the values above the part.
fn check_part(body: &Body, part: &Part, mut above: i64) -> Result<(), Error> {
    for (place, (row, value)) in part.values.clone().zip(body.values_from(part.start)) {
        if value == above && place > 0 {
            check_label(&row)?;
        }
        above = above.wrapping_add(value);
    }
    Ok(())
}

fn is_label(cell: &[u8]) -> bool {
    let label = cell::name(cell).to_lowercase();
    let is_known = |word| WORDS.split(' ').any(|known| known == word);
    // pandas calls its margins `All`, a word that is too common to count inside a label.
    label == "all" || label.split(|c: char| !c.is_alphabetic()).any(is_known)
}

fn check_label(row: &Row) -> Result<(), Error> {
    if !row.cells().filter(|cell| cell::is_word(cell)).any(is_label) {
        return Ok(());
    }
    let problem = format_args!(
        "{} is a row of totals, since it holds the sum of the other rows; remove it, or change its \
         label if it is a value",
        quote(row.text)
    );
    Err(Error::at_line(row.start.line, problem))
}
