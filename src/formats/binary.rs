//! Little-endian signed 64-bit integers, end to end.

use super::buffer::Buffer;
use super::input::Input;
use super::source::Shape;
use super::{mistakes, refusal};
use crate::error::Error;
use crate::solvers::{MAX_COUNT, Problem, counted};

/// The advice for the refusal of a binary value that is out of range.
pub const BINARY_ADVICE: &str = "if that is not the number that you meant, the bytes may be floats or \
    in the wrong byte order: binary is little-endian 64-bit integers (numpy: astype('<i8'))";

/// The body's own memory becomes the list.
pub fn read(body: Buffer, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    if !body.len().is_multiple_of(size_of::<i64>()) || has_header(&body) {
        let length = counted(body.len(), "bytes");
        let rule = "binary needs a multiple of 8: 64-bit integers";
        let error = Error::malformed(format!("the input has {length}, but {rule}"));
        return Err(mistakes::other_file(&body).unwrap_or(error));
    }
    let mut values = body.into_words();
    if values.len() > MAX_COUNT {
        return Err(refusal::too_many(shape.list_name(problem)));
    }
    // A body of undeclared length came into a buffer with room to spare.
    values.shrink_to_fit();
    Ok(Input::from_list(values, shape))
}

/// Integers can start like any other file, so only the long headers of `.npy` and of a store's
/// record count.
fn has_header(body: &[u8]) -> bool {
    let is_npy = body.starts_with(b"\x93NUMPY") && body.get(10..12) == Some(b"{'");
    is_npy || body.starts_with(mistakes::RECORD_START)
}
