//! Little-endian signed 64-bit integers, end to end.

use std::mem;

use super::{Error, Input, Shape, Source, mistakes};
use crate::parallel::{self, PIECE};
use crate::solvers::{MAX_COUNT, Problem};

const VALUE_BYTES: usize = size_of::<i64>();
const PIECE_BYTES: usize = PIECE * VALUE_BYTES;

/// Enough of a body to tell a `.npy` file.
const HEAD_BYTES: usize = 16;

/// A sentence for the refusal of a binary value that is out of range.
pub const BINARY_ADVICE: &str = "If that is not the number that you meant, the bytes may be floats or \
    in the wrong byte order: binary is little-endian 64-bit integers (numpy: astype('<i8'))";

pub fn read(source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let body = source.bytes;
    let (words, rest) = body.as_chunks();
    if !rest.is_empty() || is_npy(body) {
        return Err(mistakes::other_file(body).unwrap_or_else(|| {
            Error::malformed(format!(
                "the input has {} bytes, but binary needs a multiple of 8: 64-bit integers",
                body.len()
            ))
        }));
    }
    if words.len() > MAX_COUNT {
        return Err(Error::too_many(shape.list_name(problem)));
    }
    let values = parallel::convert(words, i64::from_le_bytes);
    Ok(Input::from_list(values, shape))
}

/// Integers can start like any other file, but the text of a `.npy` header is out of range.
fn is_npy(body: &[u8]) -> bool {
    body.starts_with(b"\x93NUMPY") && body.get(10..12) == Some(b"{'")
}

/// Consecutive values of a list, in pieces of [`PIECE`] but for the list's last.
pub struct Part {
    /// The place in the list at which it starts.
    pub first: usize,
    pub pieces: Vec<Vec<i64>>,
}

/// Gathers a body of known length, which comes in chunks of any size, into pieces of values.
pub struct Gatherer {
    length: usize,
    received: usize,
    /// The body's first bytes, which tell whether it is another kind of file.
    head: Vec<u8>,
    /// The pieces that are full and have not been taken.
    ready: Part,
    /// The piece that is being filled. Its last value may lack some bytes.
    current: Vec<i64>,
}

impl Gatherer {
    /// For a body of `count` values.
    pub fn new(count: usize) -> Self {
        Self {
            length: count * VALUE_BYTES,
            received: 0,
            head: Vec::new(),
            ready: Part {
                first: 0,
                pieces: Vec::new(),
            },
            current: Vec::new(),
        }
    }

    /// The whole body's length in bytes.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The memory that its pieces will hold, taken or not, once `chunk` has been pushed.
    pub fn bytes_with(&self, chunk: &[u8]) -> usize {
        let received = self.received + chunk.len();
        received.next_multiple_of(PIECE_BYTES).min(self.length)
    }

    /// Adds the body's next bytes.
    pub fn push(&mut self, mut chunk: &[u8]) {
        self.head
            .extend(chunk.iter().take(HEAD_BYTES - self.head.len()));
        while !chunk.is_empty() {
            let filled = self.received % PIECE_BYTES;
            if filled == 0 {
                let left = (self.length - self.received) / VALUE_BYTES;
                self.current.reserve_exact(left.min(PIECE));
            }
            let (part, rest) = chunk.split_at(chunk.len().min(PIECE_BYTES - filled));
            append(&mut self.current, filled, part);
            self.received += part.len();
            chunk = rest;
            if self.received.is_multiple_of(PIECE_BYTES) || self.received == self.length {
                self.ready.pieces.push(mem::take(&mut self.current));
            }
        }
    }

    /// About how many values [`take_ready`](Self::take_ready) would give.
    pub fn ready(&self) -> usize {
        self.ready.pieces.len() * PIECE
    }

    /// The pieces that have been filled since the last call.
    pub fn take_ready(&mut self) -> Part {
        let next = Part {
            first: self.ready.first + self.ready(),
            pieces: Vec::new(),
        };
        mem::replace(&mut self.ready, next)
    }

    /// The pieces that have not been taken, unless the body was not a list of integers.
    pub fn finish(&mut self) -> Result<Part, Error> {
        match mistakes::other_file(&self.head) {
            Some(error) if is_npy(&self.head) => Err(error),
            _ => Ok(self.take_ready()),
        }
    }
}

/// Adds `bytes` to `values`, of which `filled` bytes have come so far.
fn append(values: &mut Vec<i64>, filled: usize, bytes: &[u8]) {
    let lacking = size_of_val(&values[..]) - filled;
    let (ending, rest) = bytes.split_at(lacking.min(bytes.len()));
    bytemuck::cast_slice_mut(values)[filled..][..ending.len()].copy_from_slice(ending);
    let (words, beginning) = rest.as_chunks();
    values.extend(words.iter().copied().map(i64::from_le_bytes));
    if !beginning.is_empty() {
        let mut word = [0; VALUE_BYTES];
        word[..beginning.len()].copy_from_slice(beginning);
        values.push(i64::from_le_bytes(word));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_of_any_size_gather_to_the_same_values() {
        let mut rng = fastrand::Rng::with_seed(12);
        for (count, longest) in [(100, 3), (PIECE, 20), (3 * PIECE + 1, 5 * PIECE_BYTES / 2)] {
            let values: Vec<i64> = (0..count).map(|_| rng.i64(..)).collect();
            let mut body: &[u8] = bytemuck::cast_slice(&values);
            let mut gatherer = Gatherer::new(count);
            let mut gathered = Vec::new();
            while !body.is_empty() {
                let length = rng.usize(..=longest).min(body.len());
                gatherer.push(body.split_off(..length).unwrap());
                let part = gatherer.take_ready();
                assert_eq!(part.first, gathered.len());
                gathered.extend(part.pieces.concat());
            }
            assert!(gatherer.finish().unwrap().pieces.is_empty());
            assert!(gathered == values);
        }
    }
}
