//! Roughly sorts a large batch, and afterwards puts its answers back in order.
//!
//! Random queries to a structure that is larger than the processor's cache miss it at every step.
//! Neighbouring queries read the same lines, so answering them together fetches each line once.

const BUCKETS: usize = 1024;

/// Equal ranges of values, and where each starts in the sorted batch.
pub struct Buckets {
    min: i64,
    shift: u32,
    starts: [u32; BUCKETS],
}

impl Buckets {
    /// The values in order of bucket. O(N).
    pub fn sort(values: &[i64]) -> (Self, Vec<i64>) {
        let (min, max) = values.iter().fold((i64::MAX, i64::MIN), |(min, max), &x| {
            (min.min(x), max.max(x))
        });
        let shift = u64::BITS - (max.abs_diff(min) / BUCKETS as u64).leading_zeros();
        let mut buckets = Self {
            min,
            shift,
            starts: [0; BUCKETS],
        };
        values
            .iter()
            .for_each(|&value| buckets.starts[buckets.of(value)] += 1);
        buckets
            .starts
            .iter_mut()
            .fold(0, |start, count| start + std::mem::replace(count, start));

        let (mut sorted, mut next) = (vec![0; values.len()], buckets.starts);
        for &value in values {
            let place = &mut next[buckets.of(value)];
            sorted[*place as usize] = value;
            *place += 1;
        }
        (buckets, sorted)
    }

    /// Replaces each of the original `values` by what now stands where it was sorted to.
    pub fn restore(mut self, values: &mut [i64], sorted: &[i64]) {
        for value in values {
            let place = &mut self.starts[self.of(*value)];
            *value = sorted[*place as usize];
            *place += 1;
        }
    }

    #[inline]
    fn of(&self, value: i64) -> usize {
        (value.wrapping_sub(self.min) as u64 >> self.shift) as usize % BUCKETS
    }
}
