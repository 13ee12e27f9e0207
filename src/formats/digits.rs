//! Integers to decimal digits.
//!
//! The text is written from its end backwards. Each number stores all its digits, leading zeros
//! too, and the number before it writes over those, so nothing branches on a number's length.

use crate::cpu::{Isa, dispatch};

/// Room before the first number for its leading zeros.
const MARGIN: usize = 24;

/// A buffer that ends with each of `values` between `before` and `after`, and where they start.
pub fn write<const B: usize, const A: usize>(
    values: &[i64],
    before: [u8; B],
    after: [u8; A],
) -> (Vec<u8>, usize) {
    // It needs no vector operation of ours, but gains by the compiler's, and by a fast bit count.
    dispatch!(Isa::best(), |_cpu| allocate_and_fill(values, before, after))
}

#[inline(always)]
fn allocate_and_fill<const B: usize, const A: usize>(
    values: &[i64],
    before: [u8; B],
    after: [u8; A],
) -> (Vec<u8>, usize) {
    // This is no less than the largest magnitude, and under twice it.
    let bound = values
        .iter()
        .fold(1, |bound, value| bound | value.unsigned_abs());
    let digits = bound.ilog10().min(18) as usize + 1;
    let has_negative = values.iter().fold(0, |signs, value| signs | value) < 0;
    let mut text = vec![0; MARGIN + values.len() * (B + usize::from(has_negative) + digits + A)];
    let start = match (digits, has_negative) {
        (..=8, false) => fill::<2, false, B, A>(&mut text, values, before, after),
        (..=8, true) => fill::<2, true, B, A>(&mut text, values, before, after),
        (9..=12, false) => fill::<3, false, B, A>(&mut text, values, before, after),
        (9..=12, true) => fill::<3, true, B, A>(&mut text, values, before, after),
        (_, false) => fill::<5, false, B, A>(&mut text, values, before, after),
        (_, true) => fill::<5, true, B, A>(&mut text, values, before, after),
    };
    (text, start)
}

/// Writes numbers of up to `GROUPS` times four digits at the end of `text`, and returns where
/// they start.
#[inline(always)]
fn fill<const GROUPS: usize, const SIGNED: bool, const B: usize, const A: usize>(
    text: &mut [u8],
    values: &[i64],
    before: [u8; B],
    after: [u8; A],
) -> usize {
    let mut end = text.len();
    for &value in values.iter().rev() {
        let window = &mut text[end - MARGIN - A..end];
        window[MARGIN..].copy_from_slice(&after);
        let magnitude = if SIGNED {
            value.unsigned_abs()
        } else {
            value as u64
        };
        let mut rest = magnitude;
        let mut put = |group: usize, four: u32| {
            window[MARGIN - 4 * (group + 1)..][..4].copy_from_slice(&FOUR_DIGITS[four as usize]);
        };
        // Eight digits are split off at a time, since the rest is then quicker in 32 bits.
        for pair in 0..GROUPS / 2 {
            let eight = if GROUPS == 2 {
                rest
            } else {
                rest % 100_000_000
            } as u32;
            put(2 * pair, eight % 10_000);
            put(2 * pair + 1, eight / 10_000);
            rest /= 100_000_000;
        }
        if GROUPS % 2 == 1 {
            put(GROUPS - 1, rest as u32);
        }
        let mut start = MARGIN - digit_count(magnitude);
        if SIGNED {
            window[start - 1] = b'-';
            start -= usize::from(value < 0);
        }
        start -= B;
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
    let mut powers = [1; 20];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

static FOUR_DIGITS: [[u8; 4]; 10_000] = {
    let mut table = [*b"0000"; 10_000];
    let mut number = 0;
    while number < table.len() {
        table[number][0] += (number / 1000) as u8;
        table[number][1] += (number / 100 % 10) as u8;
        table[number][2] += (number / 10 % 10) as u8;
        table[number][3] += (number % 10) as u8;
        number += 1;
    }
    table
};
