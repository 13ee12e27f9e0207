//! Each operation in plain Rust: the path for other processors, and the twin that the tests trust.

use std::array;

use super::{Cpu, U32x8};

/// The instruction set that every processor has.
#[derive(Debug, Clone, Copy)]
pub struct Portable;

impl Cpu for Portable {
    #[inline(always)]
    fn prefetch<T>(self, _: &T) {}

    #[inline(always)]
    fn rank_32(self, keys: &[i32; 16], x: i32) -> usize {
        rank(keys, x)
    }

    #[inline(always)]
    fn rank_64(self, keys: &[i64; 8], x: i64) -> usize {
        rank(keys, x)
    }

    #[inline(always)]
    fn rank_lanes(self, counts: U32x8, x: u32) -> usize {
        rank(&counts, x)
    }

    #[inline(always)]
    fn add_bits(self, counts: U32x8, masks: U32x8, within: u32) -> U32x8 {
        array::from_fn(|lane| counts[lane] + (masks[lane] & within).count_ones())
    }

    #[inline(always)]
    fn take_above(self, counts: U32x8, masks: U32x8, x: u32) -> (U32x8, U32x8) {
        let above = counts.map(|count| u32::from(count > x));
        (
            array::from_fn(|lane| counts[lane] - above[lane]),
            array::from_fn(|lane| masks[lane] << 1 | above[lane]),
        )
    }

    #[inline(always)]
    fn select(self, bits: u64, rank: u32) -> u32 {
        // A binary search for the last position that has at most `rank` set bits below it.
        let mut position = 0;
        for step in [32, 16, 8, 4, 2, 1] {
            let below = (bits & ((1 << (position + step)) - 1)).count_ones();
            position += step * u32::from(below <= rank);
        }
        position
    }

    #[inline(always)]
    fn between(self, bytes: &[u8; 64], low: u8, high: u8) -> u64 {
        bits_where(bytes, |byte| byte.wrapping_sub(low) <= high - low)
    }

    #[inline(always)]
    fn any_of<const N: usize>(self, bytes: &[u8; 64], set: [u8; N]) -> u64 {
        bits_where(bytes, |byte| {
            set.iter()
                .fold(false, |found, &member| found | (member == byte))
        })
    }

    #[inline(always)]
    fn last_digits(self, bytes: &[u8; 32]) -> (usize, u64) {
        let mut count = 0;
        let mut value = 0u64;
        let mut scale = 1u64;
        for byte in bytes.iter().rev().take_while(|byte| byte.is_ascii_digit()) {
            value = value.wrapping_add(scale.wrapping_mul(u64::from(byte - b'0')));
            scale = scale.wrapping_mul(10);
            count += 1;
        }
        (count, value)
    }
}

/// How many of `keys` are at most `x`.
#[inline(always)]
fn rank<T: PartialOrd + Copy, const N: usize>(keys: &[T; N], x: T) -> usize {
    keys.iter().map(|&key| u32::from(key <= x)).sum::<u32>() as usize
}

/// A bit for each of `bytes` that passes `test`.
#[inline(always)]
fn bits_where(bytes: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
    let flags: [u8; 64] = array::from_fn(|at| u8::from(test(bytes[at])));
    // The product gathers the low bits of eight bytes into the top byte.
    let gather = |eight: [u8; 8]| {
        (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    u64::from_le_bytes(bytemuck::cast::<_, [[u8; 8]; 8]>(flags).map(gather))
}
