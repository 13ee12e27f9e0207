//! One request on its way through the engine: what it holds, and how it waits for more.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use prometheus_client::metrics::gauge::Gauge;
use tokio::time::timeout;

use super::admission::{Claim, Lane, Permit, Share};
use super::estimate::Plan;
use super::{Code, Engine, Error};
use crate::budget::Reservation;
use crate::instances::{Key, Structure};
use crate::parallel::SERIAL_VALUES;
use crate::report::{Stage, timed};

/// How long a request may wait for memory and threads, over all of its steps.
const MAX_WAIT: Duration = Duration::from_secs(10);

/// The most input for a small request. At two bytes a value, it is too little to share out.
pub const SMALL_BYTES: usize = 2 * SERIAL_VALUES;

/// The most input for a request that costs less than waking a thread.
const TINY_BYTES: usize = 4096;

pub struct Task {
    pub engine: Arc<Engine>,
    pub plan: Plan,
    /// How long it has waited for memory and threads.
    pub waited: Duration,
    /// Where its jobs run, outside a build.
    pub lane: Lane,
    /// Held from the first job of a large build to the last.
    build_permit: Option<Permit>,
    /// A large build's claim on its peak, which includes the reply.
    pub claim: Claim,
    /// How much it has received since it last let other tasks run.
    pub unyielded: usize,
    /// The stored instance that it uses, if any.
    pub stored: Option<Key>,
    /// The structure that it uses. A stored one is let go whenever the task waits for memory or
    /// for its client, so that it can be evicted meanwhile.
    pub structure: Option<Arc<Structure>>,
}

impl Task {
    pub fn new(engine: &Arc<Engine>, plan: Plan) -> Self {
        Self {
            engine: engine.clone(),
            plan,
            waited: Duration::ZERO,
            lane: Lane::Queries,
            build_permit: None,
            claim: Claim::NONE,
            unyielded: 0,
            stored: None,
            structure: None,
        }
    }

    /// Picks the lane for work on `bytes` of input.
    pub fn choose_lane(&mut self, bytes: usize) {
        self.lane = if bytes <= TINY_BYTES {
            Lane::Tiny
        } else if bytes <= SMALL_BYTES {
            Lane::Small
        } else {
            Lane::Queries
        };
    }

    /// The share of small requests if this is one, and otherwise `large`.
    pub fn small_or(&self, large: Share) -> Share {
        let limits = &self.engine.memory.limits;
        if self.lane != Lane::Queries && limits.is_small_work(self.plan.peak()) {
            Share::SmallWork
        } else {
            large
        }
    }

    /// Waits until a large build's peak fits beside the builds under way. A small one goes ahead.
    pub async fn claim_peak(&mut self) -> Result<(), Error> {
        if self.lane == Lane::Queries {
            let engine = self.engine.clone();
            self.claim = self.wait(engine.memory.claim(self.plan.peak())).await?;
        }
        Ok(())
    }

    /// Waits for a place in the lane of builds, where a large build's jobs then run until
    /// [`end_build`](Self::end_build). Its peak must have been claimed.
    pub async fn begin_build(&mut self) -> Result<(), Error> {
        if self.lane == Lane::Queries {
            let engine = self.engine.clone();
            self.build_permit = Some(self.wait(engine.lanes.permit(Lane::Builds)).await?);
        }
        Ok(())
    }

    pub fn end_build(&mut self) {
        self.build_permit = None;
    }

    /// Runs `job` off the runtime's threads. It must own the reservations for what it allocates.
    pub async fn run<T: Send + 'static>(
        &mut self,
        stage: Stage,
        job: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let engine = self.engine.clone();
        let permit = match &self.build_permit {
            Some(permit) => permit.clone(),
            None => self.wait(engine.lanes.permit(self.lane)).await?,
        };
        if self.lane == Lane::Queries && engine.allocator.needs_purge(&engine.memory) {
            // A purge can take a tenth of a second. A build waits for it, since it is about to
            // touch much memory, and a batch goes ahead.
            let purging = engine.purge();
            if self.build_permit.is_some() {
                timed(stage, purging).await.ok();
            }
        }
        let outcome = timed(stage, engine.lanes.run(permit, job)).await;
        outcome.ok_or_else(Error::internal)?
    }

    /// The most working memory that it could ever have, beside its structure.
    pub fn room(&self) -> usize {
        let structure = self
            .structure
            .as_ref()
            .map_or(0, |held| held.memory.bytes());
        self.engine.memory.limits.work.saturating_sub(structure)
    }

    /// Waits until `held` is `bytes` of `share`, of which the task may later want up to `peak`.
    /// It then has its structure in hand, if it has one.
    pub async fn reserve(
        &mut self,
        held: &mut Reservation,
        share: Share,
        bytes: usize,
        peak: usize,
    ) -> Result<(), Error> {
        self.find_stored().await?;
        if matches!(share, Share::Structures | Share::Batches) && bytes > self.room() {
            return Err(self.never_fits());
        }
        let engine = self.engine.clone();
        let memory = &engine.memory;
        loop {
            let changed = memory.changed(share);
            // While the share is full, fetching the structure would only evict somebody else's.
            if memory.share_allows(held, share, peak.max(bytes)) {
                self.find_stored().await?;
                if memory.try_reserve(held, share, bytes, peak) {
                    return Ok(());
                }
            }
            if self.stored.is_some() {
                self.structure = None;
            }
            // A `solve` answers on the threads that built for it, which are awake. But slow readers
            // may hold this share for long, and must not hold up other builds.
            if share == Share::Batches {
                self.end_build();
            }
            self.wait(changed).await?;
        }
    }

    pub fn never_fits(&self) -> Error {
        let advice = self.plan.enough_mebibytes();
        let detail = format!(
            "this request needs more memory than the server has for one; raise --memory to \
             {advice}MiB, which is enough for it, or use a smaller instance or batch"
        );
        Error::new(Code::TooLarge, detail)
    }

    /// Waits for a turn or for memory, and gives up once the task has waited too long in all.
    pub async fn wait<T>(&mut self, turn: impl Future<Output = T>) -> Result<T, Error> {
        let mut turn = pin!(turn);
        if let Some(granted) = turn.as_mut().now_or_never() {
            return Ok(granted);
        }
        let _waiting = Waiting::counted_in(&self.engine.metrics.requests_waiting);
        let began = Instant::now();
        let left = MAX_WAIT.saturating_sub(self.waited);
        let outcome = timed(Stage::Wait, timeout(left, turn)).await;
        self.waited += began.elapsed();
        outcome.map_err(|_| Error::overloaded())
    }
}

/// Counts a request in a gauge until it is dropped.
struct Waiting<'a>(&'a Gauge);

impl<'a> Waiting<'a> {
    fn counted_in(gauge: &'a Gauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}
