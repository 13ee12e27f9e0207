//! Each operation in NEON, where that takes fewer instructions than the compiler makes of the
//! portable one. Vectors are made by safe casts, so no intrinsic here dereferences a pointer.

use std::arch::aarch64::*;
use std::array;

use bytemuck::cast;

use super::{Cpu, Portable, U32x8};

/// Proof that the processor has NEON.
#[derive(Debug, Clone, Copy)]
pub struct Neon(());

impl Neon {
    /// `None` if the processor lacks it, or orders bytes otherwise than the casts here assume.
    pub fn detect() -> Option<Self> {
        let is_present = std::arch::is_aarch64_feature_detected!("neon");
        (is_present && cfg!(target_endian = "little")).then_some(Self(()))
    }

    /// A bit for each of `bytes` that `test` turns into all ones.
    #[inline(always)]
    fn bits_where(self, bytes: &[u8; 64], test: impl Fn(uint8x16_t) -> uint8x16_t) -> u64 {
        let [a, b, c, d]: [uint8x16_t; 4] = cast(*bytes);
        let weights = cast([[1u8, 2, 4, 8, 16, 32, 64, 128]; 2]);
        // SAFETY: needs NEON, which `self` proves.
        unsafe {
            let low = vpaddq_u8(vandq_u8(test(a), weights), vandq_u8(test(b), weights));
            let high = vpaddq_u8(vandq_u8(test(c), weights), vandq_u8(test(d), weights));
            let fours = vpaddq_u8(low, high);
            cast(vget_low_u8(vpaddq_u8(fours, fours)))
        }
    }
}

impl Cpu for Neon {
    #[inline(always)]
    fn prefetch<T>(self, item: &T) {
        Portable.prefetch(item);
    }

    // A comparison leaves -1 in each lane where it holds, so the sums here are negated counts.
    #[inline(always)]
    fn rank_32(self, keys: &[i32; 16], x: i32) -> usize {
        let [a, b, c, d]: [int32x4_t; 4] = cast(*keys);
        // SAFETY: needs NEON, which `self` proves.
        let minus_count = unsafe {
            let x = vdupq_n_s32(x);
            let low = vaddq_u32(vcleq_s32(a, x), vcleq_s32(b, x));
            let high = vaddq_u32(vcleq_s32(c, x), vcleq_s32(d, x));
            vaddvq_u32(vaddq_u32(low, high))
        };
        minus_count.wrapping_neg() as usize
    }

    #[inline(always)]
    fn rank_64(self, keys: &[i64; 8], x: i64) -> usize {
        let [a, b, c, d]: [int64x2_t; 4] = cast(*keys);
        // SAFETY: needs NEON, which `self` proves.
        let minus_count = unsafe {
            let x = vdupq_n_s64(x);
            let low = vaddq_u64(vcleq_s64(a, x), vcleq_s64(b, x));
            let high = vaddq_u64(vcleq_s64(c, x), vcleq_s64(d, x));
            vaddvq_u64(vaddq_u64(low, high))
        };
        minus_count.wrapping_neg() as usize
    }

    #[inline(always)]
    fn rank_lanes(self, counts: U32x8, x: u32) -> usize {
        let [low, high]: [uint32x4_t; 2] = cast(counts);
        // SAFETY: needs NEON, which `self` proves.
        let minus_count = unsafe {
            let x = vdupq_n_u32(x);
            vaddvq_u32(vaddq_u32(vcleq_u32(low, x), vcleq_u32(high, x)))
        };
        minus_count.wrapping_neg() as usize
    }

    #[inline(always)]
    fn add_bits(self, counts: U32x8, masks: U32x8, within: u32) -> U32x8 {
        Portable.add_bits(counts, masks, within)
    }

    #[inline(always)]
    fn take_above(self, counts: U32x8, masks: U32x8, x: u32) -> (U32x8, U32x8) {
        let mut counts: [uint32x4_t; 2] = cast(counts);
        let mut masks: [uint32x4_t; 2] = cast(masks);
        for half in 0..2 {
            // SAFETY: needs NEON, which `self` proves.
            unsafe {
                let minus_one_if_above = vcgtq_u32(counts[half], vdupq_n_u32(x));
                counts[half] = vaddq_u32(counts[half], minus_one_if_above);
                masks[half] = vsliq_n_u32::<1>(minus_one_if_above, masks[half]);
            }
        }
        (cast(counts), cast(masks))
    }

    #[inline(always)]
    fn select(self, bits: u64, rank: u32) -> u32 {
        /// A product with this turns eight bytes into their running sums.
        const RUNNING_SUMS: u64 = 0x0101_0101_0101_0101;
        // SAFETY: needs NEON, which `self` proves.
        unsafe {
            // Each byte of `passed` is all ones if the wanted bit lies beyond it.
            let sums = cast::<_, u64>(vcnt_u8(cast(bits))).wrapping_mul(RUNNING_SUMS);
            let passed: u64 = cast(vcle_u8(cast(sums), vdup_n_u8(rank as u8)));
            let shift = passed.trailing_ones();
            let rank = rank as u8 - (sums << 8).wrapping_shr(shift) as u8;
            // The same again, for the bits of that byte.
            let byte = vdup_n_u8(bits.wrapping_shr(shift) as u8);
            let sums = vcnt_u8(vand_u8(byte, cast([1u8, 3, 7, 15, 31, 63, 127, 255])));
            let passed: u64 = cast(vcle_u8(sums, vdup_n_u8(rank)));
            shift + passed.trailing_ones() / 8
        }
    }

    #[inline(always)]
    fn between(self, bytes: &[u8; 64], low: u8, high: u8) -> u64 {
        // SAFETY: needs NEON, which `self` proves.
        self.bits_where(bytes, |bytes| unsafe {
            vcleq_u8(vsubq_u8(bytes, vdupq_n_u8(low)), vdupq_n_u8(high - low))
        })
    }

    #[inline(always)]
    fn any_of<const N: usize>(self, bytes: &[u8; 64], set: [u8; N]) -> u64 {
        // SAFETY: needs NEON, which `self` proves.
        self.bits_where(bytes, |bytes| unsafe {
            let mut found = vdupq_n_u8(0);
            for member in set {
                found = vorrq_u8(found, vceqq_u8(bytes, vdupq_n_u8(member)));
            }
            found
        })
    }

    #[inline(always)]
    fn last_digits(self, bytes: &[u8; 32]) -> (usize, u64) {
        let halves: [uint8x16_t; 2] = cast(*bytes);
        // Each byte's place, from 1.
        let places: [uint8x16_t; 2] = cast(array::from_fn::<u8, 32, _>(|at| at as u8 + 1));
        // SAFETY: needs NEON, which `self` proves.
        let (last_other, eights) = unsafe {
            let digits = halves.map(|half| vsubq_u8(half, vdupq_n_u8(b'0')));
            let others =
                |half: usize| vandq_u8(vcgtq_u8(digits[half], vdupq_n_u8(9)), places[half]);
            // The place of the last byte that is not a digit, or 0.
            let last_other = vmaxvq_u8(vmaxq_u8(others(0), others(1)));

            let weighted = |half: usize| {
                let kept = vandq_u8(digits[half], vcgtq_u8(places[half], vdupq_n_u8(last_other)));
                vmulq_u8(kept, cast([[10u8, 1]; 8]))
            };
            // Join neighbours into numbers of two digits, then of four, then of eight.
            let twos = vpaddq_u8(weighted(0), weighted(1));
            let hundreds: uint8x16_t = cast([[100u8, 1]; 8]);
            let fours = vpaddq_u16(
                vmull_u8(vget_low_u8(twos), vget_low_u8(hundreds)),
                vmull_high_u8(twos, hundreds),
            );
            let myriads: uint16x8_t = cast([[10_000u16, 1]; 4]);
            let eights = vpaddq_u32(
                vmull_u16(vget_low_u16(fours), vget_low_u16(myriads)),
                vmull_high_u16(fours, myriads),
            );
            (last_other, cast::<_, [u32; 4]>(eights))
        };
        let high = u64::from(eights[1]).wrapping_mul(10_000_000_000_000_000);
        let low = u64::from(eights[2]) * 100_000_000 + u64::from(eights[3]);
        (32 - usize::from(last_other), high.wrapping_add(low))
    }
}
