//! Roughly sorts a large batch, and afterwards puts its answers back in order.
//!
//! Random queries to a structure that is larger than the processor's cache miss it at every step.
//! Neighbouring queries read the same lines, so answering them together fetches each line once.

use super::deal::{BucketEnds, MAX_BUCKETS, deal, gather};
use super::scale::Scale;

/// The range of the values is taken from one in this many. A prime, to miss the period of most patterns.
const SAMPLE_STEP: usize = 61;

/// Ranges of values, and where each ends in the sorted batch.
pub struct Buckets {
    /// A value outside its range goes to some bucket too, which only makes the order rougher.
    scale: Scale,
    ends: BucketEnds,
}

impl Buckets {
    /// The values in order of bucket. O(N).
    pub fn sort(values: &[i64]) -> (Self, Vec<i64>) {
        let mut min = i64::MAX;
        let mut max = i64::MIN;
        for &value in values.iter().step_by(SAMPLE_STEP) {
            min = min.min(value);
            max = max.max(value);
        }
        let scale = Scale::fit(values, min..=max, MAX_BUCKETS);
        let mut sorted = vec![0; values.len()];
        let ends = deal(values, &mut sorted, MAX_BUCKETS, move |value| {
            scale.bucket(value)
        });
        (Self { scale, ends }, sorted)
    }

    /// Replaces each of the original `values` by what now stands where it was sorted to.
    pub fn restore(self, values: &mut [i64], sorted: &[i64]) {
        let Self { scale, ends } = self;
        gather(values, sorted, &ends, move |value| scale.bucket(value));
    }
}
