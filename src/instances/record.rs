//! An instance's id, and the bytes that are stored under it.
//!
//! Format 1 is the eight bytes `SOLVERD1`, the parameter if the problem has one, and the sorted
//! distinct values, each as a little-endian `i64`. It needs no checksum, because the id is its hash.

use std::fmt;

use bytemuck::cast_slice;

use crate::solvers::{Instance, MAX_COUNT, Problem};

/// The folder of this format's records. A later format takes another, so none overwrites another's.
pub const FOLDER: &str = "v1";

const MAGIC: [u8; 8] = *b"SOLVERD1";

/// The size of the largest record.
pub const MAX_BYTES: usize = MAGIC.len() + 8 * (1 + MAX_COUNT);

const _: () = assert!(
    cfg!(target_endian = "little"),
    "values are hashed, stored and sent as they lie in memory"
);

/// The first half of the BLAKE3 hash of the problem's name, a zero byte, the parameter and the values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u128);

impl Id {
    /// O(N).
    pub fn of(instance: &Instance) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(instance.problem().name.as_bytes())
            .update(&[0]);
        hasher
            .update(cast_slice(instance.parameter().as_slice()))
            .update(cast_slice(instance.values()));
        let [first_half, _]: [[u8; 16]; 2] = bytemuck::cast(*hasher.finalize().as_bytes());
        Self(u128::from_be_bytes(first_half))
    }

    /// Reads exactly 32 lower-case hex digits.
    pub fn parse(text: &str) -> Option<Self> {
        let well_formed = text.len() == 32
            && text
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        u128::from_str_radix(text, 16)
            .ok()
            .filter(|_| well_formed)
            .map(Self)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

/// What comes before the values.
pub fn header(instance: &Instance) -> Vec<u8> {
    [&MAGIC, cast_slice(instance.parameter().as_slice())].concat()
}

/// The instance, if `record` is exactly the record of `id`.
pub fn read(problem: &'static Problem, id: Id, record: &[u8]) -> Option<Instance> {
    let (mut words, []) = record.strip_prefix(&MAGIC)?.as_chunks() else {
        return None;
    };
    let parameter = match problem.parameter {
        Some(_) => Some(i64::from_le_bytes(*words.split_off_first()?)),
        None => None,
    };
    let values: Vec<i64> = words.iter().copied().map(i64::from_le_bytes).collect();
    if !values.is_sorted_by(|left, right| left < right) {
        return None;
    }
    Instance::new(problem, parameter, values)
        .ok()
        .filter(|instance| Id::of(instance) == id)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solvers::PROBLEMS;

    #[test]
    fn any_flipped_bit_or_cut_is_noticed() {
        for problem in PROBLEMS {
            let instance = Instance::new(
                problem,
                problem.example.parameter,
                problem.example.list.to_vec(),
            )
            .unwrap();
            let (id, record) = (
                Id::of(&instance),
                [&header(&instance), cast_slice(instance.values())].concat(),
            );
            assert_eq!(
                read(problem, id, &record).unwrap().values(),
                instance.values()
            );
            for bit in 0..8 * record.len() {
                let mut flipped = record.clone();
                flipped[bit / 8] ^= 1 << (bit % 8);
                assert!(
                    read(problem, id, &flipped).is_none()
                        && read(problem, id, &record[..bit / 8]).is_none()
                );
            }
        }
    }
}
