//! Reads a command's input whole, within the limit on its size.

use std::io::{self, ErrorKind, Read};

use crate::formats::Buffer;

/// The most that one input may hold, once it is expanded. Ten million rows of 200 bytes fit.
pub const MAX_BYTES: usize = 2 << 30;

/// All that `reader` gives, or nothing if that is more than `limit` bytes. Nothing is copied if it
/// is at most `expected` bytes.
pub fn whole(mut reader: impl Read, expected: usize, limit: usize) -> io::Result<Option<Buffer>> {
    // One more byte leaves room to find the end.
    let mut buffer = Buffer::zeroed(expected.min(limit) + 1);
    let mut filled = 0;
    while filled <= limit {
        if filled == buffer.len() {
            let mut larger = Buffer::zeroed((2 * filled).min(limit + 1));
            larger[..filled].copy_from_slice(&buffer);
            buffer = larger;
        }
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => {
                buffer.truncate(filled);
                return Ok(Some(buffer));
            }
            Ok(count) => filled += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_is_read_up_to_the_limit_whatever_was_expected() {
        let bytes = Vec::from_iter(0..=200);
        for expected in [0, 7, 200, 201, 1000] {
            let read = |limit| whole(&bytes[..], expected, limit).unwrap();
            assert_eq!(*read(201).unwrap(), bytes);
            assert!(read(200).is_none());
        }
    }
}
