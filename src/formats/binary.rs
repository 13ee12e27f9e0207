//! Little-endian signed 64-bit integers, end to end.

use super::{Error, Input, Shape, Source, mistakes};
use crate::parallel;
use crate::solvers::{MAX_COUNT, Problem};

/// A sentence for the refusal of a binary value that is out of range.
pub const BINARY_ADVICE: &str = "If that is not the number that you meant, the bytes may be floats or \
    in the wrong byte order: binary is little-endian 64-bit integers (numpy: astype('<i8'))";

pub fn read(source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let body = source.bytes;
    let (words, rest) = body.as_chunks();
    if !rest.is_empty() || is_npy(body) {
        return Err(
            mistakes::other_file(body, source.client).unwrap_or_else(|| {
                Error::malformed(format!(
                    "the body has {} bytes, but binary needs a multiple of 8: 64-bit integers",
                    body.len()
                ))
            }),
        );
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
