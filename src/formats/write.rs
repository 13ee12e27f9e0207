//! Integers to decimal text, in parallel pieces that are sent as they are.
//!
//! A piece is written from its end backwards. Each number stores all its digits, leading zeros
//! too, and the number before it writes over those, so nothing branches on a number's length.

use bytes::Bytes;

use crate::parallel::{self, PIECE};

/// How numbers are set apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `1\n2\n`
    Lines,
    /// `1,2`
    Commas,
    /// `"1","2"`
    Quoted,
}

/// The most memory that [`decimal`] uses for a value: a sign, 19 digits, quotes and a separator,
/// and a share of its piece's margin.
pub const BYTES_PER_VALUE: usize = 24;

/// Room before the first number for its leading zeros.
const MARGIN: usize = 24;

/// The text of `values`, in pieces.
pub fn decimal(values: &[i64], style: Style) -> Vec<Bytes> {
    let mut pieces = parallel::map(values.len(), values.chunks(PIECE), |values| match style {
        Style::Lines => piece(values, *b"", *b"\n"),
        Style::Commas => piece(values, *b"", *b","),
        Style::Quoted => piece(values, *b"\"", *b"\","),
    });
    if let Some(last) = pieces.last_mut().filter(|_| style != Style::Lines) {
        last.truncate(last.len() - 1);
    }
    pieces
}

fn piece<const B: usize, const A: usize>(values: &[i64], before: [u8; B], after: [u8; A]) -> Bytes {
    // No less than the largest magnitude, and under twice it.
    let bound = values
        .iter()
        .fold(1, |bound, value| bound | value.unsigned_abs());
    let digits = bound.ilog10().min(18) as usize + 1;
    let mut text = vec![0; MARGIN + values.len() * (B + 1 + digits + A)];
    let start = match digits {
        ..=8 => fill::<1, B, A>(&mut text, values, before, after),
        9..=16 => fill::<2, B, A>(&mut text, values, before, after),
        _ => fill::<3, B, A>(&mut text, values, before, after),
    };
    Bytes::from(text).slice(start..)
}

/// Writes numbers of up to `GROUPS` times eight digits at the end of `text`, and returns where they start.
fn fill<const GROUPS: usize, const B: usize, const A: usize>(
    text: &mut [u8],
    values: &[i64],
    before: [u8; B],
    after: [u8; A],
) -> usize {
    let mut end = text.len();
    for &value in values.iter().rev() {
        let window = &mut text[end - MARGIN - A..end];
        window[MARGIN..].copy_from_slice(&after);
        let mut rest = value.unsigned_abs();
        for group in 1..=GROUPS {
            let eight = if group < GROUPS {
                rest % 100_000_000
            } else {
                rest
            } as usize;
            let halves = [FOUR_DIGITS[eight / 10_000], FOUR_DIGITS[eight % 10_000]];
            window[MARGIN - 8 * group..][..8].copy_from_slice(halves.as_flattened());
            rest /= 100_000_000;
        }
        let mut start = MARGIN - digit_count(value.unsigned_abs());
        window[start - 1] = b'-';
        start -= usize::from(value < 0) + B;
        window[start..][..B].copy_from_slice(&before);
        end -= MARGIN + A - start;
    }
    end
}

#[inline(always)]
fn digit_count(magnitude: u64) -> usize {
    // 1233 / 4096 is just under log10(2), so this is the count or one less.
    let guess = (((magnitude | 1).ilog2() as usize + 1) * 1233) >> 12;
    guess + usize::from(magnitude | 1 >= POWERS_OF_TEN[guess])
}

static POWERS_OF_TEN: [u64; 20] = {
    let (mut powers, mut exponent) = ([1; 20], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

static FOUR_DIGITS: [[u8; 4]; 10_000] = {
    let (mut table, mut n) = ([[0; 4]; 10_000], 0);
    while n < table.len() {
        let digits = [n / 1000, n / 100 % 10, n / 10 % 10, n % 10];
        table[n] = [
            b'0' + digits[0] as u8,
            b'0' + digits[1] as u8,
            b'0' + digits[2] as u8,
            b'0' + digits[3] as u8,
        ];
        n += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;

    fn check(values: &[i64]) {
        let words = |quote: &str| {
            Vec::from_iter(values.iter().map(|value| format!("{quote}{value}{quote}")))
        };
        let text = |style| String::from_utf8(decimal(values, style).concat()).unwrap();
        assert_eq!(
            text(Style::Lines),
            words("")
                .into_iter()
                .map(|word| word + "\n")
                .collect::<String>()
        );
        assert_eq!(text(Style::Commas), words("").join(","));
        assert_eq!(text(Style::Quoted), words("\"").join(","));
    }

    #[test]
    fn matches_the_standard_library() {
        check(&[]);
        check(&[i64::MIN, i64::MAX, i64::MIN]);
        for power in (0..19)
            .map(|exponent| 10i64.pow(exponent))
            .chain((0..63).map(|exponent| 1 << exponent))
        {
            [power - 1, power, -power, 1 - power]
                .iter()
                .for_each(|&value| check(&[value, 0, value]));
        }
        let mut rng = fastrand::Rng::with_seed(10);
        for (count, narrowest) in [(PIECE, 40), (PIECE + 1, 12), (5 * PIECE, 0)] {
            check(&Vec::from_iter(
                (0..count).map(|_| rng.i64(..) >> rng.u32(narrowest..64)),
            ));
        }
    }
}
