//! Receiving a body, and finding out how much it holds, before any memory is reserved for its job.

use bytes::Bytes;
use bytesize::ByteSize;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::admission::{Admission, InputKind, Requirements, SMALL_BYTES, WaitTimer};
use super::advice::MemoryAdvice;
use super::buffer::ReservedBuffer;
use crate::budget::Reservation;
use crate::error::Error;
use crate::formats::{Census, Compression, Format, MAX_WINDOW, Measured, Shape};
use crate::ops::{Body, Request, Sizes};
use crate::report::{Stage, timed};

/// How much an upload receives before it lets other connections go first.
const YIELD_BYTES: usize = 512 * 1024;

/// Few bodies of numbers expand to more than this many times their length.
const USUAL_EXPANSION: usize = 16;

/// zstd's window at every level that needs neither `--ultra` nor `--long`.
const USUAL_WINDOW: usize = 8 << 20;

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
pub struct Received {
    pub body: Body,
    pub memory: Reservation,
}

/// Takes in the body of one request.
pub struct BodyReceiver<'a> {
    pub admission: &'a Admission,
    pub request: &'a Request,
    pub timer: &'a WaitTimer,
    pub max_body: usize,
    /// The most working memory that the request could have, beside its stored instance.
    pub room: usize,
    pub advice: MemoryAdvice,
}

impl BodyReceiver<'_> {
    /// The body, with the census of what it expands to.
    pub async fn receive(&self, mut upload: Upload) -> Result<(Received, Census), Error> {
        let label = self.request.label;
        let is_text = label.compression.is_none() && label.format != Some(Format::Binary);
        let kind = match self.request.shape {
            Shape::Instance => InputKind::Create,
            Shape::Batch | Shape::Solve => InputKind::Query,
        };
        self.check_length(upload.length.unwrap_or(0))?;

        let limit = self.max_body.min(self.admission.memory.shares.input);
        let mut buffer = ReservedBuffer::new(kind, upload.length, limit);
        let mut census = self.empty_census();
        let mut yielded_at = 0;
        while let Some(chunk) = timed(Stage::Receive, upload.chunks.try_next()).await? {
            let length = buffer.bytes.len() + chunk.len();
            self.check_length(length)?;
            buffer.push(&chunk, self.admission, self.timer).await?;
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
        let received = Received {
            body: buffer.bytes.into(),
            memory: buffer.memory,
        };
        match label.compression {
            Some(compression) => self.measure(received, compression).await,
            None => Ok((received, census)),
        }
    }

    /// The real sizes of a body whose `rough` ones are too large. This costs a whole reading.
    pub async fn recount(
        &self,
        received: Received,
        rough: Sizes,
    ) -> Result<(Received, Sizes), Error> {
        let is_exact = self.request.label.format == Some(Format::Binary);
        if is_exact || rough.reading > self.room {
            return Ok((received, rough));
        }
        let request = self.request.clone();
        let length = received.body.longest_length();
        let recount = move |body: &Body| rough.recount(&request, body);
        self.inspect(received, rough.reading, length, recount).await
    }

    /// Expands a body and counts it, and keeps nothing. No size that it states is taken on trust.
    ///
    /// A decoder takes the lesser of the length and the window, and reserving that may evict the
    /// cache. So both start at what is usual, and one is raised only for a body that has passed it.
    async fn measure(
        &self,
        mut received: Received,
        compression: Compression,
    ) -> Result<(Received, Census), Error> {
        let sent = received.body.bytes.len();
        let limit = self.max_body.min(self.room);
        let usual_length = (USUAL_EXPANSION * sent).max(SMALL_BYTES);
        let mut max_length = usual_length.min(limit);
        let mut max_window = USUAL_WINDOW;
        loop {
            let bytes = compression.measuring_bytes(max_length, max_window);
            // A short body that expands as usual stays among the small requests.
            let length = if max_length <= usual_length {
                sent
            } else {
                max_length
            };
            let empty = self.empty_census();
            let measure =
                move |body: &Body| compression.measure(&body.bytes, empty, max_length, max_window);
            let measured;
            (received, measured) = self
                .inspect(received, bytes.min(self.room), length, measure)
                .await?;
            match measured {
                Measured::Whole(census) => {
                    received.body.expanded_length = census.length;
                    return Ok((received, census));
                }
                Measured::TooLong if max_length < limit => max_length = limit,
                Measured::TooLong => return Err(self.expands_too_far()),
                Measured::WindowTooLarge if max_window < MAX_WINDOW => max_window = MAX_WINDOW,
                Measured::WindowTooLarge => return Err(Compression::window_refusal()),
            }
        }
    }

    /// Lends the body to a job that takes `bytes` of memory to look at `length` bytes.
    async fn inspect<T: Send + 'static>(
        &self,
        received: Received,
        bytes: usize,
        length: usize,
        look: impl FnOnce(&Body) -> Result<T, Error> + Send + 'static,
    ) -> Result<(Received, T), Error> {
        let Admission { memory, lanes, .. } = self.admission;
        let requirements = Requirements::to_measure(bytes, length, &memory.shares);
        let permit = self.admission.permit(requirements, self.timer).await?;
        let job = move || (look(&received.body), received);
        let ((outcome, received), _) =
            timed(Stage::Read, lanes.run(permit, self.timer, job)).await?;
        Ok((received, outcome?))
    }

    fn empty_census(&self) -> Census {
        Census::new(self.request.column.is_some())
    }

    fn check_length(&self, length: usize) -> Result<(), Error> {
        if length > self.max_body {
            let limit = ByteSize(self.max_body as u64);
            return Err(Error::too_large(format!(
                "the body is larger than --max-body, {limit}; send less, or raise --max-body"
            )));
        }
        if length > self.admission.memory.shares.input {
            return Err(self.advice.refusal());
        }
        Ok(())
    }

    fn expands_too_far(&self) -> Error {
        if self.room < self.max_body {
            return self.advice.refusal();
        }
        let limit = ByteSize(self.max_body as u64);
        Error::too_large(format!("the body expands to more than --max-body, {limit}"))
    }
}
