//! Roughly sorts a large batch, and afterwards puts its answers back in order.
//!
//! Random queries to a structure that is larger than the processor's cache miss it at every step.
//! Neighbouring queries read the same lines, so answering them together fetches each line once.

use super::scale::Scale;
use crate::cpu::{Cpu, Isa, VALUES_PER_LINE, dispatch};

const BUCKETS: usize = 1024;

/// The range of the values is taken from one in this many. A prime, to miss the period of most patterns.
const SAMPLE_STEP: usize = 61;

/// Ranges of values, and where each starts in the sorted batch.
pub struct Buckets {
    scale: Scale,
    /// For each bucket, how many values lie in earlier ones.
    starts: [u32; BUCKETS],
}

impl Buckets {
    /// The values in order of bucket, by a counting sort. O(N).
    pub fn sort(values: &[i64]) -> (Self, Vec<i64>) {
        let mut min = i64::MAX;
        let mut max = i64::MIN;
        for &value in values.iter().step_by(SAMPLE_STEP) {
            min = min.min(value);
            max = max.max(value);
        }
        let mut buckets = Self {
            scale: Scale::fit(values, min..=max, BUCKETS),
            starts: [0; BUCKETS],
        };

        let mut counts = [0; BUCKETS];
        for &value in values {
            counts[buckets.of(value)] += 1;
        }
        for bucket in 1..BUCKETS {
            buckets.starts[bucket] = buckets.starts[bucket - 1] + counts[bucket - 1];
        }

        let mut sorted = vec![0; values.len()];
        let mut next = buckets.starts;
        dispatch!(Isa::best(), |cpu| for &value in values {
            let place = take_place(cpu, &mut next[buckets.of(value)], &sorted);
            sorted[place] = value;
        });
        (buckets, sorted)
    }

    /// Replaces each of the original `values` by what now stands where it was sorted to.
    pub fn restore(self, values: &mut [i64], sorted: &[i64]) {
        let mut next = self.starts;
        dispatch!(Isa::best(), |cpu| for value in values {
            *value = sorted[take_place(cpu, &mut next[self.of(*value)], sorted)];
        });
    }

    /// A value outside the sampled range wraps round to some bucket, which only makes the order rougher.
    #[inline(always)]
    fn of(&self, value: i64) -> usize {
        self.scale.bucket(value) % BUCKETS
    }
}

/// Hands out a bucket's `next` place, and starts loading the cache line after it. The processor
/// cannot follow so many buckets by itself.
#[inline(always)]
fn take_place(cpu: impl Cpu, next: &mut u32, sorted: &[i64]) -> usize {
    let place = *next as usize;
    *next += 1;
    if let Some(ahead) = sorted.get(place + VALUES_PER_LINE) {
        cpu.prefetch(ahead);
    }
    place
}
