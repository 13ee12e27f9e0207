//! The fast reader, for text that holds nothing but plain integers and their separators.
//!
//! It never reports an error: at anything unusual it gives up, and a lenient reader decides. The
//! text is cut into pieces between numbers. One pass over each checks its syntax and counts its
//! numbers, 64 bytes at a time as bit masks, and a second converts them straight into place.

use crate::cpu::{Cpu, Isa, dispatch};
use crate::parallel;
use crate::solvers::MAX_COUNT;

/// What may stand between numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Spaces, tabs and line breaks.
    Spaced,
    /// Line breaks.
    Column,
    /// The inside of a JSON array: a comma right after each number but the last, and white space.
    Commas,
}

/// The most numbers in one text: a full list, a full batch, and their counts and parameter.
pub const MAX_NUMBERS: usize = 2 * MAX_COUNT + 8;

const PIECE_BYTES: usize = 64 * 1024;

/// The numbers of `text`, if there are any and each is `-?[0-9]+`, has no leading zero and fits an `i64`.
pub fn read(text: &[u8], layout: Layout) -> Option<Vec<i64>> {
    read_text(text, layout).map(|scanned| scanned.values)
}

/// What the scanner found in a text.
pub struct Scanned {
    /// As [`read`] gives them.
    pub values: Vec<i64>,
    /// Whether some line after the first is empty or starts with white space.
    pub may_have_empty_lines: bool,
}

/// Like [`read`], for a caller that reports empty lines. [`Layout::Commas`] takes no note of them.
pub fn read_text(text: &[u8], layout: Layout) -> Option<Scanned> {
    read_on(Isa::best(), text, layout)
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

/// A function that gives, in order, each place in `text` that holds one of `bytes`, none of which
/// may be zero. Where those are close together, it is several times faster than `memchr`.
#[inline(always)]
pub fn places_of(cpu: impl Cpu, bytes: [u8; 2], text: &[u8]) -> impl FnMut() -> Option<usize> {
    let (blocks, tail) = text.as_chunks();
    let mut last = [0; 64];
    last[..tail.len()].copy_from_slice(tail);
    let mut taken = 0;
    let mut found = 0;
    #[inline(always)]
    move || {
        while found == 0 {
            if taken > blocks.len() {
                return None;
            }
            found = cpu.any_of(blocks.get(taken).unwrap_or(&last), bytes);
            taken += 1;
        }
        let place = 64 * (taken - 1) + found.trailing_zeros() as usize;
        found &= found - 1;
        Some(place)
    }
}

fn read_on(isa: Isa, text: &[u8], layout: Layout) -> Option<Scanned> {
    let pieces = cut(text)?;
    let last = pieces.len().checked_sub(1)?;
    let counts = parallel::map(
        text.len() / 2,
        pieces.iter().enumerate(),
        |(number, piece)| dispatch!(isa, |cpu| count(cpu, piece, layout, number == last)),
    );
    let counts: Vec<Count> = counts.into_iter().collect::<Option<_>>()?;
    let total = counts.iter().map(|count| count.numbers).sum();
    let may_have_empty_lines = counts.iter().any(|count| count.has_blank_start);
    if !(1..=MAX_NUMBERS).contains(&total) {
        return None;
    }

    let mut values = vec![0; total];
    let mut rest = &mut values[..];
    let places = counts
        .iter()
        .map_while(|count| rest.split_off_mut(..count.numbers));
    let work = pieces.into_iter().zip(places).zip(&counts);
    let fit = parallel::map(text.len() / 2, work, |((piece, place), count)| {
        if count.has_sign {
            dispatch!(isa, |cpu| convert::<true>(cpu, piece, place))
        } else {
            dispatch!(isa, |cpu| convert::<false>(cpu, piece, place))
        }
    });
    fit.into_iter().all(|fits| fits).then_some(Scanned {
        values,
        may_have_empty_lines,
    })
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
fn for_each_block(piece: &[u8], mut visit: impl FnMut(&[u8; 64])) {
    let (blocks, tail) = piece.as_chunks();
    let mut last = [b'\n'; 64];
    last[..tail.len()].copy_from_slice(tail);
    for number in 0..=blocks.len() {
        visit(blocks.get(number).unwrap_or(&last));
    }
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
    /// Whether any of its numbers has a minus sign.
    has_sign: bool,
}

/// Counts the numbers of a piece, if its syntax is plain.
#[inline(always)]
fn count(cpu: impl Cpu, piece: &[u8], layout: Layout, is_last: bool) -> Option<Count> {
    let mut digit = Follower::default();
    let mut minus = Follower::default();
    let mut first_zero = Follower::default();
    let mut numbers = 0;
    let mut commas = 0;
    let mut signs = 0;
    // A bit for each place in a block at which any block has broken a rule.
    let mut unusual = 0;
    let mut line_end = Follower::default();
    let mut carriage_return = Follower::default();
    let mut blank_starts = 0;
    let mut bytes_left = piece.len();
    for_each_block(
        piece,
        #[inline(always)]
        |block| {
            let digits = cpu.between(block, b'0', b'9');
            let minuses = cpu.any_of(block, [b'-']);
            let after_digit = digit.after(digits);
            let ends = after_digit & !digits;
            let returns = cpu.any_of(block, [b'\r']);
            let feeds = cpu.any_of(block, [b'\n']);
            let mut separators = returns | feeds;
            if layout != Layout::Column {
                separators |= cpu.any_of(block, *b" \t");
            }
            if layout == Layout::Commas {
                let closing = cpu.any_of(block, [b',']) & ends;
                commas += closing.count_ones() as usize;
                separators |= closing;
            } else {
                let starts = line_end.after(feeds) | (carriage_return.after(returns) & !feeds);
                let padding = u64::MAX.unbounded_shl(bytes_left.min(64) as u32);
                blank_starts |= starts & separators & !padding;
                bytes_left = bytes_left.saturating_sub(64);
            }
            signs |= minuses;
            numbers += ends.count_ones() as usize;
            unusual |= !(digits | minuses | separators);
            unusual |= (minuses & after_digit) | (minus.after(minuses) & !digits);
            unusual |= first_zero.after(cpu.any_of(block, [b'0']) & !after_digit) & digits;
        },
    );
    let ends_well = !is_last || piece.last().is_some_and(u8::is_ascii_digit);
    let separated = layout != Layout::Commas || commas + usize::from(is_last) == numbers;
    (unusual == 0 && ends_well && separated).then_some(Count {
        numbers,
        has_blank_start: blank_starts != 0,
        has_sign: signs != 0,
    })
}

/// Converts the numbers of a piece that [`count`] has passed. Returns whether they all fit.
#[inline(always)]
fn convert<const SIGNED: bool>(cpu: impl Cpu, piece: &[u8], values: &mut [i64]) -> bool {
    // First each value's slot gets the position of its end. Eight at a time, whether or not the
    // block has as many, keeps the loop predictable. The next block writes over the excess.
    let mut digit = Follower::default();
    let mut found = 0;
    let mut start = 0;
    for_each_block(
        piece,
        #[inline(always)]
        |block| {
            let digits = cpu.between(block, b'0', b'9');
            let mut ends = digit.after(digits) & !digits;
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
    opening[32..]
        .iter_mut()
        .zip(piece)
        .for_each(|(slot, byte)| *slot = *byte);
    let mut fit = true;
    for value in values {
        let end = *value as usize;
        let bytes = piece[..end]
            .last_chunk()
            .unwrap_or_else(|| &opening[end..].as_chunks().0[0]);
        let (digits, magnitude) = cpu.last_digits(bytes);
        fit &= (digits <= 19) & (magnitude <= i64::MAX as u64);
        let sign = -i64::from(SIGNED && bytes[31usize.wrapping_sub(digits) % 32] == b'-');
        *value = (magnitude as i64 ^ sign).wrapping_sub(sign);
    }
    fit
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// The same rules, by splitting strings.
    fn reference(text: &str, layout: Layout) -> Option<Vec<i64>> {
        let (text, blank) = (
            text.trim_end_matches([' ', '\t', '\r', '\n']),
            [' ', '\t', '\r', '\n'],
        );
        let words: Vec<&str> = match layout {
            Layout::Spaced => text.split(blank).filter(|word| !word.is_empty()).collect(),
            Layout::Column => text
                .split(['\r', '\n'])
                .filter(|word| !word.is_empty())
                .collect(),
            Layout::Commas => text
                .split(',')
                .map(|word| word.trim_start_matches(blank))
                .collect(),
        };
        let plain = |word: &str| {
            let value = word
                .parse::<i64>()
                .ok()
                .filter(|&value| value != i64::MIN)?;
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
            for layout in [Layout::Spaced, Layout::Column, Layout::Commas] {
                let expected = reference(&text, layout);
                accepted += usize::from(expected.is_some());
                for isa in Isa::both() {
                    assert!(
                        read_on(isa, text.as_bytes(), layout).map(|scanned| scanned.values)
                            == expected,
                        "{isa:?} {layout:?} {text:?}"
                    );
                }
            }
        }
        assert!(accepted > 10_000);
    }
}
