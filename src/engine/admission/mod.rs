//! Who may use memory and threads, and when. `memory.rs` explains the design.

mod lanes;
mod memory;
mod requirements;
mod shares;
#[cfg(test)]
mod tests;
mod threads;
mod timer;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use prometheus_client::metrics::gauge::Gauge;

use crate::budget::Reservation;
use crate::error::Error;
use crate::instances::{Cache, Key, Structure};
use crate::{allocator, process};
use lanes::{Lanes, Permit};
pub use memory::{Grant, InputKind, Memory};
use requirements::Lane;
pub use requirements::{Requirements, SMALL_BYTES};
pub use shares::Shares;
pub use timer::WaitTimer;

/// Freed memory goes back to the system once no large job has started for this long, which is
/// noticed within twice this. The manual promises four seconds.
const IDLE_PERIOD: Duration = Duration::from_millis(1500);

/// An idle server may hold this much beside its cache, and so much more for each of `--threads`.
/// The manual allows 2 MiB more, which small requests may take between two looks.
const IDLE_BYTES: usize = 62 << 20;
const IDLE_BYTES_PER_THREAD: usize = 6 << 20;

pub struct Admission {
    pub memory: Memory,
    pub lanes: Lanes,
    cache: Arc<Cache>,
    /// What the process may hold beside the cache when it is idle.
    idle_allowance: usize,
}

impl Admission {
    pub fn new(
        memory: usize,
        threads: usize,
        cache: Arc<Cache>,
        waiting: Gauge,
    ) -> io::Result<Self> {
        allocator::keep_freed_pages();
        Ok(Self {
            memory: Memory::new(Shares::of(memory), cache.clone()),
            lanes: Lanes::new(threads, waiting)?,
            cache,
            idle_allowance: IDLE_BYTES + IDLE_BYTES_PER_THREAD * threads,
        })
    }

    /// Waits until a job has its memory and a thread of its lane, and takes both at once.
    ///
    /// If the job uses the instance `key`, its structure is taken from the cache at that moment too.
    /// It is not held during any wait, or two requests could each pin what the other must evict. If
    /// it has been evicted, `reload` is called to put it back.
    pub async fn admit<F: Future<Output = Result<(), Error>>>(
        &self,
        requirements: Requirements,
        key: Option<Key>,
        reload: impl Fn(Key) -> F,
        timer: &WaitTimer,
    ) -> Result<(Permit, Option<Arc<Structure>>), Error> {
        let ticket = self.memory.enqueue(requirements);
        let lane = requirements.lane;
        loop {
            let changed = self.memory.changed_for(requirements);
            // While the share is full, reloading the structure would only evict somebody else's.
            if self.memory.is_turn_of(&ticket) {
                let thread = timer
                    .wait(&self.lanes.waiting, self.lanes.thread(lane))
                    .await?;
                let structure = key.and_then(|key| self.cache.get(key));
                if let (Some(key), None) = (key, &structure) {
                    drop(thread);
                    reload(key).await?;
                    continue;
                }
                if let Some(grant) = self.memory.try_grant(requirements) {
                    let purges = lane != Lane::Small && self.needs_purge();
                    let permit = Permit {
                        thread,
                        grant,
                        purges,
                    };
                    return Ok((permit, structure));
                }
            }
            timer.wait(&self.lanes.waiting, changed).await?;
        }
    }

    /// [`admit`](Self::admit), for a job that uses no stored instance.
    pub async fn permit(
        &self,
        requirements: Requirements,
        timer: &WaitTimer,
    ) -> Result<Permit, Error> {
        let (permit, _) = self
            .admit(requirements, None, |_| async { Ok(()) }, timer)
            .await?;
        Ok(permit)
    }

    /// Waits until `held` is `bytes` of memory for something that is coming in, and that will be
    /// `declared` bytes long.
    pub async fn reserve_input(
        &self,
        held: &mut Reservation,
        kind: InputKind,
        bytes: usize,
        declared: Option<usize>,
        timer: &WaitTimer,
    ) -> Result<(), Error> {
        let peak = match declared {
            Some(length) => length,
            None if bytes <= SMALL_BYTES => SMALL_BYTES,
            None => self.memory.shares.undeclared_body(),
        };
        let kind = if peak <= SMALL_BYTES && kind != InputKind::Record {
            InputKind::Small
        } else {
            kind
        };
        loop {
            let changed = self.memory.input_changed(kind);
            if self.memory.try_reserve_input(held, kind, bytes, peak) {
                return Ok(());
            }
            // Two uploads that have both outgrown their guess could wait for each other.
            if bytes > peak {
                return Err(Error::overloaded());
            }
            timer.wait(&self.lanes.waiting, changed).await?;
        }
    }

    /// Gives freed memory back to the system whenever no large jobs come and there is too much of it.
    /// Runs for ever.
    pub async fn purge_when_idle(&self) {
        loop {
            tokio::time::sleep(IDLE_PERIOD).await;
            // Small jobs never purge, so the bound on memory relies on this too.
            let allowed = (self.cache.bytes() + self.idle_allowance).min(self.memory.shares.total);
            let holds_too_much = process::resident_bytes().is_none_or(|bytes| bytes > allowed);
            if !self.lanes.take_has_worked() && holds_too_much {
                self.lanes.purge().await;
            }
        }
    }

    /// Whether the jobs under way could take the process past `--memory`, unless the allocator first
    /// gives back its free pages.
    fn needs_purge(&self) -> bool {
        process::resident_bytes().unwrap_or(0) + self.memory.jobs_used() > self.memory.shares.total
    }
}
