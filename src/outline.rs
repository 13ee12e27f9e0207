//! How a body is laid out, as `parse` reports it with its values or with its refusal.

use serde::Serialize;

/// Only a table has a delimiter and columns.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize)]
pub struct Outline {
    /// Whether the body is a JSON object, and so names its own fields.
    pub object: bool,
    /// Its name as the value of the option. A single column has none.
    pub delimiter: Option<&'static str>,
    /// The header's line.
    pub header: Option<usize>,
    /// How many columns there are.
    pub width: usize,
    pub columns: Vec<Column>,
    /// The place of the column that was picked, from 1.
    pub column: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Column {
    pub name: Option<String>,
    /// The start of its cell in the first row.
    pub first: String,
}
