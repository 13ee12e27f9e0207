//! Receiving a body or a record. Its memory follows the bytes that have arrived, not the length declared.

use bytes::Bytes;
use bytesize::ByteSize;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::admission::{Inflow, Patience};
use super::{Engine, Footprint};
use crate::budget::Reservation;
use crate::error::Error;
use crate::formats::{Buffer, Census, Format, Shape};
use crate::ops::{Body, Request};
use crate::report::{Stage, timed};

/// How much an upload receives before it lets other connections go first.
const YIELD_BYTES: usize = 512 * 1024;

/// The system backs a buffer with memory as it fills, at most this much at a time.
const HUGE_PAGE: usize = 2 << 20;

/// How much larger a buffer gets each time that it is full, and its least size.
const GROWTH: usize = 4;
const MIN_BUFFER: usize = 4096;

/// A body's bytes, as they arrive.
pub struct Upload {
    pub chunks: BoxStream<'static, Result<Bytes, Error>>,
    /// The length that the sender has declared. The chunks never add up to more.
    pub length: Option<usize>,
}

impl From<Vec<u8>> for Upload {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            length: Some(bytes.len()),
            chunks: stream::iter([Ok(bytes.into())]).boxed(),
        }
    }
}

/// A whole body, with the memory that it takes.
pub(super) struct Received {
    pub body: Body,
    /// Of the expanded body, once that has been measured.
    pub census: Census,
    pub memory: Reservation,
}

/// A buffer that is being filled, with the memory that it takes.
#[derive(Default)]
pub(super) struct Inbox {
    pub bytes: Buffer,
    pub memory: Reservation,
}

impl Engine {
    pub(super) async fn receive(
        &self,
        mut upload: Upload,
        request: &Request,
        footprint: Footprint,
        patience: &Patience,
    ) -> Result<Received, Error> {
        let label = request.label;
        let is_text = label.compression.is_none() && label.format != Some(Format::Binary);
        let inflow = match request.shape {
            Shape::Instance => Inflow::Instances,
            Shape::Batch | Shape::Solve => Inflow::Queries,
        };
        self.check_length(upload.length.unwrap_or(0), footprint)?;

        let mut inbox = Inbox::default();
        let mut census = Census::new(request.column.is_some());
        let mut yielded_at = 0;
        while let Some(chunk) = timed(Stage::Receive, upload.chunks.try_next()).await? {
            let length = inbox.bytes.len() + chunk.len();
            self.check_length(length, footprint)?;
            self.keep(&chunk, &mut inbox, inflow, upload.length, patience)
                .await?;
            // Numbers are counted while the chunk is still in the processor's cache.
            if is_text {
                census.add(&chunk);
            } else {
                census = Census::binary(length);
            }
            // hyper uses its buffer again only if nobody holds a part of it.
            drop(chunk);
            // Left to itself, a fast upload would keep its thread of the runtime for 16 MiB at a time.
            if length - yielded_at >= YIELD_BYTES {
                yielded_at = length;
                tokio::task::yield_now().await;
            }
        }
        Ok(Received {
            body: inbox.bytes.into(),
            census,
            memory: inbox.memory,
        })
    }

    /// Adds `chunk` to `inbox`, once there is memory for it. The whole is `declared` bytes long.
    pub(super) async fn keep(
        &self,
        chunk: &[u8],
        inbox: &mut Inbox,
        inflow: Inflow,
        declared: Option<usize>,
        patience: &Patience,
    ) -> Result<(), Error> {
        let length = inbox.bytes.len() + chunk.len();
        let most = declared.unwrap_or(self.max_body.min(self.memory.limits.input));
        let capacity = capacity(length, most);
        let backed = length.next_multiple_of(HUGE_PAGE).min(capacity);
        self.reserve_input(&mut inbox.memory, inflow, backed, declared, patience)
            .await?;
        inbox.bytes.grow_to(capacity);
        inbox.bytes.extend_from_slice(chunk);
        Ok(())
    }

    fn check_length(&self, length: usize, footprint: Footprint) -> Result<(), Error> {
        if length > self.max_body {
            let limit = ByteSize(self.max_body as u64);
            return Err(Error::too_large(format!(
                "the body is larger than --max-body, {limit}; send less, or raise --max-body"
            )));
        }
        if length > self.memory.limits.input {
            return Err(footprint.refusal());
        }
        Ok(())
    }
}

/// The capacity for a buffer that must hold `length` bytes now, and will hold at most `most`.
fn capacity(length: usize, most: usize) -> usize {
    let mut capacity = most.max(length);
    while capacity / GROWTH >= length.max(MIN_BUFFER) {
        capacity /= GROWTH;
    }
    capacity
}
