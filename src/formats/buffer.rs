//! A body's bytes, kept as 64-bit words so that a binary body is its own list of integers.

use std::ops::{Deref, DerefMut};

use bytemuck::{cast_slice, cast_slice_mut};

const WORD: usize = size_of::<i64>();

/// Like a `Vec<u8>`.
#[derive(Debug, Default, Clone)]
pub struct Buffer {
    /// As many as the bytes reach into.
    words: Vec<i64>,
    /// The number of bytes.
    length: usize,
}

impl Buffer {
    /// `length` zero bytes.
    pub fn zeroed(length: usize) -> Self {
        Self {
            words: vec![0; length.div_ceil(WORD)],
            length,
        }
    }

    /// Keeps only the first `length` bytes.
    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
        self.words.truncate(self.length.div_ceil(WORD));
    }

    /// Makes room for `capacity` bytes in all.
    pub fn grow_to(&mut self, capacity: usize) {
        let more = capacity.div_ceil(WORD).saturating_sub(self.words.len());
        self.words.reserve_exact(more);
    }

    /// Adds `bytes` at the end.
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        let unfilled = &mut cast_slice_mut(&mut self.words)[self.length..];
        let (ending, rest) = bytes.split_at(unfilled.len().min(bytes.len()));
        unfilled[..ending.len()].copy_from_slice(ending);

        let (words, beginning) = rest.as_chunks();
        self.words
            .extend(words.iter().copied().map(i64::from_le_bytes));
        if !beginning.is_empty() {
            let mut word = [0; WORD];
            word[..beginning.len()].copy_from_slice(beginning);
            self.words.push(i64::from_le_bytes(word));
        }
        self.length += bytes.len();
    }

    /// The bytes as little-endian integers. Their number must be a multiple of eight.
    pub fn into_words(self) -> Vec<i64> {
        self.words
    }
}

impl From<&[u8]> for Buffer {
    fn from(bytes: &[u8]) -> Self {
        let mut buffer = Self::default();
        buffer.grow_to(bytes.len());
        buffer.extend_from_slice(bytes);
        buffer
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &cast_slice(&self.words)[..self.length]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.words)[..self.length]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_of_any_size_add_up_to_the_same_bytes_and_words() {
        let mut rng = fastrand::Rng::with_seed(12);
        for longest in [1, 3, 20, 5000] {
            let values: Vec<i64> = (0..2000).map(|_| rng.i64(..)).collect();
            let bytes: &[u8] = cast_slice(&values);
            let mut buffer = Buffer::default();
            while buffer.len() < bytes.len() {
                let rest = &bytes[buffer.len()..];
                buffer.extend_from_slice(&rest[..rng.usize(..=longest).min(rest.len())]);
                assert!(bytes.starts_with(&buffer));
            }
            assert!(buffer.into_words() == values);
        }
    }
}
