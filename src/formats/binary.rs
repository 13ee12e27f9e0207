//! Little-endian signed 64-bit integers, end to end.

use super::error::refuse;
use super::{Error, Input, Shape, encoding};
use crate::parallel;
use crate::solvers::{MAX_COUNT, Problem};

pub fn read(body: &[u8], shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let (words, rest) = body.as_chunks();
    // Honest integers can start like any other file. A .npy header cannot be honest: its text is out of range.
    if !rest.is_empty() || body.starts_with(b"\x93NUMPY") && body.get(10..12) == Some(b"{'") {
        encoding::refuse_other_files(body)?;
        refuse!(
            "the body has {} bytes, but binary needs a multiple of 8: 64-bit integers",
            body.len()
        );
    }
    if words.len() > MAX_COUNT {
        return Err(Error::too_many(shape.list_name(problem)));
    }
    Ok(Input::from_list(
        parallel::convert(words, i64::from_le_bytes),
        shape,
    ))
}
