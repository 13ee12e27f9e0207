//! What the engine hands back: pieces, each of which holds its memory until it has been sent.

use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, stream};

use super::admission::Grant;
use crate::budget::Reservation;
use crate::error::Error;
use crate::formats::write::{Piece, length_of};
use crate::formats::{Format, Skipped};
use crate::ops::Output;

pub struct Reply {
    pub format: Format,
    pub length: usize,
    /// Only those of a record that is passed on from the store can fail.
    pub pieces: BoxStream<'static, Result<Bytes, Error>>,
    /// The lines of the request's text that gave no value.
    pub skipped: Skipped,
    /// The refusal, if the pieces are only the report that goes with one.
    pub refusal: Option<Error>,
}

impl Reply {
    /// Of the job's memory, it keeps what its pieces take.
    pub(super) fn holding(output: Output, grant: Grant) -> Self {
        let length = length_of(&output.pieces);
        let bytes = output.pieces.iter().map(Piece::capacity).sum();
        let mut memory = grant.keep_for_reply(bytes);
        let hold = move |piece: Piece| {
            let _memory = memory.split(piece.capacity());
            Ok(Bytes::from_owner(HeldPiece { piece, _memory }))
        };
        Self {
            format: output.format,
            length,
            pieces: stream::iter(output.pieces).map(hold).boxed(),
            skipped: output.skipped,
            refusal: output.refusal,
        }
    }
}

struct HeldPiece {
    piece: Piece,
    _memory: Reservation,
}

impl AsRef<[u8]> for HeldPiece {
    fn as_ref(&self) -> &[u8] {
        self.piece.as_ref()
    }
}
