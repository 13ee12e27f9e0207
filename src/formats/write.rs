//! Integers to a reply's bytes, in pieces that are written in parallel and sent as they are.

use super::digits;
use super::source::Format;
use crate::parallel::{self, PIECE};
use crate::solvers::Problem;

/// The most memory that a value takes as text: a sign, 19 digits, quotes and a separator, and a
/// share of its piece's margin.
pub const BYTES_PER_VALUE: usize = 24;

/// A reply up to this long is joined into one piece, which costs less than sending several.
const JOINED_BYTES: usize = 1024;

/// A part of a reply.
#[derive(Clone)]
pub enum Piece {
    /// Text that ends where its buffer does.
    Text {
        buffer: Vec<u8>,
        start: usize,
    },
    Binary(Vec<i64>),
}

impl Piece {
    /// The memory that it holds.
    pub fn capacity(&self) -> usize {
        match self {
            Self::Text { buffer, .. } => buffer.capacity(),
            Self::Binary(values) => values.capacity() * size_of::<i64>(),
        }
    }
}

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Text { buffer, start } => &buffer[*start..],
            Self::Binary(values) => bytemuck::cast_slice(values),
        }
    }
}

impl From<String> for Piece {
    fn from(text: String) -> Self {
        Self::Text {
            buffer: text.into_bytes(),
            start: 0,
        }
    }
}

/// How many bytes `pieces` send.
pub fn length_of(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.as_ref().len()).sum()
}

/// Writes a JSON object field by field. In text and binary, only the values of lists appear.
#[derive(Clone)]
pub struct Writer {
    format: Format,
    /// Whether JSON's integers go in quotes.
    quoted: bool,
    pieces: Vec<Piece>,
    has_field: bool,
    /// Whether the open list has a value yet.
    has_value: bool,
}

impl Writer {
    /// Starts an empty reply.
    pub fn new(format: Format, quoted: bool) -> Self {
        Self {
            format,
            quoted,
            pieces: Vec::new(),
            has_field: false,
            has_value: false,
        }
    }

    /// The format that it writes.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Writes a field that holds one integer.
    pub fn integer(&mut self, name: &str, value: i64) {
        let quote = if self.quoted { "\"" } else { "" };
        self.field(name, &format!("{quote}{value}{quote}"));
    }

    /// Writes a field whose value is JSON already.
    pub fn raw(&mut self, name: &str, json: String) {
        self.field(name, "");
        self.json(json);
    }

    /// Writes a field that holds a list.
    pub fn list(&mut self, name: &str, values: Vec<i64>) {
        if self.format == Format::Binary {
            return self.pieces.push(Piece::Binary(values));
        }
        self.open_list(name);
        self.values(&values);
        self.close_list();
    }

    /// Writes an instance as far as its first value, unless that has been done.
    pub fn open_instance(&mut self, problem: &Problem, parameter: Option<i64>) {
        if self.has_field {
            return;
        }
        if let Some((rule, value)) = problem.parameter.zip(parameter) {
            self.integer(rule.field.name, value);
        }
        self.open_list(problem.list.name);
    }

    /// Starts a list whose values come in several parts.
    pub fn open_list(&mut self, name: &str) {
        self.field(name, "[");
        self.has_value = false;
    }

    /// Adds to the open list.
    pub fn values(&mut self, values: &[i64]) {
        let write = |values: &[i64]| {
            let (buffer, start) = match (self.format, self.quoted) {
                (Format::Binary, _) => return Piece::Binary(values.to_vec()),
                (Format::Text, _) => digits::write(values, *b"", *b"\n"),
                (Format::Json, false) => digits::write(values, *b",", *b""),
                (Format::Json, true) => digits::write(values, *b",\"", *b"\""),
            };
            Piece::Text { buffer, start }
        };
        let mut pieces = parallel::map(values.len(), values.chunks(PIECE), write);
        if let Some(Piece::Text { start, .. }) = pieces.first_mut() {
            // No comma stands before a list's first value.
            *start += usize::from(self.format == Format::Json && !self.has_value);
            self.has_value = true;
        }
        self.pieces.append(&mut pieces);
    }

    /// Ends the open list.
    pub fn close_list(&mut self) {
        self.json("]".to_owned());
    }

    /// What has been written since the last call.
    pub fn take(&mut self) -> Vec<Piece> {
        std::mem::take(&mut self.pieces)
    }

    /// Ends the reply, and returns what has not been taken.
    pub fn finish(mut self) -> Vec<Piece> {
        self.json("}\n".to_owned());
        if length_of(&self.pieces) > JOINED_BYTES {
            return self.pieces;
        }
        let buffer = Vec::from_iter(self.pieces.iter().map(Piece::as_ref)).concat();
        vec![Piece::Text { buffer, start: 0 }]
    }

    fn field(&mut self, name: &str, opening: &str) {
        let before = if self.has_field { ',' } else { '{' };
        self.json(format!("{before}\"{name}\":{opening}"));
        self.has_field = true;
    }

    fn json(&mut self, text: String) {
        if self.format == Format::Json {
            self.pieces.push(text.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(values: &[i64]) {
        let written = |format, quoted| {
            let mut writer = Writer::new(format, quoted);
            writer.integer("first", -7);
            writer.open_list("list");
            let (early, late) = values.split_at(values.len() / 2);
            writer.values(early);
            writer.values(late);
            writer.close_list();
            let pieces = writer.finish();
            pieces
                .iter()
                .flat_map(Piece::as_ref)
                .copied()
                .collect::<Vec<u8>>()
        };
        let words: Vec<String> = values.iter().map(i64::to_string).collect();
        let lines: String = words.iter().map(|word| format!("{word}\n")).collect();
        let plain = format!("{}\n", json!({"first": -7, "list": values}));
        let quoted = format!("{}\n", json!({"first": "-7", "list": words}));
        assert!(
            written(Format::Text, false) == lines.as_bytes(),
            "{values:?}"
        );
        assert!(
            written(Format::Json, false) == plain.as_bytes(),
            "{values:?}"
        );
        assert!(
            written(Format::Json, true) == quoted.as_bytes(),
            "{values:?}"
        );
        assert!(written(Format::Binary, false) == bytemuck::cast_slice::<_, u8>(values));
    }

    #[test]
    fn matches_the_standard_library() {
        check(&[]);
        check(&[i64::MIN]);
        check(&[i64::MIN, i64::MAX, i64::MIN]);
        let tens = (0..19).map(|exponent| 10i64.pow(exponent));
        let twos = (0..63).map(|exponent| 1 << exponent);
        for power in tens.chain(twos) {
            for value in [power - 1, power, -power, 1 - power] {
                check(&[value, 0, value]);
            }
        }
        let mut rng = fastrand::Rng::with_seed(10);
        for (count, narrowest) in [(2 * PIECE, 40), (2 * PIECE + 2, 12), (10 * PIECE, 0)] {
            let mut value = || rng.i64(..) >> rng.u32(narrowest..64);
            check(&(0..count).map(|_| value()).collect::<Vec<_>>());
        }
    }
}
