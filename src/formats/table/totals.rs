//! Refuses a row of totals, which dashboards and spreadsheets put above or below the values.
//!
//! Such a row has a cell that is just a label like `Total`, and its value is the sum of two rows or
//! more: those above it, or all the others if it comes first. Either sign alone is too common
//! among true values. A spreadsheet's first subtotal holds such a sum too, and its label is that of
//! the row above with a word added, as in `North Total`.

use super::row::Row;
use super::rules::Table;
use super::values::{Chunk, Contents};
use crate::error::Error;
use crate::parallel;

/// Letter case matters only beyond ASCII. pandas calls its margins `All`.
#[rustfmt::skip]
const LABELS: [&str; 33] = [
    "total", "totals", "subtotal", "sub-total", "sub total", "grand total", "sum", "overall", "all",
    "totale", "totali", "totales", "totaux", "total général", "total general", "totaal", "totalt",
    "gesamt", "gesamtergebnis", "gesamtsumme", "insgesamt", "summe", "somme", "suma", "summa",
    "razem", "Итого", "ИТОГО", "Всего", "ВСЕГО", "合计", "总计", "合計",
];

pub fn check(table: &Table, contents: &Contents) -> Result<(), Error> {
    let values = &contents.values[..];
    let mut sum = 0;
    let mut suspects = Vec::new();
    for chunk in &contents.chunks {
        let above = sum;
        let mut has_sum = false;
        for &value in &values[chunk.values.clone()] {
            has_sum |= value == sum || value.wrapping_mul(2) == sum;
            sum = sum.wrapping_add(value);
        }
        suspects.extend(has_sum.then_some((chunk, above)));
    }
    // The first value is the sum of the others if the sum of all is twice as much.
    if values.len() > 2
        && sum == values[0].wrapping_mul(2)
        && let Some((first, _)) = table.values(table.layout.start).next()
    {
        check_label(&first, None, &LABELS)?;
    }
    let check = |(chunk, above)| check_chunk(table, chunk, above);
    parallel::map(values.len(), suspects, check)
        .into_iter()
        .collect()
}

/// `above` is the sum of the values above the chunk.
fn check_chunk(table: &Table, chunk: &Chunk, mut above: i64) -> Result<(), Error> {
    let mut previous = None;
    for (index, (row, value)) in chunk.values.clone().zip(table.values(chunk.start)) {
        let value = value.unwrap_or_default();
        if value == above && previous.is_some_and(|previous| is_subtotal(&row, &previous)) {
            return Err(refusal(&row));
        }
        if index >= 2 && value == above {
            check_label(&row, previous, &LABELS)?;
        } else if index >= 2 && value.wrapping_mul(2) == above {
            // Subtotals have counted each row a second time.
            check_label(&row, previous, &["grand total", "gesamtergebnis"])?;
        }
        above = above.wrapping_add(value);
        previous = Some(row);
    }
    Ok(())
}

fn is_subtotal(row: &Row, previous: &Row) -> bool {
    row.cells()
        .zip(previous.cells())
        .any(|(cell, group)| matches!(cell.strip_prefix(group), Some(b" Total" | b" Ergebnis")))
}

/// A label that the row above has too is a category, such as the processor `all`.
fn check_label(row: &Row, previous: Option<Row>, labels: &[&str]) -> Result<(), Error> {
    let is_label = |cell: &[u8]| {
        let cell = cell.strip_suffix(b":").unwrap_or(cell).trim_ascii_end();
        let is_same = |label: &&str| cell.eq_ignore_ascii_case(label.as_bytes());
        matches!(cell, [b'A'..=0xff, _, _, ..]) && labels.iter().any(is_same)
    };
    let is_new = |index, cell| previous.and_then(|row| row.cell(index)) != Some(cell);
    let mut cells = row.cells().enumerate();
    if cells.any(|(index, cell)| is_label(cell) && is_new(index, cell)) {
        return Err(refusal(row));
    }
    Ok(())
}

fn refusal(row: &Row) -> Error {
    let error = row.refusal("is a row of totals, since it holds the sum of the other rows");
    error.advise("remove it and any others like it, or change its label if it is a value")
}
