//! Writes a table again with the answers as a last column, and every other byte as it was.

use std::borrow::Cow;

use memchr::memchr;

use super::body::{Body, Kind};
use super::options::Delimiter;
use super::row::{Position, Row};
use super::split::Quotes;
use super::values::{PART_BYTES, Part};
use crate::cpu::{Cpu, Isa, dispatch};
use crate::error::Error;
use crate::formats::{Input, Shape, Source, digits, encoding, mistakes};
use crate::parallel;
use crate::solvers::Problem;

/// How many parts are written at a time, while those before them are handed on.
const PARTS_AT_A_TIME: usize = 16;

/// Where the rows of a table of queries are.
pub struct Rows {
    parts: Vec<Part>,
    /// How many cells each row is filled up to.
    width: usize,
}

impl Rows {
    /// Reads the batch in a column of `source`, as [`read`](crate::formats::read) does.
    pub fn read(source: &Source, problem: &Problem) -> Result<(Input, Self), Error> {
        source.check(Shape::Batch, problem)?;
        let text = encoding::decode(source.bytes);
        let read = || {
            let body = Body::of(&text, source)?;
            let found = super::find_values(&body, problem.query.name)?;
            check_last_quote(&body, &found.parts)?;
            Ok(found)
        };
        let found = read().map_err(|error| mistakes::recognise(source, &text).unwrap_or(error))?;
        let input = Input {
            skipped: found.skipped,
            ..Input::from_list(found.values, Shape::Batch)
        };
        let rows = Self {
            parts: found.parts,
            width: found.widest,
        };
        Ok((input, rows))
    }

    /// Writes the `source` that was read, with one of `answers` at the end of each row of values
    /// and `name` at the end of its header. `emit` gets the output in order, a piece at a time, so
    /// that little of it is ever held.
    pub fn append<E: From<Error> + Send>(
        &self,
        source: &Source,
        answers: &[i64],
        name: &str,
        mut emit: impl FnMut(&[u8]) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let text = encoding::decode(source.bytes);
        let body = Body::of(&text, source)?;
        let writer = Writer {
            heading: heading(name, body.layout.dialect.delimiter),
            width: self.width,
            body,
        };
        emit(encoding::mark(source.bytes))?;
        let mut emit_all = |pieces: &[Vec<u8>]| {
            let encode = |piece| encoding::encode_like(source.bytes, piece);
            let mut encoded = pieces.iter().map(Vec::as_slice).map(encode);
            encoded.try_for_each(|piece| emit(&piece))
        };
        let write = |part: &Part| {
            let answers = &answers[part.values.clone()];
            dispatch!(Isa::best(), |cpu| writer.write_part(cpu, part, answers))
        };

        let first_part = self.parts.first();
        let top_end = first_part.map_or(text.len(), |part| part.start.offset);
        let mut written = vec![writer.write_top(top_end)];
        for parts in self.parts.chunks(PARTS_AT_A_TIME) {
            let work = parts.len() * PART_BYTES / 8;
            let write_next = || parallel::map(work, parts, write);
            let (emitted, next) = parallel::join(work, || emit_all(&written), write_next);
            emitted?;
            written = next;
        }
        emit_all(&written)
    }
}

/// A quote that is still open at the end of the text would hide the last answer.
fn check_last_quote(body: &Body, parts: &[Part]) -> Result<(), Error> {
    let last_part = parts.iter().rfind(|part| part.start.offset < part.end);
    let start = last_part.map_or(Position::START, |part| part.start);
    match body.layout.dialect.rows(body.text, start).last() {
        Some(row) if row.quotes == Quotes::Open && !row.is_remark() => Err(row.bad_quote()),
        _ => Ok(()),
    }
}

/// The name as a cell of the header.
fn heading(name: &str, delimiter: Delimiter) -> Cow<'_, str> {
    let needs_quotes = name.contains([delimiter.byte().into(), '"', '\r', '\n'])
        || delimiter == Delimiter::Space && (name.is_empty() || name.contains('\t'));
    if needs_quotes {
        format!("\"{}\"", name.replace('"', "\"\"")).into()
    } else {
        name.into()
    }
}

/// Takes the first line off `lines`, and gives it without its line break.
#[inline(always)]
fn take_line<'a>(lines: &mut &'a [u8]) -> &'a [u8] {
    let (line, rest) = lines.split_at(memchr(b'\n', lines).unwrap_or(lines.len()));
    *lines = rest.get(1..).unwrap_or_default();
    line
}

struct Writer<'a> {
    body: Body<'a>,
    /// How many cells each row is filled up to.
    width: usize,
    heading: Cow<'a, str>,
}

impl Writer<'_> {
    /// Writes the titles and the header, which end at `end`.
    fn write_top(&self, end: usize) -> Vec<u8> {
        let top = &self.body.text[..end];
        let Some(header) = self.body.layout.header else {
            return top.to_vec();
        };
        let (above, below) = top.split_at(header.end());
        let mut output = above.to_vec();
        self.add_heading(&mut output, &header);
        output.extend(below);
        output
    }

    #[inline(always)]
    fn write_part(&self, cpu: impl Cpu, part: &Part, answers: &[i64]) -> Vec<u8> {
        let text = self.body.text;
        let (buffer, start) = digits::write(answers, [], *b"\n");
        let mut answers = &buffer[start..];
        let mut output = Vec::with_capacity(part.end - part.start.offset + answers.len());
        let mut copied = part.start.offset;
        let mut next = part.start;
        while next.offset < part.end {
            let (row, usual) = self.body.row_at(cpu, next, part.end);
            output.extend(&text[copied..row.end()]);
            copied = row.end();
            next = row.next;
            match usual.map_or_else(|| self.body.kind(&row), |value| Ok(Kind::Value(value))) {
                Ok(Kind::Value(_)) => {
                    self.add_cell(&mut output, row.width, take_line(&mut answers))
                }
                Ok(Kind::Header) => self.add_heading(&mut output, &row),
                _ => {}
            }
        }
        output.extend(&text[copied..part.end]);
        output
    }

    fn add_heading(&self, output: &mut Vec<u8>, header: &Row) {
        let width = self.body.layout.unnamed + header.width;
        self.add_cell(output, width, self.heading.as_bytes());
    }

    /// Fills up a row of `width` cells, and adds one more.
    #[inline(always)]
    fn add_cell(&self, output: &mut Vec<u8>, width: usize, cell: &[u8]) {
        for _ in 0..self.width.saturating_sub(width) + 1 {
            output.push(self.body.layout.dialect.delimiter.byte());
        }
        output.extend(cell);
    }
}
