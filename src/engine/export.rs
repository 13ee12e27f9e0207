//! Describing and exporting an instance. Neither builds anything, so both work at any size.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::admission::Share;
use super::estimate::{self, Output, Plan};
use super::task::Task;
use super::{Engine, Error, Reply};
use crate::budget::Reservation;
use crate::formats::write::{Piece, Writer};
use crate::formats::{Format, Shape, Skipped};
use crate::instances::{Download, Id, Key, record};
use crate::report::{Stage, timed};
use crate::solvers::{Instance, Problem};

#[derive(Debug, Clone, Copy)]
pub struct Description {
    pub id: Id,
    pub problem: &'static Problem,
    /// The number of distinct values.
    pub size: usize,
    pub parameter: Option<i64>,
}

impl Description {
    pub(super) fn of(id: Id, instance: &Instance) -> Self {
        Self {
            id,
            problem: instance.problem(),
            size: instance.values().len(),
            parameter: instance.parameter(),
        }
    }

    /// The parameter with its name.
    pub fn named_parameter(&self) -> Option<(&'static str, i64)> {
        Some((self.problem.parameter?.field.name, self.parameter?))
    }

    /// Writes an export as far as its first value.
    fn begin_export(&self, writer: &mut Writer) {
        if let Some((name, value)) = self.named_parameter() {
            writer.integer(name, value);
        }
        writer.open_list(self.problem.list.name);
    }
}

impl Engine {
    pub async fn describe(self: &Arc<Self>, key: Key) -> Result<Description, Error> {
        match self.cached(key).await {
            Some(structure) => Ok(Description::of(key.id, structure.solver.instance())),
            None => self.verify(key).await,
        }
    }

    /// The sorted values. In JSON they make an instance that can be posted again.
    pub async fn export(
        self: &Arc<Self>,
        key: Key,
        format: Format,
        quoted: bool,
    ) -> Result<Reply, Error> {
        let mut writer = Writer::new(format, quoted);
        let mut task = self.export_task(key);
        task.structure = self.cached(key).await;
        if let Some(structure) = &task.structure {
            let description = Description::of(key.id, structure.solver.instance());
            let fits = estimate::writing(description.size, format) <= task.room();
            if fits || !self.instances.has_store() {
                task.stored = Some(key);
                description.begin_export(&mut writer);
                return task.export_cached(description.size, writer).await;
            }
        }
        drop(task);

        // The record is fetched twice, so that a damaged one is refused before any of it is sent.
        self.verify(key).await?.begin_export(&mut writer);
        let relay = Relay::open(self.export_task(key), key).await?;
        Ok(Reply {
            format,
            length: None,
            pieces: relay.into_pieces(writer).boxed(),
            skipped: Skipped::default(),
        })
    }

    /// Reads a record through, and describes it if it matches its id.
    async fn verify(self: &Arc<Self>, key: Key) -> Result<Description, Error> {
        let mut relay = Relay::open(self.export_task(key), key).await?;
        while relay.next(drop).await?.is_some() {}
        relay.finish()
    }

    /// Values take the same memory to send as a batch's answers do.
    fn export_task(self: &Arc<Self>, key: Key) -> Task {
        Task::new(self, Plan::new(key.problem, Shape::Batch, Output::Answers))
    }
}

impl Task {
    async fn export_cached(&mut self, size: usize, mut writer: Writer) -> Result<Reply, Error> {
        let format = writer.format();
        self.plan.note_numbers(size, 0);
        self.choose_lane(size * size_of::<i64>());
        let share = self.small_or(Share::Batches);
        let bytes = estimate::writing(size, format);
        let mut memory = Reservation::default();
        self.reserve(&mut memory, share, bytes, bytes).await?;

        let structure = self.take_structure().await?;
        let job = move || {
            writer.values(structure.solver.instance().values());
            writer.close_list();
            Ok(Reply::written(writer, memory, Skipped::default()))
        };
        self.run(Stage::Answer, job).await
    }
}

/// A record on its way from the store, of which only one chunk is in memory at a time.
struct Relay {
    task: Task,
    key: Key,
    download: Download,
    reader: record::Reader,
    _memory: Reservation,
}

impl Relay {
    async fn open(mut task: Task, key: Key) -> Result<Self, Error> {
        let download = task.engine.download(key).await?;
        let bytes = estimate::relaying(download.size);
        task.plan.note_numbers(0, bytes);
        task.choose_lane(download.size);
        let share = task.small_or(Share::Batches);
        let mut memory = Reservation::default();
        task.reserve(&mut memory, share, bytes, bytes).await?;
        Ok(Self {
            task,
            key,
            download,
            reader: record::Reader::new(key.problem),
            _memory: memory,
        })
    }

    /// Runs `job` on the values of the next chunk, if there is one.
    async fn next<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(Vec<i64>) -> T + Send + 'static,
    ) -> Result<Option<T>, Error> {
        let Some(chunk) = timed(Stage::Store, self.download.chunks.try_next()).await? else {
            return Ok(None);
        };
        // A record may have thousands of chunks, so each gets a deadline of its own.
        self.task.waited = Duration::ZERO;
        self.task.choose_lane(chunk.len());
        let mut reader = self.reader.clone();
        let job = move || {
            let outcome = job(reader.push(&chunk));
            Ok((reader, outcome))
        };
        let (reader, outcome) = self.task.run(Stage::Read, job).await?;
        self.reader = reader;
        Ok(Some(outcome))
    }

    fn finish(self) -> Result<Description, Error> {
        let Key { problem, id } = self.key;
        if !self.reader.is_whole(id) {
            return Err(self.task.engine.corrupt(self.key));
        }
        Ok(Description {
            id,
            problem,
            size: record::values_in(problem, self.download.size),
            parameter: self.reader.parameter(),
        })
    }

    /// The rest of an export. It fails before its end if the record no longer matches its id.
    fn into_pieces(self, writer: Writer) -> impl futures_util::Stream<Item = Result<Bytes, Error>> {
        let step = async |state: Option<(Self, Writer)>| {
            let Some((mut relay, mut writer)) = state else {
                return Ok::<_, Error>(None);
            };
            let mut copy = writer.clone();
            let write = move |values: Vec<i64>| {
                copy.values(&values);
                copy
            };
            match relay.next(write).await? {
                Some(mut writer) => Ok(Some((writer.take(), Some((relay, writer))))),
                None => {
                    relay.finish()?;
                    writer.close_list();
                    Ok(Some((writer.finish(), None)))
                }
            }
        };
        let as_bytes =
            |pieces: Vec<Piece>| stream::iter(pieces).map(|piece| Ok(Bytes::from_owner(piece)));
        stream::try_unfold(Some((self, writer)), step)
            .map_ok(as_bytes)
            .try_flatten()
    }
}
