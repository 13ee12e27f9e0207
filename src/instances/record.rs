//! An instance's id, and the bytes that are stored under it.
//!
//! Format 1 is the eight bytes `SOLVERD1`, the parameter if the problem has one, and the sorted
//! distinct values, each as a little-endian `i64`. It needs no checksum, because the id is its hash.

use std::borrow::Borrow;
use std::fmt;

use blake3::Hasher;
use bytemuck::cast_slice;
use bytes::Bytes;
use object_store::PutPayload;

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
        let mut hasher = hasher(instance.problem());
        hasher.update(cast_slice(instance.parameter().as_slice()));
        hasher.update(cast_slice(instance.values()));
        Self::from_hasher(&hasher)
    }

    fn from_hasher(hasher: &Hasher) -> Self {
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

/// The record of an instance, whose values are lent to the store without a copy.
pub fn payload(instance: impl Borrow<Instance> + Send + 'static) -> PutPayload {
    struct ValueBytes<I>(I);
    impl<I: Borrow<Instance>> AsRef<[u8]> for ValueBytes<I> {
        fn as_ref(&self) -> &[u8] {
            cast_slice(self.0.borrow().values())
        }
    }
    let header = Bytes::from(header(instance.borrow()));
    PutPayload::from_iter([header, Bytes::from_owner(ValueBytes(instance))])
}

/// What comes before the values.
pub fn header(instance: &Instance) -> Vec<u8> {
    [&MAGIC, cast_slice(instance.parameter().as_slice())].concat()
}

/// How many values a record of `size` bytes holds.
pub fn values_in(problem: &Problem, size: usize) -> usize {
    size.saturating_sub(header_size(problem)) / size_of::<i64>()
}

/// The instance, if `record` is exactly the record of `id`.
pub fn read(problem: &'static Problem, id: Id, record: &[u8]) -> Option<Instance> {
    let mut reader = Reader::new(problem);
    let values = reader.push(record);
    if !reader.is_whole(id) || !values.is_sorted_by(|left, right| left < right) {
        return None;
    }
    Instance::new(problem, reader.parameter(), values).ok()
}

/// Reads a record in chunks of any size.
#[derive(Clone)]
pub struct Reader {
    header_size: usize,
    /// As much of the header as has come.
    header: Vec<u8>,
    /// The start of a value whose end is in the next chunk.
    partial: Vec<u8>,
    hasher: Hasher,
}

impl Reader {
    pub fn new(problem: &Problem) -> Self {
        Self {
            header_size: header_size(problem),
            header: Vec::new(),
            partial: Vec::new(),
            hasher: hasher(problem),
        }
    }

    /// The values that end in this chunk. They are not to be trusted until the record is whole.
    pub fn push(&mut self, mut chunk: &[u8]) -> Vec<i64> {
        let magic_left = MAGIC.len().saturating_sub(self.header.len());
        self.hasher
            .update(chunk.get(magic_left..).unwrap_or_default());
        fill(&mut self.header, self.header_size, &mut chunk);

        let mut values = Vec::with_capacity(chunk.len().div_ceil(size_of::<i64>()));
        fill(&mut self.partial, size_of::<i64>(), &mut chunk);
        if let Some(&first) = self.partial.as_array() {
            let (words, rest) = chunk.as_chunks();
            values.push(i64::from_le_bytes(first));
            values.extend(words.iter().copied().map(i64::from_le_bytes));
            self.partial = rest.to_vec();
        }
        values
    }

    /// Whether the chunks so far are exactly the record of `id`.
    pub fn is_whole(&self, id: Id) -> bool {
        self.header.starts_with(&MAGIC)
            && self.partial.is_empty()
            && Id::from_hasher(&self.hasher) == id
    }

    pub fn parameter(&self) -> Option<i64> {
        let bytes = self.header.get(MAGIC.len()..)?.as_array()?;
        Some(i64::from_le_bytes(*bytes))
    }
}

/// Moves bytes from the front of `chunk` until `buffer` has `size` of them.
fn fill(buffer: &mut Vec<u8>, size: usize, chunk: &mut &[u8]) {
    let (taken, rest) = chunk.split_at(chunk.len().min(size - buffer.len()));
    buffer.extend_from_slice(taken);
    *chunk = rest;
}

fn header_size(problem: &Problem) -> usize {
    MAGIC.len() + problem.parameter.map_or(0, |_| size_of::<i64>())
}

/// The hash of what comes before the parameter.
fn hasher(problem: &Problem) -> Hasher {
    let mut hasher = Hasher::new();
    hasher.update(problem.name.as_bytes()).update(&[0]);
    hasher
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solvers::PROBLEMS;

    fn example(problem: &'static Problem) -> (Instance, Vec<u8>) {
        let example = &problem.example;
        let instance = Instance::new(problem, example.parameter, example.list.to_vec()).unwrap();
        let record = [&header(&instance), cast_slice(instance.values())].concat();
        (instance, record)
    }

    #[test]
    fn any_flipped_bit_or_cut_is_noticed() {
        for problem in PROBLEMS {
            let (instance, record) = example(problem);
            let id = Id::of(&instance);
            assert_eq!(
                read(problem, id, &record).unwrap().values(),
                instance.values()
            );
            for bit in 0..8 * record.len() {
                let mut flipped = record.clone();
                flipped[bit / 8] ^= 1 << (bit % 8);
                assert!(read(problem, id, &flipped).is_none());
                assert!(read(problem, id, &record[..bit / 8]).is_none());
            }
        }
    }

    #[test]
    fn chunks_of_any_size_read_alike() {
        for problem in PROBLEMS {
            let (instance, record) = example(problem);
            assert_eq!(values_in(problem, record.len()), instance.values().len());
            for size in 1..=record.len() {
                let mut reader = Reader::new(problem);
                let values: Vec<i64> = record
                    .chunks(size)
                    .flat_map(|chunk| reader.push(chunk))
                    .collect();
                assert_eq!(values, instance.values());
                assert_eq!(reader.parameter(), instance.parameter());
                assert!(reader.is_whole(Id::of(&instance)));
            }
        }
    }
}
