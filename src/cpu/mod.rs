//! The few vector operations that the solvers and the number reader are written over.
//!
//! An algorithm is generic over [`Cpu`] and marked `#[inline(always)]`, and [`dispatch!`] compiles
//! its whole loop once for each instruction set. Dispatching any deeper leaves the intrinsics as
//! calls, which is many times slower.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod neon;
mod portable;
#[cfg(test)]
mod tests;

pub use portable::Portable;

/// How many 64-bit values a cache line holds.
pub const VALUES_PER_LINE: usize = 8;

/// Eight counters or bit masks, each below 2^31 where it is compared.
pub type U32x8 = [u32; 8];

/// One instruction set. Holding a value of the type proves that the processor has it.
pub trait Cpu: Copy {
    /// Starts loading the cache line that holds `item`.
    fn prefetch<T>(self, item: &T);

    /// How many of `keys` are at most `x`.
    fn rank_32(self, keys: &[i32; 16], x: i32) -> usize;

    /// How many of `keys` are at most `x`.
    fn rank_64(self, keys: &[i64; 8], x: i64) -> usize;

    /// How many of `counts` are at most `x`.
    fn rank_lanes(self, counts: U32x8, x: u32) -> usize;

    /// A bit for each of `counts` that is at most `x`.
    #[inline(always)]
    fn at_most(self, counts: &[u32; 16], x: u32) -> u32 {
        let bits = counts.iter().enumerate();
        bits.map(|(lane, &count)| u32::from(count <= x) << lane)
            .sum()
    }

    /// Adds to each count the number of bits that its mask shares with `within`.
    fn add_bits(self, counts: U32x8, masks: U32x8, within: u32) -> U32x8;

    /// Takes one from each count above `x`, and shifts into each mask whether its count was one of them.
    fn take_above(self, counts: U32x8, masks: U32x8, x: u32) -> (U32x8, U32x8);

    /// The position of the set bit that has `rank` set bits below it, which must exist.
    fn select(self, bits: u64, rank: u32) -> u32;

    /// A bit for each of `bytes` that is in `low..=high`. Needs `low <= high`.
    fn between(self, bytes: &[u8; 64], low: u8, high: u8) -> u64;

    /// A bit for each of `bytes` that is in `set`.
    fn any_of<const N: usize>(self, bytes: &[u8; 64], set: [u8; N]) -> u64;

    /// How many ASCII digits end `bytes`, and their value, which is right for up to 19 of them.
    fn last_digits(self, bytes: &[u8; 32]) -> (usize, u64);

    /// The integer that ends each of `texts`, with its sign, and whether all four fit. Each text
    /// must end with a digit, and have no byte above `9`.
    #[inline(always)]
    fn last_integers(self, texts: [&[u8; 32]; 4]) -> ([i64; 4], bool) {
        let mut integers = [0; 4];
        let mut fit = true;
        for (integer, text) in integers.iter_mut().zip(texts) {
            let (digits, magnitude) = self.last_digits(text);
            let is_negative = text[31usize.wrapping_sub(digits) % 32] == b'-';
            fit &= (digits <= 19) & (magnitude <= i64::MAX as u64 + u64::from(is_negative));
            let sign = -i64::from(is_negative);
            *integer = (magnitude as i64 ^ sign).wrapping_sub(sign);
        }
        (integers, fit)
    }
}

/// An instruction set that this processor has.
#[derive(Debug, Clone, Copy)]
pub enum Isa {
    /// Plain Rust.
    Portable,
    /// AVX2, with BMI1, BMI2, LZCNT and POPCNT.
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    /// NEON, on arm64.
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
}

impl Isa {
    /// The fastest one.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = avx2::Avx2::detect() {
            return Self::Avx2(avx2);
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(neon) = neon::Neon::detect() {
            return Self::Neon(neon);
        }
        Self::Portable
    }

    /// The portable path and the fastest, for tests to run both.
    #[cfg(test)]
    pub fn both() -> [Self; 2] {
        [Self::Portable, Self::best()]
    }
}

/// `dispatch!(isa, |cpu| expression)` evaluates the expression with the [`Cpu`] for an [`Isa`].
macro_rules! dispatch {
    ($isa:expr, |$cpu:ident| $body:expr) => {
        match $isa {
            $crate::cpu::Isa::Portable => {
                let $cpu = $crate::cpu::Portable;
                $body
            }
            #[cfg(target_arch = "x86_64")]
            $crate::cpu::Isa::Avx2($cpu) => {
                // Being declared here gives it the caller's name in a profile.
                #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
                fn avx2<T>(body: impl FnOnce() -> T) -> T {
                    body()
                }
                let body = $crate::cpu::once(
                    #[inline(always)]
                    || $body,
                );
                // SAFETY: needs the five features, and an `Avx2` exists only if they were found.
                #[allow(unsafe_code)]
                unsafe {
                    avx2(body)
                }
            }
            // The compiler already assumes NEON on arm64, so there is nothing to enable.
            #[cfg(target_arch = "aarch64")]
            $crate::cpu::Isa::Neon($cpu) => $body,
        }
    };
}
pub(crate) use dispatch;

/// Makes a closure one that is called once. Any other kind is called through a shim, which is
/// compiled without the instruction set.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn once<T, F: FnOnce() -> T>(closure: F) -> F {
    closure
}
