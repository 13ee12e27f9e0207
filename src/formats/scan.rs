//! The fast reader, for text that holds nothing but plain integers and their separators.
//!
//! It never reports an error: at anything unusual it gives up, and a lenient reader decides. The
//! text is cut into pieces between numbers. One pass over each checks its syntax and counts its
//! numbers, 64 bytes at a time as bit masks, and a second converts them straight into place.

use std::ops::Range;

use crate::cpu::{Cpu, Isa, dispatch};
use crate::parallel;
use crate::solvers::MAX_COUNT;

/// What may stand between numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spacing {
    /// Spaces, tabs and line breaks.
    Spaced,
    /// Line breaks.
    Column,
    /// The inside of a JSON array: a comma right after each number but the last, and white space.
    Commas,
}

/// The most numbers in one text: a full list, a full batch, and their counts and parameter.
pub const MAX_NUMBERS: usize = 2 * MAX_COUNT + 8;

/// About how much text one thread takes at a time.
pub const PIECE_BYTES: usize = 64 * 1024;

/// The numbers of `text`, if it is [plain](Scanned::new) and they all fit an `i64`.
pub fn read(text: &[u8], spacing: Spacing) -> Option<Vec<i64>> {
    let scanned = Scanned::new(Isa::best(), text, spacing)?;
    scanned.convert(0..scanned.count)
}

/// A text whose numbers have been checked and counted, but not yet converted.
pub struct Scanned<'a> {
    isa: Isa,
    /// Each with how many numbers it has.
    pieces: Vec<(&'a [u8], usize)>,
    /// How many numbers there are in all.
    pub count: usize,
    /// Whether some line after the first is empty or starts with white space. [`Spacing::Commas`]
    /// takes no note of that.
    pub may_have_empty_lines: bool,
}

impl<'a> Scanned<'a> {
    /// `None` unless `text` has numbers, and each is `-?[0-9]+` with no leading zero.
    pub fn new(isa: Isa, text: &'a [u8], spacing: Spacing) -> Option<Self> {
        let pieces = cut(text)?;
        let last = pieces.len() - 1;
        let numbered = pieces.iter().enumerate();
        let counts = parallel::map(text.len() / 2, numbered, |(number, piece)| {
            dispatch!(isa, |cpu| count(cpu, piece, spacing, number == last))
        });
        let counts: Vec<Count> = counts.into_iter().collect::<Option<_>>()?;
        let numbers = counts.iter().map(|count| count.numbers);
        let scanned = Self {
            isa,
            count: numbers.clone().sum(),
            pieces: pieces.into_iter().zip(numbers).collect(),
            may_have_empty_lines: counts.iter().any(|count| count.has_blank_start),
        };
        (scanned.count <= MAX_NUMBERS).then_some(scanned)
    }

    /// The numbers at these indices, if they all fit an `i64`.
    pub fn convert(&self, indices: Range<usize>) -> Option<Vec<i64>> {
        let mut values = vec![0; indices.len()];
        self.convert_into(indices.start, &mut values)?;
        Some(values)
    }

    /// The same for the numbers from the index `to_skip` on, as many as `rest` has room for.
    pub fn convert_into(&self, mut to_skip: usize, mut rest: &mut [i64]) -> Option<()> {
        let count = rest.len();
        let mut work = Vec::new();
        for &(piece, numbers) in &self.pieces {
            let skipped = to_skip.min(numbers);
            to_skip -= skipped;
            let wanted = rest.split_off_mut(..rest.len().min(numbers - skipped))?;
            if !wanted.is_empty() {
                let indices = skipped..skipped + wanted.len();
                work.push((piece, (indices != (0..numbers)).then_some(indices), wanted));
            }
        }
        let fit = parallel::map(count, work, |(piece, part, wanted)| {
            dispatch!(self.isa, |cpu| match part {
                Some(indices) => convert(cpu, select(cpu, piece, indices), wanted),
                None => convert(cpu, piece, wanted),
            })
        });
        fit.into_iter().all(|fits| fits).then_some(())
    }
}

/// How many runs of ASCII digits `text` has: no text holds more numbers than that.
pub fn count_numbers(text: &[u8]) -> usize {
    count_numbers_after(None, text)
}

/// How many runs of ASCII digits start in a part of a text, which follows the byte `previous`.
pub fn count_numbers_after(previous: Option<&u8>, text: &[u8]) -> usize {
    let mut digit = Follower(previous.is_some_and(u8::is_ascii_digit).into());
    let mut starts = 0;
    dispatch!(Isa::best(), |cpu| for_each_block(
        text,
        #[inline(always)]
        |block| {
            let digits = cpu.between(block, b'0', b'9');
            starts += (digits & !digit.after(digits)).count_ones() as usize;
        }
    ));
    starts
}

/// Cuts just before numbers. The last piece ends with the last number.
fn cut(text: &[u8]) -> Option<Vec<&[u8]>> {
    let end = text.iter().rposition(|byte| !b" \t\r\n".contains(byte))? + 1;
    let mut rest = &text[..end];
    let mut pieces = Vec::new();
    let starts_number = |[before, byte]: &[u8; 2]| *before < b'-' && *byte >= b'-';
    while let Some(past) = rest
        .get(PIECE_BYTES..)
        .and_then(|tail| tail.array_windows().position(starts_number))
    {
        pieces.push(rest.split_off(..PIECE_BYTES + past + 1)?);
    }
    pieces.push(rest);
    Some(pieces)
}

/// Calls `visit` on each 64 bytes of `piece`. The last call has at least one line break as padding.
#[inline(always)]
pub fn for_each_block(piece: &[u8], mut visit: impl FnMut(&[u8; 64])) {
    let (blocks, tail) = piece.as_chunks();
    for block in blocks {
        visit(block);
    }
    let mut last = [b'\n'; 64];
    last[..tail.len()].copy_from_slice(tail);
    visit(&last);
}

/// Moves a mask on by one byte, from block to block.
#[derive(Default)]
struct Follower(u64);

impl Follower {
    /// The bytes that directly follow those of `mask`.
    #[inline(always)]
    fn after(&mut self, mask: u64) -> u64 {
        mask << 1 | std::mem::replace(&mut self.0, mask >> 63)
    }
}

/// What the first pass learns of a piece.
struct Count {
    numbers: usize,
    /// Whether white space follows a line break.
    has_blank_start: bool,
}

/// Counts the numbers of a piece, if its syntax is plain.
#[inline(always)]
fn count(cpu: impl Cpu, piece: &[u8], spacing: Spacing, is_last: bool) -> Option<Count> {
    let (blocks, tail) = piece.as_chunks();
    let mut last = [b'\n'; 64];
    last[..tail.len()].copy_from_slice(tail);
    let mut checker = Checker::default();
    for block in blocks {
        checker.check(cpu, block, spacing, u64::MAX);
    }
    checker.check(cpu, &last, spacing, (1 << tail.len()) - 1);

    let (numbers, commas) = (checker.numbers, checker.commas);
    let ends_well = !is_last || piece.last().is_some_and(u8::is_ascii_digit);
    let separated = spacing != Spacing::Commas || commas + usize::from(is_last) == numbers;
    (checker.unusual == 0 && ends_well && separated).then_some(Count {
        numbers,
        has_blank_start: spacing != Spacing::Commas && checker.blank_starts != 0,
    })
}

/// What [`count`] carries from block to block.
#[derive(Default)]
struct Checker {
    digit: Follower,
    first_zero: Follower,
    line_end: Follower,
    minus: Follower,
    carriage_return: Follower,
    numbers: usize,
    commas: usize,
    /// A bit for each position in a block at which any block has broken a rule.
    unusual: u64,
    /// The same for white space that follows a line break.
    blank_starts: u64,
}

impl Checker {
    /// `text` has a bit for each byte of `block` that is not padding.
    #[inline(always)]
    fn check(&mut self, cpu: impl Cpu, block: &[u8; 64], spacing: Spacing, text: u64) {
        let digits = cpu.between(block, b'0', b'9');
        let after_digit = self.digit.after(digits);
        let ends = after_digit & !digits;
        self.numbers += ends.count_ones() as usize;
        let first_zeros = cpu.any_of(block, [b'0']) & !after_digit;
        self.unusual |= self.first_zero.after(first_zeros) & digits;

        let feeds = cpu.any_of(block, [b'\n']);
        let mut line_starts = self.line_end.after(feeds);
        let mut separators = feeds;
        if spacing != Spacing::Column && digits | separators != u64::MAX {
            separators |= cpu.any_of(block, *b" \t");
        }
        // Most blocks have nothing else, and follow one that had nothing else.
        if digits | separators != u64::MAX || self.minus.0 | self.carriage_return.0 != 0 {
            let returns = cpu.any_of(block, [b'\r']);
            separators |= returns;
            line_starts |= self.carriage_return.after(returns) & !feeds;
            if spacing == Spacing::Commas {
                let closing = cpu.any_of(block, [b',']) & ends;
                self.commas += closing.count_ones() as usize;
                separators |= closing;
            }
            let minuses = cpu.any_of(block, [b'-']);
            self.unusual |= !(digits | minuses | separators);
            self.unusual |= (minuses & after_digit) | (self.minus.after(minuses) & !digits);
        }
        self.blank_starts |= line_starts & separators & text;
    }
}

/// The bytes of a block that follow a number.
#[inline(always)]
fn number_ends(cpu: impl Cpu, block: &[u8; 64], digit: &mut Follower) -> u64 {
    let digits = cpu.between(block, b'0', b'9');
    digit.after(digits) & !digits
}

/// The part of `piece` that holds the numbers at these indices, which are not empty.
#[inline(always)]
fn select(cpu: impl Cpu, piece: &[u8], indices: Range<usize>) -> &[u8] {
    // Where the first so many numbers end.
    let mut bounds = [0; 2];
    let mut digit = Follower::default();
    let mut start = 0;
    let mut passed = 0;
    for_each_block(
        piece,
        #[inline(always)]
        |block| {
            let ends = number_ends(cpu, block, &mut digit);
            let here = passed + 1..=passed + ends.count_ones() as usize;
            for (bound, count) in bounds.iter_mut().zip([indices.start, indices.end]) {
                if here.contains(&count) {
                    *bound = start + cpu.select(ends, (count - passed - 1) as u32) as usize;
                }
            }
            passed = *here.end();
            start += 64;
        },
    );
    &piece[bounds[0]..bounds[1]]
}

/// Fills `values` with all the numbers of a text that [`count`] has passed. Returns whether they all fit.
#[inline(always)]
fn convert(cpu: impl Cpu, text: &[u8], values: &mut [i64]) -> bool {
    // First each value's slot gets the position of its end. Eight at a time, whether or not the
    // block has as many, keeps the loop predictable. The next block writes over the excess.
    let mut digit = Follower::default();
    let mut start = 0;
    let mut found = 0;
    for_each_block(
        text,
        #[inline(always)]
        |block| {
            let mut ends = number_ends(cpu, block, &mut digit);
            let mut at = found;
            found += ends.count_ones() as usize;
            while ends != 0 {
                let mut put = |slot: &mut i64| {
                    *slot = start + i64::from(ends.trailing_zeros());
                    ends &= ends.wrapping_sub(1);
                };
                match values[at..].first_chunk_mut::<8>() {
                    Some(eight) => eight.iter_mut().for_each(&mut put),
                    None => values[at..].iter_mut().for_each(&mut put),
                }
                at += 8;
            }
            start += 64;
        },
    );

    // The first numbers have fewer than 32 bytes before their end, so they are read from a padded copy.
    let mut opening = [b'\n'; 64];
    let length = text.len().min(32);
    opening[32..32 + length].copy_from_slice(&text[..length]);
    let early = values.iter().take_while(|&&end| end < 32).count();
    let (early, later) = values.split_at_mut(early);
    early.iter_mut().for_each(|end| *end += 32);
    replace_ends(cpu, &opening, early) & replace_ends(cpu, text, later)
}

/// Reindices each of `values`, which is at least 32, by the integer that ends there in `text`.
/// Returns whether they all fit.
#[inline(always)]
fn replace_ends(cpu: impl Cpu, text: &[u8], values: &mut [i64]) -> bool {
    let before =
        |end: i64| -> &[u8; 32] { &text[end as usize - 32..end as usize].as_chunks().0[0] };
    let (fours, rest) = values.as_chunks_mut::<4>();
    let mut all_fit = true;
    for four in fours {
        let [a, b, c, d] = *four;
        let (integers, fit) = cpu.last_integers([before(a), before(b), before(c), before(d)]);
        *four = integers;
        all_fit &= fit;
    }
    for value in rest {
        let (integers, fit) = cpu.last_integers([before(*value); 4]);
        *value = integers[0];
        all_fit &= fit;
    }
    all_fit
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// The same rules, by splitting strings.
    fn reference(text: &str, spacing: Spacing) -> Option<Vec<i64>> {
        let (text, blank) = (
            text.trim_end_matches([' ', '\t', '\r', '\n']),
            [' ', '\t', '\r', '\n'],
        );
        let words: Vec<&str> = match spacing {
            Spacing::Spaced => text.split(blank).filter(|word| !word.is_empty()).collect(),
            Spacing::Column => text
                .split(['\r', '\n'])
                .filter(|word| !word.is_empty())
                .collect(),
            Spacing::Commas => text
                .split(',')
                .map(|word| word.trim_start_matches(blank))
                .collect(),
        };
        let plain = |word: &str| {
            let value = word.parse::<i64>().ok()?;
            (value.to_string() == word || word == "-0").then_some(value)
        };
        words
            .into_iter()
            .map(plain)
            .collect::<Option<Vec<_>>>()
            .filter(|values| !values.is_empty())
    }

    fn text(rng: &mut Rng, numbers: usize) -> String {
        let separator = ["\n", "\r\n", " ", "\t \n", ",", ", ", ",\n    "][rng.usize(..7)];
        let narrowest = rng.u32(..64);
        let words: Vec<String> = (0..numbers)
            .map(|_| (rng.i64(..) >> rng.u32(narrowest..64)).to_string())
            .collect();
        let mut text = words.join(separator) + ["", "\n", " "][rng.usize(..3)];
        for _ in 0..rng.usize(..3) {
            // Faults gather where the text is cut.
            let at = if text.len() > 2 * PIECE_BYTES {
                PIECE_BYTES + rng.usize(..24)
            } else {
                rng.usize(..=text.len())
            };
            text.insert_str(
                at,
                [
                    "-",
                    "0",
                    ",",
                    " ",
                    "\n",
                    ".",
                    "+",
                    "\0",
                    "99999999999999999999",
                ][rng.usize(..9)],
            );
        }
        text
    }

    fn convert_in_two(isa: Isa, text: &str, spacing: Spacing, rng: &mut Rng) -> Option<Vec<i64>> {
        let scanned = Scanned::new(isa, text.as_bytes(), spacing)?;
        let middle = rng.usize(..=scanned.count);
        Some(
            [
                scanned.convert(0..middle)?,
                scanned.convert(middle..scanned.count)?,
            ]
            .concat(),
        )
    }

    #[test]
    fn both_paths_match_a_plain_reader() {
        let mut rng = Rng::with_seed(9);
        let mut accepted = 0;
        for round in 0..20_000 {
            let numbers = if round % 200 == 0 {
                30_000
            } else {
                rng.usize(..40)
            };
            let text = text(&mut rng, numbers);
            let runs = text
                .split(|c: char| !c.is_ascii_digit())
                .filter(|run| !run.is_empty())
                .count();
            assert_eq!(count_numbers(text.as_bytes()), runs);
            for spacing in [Spacing::Spaced, Spacing::Column, Spacing::Commas] {
                let expected = reference(&text, spacing);
                accepted += usize::from(expected.is_some());
                for isa in Isa::both() {
                    assert!(
                        convert_in_two(isa, &text, spacing, &mut rng) == expected,
                        "{isa:?} {spacing:?} {text:?}"
                    );
                }
            }
        }
        assert!(accepted > 10_000);
    }
}
