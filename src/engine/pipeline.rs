//! A large binary batch, answered while it arrives and sent back in the pieces that it came in.
//!
//! The general path waits for the whole body and then copies it twice more, into values and into a
//! reply. Binary needs neither copy. The reply still waits for the last piece, because a batch is
//! all or nothing.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::task::JoinHandle;

use super::admission::{Lane, Share};
use super::task::{SMALL_BYTES, Task};
use super::{Accepted, Error, Reply, Request, Upload};
use crate::budget::Reservation;
use crate::cpu::Isa;
use crate::formats::binary::{Gatherer, Part};
use crate::formats::write::Piece;
use crate::formats::{Format, Skipped};
use crate::instances::Structure;
use crate::parallel::{self, PIECE};
use crate::report::{self, Stage, timed};
use crate::solvers::{MAX_COUNT, ParameterValue};

/// The fewest queries that are worth a job of their own while more are on their way.
const EARLY_QUERIES: usize = 16 * PIECE;

/// A job that was started early. It ends with `None` if it panicked.
type EarlyJob = JoinHandle<Option<Result<Part, Error>>>;

impl Task {
    /// The number of queries, if this is such a batch for the stored structure in hand.
    pub fn pipelined_count(
        &self,
        request: &Request,
        length: Option<usize>,
        accepted: &Accepted,
    ) -> Option<usize> {
        let length = length.filter(|&length| length > SMALL_BYTES)?;
        let count = length / size_of::<i64>();
        let is_binary = request.label.format == Some(Format::Binary)
            && request.label.compression.is_none()
            && request.column.is_none()
            && accepted.or(Format::Binary) == Format::Binary;
        let is_whole = length.is_multiple_of(size_of::<i64>()) && count <= MAX_COUNT;
        // A batch that gains by being sorted must be in one piece.
        let is_sorted_first = self.structure.as_ref()?.solver.sorts_batch_of(count);
        (is_binary && is_whole && !is_sorted_first).then_some(count)
    }

    pub async fn answer_pipelined(
        &mut self,
        request: &Request,
        mut upload: Upload,
        count: usize,
    ) -> Result<Reply, Error> {
        self.structure = None;
        report::record(|report| report.queries = Some(count));
        let mut gatherer = Gatherer::new(count);
        let mut memory = Reservation::default();
        let mut jobs = Vec::new();
        let receiving = async {
            self.check_length(gatherer.length())?;
            while let Some(chunk) = self.next_chunk(&mut upload).await? {
                let bytes = gatherer.bytes_with(&chunk);
                self.reserve_input(&mut memory, bytes, upload.length)
                    .await?;
                gatherer.push(&chunk);
                jobs.extend(self.answer_early(request, &mut gatherer));
            }
            let rest = gatherer.finish()?;
            let length = memory.bytes();
            self.reserve(&mut memory, Share::Batches, length, length)
                .await?;
            Ok::<_, Error>(rest)
        };
        // Whatever has happened, the jobs end before their memory is given back.
        let last = match receiving.await {
            Ok(rest) => self.answer_rest(request, rest).await,
            Err(error) => {
                join_all(jobs).await;
                return Err(error);
            }
        };
        let mut pieces = Vec::new();
        let early = timed(Stage::Answer, join_all(jobs)).await;
        let early = early
            .into_iter()
            .map(|job| job.ok().flatten().ok_or_else(Error::internal)?);
        for part in early.chain([last]) {
            pieces.extend(part?.pieces.into_iter().map(Piece::Binary));
        }
        Ok(Reply::new(
            Format::Binary,
            pieces,
            memory,
            Skipped::default(),
        ))
    }

    /// Starts on the queries that have come, if there are enough and nothing must be waited for.
    fn answer_early(&self, request: &Request, gatherer: &mut Gatherer) -> Option<EarlyJob> {
        if gatherer.ready() < EARLY_QUERIES {
            return None;
        }
        let engine = self.engine.clone();
        let permit = engine.lanes.permit(Lane::Queries).now_or_never()?;
        let structure = engine.instances.cache.get(self.stored?)?;
        let job = job(structure, request, gatherer.take_ready());
        Some(tokio::spawn(
            async move { engine.lanes.run(permit, job).await },
        ))
    }

    async fn answer_rest(&mut self, request: &Request, rest: Part) -> Result<Part, Error> {
        let structure = self.take_structure().await?;
        self.run(Stage::Answer, job(structure, request, rest)).await
    }
}

/// A job that replaces a part's queries by their answers.
fn job(
    structure: Arc<Structure>,
    request: &Request,
    mut part: Part,
) -> impl FnOnce() -> Result<Part, Error> + Send + use<> {
    let parameter = request.parameter.map(ParameterValue::Once);
    let label = request.label;
    move || {
        let solver = &structure.solver;
        let parameter = parameter.as_ref();
        let count = part.pieces.len() * PIECE;
        solver.check_given(count, parameter)?;
        let pieces = (part.first..).step_by(PIECE).zip(&mut part.pieces);
        let answer = |(first, piece): (usize, &mut Vec<i64>)| {
            solver.answer_part(Isa::best(), first, piece, parameter)
        };
        let outcome: Result<(), _> = parallel::map(count, pieces, answer).into_iter().collect();
        outcome.map_err(|rejection| label.refusal(rejection))?;
        Ok(part)
    }
}
