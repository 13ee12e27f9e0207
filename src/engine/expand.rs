//! Expanding a compressed body in one pass. No size that the stream states is taken on trust.

use bytesize::ByteSize;

use super::admission::Share;
use super::receive::Body;
use super::task::Task;
use super::{Code, Error, Request, estimate};
use crate::budget::Reservation;
use crate::formats::{Compression, Decoder, scan};
use crate::report::Stage;

/// How much is expanded between one reservation and the next.
const STEP_BYTES: usize = 256 * 1024;

enum Expansion {
    Whole(Vec<u8>),
    /// Memory ran out, so the rest was only measured.
    Dropped {
        length: usize,
    },
}

impl Task {
    /// The body as it was before it was compressed, in memory of `share`.
    pub async fn expand(
        &mut self,
        body: Body,
        request: &Request,
        share: Share,
    ) -> Result<Body, Error> {
        let Some(compression) = request.label.compression else {
            return Ok(body);
        };
        let sent = body.bytes.len();
        self.find_stored().await?;
        let room = self.room();
        let usual = estimate::usual_expansion(sent).min(room);
        let mut memory = Reservation::default();
        // Twice that is asked for as the peak, which leaves room to read what is expanded.
        self.reserve(&mut memory, share, usual, 2 * usual).await?;

        let engine = self.engine.clone();
        let job = move || {
            let body = body;
            let has_room = |length: usize| {
                let bytes = estimate::expanding(length).min(room);
                length <= room && engine.memory.try_reserve(&mut memory, share, bytes, 0)
            };
            let limit = engine.max_body;
            let bytes = match expand(&body.bytes, compression, limit, room, has_room)? {
                Expansion::Whole(bytes) => bytes,
                Expansion::Dropped { length } => return Ok(Err(length)),
            };
            memory.shrink_to(bytes.len());
            Ok(Ok(Body {
                numbers: scan::count_numbers(&bytes),
                bytes: bytes.into(),
                memory,
            }))
        };
        match self.run(Stage::Read, job).await? {
            Ok(body) => {
                self.note_body(&body, request);
                Ok(body)
            }
            Err(length) if length > room => {
                self.plan
                    .note_unseen(request.label.format, sent, Some(length));
                Err(self.never_fits())
            }
            Err(_) => Err(Error::overloaded()),
        }
    }
}

/// Expands to at most `limit` bytes. `has_room` is asked for each new length, never past `room`.
fn expand(
    compressed: &[u8],
    compression: Compression,
    limit: usize,
    room: usize,
    mut has_room: impl FnMut(usize) -> bool,
) -> Result<Expansion, Error> {
    let mut decoder = Decoder::new(compressed, compression)?;
    let mut kept = Some(Vec::new());
    let mut length = 0;
    loop {
        let step = decoder.next(STEP_BYTES)?;
        if step.is_empty() {
            return Ok(kept.map_or(Expansion::Dropped { length }, Expansion::Whole));
        }
        length += step.len();
        if length > limit {
            let limit = ByteSize(limit as u64);
            let detail = format!("the body expands to more than --max-body, {limit}");
            return Err(Error::new(Code::TooLarge, detail));
        }
        kept = kept.filter(|_| has_room(length));
        if let Some(bytes) = &mut kept {
            bytes.reserve_exact(estimate::buffer_capacity(length, limit.min(room)) - bytes.len());
            bytes.extend_from_slice(step);
        }
    }
}
