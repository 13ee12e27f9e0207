//! Every vector operation against its portable twin.

use std::array;

use fastrand::Rng;

use super::{Cpu, Isa, Portable, U32x8, dispatch};

fn agrees_with_portable(cpu: impl Cpu, rng: &mut Rng) {
    // Narrow values make ties, and wide ones reach the sign bit.
    let narrowing = rng.u32(..31);
    let keys: [i32; 16] = array::from_fn(|_| rng.i32(..) >> narrowing);
    let x = rng.i32(..) >> narrowing;
    assert_eq!(cpu.rank_32(&keys, x), Portable.rank_32(&keys, x));
    let keys: [i64; 8] = array::from_fn(|_| rng.i64(..) >> (2 * narrowing));
    let x = rng.i64(..) >> (2 * narrowing);
    assert_eq!(cpu.rank_64(&keys, x), Portable.rank_64(&keys, x));

    let counts: U32x8 = array::from_fn(|_| rng.u32(..1 << 31) >> narrowing);
    let masks: U32x8 = array::from_fn(|_| rng.u32(..));
    let x = rng.u32(..1 << 31) >> narrowing;
    let within = rng.u32(..);
    assert_eq!(cpu.rank_lanes(counts, x), Portable.rank_lanes(counts, x));
    let sixteen = array::from_fn(|_| rng.u32(..1 << 31) >> narrowing);
    assert_eq!(cpu.at_most(&sixteen, x), Portable.at_most(&sixteen, x));
    assert_eq!(
        cpu.add_bits(counts, masks, within),
        Portable.add_bits(counts, masks, within)
    );
    assert_eq!(
        cpu.take_above(counts, masks, x),
        Portable.take_above(counts, masks, x)
    );

    let bits = rng.u64(..) & rng.u64(..) | 1 << rng.u32(..64);
    let rank = rng.u32(..bits.count_ones());
    assert_eq!(cpu.select(bits, rank), Portable.select(bits, rank));

    let bytes: [u8; 64] = array::from_fn(|_| rng.u8(..));
    let low = rng.u8(..);
    let high = rng.u8(low..);
    let set = [low, bytes[rng.usize(..64)]];
    assert_eq!(
        cpu.between(&bytes, low, high),
        Portable.between(&bytes, low, high)
    );
    assert_eq!(cpu.any_of(&bytes, set), Portable.any_of(&bytes, set));

    let first_digit = rng.usize(..=32);
    let text: [u8; 32] = array::from_fn(|at| {
        if at < first_digit {
            rng.u8(..)
        } else {
            rng.u8(b'0'..=b'9')
        }
    });
    let ours = cpu.last_digits(&text);
    let twin = Portable.last_digits(&text);
    assert!(
        ours == twin || (ours.0 == twin.0 && twin.0 > 19),
        "{text:?}: {ours:?}, not {twin:?}"
    );

    let texts: [[u8; 32]; 4] = array::from_fn(|_| ending_with_integer(rng));
    let (ours, fit) = cpu.last_integers(texts.each_ref());
    let (twin, twin_fit) = Portable.last_integers(texts.each_ref());
    assert!(fit == twin_fit && (!fit || ours == twin), "{texts:?}");
}

/// Plain text whose last integer has any length, and is often at the edge of the range.
fn ending_with_integer(rng: &mut Rng) -> [u8; 32] {
    let magnitude = match rng.u8(..20) {
        0 => (1 << 63) - 1 + rng.u128(..3),
        1 => rng.u128(..) >> rng.u32(..70),
        _ => (rng.u64(..) >> rng.u32(1..64)).into(),
    };
    let before: String = (0..32)
        .filter_map(|_| rng.choice(['7', '-', ' ']))
        .collect();
    let gap = [" ", "\n", ",", " -"][rng.usize(..4)];
    *format!("{before}{gap}{magnitude}")
        .as_bytes()
        .last_chunk()
        .unwrap()
}

#[test]
fn the_best_path_agrees_with_the_portable_one() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..50_000 {
        dispatch!(Isa::best(), |cpu| agrees_with_portable(cpu, &mut rng));
    }
}
