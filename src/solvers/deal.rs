//! One pass of a counting sort: values into buckets, and back again.

use std::mem;

use crate::cpu::{Cpu, Isa, VALUES_PER_LINE, dispatch};

/// More buckets than this would not stay in the cache while they fill.
pub const MAX_BUCKETS: usize = 1024;

/// How many values take each step together. A load that follows a store to a place that is not yet
/// known may have to wait, so all the loads of a group go first.
const GROUP: usize = 8;

/// For each bucket, where it ends.
pub type BucketEnds = [u32; MAX_BUCKETS];

/// Copies the values in order of bucket. Those in one bucket keep their order. O(N).
pub fn deal(
    from: &[i64],
    to: &mut [i64],
    buckets: usize,
    bucket_of: impl Fn(i64) -> usize,
) -> BucketEnds {
    dispatch!(Isa::best(), |cpu| {
        let (groups, rest) = from.as_chunks::<GROUP>();
        // Each bucket's size, then where it starts, and in the end where it ends.
        let mut next = [0; MAX_BUCKETS];
        for group in groups {
            take_places(&mut next, group, &bucket_of);
        }
        for &value in rest {
            take_places(&mut next, &[value], &bucket_of);
        }
        let mut start = 0;
        for place in &mut next[..buckets] {
            start += mem::replace(place, start);
        }

        for group in groups {
            for (place, &value) in take_places(&mut next, group, &bucket_of)
                .into_iter()
                .zip(group)
            {
                to[place] = value;
                prefetch_after(cpu, to, place);
            }
        }
        for &value in rest {
            let [place] = take_places(&mut next, &[value], &bucket_of);
            to[place] = value;
        }
        next
    })
}

/// Replaces each of the `values` that were dealt by what now stands in its place in `dealt`.
pub fn gather(
    values: &mut [i64],
    dealt: &[i64],
    ends: &BucketEnds,
    bucket_of: impl Fn(i64) -> usize,
) {
    let mut next = [0; MAX_BUCKETS];
    next[1..].copy_from_slice(&ends[..MAX_BUCKETS - 1]);
    dispatch!(Isa::best(), |cpu| for value in values {
        let [place] = take_places(&mut next, &[*value], &bucket_of);
        *value = dealt[place];
        prefetch_after(cpu, dealt, place);
    });
}

/// Hands each value the `next` place of its bucket.
#[inline(always)]
fn take_places<const N: usize>(
    next: &mut BucketEnds,
    values: &[i64; N],
    bucket_of: &impl Fn(i64) -> usize,
) -> [usize; N] {
    let mut buckets = [0; N];
    for at in 0..N {
        buckets[at] = bucket_of(values[at]) % MAX_BUCKETS;
    }
    let mut places = [0; N];
    for at in 0..N {
        places[at] = next[buckets[at]] as usize;
        next[buckets[at]] += 1;
    }
    places
}

/// Starts loading the next cache line. The processor cannot follow so many buckets by itself.
#[inline(always)]
fn prefetch_after(cpu: impl Cpu, dealt: &[i64], place: usize) {
    if let Some(ahead) = dealt.get(place + VALUES_PER_LINE) {
        cpu.prefetch(ahead);
    }
}
