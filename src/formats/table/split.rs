//! The CSV parser: finds the cells of one row, and copies nothing.
//!
//! A quote matters only at the start of a cell, where it hides delimiters and line breaks up to
//! the next quote that is not doubled. Spaces may stand around the quotes. The bytes that matter
//! are found 64 at a time, as a bit mask.
//!
//! The `csv` crate splits by the same rules but for those spaces, and is the reference in the tests. It copies each
//! cell, is several times slower, and cannot take a run of blanks as one delimiter.

use std::ops::Range;

use crate::cpu::Cpu;

/// The bytes that matter beside line breaks. One that a table does without is given as a line feed.
#[derive(Debug, Clone, Copy)]
pub struct Syntax {
    /// A space stands for any run of spaces and tabs.
    pub delimiter: u8,
    pub quote: u8,
}

/// How the quotes of a row are closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    /// Each at the end of its cell.
    Sound,
    /// One before the end of its cell.
    ClosedEarly,
    /// One not at all.
    Open,
}

/// What the parser finds of a row.
pub struct Split {
    /// Where it ends, before its line break.
    pub end: usize,
    /// How many cells it has, empty or not.
    pub width: usize,
    /// The cell that was asked for. It is empty if the row is too short.
    pub picked: Range<usize>,
    /// How many line breaks stand inside quotes.
    pub quoted_breaks: usize,
    pub quotes: Quotes,
}

/// Splits the row of `text` at `start`, and picks its cell at `index`.
#[inline(always)]
pub fn row(cpu: impl Cpu, text: &[u8], start: usize, syntax: Syntax, index: usize) -> Split {
    if let Some(split) = short_row(cpu, text, start, syntax, index) {
        return split;
    }
    let mut cells = Cells::new(cpu, text, start, syntax);
    let mut width = 0;
    let mut picked = 0..0;
    for cell in &mut cells {
        if width == index {
            picked = cell;
        }
        width += 1;
    }
    Split {
        end: cells.at,
        width,
        picked,
        quoted_breaks: cells.quoted_breaks,
        quotes: cells.quotes,
    }
}

/// A row that fits one mask and has no quotes needs no walk through its cells.
#[inline(always)]
fn short_row(
    cpu: impl Cpu,
    text: &[u8],
    start: usize,
    syntax: Syntax,
    index: usize,
) -> Option<Split> {
    let block = text[start..].first_chunk()?;
    let length = cpu
        .any_of(block, [syntax.quote, b'\n', b'\r'])
        .trailing_zeros() as usize;
    if *block.get(length)? == b'"' || syntax.delimiter == b' ' {
        return None;
    }
    let delimiters = cpu.any_of(block, [syntax.delimiter]) & ((1 << length) - 1);
    let mut cell_ends = delimiters | 1 << length;
    let width = cell_ends.count_ones() as usize;
    if index >= width {
        return None;
    }
    let mut cell_start = 0;
    for _ in 0..index {
        cell_start = cell_ends.trailing_zeros() as usize + 1;
        cell_ends &= cell_ends - 1;
    }
    Some(Split {
        end: start + length,
        width,
        picked: start + cell_start..start + cell_ends.trailing_zeros() as usize,
        quoted_breaks: 0,
        quotes: Quotes::Sound,
    })
}

/// The cells of one row, as ranges of a text.
pub struct Cells<'a, C> {
    cpu: C,
    text: &'a [u8],
    syntax: Syntax,
    /// Where the next cell starts, or where the row has ended.
    at: usize,
    has_ended: bool,
    /// Where the 64 bytes of `marks` start.
    block: usize,
    /// A bit for each delimiter, quote and line break of the block that has not been passed.
    marks: u64,
    /// How many line breaks stood inside quotes.
    quoted_breaks: usize,
    quotes: Quotes,
}

impl<'a, C: Cpu> Cells<'a, C> {
    #[inline(always)]
    pub fn new(cpu: C, text: &'a [u8], start: usize, syntax: Syntax) -> Self {
        let mut cells = Self {
            cpu,
            text,
            syntax,
            at: start,
            has_ended: false,
            block: start,
            marks: 0,
            quoted_breaks: 0,
            quotes: Quotes::Sound,
        };
        cells.find_marks();
        cells
    }

    #[inline(always)]
    fn find_marks(&mut self) {
        let first = self.syntax.delimiter;
        let second = if first == b' ' { b'\t' } else { first };
        let set = [first, second, self.syntax.quote, b'\n', b'\r'];
        let rest = &self.text[self.block..];
        self.marks = match rest.first_chunk() {
            Some(block) => self.cpu.any_of(block, set),
            None => self.cpu.any_of(&padded(rest), set),
        };
    }

    /// Passes the next mark, and returns its offset and its byte. The end of the text has no byte.
    #[inline(always)]
    fn next_mark(&mut self) -> (usize, Option<u8>) {
        while self.marks == 0 {
            if self.block + 64 >= self.text.len() {
                return (self.text.len(), None);
            }
            self.block += 64;
            self.find_marks();
        }
        let offset = self.block + self.marks.trailing_zeros() as usize;
        self.marks &= self.marks - 1;
        (offset, self.text.get(offset).copied())
    }

    /// Whether a gap beside a quote is empty, or is the spaces of a script that joins with `, `.
    #[inline(always)]
    fn is_padding(&self, gap: Range<usize>) -> bool {
        let is_spaces = |gap: &[u8]| gap.iter().all(|&byte| byte == b' ');
        gap.is_empty() || self.syntax.delimiter != b'\t' && is_spaces(&self.text[gap])
    }

    /// Passes what follows an opening quote. Returns the offset after the closing one.
    #[inline(always)]
    fn pass_quoted(&mut self) -> usize {
        loop {
            let (offset, byte) = self.next_mark();
            let following = self.text.get(offset + 1);
            match byte {
                Some(b'"') if following == Some(&b'"') => _ = self.next_mark(),
                Some(b'"') => return offset + 1,
                Some(b'\r') if following == Some(&b'\n') => {}
                Some(b'\r' | b'\n') => self.quoted_breaks += 1,
                Some(_) => {}
                None => {
                    self.quotes = Quotes::Open;
                    return offset;
                }
            }
        }
    }
}

impl<C: Cpu> Iterator for Cells<'_, C> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            let start = self.at;
            let (mut end, mut byte) = self.next_mark();
            if byte == Some(b'"') && self.is_padding(start..end) {
                let closed = self.pass_quoted();
                (end, byte) = self.next_mark();
                if !self.is_padding(closed..end) {
                    self.quotes = Quotes::ClosedEarly;
                }
            }
            while byte == Some(b'"') {
                (end, byte) = self.next_mark();
            }
            self.has_ended = matches!(byte, None | Some(b'\n' | b'\r'));
            self.at = end + usize::from(!self.has_ended);
            // A run of blanks is one delimiter.
            if end > start || self.syntax.delimiter != b' ' {
                return Some(start..end);
            }
        }
        None
    }
}

/// The last bytes of a text, as a block.
#[cold]
fn padded(rest: &[u8]) -> [u8; 64] {
    let mut block = [0; 64];
    block[..rest.len()].copy_from_slice(rest);
    block
}

#[cfg(test)]
mod tests {
    use super::super::row::Dialect;
    use crate::cpu::Portable;
    use crate::formats::line::Position;
    use crate::formats::source::Delimiter;

    /// The cells of each row that is not an empty line.
    fn by_the_csv_crate(text: &[u8], delimiter: Delimiter) -> Vec<Vec<Vec<u8>>> {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter.byte())
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        let cells = |record: csv::ByteRecord| record.iter().map(<[u8]>::to_vec).collect();
        let records = reader.into_byte_records();
        records.map(|record| cells(record.unwrap())).collect()
    }

    /// A cell as the `csv` crate gives it.
    fn unescaped(cell: &[u8]) -> Vec<u8> {
        let Some(mut rest) = cell.strip_prefix(b"\"") else {
            return cell.to_vec();
        };
        let mut content = Vec::new();
        loop {
            let (byte, after) = match rest {
                [b'"', byte @ b'"', after @ ..] => (byte, after),
                [b'"', ..] | [] => break,
                [byte, after @ ..] => (byte, after),
            };
            content.push(*byte);
            rest = after;
        }
        content.extend(rest.iter().skip(1));
        content
    }

    #[test]
    fn splits_as_the_csv_crate_does() {
        let long = "x".repeat(61);
        let parts = [
            "a", ",", ",", ";", "\t", "|", " a", "\"", "\"", "\n", "\ra", "\r\n", &long,
        ];
        let mut rng = fastrand::Rng::with_seed(19);
        for _ in 0..3_000 {
            let length = rng.usize(..40);
            let text = String::from_iter((0..length).map(|_| parts[rng.usize(..parts.len())]));
            let text = text.as_bytes();
            let delimiter = Delimiter::CHARACTERS[rng.usize(..4)];
            let dialect = Dialect::new(Some(delimiter), Default::default());
            let mut rows = Vec::new();
            for row in dialect.rows(text, Position::START) {
                let cells = Vec::from_iter(row.raw_cells());
                let above = String::from_utf8_lossy(&text[..row.start.offset]);
                let breaks = above.replace("\r\n", "\n").matches(['\r', '\n']).count();
                assert_eq!((row.start.line, row.width), (breaks + 1, cells.len()));

                let index = rng.usize(..cells.len());
                let (portable, cell) = dialect.split_row(Portable, text, row.start, index);
                assert_eq!((portable.next, &text[cell]), (row.next, cells[index]));
                if !row.text.is_empty() {
                    rows.push(Vec::from_iter(cells.into_iter().map(unescaped)));
                }
            }
            let expected = by_the_csv_crate(text, delimiter);
            assert_eq!(rows, expected, "{}", text.escape_ascii());
        }
    }
}
