//! Each operation in AVX2. Vectors are made by safe casts, so no intrinsic here dereferences a pointer.

use std::arch::x86_64::*;
use std::sync::LazyLock;

use bytemuck::{cast, pod_read_unaligned};

use super::{Cpu, Portable, U32x8};

/// Proof that the processor has AVX2, BMI1, BMI2, LZCNT and POPCNT.
#[derive(Debug, Clone, Copy)]
pub struct Avx2 {
    /// Whether `pdep` takes a few cycles. AMD's processors before Zen 3 take over a hundred.
    has_fast_pdep: bool,
}

impl Avx2 {
    /// `None` if the processor lacks one of the five.
    pub fn detect() -> Option<Self> {
        static DETECTED: LazyLock<Option<Avx2>> = LazyLock::new(|| {
            let is_present = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("lzcnt")
                && is_x86_feature_detected!("popcnt");
            is_present.then(|| Avx2 {
                has_fast_pdep: has_fast_pdep(__cpuid(1).eax),
            })
        });
        *DETECTED
    }
}

/// Reads the processor's family from its CPUID signature. Families 0x15 to 0x18 are AMD's from
/// Bulldozer to Zen 2, and Hygon's copy of Zen 1. No other maker uses those numbers.
fn has_fast_pdep(signature: u32) -> bool {
    let base_family = (signature >> 8) & 0xf;
    let extended_family = (signature >> 20) & 0xff;
    !(0x15..=0x18).contains(&(base_family + extended_family))
}

impl Cpu for Avx2 {
    #[inline(always)]
    fn prefetch<T>(self, item: &T) {
        // SAFETY: needs SSE, which every x86-64 has. A prefetch cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast()) }
    }

    #[inline(always)]
    fn rank_32(self, keys: &[i32; 16], x: i32) -> usize {
        let [low, high]: [__m256i; 2] = cast(*keys);
        // SAFETY: needs AVX2, which `self` proves.
        let above = unsafe {
            let x = _mm256_set1_epi32(x);
            _mm256_movemask_epi8(_mm256_packs_epi32(
                _mm256_cmpgt_epi32(low, x),
                _mm256_cmpgt_epi32(high, x),
            ))
        };
        // Each key has two bits of the mask.
        above.count_zeros() as usize / 2
    }

    #[inline(always)]
    fn rank_64(self, keys: &[i64; 8], x: i64) -> usize {
        let [low, high]: [__m256i; 2] = cast(*keys);
        // SAFETY: needs AVX2, which `self` proves.
        let above = unsafe {
            let x = _mm256_set1_epi64x(x);
            _mm256_movemask_epi8(_mm256_packs_epi32(
                _mm256_cmpgt_epi64(low, x),
                _mm256_cmpgt_epi64(high, x),
            ))
        };
        // Each key has four bits of the mask.
        above.count_zeros() as usize / 4
    }

    #[inline(always)]
    fn rank_lanes(self, counts: U32x8, x: u32) -> usize {
        // SAFETY: needs AVX2, which `self` proves.
        let above =
            unsafe { _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(cast(counts), cast([x; 8])))) };
        8 - above.count_ones() as usize
    }

    #[inline(always)]
    fn at_most(self, counts: &[u32; 16], x: u32) -> u32 {
        let [low, high]: [__m256i; 2] = cast(*counts);
        // SAFETY: needs AVX2, which `self` proves.
        let above = unsafe {
            let low = _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(low, cast([x; 8]))));
            let high = _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(high, cast([x; 8]))));
            high << 8 | low
        };
        above as u32 ^ 0xffff
    }

    #[inline(always)]
    fn add_bits(self, counts: U32x8, masks: U32x8, within: u32) -> U32x8 {
        // AVX2 cannot count bits, so look up each half of each byte, and add up a lane's eight.
        let nibble_bits = cast([[0u8, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 2]);
        // SAFETY: needs AVX2, which `self` proves.
        cast(unsafe {
            let bits = _mm256_and_si256(cast(masks), cast([within; 8]));
            let low = _mm256_and_si256(bits, _mm256_set1_epi8(15));
            let high = _mm256_and_si256(_mm256_srli_epi16::<4>(bits), _mm256_set1_epi8(15));
            let bytes = _mm256_add_epi8(
                _mm256_shuffle_epi8(nibble_bits, low),
                _mm256_shuffle_epi8(nibble_bits, high),
            );
            let pairs = _mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1));
            _mm256_add_epi32(cast(counts), _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
        })
    }

    #[inline(always)]
    fn take_above(self, counts: U32x8, masks: U32x8, x: u32) -> (U32x8, U32x8) {
        // SAFETY: needs AVX2, which `self` proves.
        unsafe {
            let minus_one_if_above = _mm256_cmpgt_epi32(cast(counts), cast([x; 8]));
            let counts = _mm256_add_epi32(cast(counts), minus_one_if_above);
            let masks = _mm256_sub_epi32(_mm256_slli_epi32::<1>(cast(masks)), minus_one_if_above);
            (cast(counts), cast(masks))
        }
    }

    #[inline(always)]
    fn select(self, bits: u64, rank: u32) -> u32 {
        if !self.has_fast_pdep {
            return Portable.select(bits, rank);
        }
        // SAFETY: needs BMI2, which `self` proves.
        unsafe { _pdep_u64(1 << rank, bits) }.trailing_zeros()
    }

    #[inline(always)]
    fn between(self, bytes: &[u8; 64], low: u8, high: u8) -> u64 {
        let mut bits = [0; 2];
        for (bits, half) in bits.iter_mut().zip(cast::<_, [__m256i; 2]>(*bytes)) {
            // SAFETY: needs AVX2, which `self` proves.
            *bits = unsafe {
                let past_low = _mm256_sub_epi8(half, cast([low; 32]));
                let capped = _mm256_min_epu8(past_low, cast([high - low; 32]));
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(past_low, capped))
            };
        }
        cast(bits)
    }

    #[inline(always)]
    fn any_of<const N: usize>(self, bytes: &[u8; 64], set: [u8; N]) -> u64 {
        let mut bits = [0; 2];
        for (bits, half) in bits.iter_mut().zip(cast::<_, [__m256i; 2]>(*bytes)) {
            // SAFETY: needs AVX2, which `self` proves.
            *bits = unsafe {
                let mut found = _mm256_setzero_si256();
                for member in set {
                    let members = _mm256_set1_epi8(member as i8);
                    found = _mm256_or_si256(found, _mm256_cmpeq_epi8(half, members));
                }
                _mm256_movemask_epi8(found)
            };
        }
        cast(bits)
    }

    #[inline(always)]
    fn last_digits(self, bytes: &[u8; 32]) -> (usize, u64) {
        /// The 32 bytes from position `n` keep the last `n` of a vector.
        static KEEP: [[u8; 32]; 2] = [[0; 32], [0xff; 32]];
        // SAFETY: needs AVX2, which `self` proves.
        let (count, groups) = unsafe {
            let digits = _mm256_sub_epi8(cast(*bytes), _mm256_set1_epi8(b'0' as i8));
            // The sum has its top bit set for every byte that is not a digit.
            let others = _mm256_movemask_epi8(_mm256_adds_epu8(digits, _mm256_set1_epi8(127 - 9)));
            let count = others.leading_zeros() as usize;
            let digits = _mm256_and_si256(
                digits,
                pod_read_unaligned(&KEEP.as_flattened()[count..count + 32]),
            );
            // Join neighbours into numbers of two digits, then of four, then of eight.
            let twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
            let fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
            let eights = _mm256_madd_epi16(
                _mm256_packus_epi32(fours, fours),
                _mm256_set1_epi32(1 << 16 | 10_000),
            );
            (count, cast::<_, U32x8>(eights))
        };
        // Packing works within each half of the vector, so the four numbers are in lanes 0, 1, 4 and 5.
        let high = u64::from(groups[1]).wrapping_mul(10_000_000_000_000_000);
        let low = u64::from(groups[4]) * 100_000_000 + u64::from(groups[5]);
        (count, high.wrapping_add(low))
    }

    #[inline(always)]
    fn last_integers(self, texts: [&[u8; 32]; 4]) -> ([i64; 4], bool) {
        let [last, middle, first] = self.last_words(texts);
        let mut reader = WordReader::new(self);
        let (units, _) = reader.read(last);
        let (hundred_millions, _) = reader.read(middle);
        // SAFETY: needs AVX2, which `self` proves.
        unsafe {
            let times = |lanes, factor| _mm256_mul_epu32(lanes, _mm256_set1_epi64x(factor));
            let mut magnitudes = _mm256_add_epi64(units, times(hundred_millions, 100_000_000));
            // The top bit of a lane is set by a 20th digit, or by a magnitude that is too large.
            let mut too_long = _mm256_setzero_si256();
            if _mm256_movemask_pd(cast(reader.open)) != 0 {
                let (top, digits) = reader.read(first);
                // A product takes 32 bits from each side, so 10^16 comes as two factors.
                let high = times(times(top, 2_500_000), 4_000_000_000);
                magnitudes = _mm256_add_epi64(magnitudes, high);
                too_long = _mm256_slli_epi64::<32>(digits);
            }
            let is_positive = _mm256_cmpeq_epi64(reader.minuses, _mm256_setzero_si256());
            let signs = _mm256_xor_si256(is_positive, _mm256_set1_epi8(-1));
            let integers = _mm256_sub_epi64(_mm256_xor_si256(magnitudes, signs), signs);
            let too_large = _mm256_and_si256(magnitudes, _mm256_add_epi64(magnitudes, signs));
            let misfits = _mm256_movemask_pd(cast(_mm256_or_si256(too_long, too_large)));
            (cast(integers), misfits == 0)
        }
    }
}

impl Avx2 {
    /// The last three words of eight bytes of each text, from the last to the first. Each text has
    /// a lane, in which its bytes are reversed too.
    #[inline(always)]
    fn last_words(self, [a, b, c, d]: [&[u8; 32]; 4]) -> [__m256i; 3] {
        let reversed = cast([[7u8, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8]; 2]);
        let [a, b, c, d]: [__m256i; 4] = [cast(*a), cast(*b), cast(*c), cast(*d)];
        // SAFETY: needs AVX2, which `self` proves.
        unsafe {
            let (even_ab, even_cd) = (_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d));
            let (odd_ab, odd_cd) = (_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d));
            [
                _mm256_shuffle_epi8(_mm256_permute2x128_si256::<0x31>(odd_ab, odd_cd), reversed),
                _mm256_shuffle_epi8(
                    _mm256_permute2x128_si256::<0x31>(even_ab, even_cd),
                    reversed,
                ),
                _mm256_shuffle_epi8(_mm256_permute2x128_si256::<0x20>(odd_ab, odd_cd), reversed),
            ]
        }
    }
}

/// Reads four integers backwards, eight bytes of each at a time.
struct WordReader {
    _proof: Avx2,
    /// All ones in each lane that has had nothing but digits so far.
    open: __m256i,
    /// Not zero in each lane whose digits ended at a minus sign.
    minuses: __m256i,
}

impl WordReader {
    #[inline(always)]
    fn new(_proof: Avx2) -> Self {
        Self {
            _proof,
            open: cast([-1i64; 4]),
            minuses: cast([0i64; 4]),
        }
    }

    /// The value of the digits that go on in each lane's lowest bytes, and a mask of those bytes.
    #[inline(always)]
    fn read(&mut self, words: __m256i) -> (__m256i, __m256i) {
        // SAFETY: needs AVX2, which `_proof` proves.
        unsafe {
            let others = _mm256_cmpgt_epi8(_mm256_set1_epi8(b'0' as i8), words);
            // Taking one from a lane sets the bits below its lowest. Adding one back gives that bit.
            let kept = _mm256_andnot_si256(others, _mm256_add_epi64(others, self.open));
            let ending = _mm256_sub_epi64(kept, self.open);
            let minuses = _mm256_cmpeq_epi8(words, _mm256_set1_epi8(b'-' as i8));
            self.minuses = _mm256_or_si256(self.minuses, _mm256_and_si256(minuses, ending));
            self.open = _mm256_cmpeq_epi64(kept, _mm256_set1_epi8(-1));

            // Join neighbours into numbers of two digits, then of four, then of eight.
            let digits = _mm256_and_si256(_mm256_and_si256(words, _mm256_set1_epi8(15)), kept);
            let twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(10 << 8 | 1));
            let fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(100 << 16 | 1));
            let side_by_side = _mm256_or_si256(fours, _mm256_srli_epi64::<16>(fours));
            (
                _mm256_madd_epi16(side_by_side, _mm256_set1_epi64x(10_000 << 16 | 1)),
                kept,
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::has_fast_pdep;

    #[test]
    fn pdep_is_avoided_only_where_it_is_slow() {
        for (name, signature, is_fast) in [
            ("Excavator", 0x0066_0f01, false),
            ("Zen 1", 0x0080_0f12, false),
            ("Zen 2", 0x0083_0f10, false),
            ("Zen 3", 0x00a0_0f11, true),
            ("Haswell", 0x0003_06c3, true),
            ("Ice Lake", 0x0006_06a6, true),
        ] {
            assert_eq!(has_fast_pdep(signature), is_fast, "{name}");
        }
    }
}
