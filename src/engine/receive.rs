//! Receiving a body. Its memory follows the bytes that have arrived, not the length declared.

use bytes::Bytes;
use bytesize::ByteSize;
use futures_util::TryStreamExt;

use super::admission::Share;
use super::task::{SMALL_BYTES, Task};
use super::{Code, Error, Label, Request, Upload, estimate};
use crate::budget::Reservation;
use crate::formats::{Format, scan};
use crate::report::{Stage, timed};

/// How much an upload receives before it lets other connections go first.
const YIELD_BYTES: usize = 512 * 1024;

/// A whole body, with the memory that it takes.
pub struct Body {
    pub bytes: Bytes,
    /// How many runs of digits it has, if it is text.
    pub numbers: usize,
    pub memory: Reservation,
}

impl Task {
    /// Notes what is known of a body before it comes, so that a refusal's advice covers it.
    pub fn expect(&mut self, declared: Option<usize>, label: Label) {
        let max_body = self.engine.max_body;
        let sent = declared.unwrap_or(max_body).min(max_body);
        let expanded = label.compression.map(|_| max_body);
        self.plan.note_unseen(label.format, sent, expanded);
    }

    /// Receives a request's body, and picks the lane for the work on it.
    pub async fn receive(&mut self, mut upload: Upload, request: &Request) -> Result<Body, Error> {
        let is_plain = request.label.compression.is_none();
        let is_text = is_plain && request.label.format != Some(Format::Binary);
        let declared = upload.length;
        self.check_length(declared.unwrap_or(0))?;
        let most = declared.unwrap_or(self.engine.max_body.min(self.engine.memory.limits.input));

        let mut buffer = Vec::new();
        let mut whole = None;
        let mut numbers = 0;
        let mut memory = Reservation::default();
        while let Some(chunk) = self.next_chunk(&mut upload).await? {
            let length = buffer.len() + chunk.len();
            self.check_length(length)?;
            let capacity = estimate::buffer_capacity(length, most);
            let bytes = estimate::buffer(length, capacity);
            self.reserve_input(&mut memory, bytes, declared).await?;
            // Numbers are counted while the chunk is still in the processor's cache.
            if is_text {
                numbers += scan::count_numbers_after(buffer.last(), &chunk);
            }
            if declared == Some(chunk.len()) {
                whole = Some(chunk);
            } else {
                buffer.reserve_exact(capacity - buffer.len());
                buffer.extend_from_slice(&chunk);
            }
        }
        let bytes = whole.unwrap_or_else(|| buffer.into());
        let body = Body {
            bytes,
            numbers,
            memory,
        };
        if is_plain {
            self.choose_lane(body.bytes.len());
            self.note_body(&body, request);
        }
        Ok(body)
    }

    pub async fn next_chunk(&mut self, upload: &mut Upload) -> Result<Option<Bytes>, Error> {
        // Left to itself, a fast upload would keep its thread of the runtime for 16 MiB at a time.
        if self.unyielded >= YIELD_BYTES {
            self.unyielded = 0;
            tokio::task::yield_now().await;
        }
        let chunk = timed(Stage::Receive, upload.chunks.try_next()).await?;
        self.unyielded += chunk.as_ref().map_or(0, Bytes::len);
        Ok(chunk)
    }

    pub fn check_length(&self, length: usize) -> Result<(), Error> {
        let limit = self.engine.max_body;
        if length > limit {
            let limit = ByteSize(limit as u64);
            let detail = format!(
                "the body is larger than --max-body, {limit}; send less, or raise --max-body"
            );
            return Err(Error::new(Code::TooLarge, detail));
        }
        if length > self.engine.memory.limits.input {
            return Err(self.never_fits());
        }
        Ok(())
    }

    /// An upload goes on only while all the rest of it would fit, so those under way can finish.
    pub async fn reserve_input(
        &mut self,
        held: &mut Reservation,
        bytes: usize,
        declared: Option<usize>,
    ) -> Result<(), Error> {
        let engine = self.engine.clone();
        let memory = &engine.memory;
        let (share, peak) = match declared {
            Some(length) if length <= SMALL_BYTES => (Share::SmallInput, length),
            Some(length) => (Share::Input, length),
            None if bytes <= SMALL_BYTES => (Share::SmallInput, SMALL_BYTES),
            None => (Share::Input, memory.limits.undeclared_body()),
        };
        loop {
            let changed = memory.changed(share);
            if memory.try_reserve(held, share, bytes, peak) {
                return Ok(());
            }
            // Two uploads that have both outgrown their guess could wait for each other.
            if bytes > peak {
                return Err(Error::overloaded());
            }
            self.wait(changed).await?;
        }
    }
}
