//! Expanding a compressed body. No size that the stream states is taken on trust.
//!
//! A usual body is expanded in one pass. Of one that expands further, that pass only measures the
//! rest. So a bomb is refused in little memory, and an honest body waits for exactly what it needs.

use std::sync::Arc;

use bytesize::ByteSize;

use super::admission::Share;
use super::receive::Body;
use super::task::Task;
use super::{Code, Error, Request, estimate};
use crate::budget::Reservation;
use crate::formats::{Compression, Decoder, scan};
use crate::report::Stage;

/// How much is expanded at a time.
const STEP_BYTES: usize = 256 * 1024;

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
        let body = Arc::new(body);
        self.find_stored().await?;
        let usual = estimate::usual_expansion(sent).min(self.room());
        let (mut expanded, length) = self.keep_up_to(usual, &body, compression, share).await?;
        if length > self.room() {
            let format = request.label.format;
            self.plan.note_unseen(format, sent, Some(length));
            return Err(self.never_fits());
        }
        if length > usual {
            drop(expanded);
            (expanded, _) = self.keep_up_to(length, &body, compression, share).await?;
        }
        self.note_body(&expanded, request);
        Ok(expanded)
    }

    /// The start of the expansion, up to `capacity` bytes, and the length of all of it.
    async fn keep_up_to(
        &mut self,
        capacity: usize,
        body: &Arc<Body>,
        compression: Compression,
        share: Share,
    ) -> Result<(Body, usize), Error> {
        let bytes = estimate::expanding(capacity).min(self.room());
        let mut memory = Reservation::default();
        // Twice that is asked for as the peak, which leaves room to read what is expanded.
        self.reserve(&mut memory, share, bytes, 2 * bytes).await?;

        let body = body.clone();
        let limit = self.engine.max_body;
        let job = move || {
            let mut decoder = Decoder::new(&body.bytes, compression)?;
            let mut kept = Vec::with_capacity(capacity);
            let mut length = 0;
            while let step @ [_, ..] = decoder.next(STEP_BYTES)? {
                length += step.len();
                if length > limit {
                    let limit = ByteSize(limit as u64);
                    let detail = format!("the body expands to more than --max-body, {limit}");
                    return Err(Error::new(Code::TooLarge, detail));
                }
                if length <= capacity {
                    kept.extend_from_slice(step);
                }
            }
            memory.shrink_to(kept.len());
            let expanded = Body {
                numbers: scan::count_numbers(&kept),
                bytes: kept.into(),
                memory,
            };
            Ok((expanded, length))
        };
        self.run(Stage::Read, job).await
    }
}
