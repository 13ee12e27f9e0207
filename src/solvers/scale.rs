//! Divides a range of values among buckets, in order, so that the buckets fill evenly.
//!
//! Equal ranges suit evenly spread values. Prices and sizes crowd round one point and thin out
//! from there, so for them the ranges grow with the distance from that point. A sample decides
//! which of the two it is. Nothing but speed depends on that choice.

use std::ops::RangeInclusive;

/// How many values a sample has, at most.
const SAMPLE: usize = 128;

/// The crowded part of a sample is its narrowest run of this many values.
const CROWD: usize = 8;

/// A function from values to buckets. A larger value never has an earlier bucket.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    /// With none, the ranges are equal.
    curve: Option<Logarithm>,
    /// Just below the least value, on the curve.
    start: i64,
    /// Buckets for each unit of the curve, as a fraction of 2^64.
    density: u64,
}

impl Scale {
    /// A scale for `values`, which lie in `range`. That must be within ±4·10^18 for the order to hold.
    pub fn fit<T: Copy + Into<i64>>(
        values: &[T],
        range: RangeInclusive<i64>,
        buckets: usize,
    ) -> Self {
        // An odd step misses the period of most patterns.
        let step = values.len().div_ceil(SAMPLE) | 1;
        let mut sample = Vec::from_iter(values.iter().step_by(step).map(|&value| value.into()));
        sample.sort_unstable();

        let crowding = |curve| {
            let scale = Self::new(curve, &range, sample.len());
            let neighbours = sample.array_windows();
            neighbours
                .filter(|&&[low, high]| scale.bucket(low) == scale.bucket(high))
                .count()
        };
        let when_equal = crowding(None);
        let curve = Logarithm::round_crowd(&sample)
            .filter(|_| when_equal > sample.len() / 2)
            .filter(|&curve| crowding(Some(curve)) < when_equal * 7 / 8);
        Self::new(curve, &range, buckets)
    }

    /// The bucket of a value in the range. Any other value gives an arbitrary number.
    #[inline(always)]
    pub fn bucket(self, value: i64) -> usize {
        let distance = bend(self.curve, value).wrapping_sub(self.start) as u64;
        ((u128::from(distance) * u128::from(self.density)) >> 64) as usize
    }

    fn new(curve: Option<Logarithm>, range: &RangeInclusive<i64>, buckets: usize) -> Self {
        let start = bend(curve, *range.start()).wrapping_sub(1);
        let length = bend(curve, *range.end()).abs_diff(start).max(1);
        let density = ((buckets as u128) << 64).saturating_sub(1) / u128::from(length);
        Self {
            curve,
            start,
            density: density.try_into().unwrap_or(u64::MAX),
        }
    }
}

#[inline(always)]
fn bend(curve: Option<Logarithm>, value: i64) -> i64 {
    curve.map_or(value, |curve| curve.of(value))
}

/// Roughly `log(1 + distance / radius)`, for a value's distance from `centre`, and with its sign.
#[derive(Debug, Clone, Copy)]
struct Logarithm {
    centre: i64,
    radius: f64,
}

impl Logarithm {
    /// The curve that is nearly straight where the sorted `sample` is most crowded.
    fn round_crowd(sample: &[i64]) -> Option<Self> {
        let runs = sample.array_windows::<CROWD>();
        let ends = runs.map(|run| (run[0], run[CROWD - 1]));
        let (low, high) = ends.min_by_key(|(low, high)| high.abs_diff(*low))?;
        Some(Self {
            centre: low.midpoint(high),
            radius: 1.0 + high.abs_diff(low) as f64 / 2.0,
        })
    }

    #[inline(always)]
    fn of(self, value: i64) -> i64 {
        // The bits of a positive float are its exponent and then its fraction, so they rise by the
        // same amount each time that it doubles.
        let distance = value.wrapping_sub(self.centre);
        let bits = ((distance as f64).abs() + self.radius).to_bits();
        let magnitude = (bits - self.radius.to_bits()) as i64;
        let sign = distance >> 63;
        (magnitude ^ sign) - sign
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::solvers::testing::{sizes_and_spans, spread};

    const BUCKETS: usize = 64;

    /// How many values the fullest bucket gets. Checks that the buckets are in order.
    fn fullest(mut values: Vec<i64>) -> usize {
        let low = *values.iter().min().unwrap();
        let high = *values.iter().max().unwrap();
        let scale = Scale::fit(&values, low..=high, BUCKETS);
        values.sort_unstable();
        let buckets = Vec::from_iter(values.iter().map(|&value| scale.bucket(value)));
        assert!(
            buckets.is_sorted() && scale.bucket(high) < BUCKETS,
            "{scale:?}"
        );
        assert!(
            low == high || scale.bucket(low) < scale.bucket(high),
            "{scale:?}"
        );
        buckets.chunk_by(usize::eq).map(<[_]>::len).max().unwrap()
    }

    #[test]
    fn buckets_keep_the_order_and_part_the_ends() {
        let mut rng = Rng::with_seed(15);
        for (size, span) in sizes_and_spans().chain([(1000, 1)]) {
            let low = rng.i64(-span..=0);
            fullest(spread(&mut rng, size, low..=low + span));
        }
    }

    #[test]
    fn even_and_skewed_values_fill_the_buckets_evenly() {
        let draws: [fn(&mut Rng) -> i64; 4] = [
            |rng| rng.i64(0..1 << 40),
            |rng| rng.i64(0..1 << 60) >> rng.u32(..60),
            |rng| rng.i64(-1 << 61..1 << 61) >> rng.u32(..40),
            |rng| (1 << 60) - (rng.i64(0..1 << 50) >> rng.u32(..30)),
        ];
        let mut rng = Rng::with_seed(16);
        for draw in draws {
            let values = Vec::from_iter((0..100 * BUCKETS).map(|_| draw(&mut rng)));
            assert!(fullest(values) < 500);
        }
    }
}
