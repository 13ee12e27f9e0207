//! What the engine hands back: pieces, each of which holds its memory until it has been sent.

use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, stream};

use super::Error;
use crate::budget::Reservation;
use crate::formats::write::{Piece, Writer};
use crate::formats::{Format, Skipped};

pub struct Reply {
    pub format: Format,
    /// Unknown only for a record that is passed on from the store, whose pieces alone can fail.
    pub length: Option<usize>,
    pub pieces: BoxStream<'static, Result<Bytes, Error>>,
    /// The lines of the request's text that gave no value.
    pub skipped: Skipped,
}

impl Reply {
    /// All that `writer` has written.
    pub(super) fn written(writer: Writer, memory: Reservation, skipped: Skipped) -> Self {
        Self::new(writer.format(), writer.finish(), memory, skipped)
    }

    /// Each piece takes its part of `memory`, and the rest is given back.
    pub(super) fn new(
        format: Format,
        pieces: Vec<Piece>,
        mut memory: Reservation,
        skipped: Skipped,
    ) -> Self {
        let length = pieces.iter().map(|piece| piece.as_ref().len()).sum();
        let hold = |piece: Piece| {
            let _memory = memory.split(piece.capacity());
            Ok(Bytes::from_owner(HeldPiece { piece, _memory }))
        };
        let pieces: Vec<_> = pieces.into_iter().map(hold).collect();
        Self {
            format,
            length: Some(length),
            pieces: stream::iter(pieces).boxed(),
            skipped,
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
