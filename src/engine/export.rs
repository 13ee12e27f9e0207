//! Describing and exporting an instance. Neither needs a structure, so both work at any size.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use super::admission::{InputKind, WaitTimer};
use super::loader::Loader;
use super::reply::Reply;
use crate::budget::Reservation;
use crate::error::Error;
use crate::formats::write::{Piece, Writer, length_of};
use crate::formats::{Format, Skipped};
use crate::instances::{Download, Key, record};
use crate::ops::{Body, Description, Estimate, Operation, Output, Request, Sizes, Usage, estimate};
use crate::parallel::SERIAL_VALUES;
use crate::report::{Stage, timed};
use crate::solvers::Solver;

/// The largest chunk that the store gives.
const CHUNK_BYTES: usize = 1 << 20;

/// How much of a chunk is worked on at a time.
const SLICE_BYTES: usize = SERIAL_VALUES * size_of::<i64>();

/// Writes out a cached instance of `size` values.
pub struct Export {
    pub size: usize,
    pub writer: Writer,
}

impl Operation for Export {
    type Output = Output;

    fn estimate(&self, _: &Request, _: &Sizes) -> Estimate {
        Estimate::of_batch(estimate::writing(self.size, self.writer.format()))
    }

    fn run(
        mut self,
        request: &Request,
        _: Body,
        stored: Option<&dyn Solver>,
        _: &mut Usage,
    ) -> Result<Output, Error> {
        let instance = stored.ok_or_else(Error::internal)?.instance();
        self.writer
            .open_instance(request.problem, instance.parameter());
        self.writer.values(instance.values());
        self.writer.close_list();
        Ok(Output::written(self.writer, Skipped::default()))
    }
}

/// Describes an instance from its record.
pub async fn describe(loader: &Arc<Loader>, key: Key) -> Result<Description, Error> {
    let mut record = RecordStream::open(loader, key, None).await?;
    while record.next().await?.is_some() {}
    Ok(record.description())
}

/// Writes out an instance from its record, which is fetched twice. The first pass refuses a damaged
/// one before any of it is sent, and counts the reply, so that a client can tell if the second is
/// cut short.
pub async fn from_store(loader: &Arc<Loader>, key: Key, writer: Writer) -> Result<Reply, Error> {
    let format = writer.format();
    let mut counting = RecordStream::open(loader, key, Some(writer.clone())).await?;
    let mut length = 0;
    while let Some(pieces) = counting.next().await? {
        length += length_of(&pieces);
    }
    drop(counting);
    let sending = RecordStream::open(loader, key, Some(writer)).await?;
    Ok(Reply {
        format,
        length,
        pieces: sending.into_pieces(length).boxed(),
        skipped: Skipped::default(),
        refusal: None,
    })
}

/// A record on its way from the store, of which only one chunk is in memory at a time.
struct RecordStream {
    loader: Arc<Loader>,
    key: Key,
    download: Download,
    /// What is left of the latest chunk.
    chunk: Bytes,
    /// How many bytes of the record are still to be read.
    unread: usize,
    reader: record::Reader,
    /// What writes the values out, if they are wanted.
    writer: Option<Writer>,
    _memory: Reservation,
}

impl RecordStream {
    async fn open(loader: &Arc<Loader>, key: Key, writer: Option<Writer>) -> Result<Self, Error> {
        let download = loader.download(key).await?;
        if record::values_in(key.problem, download.size) == 0 {
            return Err(loader.corrupt(key));
        }
        let slice = download.size.min(SLICE_BYTES);
        let written = estimate::writing(slice / size_of::<i64>(), Format::Json);
        let bytes = download.size.min(CHUNK_BYTES) + slice + written;
        let mut memory = Reservation::default();
        let timer = WaitTimer::default();
        let admission = &loader.admission;
        admission
            .reserve_input(&mut memory, InputKind::Query, bytes, Some(bytes), &timer)
            .await?;
        Ok(Self {
            loader: loader.clone(),
            key,
            unread: download.size,
            download,
            chunk: Bytes::new(),
            reader: record::Reader::new(key.problem),
            writer,
            _memory: memory,
        })
    }

    /// The next part of the export, which is empty with no writer. The last part is given only if
    /// the record matches its id.
    async fn next(&mut self) -> Result<Option<Vec<Piece>>, Error> {
        if self.unread == 0 {
            return Ok(None);
        }
        while self.chunk.is_empty() {
            let chunk = timed(Stage::Store, self.download.chunks.try_next()).await?;
            self.chunk = chunk.ok_or_else(|| self.loader.corrupt(self.key))?;
        }
        let length = self.chunk.len().min(SLICE_BYTES).min(self.unread);
        let slice = self.chunk.split_to(length);
        self.unread -= length;

        let problem = self.key.problem;
        let mut reader = self.reader.clone();
        let mut writer = self.writer.take();
        let job = move || {
            let values = reader.push(&slice);
            if let Some(writer) = writer.as_mut().filter(|_| !values.is_empty()) {
                writer.open_instance(problem, reader.parameter());
                writer.values(&values);
            }
            (reader, writer)
        };
        let lanes = &self.loader.admission.lanes;
        let timer = WaitTimer::default();
        (self.reader, self.writer) = timed(Stage::Read, lanes.run_small(&timer, job)).await?;

        if self.unread > 0 {
            return Ok(Some(self.writer.as_mut().map_or(Vec::new(), Writer::take)));
        }
        if !self.reader.is_whole(self.key.id) {
            return Err(self.loader.corrupt(self.key));
        }
        Ok(Some(self.writer.take().map_or(Vec::new(), |mut writer| {
            writer.close_list();
            writer.finish()
        })))
    }

    fn description(&self) -> Description {
        let Key { problem, id } = self.key;
        Description {
            id,
            problem,
            size: record::values_in(problem, self.download.size),
            parameter: self.reader.parameter(),
        }
    }

    /// The export, which reaches `length` bytes only if the record matches its id.
    fn into_pieces(self, length: usize) -> impl Stream<Item = Result<Bytes, Error>> {
        let step = move |(mut record, sent): (Self, usize)| async move {
            let Some(pieces) = record.next().await? else {
                return Ok(None);
            };
            let sent = sent + length_of(&pieces);
            // Damage since the first pass can lengthen the text, and so fill the reply early.
            if sent >= length && record.unread > 0 {
                return Err(record.loader.corrupt(record.key));
            }
            Ok(Some((pieces, (record, sent))))
        };
        let as_bytes =
            |pieces: Vec<Piece>| stream::iter(pieces).map(|piece| Ok(Bytes::from_owner(piece)));
        stream::try_unfold((self, 0), step)
            .map_ok(as_bytes)
            .try_flatten()
    }
}
