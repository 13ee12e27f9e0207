//! Writes a table again with the answers as a last column, and every other byte as it was.

use memchr::memchr;

use super::delimiter;
use super::row::Row;
use super::rules::{RowKind, Table};
use super::selector::Name;
use super::values::{CHUNK_BYTES, Chunk};
use crate::cpu::{Cpu, Isa, dispatch};
use crate::error::Error;
use crate::formats::line::{self, Position};
use crate::formats::refusal::quote;
use crate::formats::{Decoded, digits};
use crate::parallel;

/// How many chunks are written at a time, while those before them are handed on.
const CHUNKS_AT_A_TIME: usize = 16;

/// A piece of the output ends after this. Short rows are filled up, so a chunk may take many.
const PIECE_BYTES: usize = 4 * CHUNK_BYTES;

/// A table of queries that has been read.
pub struct Appender<'a> {
    decoded: &'a Decoded,
    table: Table<'a>,
    /// All the lines, titles and header included.
    chunks: Vec<Chunk>,
    /// What is written between cells.
    delimiter: u8,
    /// The new column's cell in the header.
    heading: String,
}

impl<'a> Appender<'a> {
    /// `table` was found in the text of `decoded`, and `name` is to head the answers.
    pub fn new(
        decoded: &'a Decoded,
        table: Table<'a>,
        mut chunks: Vec<Chunk>,
        name: &str,
    ) -> Result<Self, Error> {
        check_name(&table, name)?;
        if decoded.is_lossy {
            let cause = "the table is not valid UTF-16, so it cannot be kept as it is";
            return Err(Error::malformed(cause).advise_on_file("save it as UTF-8"));
        }
        let layout = &table.layout;
        let has_comma = |row: &Row| row.text.contains(&b',') && !row.starts_quoted();
        let delimiter = match layout.dialect.delimiter {
            Some(delimiter) => delimiter.byte(),
            // A single column gets commas, unless it holds some.
            None if layout.header.iter().chain(&layout.sample).any(has_comma) => b';',
            None => b',',
        };
        let top = Chunk {
            start: Position::START,
            end: layout.start.offset,
            values: 0..0,
        };
        chunks.insert(0, top);
        Ok(Self {
            decoded,
            table,
            chunks,
            delimiter,
            heading: heading(name, delimiter),
        })
    }

    /// Writes the table, with one of `answers` at the end of each row of values. `emit` gets it in
    /// order, a piece at a time, so that little of it is ever held.
    pub fn write<E: Send>(
        &self,
        answers: &[i64],
        mut emit: impl FnMut(&[u8]) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        emit(self.decoded.mark())?;
        let write = |mut rest: Chunk| {
            let piece = dispatch!(Isa::best(), |cpu| self.write_piece(cpu, &mut rest, answers));
            (piece, rest)
        };
        let mut emit_all = |pieces: Vec<(Vec<u8>, Chunk)>| {
            for (mut piece, mut rest) in pieces {
                while !piece.is_empty() {
                    emit(&self.decoded.encode(&piece))?;
                    (piece, rest) = write(rest);
                }
            }
            Ok(())
        };
        let mut written = Vec::new();
        for chunks in self.chunks.chunks(CHUNKS_AT_A_TIME) {
            let work = chunks.len() * CHUNK_BYTES / 8;
            let write_next = || parallel::map(work, chunks.iter().cloned(), write);
            let (emitted, next) = parallel::join(work, || emit_all(written), write_next);
            emitted?;
            written = next;
        }
        emit_all(written)
    }

    /// Writes the first rows of `rest`, and takes them off it.
    #[inline(always)]
    fn write_piece(&self, cpu: impl Cpu, rest: &mut Chunk, answers: &[i64]) -> Vec<u8> {
        let (table, layout) = (&self.table, &self.table.layout);
        let (buffer, start) = digits::write(&answers[rest.values.clone()], [], *b"\n");
        let mut answers = &buffer[start..];
        let mut output = Vec::with_capacity(rest.end - rest.start.offset + answers.len());
        let mut copied = rest.start.offset;
        while rest.start.offset < rest.end && output.len() < PIECE_BYTES {
            let (row, usual) = table.row_at(cpu, rest.start, rest.end);
            output.extend(&table.text[copied..row.end()]);
            copied = row.end();
            rest.start = row.next;
            let kind = match usual {
                Some(value) if row.start.offset >= layout.start.offset => Ok(RowKind::Value(value)),
                _ if row.next == layout.start && layout.header.is_some() => Ok(RowKind::Header),
                _ if row.start.offset < layout.start.offset => Ok(RowKind::Comment),
                _ => table.kind(&row),
            };
            let (width, cell) = match kind {
                Ok(RowKind::Value(_)) => {
                    rest.values.start += 1;
                    (row.width, take_line(&mut answers))
                }
                Ok(RowKind::Header) => (layout.unnamed + row.width, self.heading.as_bytes()),
                _ if self.has_cells(&row) => (row.width, &[][..]),
                _ => continue,
            };
            for _ in 0..layout.row_width.saturating_sub(width) + 1 {
                output.push(self.delimiter);
            }
            output.extend(cell);
        }
        output.extend(&table.text[copied..rest.start.offset]);
        output
    }

    /// Whether a line with no value is divided as the rows are, and so must grow with them.
    fn has_cells(&self, row: &Row) -> bool {
        let is_prose = line::starts_comment(row.text) && !row.ends_empty();
        let is_declaration = delimiter::declared(row.text).is_some();
        let is_full = row.width == self.table.layout.row_width && !is_prose && !is_declaration;
        row.width > 1 && !row.dialect.is_blanks() && (is_full || row.is_empty())
    }
}

/// Refuses a name that the header has already, or that would be in another encoding than the table.
fn check_name(table: &Table, name: &str) -> Result<(), Error> {
    let shown = quote(name.as_bytes());
    let cause = match table.layout.header {
        Some(header) if Name::new(name).first_in(&header).is_some() => {
            format!("the table has a column {shown} already")
        }
        Some(_) if !name.is_ascii() && str::from_utf8(table.text).is_err() => {
            format!("the table is not UTF-8, and the name {shown} is not ASCII")
        }
        _ => return Ok(()),
    };
    Err(Error::malformed(cause).advise("give the answers another name"))
}

/// The name as a cell of the header.
fn heading(name: &str, delimiter: u8) -> String {
    let needs_quotes = name.contains([delimiter.into(), '"', '\r', '\n'])
        || delimiter == b' ' && (name.is_empty() || name.contains('\t'));
    if needs_quotes {
        format!("\"{}\"", name.replace('"', "\"\""))
    } else {
        name.to_owned()
    }
}

/// Takes the first line off `lines`, and gives it without its line break.
#[inline(always)]
fn take_line<'a>(lines: &mut &'a [u8]) -> &'a [u8] {
    let (line, rest) = lines.split_at(memchr(b'\n', lines).unwrap_or(lines.len()));
    *lines = rest.get(1..).unwrap_or_default();
    line
}
