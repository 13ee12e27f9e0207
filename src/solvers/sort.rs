//! A radix sort that looks only at the bits in which the values differ.
//!
//! ```text
//! a short list:  compare
//! a long list:   deal it into ranges that suit its spread, and sort each, on any thread
//! otherwise:     order it by its leading bits, in two passes that stay in the cache,
//!                then sort each of the few runs in which those bits are equal
//! ```
//!
//! Every part measures its own range, so clusters cost a pass or two more than even values do.

use std::mem;
use std::ops::Range;

use super::deal::{BucketEnds, MAX_BUCKETS, deal};
use super::scale::Scale;
use crate::cpu::{Isa, dispatch};
use crate::parallel::{self, SERIAL_VALUES};

/// Up to this many values are sorted faster by comparison.
const SHORT: usize = 128;

/// A long list is dealt into buckets of about this many values, if they are spread evenly.
const BUCKET_VALUES: usize = 512;

/// The widest digit.
const MAX_BITS: u32 = MAX_BUCKETS.ilog2();

/// Two digits tell apart about 2^6 times as many values as there are, so that few runs are left.
const SPARE_BITS: u32 = 6;

/// Sorts values within ±4·10^18, in O(N) time. Unless the values already rise or fall, it
/// allocates a second list as long as theirs.
pub fn sort(values: &mut [i64]) {
    if values.is_sorted_by(|a, b| a >= b) {
        values.reverse();
    } else if !values.is_sorted() {
        sort_with(values, &mut vec![0; values.len()]);
    }
}

/// `scratch` is as long as `values`.
fn sort_with(values: &mut [i64], scratch: &mut [i64]) {
    if values.len() <= SHORT {
        return values.sort_unstable();
    }
    let span = Span::of(values);
    if span.bits == 0 {
        return;
    }
    if values.len() > SERIAL_VALUES {
        sort_long(values, scratch, span);
    } else {
        sort_cached(values, scratch, span);
    }
}

/// Deals the values into buckets, and sorts each bucket.
fn sort_long(values: &mut [i64], scratch: &mut [i64], span: Span) {
    let count = values.len();
    let buckets = (count / BUCKET_VALUES).min(MAX_BUCKETS);
    let scale = Scale::fit(values, span.min..=span.max, buckets);

    // Each thread deals its share of the values into its share of the scratch.
    let share = count.div_ceil(parallel::threads(count));
    let shares = values.chunks(share).zip(scratch.chunks_mut(share));
    let ends = parallel::map(count, shares, |(from, to)| {
        deal(from, to, buckets, move |value| scale.bucket(value))
    });

    // A bucket now has a part in each share. They come together in its place among the values.
    let part = |ends: &BucketEnds, bucket: usize| -> Range<usize> {
        let start = bucket.checked_sub(1).map_or(0, |before| ends[before]);
        start as usize..ends[bucket] as usize
    };
    let sizes: Vec<usize> = (0..buckets)
        .map(|bucket| ends.iter().map(|ends| part(ends, bucket).len()).sum())
        .collect();
    parallel::map(
        count,
        cut(values, &sizes).enumerate(),
        |(bucket, mut to)| {
            for (dealt, ends) in scratch.chunks(share).zip(&ends) {
                let from = &dealt[part(ends, bucket)];
                take(&mut to, from.len()).copy_from_slice(from);
            }
        },
    );

    let buckets = cut(values, &sizes).zip(cut(scratch, &sizes));
    parallel::map(count, buckets, |(values, scratch)| {
        sort_with(values, scratch)
    });
}

/// Orders the values by their two leading digits, then sorts each run that is still out of order.
fn sort_cached(values: &mut [i64], scratch: &mut [i64], span: Span) {
    let bits = (values.len().ilog2() + SPARE_BITS)
        .div_ceil(2)
        .min(MAX_BITS);
    span.digit(bits, bits).deal(values, scratch);
    span.digit(0, bits).deal(scratch, values);

    let leading = span.digit(0, 2 * bits);
    let mut sorted = 0;
    while let Some(step) = values[sorted..].array_windows().position(|[a, b]| a > b) {
        let fall = sorted + step;
        let bucket = leading.of(values[fall]);
        let in_run = |value: &&i64| leading.of(**value) == bucket;
        let start = fall - values[..fall].iter().rev().take_while(in_run).count();
        sorted = fall + values[fall..].iter().take_while(in_run).count();
        sort_with(&mut values[start..sorted], &mut scratch[start..sorted]);
    }
}

/// Consecutive parts of `list`, of these sizes.
fn cut<'a>(mut list: &'a mut [i64], sizes: &[usize]) -> impl Iterator<Item = &'a mut [i64]> {
    sizes.iter().map(move |&size| take(&mut list, size))
}

/// Splits the first `size` values off `list`.
fn take<'a>(list: &mut &'a mut [i64], size: usize) -> &'a mut [i64] {
    let (head, rest) = mem::take(list).split_at_mut(size);
    *list = rest;
    head
}

/// Where some values lie.
#[derive(Clone, Copy)]
struct Span {
    min: i64,
    max: i64,
    /// How many bits hold the distance from `min` to any of them.
    bits: u32,
}

impl Span {
    fn of(values: &[i64]) -> Self {
        let (min, max) = dispatch!(Isa::best(), |_cpu| {
            values
                .iter()
                .fold((i64::MAX, i64::MIN), |(min, max), &value| {
                    (min.min(value), max.max(value))
                })
        });
        let bits = u64::BITS - max.abs_diff(min).leading_zeros();
        Self { min, max, bits }
    }

    /// The `bits` bits that follow the `skipped` leading ones, or as many of them as there are.
    fn digit(self, skipped: u32, bits: u32) -> Digit {
        let left = self.bits.saturating_sub(skipped);
        let bits = bits.min(left);
        Digit {
            min: self.min,
            shift: left - bits,
            mask: (1 << bits) - 1,
        }
    }
}

/// Some of the bits of a value's distance from `min`.
#[derive(Clone, Copy)]
struct Digit {
    min: i64,
    /// How many bits lie below the digit.
    shift: u32,
    /// The largest value of the digit.
    mask: usize,
}

impl Digit {
    #[inline]
    fn of(self, value: i64) -> usize {
        (value.wrapping_sub(self.min) as u64 >> self.shift) as usize & self.mask
    }

    fn deal(self, from: &[i64], to: &mut [i64]) {
        deal(from, to, self.mask + 1, move |value| self.of(value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solvers::MAX_VALUE;
    use crate::solvers::testing::{sizes_and_spans, spread};

    fn check(mut values: Vec<i64>) {
        let mut expected = values.clone();
        expected.sort_unstable();
        sort(&mut values);
        assert!(values == expected, "{} values", values.len());
    }

    #[test]
    fn even_and_clustered_values_match_the_standard_sort() {
        let mut rng = fastrand::Rng::with_seed(11);
        for (size, span) in sizes_and_spans() {
            let low = rng.i64(-span..=0);
            check(spread(&mut rng, size, low..=low + span));
        }
    }

    #[test]
    fn values_of_every_magnitude_match_the_standard_sort() {
        let mut rng = fastrand::Rng::with_seed(12);
        for size in [200, 30_000, 200_000] {
            let max = 4 * MAX_VALUE;
            let mut values = Vec::from_iter((0..size).map(|_| rng.i64(-max..max) >> rng.u32(..64)));
            values.extend([max, -max]);
            check(values.clone());
            values.sort_unstable_by(|a, b| b.cmp(a));
            check(values);
        }
    }
}
